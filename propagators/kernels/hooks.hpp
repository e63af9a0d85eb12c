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

  /// What the series with this role hold for the cells; repeats add up.
  [[nodiscard]] UNDERTOW_RARE Number gather(Field field, TapRole role) const {
    Number sum{};
    each(field, role, [&](Real const& sample, int lane, int index) {
      Real const amount = sample;
      unroll<Parts>([&](auto i) {
        // No variable index, which would put a GPU's registers in memory.
        for (int v = 0; v < Lanes; ++v) part<i()>(sum)[v] += v == lane && i() == index ? amount : Real{0};
      });
    });
    return sum;
  }

  /// Writes finish(lane) to the series that read the cells.
  template <class Finish>
  UNDERTOW_RARE void report(Field field, Finish finish) const {
    each(field, TapRole::read, [&](Real& sample, int lane, int index) {
      Scalar const scalar = finish(lane);
      sample = index == 0 ? part<0>(scalar) : part<1>(scalar);
    });
  }

  static UNDERTOW_INLINE Scalar pick(Number const& number, int lane) {
    Scalar scalar{};
    unroll<Parts>([&](auto i) {
      for (int v = 0; v < Lanes; ++v) part<i()>(scalar) = v == lane ? part<i()>(number)[v] : part<i()>(scalar);
    });
    return scalar;
  }

 private:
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

/// A pack's place in the arrays of a window of snapshots. Their rows have no padding, so a pack may be cut short.
template <class Real, int Lanes, int Parts>
struct PackSnapshots {
  using P = Pack<Real, Lanes>;
  using Number = NumberOf<P, Parts>;
  using Arrays = void* const[2][3];

  std::int64_t index[Parts];
  int lanes;
  bool bfloat16;

  template <class Written>
  UNDERTOW_INLINE void write(Arrays& arrays, int component, Written const& number) const {
    unroll<parts_of<Written>>([&](auto i) {
      void* const array = arrays[i][component];
      if (array == nullptr) return;
      if (is_plain()) {
        std::memcpy(static_cast<Real*>(array) + index[i], &part<i()>(number), sizeof(P));
      } else {
        write_lanes(array, index[i], lanes, bfloat16, part<i()>(number));
      }
    });
  }

  /// Zero where an array is absent.
  template <int Part>
  [[nodiscard]] UNDERTOW_INLINE P read_part(Arrays& arrays, int component) const {
    void const* const array = arrays[Part][component];
    P pack{};
    if (array == nullptr) return pack;
    if (!is_plain()) return read_lanes(array, index[Part], lanes, bfloat16);
    std::memcpy(&pack, static_cast<Real const*>(array) + index[Part], sizeof(P));
    return pack;
  }

  [[nodiscard]] UNDERTOW_INLINE Number read(Arrays& arrays, int component) const {
    Number number;
    unroll<Parts>([&](auto i) { part<i()>(number) = read_part<i()>(arrays, component); });
    return number;
  }

 private:
  /// A GPU cannot move a pack that is not aligned.
  [[nodiscard]] UNDERTOW_INLINE bool is_plain() const {
#ifdef __CUDA_ARCH__
    return false;
#else
    return __builtin_expect(lanes == Lanes && !bfloat16, 1);
#endif
  }

  static UNDERTOW_RARE void write_lanes(void* array, std::int64_t at, int lanes, bool bfloat16, P pack) {
    for (int v = 0; v < Lanes; ++v) {
      if (v >= lanes) continue;
      if (sizeof(Real) == 4 && bfloat16) {
        static_cast<Bfloat16*>(array)[at + v] = Bfloat16(pack[v]);
      } else {
        static_cast<Real*>(array)[at + v] = pack[v];
      }
    }
  }

  static UNDERTOW_RARE P read_lanes(void const* array, std::int64_t at, int lanes, bool bfloat16) {
    P pack{};
    for (int v = 0; v < Lanes; ++v) {
      if (v >= lanes) continue;
      if (sizeof(Real) == 4 && bfloat16) {
        pack[v] = static_cast<float>(static_cast<Bfloat16 const*>(array)[at + v]);
      } else {
        pack[v] = read_only(static_cast<Real const*>(array) + at + v);
      }
    }
    return pack;
  }
};

/// The index of a shot's first cell in a slot of the snapshots of one part.
template <class Real>
UNDERTOW_INLINE std::int64_t snapshot_origin(Problem<Real> const& problem, int index, int slot, int stored_shot) {
  std::int64_t const cells = std::int64_t{problem.cells[0]} * problem.cells[1] * problem.cells[2];
  return (std::int64_t{slot} * problem.snapshots.shots[index] + stored_shot) * cells;
}

}  // namespace undertow
