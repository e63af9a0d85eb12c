// The cells of one thread on a GPU: the same pack in a few neighbouring rows. Rows follow each other along axis 1,
// or in 2D along axis 0. To the rules a patch is one wide pack, so each of their tests serves all of its cells.
#pragma once

#include "propagators/kernels/rules.hpp"

namespace undertow {

constexpr int row_axis(Scheme scheme) { return has_axis(scheme, 1) ? 1 : 0; }

/// A pack of `Count` cells of the same kind of number as `cell_of(0)`, which is a scalar one.
template <int Count, class CellOf>
UNDERTOW_INLINE auto pack_of(CellOf const& cell_of) {
  using Scalar = decltype(cell_of(std::integral_constant<int, 0>{}));
  using Real = std::remove_cvref_t<decltype(part<0>(std::declval<Scalar&>()))>;
  NumberOf<Pack<Real, Count>, parts_of<Scalar>> pack;
  unroll<Count>([&](auto v) {
    Scalar const cell = cell_of(v);
    unroll<parts_of<Scalar>>([&](auto i) { part<i()>(pack)[decltype(v)::value] = part<i()>(cell); });
  });
  return pack;
}

template <class Number>
UNDERTOW_INLINE auto cell_in(Number const& pack, int cell) {
  NumberOf<std::remove_cvref_t<decltype(part<0>(pack)[0])>, parts_of<Number>> scalar;
  unroll<parts_of<Number>>([&](auto i) { part<i()>(scalar) = part<i()>(pack)[cell]; });
  return scalar;
}

/// The numbers of a patch, and their lines: its rows, or across axis 2 its columns.
template <int Rows, int Lanes>
struct PatchShape {
  template <int Axis>
  static constexpr int lines = Axis == 2 ? Lanes : Rows;

  template <int Axis, class Number>
  static UNDERTOW_INLINE auto line(Number const& patch, int index) {
    return pack_of<Rows * Lanes / lines<Axis>>(
        [&](int i) { return cell_in(patch, Axis == 2 ? i * Lanes + index : index * Lanes + i); });
  }

  template <int Axis, class LineAt>
  static UNDERTOW_INLINE auto join(LineAt const& line_at) {
    decltype(line_at(std::integral_constant<int, 0>{})) all[lines<Axis>];
    unroll<lines<Axis>>([&](auto i) { all[i] = line_at(i); });
    return pack_of<Rows * Lanes>([&](int cell) {
      return Axis == 2 ? cell_in(all[cell % Lanes], cell / Lanes) : cell_in(all[cell / Lanes], cell % Lanes);
    });
  }
};

/// The items of a patch in an array. A mask has a bit for each row.
template <class R, int Rows, int Lanes, int Parts>
struct PatchItems {
  using Row = Items<R, Lanes, Parts, gpu_block>;
  using Shape = PatchShape<Rows, Lanes>;

  Row rows[Rows];

  [[nodiscard]] UNDERTOW_INLINE auto get(int item) const {
    return Shape::template join<0>([&](int r) { return rows[r].get(item); });
  }

  /// Items [first, first + Count) from number_of(0), number_of(1) and so on.
  template <int Count, class NumberOf>
  UNDERTOW_INLINE void set(int first, unsigned mask, NumberOf const& number_of) const {
    unroll<Rows>([&](int r) {
      if (!has_bit(mask, r)) return;
      unroll<Count>([&](int i) { rows[r].set(first + i, Shape::template line<0>(number_of(i), r)); });
    });
  }
};

/// What all patches of a thread have in common.
template <class K>
struct Column {
  int shot, shot_of_medium;
  unsigned x;  ///< beyond the grid, in its margin
  bool in_layer;
  std::int64_t stored_shots[K::medium_parts] = {};  ///< where they begin in a slot

  UNDERTOW_INLINE Column(Problem<typename K::Real> const& problem, int own_shot, unsigned first_x)
      : shot(own_shot),
        shot_of_medium(problem.medium.per_shot ? own_shot : 0),
        x(first_x < static_cast<unsigned>(problem.cells[2]) ? first_x
                                                            : round_up(problem.cells[2], granule_of(gpu_block))),
        in_layer(x < static_cast<unsigned>(problem.cells[2]) && problem.layers[2].contains(x)) {
    unroll<K::medium_parts>(
        [&](int i) { stored_shots[i] = snapshot_row(problem, stored_shot(problem.snapshots, i, shot), 0, 0); });
  }
};

/// Cells beyond the grid fall on its margins, whose fields and coefficients are zero.
template <class K, int Rows, int Lanes>
struct Patch {
  using Real = typename K::Real;
  using Shape = PatchShape<Rows, Lanes>;
  using Number = NumberOf<Pack<Real, Rows * Lanes>, K::parts>;
  static constexpr int along = row_axis(K::scheme);
  static constexpr unsigned all_rows = (1U << Rows) - 1;

  Problem<Real> const& problem;
  Column<K> column;
  int first[2];    ///< along axes 0 and 1
  unsigned owned;  ///< a bit for each row whose results count

  [[nodiscard]] UNDERTOW_INLINE unsigned position(int axis, int r) const {
    if (axis == 2 || !has_axis(K::scheme, axis)) return axis == 2 ? column.x : 0;
    unsigned const i = first[axis] + (axis == along ? r : 0), margin = problem.cells[axis];
    return i < margin ? i : margin;
  }

  template <class Test>
  static UNDERTOW_INLINE unsigned rows_where(Test const& test) {
    unsigned mask = 0;
    unroll<Rows>([&](int r) { mask |= unsigned{test(r)} << r; });
    return mask;
  }

  /// The box lies in the grid.
  [[nodiscard]] UNDERTOW_INLINE unsigned rows_in(Box const& box) const {
    return rows_where([&](int r) -> bool {
      auto const holds = [&](int axis) -> unsigned {
        return position(axis, r) - box.low[axis] < static_cast<unsigned>(box.high[axis] - box.low[axis]);
      };
      return (holds(0) & holds(1) & holds(2)) != 0;
    });
  }

  template <int Axis>
  [[nodiscard]] UNDERTOW_INLINE unsigned rows_in_layer() const {
    if constexpr (Axis == 2) return column.in_layer ? all_rows : 0;
    return rows_where([&](int r) -> bool {
      int const i = position(Axis, r);
      return (i < problem.cells[Axis]) & problem.layers[Axis].contains(i);
    });
  }

  [[nodiscard]] UNDERTOW_INLINE int lane() const { return column.x % gpu_block; }

  /// In an array with this many items for every cell.
  template <class R>
  [[nodiscard]] UNDERTOW_INLINE auto cells(R* array, int items) const {
    PatchItems<R, Rows, Lanes, K::parts> found;
    unroll<Rows>([&](int r) { found.rows[r] = {beyond<item_bytes>(array + lane(), block(r, column.shot) * items)}; });
    return found;
  }

  /// Rows that are not owned fall on the margin.
  [[nodiscard]] UNDERTOW_INLINE auto sums() const {
    PatchItems<Real, Rows, Lanes, K::parts> found;
    unroll<Rows>([&](int r) {
      found.rows[r] = {
          beyond<sum_items * item_bytes>(problem.state.sums + lane(), has_bit(owned, r) ? block(r, column.shot) : 0)};
    });
    return found;
  }

  /// Rows outside the layer fall on the margin too.
  template <int Axis, class R>
  [[nodiscard]] UNDERTOW_INLINE auto memories(R* array) const {
    PatchItems<R, Rows, Lanes, K::parts> found;
    unsigned const layered = rows_in_layer<Axis>();
    unroll<Rows>([&](int r) {
      auto const ranked = [&](int axis) -> unsigned {
        return axis == Axis ? problem.layers[Axis].rank(position(axis, r)) : position(axis, r);
      };
      int const own = problem.memory_layouts[Axis].block(column.shot, ranked(0), ranked(1)) + ranked(2) / gpu_block;
      found.rows[r] = {beyond<memories_per_axis(K::scheme) * item_bytes>(array + ranked(2) % gpu_block,
                                                                         has_bit(layered, r) ? own : 0)};
    });
    return found;
  }

  template <bool Electric>
  [[nodiscard]] UNDERTOW_INLINE auto const* medium_address(int r) const {
    using Row = Sample<K, Lanes, gpu_block, Electric>;
    return beyond<Row::block_size * sizeof(typename Row::Stored)>(Row::address(problem.medium, 0, lane()),
                                                                  block(r, column.shot_of_medium));
  }

  [[nodiscard]] UNDERTOW_INLINE int const* first_tap(int r) const {
    return beyond<gpu_block / granule_of(gpu_block) * sizeof(int)>(
        problem.first_taps + granule_index(gpu_block, 0, lane()), block(r, column.shot));
  }

  UNDERTOW_INLINE void prefetch_medium() const {
    unroll<Rows>([&](int r) { Sample<K, Lanes, gpu_block, true>::prefetch(medium_address<true>(r)); });
  }

  /// A scattered pass needs its background in the halo too.
  [[nodiscard]] UNDERTOW_INLINE auto snapshots(Step const& step) const {
    unsigned const readable = K::pass == Pass::scattered ? rows_in(problem.box()) : owned;
    int const row = along == 0 ? first[0] : first[0] * problem.cells[1] + first[1];
    PackSnapshots<TurnedCells<Real, Rows, Lanes>, K::medium_parts> place{
        {column.x, static_cast<unsigned>(problem.cells[2]), row, readable, owned}, problem.snapshots.bfloat16};
    unroll<K::medium_parts>([&](int i) { place.start[i] = step.slot[i] + column.stored_shots[i]; });
    return place;
  }

 private:
  static constexpr int item_bytes = K::parts * gpu_block * sizeof(Real);

  [[nodiscard]] UNDERTOW_INLINE unsigned block(int r, int shot) const {
    return problem.layout.block(shot, position(0, r), position(1, r)) + column.x / gpu_block;
  }
};

}  // namespace undertow
