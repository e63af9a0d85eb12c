#include "scene/port_switch.hpp"

#include <limits>

namespace undertow::scene {

PortSwitch::PortSwitch(Source const& source, LoadedModel const& ground, Tap const& edge)
    : active_(active_steps(source, ground.model().lattice())), probes_{{edge.component, edge.node, 0}} {
  Lattice const& lattice = ground.model().lattice();
  int const order = ground.model().scene.order;
  Substance const around = ground.substance(edge.component, edge.node);
  Substance const loaded = with_port(around, source, lattice);
  open_.material = electric_update(around, lattice.time_step);
  connected_.material = electric_update(loaded, lattice.time_step);
  for (Branch* const branch : {&open_, &connected_}) branch->memories.resize(branch->material.poles.size());
  drive_gain_ = drive_gain(source, loaded, lattice);

  for (Tap const& h : curl_taps(lattice, order, edge)) {
    Material const update = magnetic_update(ground.substance(h.component, h.node), lattice.time_step);
    probes_.push_back({h.component, h.node, h.weight * update.decay});
    for (Tap const& e : curl_taps(lattice, order, {h.component, h.node, -h.weight * update.gain})) probes_.push_back(e);
  }
}

double PortSwitch::Branch::next(double field, double curl) const {
  double sum = material.decay * field + material.gain * curl;
  for (std::size_t n = 0; n < memories.size(); ++n) sum += (material.poles[n].weight * memories[n]).real();
  return sum;
}

void PortSwitch::observe(std::span<double const> readings) {
  for (Branch* const branch : {&open_, &connected_}) {
    for (std::size_t n = 0; n < branch->memories.size(); ++n) {
      Pole const& pole = branch->material.poles[n];
      branch->memories[n] = pole.decay * branch->memories[n] + pole.gain * field_;
    }
  }
  field_ = readings[0];
  curl_ = 0;
  for (std::size_t n = 0; n < probes_.size(); ++n) curl_ += probes_[n].weight * readings[n];
}

int PortSwitch::free_steps(int step) const {
  return step < active_.first ? active_.first - step : step <= active_.last ? 1 : std::numeric_limits<int>::max();
}

double PortSwitch::amount(int step, double sample) const {
  if (step < active_.first || step > active_.last) return 0;
  return drive_gain_ * sample + connected_.next(field_, curl_) - open_.next(field_, curl_);
}

}  // namespace undertow::scene
