#include "propagators/passes/replay_plan.hpp"

#include <algorithm>
#include <cmath>

namespace undertow {

int plan_stretches(ReplayJob const& job) {
  // A reader also holds a second state with its medium, and two windows of checkpoints.
  constexpr double other_states = 7;
  constexpr double most_share = 0.6;  // of the snapshots' bytes
  auto const state = static_cast<double>(job.state_bytes), slot = static_cast<double>(job.slot_bytes);
  double const step = slot * job.components;

  // The square root makes the least of checkpoints and window together. The window is used again, so it counts half.
  double const fitting = (static_cast<double>(job.room) - other_states * state) / step - 1;
  double const length = std::min(std::sqrt(2 * job.steps * state / step), std::floor(fitting));
  if (length < 1) return 0;
  double const count = std::ceil(job.steps / length);
  bool const saves = count * state + job.steps / count * step <= most_share * job.steps * step;
  // They lie in the slots of one component, from the first whole multiple of their size.
  bool const fits = (count + 1) * state <= job.steps * slot;
  return saves && fits ? static_cast<int>(count) : 0;
}

}  // namespace undertow
