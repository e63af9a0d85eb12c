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

/// Granules that hold the same run of materials share an entry of a table, which then stays in cache.
template <class K, int Lanes, int Block>
struct TableSample {
  using Real = typename K::Real;
  static constexpr int granule = granule_of(Block);
  using Source = Items<Real const, Lanes, 1, granule>;

  std::uint32_t entry;

  using Stored = std::uint32_t;
  static constexpr int block_size = Block / granule;

  static UNDERTOW_INLINE Stored const* address(Medium<Real> const& medium, int block, int lane) {
    return medium.index + (std::ptrdiff_t{block} * block_size + lane / granule);
  }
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
    return {reinterpret_cast<Real const*>(own_lane + std::uint64_t{entry} * (granule * sizeof(Real))) +
            first * granule};
  }
};

/// The coefficients of one entry of a table, held in registers for as long as the medium does not change.
template <class K, int Lanes, int Block>
struct HeldEntry {
  using Number = Pack<typename K::Real, Lanes>;

  std::uint32_t entry = 0;
  Coefficients<Number, Number> values[field_count(K::scheme)] = {};

  UNDERTOW_INLINE void hold(TableSample<K, Lanes, Block> const& sample, Medium<typename K::Real> const& medium,
                            int lane) {
    entry = sample.entry;
    each_field<K::scheme>([&](auto field) {
      constexpr int index = field_index(K::scheme, field());
      // Adding zero ends the reads here. Left open, they would make each later use wait for newer reads as well.
      auto const read = sample.template coefficients<field()>(medium, lane);
      values[index] = {read.decay + typename K::Real{}, read.gain + typename K::Real{}};
    });
  }
};

template <class K, int Lanes, int Block, bool Electric>
using Sample = std::conditional_t<K::tabulated, TableSample<K, Lanes, Block>, CellSample<K, Lanes, Block, Electric>>;

}  // namespace undertow
