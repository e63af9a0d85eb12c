// The traces to fit, on the simulation's time steps, with the antennas that recorded them.
#pragma once

#include <functional>

#include "core/runtime.hpp"
#include "imaging/inversion/setting.hpp"
#include "scene/antennas.hpp"

namespace undertow::imaging {

struct Trace {
  int number = 0;  ///< in the file, or in the order of the job's traces, receivers and outputs
  int gather = 0;
  scene::Site receiver{};
  scene::Component component{};
  double offset = 0;  ///< from the gather's first source
  double weight = 1;
  std::optional<double> traveltime{};  ///< of the first arrival, where it stands clear of the noise
  bool held_out = false;
};

struct Observations {
  std::vector<std::vector<scene::Site>> gathers;  ///< the sites of the job's sources, in the order of their first use
  std::vector<Trace> traces;                      ///< in the order of their gathers
  std::size_t steps = 0;
  std::vector<float> values;        ///< [trace][step]
  double recorded_until = 0;        ///< on the simulation's clock
  std::size_t total = 0;            ///< of traces, before any were set aside
  std::optional<double> time_zero;  ///< in the file
  bool from_instrument = false;
  std::vector<std::string> warnings;

  [[nodiscard]] std::span<float const> samples(std::size_t n) const { return {&values[n * steps], steps}; }
  [[nodiscard]] Observations only(std::function<bool(Trace const&)> const& wanted) const;
};

/// Reads or simulates the plan's data, and keeps the traces that it selects.
Observations observe(Setting const& setting, Device device);

/// After Bleistein (1986): turns what points radiate into what lines would, in ground of this velocity.
void correct_to_2d(Observations& observations, Setting const& setting, double velocity);

}  // namespace undertow::imaging
