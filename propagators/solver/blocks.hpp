// Loops over whole arrays in the kernels' layout, margins included, for work that needs no coordinates.
#pragma once

#include "core/denormals.hpp"
#include "propagators/cells.hpp"

namespace undertow {

/// A lane of a block, and the block that the same cells have in an array that all shots share.
struct Spot {
  std::int64_t block, shared_block;
  int lane;
};

/// Some items of an array whose blocks have `items` of them.
template <class Real, int Block>
struct Slice {
  Real* data = nullptr;
  int items = 0;

  [[nodiscard]] Slice from(int item) const { return {data + item * Block, items}; }

  KOKKOS_FORCEINLINE_FUNCTION Real& operator()(Spot const& at, int item) const {
    return data[(at.block * items + item) * Block + at.lane];
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Real& shared(Spot const& at, int item) const {
    return data[(at.shared_block * items + item) * Block + at.lane];
  }
};

template <class Real, int Block>
Slice<Real, Block> slice_of(Blocked<Real, Block> const& array) {
  return {array.data, array.items};
}

template <int Block, class Body>
struct BlockRuns {
  static constexpr int run = 256;
  Body body;
  Layout layout;
  int items;

  void operator()(std::int64_t index) const {
    FlushDenormals const flush;
    Body const own = body;  // so that no store can seem to change it
    int const first = run * take_digit<std::int64_t>(index, ceil_div(layout.shot, run));
    int const end = std::min(first + run, layout.shot);
    for (std::int64_t shared = layout.origin + first; shared < layout.origin + end; ++shared) {
      for (int item = 0; item < items; ++item) {
        UNDERTOW_INDEPENDENT
        for (int lane = 0; lane < Block; ++lane) own(Spot{shared + index * layout.shot, shared, lane}, item);
      }
    }
  }
};

template <int Block, class Body>
struct BlockLanes {
  Body body;
  Layout layout;
  int items;

  KOKKOS_FUNCTION void operator()(std::int64_t index) const {
    auto const block = static_cast<unsigned>(index / Block);
    Spot const at{layout.origin + block, layout.origin + block % layout.shot, static_cast<int>(index % Block)};
    for (int item = 0; item < items; ++item) body(at, item);
  }
};

/// Calls body(spot, item) for every lane of every shot. No call may touch what another writes.
template <int Block, class Space, class Body>
void for_each_spot(Executor<Space> const& executor, std::string const& label, Layout const& layout, int shots,
                   int items, Body const& body) {
  if constexpr (is_gpu<Space>) {
    executor.for_each(label, std::int64_t{shots} * layout.shot * Block, BlockLanes<Block, Body>{body, layout, items});
  } else {
    using Runs = BlockRuns<Block, Body>;
    executor.for_each(label, std::int64_t{shots} * ceil_div(layout.shot, Runs::run), Runs{body, layout, items});
  }
}

template <class Real, int Block>
struct CopySlice {
  Slice<Real, Block> to, from;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Spot const& at, int item) const { to(at, item) = from(at, item); }
};

}  // namespace undertow
