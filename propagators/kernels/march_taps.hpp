// The taps of a marching thread. They are looked up once an iteration, for all levels and fields, and passed to the
// rules through memory, so that the rare work is compiled once and costs the common path no registers.
#pragma once

#include "propagators/kernels/march_column.hpp"

namespace undertow {

template <class K, int Depth, int Lanes>
struct MarchTaps {
  using Real = typename K::Real;
  using Taps = PackTaps<Real, Lanes, K::parts>;
  using Launch = MarchLaunch<Real, Depth>;

  struct Letter {
    typename Taps::Number added, debited, value, divisor;
  };

  Letter letters[Depth][K::tabulated ? 6 : 3];

  /// Bit i of `tapped` says that the thread's block in plane k - i has taps.
  UNDERTOW_INLINE void collect(Launch const& launch, Column<K, Lanes> const& column, int k, unsigned tapped) {
    each(launch, column, k, tapped, [](Taps const& taps, Field field, bool /*owned*/, Letter& letter) {
      letter.added = gather(taps, field, TapRole::add);
      if constexpr (K::adjoint || K::pass == Pass::scattered) letter.debited = gather(taps, field, TapRole::debit);
    });
  }

  UNDERTOW_INLINE void deliver(Launch const& launch, Column<K, Lanes> const& column, int k, unsigned tapped) {
    each(launch, column, k, tapped, [](Taps const& taps, Field field, bool owned, Letter const& letter) {
      if (!owned) return;
      if constexpr (K::adjoint) {
        report_to(taps, field, letter.value, letter.divisor);
      } else {
        report_to(taps, field, letter.value);
      }
    });
  }

 private:
  template <class Body>
  UNDERTOW_INLINE void each(Launch const& launch, Column<K, Lanes> const& column, int k, unsigned tapped,
                            Body const& body) {
    UNDERTOW_ROLLED
    for (int f = 0; f < (K::tabulated ? 6 : 3); ++f) {
      auto const field = static_cast<Field>(f);
      UNDERTOW_ROLLED
      for (int level = 0; level < Depth && has_field(K::scheme, field); ++level) {
        int const behind = trail(field, K::radius) + level * K::lag;
        if ((tapped >> behind & 1U) == 0) continue;
        Taps const taps{launch.problem.taps + read_only(column.first_tap(k - behind)), column.lane(),
                        launch.steps[0].time + level * launch.problem.time_direction};
        body(taps, field, column.owns(behind), letters[level][f]);
      }
    }
  }
};

}  // namespace undertow
