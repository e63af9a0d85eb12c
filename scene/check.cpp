#include "scene/check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/constants.hpp"
#include "core/error.hpp"
#include "propagators/simulation.hpp"
#include "scene/absorber.hpp"
#include "scene/antennas.hpp"
#include "scene/survey.hpp"

namespace undertow::scene {
namespace {

double host_bytes(Scene const& scene, Lattice const& lattice) {
  double const cells = static_cast<double>(lattice.held().count());
  Scan const scan = channels(scene, lattice);
  auto const recorded =
      std::ranges::count_if(scan, [&](Channel const& channel) { return lattice.has(channel.component); });
  // One more channel is copied for writing, and each source has its samples.
  double const series =
      static_cast<double>(recorded + 1) * scene.trace_count() + static_cast<double>(scene.sources.size());
  double const snapshot = scene.snapshots.empty() ? 0 : sizeof(double) + 6 * sizeof(float);
  return cells * (Voxels::bytes_per_cell + snapshot) + series * lattice.samples * sizeof(double);
}

/// The engine keeps each distinct run of coefficients once, and at most as much again on the host while it lays them.
double coefficient_bytes(Scene const& scene, Lattice const& lattice, int pole_states, std::size_t varied_cells) {
  int const electric = lattice.scheme == Scheme::em3d ? 3 : lattice.scheme == Scheme::te ? 2 : 1;
  int const numbers = (lattice.scheme == Scheme::em3d ? 12 : 6) + 3 * electric * pole_states;
  return static_cast<double>(varied_cells) * numbers * (scene.precision == Precision::float32 ? 4 : 8);
}

/// Before the shapes are laid, the last two are taken as zero.
MemoryNeed require_memory(Scene const& scene, Lattice const& lattice, Device device, int pole_states,
                          std::size_t varied_cells) {
  Grid const grid = make_grid(scene, lattice, nullptr);
  std::size_t const per_shot =
      Simulation::bytes_per_shot(device, scene.precision, grid, pole_states, {&lattice.slabs()});
  double const coefficients = coefficient_bytes(scene, lattice, pole_states, varied_cells);
  double const on_device = static_cast<double>(per_shot) + coefficients;
  double const host = host_bytes(scene, lattice) + coefficients;
  auto const require_free = [&](double needed, Device where) {
    auto const free = static_cast<double>(available_memory(where));
    if (needed <= free) return;
    fail(fmt::format("{}: needs {} of {} memory for {} cells and {} traces of {} samples, but {} is free", scene.origin,
                     spell_bytes(needed), name(where), fmt::join(lattice.cells, " x "), scene.trace_count(),
                     lattice.samples, spell_bytes(free)));
  };
  require_free(host + (device == Device::cpu ? on_device : 0), Device::cpu);
  require_free(on_device, device);
  return {per_shot, static_cast<std::size_t>(host), available_memory(device)};
}

/// Follows one antenna through all traces. It should keep `margin` cells from the PML.
void check_path(Located const& antenna, int margin, Scene& scene, Lattice const& lattice,
                std::function<Site(int)> const& site_at) {
  int too_close = 0, first = 0, closest = margin;
  for (int trace = 0; trace < scene.trace_count(); ++trace) {
    Vector const position = site_at(trace).position;
    for (int axis = 0; axis < 3; ++axis) {
      double const cells = position[axis] / lattice.spacing[axis];
      if (cells > -1e-6 && cells < lattice.cells[axis] + 1e-6) continue;
      fail(antenna.origin, ": in trace ", trace + 1, " it is at ", axis_letter(axis), " = ", position[axis],
           " m, outside the domain of 0 to ", lattice.cells[axis] * lattice.spacing[axis], " m",
           trace > 0 && scene.shots.empty() ? fmt::format("; at most {} traces fit", trace) : "");
    }
    int const clearance = lattice.pml_clearance(lattice.node(position));
    if (clearance < margin && too_close++ == 0) first = trace;
    closest = std::min(closest, clearance);
  }
  if (too_close == 0) return;
  std::string const trouble = closest < 0
                                  ? "is in the PML, where fields are not physical"
                                  : fmt::format("is within {} cells of the PML, which reflects its near field", margin);
  scene.warnings.push_back(fmt::format("{}: {}, in {} of {} traces, from trace {}", antenna.origin, trouble, too_close,
                                       scene.trace_count(), first + 1));
}

void check_step(Scene& scene, Lattice const& lattice, Vector const& step, char const* what) {
  for (int axis = 0; axis < 3; ++axis) {
    double const taken = lattice.index(axis, step[axis]) * lattice.spacing[axis];
    if (std::abs(taken - step[axis]) <= 1e-3 * std::abs(step[axis])) continue;
    scene.warnings.push_back(fmt::format("{}: the {} step of {:g} m along {} is rounded to whole cells, {:g} m",
                                         scene.origin, what, step[axis], axis_letter(axis), taken));
  }
}

void check_antennas(Scene& scene, Lattice const& lattice) {
  auto const warn = [&](Located const& about, char const* text) { scene.warnings.push_back(about.origin + text); };
  for (std::size_t n = 0; n < scene.sources.size(); ++n) {
    Source const& source = scene.sources[n];
    if (!lattice.has(source.component())) {
      fail(source.origin, ": a 2D ", lattice.scheme == Scheme::tm ? "TM" : "TE", " model that is flat along ",
           axis_letter(lattice.flat_axis), " has no ", spell(source.component()),
           "; turn the source, or choose the other mode in a JSON job");
    }
    constexpr int near_field = 3;
    check_path(source, near_field, scene, lattice, [&](int trace) { return source_site(scene, lattice, n, trace); });
  }
  for (std::size_t n = 0; n < scene.receivers.size(); ++n) {
    check_path(scene.receivers[n], 0, scene, lattice,
               [&](int trace) { return receiver_site(scene, lattice, n, trace); });
  }
  if (scene.sources.empty()) warn(scene, ": has no source, so all fields stay zero");
  if (channels(scene, lattice).empty() && scene.snapshots.empty()) {
    warn(scene, ": has no receiver, so nothing is recorded");
  }
  if (scene.trace_count() == 1 || !scene.shots.empty()) return;
  if (scene.source_step == Vector{} && scene.receiver_step == Vector{}) {
    warn(scene, ": has no steps, so all traces are the same");
  }
  if (scene.placement == Placement::exact) return;
  check_step(scene, lattice, scene.source_step, "source");
  check_step(scene, lattice, scene.receiver_step, "receiver");
}

void check_shorts(Model& model) {
  Scene& scene = model.scene;
  for (std::size_t n = 0; n < scene.sources.size(); ++n) {
    Source const& source = scene.sources[n];
    auto const radiates = [&](Tap const& tap) {
      if (!model.voxels.knows(tap.node)) return false;
      Substance const around = model.voxels.substance(model.voxels.blend(tap.component, tap.node));
      return drive_gain(source, source.is_port() ? with_port(around, source, model.lattice()) : around,
                        model.lattice()) != 0;
    };
    for (int trace = 0; trace < scene.trace_count(); ++trace) {
      Site const site = source_site(scene, model.lattice(), n, trace);
      bool const radiates_here = std::ranges::any_of(taps(model.lattice(), source.component(), site), radiates);
      if (model.lattice().slabs().any(radiates_here)) continue;
      scene.warnings.push_back(fmt::format(
          "{}: in trace {} it is in a perfect conductor or on a wall, and emits nothing", source.origin, trace + 1));
      break;
    }
  }
}

double cells_for_two_percent(int order) {
  for (int tenths = 20;; ++tenths) {
    double const phase = 2 * std::numbers::pi / (tenths / 10.);
    double seen = 0;
    for (int j = 1; j <= order / 2; ++j) seen += 2 * difference_weight(order / 2, j) * std::sin((j - .5) * phase);
    if (seen >= .98 * phase) return tenths / 10.;
  }
}

/// Rounded down to two digits.
double two_digits(double value) {
  double const unit = std::pow(10, std::floor(std::log10(value)) - 1);
  return std::floor(value / unit) * unit;
}

Resolution resolution_at(double frequency, Model const& model, std::span<MatterId const> matters) {
  double slowness = 1;
  MatterId slowest = Voxels::vacuum;
  for (MatterId const matter : matters) {
    Substance const substance = model.voxels.substance(matter);
    if (substance.perfect_conductor) continue;
    double const square = relative_permittivity(substance, frequency).real() * substance.permeability;
    if (square <= slowness) continue;
    slowness = square;
    slowest = matter;
  }
  Ranks const& slabs = model.lattice().slabs();
  std::string const material = slabs.text_of_most(slowness, model.voxels.name(slowest));
  slowness = slabs.most(slowness);
  double coarsest = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (axis != model.lattice().flat_axis) coarsest = std::max(coarsest, model.lattice().spacing[axis]);
  }
  double const wavelength = light_speed / (frequency * std::sqrt(slowness));
  double const wanted = cells_for_two_percent(model.scene.order);
  return {material, frequency, wavelength / coarsest, wanted, two_digits(wavelength / wanted)};
}

std::optional<Resolution> check_resolution(Model& model, std::span<MatterId const> matters) {
  Scene& scene = model.scene;
  Band widest;
  for (Source const& source : scene.sources) {
    Band const band = signal_of(scene, model.lattice(), source).band(model.lattice().samples).value_or(Band{});
    widest = {std::max(widest.dominant, band.dominant), std::max(widest.highest, band.highest)};
  }
  if (widest.highest == 0) return std::nullopt;
  Resolution const found = resolution_at(widest.highest, model, matters);
  if (found.cells_per_wavelength >= found.wanted) return found;
  std::string const advice = fmt::format(
      "{}: '{}' has {:.2g} cells per wavelength at {:.0f} MHz, where the pulse has fallen by 40 dB, and order {} wants "
      "{:g}. Cells of {:g} m would do, or a lower frequency",
      scene.origin, found.material, found.cells_per_wavelength, found.frequency / 1e6, scene.order, found.wanted,
      found.advised_spacing);
  constexpr double hopeless = 3;
  require(widest.dominant == 0 || resolution_at(widest.dominant, model, matters).cells_per_wavelength >= hopeless,
          advice);
  scene.warnings.push_back(advice);
  return found;
}

}  // namespace

CheckedModel build_and_check(Scene scene, Device device, Ranks const& slabs) {
  require(is_built(device), "this build has no kernels for ", name(device), "; see docs/building.md");
  Lattice const lattice(scene, slabs);
  require_memory(scene, lattice, device, 0, 0);
  check_antennas(scene, lattice);

  CheckedModel checked{Model(std::move(scene), slabs), {}, {}, 0};
  Model& model = checked.model;
  auto const [matters, varied_cells] = model.voxels.census();
  int pole_states = 0;
  double permittivity = std::numeric_limits<double>::max(), permeability = permittivity;
  for (MatterId const matter : matters) {
    Substance const substance = model.voxels.substance(matter);
    pole_states = std::max(pole_states, substance.pole_states());
    permeability = std::min(permeability, substance.permeability);
    if (!substance.perfect_conductor) permittivity = std::min(permittivity, substance.permittivity);
  }
  pole_states = static_cast<int>(slabs.most(pole_states));
  permittivity = slabs.least(permittivity);
  permeability = slabs.least(permeability);
  checked.memory = require_memory(model.scene, lattice, device, pole_states, varied_cells);

  checked.stability_limit = lattice.vacuum_limit * std::sqrt(permittivity * permeability);
  require(lattice.time_step <= checked.stability_limit, model.scene.origin, ": the time step of ", lattice.time_step,
          " s is unstable: at order ", model.scene.order, " the limit for these cells and materials is ",
          checked.stability_limit, " s");
  checked.resolution = check_resolution(model, matters);
  check_shorts(model);
  return checked;
}

std::string spell_bytes(double bytes) {
  return bytes < 1e9 ? fmt::format("{:.1f} MB", bytes / 1e6) : fmt::format("{:.1f} GB", bytes / 1e9);
}

}  // namespace undertow::scene
