// The traffic between a pack of cells and the snapshots of a history. Their rows have no padding, so a pack may be
// cut short, and on the CPU is not aligned.
#pragma once

#include "core/bfloat16.hpp"
#include "core/dual.hpp"
#include "propagators/kernels/problem.hpp"

namespace undertow {

/// A GPU stores each row turned round, so that cell 0 lies at the row's first whole sector and packs are aligned. This
/// is by how many cells.
template <class T>
UNDERTOW_INLINE unsigned row_turn(T const* row, unsigned cells) {
  unsigned const to_sector =
      (0U - static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(row))) / sizeof(T) % sector_cells;
  return to_sector < cells ? to_sector : cells;
}

/// Cell x of a stored row.
template <int Block, class T>
UNDERTOW_INLINE T* stored_cell(T* row, int x, unsigned cells) {
  if (Block != gpu_block) return row + x;
  unsigned const column = x + row_turn(row, cells);
  return row + (column < cells ? column : column - cells);
}

/// The shot of one part's snapshots that a shot of the batch uses.
UNDERTOW_INLINE int stored_shot(Snapshots const& history, int index, int shot) {
  return shot < history.shots[index] ? shot : shot % history.shots[index];
}

/// The index of the start of a row in a slot.
template <class Real>
UNDERTOW_INLINE std::int64_t snapshot_row(Problem<Real> const& problem, int shot, int k, int y) {
  return ((std::int64_t{shot} * problem.cells[0] + k) * problem.cells[1] + y) * problem.cells[2];
}

/// The cells of a SIMD register in a stored row.
template <class RealType, int Lanes>
struct AdjacentCells {
  using Real = RealType;
  using P = Pack<Real, Lanes>;

  int x, count;

  P load(Real const* row) const { return load_lanes<P>(row + x, count); }
  void store(Real* row, P const& pack) const { store_lanes(row + x, count, pack); }
  void prefetch(auto const* row) const { undertow::prefetch(row + x); }

  P load(Bfloat16 const* row) const { return widen(row + x, count); }
  void store(Bfloat16* row, P const& pack) const { narrow(row + x, count, pack); }

 private:
  static UNDERTOW_RARE P widen(Bfloat16 const* from, int count) {
    P pack{};
    for (int v = 0; v < Lanes; ++v) {
      if (v < count) pack[v] = static_cast<float>(from[v]);
    }
    return pack;
  }

  static UNDERTOW_RARE void narrow(Bfloat16* to, int count, P pack) {
    for (int v = 0; v < Lanes; ++v) {
      if (v < count) to[v] = Bfloat16(pack[v]);
    }
  }
};

/// The cells of a GPU's thread in some stored rows. A mask has a bit for each row.
template <class RealType, int Rows, int Lanes>
struct TurnedCells {
  using Real = RealType;
  using P = Pack<Real, Rows * Lanes>;

  unsigned x, row_length;
  int first_row;                ///< in the shot
  unsigned readable, writable;  ///< other rows read the shot's first in their place

  template <class T>
  UNDERTOW_INLINE P load(T const* shot) const {
    P pack;
    auto const widen = [](T cell) {
      return static_cast<std::conditional_t<std::is_same_v<T, Bfloat16>, float, T>>(cell);
    };
    if (is_whole()) {
      unroll<Rows>([&](int r) {
        Run<T> const run = read_only(reinterpret_cast<Run<T> const*>(first_cell(row(shot, r))));
        unroll<Lanes>([&](int v) { pack[r * Lanes + v] = widen(run.cells[v]); });
      });
    } else {
      unroll<Rows * Lanes>([&](int i) {
        unsigned const at = x + i % Lanes;
        pack[i] = widen(read_only(stored_cell<gpu_block>(row(shot, i / Lanes), at < row_length ? at : 0, row_length)));
      });
    }
    return pack;
  }

  template <class T>
  UNDERTOW_INLINE void store(T* shot, P const& pack) const {
    if (is_whole()) {
      unroll<Rows>([&](int r) {
        Run<T> run;
        unroll<Lanes>([&](int v) { run.cells[v] = T(pack[r * Lanes + v]); });
        if (has_bit(writable, r)) *reinterpret_cast<Run<T>*>(first_cell(row(shot, r))) = run;
      });
    } else {
      unroll<Rows * Lanes>([&](int i) {
        unsigned const at = x + i % Lanes;
        if (has_bit(writable, i / Lanes) && at < row_length)
          *stored_cell<gpu_block>(row(shot, i / Lanes), at, row_length) = T(pack[i]);
      });
    }
  }

  template <class T>
  UNDERTOW_INLINE void prefetch(T const* shot) const {
    unroll<Rows>([&](int r) {
      if (has_bit(readable, r)) undertow::prefetch(row(shot, r) + x + Lanes);
    });
  }

 private:
  template <class T>
  struct alignas(sizeof(T) * Lanes < 16 ? sizeof(T) * Lanes : 16) Run {
    T cells[Lanes];
  };

  /// No turn takes these cells round the end of a row.
  [[nodiscard]] UNDERTOW_INLINE bool is_whole() const { return x + Lanes + sector_cells - 1 <= row_length; }

  template <class T>
  UNDERTOW_INLINE T* row(T* shot, int r) const {
    return shot + std::uint64_t{has_bit(readable, r) ? static_cast<unsigned>(first_row + r) : 0U} * row_length;
  }

  template <class T>
  UNDERTOW_INLINE T* first_cell(T* row) const {
    return beyond<sizeof(T)>(row, x + row_turn(row, sector_cells));
  }
};

/// Some cells in one slot of a window of snapshots.
template <class Cells, int Parts>
struct PackSnapshots {
  using Real = typename Cells::Real;
  using P = typename Cells::P;
  using Number = NumberOf<P, Parts>;
  using Arrays = void* const[2][3];

  Cells cells;
  bool bfloat16;
  std::int64_t start[Parts] = {};  ///< the index from which `cells` counts

  template <class Written>
  UNDERTOW_INLINE void write(Arrays& arrays, int component, Written const& number) const {
    unroll<parts_of<Written>>([&](auto i) {
      void* const array = arrays[i][component];
      if (array == nullptr) return;
      if (is_narrow()) {
        cells.store(static_cast<Bfloat16*>(array) + start[i], part<i()>(number));
      } else {
        cells.store(static_cast<Real*>(array) + start[i], part<i()>(number));
      }
    });
  }

  /// Zero where an array is absent.
  template <int Part>
  [[nodiscard]] UNDERTOW_INLINE P read_part(Arrays& arrays, int component) const {
    void const* const array = arrays[Part][component];
    if (array == nullptr) return P{};
    if (is_narrow()) return cells.load(static_cast<Bfloat16 const*>(array) + start[Part]);
    return cells.load(static_cast<Real const*>(array) + start[Part]);
  }

  [[nodiscard]] UNDERTOW_INLINE Number read(Arrays& arrays, int component) const {
    Number number;
    unroll<Parts>([&](auto i) { part<i()>(number) = read_part<i()>(arrays, component); });
    return number;
  }

  UNDERTOW_INLINE void prefetch(Snapshots const& history, int component) const {
    unroll<Parts>([&](auto i) {
      auto const ask = [&](void const* array) {
        if (array != nullptr && !is_narrow()) cells.prefetch(static_cast<Real const*>(array) + start[i]);
      };
      ask(history.fields[i][component]);
      ask(history.curls[i][component]);
    });
  }

 private:
  [[nodiscard]] UNDERTOW_INLINE bool is_narrow() const { return sizeof(Real) == 4 && bfloat16; }
};

}  // namespace undertow
