// gprMax steps a transmission line as a one-dimensional grid, in lockstep with the fields. Seen from its end, that
// line is a resistance R in series with twice the incident voltage, across the capacitance of half of its last cell;
// what is left out is (w dt)^2 / 4 of the conductance. So it is a lumped edge here, and costs nothing.
#include "scene/antennas.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/constants.hpp"
#include "propagators/interpolation.hpp"

namespace undertow::scene {
namespace {

/// The time steps that a wave takes to cross a cell of a line, and to come from its feed to its end.
constexpr double line_cell_steps = std::numbers::sqrt3;
constexpr double line_steps = 5.25 * line_cell_steps;

Site site(Lattice const& lattice, Vector const& start, Vector const& step, int trace, bool interpolated) {
  Site result{{}, interpolated};
  for (int axis = 0; axis < 3; ++axis) {
    double const cells = lattice.index(axis, start[axis]) + 1. * trace * lattice.index(axis, step[axis]);
    result.position[axis] = interpolated ? start[axis] + trace * step[axis] : cells * lattice.spacing[axis];
  }
  return result;
}

std::vector<SincTerm> shares_along(int axis, Lattice const& lattice, Component component, Site const& site) {
  if (axis == lattice.flat_axis) return {{0, 1}};
  if (!site.interpolated) return {{lattice.index(axis, site.position[axis]), 1}};
  bool const staggered = (axis == axis_of(component)) == is_electric(component);
  return windowed_sinc(site.position[axis] / lattice.spacing[axis] - (staggered ? .5 : 0));
}

/// Samples the source at `phase`, `phase` + 1, ... time steps.
std::vector<double> sample(Scene const& scene, Lattice const& lattice, Source const& source, double phase) {
  Signal const signal = signal_of(scene, lattice, source);
  std::vector<double> samples(lattice.samples);
  int const last = active_steps(source, lattice).last;
  for (int step = 0; step <= last; ++step) samples[step] = signal((step + phase) * lattice.time_step - source.start);
  return samples;
}

double cross_section(int axis, Lattice const& lattice) {
  return lattice.spacing[across(axis)[0]] * lattice.spacing[across(axis)[1]];
}

/// Ampere's loop of H around each edge.
std::vector<Tap> loop_taps(Lattice const& lattice, std::vector<Tap> const& edges) {
  std::vector<Tap> loop;
  for (Tap edge : edges) {
    edge.weight *= cross_section(axis_of(edge.component), lattice);
    std::ranges::copy(curl_taps(lattice, 2, edge), std::back_inserter(loop));
  }
  return loop;
}

}  // namespace

Site site_at(Scene const& scene, Lattice const& lattice, Vector const& position) {
  return site(lattice, position, {}, 0, scene.placement == Placement::exact);
}

Site source_site(Scene const& scene, Lattice const& lattice, std::size_t source, int trace) {
  bool const listed = !scene.shots.empty() && !scene.shots[trace].sources.empty();
  return site(lattice, listed ? scene.shots[trace].sources[source] : scene.sources[source].position, scene.source_step,
              trace, scene.placement == Placement::exact && !scene.sources[source].is_port());
}

Site receiver_site(Scene const& scene, Lattice const& lattice, std::size_t receiver, int trace) {
  bool const listed = !scene.shots.empty() && !scene.shots[trace].receivers.empty();
  return site(lattice, listed ? scene.shots[trace].receivers[receiver] : scene.receivers[receiver].position,
              scene.receiver_step, trace, scene.placement == Placement::exact);
}

std::vector<Tap> taps(Lattice const& lattice, Component component, Site const& site) {
  if (!lattice.has(component)) return {};
  if (is_current(component)) return loop_taps(lattice, taps(lattice, electric(axis_of(component)), site));
  std::array<std::vector<SincTerm>, 3> shares;
  for (int axis = 0; axis < 3; ++axis) shares[axis] = shares_along(axis, lattice, component, site);
  std::vector<Tap> result;
  for (SincTerm const& x : shares[0]) {
    for (SincTerm const& y : shares[1]) {
      for (SincTerm const& z : shares[2]) {
        Cell const node{x.index, y.index, z.index};
        if (lattice.domain().contains(node)) result.push_back({component, node, x.weight * y.weight * z.weight});
      }
    }
  }
  return result;
}

std::vector<Tap> curl_taps(Lattice const& lattice, int order, Tap const& at) {
  bool const of_h = is_electric(at.component);
  std::vector<Tap> curl;
  for (int turn = 1; turn <= 2; ++turn) {
    int const differenced = (axis_of(at.component) + turn) % 3;
    if (differenced == lattice.flat_axis) continue;
    Component const operand = (of_h ? magnetic : electric)((axis_of(at.component) + 3 - turn) % 3);
    for (int j = 1; j <= order / 2; ++j) {
      double const weight =
          (turn == 1 ? 1 : -1) * at.weight * difference_weight(order / 2, j) / lattice.spacing[differenced];
      curl.push_back({operand, shifted(at.node, differenced, of_h ? j - 1 : j), weight});
      curl.push_back({operand, shifted(at.node, differenced, of_h ? -j : 1 - j), -weight});
    }
  }
  std::erase_if(curl, [&](Tap const& tap) { return !lattice.domain().contains(tap.node); });
  return curl;
}

StepRange active_steps(Source const& source, Lattice const& lattice) {
  double const last = lattice.samples - 1;
  return {round_index(source.start / lattice.time_step),
          static_cast<int>(source.stop ? std::min(*source.stop / lattice.time_step, last) : last)};
}

bool is_switched(Source const& source, Lattice const& lattice) {
  StepRange const active = active_steps(source, lattice);
  bool const removable = source.type == SourceType::transmission_line || (source.is_port() && source.resistance == 0);
  return removable && (active.first > 0 || active.last < lattice.samples - 2);
}

Signal signal_of(Scene const& scene, Lattice const& lattice, Source const& source) {
  return {*std::ranges::find(scene.waveforms, source.waveform, &Waveform::name), lattice.time_step};
}

int feed_delay(Source const& source) {
  return source.type == SourceType::transmission_line ? round_index(line_steps) : 0;
}

// The update of H is centred on a whole step, and that of E half a step later.
std::vector<double> waveform_samples(Scene const& scene, Lattice const& lattice, Source const& source) {
  double const travel = source.type == SourceType::transmission_line ? line_steps - feed_delay(source) : 0;
  return sample(scene, lattice, source, (is_electric(source.component()) ? .5 : 0) - travel);
}

IncidentWave incident_wave(Scene const& scene, Lattice const& lattice, Source const& line) {
  IncidentWave wave{sample(scene, lattice, line, -line_steps),
                    sample(scene, lattice, line, -line_steps - (1 + line_cell_steps) / 2)};
  for (double& current : wave.current) current /= line.resistance;
  return wave;
}

double line_cell(Lattice const& lattice) { return line_cell_steps * light_speed * lattice.time_step; }

Substance with_port(Substance edge, Source const& port, Lattice const& lattice) {
  if (port.resistance == 0) return perfect_conductor();
  int const axis = axis_of(port.polarisation);
  double const per_siemens = lattice.spacing[axis] / cross_section(axis, lattice);
  if (port.type == SourceType::transmission_line) {
    double const capacitance = line_cell(lattice) / (2 * port.resistance * light_speed);
    edge = Substance();
    edge.permittivity = capacitance * per_siemens / vacuum_permittivity;
    // A line of high impedance has less capacitance than the time step needs. The rest is lent at the top of the
    // spectrum by a negative pole, slow enough for the resistance to cover the energy that it gives.
    double const lacking = std::pow(lattice.time_step / lattice.vacuum_limit, 2) - edge.permittivity;
    if (lacking > 0) {
      double const discharge = lacking * vacuum_permittivity / per_siemens * port.resistance;
      edge.permittivity += lacking;
      edge.debye = {{-lacking, std::max(1.5 * discharge, lattice.time_step)}};
    }
  }
  edge.conductivity += per_siemens / port.resistance;
  return edge;
}

double drive_gain(Source const& source, Substance const& around, Lattice const& lattice) {
  int const axis = axis_of(source.polarisation);
  double const length = lattice.spacing[axis], area = cross_section(axis, lattice);
  if (source.type == SourceType::magnetic_dipole) {
    return -magnetic_update(around, lattice.time_step).gain / (length * area);
  }
  double const per_ampere = -electric_update(around, lattice.time_step).gain / area;
  if (source.type == SourceType::hertzian_dipole) return per_ampere;
  if (source.resistance == 0) return -1 / length;
  return (source.type == SourceType::transmission_line ? 2 : 1) * per_ampere / source.resistance;
}

}  // namespace undertow::scene
