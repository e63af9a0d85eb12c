#include "scene/check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/constants.hpp"
#include "core/error.hpp"
#include "propagators/simulation.hpp"
#include "scene/absorber.hpp"
#include "scene/antenna_check.hpp"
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
    require(std::isfinite(square), substance.origin, ": at ", frequency, " Hz its properties overflow");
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
  require(std::isfinite(widest.highest), scene.origin, ": the frequency of a source overflows");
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

/// Lorentz and Drude poles lower the permittivity that the fastest oscillation of the grid meets. A small body may
/// still be stable, so this is no refusal.
void check_poles(Model& model, std::span<MatterId const> matters) {
  Lattice const& lattice = model.lattice();
  for (MatterId const matter : matters) {
    Substance const substance = model.voxels.substance(matter);
    if (substance.lorentz.empty() && substance.drude.empty()) continue;
    auto const is_stable = [&](double step) {
      return permittivity_at_nyquist(substance, step) * substance.permeability >=
             std::pow(step / lattice.vacuum_limit, 2);
    };
    if (is_stable(lattice.time_step)) continue;
    double factor = std::min(.99, two_digits(lattice.time_step / lattice.vacuum_limit));
    while (factor > 1e-3 && !is_stable(factor * lattice.vacuum_limit)) factor = two_digits(.999 * factor);
    model.scene.warnings.push_back(
        fmt::format("{}: the poles of '{}' may be unstable at this time step; a stability factor of {:g} is safe",
                    substance.origin, substance.name, factor));
  }
}

/// A model must not write outside the output's folder, as one from another machine would by its author's paths.
void confine_name(Excerpt& excerpt, std::vector<std::string>& warnings) {
  std::filesystem::path const name = std::filesystem::path(excerpt.name).lexically_normal();
  if (!name.is_absolute() && !name.native().starts_with("../")) return;
  warnings.push_back(fmt::format("{}: '{}' leaves the output's folder, and is taken as '{}'", excerpt.origin,
                                 excerpt.name, name.filename().string()));
  excerpt.name = name.filename();
}

}  // namespace

CheckedModel build_and_check(Scene scene, Device device, Ranks const& slabs) {
  require(is_built(device), "this build has no kernels for ", name(device), "; see docs/building.md");
  Lattice const lattice(scene, slabs);
  read_tables(scene.waveforms);
  require_memory(scene, lattice, device, 0, 0);
  check_antennas(scene, lattice);
  for (Excerpt& excerpt : scene.snapshots) confine_name(excerpt, scene.warnings);
  for (Excerpt& excerpt : scene.geometry_views) confine_name(excerpt, scene.warnings);
  for (Excerpt& excerpt : scene.voxel_exports) confine_name(excerpt, scene.warnings);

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
  checked.memory.host += model.voxels.listed_bytes();  // they are already taken from what is free

  checked.stability_limit = lattice.vacuum_limit * std::sqrt(permittivity * permeability);
  require(lattice.time_step <= checked.stability_limit, model.scene.origin, ": the time step of ", lattice.time_step,
          " s is unstable: at order ", model.scene.order, " the limit for these cells and materials is ",
          checked.stability_limit, " s");
  check_poles(model, matters);
  checked.resolution = check_resolution(model, matters);
  check_shorts(model);
  return checked;
}

std::string spell_bytes(double bytes) {
  return bytes < 1e9 ? fmt::format("{:.1f} MB", bytes / 1e6) : fmt::format("{:.1f} GB", bytes / 1e9);
}

}  // namespace undertow::scene
