#include "propagators/solver/reversal.hpp"

#include <algorithm>

namespace undertow {
namespace {

class Planner {
 public:
  Planner(int samples, ReversalCosts const& costs, std::size_t memory, int most_repeats)
      : costs_(costs), reach_(most_repeats + 1) {
    auto const depths = static_cast<int>(std::min<std::size_t>(memory / costs.checkpoint + 1, samples));
    for (int repeats = 0; repeats <= most_repeats; ++repeats) {
      reach_[repeats].resize(depths + 1);
      for (int depth = depths - 1; depth >= 0; --depth) {
        std::size_t const free = memory - depth * costs.checkpoint;
        std::size_t const stored = (free - std::min(free, costs.per_segment)) / costs.per_sample;
        std::size_t const reach = repeats == 0 ? stored : reach_[repeats - 1][depth] + reach_[repeats][depth + 1];
        reach_[repeats][depth] = std::min<std::size_t>(reach, samples);
      }
    }
  }

  /// The samples that can be reversed from a state, with `depth` checkpoints in the stack.
  [[nodiscard]] int reach(int repeats, int depth) const { return static_cast<int>(reach_[repeats][depth]); }

  /// The state at `first` takes the next place in the stack, if it is needed again.
  void reverse(int first, int end, int depth) {
    std::size_t const offset = depth * costs_.checkpoint;
    int const above = depth + 1;
    if (end - first > reach(0, depth)) plan.steps.push_back({ReversalStep::Kind::save, first, first, offset});
    while (end - first > reach(0, depth)) {
      int repeats = 1;
      while (reach(repeats, depth) < end - first) ++repeats;
      int const middle = first + std::min(reach(repeats - 1, depth), end - first - reach(0, above));
      reverse(middle, end, above);
      plan.steps.push_back({ReversalStep::Kind::restore, first, first, offset});
      plan.recomputed += middle - first;
      end = middle;
    }
    plan.steps.push_back({ReversalStep::Kind::reverse, first, end, offset});
    plan.stack = std::max(plan.stack, offset + (end - first) * costs_.per_sample + costs_.per_segment);
    ++plan.segments;
  }

  Reversal plan;

 private:
  ReversalCosts costs_;
  std::vector<std::vector<std::size_t>> reach_;  ///< [repeats][depth]
};

}  // namespace

std::optional<Reversal> plan_reversal(int samples, ReversalCosts const& costs, std::size_t memory, int most_repeats) {
  Planner planner(samples, costs, memory, most_repeats);
  if (planner.reach(most_repeats, 0) < samples) return std::nullopt;
  planner.reverse(0, samples, 0);
  return planner.plan;
}

}  // namespace undertow
