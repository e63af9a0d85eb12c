// Where sources and receivers are in each trace, and how they couple to the fields.
#pragma once

#include "scene/lattice.hpp"

namespace undertow::scene {

/// A share of one field component. A source spreads over the same taps that a receiver in its place would sum, so
/// each is the exact adjoint of the other.
struct Tap {
  Component component;
  Cell node;
  double weight;
};

struct Site {
  Vector position;  ///< on a node, unless it is interpolated
  bool interpolated;
};

/// Of a dipole or a receiver that the scene does not list.
Site site_at(Scene const& scene, Lattice const& lattice, Vector const& position);

Site source_site(Scene const& scene, Lattice const& lattice, std::size_t source, int trace);
Site receiver_site(Scene const& scene, Lattice const& lattice, std::size_t receiver, int trace);

/// A site on a node takes the component of that node's cell, wherever Yee's staggering puts it. An interpolated one
/// takes it at the position itself, through a sinc in a Kaiser window (Hicks, 2002). Absent components have no taps.
std::vector<Tap> taps(Lattice const& lattice, Component component, Site const& site);

/// The curl, along a tap and times its weight, of the other field.
std::vector<Tap> curl_taps(Lattice const& lattice, int order, Tap const& at);

/// The time steps in which a source acts, both ends included.
struct StepRange {
  int first, last;
};
StepRange active_steps(Source const& source, Lattice const& lattice);

/// Whether it is a hard source or a line that is absent for a part of the run. A resistor stays when its source stops.
bool is_switched(Source const& source, Lattice const& lattice);

Signal signal_of(Scene const& scene, Lattice const& lattice, Source const& source);

/// A source's waveform, at the moment in each time step when it acts.
std::vector<double> waveform_samples(Scene const& scene, Lattice const& lattice, Source const& source);

/// The whole steps by which those samples lag on their way down a transmission line.
int feed_delay(Source const& source);

/// The material of an edge once a voltage source or a transmission line is across it.
Substance with_port(Substance edge, Source const& port, Lattice const& lattice);

/// What a sample of 1 adds to the field, in the material that the source ends up in.
double drive_gain(Source const& source, Substance const& around, Lattice const& lattice);

/// The wave that arrives down a transmission line, as a receiver would sample it.
struct IncidentWave {
  std::vector<double> voltage, current;
};
IncidentWave incident_wave(Scene const& scene, Lattice const& lattice, Source const& line);

/// The length of the cells of a transmission line.
double line_cell(Lattice const& lattice);

}  // namespace undertow::scene
