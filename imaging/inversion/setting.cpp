#include "imaging/inversion/setting.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/constants.hpp"
#include "core/error.hpp"
#include "imaging/inversion/picking.hpp"
#include "propagators/solver/survey.hpp"
#include "scene/absorber.hpp"
#include "scene/antennas.hpp"
#include "scene/voxel_file.hpp"

namespace undertow::imaging {
namespace {

using namespace scene;

InversionPlan const& plan_of(Scene const& scene) {
  if (!scene.inversion) fail(scene.origin, ": has no \"inversion\"; see docs/inversion.md");
  return *scene.inversion;
}

Pulse pulse_of(Scene const& scene, Lattice const& lattice) {
  require(!scene.sources.empty() && lattice.samples > 1, scene.origin, ": needs a source and a time window");
  Pulse pulse;
  for (Source const& source : scene.sources) {
    require(!source.is_port(), source.origin, ": an inversion takes dipoles alone");
    std::optional<Band> const band = signal_of(scene, lattice, source).band(lattice.samples);
    if (!band) fail(source.origin, ": an inversion needs a pulse with a band, not an impulse or silence");
    pulse.frequency = std::max(pulse.frequency, band->radiated());
    pulse.highest_frequency = std::max(pulse.highest_frequency, band->highest);
    double const length = is_electric(source.component()) ? lattice.spacing[axis_of(source.polarisation)] : 1;
    for (double const sample : waveform_samples(scene, lattice, source)) pulse.wavelets.push_back(length * sample);
    pulse.wavelets.pop_back();
  }
  double const dt = lattice.time_step, period = 1 / (pulse.frequency * dt);
  pulse.onset = HUGE_VAL;
  for (auto first = pulse.wavelets.begin(); first != pulse.wavelets.end(); first += lattice.samples - 1) {
    std::vector<float> samples(first, first + lattice.samples - 1);
    double const onset = (first_break(samples, period) + .5) * dt;
    std::ranges::reverse(samples);
    double const end = (static_cast<double>(samples.size()) - first_break(samples, period)) * dt;
    pulse.spans.push_back({onset, end});
    pulse.onset = std::min(pulse.onset, onset);
    pulse.end = std::max(pulse.end, end);
  }
  return pulse;
}

/// Catches values in the wrong units.
void check_scales(InversionPlan const& plan, Pulse const& pulse, double window) {
  for (Stage const& stage : plan.stages) {
    if (!stage.band) continue;
    auto const [low, high] = *stage.band;
    require(high >= pulse.frequency / 50 && low <= pulse.highest_frequency, stage.origin, ": the band of ", low, " to ",
            high, " Hz misses the pulse, which peaks at ", pulse.frequency, " Hz");
  }
  for (std::optional<double> const& time : {plan.mute.before, plan.mute.after}) {
    require(std::abs(time.value_or(0)) <= window, plan.mute.origin, ": ", time.value_or(0),
            " s is beyond the time window of ", window, " s");
  }
  double const velocity = plan.mute.velocity.value_or(light_speed);
  require(velocity >= light_speed / 30 && velocity <= 1.01 * light_speed, plan.mute.origin, ": the velocity is ",
          velocity, " m/s, and must be from 1e7 to 3e8");
}

/// Returns whether any material is magnetic, and lists the relaxation times.
bool survey_materials(Model const& model, std::vector<double>& times) {
  bool magnetic = false;
  for (Substance const& substance : model.voxels.substances_in_use()) {
    require(!substance.perfect_conductor && substance.lorentz.empty() && substance.drude.empty() &&
                substance.magnetic_loss == 0,
            model.scene.origin, ": the starting model holds '", substance.name,
            "', but can have no perfect conductor, Lorentz or Drude pole, or magnetic loss");
    magnetic |= substance.permeability != 1;
    for (Debye const& pole : substance.debye) {
      if (std::ranges::find(times, pole.time) == times.end()) times.push_back(pole.time);
    }
  }
  return magnetic;
}

void read_cells(Setting& setting) {
  Voxels const& voxels = setting.model.voxels;
  std::size_t const cells = setting.lattice.own().count();
  std::vector<double>& times = setting.relaxation_times;
  if (survey_materials(setting.model, times)) setting.permeability.resize(cells);
  setting.debye_strength.resize(times.size() * cells);
  setting.start = {std::vector<double>(cells), std::vector<double>(cells)};
  setting.lattice.own().for_each([&](Cell const& cell) {
    std::size_t const i = setting.lattice.own_offset(cell);
    setting.start.permittivity[i] = voxels.permittivity(cell);
    setting.start.conductivity[i] = voxels.conductivity(cell);
    if (!setting.permeability.empty()) setting.permeability[i] = voxels.permeability(cell);
    if (times.empty()) return;
    for (Debye const& pole : voxels.substance(voxels.matter(cell)).debye) {
      setting.debye_strength[(std::ranges::find(times, pole.time) - times.begin()) * cells + i] += pole.strength;
    }
  });
}

std::vector<bool> held_cells(Setting const& setting) {
  Lattice const& lattice = setting.lattice;
  std::vector<bool> held(lattice.own().count());
  for (std::size_t i = 0; i < held.size(); ++i) held[i] = setting.start.is_air(i);
  for (Span const& box : setting.plan.fixed) {
    overlap(lattice.solid_region(box, setting.plan.origin + ".fixed"), lattice.own()).for_each([&](Cell const& cell) {
      held[lattice.own_offset(cell)] = true;
    });
  }
  if (!setting.plan.mask) return held;
  Property const mask = read_property(*setting.plan.mask, "mask", 0, lattice, {}, setting.plan.origin);
  require(mask.cells.to == lattice.cells, setting.plan.mask->file.string(), ": the mask must have the ",
          fmt::format("{}", fmt::join(lattice.cells, " x ")), " cells of the domain");
  lattice.own().for_each([&](Cell const& cell) {
    if (mask.values[mask.held.index(cell)] == 0) held[lattice.own_offset(cell)] = true;
  });
  return held;
}

void check_start(Setting const& setting, char const* name, std::vector<double> const& values,
                 std::array<double, 2> const& bounds) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!setting.free[i] || (values[i] >= bounds[0] && values[i] <= bounds[1])) continue;
    fail(fmt::format("{}: the {} starts at {:g} at ({:g}) m, outside its bounds of {:g} to {:g}", setting.plan.origin,
                     name, values[i], fmt::join(setting.lattice.position(setting.lattice.own_cell_at(i)), ", "),
                     bounds[0], bounds[1]));
  }
}

}  // namespace

Setting::Setting(Model const& built, Ranks const& sharing)
    : ranks(sharing),
      slabs(built.lattice().slabs()),
      model(built),
      lattice(built.lattice()),
      plan(plan_of(built.scene)),
      grid(make_grid(built.scene, lattice, &built.voxels)),
      pulse(pulse_of(built.scene, lattice)),
      permittivity_bounds(plan.permittivity.bounds.value_or(std::array{1., 81.})),
      conductivity_bounds(plan.conductivity.bounds.value_or(std::array{0., 1.})) {
  check_scales(plan, pulse, steps() * lattice.time_step);
  require(!plan.traveltime_start || slabs.size() == 1, plan.origin,
          ": traveltimes need the whole grid; fit them on coarser cells without slabs, and start from that model");
  read_cells(*this);
  held = held_cells(*this);
  free.resize(held.size());
  auto const inside = interior(grid);
  lattice.own().for_each([&](Cell const& cell) {
    free[lattice.own_offset(cell)] = !held[lattice.own_offset(cell)] && contains(inside, lattice.engine_cell(cell));
  });
  require(slabs.any(std::ranges::count(free, true) > 0), plan.origin,
          ": no cell is free to change; air and the PML stay as they are, so the job's shapes must lay a ground");
  if (plan.conductivity.free) check_start(*this, "conductivity", start.conductivity, conductivity_bounds);
  if (!plan.permittivity.free) return;
  check_start(*this, "permittivity", start.permittivity, permittivity_bounds);
  double const limit = stability_limit(grid, permittivity_bounds[0]);
  require(lattice.time_step <= limit, plan.origin, ": the time step of ", lattice.time_step,
          " s would be unstable at the lower bound of the permittivity, ", permittivity_bounds[0],
          ", where the limit is ", limit, " s");
}

double Setting::mean(std::vector<double> const& values) const {
  double sum = 0, count = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (free[i]) sum += values[i], ++count;
  }
  sum = slabs.total(sum);
  return sum / slabs.total(count);
}

double Setting::velocity(Earth const& earth) const { return light_speed / std::sqrt(mean(earth.permittivity)); }

}  // namespace undertow::imaging
