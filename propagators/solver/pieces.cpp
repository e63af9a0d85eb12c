#include "propagators/solver/pieces.hpp"

#include <unistd.h>

#include <algorithm>

namespace undertow {
namespace {

/// All new cuts drift backwards, and none meets another within a round.
std::vector<Cut> cuts_between(Cut low, Cut high, int width, int slant) {
  // The kernels keep to the grid, so its edges may be cuts that lie beyond it.
  if (low.drift == 0) low.drift = -1;
  if (high.drift == 0) high = {high.at + slant, -1};
  std::vector<Cut> cuts{low};
  for (int at = low.at + (low.drift > 0 ? std::max(2 * slant, width) : width); at < high.at; at += width) {
    cuts.push_back({at, -1});
  }
  cuts.push_back(high);
  return cuts;
}

}  // namespace

PiecePlan plan_pieces(WavefrontJob const& job) {
  constexpr std::size_t piece_bytes = 128 << 10;  // against the cost of starting on one
  WavefrontPlan const whole = plan_wavefront(job);
  std::size_t const plane_bytes = job.unit_bytes * std::min(whole.strip, job.extent[1]);
  int const planes = static_cast<int>(ceil_div(piece_bytes, plane_bytes));
  PiecePlan plan{whole.depth, {}};
  for (std::vector<Tile> const& tiles : whole.stages) {
    std::vector<PiecePlan::Chain>& chains = plan.stages.emplace_back();
    for (Tile const& tile : tiles) {
      auto const along = cuts_between(tile.low[0], tile.high[0], planes, whole.depth * job.reach[0].lag());
      auto const across = cuts_between(tile.low[1], tile.high[1], whole.strip, whole.depth * job.reach[1].lag());
      PiecePlan::Chain& chain = chains.emplace_back();
      for (std::size_t j = 1; j < across.size(); ++j) {
        for (std::size_t k = 1; k < along.size(); ++k) {
          chain.push_back({{along[k - 1], across[j - 1]}, {along[k], across[j]}});
        }
      }
    }
  }
  return plan;
}

Caches caches_for_pieces(Scheme scheme, int workers) {
  constexpr long most = 8L << 20;  // a processor may report the caches of all its chips together
  long const share = std::clamp(sysconf(_SC_LEVEL3_CACHE_SIZE) / 2 / workers, 0L, most);
  std::size_t const bytes = std::max<std::size_t>(caches_per_core(scheme).own, share);
  return {bytes, bytes};
}

}  // namespace undertow
