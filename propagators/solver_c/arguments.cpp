#include "propagators/solver_c/arguments.hpp"

#include <cmath>
#include <span>

#include "core/engine_calls.hpp"

namespace undertow::solver_c {
namespace {

static_assert(int(Precision::float64) == UNDERTOW_DOUBLE && int(Device::cuda) == UNDERTOW_CUDA);
static_assert(int(Scheme::te) == UNDERTOW_TE && int(Scheme::em3d) == UNDERTOW_3D);
static_assert(int(Field::e1) == UNDERTOW_E1 && int(Field::h0) == UNDERTOW_H0 && int(Field::h2) == UNDERTOW_H2);

template <class Enum>
Enum choice(int number, Enum last, std::string const& name) {
  require(number >= 0 && number <= int(last), name, " is ", number, "; its constants are from 0 to ", int(last));
  return static_cast<Enum>(number);
}

template <class T>
T or_default(T value, T usual) {
  return value == 0 ? usual : value;
}

template <class T>
std::span<T const> list(T const* first, std::int64_t count, std::string const& name) {
  require(count >= 0, name, " has a size of ", count);
  require(count == 0 || first != nullptr, name, " has a size of ", count, ", but is a null pointer");
  return {first, static_cast<std::size_t>(count)};
}

std::vector<Antenna> antennas_from(Grid const& grid, undertow_antenna const* first, int count,
                                   std::string const& kind) {
  std::vector<Antenna> antennas;
  for (auto const& [shot, component, position, placed, cell] : list(first, count, "the list of " + kind + "s")) {
    try {
      Field const field = field_from(component, "its field");
      antennas.push_back(choice(placed, UNDERTOW_IN_CELL, "its way of being placed") == UNDERTOW_IN_CELL
                             ? Antenna{shot, {{field, std::to_array(cell)}}}
                             : dipole(grid, shot, field, std::to_array(position)));
    } catch (Error const& error) {
      fail(kind, ' ', antennas.size(), ": ", error.what());
    }
  }
  return antennas;
}

template <class... Arguments>
void call_back(char const* name, int (*callback)(Arguments...), auto... arguments) {
  engine::call_back([&] {
    if (int const result = callback(arguments...); result != 0) {
      throw Stopped(name + ("() returned " + std::to_string(result)));
    }
  });
}

}  // namespace

Precision precision_from(int number, std::string const& name) { return choice(number, Precision::float64, name); }

Field field_from(int number, std::string const& name) { return choice(number, Field::h2, name); }

Grid grid_from(undertow_grid const& grid) {
  Grid made{choice(grid.scheme, Scheme::em3d, "the scheme"), or_default(grid.order, 2), {}};
  for (int axis = 0; axis < 3; ++axis) {
    bool const is_flat = axis == 1 && made.scheme != Scheme::em3d;
    Axis& along = made.axes[axis];
    along.cells = or_default(grid.cells[axis], is_flat ? 1 : 0);
    along.spacing = or_default(grid.spacing[axis], is_flat ? 1. : 0.);
    require(along.cells > 0 && along.spacing > 0 && std::isfinite(along.spacing), "axis ", axis, " has ", along.cells,
            " cells of ", along.spacing, " m; both must be above 0, and a 2D grid has the axes 0 and 2");
  }
  return made;
}

Survey survey_from(undertow_survey const& survey) {
  Grid grid = grid_from(survey.grid);
  if (survey.grid.layer_cells != 0) {
    add_absorbing_layers(grid, survey.time_step, survey.grid.layer_cells,
                         or_default(survey.grid.layer_permittivity, 1.), survey.grid.layer_frequency);
  }
  auto const times = list(survey.relaxation_times, survey.pole_count, "the list of relaxation times");
  return {grid,
          survey.time_step,
          survey.steps,
          antennas_from(grid, survey.sources, survey.source_count, "source"),
          antennas_from(grid, survey.receivers, survey.receiver_count, "receiver"),
          {times.begin(), times.end()}};
}

Execution execution_from(undertow_options const& options) {
  Device const device = choice(options.device, Device::cuda, "the device");
  if (options.cuda_stream == nullptr) return device;
  require(device == Device::cuda, "a CUDA stream is given, but the device is the CPU");
  return Execution::on_cuda_stream(options.cuda_stream);
}

SolverOptions options_from(undertow_options const& options) {
  require(options.memory_budget >= 0, "the memory budget is ", options.memory_budget, " bytes");
  SolverOptions made{static_cast<std::size_t>(options.memory_budget), or_default(options.sampling, 1),
                     options.no_gradient_in_layers == 0};
  if (options.progress != nullptr) {
    made.progress = [options](double share) { call_back("progress", options.progress, options.context, share); };
  }
  return made;
}

template <class Real>
ArrayRef<Real> Arrays<Real>::array(undertow_array const& array, std::string const& what) {
  auto const values = list(static_cast<Real const*>(array.data), array.size, what);
  if (values.empty()) return {};
  Precision const precision = precision_from(array.precision, "the precision of " + what);
  require(precision == precision_of<Real>, what, " is of ", name(precision), ", and the solver of ",
          name(precision_of<Real>));
  return {const_cast<Real*>(values.data()), values.size(), choice(array.device, Device::cuda, "the device of " + what)};
}

template <class Real>
Misfit<Real> Arrays<Real>::misfit(undertow_misfit const* misfit) {
  undertow_misfit const& all = given(misfit, "the misfit");
  Misfit<Real> made{array(all.traces, "the array of traces"),
                    array(all.tangents, "the array of tangents"),
                    {},
                    array(all.weights, "the array of weights"),
                    array(all.weight_tangents, "the array of weight tangents")};
  if (all.weigh != nullptr) {
    made.weigh = [&all](ReceiverRange range) { call_back("weigh", all.weigh, all.context, range.first, range.end); };
  }
  return made;
}

template struct Arrays<float>;
template struct Arrays<double>;

}  // namespace undertow::solver_c
