#include "propagators/kernels/wavefront_plan.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>

namespace undertow {
namespace {

// Costs, as multiples of the time to update the same bytes in a core's own cache.
constexpr double memory_cost = 3;
constexpr double shared_cache_cost = 0.8;
constexpr double strip_cost_bytes = 1024;    // to start on a row
constexpr double stage_cost_bytes = 200000;  // for the threads to meet

struct Shape {
  std::array<int, 2> bands{1, 1};
  int depth = 1, strip = 1;
  bool spills = false;  ///< the planes in flight outgrow a core's cache
};

/// The rows or blocks whose planes in flight fit the cache.
int fitting_units(WavefrontJob const& job, int depth, bool spills) {
  auto const planes = static_cast<std::size_t>(std::min(job.extent[0], depth * job.reach[0].lag() + job.planes + 1));
  std::size_t const cache = spills ? job.caches.shared : job.caches.own;
  return static_cast<int>(std::min<std::size_t>(cache / (planes * job.unit_bytes), 1U << 30));
}

/// The widest strip that fits, made even over the band.
int strip_width(WavefrontJob const& job, int width, int depth, int fitting) {
  int const slanted = width + depth * job.reach[1].lag();
  if (fitting >= width) return slanted;
  return ceil_div(slanted, ceil_div(slanted, std::max(fitting - job.reach[1].lag(), 1)));
}

double piece_bytes(WavefrontJob const& job, Shape const& shape) {
  return static_cast<double>(job.unit_bytes) * job.extent[0] * job.extent[1] / (shape.bands[0] * shape.bands[1]);
}

/// The time of a step, relative to a perfectly shared one in cache.
double cost(WavefrontJob const& job, Shape const& shape) {
  int const pieces = shape.bands[0] * shape.bands[1];
  auto const tasks = std::int64_t{job.shots} * pieces;
  double const idling = static_cast<double>(round_up<std::int64_t>(tasks, job.workers)) / tasks;
  int const width = ceil_div(job.extent[1], shape.bands[1]);

  // The share of a step's data that comes from memory: once a round, and again on each cut edge. A slanted
  // edge is often still in the shared cache.
  double const rounds = ceil_div(job.steps, shape.depth);
  double fetched = piece_bytes(job, shape) > job.caches.own ? rounds / std::max(job.steps, 1) : 0;
  if (shape.strip < width) fetched += 0.5 * job.reach[1].lag() / shape.strip;
  double meeting = 0;
  for (int direction : {0, 1}) {
    if (shape.bands[direction] == 1) continue;
    fetched += 2. * job.reach[direction].lag() * shape.bands[direction] / job.extent[direction];
    meeting +=
        (meeting == 0 ? 2 : 1) * stage_cost_bytes * job.workers / (piece_bytes(job, shape) * tasks * shape.depth);
  }
  double const starting = strip_cost_bytes / (static_cast<double>(job.unit_bytes) * std::min(shape.strip, width));
  return (1 + (shape.spills ? shared_cache_cost : 0) + memory_cost * fetched + starting) * idling + meeting;
}

Shape best_shape(WavefrontJob const& job) {
  Shape best;
  double least = std::numeric_limits<double>::infinity();
  auto const try_bands = [&](int depth, bool spills) {
    int const fitting = fitting_units(job, depth, spills);
    if (depth > 1 && fitting < std::min(job.extent[1], 2 * job.reach[1].lag())) return;
    // A band must outlast the round, and keep the gaps on its two sides apart.
    auto const most_bands = [&](int direction) {
      return std::clamp(job.extent[direction] / ((2 * depth + 1) * job.reach[direction].lag()), 1, job.workers);
    };
    for (int along = 1; along <= most_bands(0); ++along) {
      for (int across = 1; across <= most_bands(1) && along * across <= job.workers; ++across) {
        int const strip = strip_width(job, ceil_div(job.extent[1], across), depth, fitting);
        Shape const shape{{along, across}, depth, strip, spills};
        if (double const time = cost(job, shape); time <= least) least = time, best = shape;
      }
    }
  };
  for (int depth = 1; depth <= std::min(deepest_round, std::max(job.steps, 1)); ++depth) {
    for (bool const spills : {false, true}) try_bands(depth, spills);
  }
  return best;
}

struct Interval {
  Cut low, high;
  bool is_gap;
};

/// Bands draw back from the edges of the grid as well. The two half gaps there, which come last, give the stage of
/// gaps as much work for each thread as that of bands.
std::vector<Interval> cut_axis(int extent, int bands) {
  if (bands == 1) return {{{0, 0}, {extent, 0}, false}};
  std::vector<Interval> intervals;
  auto const border = [&](int i) { return static_cast<int>(std::int64_t{extent} * i / bands); };
  for (int i = 0; i < bands; ++i) {
    intervals.push_back({{border(i), +1}, {border(i + 1), -1}, false});
    if (i > 0) intervals.push_back({{border(i), -1}, {border(i), +1}, true});
  }
  intervals.push_back({{0, 0}, {0, +1}, true});
  intervals.push_back({{extent, -1}, {extent, 0}, true});
  return intervals;
}

}  // namespace

WavefrontPlan plan_wavefront(WavefrontJob const& job) {
  Shape const shape = best_shape(job);
  WavefrontPlan plan{shape.depth, shape.strip, job.planes, piece_bytes(job, shape) <= job.caches.own, {}};
  for (Interval const& along : cut_axis(job.extent[0], shape.bands[0])) {
    for (Interval const& across : cut_axis(job.extent[1], shape.bands[1])) {
      std::size_t const stage = (along.is_gap ? 1 : 0) + (across.is_gap ? 1 : 0);
      plan.stages.resize(std::max(plan.stages.size(), stage + 1));
      plan.stages[stage].push_back({{along.low, across.low}, {along.high, across.high}});
    }
  }
  return plan;
}

Caches caches_per_core(Scheme scheme) {
  constexpr long usual = 512L * 1024;
  static long const own = std::max(sysconf(_SC_LEVEL2_CACHE_SIZE), usual);
  // A 2D strip gains nothing from more, and a virtual machine may not tell that two cores share one cache.
  std::size_t const bytes = has_axis(scheme, 1) ? own : std::min(own * 3 / 4, usual * 3 / 2);
  // Nor does it tell how many share the last. Few processors have less than this for each core.
  return {bytes, bytes + (std::size_t{3} << 20)};
}

}  // namespace undertow
