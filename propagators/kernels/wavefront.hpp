// The CPU's schedule. A thread sweeps a tile in place, with the steps of a round trailing each other by a few
// planes, so that a cell comes from memory once a round. It knows no physics.
#pragma once

#include <algorithm>
#include <array>

#include "propagators/kernels/prefetcher.hpp"
#include "propagators/kernels/row_update.hpp"
#include "propagators/kernels/wavefront_plan.hpp"

namespace undertow {

template <class K>
class Wavefront {
 public:
  using Real = typename K::Real;

  static void sweep(Problem<Real> const& problem, Sweep const& work) {
    Tile const& tile = work.tile;
    Box stirred = intersection(problem.active, problem.stirred(work.shot, work.first, work.steps, K::lag));
    if (is_empty(stirred)) return;
    stirred.low[2] /= block;
    stirred.high[2] = ceil_div(stirred.high[2], block);
    Step steps[deepest_round];
    for (int level = 0; level < work.steps; ++level) steps[level] = problem.step(work.first + level);
    auto const end_of = [&](int direction) {
      // In the frame that moves with the steps.
      return tile.high[direction].position(reach[direction], work.steps - 1, true) +
             work.steps * reach[direction].lag();
    };
    int const last_front = std::min(end_of(0), stirred.high[0] + work.steps * reach[0].lag());
    for (int strip = tile.low[1].at; strip < end_of(1); strip += work.strip) {
      if (strip + work.strip <= stirred.low[across] || strip - work.steps * reach[1].lag() >= stirred.high[across])
        continue;
      for (int front = std::max(tile.low[0].at, stirred.low[0]); front < last_front; front += work.planes) {
        int const next = front + work.planes, calls = is_3d ? std::min(work.strip, problem.cells[1]) : work.planes;
        Prefetcher ahead = fetcher(problem, work, next, {strip, strip + work.strip}, work.steps * calls);
        for (int level = 0; level < work.steps; ++level) {
          // Each step reaches a little further into the strip before, which has left the cache.
          int const edge = strip - level * reach[1].lag();
          Prefetcher beside =
              fetcher(problem, work, next - level * reach[0].lag(), {edge - reach[1].lag(), edge}, calls);
          step(problem, work, stirred, steps[level], level, front, strip, [&] { ahead.advance(), beside.advance(); });
        }
      }
    }
  }

 private:
  static constexpr bool is_3d = has_axis(K::scheme, 1);
  static constexpr int across = is_3d ? 1 : 2;
  static constexpr int lines = is_3d ? 1 : 0;  ///< the direction in which the rows of a front follow each other
  static constexpr int block = simd_bytes / sizeof(Real);
  static constexpr Reach reach[2] = {reach_along(0, K::scheme, K::radius, block),
                                     reach_along(1, K::scheme, K::radius, block)};

  struct Span {
    int begin, end;

    [[nodiscard]] bool contains(int i) const { return i >= begin && i < end; }
  };

  /// The planes, and across them the rows or blocks, that half a step updates.
  static std::array<Span, 2> spans_of(Sweep const& work, Box const& stirred, int level, bool electric, int front,
                                      int strip) {
    auto const span = [&](int direction, int axis, int first, int count) {
      auto const position = [&](Cut cut) { return cut.position(reach[direction], level, electric); };
      return Span{std::max({position({first, -1}), position(work.tile.low[direction]), stirred.low[axis]}),
                  std::min({position({first + count, -1}), position(work.tile.high[direction]), stirred.high[axis]})};
    };
    return {span(0, 0, front, work.planes), span(1, across, strip, work.strip)};
  }

  /// Along axis 2, `stirred` counts blocks.
  static void step(Problem<Real> const& problem, Sweep const& work, Box const& stirred, Step const& now, int level,
                   int front, int strip, auto const& between_rows) {
    auto const h = spans_of(work, stirred, level, false, front, strip);
    auto const e = spans_of(work, stirred, level, true, front, strip);
    RowUpdate<K> const rows{problem, now, work.shot, std::int64_t{work.planes} * problem.cells[1] * problem.cells[2]};
    auto const update = [&](auto electric, std::array<Span, 2> const& spans, int line) {
      if (!spans[lines].contains(line) || spans[1 - lines].begin >= spans[1 - lines].end) return;
      if constexpr (is_3d) {
        for (int k = spans[0].begin; k < spans[0].end; ++k)
          rows.template run<electric()>(k, line, stirred.low[2], stirred.high[2]);
      } else {
        rows.template run<electric()>(line, 0, spans[1].begin, spans[1].end);
      }
    };
    // Row by row, so that E finds H in the nearest cache.
    int const behind = reach[lines].near, end = std::max(h[lines].end, e[lines].end + behind);
    for (int line = std::min(h[lines].begin, e[lines].begin + behind); line < end; ++line) {
      between_rows();
      update(std::false_type{}, h, line);
      update(std::true_type{}, e, line - behind);
    }
  }

  /// Fetches some rows or blocks of the front that begins at plane k, in so many calls.
  static Prefetcher fetcher(Problem<Real> const& problem, Sweep const& work, int k, Span span, int calls) {
    int const extent = is_3d ? problem.cells[1] : ceil_div(problem.cells[2], block);
    int const slant = work.steps * reach[1].lag();
    int const begin = std::max({span.begin, work.tile.low[1].at - (work.tile.low[1].drift < 0 ? slant : 0), 0});
    int const end = std::min({span.end, work.tile.high[1].at + (work.tile.high[1].drift > 0 ? slant : 0), extent});
    Prefetcher ahead;
    if (work.fits_cache || k < 0 || k >= problem.cells[0] || begin >= end) return ahead;

    auto const add = [&](auto const* array, Layout const& layout, int shot, int plane, int from, int to,
                         std::size_t block_size) {
      int const unit = is_3d ? layout.row : 1;
      ahead.add(array + (layout.block(shot, plane, 0) + from * unit) * block_size, (to - from) * unit * block_size,
                work.planes, layout.plane * block_size);
    };
    using RowOf = Row<K, block>;
    using MediumSample = Sample<K, block, block, true>;
    State<Real> const& state = problem.state;
    Layout const* const layouts = problem.memory_layouts;
    Layer const* const layers = problem.layers;
    add(state.fields, problem.layout, work.shot, k, begin, end, RowOf::field_size);
    add(MediumSample::address(problem.medium, 0, 0), problem.layout, problem.medium.per_shot ? work.shot : 0, k, begin,
        end, MediumSample::block_size);
    add(problem.first_taps, problem.layout, work.shot, k, begin, end, 1);
    if (K::adjoint) add(state.sums, problem.layout, work.shot, k, begin, end, sum_items * K::parts * block);
    if (K::tabulated)
      add(state.poles, problem.layout, work.shot, k, begin, end,
          electric_count(K::scheme) * problem.medium.pole_states() * block);
    if (layers[0].contains(k))
      add(state.memories[0], layouts[0], work.shot, layers[0].rank(k), begin, end, RowOf::memory_size);
    if (is_3d) {
      add(state.memories[1], layouts[1], work.shot, k, layers[1].rank(begin), layers[1].rank(end), RowOf::memory_size);
      add(state.memories[2], layouts[2], work.shot, k, begin, end, RowOf::memory_size);
    } else {
      add(state.memories[2], layouts[2], work.shot, k, layers[2].rank(begin * block) / block,
          layers[2].rank(end * block) / block, RowOf::memory_size);
    }
    ahead.spread_over(calls);
    return ahead;
  }
};

}  // namespace undertow
