// Where a kernel's coefficients come from. A schedule takes a sample of the medium for a pack of cells, may carry
// it for some planes, and asks it for the coefficients of a field.
#pragma once

#include "core/dual.hpp"
#include "propagators/kernels/problem.hpp"

namespace undertow {

/// A factor that costs nothing.
struct One {};

template <class Number>
UNDERTOW_INLINE Number scale(One /*factor*/, Number const& number) {
  return number;
}

template <class Factor, class Number>
UNDERTOW_INLINE Number scale(Factor const& factor, Number const& number) {
  return factor * number;
}

/// A step makes decay u + gain K of a field u.
template <class Decay, class Gain>
struct Coefficients {
  Decay decay;
  Gain gain;
};

constexpr int cell_medium_items(int parts) { return 2 * parts + 1; }

/// One value per cell serves all components. Only those of E have tangents.
template <class K, int Lanes, int Block, bool Electric>
struct CellSample {
  using Real = typename K::Real;
  using Source = Items<Real const, Lanes, Electric ? K::medium_parts : 1, Block>;
  using Number = typename Source::Number;

  Coefficients<std::conditional_t<Electric, Number, One>, Number> values;

  using Stored = Real;
  static constexpr int block_size = cell_medium_items(K::medium_parts) * Block;

  static UNDERTOW_INLINE Stored const* address(Medium<Real> const& medium, int block, int lane) {
    return medium.coefficients + std::ptrdiff_t{block} * block_size + lane;
  }

  /// For both half steps.
  static UNDERTOW_INLINE void prefetch(Stored const* at) {
    Items<Real const, Lanes, 1, Block>{at}.prefetch(0, cell_medium_items(K::medium_parts));
  }

  static UNDERTOW_INLINE CellSample take(Stored const* at) {
    Source const source{at};
    if constexpr (Electric) {
      return {{source.get(0), source.get(1)}};
    } else {
      return {{{}, source.get(2 * K::medium_parts)}};
    }
  }

  template <Field F>
  [[nodiscard]] UNDERTOW_INLINE auto coefficients(Medium<Real> const& /*medium*/, int /*lane*/) const {
    return values;
  }
};

constexpr int table_items(Scheme scheme, int pole_coefficients) {
  return 2 * field_count(scheme) + electric_count(scheme) * pole_coefficients;
}

template <class K, class Real>
UNDERTOW_INLINE int pole_states(Medium<Real> const& medium) {
  return K::one_pole ? 1 : medium.pole_states();
}

/// The entries of a table lie side by side in blocks, as cells do. This is where one begins, in granules.
UNDERTOW_INLINE constexpr std::int64_t entry_start(int block, std::int64_t entry, int items) {
  int const per_block = block / granule_of(block);
  return entry / per_block * items * per_block + entry % per_block;
}

/// Granules that hold the same run of materials share an entry of a table, which then stays in cache.
template <class K, int Lanes, int Block>
struct TableSample {
  using Real = typename K::Real;
  static constexpr int granule = granule_of(Block);
  using Source = Items<Real const, Lanes, 1, Block>;

  std::uint32_t entry;

  using Stored = std::uint32_t;
  static constexpr int block_size = Block / granule;

  static UNDERTOW_INLINE Stored const* address(Medium<Real> const& medium, int block, int lane) {
    return medium.index + granule_index(Block, block, lane);
  }
  static UNDERTOW_INLINE void prefetch(Stored const* at) { undertow::prefetch(at); }
  static UNDERTOW_INLINE TableSample take(Stored const* at) { return {read_only(at)}; }

  template <Field F>
  [[nodiscard]] UNDERTOW_INLINE auto coefficients(Medium<Real> const& medium, int lane) const {
    constexpr int first = 2 * field_index(K::scheme, F);
    Source const source = items(medium, lane, first);
    return Coefficients<typename Source::Number, typename Source::Number>{source.get(0), source.get(1)};
  }

  /// Weight, decay and gain of each pole, the real poles first.
  template <Field F>
  [[nodiscard]] UNDERTOW_INLINE Source poles(Medium<Real> const& medium, int lane) const {
    constexpr int component = field_index(K::scheme, F);
    return items(medium, lane, table_items(K::scheme, 0) + component * 3 * pole_states<K>(medium));
  }

 private:
  [[nodiscard]] UNDERTOW_INLINE Source items(Medium<Real> const& medium, int lane, int first) const {
    auto const* const own_lane = reinterpret_cast<char const*>(medium.coefficients + (lane & (granule - 1)));
    return {reinterpret_cast<Real const*>(own_lane + std::uint64_t{entry} * (granule * sizeof(Real))) + first * Block};
  }
};

template <class K, int Lanes, int Block, bool Electric>
using Sample = std::conditional_t<K::tabulated, TableSample<K, Lanes, Block>, CellSample<K, Lanes, Block, Electric>>;

}  // namespace undertow
