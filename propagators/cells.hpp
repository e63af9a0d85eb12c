// Loops over cells outside the time loop, and copies between the kernels' layout and a caller's.
#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "core/executor.hpp"
#include "propagators/geometry.hpp"

namespace undertow {

/// A cell of a shot. Along axis 2 it is at x = column * block + lane.
struct Place {
  int shot, k, y, column, lane, x;
};

/// An array in the kernels' layout. The parts of a dual number count as items.
template <class Real, int Block>
struct Blocked {
  Real* data;
  Layout layout;
  int items;

  KOKKOS_FORCEINLINE_FUNCTION Real& operator()(Place const& at, int item) const {
    std::ptrdiff_t const block = layout.block(at.shot, at.k, at.y) + at.column;
    return data[(block * items + item) * Block + at.lane];
  }
};

/// Where the cells lie in a caller's row-major array.
struct Strides {
  std::int64_t shot = 0, plane = 0, row = 0, offset = 0;

  /// `per_shot` false gives every shot the same cells.
  static Strides dense(std::array<int, 3> const& cells, bool per_shot = true) {
    std::int64_t const plane = std::int64_t{cells[1]} * cells[2];
    return {per_shot ? plane * cells[0] : 0, plane, cells[2], 0};
  }

  static Strides dense(Grid const& grid, bool per_shot = true) {
    return dense(std::array{grid.axes[0].cells, grid.axes[1].cells, grid.axes[2].cells}, per_shot);
  }

  [[nodiscard]] std::int64_t along(int axis) const { return axis == 0 ? plane : axis == 1 ? row : 1; }

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t operator()(Place const& at) const {
    return offset + at.shot * shot + at.k * plane + at.y * row + at.x;
  }
};

/// A box of each shot, counted by its rows.
struct BoxRows {
  Cell low, extent;

  [[nodiscard]] std::int64_t rows(int shots) const { return std::int64_t{shots} * extent[0] * extent[1]; }

  /// Its first cell.
  template <class Index>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Place row(Index index) const {
    int const y = low[1] + take_digit<Index>(index, extent[1]);
    int const k = low[0] + take_digit<Index>(index, extent[0]);
    return {static_cast<int>(index), k, y, 0, 0, low[2]};
  }

  void advance(Place& at) const {
    if (++at.y < low[1] + extent[1]) return;
    at.y = low[1];
    if (++at.k == low[0] + extent[0]) at.k = low[0], ++at.shot;
  }
};

/// For a GPU: one index is a cell.
template <int Block, class Body>
struct EachCell {
  Body body;
  BoxRows box;
  int items;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t index) const {
    int const x = box.low[2] + take_digit<std::int64_t>(index, box.extent[2]);
    Place const row = box.row(static_cast<unsigned>(index));
    for (int item = 0; item < items; ++item) body(Place{row.shot, row.k, row.y, x / Block, x % Block, x}, item);
  }
};

/// For a CPU: one index is a few rows. They are taken block by block, so that every array is read in its own order.
template <int Block, class Body>
struct EachRows {
  Body body;
  BoxRows box;
  int items;
  std::int64_t rows, rows_each;

  void operator()(std::int64_t index) const {
    Body const own = body;  // so that no store can seem to change it
    int const first = box.low[2], end = first + box.extent[2];
    Place at = box.row(index * rows_each);
    for (auto left = std::min(rows_each, rows - index * rows_each); left > 0; --left, box.advance(at)) {
      for (int start = first / Block * Block; start < end; start += Block) {
        auto const visit = [&](int from, int to) {
          for (int item = 0; item < items; ++item) {
            UNDERTOW_INDEPENDENT
            for (int lane = from; lane < to; ++lane)
              own(Place{at.shot, at.k, at.y, start / Block, lane, start + lane}, item);
          }
        };
        if (start >= first && start + Block <= end) {
          visit(0, Block);  // a constant count, for the vectoriser
        } else {
          visit(std::max(first - start, 0), std::min(end - start, Block));
        }
      }
    }
  }
};

/// For a GPU: several loops in one launch.
template <class Loop>
struct EachOfLoops {
  static constexpr int most_loops = 13;
  Loop loops[most_loops];
  std::int64_t starts[most_loops + 1];

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t index) const {
    int i = 0;
    while (index >= starts[i + 1]) ++i;
    loops[i](index - starts[i]);
  }
};

inline BoxRows rows_of(Box const& box) {
  return {box.low, {box.high[0] - box.low[0], box.high[1] - box.low[1], box.high[2] - box.low[2]}};
}

/// Calls body(place, item) in a box of each shot. The items of a cell are taken in order, by one thread, and no call
/// may touch what that of another cell writes.
template <int Block, class Space, class Body>
void for_each_cell(Executor<Space> const& executor, std::string const& label, int shots, Box const& box, int items,
                   Body const& body) {
  if (is_empty(box)) return;
  BoxRows const of_box = rows_of(box);
  std::int64_t const rows = of_box.rows(shots);
  if constexpr (is_gpu<Space>) {
    executor.for_each(label, rows * of_box.extent[2], EachCell<Block, Body>{body, of_box, items});
  } else {
    constexpr int cells_each = 4096;
    int const rows_each = ceil_div(cells_each, of_box.extent[2] + Block);
    executor.for_each(label, ceil_div<std::int64_t>(rows, rows_each),
                      EachRows<Block, Body>{body, of_box, items, rows, rows_each});
  }
}

enum class Copy { in, out };

/// Copies each item to or from its own array of the caller's. Items without an array are left alone.
template <class Real, int Block, Copy Direction>
struct CopyCells {
  static constexpr int most_items = 12;
  using Pointer = std::conditional_t<Direction == Copy::in, Real const*, Real*>;

  Blocked<Real, Block> own;
  Strides strides;
  Pointer arrays[most_items] = {};

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Place const& at, int item) const {
    if (arrays[item] == nullptr) return;
    if constexpr (Direction == Copy::in) {
      own(at, item) = arrays[item][strides(at)];
    } else {
      arrays[item][strides(at)] = own(at, item);
    }
  }

  using Batch = std::vector<std::pair<CopyCells, Box>>;

  /// Up to thirteen copies, which a GPU starts together.
  template <class Space>
  static void run(Executor<Space> const& executor, int shots, Batch const& copies) {
    char const* const label = Direction == Copy::in ? "copy_in" : "copy_out";
    [[maybe_unused]] EachOfLoops<EachCell<Block, CopyCells>> all{};
    [[maybe_unused]] int count = 0;
    for (auto const& [copy, box] : copies) {
      if (is_empty(box) || std::count(copy.arrays, copy.arrays + most_items, nullptr) == most_items) continue;
      if constexpr (is_gpu<Space>) {
        BoxRows const rows = rows_of(box);
        all.loops[count] = {copy, rows, copy.own.items};
        all.starts[count + 1] = all.starts[count] + rows.rows(shots) * rows.extent[2];
        ++count;
      } else {
        for_each_cell<Block>(executor, label, shots, box, copy.own.items, copy);
      }
    }
    if constexpr (is_gpu<Space>) executor.for_each(label, all.starts[count], all);
  }

  template <class Space>
  void run(Executor<Space> const& executor, int shots, Box const& box) const {
    run(executor, shots, {{*this, box}});
  }
};

}  // namespace undertow
