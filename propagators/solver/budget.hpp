// Picks the shots in flight and the checkpoints that fit a memory budget.
#pragma once

#include <functional>

#include "propagators/solver/reversal.hpp"
#include "propagators/solver/solver.hpp"

namespace undertow {

/// In bytes, for a batch.
struct BatchCosts {
  std::size_t held = 0;  ///< whatever becomes of the history
  ReversalCosts history;
};

struct BudgetPlan {
  int width = 1;
  Reversal reversal;
  std::size_t bytes = 0;
};

/// The shots that keep a device busy, and on the CPU stay in its caches.
int busy_width(Device device, std::int64_t cells, int workers);

/// `costs` takes the width of a batch. Without samples there is no history. Fails if even one shot cannot fit.
BudgetPlan plan_budget(int shots, int wanted_width, int samples, std::function<BatchCosts(int)> const& costs,
                       std::size_t budget);

}  // namespace undertow
