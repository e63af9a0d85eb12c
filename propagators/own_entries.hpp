#pragma once

#include "propagators/cells.hpp"
#include "propagators/kernels/medium.hpp"
#include "propagators/material_table.hpp"

namespace undertow {

/// A table of materials in which every granule has an entry of its own, so that a device can fill it cell by cell.
template <class Real, int Block>
struct OwnEntries {
  static constexpr int granule = granule_of(Block);

  Layout layout;
  int items;
  Real* coefficients = nullptr;
  std::uint32_t* index = nullptr;

  /// All zeros.
  template <class Space>
  OwnEntries(Executor<Space> const& executor, Layout const& of_cells, int media, int entry_items)
      : layout(of_cells), items(entry_items) {
    std::size_t const entries = Geometry::blocks(layout, media) * (Block / granule);
    require_indexable(entries * items);
    coefficients = executor.template zeros<Real>("medium", entries * items * granule);
    index = executor.template zeros<std::uint32_t>("medium_index", entries);
  }

  [[nodiscard]] Medium<Real> medium(bool per_shot, int real_poles) const {
    return {coefficients, index, per_shot, real_poles, 0, true};
  }

  /// Must be called for each cell.
  KOKKOS_FUNCTION void index_entry(Place const& at) const {
    if (at.x % granule == 0) index[entry(at)] = entry_start(Block, entry(at), items);
  }

  KOKKOS_FUNCTION Real& operator()(Place const& at, int item) const {
    return coefficients[entry_start(Block, entry(at), items) * granule + item * Block + at.x % granule];
  }

 private:
  [[nodiscard]] KOKKOS_FUNCTION std::int64_t entry(Place const& at) const {
    return granule_index(Block, layout.block(at.shot, at.k, at.y), at.x);
  }
};

}  // namespace undertow
