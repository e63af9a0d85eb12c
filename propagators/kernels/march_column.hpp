// Where one marching thread's pack of cells lies, in every plane and array.
#pragma once

#include "propagators/kernels/march_plan.hpp"
#include "propagators/kernels/rules.hpp"

namespace undertow {

constexpr bool is_normal(Field field) { return axis_of(field) == 0; }

/// When a march takes in plane k of E, its first level updates plane k - trail of a field.
constexpr int trail(Field field, int radius) {
  int const lag = 2 * radius - 1;
  if (is_normal(field)) return is_electric(field) ? lag + radius - 1 : lag - 1;
  return is_electric(field) ? lag : radius;
}

/// What every team of one launch is told.
template <class Real, int Depth>
struct MarchLaunch {
  Problem<Real> problem;
  State<Real> next;  ///< receives the new state, since neighbouring teams still read the old
  MarchPlan plan;
  Step steps[Depth];
};

template <class K, int Lanes>
class Column {
 public:
  using Real = typename K::Real;
  template <class R>
  using Cells = Items<R, Lanes, K::parts, gpu_block>;

  int first_plane, end_plane;  ///< that the team owns
  int position[3] = {};        ///< along axes 1 and 2
  bool tile_is_inner;          ///< no thread of the team lies in a layer of axis 1 or 2
  int in_sheet;                ///< the thread's pack in a sheet
  int in_ring[3] = {};         ///< its place among the threads that keep the memories of an axis

  UNDERTOW_INLINE Column(Problem<Real> const& problem, MarchPlan const& plan, int team, int thread)
      : problem_(problem) {
    // Shots come first, so that teams that run together share the medium in cache.
    int const shot = take_digit(team, problem.shots);
    int const tile_x = take_digit(team, plan.axes[2].tiles);
    int const tile_y = take_digit(team, plan.axes[1].tiles);
    first_plane = team * plan.axes[0].owned;
    end_plane = first_plane + plan.axes[0].owned;
    if (end_plane > problem.cells[0]) end_plane = problem.cells[0];

    int const row = has_axis(K::scheme, 1) ? thread / plan.axes[2].threads : 0;
    int const along = thread - row * plan.axes[2].threads;
    int const pack = plan.axes[2].start(tile_x) + along;
    int const y = position[1] = has_axis(K::scheme, 1) ? plan.axes[1].start(tile_y) + row : 0;
    int const x = position[2] = pack * Lanes;
    in_sheet = ceil_div(K::radius, Lanes) + (has_axis(K::scheme, 1) ? K::radius * plan.axes[2].threads : 0) + thread;

    bool const inside = x >= 0 && x < problem.cells[2] && y >= 0 && y < problem.cells[1];
    owner_ = inside && pack / plan.axes[2].owned == tile_x && y / plan.axes[1].owned == tile_y;
    in_layer_[1] = inside && has_axis(K::scheme, 1) && problem.layers[1].contains(y);
    in_layer_[2] = inside && problem.layers[2].contains(x);

    inside_ = inside;
    auto const is_inner = [&](int axis, int tile, int unit) {
      int const start = plan.axes[axis].start(tile) * unit;
      return start >= problem.layers[axis].low_end &&
             start + plan.axes[axis].threads * unit <= problem.layers[axis].high_begin;
    };
    tile_is_inner = is_inner(1, tile_y, 1) && is_inner(2, tile_x, Lanes);

    // A thread beyond the grid works on the zeros that follow a row.
    int const column = inside ? x : round_up(problem.cells[2], granule_of(gpu_block));
    lane_ = static_cast<unsigned>(column) % gpu_block;
    block_ = problem.layout.block(shot, 0, inside ? y : 0) + column / gpu_block;
    medium_block_ = block_ - (problem.medium.per_shot ? 0 : shot * problem.layout.shot);

    int const ranked_x = problem.layers[2].rank(x);
    memory_lane_ = ranked_x % gpu_block;
    memory_block_[0] = problem.memory_layouts[0].block(shot, 0, y) + x / gpu_block;
    memory_block_[1] = problem.memory_layouts[1].block(shot, 0, problem.layers[1].rank(y)) + x / gpu_block;
    memory_block_[2] = problem.memory_layouts[2].block(shot, 0, y) + ranked_x / gpu_block;
    in_ring[0] = in_ring[1] = thread;
    in_ring[2] =
        row * plan.ring_width + (ranked_x - problem.layers[2].rank(pack > along ? (pack - along) * Lanes : 0)) / Lanes;

    unroll<K::medium_parts>([&](auto i) { snapshot_[i] = snapshot_row(problem, i, shot, 0, y) + x; });
  }

  /// Lets the compiler drop all that an inner tile does not need.
  UNDERTOW_INLINE void assume_inner() { in_layer_[1] = in_layer_[2] = false; }

  /// Brings the plane after k into view. The questions that follow name a plane by how far it is behind k.
  UNDERTOW_INLINE void look_past(int k) {
    int const next = k + 1;
    bool const inside = inside_ & (static_cast<unsigned>(next) < static_cast<unsigned>(problem_.cells[0]));
    in_grid_ = in_grid_ << 1 | unsigned{inside};
    layered_ = layered_ << 1 | unsigned{inside && problem_.layers[0].contains(next)};
    owned_ = owned_ << 1 | unsigned{owner_ && next >= first_plane && next < end_plane};
  }

  [[nodiscard]] UNDERTOW_INLINE bool in_grid(int behind) const { return (in_grid_ & bit(behind)) != 0; }
  [[nodiscard]] UNDERTOW_INLINE bool owns(int behind) const { return (owned_ & bit(behind)) != 0; }

  template <int Axis>
  [[nodiscard]] UNDERTOW_INLINE bool in_layer(int behind) const {
    return Axis == 0 ? (layered_ & bit(behind)) != 0 : in_layer_[Axis];
  }

  /// Whether any of the planes in view, up to this far behind, has CPML memories for this thread.
  [[nodiscard]] UNDERTOW_INLINE bool meets_layers(int behind) const {
    return ((layered_ & (2 * bit(behind) - 1)) != 0) | in_layer_[1] | in_layer_[2];
  }

  [[nodiscard]] UNDERTOW_INLINE int lane() const { return lane_; }

  /// In plane k of an array that is at `start` in plane 0. Planes beyond the grid fall on its margin of zeros.
  template <class T>
  [[nodiscard]] UNDERTOW_INLINE T* in_plane(T* start, int block_size, int k) const {
    auto const last = static_cast<unsigned>(problem_.cells[0]);
    unsigned const plane = static_cast<unsigned>(k) < last ? k : last;
    unsigned const bytes = problem_.layout.plane * block_size * sizeof(T);
    using Byte = std::conditional_t<std::is_const_v<T>, char const, char>;
    return reinterpret_cast<T*>(reinterpret_cast<Byte*>(start) + std::uint64_t{plane} * bytes);
  }

  /// The cells of plane k in an array with this many items.
  template <class R>
  [[nodiscard]] UNDERTOW_INLINE Cells<R> cells(R* array, int items, int k) const {
    int const size = items * K::parts * gpu_block;
    return {in_plane(array + (std::ptrdiff_t{block_} * size + lane_), size, k)};
  }

  template <class Sample>
  [[nodiscard]] UNDERTOW_INLINE auto const* medium(int k) const {
    return in_plane(Sample::address(problem_.medium, medium_block_, lane_), Sample::block_size, k);
  }

  [[nodiscard]] UNDERTOW_INLINE int const* first_tap(int k) const {
    return in_plane(problem_.first_taps + block_, 1, k);
  }

  template <int Axis, class R>
  [[nodiscard]] UNDERTOW_INLINE Cells<R> memories(R* array, int k) const {
    constexpr int size = memories_per_axis(K::scheme) * K::parts * gpu_block;
    int const plane = Axis == 0 ? problem_.layers[0].rank(k) : k;
    std::ptrdiff_t const own = memory_block_[Axis] + plane * problem_.memory_layouts[Axis].plane;
    return {array + (Axis == 2 ? memory_lane_ : lane()) + own * size};
  }

  [[nodiscard]] UNDERTOW_INLINE auto snapshots(Step const& step, int k, bool bfloat16) const {
    PackSnapshots<Real, Lanes, K::medium_parts> place{{}, problem_.cells[2] - position[2], bfloat16};
    std::int64_t const plane = std::int64_t{k} * (problem_.cells[1] * problem_.cells[2]);
    unroll<K::medium_parts>([&](auto i) { place.index[i] = snapshot_[i] + (step.slot[i] + plane); });
    return place;
  }

 private:
  static UNDERTOW_INLINE constexpr unsigned bit(int behind) { return 1U << (behind + 1); }

  Problem<Real> const& problem_;
  bool inside_, owner_;
  unsigned in_grid_ = 0, layered_ = 0, owned_ = 0;  ///< a bit for each plane in view
  bool in_layer_[3] = {};
  int block_, medium_block_, lane_;
  int memory_block_[3] = {}, memory_lane_;
  std::int64_t snapshot_[K::medium_parts] = {};
};

}  // namespace undertow
