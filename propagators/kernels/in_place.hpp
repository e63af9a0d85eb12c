// A site whose values all lie in the state's arrays, which it updates in place.
#pragma once

#include "propagators/kernels/rules.hpp"

namespace undertow {

/// The operand `Offset` cells along axis 2, given pack_at(j), the pack j packs further along.
template <int Offset, int Lanes, class PackAt>
UNDERTOW_INLINE auto along_row(PackAt const& pack_at) {
  constexpr int packs = (Offset + widest_radius * Lanes) / Lanes - widest_radius;
  constexpr int shift = Offset - packs * Lanes;
  auto low = pack_at(std::integral_constant<int, packs>{});
  if constexpr (shift != 0) {
    auto const high = pack_at(std::integral_constant<int, packs + 1>{});
    unroll<parts_of<decltype(low)>>([&](auto i) {
      part<i()>(low) = straddle<shift>(part<i()>(low), part<i()>(high), std::make_integer_sequence<int, Lanes>{});
    });
  }
  return low;
}

/// What the packs of one row share during one step.
template <class K, int Block>
struct Row {
  using Real = typename K::Real;
  static constexpr int field_size = field_count(K::scheme) * K::parts * Block;
  static constexpr int memory_size = memories_per_axis(K::scheme) * K::parts * Block;

  int position[2];
  bool in_layer[2];
  int block, medium_block;
  Real* fields;
  Real* memories[3];
  Step const& step;
  std::int64_t snapshot[K::medium_parts] = {};

  UNDERTOW_INLINE Row(Problem<Real> const& problem, int shot, int k, int y, Step const& now)
      : position{k, y},
        in_layer{problem.layers[0].contains(k), has_axis(K::scheme, 1) && problem.layers[1].contains(y)},
        block(problem.layout.block(shot, k, y)),
        medium_block(problem.medium.per_shot ? block : problem.layout.block(0, k, y)),
        fields(problem.state.fields + std::ptrdiff_t{block} * field_size),
        step(now) {
    unroll<3>([&](auto axis) {
      int const first = problem.memory_layouts[axis].block(shot, axis == 0 ? problem.layers[0].rank(k) : k,
                                                           axis == 1 ? problem.layers[1].rank(y) : y);
      memories[axis] = problem.state.memories[axis] + std::ptrdiff_t{first} * memory_size;
    });
    if (K::tabulated || !step.has_snapshots) return;
    unroll<K::medium_parts>([&](auto i) {
      snapshot[i] = step.slot[i] + snapshot_row(problem, stored_shot(problem.snapshots, i, shot), k, y);
    });
  }
};

/// Of a pack that may have taps, and may lie in any layer.
inline constexpr int unknown_layers = 0xf;

/// Half a step, of E or of H, in one pack of a row. `Layers` may promise a pack without taps, and then has a bit for
/// each axis in whose layer it lies. Only in that of axis 2 may such a pack be cut short.
template <class K, int Lanes, int Block, bool Electric, int Layers = unknown_layers>
struct InPlace {
  static constexpr bool known = Layers != unknown_layers;
  using Real = typename K::Real;
  using Cells = Items<Real, Lanes, K::parts, Block>;
  using Operands = Items<Real const, Lanes, K::parts, Block>;
  using Number = typename Cells::Number;
  using MediumSample = Sample<K, Lanes, Block, Electric>;
  using RowOf = Row<K, Block>;
  static constexpr bool knows_second_filters = K::tabulated;

  Problem<Real> const& problem;
  RowOf const& row;
  int column;  ///< the block, within the row
  int first_lane;
  MediumSample medium = {};
  int first_tap = 0;
  bool is_second_filter = false;
  Number stored[3] = {}, sums[sum_items] = {};

  UNDERTOW_INLINE void advance() {
    Cells const cells = near<2, 0, RowOf::field_size>(row.fields, problem.layout, column, lane());
    // All reads before the first write, so that they can be under way together.
    Number values[field_count(K::scheme)];
    Slopes<Number> derivatives[field_count(K::scheme)];
    medium = MediumSample::take(MediumSample::address(problem.medium, row.medium_block + column, lane()));
    if (!known && (Electric || K::tabulated))
      first_tap = read_only(problem.first_taps + granule_index(Block, block(), lane()));
    bool const images = K::adjoint && Electric && has_snapshots();
    if (images) unroll<sum_items>([&](int item) { sums[item] = stored_sums().get(item); });
    each_target<K::scheme, Electric>([&](auto field, int item) {
      values[item] = cells.get(item);
      derivatives[item] = slopes<K, field()>(*this);
      if constexpr (K::adjoint) {
        if (images) stored[axis_of(field())] = snapshots().read(problem.snapshots.fields, axis_of(field()));
      }
    });
    each_target<K::scheme, Electric>(
        [&](auto field, int item) { values[item] = update<K, field()>(*this, values[item], derivatives[item]); });
    each_target<K::scheme, Electric>([&](auto /*field*/, int item) { cells.set(item, values[item]); });
    if (images) unroll<sum_items>([&](int item) { stored_sums().set(item, sums[item]); });
  }

  /// Asks for what advance() would read only after a branch.
  UNDERTOW_INLINE void prefetch() const {
    each_target<K::scheme, Electric>([&](auto field, int /*item*/) {
      constexpr Field target = field();
      each_term<K::scheme, target>([&](auto axis) {
        constexpr int item = memory_index(K::scheme, target, axis());
        if (in_layer<axis()>()) memories<axis(), 0>().prefetch(item, item + 1);
      });
      if (K::adjoint && Electric && has_snapshots()) snapshots().prefetch(problem.snapshots, axis_of(target));
    });
  }

  /// Those of the cells that lie `distance` further in a slot.
  UNDERTOW_INLINE void prefetch_snapshots(std::int64_t distance) const {
    auto next = snapshots();
    for (std::int64_t& start : next.start) start += distance;
    each_target<K::scheme, Electric>(
        [&](auto field, int /*item*/) { next.prefetch(problem.snapshots, axis_of(field())); });
  }

  template <Field F, int Axis, int Offset>
  [[nodiscard]] UNDERTOW_INLINE Number operand() const {
    constexpr Field source = operand_of(F, Axis);
    auto const pack_at = [&](auto distance) {
      constexpr int item = field_index(K::scheme, source);
      // No half step writes its own operands.
      Number const value =
          Operands{near<Axis, distance(), RowOf::field_size>(row.fields, problem.layout, column, lane()).data}.get(
              item);
      if constexpr (K::adjoint && has_bit(Layers, Axis)) {
        constexpr int memory = memory_index(K::scheme, source, Axis);
        return value + (in_layer<Axis>() ? Operands{memories<Axis, distance()>().data}.get(memory) : Number{});
      } else {
        return value;
      }
    };
    if constexpr (Axis == 2) {
      return along_row<Offset, Lanes>(pack_at);
    } else {
      return pack_at(std::integral_constant<int, Offset>{});
    }
  }

  template <int Axis>
  [[nodiscard]] UNDERTOW_INLINE bool in_layer() const {
    if constexpr (known) {
      return has_bit(Layers, Axis);
    } else if constexpr (Axis == 2) {
      return problem.layers[2].contains(x());
    } else {
      return row.in_layer[Axis];
    }
  }

  template <Field F, int Axis>
  [[nodiscard]] UNDERTOW_INLINE auto filter() const {
    int const i = Axis == 2 ? x() : row.position[Axis % 2];
    return filter_at<F, Axis, Lanes, Block>(problem, i + (is_second_filter ? problem.second_planes[Axis] : 0));
  }

  template <Field F, int Axis>
  [[nodiscard]] UNDERTOW_INLINE Number memory() const {
    constexpr int item = memory_index(K::scheme, F, Axis);
    return memories<Axis, 0>().get(item);
  }

  template <Field F, int Axis>
  UNDERTOW_INLINE void set_memory(Number const& value) {
    constexpr int item = memory_index(K::scheme, F, Axis);
    memories<Axis, 0>().set(item, value);
  }

  template <Field F>
  [[nodiscard]] UNDERTOW_INLINE auto pole_table() const {
    return medium.template poles<F>(problem.medium, lane());
  }

  template <Field F>
  [[nodiscard]] UNDERTOW_INLINE auto coefficients() const {
    return medium.template coefficients<F>(problem.medium, lane());
  }

  template <Field F>
  [[nodiscard]] UNDERTOW_INLINE Cells poles() const {
    constexpr int components = electric_count(K::scheme);
    constexpr int component = field_index(K::scheme, F);
    return {problem.state.poles + (block() * components + component) * problem.medium.pole_states() * Block + lane()};
  }

  template <Field F, int Item>
  UNDERTOW_INLINE void add_to_sum(Number const& share) {
    sums[Item] = sums[Item] + share;
  }

  [[nodiscard]] UNDERTOW_INLINE bool has_poles() const { return problem.medium.pole_states() > 0; }
  [[nodiscard]] UNDERTOW_INLINE bool has_snapshots() const { return row.step.has_snapshots; }

  [[nodiscard]] UNDERTOW_INLINE auto stored_cells() const {
    if constexpr (Block == gpu_block) {
      return TurnedCells<Real, 1, Lanes>{static_cast<unsigned>(x()), static_cast<unsigned>(problem.cells[2]), 0, 1, 1};
    } else {
      return AdjacentCells<Real, Lanes>{x(), has_bit(Layers, 2) ? problem.cells[2] - x() : Lanes};
    }
  }

  [[nodiscard]] UNDERTOW_INLINE auto snapshots() const {
    PackSnapshots<decltype(stored_cells()), K::medium_parts> place{stored_cells(), problem.snapshots.bfloat16};
    unroll<K::medium_parts>([&](auto i) { place.start[i] = row.snapshot[i]; });
    return place;
  }

  template <Field F>
  [[nodiscard]] UNDERTOW_INLINE Number stored_field() const {
    return stored[axis_of(F)];
  }

  [[nodiscard]] UNDERTOW_INLINE bool has_taps() const { return !known && first_tap != 0; }

  template <Field F, TapRole Role>
  [[nodiscard]] UNDERTOW_INLINE Number tapped() const {
    return gather(taps(), F, Role);
  }

  template <Field F, class... Divisor>
  UNDERTOW_INLINE void report(Number const& value, Divisor const&... divisor) const {
    report_to(taps(), F, value, divisor...);
  }

  [[nodiscard]] UNDERTOW_INLINE int lane() const { return first_lane; }

 private:
  [[nodiscard]] UNDERTOW_INLINE Cells stored_sums() const {
    return {problem.state.sums + block() * (sum_items * K::parts * Block) + lane()};
  }
  [[nodiscard]] UNDERTOW_INLINE std::ptrdiff_t block() const { return std::ptrdiff_t{row.block} + column; }
  [[nodiscard]] UNDERTOW_INLINE int x() const { return column * Block + first_lane; }

  [[nodiscard]] UNDERTOW_INLINE auto taps() const {
    return PackTaps<Real, 1, Lanes, K::parts>{problem.taps, {first_tap}, lane(), row.step.time, problem.time_direction};
  }

  /// The pack `Distance` planes, rows or packs from a given one, in a row whose blocks have `Size` reals.
  template <int Axis, int Distance, int Size>
  static UNDERTOW_INLINE Cells near(Real* row_start, Layout const& layout, int own_column, int own_lane) {
    Real* const own_block = row_start + std::ptrdiff_t{own_column} * Size;
    if constexpr (Axis == 2) {
      unsigned const from_previous = own_lane + Distance * Lanes + widest_radius * Block;
      return {own_block + (static_cast<int>(from_previous / Block) - widest_radius) * Size + from_previous % Block};
    } else {
      return {own_block + own_lane + std::ptrdiff_t{Axis == 0 ? layout.plane : layout.row} * (Distance * Size)};
    }
  }

  template <int Axis, int Distance>
  [[nodiscard]] UNDERTOW_INLINE Cells memories() const {
    unsigned const i = Axis == 2 ? problem.layers[2].rank(x()) : x();
    Real* const start = row.memories[Axis] + (is_second_filter ? problem.second_memories[Axis] : 0);
    return near<Axis, Distance, RowOf::memory_size>(start, problem.memory_layouts[Axis], Axis == 2 ? i / Block : column,
                                                    Lanes == Block ? 0 : i % Block);
  }
};

}  // namespace undertow
