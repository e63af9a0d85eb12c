#include "propagators/solver/survey.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "apps/python/arrays.hpp"
#include "core/error.hpp"
#include "scene/waveform.hpp"

namespace undertow::python {
namespace {

using namespace nb::literals;

/// Two values are those of the axes 0 and 2.
template <class T>
std::array<T, 3> on_axes(std::vector<T> const& values, std::size_t count, char const* what, T middle) {
  require(values.size() == count, "the ", what, " has ", values.size(), " values; it needs ", count);
  return {values[0], count == 3 ? values[1] : middle, values.back()};
}

void make_grid(Grid* self, std::vector<int> const& shape, std::variant<double, std::vector<double>> const& spacing,
               int order, std::optional<Scheme> scheme) {
  Grid grid{scheme.value_or(shape.size() < 3 ? Scheme::tm : Scheme::em3d), order, {}};
  std::size_t const rank = shape_of(grid).size();
  auto const cells = on_axes(shape, rank, "shape", 1);
  auto const sizes = on_axes(spacing.index() == 0 ? std::vector(rank, std::get<0>(spacing)) : std::get<1>(spacing),
                             rank, "spacing", 1.);
  for (int axis = 0; axis < 3; ++axis) {
    require(cells[axis] > 0 && sizes[axis] > 0, "an axis has ", cells[axis], " cells of ", sizes[axis],
            " m; both must be above 0");
    grid.axes[axis] = {cells[axis], sizes[axis], {}, {}};
  }
  new (self) Grid(std::move(grid));
}

void make_antenna(Antenna* self, int shot, std::vector<std::tuple<Field, std::vector<int>, double>> const& couplings) {
  Antenna antenna{shot, {}};
  for (auto const& [field, cell, weight] : couplings)
    antenna.couplings.push_back({field, on_axes(cell, cell.size() < 3 ? 2 : 3, "cell", 0), weight});
  new (self) Antenna(std::move(antenna));
}

NumPy<double> ricker(Survey const& survey, double frequency) {
  require(frequency > 0 && survey.steps > 0, "a wavelet needs a frequency and steps above 0, not ", frequency, " and ",
          survey.steps);
  scene::Waveform waveform;
  waveform.frequency = frequency;
  scene::Signal const signal(waveform, survey.time_step);
  Shape const shape{survey.sources.size(), static_cast<std::size_t>(survey.steps)};
  std::vector<double> values(shape[0] * shape[1]);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = signal((i % shape[1] + 0.5) * survey.time_step);
  return to_numpy(std::move(values), shape);
}

void bind_grid(nb::module_& module) {
  nb::enum_<Scheme>(module, "Scheme", "TM has e1, h0 and h2; TE has e0, e2 and h1.")
      .value("tm", Scheme::tm)
      .value("te", Scheme::te)
      .value("em3d", Scheme::em3d);
  nb::enum_<Field>(module, "Field", "A component along an axis. The axes of a 2D grid are 0 and 2.")
      .value("e0", Field::e0)
      .value("e1", Field::e1)
      .value("e2", Field::e2)
      .value("h0", Field::h0)
      .value("h1", Field::h1)
      .value("h2", Field::h2);

  nb::class_<Grid>(module, "Grid", "A Yee grid. Its shape includes any absorbing layers.")
      .def("__init__", &make_grid, "shape"_a, "spacing"_a, nb::kw_only(), "order"_a = 2, "scheme"_a = nb::none(),
           "The spacing is in metres. Two axes are TM unless a scheme is given.")
      .def_prop_ro("shape", [](Grid const& grid) { return as_tuple(shape_of(grid)); })
      .def_ro("order", &Grid::order)
      .def_ro("scheme", &Grid::scheme)
      .def("stability_limit", &stability_limit, "least_permittivity"_a = 1.,
           "The longest stable time step, where permittivity times permeability is at least this.")
      .def("add_absorbing_layers", &add_absorbing_layers, "time_step"_a, "cells"_a = 10, "permittivity"_a = 1.,
           "frequency"_a = 0.,
           "Turns the outer cells of each side into a CPML, tuned to ground of this relative permittivity and to the "
           "sources' main frequency. With 0 for that, a wavelength has 30 cells.");
}

}  // namespace

void bind_survey(nb::module_& module) {
  bind_grid(module);
  nb::class_<Antenna>(module, "Antenna",
                      "Records the weighted sum of some components, or drives them with those weights.")
      .def("__init__", &make_antenna, "shot"_a, "couplings"_a, "Each coupling is a field, a cell and a weight.")
      .def_ro("shot", &Antenna::shot);
  module.def(
      "dipole",
      [](Grid const& grid, int shot, std::vector<double> const& position, Field field) {
        return dipole(grid, shot, field, on_axes(position, shape_of(grid).size(), "position", 0.));
      },
      "grid"_a, "shot"_a, "position"_a, "field"_a = Field::e1, "A point dipole, in metres from the grid's corner.");

  nb::class_<Survey>(module, "Survey", "What a solver measures. It copies the grid, so add the layers first.")
      .def(nb::init<Grid, double, int, std::vector<Antenna>, std::vector<Antenna>, std::vector<double>>(), "grid"_a,
           "time_step"_a, "steps"_a, "sources"_a, "receivers"_a, "relaxation_times"_a = std::vector<double>(),
           "Antennas come in rising order of the shot. The relaxation times are those of the Debye poles.")
      .def_ro("grid", &Survey::grid, nb::rv_policy::copy)
      .def_ro("time_step", &Survey::time_step)
      .def_ro("steps", &Survey::steps)
      .def_ro("sources", &Survey::sources)
      .def_ro("receivers", &Survey::receivers)
      .def_ro("relaxation_times", &Survey::relaxation_times)
      .def_prop_ro("shots", &Survey::shots)
      .def("ricker", &ricker, "frequency"_a,
           "A Ricker wavelet for each source, with its peak of 1 at sqrt(2) / frequency.");
  module.def("nyquist_sampling", &nyquist_sampling, "time_step"_a, "highest_frequency"_a,
             "The largest sampling of a solver that loses nothing of signals below this frequency.");
}

}  // namespace undertow::python
