// Loops over cells outside the time loop, and copies between the kernels' layout and a caller's.
#pragma once

#include <algorithm>
#include <string>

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

/// One index is a row on the CPU, and a cell on the GPU.
template <int Block, bool WholeRows, class Body>
struct CellLoop {
  Body body;
  int items;
  int low[3], extent[3];

  KOKKOS_FUNCTION void operator()(std::int64_t index) const {
    int const first = low[2] + (WholeRows ? 0 : take_digit<std::int64_t>(index, extent[2]));
    int const y = low[1] + take_digit<std::int64_t>(index, extent[1]);
    int const k = low[0] + take_digit<std::int64_t>(index, extent[0]);
    int const shot = index;
    int const end = first + (WholeRows ? extent[2] : 1);
    for (int item = 0; item < items; ++item) {
      for (int column = first / Block; column * Block < end; ++column) {
        int const start = column * Block;
        auto const visit = [&](int from, int to) {
          for (int lane = from; lane < to; ++lane) body(Place{shot, k, y, column, lane, start + lane}, item);
        };
        if (WholeRows && start >= first && start + Block <= end) {
          visit(0, Block);  // a constant count, for the vectoriser
        } else {
          visit(first > start ? first - start : 0, end - start < Block ? end - start : Block);
        }
      }
    }
  }
};

/// Calls body(place, item) in a box of each shot. The items of a cell are taken in order, by one thread.
template <int Block, class Space, class Body>
void for_each_cell(Executor<Space> const& executor, std::string const& label, int shots, Box const& box, int items,
                   Body const& body) {
  CellLoop<Block, !is_gpu<Space>, Body> loop{body, items, {}, {}};
  for (int axis = 0; axis < 3; ++axis) {
    loop.low[axis] = box.low[axis];
    loop.extent[axis] = box.high[axis] - box.low[axis];
    if (loop.extent[axis] <= 0) return;
  }
  std::int64_t const count =
      std::int64_t{shots} * loop.extent[0] * loop.extent[1] * (is_gpu<Space> ? loop.extent[2] : 1);
  executor.for_each(label, count, loop);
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

  template <class Space>
  void run(Executor<Space> const& executor, int shots, Box const& box) const {
    if (std::count(arrays, arrays + most_items, nullptr) == most_items) return;
    for_each_cell<Block>(executor, Direction == Copy::in ? "copy_in" : "copy_out", shots, box, own.items, *this);
  }
};

}  // namespace undertow
