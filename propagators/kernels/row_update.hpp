// Half a step along a row, on the CPU. The row is cut into runs of packs that lie in the same layers. The usual kinds
// have a loop of their own, which tests for nothing but taps.
#pragma once

#include <algorithm>

#include "propagators/kernels/in_place.hpp"

namespace undertow {

template <class K>
struct RowUpdate {
  using Real = typename K::Real;
  static constexpr int block = simd_bytes / sizeof(Real);

  Problem<Real> const& problem;
  Step const& step;
  int shot;
  std::int64_t snapshots_ahead;  ///< the distance to those that will be needed next

  /// Blocks [begin, end) of row y of plane k.
  template <bool Electric>
  void run(int k, int y, int begin, int end) const {
    constexpr bool is_3d = has_axis(K::scheme, 1);
    if (!problem.layers[0].contains(k) && !(is_3d && problem.layers[1].contains(y))) {
      run_in<Electric, 0>(problem, *this, k, y, begin, end);
    } else if constexpr (is_3d) {
      run_any<Electric>(problem, *this, k, y, begin, end);  // six more loops gain nothing there
    } else {
      run_in<Electric, 1>(problem, *this, k, y, begin, end);
    }
  }

 private:
  template <bool Electric, int Layers>
  void advance(Problem<Real> const& of, Row<K, block> const& row, int i) const {
    InPlace<K, block, block, Electric, Layers> site{of, row, i, 0};
    if (Electric && !K::tabulated && site.has_snapshots()) site.prefetch_snapshots(snapshots_ahead);
    site.advance();
  }

  /// For a row that lies in these layers.
  template <bool Electric, int Layers>
  [[gnu::flatten, gnu::noinline]] static void run_in(Problem<Real> const& __restrict problem,
                                                     RowUpdate const& __restrict work, int k, int y, int i, int end) {
    Step const step = work.step;
    Row<K, block> const row(problem, work.shot, k, y, step);
    int const* const taps = problem.first_taps + row.block;
    auto const advance_to = [&](int stop, auto layers) {
      for (; i < stop && !((Electric || K::tabulated) && taps[i] != 0); ++i)
        work.advance<Electric, layers()>(problem, row, i);
    };
    Layer const layer = problem.layers[2];
    int const inner_begin = layer.low_end / block, inner_end = layer.high_begin / block;
    int const whole_end = std::min({inner_end, problem.cells[2] / block, end});
    while (i < end) {
      int const start = i;
      if (i < inner_begin || i >= inner_end) {
        advance_to(i < inner_begin ? std::min(inner_begin, end) : end, std::integral_constant<int, Layers | 1 << 2>{});
      } else {
        advance_to(whole_end, std::integral_constant<int, Layers>{});
      }
      if (i == start) run_any<Electric>(problem, work, k, y, start, ++i);
    }
  }

  template <bool Electric>
  [[gnu::flatten, gnu::noinline]] static void run_any(Problem<Real> const& __restrict problem,
                                                      RowUpdate const& __restrict work, int k, int y, int i, int end) {
    Step const step = work.step;
    Row<K, block> const row(problem, work.shot, k, y, step);
    for (; i < end; ++i) work.advance<Electric, unknown_layers>(problem, row, i);
  }
};

}  // namespace undertow
