#include "propagators/solver/budget.hpp"

#include <algorithm>

#include "core/portable.hpp"

namespace undertow {

int busy_width(Device device, std::int64_t cells, int workers) {
  constexpr std::int64_t gpu_cells = 1 << 22, cells_to_share = 1 << 20, cells_per_worker = 1 << 14;
  if (device == Device::cuda) return static_cast<int>(ceil_div(gpu_cells, cells));
  return cells >= cells_to_share ? 1 : workers * static_cast<int>(std::max<std::int64_t>(1, cells_per_worker / cells));
}

BudgetPlan plan_budget(int shots, int wanted_width, int samples, std::function<BatchCosts(int)> const& costs,
                       std::size_t budget) {
  int const full = std::min(shots, wanted_width);
  auto const fit = [&](int widest, int narrowest, int repeats) -> std::optional<BudgetPlan> {
    for (int width = widest; width >= narrowest; width -= 1 + width / 32) {
      BatchCosts const batch = costs(width);
      if (batch.held > budget) continue;
      std::optional<Reversal> const reversal =
          samples == 0 ? Reversal{} : plan_reversal(samples, batch.history, budget - batch.held, repeats);
      if (reversal) return BudgetPlan{width, *reversal, batch.held + reversal->stack};
    }
    return std::nullopt;
  };
  // Recomputing once adds less than half to the time, which is less than a device loses when it is half idle. Moving
  // fields to the host or to a disk would add several times as much.
  constexpr int most_repeats = 12;
  std::optional<BudgetPlan> plan = fit(full, ceil_div(2 * full, 3), 0);
  if (!plan) plan = fit(full, 1, 1);
  if (!plan) plan = fit(1, 1, most_repeats);
  if (plan) return *plan;

  std::size_t enough = std::max<std::size_t>(budget, 1 << 16);
  BatchCosts const one = costs(1);
  while (enough < one.held || (samples > 0 && !plan_reversal(samples, one.history, enough - one.held, most_repeats))) {
    enough += enough / 16;
  }
  fail("one shot needs ", static_cast<double>(enough) / (1 << 20), " MiB of memory, and the budget is ",
       static_cast<double>(budget) / (1 << 20), " MiB");
}

}  // namespace undertow
