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

  static UNDERTOW_INLINE CellSample take(Medium<Real> const& medium, int block, int lane) {
    Source const source{medium.coefficients + std::ptrdiff_t{block} * (cell_medium_items(K::medium_parts) * Block) + lane};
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

/// Blocks that hold the same run of materials share an entry of a table, which then stays in cache.
template <class K, int Lanes, int Block>
struct TableSample {
  using Real = typename K::Real;
  using Source = Items<Real const, Lanes, 1, Block>;

  std::uint32_t entry;

  static UNDERTOW_INLINE TableSample take(Medium<Real> const& medium, int block, int /*lane*/) {
    return {read_only(medium.index + block)};
  }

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
    return items(medium, lane, table_items(K::scheme, 0) + component * medium.pole_coefficients());
  }

 private:
  [[nodiscard]] UNDERTOW_INLINE Source items(Medium<Real> const& medium, int lane, int first) const {
    std::uint32_t const size = table_items(K::scheme, medium.pole_coefficients()) * Block;
    return {medium.coefficients + std::uint64_t{entry} * size + lane + first * Block};
  }
};

template <class K, int Lanes, int Block, bool Electric>
using Sample = std::conditional_t<K::tabulated, TableSample<K, Lanes, Block>, CellSample<K, Lanes, Block, Electric>>;

}  // namespace undertow
