// The traffic between a pack of cells and the time series of its sources and receivers.
#pragma once

#include "core/dual.hpp"
#include "propagators/kernels/problem.hpp"

namespace undertow {

/// The taps of a pack of cells, or of the same packs in some rows, at one time.
template <class RealType, int Rows, int Lanes, int Parts>
struct PackTaps {
  using Real = RealType;
  using Number = NumberOf<Pack<Real, Rows * Lanes>, Parts>;
  using Scalar = NumberOf<Real, Parts>;
  static constexpr int cells = Rows * Lanes, parts = Parts;

  Tap<Real> const* taps;
  int first[Rows];  ///< 0 for none
  int first_lane, time, time_direction;

  /// Calls body(index, whether it is the cell). A variable index would put a GPU's registers in memory.
  template <class Body>
  static UNDERTOW_INLINE void find(int cell, Body const& body) {
#ifdef __CUDA_ARCH__
    for (int v = 0; v < cells; ++v) body(v, v == cell);
#else
    body(cell, true);
#endif
  }

  static UNDERTOW_INLINE Scalar pick(Number const& number, int cell) {
    Scalar scalar{};
    unroll<Parts>([&](auto i) {
      find(cell, [&](int v, bool found) { part<i()>(scalar) = found ? part<i()>(number)[v] : part<i()>(scalar); });
    });
    return scalar;
  }

  /// Calls body(sample, cell, part).
  template <class Body>
  UNDERTOW_INLINE void each(Field field, TapRole role, Body const& body) const {
    unsigned rows = 0;
    unroll<Rows>([&](int r) { rows |= first[r] != 0 ? 1U << r : 0; });
    UNDERTOW_ROLLED
    for (; rows != 0; rows &= rows - 1) {
      int const row = lowest_bit(rows);
      int next = 0;
      unroll<Rows>([&](int r) { next = r == row ? first[r] : next; });
      UNDERTOW_ROLLED
      for (bool more = true; more; ++next) {
        Tap<Real> const tap = read_only(taps + next);
        int const lane = tap.lane - first_lane;
        if (tap.field == static_cast<int>(field) && tap.role == role && lane >= 0 && lane < Lanes) {
          if (role != TapRole::read) prefetch(tap.series + std::ptrdiff_t{time + 2 * time_direction} * tap.stride);
          body(tap.series[std::ptrdiff_t{time} * tap.stride], row * Lanes + lane, tap.part);
        }
        more = tap.last == 0;
      }
    }
  }
};

/// What the series with this role hold for the cells; repeats add up.
template <class Taps>
UNDERTOW_RARE typename Taps::Number gather(Taps taps, Field field, TapRole role) {
  typename Taps::Number sum{};
  taps.each(field, role, [&](auto const& sample, int cell, int index) {
    auto const amount = sample;
    unroll<Taps::parts>([&](auto i) {
      Taps::find(cell, [&](int v, bool found) { part<i()>(sum)[v] += found && i() == index ? amount : 0; });
    });
  });
  return sum;
}

/// Writes the value, over the divisor if there is one, to the series that read the cells.
template <class Taps, class Number, class... Divisor>
UNDERTOW_RARE void report_to(Taps taps, Field field, Number value, Divisor... divisor) {
  taps.each(field, TapRole::read, [&](auto& sample, int cell, int index) {
    auto scalar = Taps::pick(value, cell);
    ((scalar = quotient(scalar, Taps::pick(divisor, cell))), ...);
    sample = index == 0 ? part<0>(scalar) : part<1>(scalar);
  });
}

}  // namespace undertow
