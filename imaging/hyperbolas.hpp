// Finds small targets in a common-offset profile by the hyperbolas that they draw. In SI units.
#pragma once

#include <array>

#include "imaging/echoes.hpp"

namespace undertow::imaging {

struct HyperbolaSettings {
  Acquisition acquisition{};
  std::optional<double> frequency{};  ///< by default measured from the traces
  double slowest = 0.05e9, fastest = 0.2e9;
  double least_score = 0.75;
  double dynamic_range = 25;    ///< in dB below the strongest target, once both are corrected for spreading
  bool keep_multiples = false;  ///< whether to report weak curves that a shallower target would explain
};

struct Target {
  std::size_t trace;  ///< the nearest one of the radargram, from 0
  double position;
  double time;  ///< of the apex, from the pulse's departure
  double depth, velocity;
  double score;                              ///< the coherence along the curve, up to 1
  std::vector<std::array<double, 2>> curve;  ///< positions, and times from the first sample
};

struct HyperbolaSearch {
  double frequency, pulse_time;
  std::vector<Target> targets;  ///< in the order of their traces

  /// The median of the targets' velocities, if there are any.
  [[nodiscard]] std::optional<double> velocity() const;
};

HyperbolaSearch find_hyperbolas(Radargram const& radargram, HyperbolaSettings const& settings = {});

}  // namespace undertow::imaging
