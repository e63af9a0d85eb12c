// The traffic between a pack of cells and the world: time series at single cells, and snapshots.
#pragma once

#include "core/bfloat16.hpp"
#include "core/dual.hpp"
#include "propagators/kernels/problem.hpp"

namespace undertow {

/// The taps of a block, as one pack in it sees them at one time.
template <class Real, int Lanes, int Parts>
struct PackTaps {
  using Number = NumberOf<Pack<Real, Lanes>, Parts>;
  using Scalar = NumberOf<Real, Parts>;

  Tap<Real> const* first;
  int first_lane, time;

  static UNDERTOW_INLINE Scalar pick(Number const& number, int lane) {
    Scalar scalar{};
    unroll<Parts>([&](auto i) {
      for (int v = 0; v < Lanes; ++v) part<i()>(scalar) += v == lane ? part<i()>(number)[v] : Real{0};
    });
    return scalar;
  }

  template <class Body>
  UNDERTOW_INLINE void each(Field field, TapRole role, Body const& body) const {
    for (Tap<Real> const* next = first;; ++next) {
      Tap<Real> const tap = read_only(next);
      int const lane = tap.lane - first_lane;
      if (tap.field == static_cast<int>(field) && tap.role == role && lane >= 0 && lane < Lanes) {
        body(tap.series[std::ptrdiff_t{time} * tap.stride], lane, tap.part);
      }
      if (tap.last != 0) return;
    }
  }
};

/// What the series with this role hold for the cells; repeats add up.
template <class Real, int Lanes, int Parts>
UNDERTOW_RARE NumberOf<Pack<Real, Lanes>, Parts> gather(PackTaps<Real, Lanes, Parts> taps, Field field, TapRole role) {
  NumberOf<Pack<Real, Lanes>, Parts> sum{};
  taps.each(field, role, [&](Real const& sample, int lane, int index) {
    Real const amount = sample;
    unroll<Parts>([&](auto i) {
      // No variable index, which would put a GPU's registers in memory.
      for (int v = 0; v < Lanes; ++v) part<i()>(sum)[v] += v == lane && i() == index ? amount : Real{0};
    });
  });
  return sum;
}

/// Writes the value, over the divisor if there is one, to the series that read the cells.
template <class Taps, class Number, class... Divisor>
UNDERTOW_RARE void report_to(Taps taps, Field field, Number value, Divisor... divisor) {
  taps.each(field, TapRole::read, [&](auto& sample, int lane, int index) {
    auto scalar = Taps::pick(value, lane);
    ((scalar = quotient(scalar, Taps::pick(divisor, lane))), ...);
    sample = index == 0 ? part<0>(scalar) : part<1>(scalar);
  });
}

/// A pack's place in the arrays of a window of snapshots. Their rows have no padding, so a pack may be cut short,
/// and is not aligned.
template <class Real, int Lanes, int Parts>
struct PackSnapshots {
  using P = Pack<Real, Lanes>;
  using Number = NumberOf<P, Parts>;
  using Arrays = void* const[2][3];

  std::int64_t index[Parts];
  int lanes;  ///< that lie in the row; at least one
  bool bfloat16;

  template <class Written>
  UNDERTOW_INLINE void write(Arrays& arrays, int component, Written const& number) const {
    unroll<parts_of<Written>>([&](auto i) {
      void* const array = arrays[i][component];
      if (array == nullptr) return;
      if (sizeof(Real) == 4 && bfloat16) {
        write_bfloat16(static_cast<Bfloat16*>(array) + index[i], lanes, part<i()>(number));
      } else {
        store_lanes(static_cast<Real*>(array) + index[i], lanes, part<i()>(number));
      }
    });
  }

  /// Zero where an array is absent.
  template <int Part>
  [[nodiscard]] UNDERTOW_INLINE P read_part(Arrays& arrays, int component) const {
    void const* const array = arrays[Part][component];
    if (array == nullptr) return P{};
    if (sizeof(Real) == 4 && bfloat16) return read_bfloat16(static_cast<Bfloat16 const*>(array) + index[Part], lanes);
    return load_lanes<P>(static_cast<Real const*>(array) + index[Part], lanes);
  }

  UNDERTOW_INLINE void prefetch(Arrays& arrays, int component) const {
    unroll<Parts>([&](auto i) {
      if (arrays[i][component] == nullptr) return;
      undertow::prefetch(static_cast<char const*>(arrays[i][component]) + index[i] * (bfloat16 ? 2 : sizeof(Real)));
    });
  }

  [[nodiscard]] UNDERTOW_INLINE Number read(Arrays& arrays, int component) const {
    Number number;
    unroll<Parts>([&](auto i) { part<i()>(number) = read_part<i()>(arrays, component); });
    return number;
  }

 private:
  static UNDERTOW_RARE void write_bfloat16(Bfloat16* to, int lanes, P pack) {
    for (int v = 0; v < Lanes; ++v) {
      if (v < lanes) to[v] = Bfloat16(pack[v]);
    }
  }

  static UNDERTOW_RARE P read_bfloat16(Bfloat16 const* from, int lanes) {
    P pack{};
    for (int v = 0; v < Lanes; ++v) {
      if (v < lanes) pack[v] = static_cast<float>(from[v]);
    }
    return pack;
  }
};

/// The index of the start of a row in a slot of one part's snapshots.
template <class Real>
UNDERTOW_INLINE std::int64_t snapshot_row(Problem<Real> const& problem, int index, int shot, int k, int y) {
  int const stored = problem.snapshots.shots[index];
  return ((std::int64_t{shot < stored ? shot : shot % stored} * problem.cells[0] + k) * problem.cells[1] + y) *
         problem.cells[2];
}

}  // namespace undertow
