// How to visit the fields of a run in falling order with too little memory to store them all. Memory is a stack of
// checkpoints, with the slots of one segment on top. Time is counted in samples, the moments that a gradient sums.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace undertow {

struct ReversalCosts {
  std::size_t checkpoint = 0;
  std::size_t per_sample = 0, per_segment = 0;  ///< of the slots
};

struct ReversalStep {
  enum class Kind {
    save,     ///< advance to `first`, and keep the state
    restore,  ///< go back to `first`
    reverse,  ///< store samples [first, end), and visit them in falling order
  };
  Kind kind;
  int first, end;
  std::size_t offset;  ///< in the stack
};

struct Reversal {
  std::vector<ReversalStep> steps;
  std::size_t stack = 0;  ///< the most that is in use
  int segments = 0, recomputed = 0;
};

/// The binomial schedule of Griewank (1992), for checkpoints and slots of different sizes. Nothing if a sample would
/// have to be recomputed more than `most_repeats` times.
std::optional<Reversal> plan_reversal(int samples, ReversalCosts const& costs, std::size_t memory, int most_repeats);

}  // namespace undertow
