// The equations are symmetric once each is multiplied by the three stretches of the CPML at its place. So the adjoint
// field is a backward wave times those stretches. They are filters in time, and a gradient is a convolution of the two
// waves, so they can act on the stored forward wave instead. Outside the layers they are 1.
#pragma once

#include <algorithm>
#include <span>

#include "propagators/interpolation.hpp"
#include "propagators/solver/places.hpp"

namespace undertow {

/// Undoes the CPML's filter along one axis. Places count the planes of the layers alone.
template <class Real, int Block, int Axis>
struct StretchAxis {
  Blocked<Real, Block> values, memories;
  Real const* profile;
  Layer layer;
  unsigned staggered;  ///< a bit for each item

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Place const& ranked, int item) const {
    Place const at = unranked(ranked);
    int const i = Axis == 0 ? at.k : at.y;
    int const block = Axis == 2 ? at.column : i / Block, lane = Axis == 2 ? at.lane : i % Block;
    Real const* const filter =
        profile + (2 * block + (staggered >> item & 1)) * std::ptrdiff_t{profile_items * Block} + lane;
    Real const a = filter[profile_a * Block], decayed = filter[profile_b * Block] * memories(ranked, item);
    Real const value = (values(at, item) - decayed) / (filter[profile_inverse_kappa * Block] + a);
    memories(ranked, item) = decayed + a * value;
    values(at, item) = value;
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Place unranked(Place at) const {
    int const gap = layer.high_begin - layer.low_end;
    if constexpr (Axis < 2) {
      int& i = Axis == 0 ? at.k : at.y;
      i += i < layer.low_end ? 0 : gap;
    } else if constexpr (granule_of(Block) == Block) {
      at.column += at.column * Block < layer.low_end ? 0 : gap / Block;  // the lane stays, for the vectoriser
    } else {
      at.x += at.x < layer.low_end ? 0 : gap;
      at.column = at.x / Block;
      at.lane = at.x % Block;
    }
    return at;
  }
};

/// Must see every step, in order.
template <class Propagator>
class Stretch {
 public:
  using Real = typename Propagator::Real;
  static constexpr int block = Propagator::block;

  /// The reals that it keeps for a batch.
  static std::size_t size(Geometry const& geometry, int shots, int items) {
    std::size_t blocks = 0;
    for (int axis = 0; axis < 3; ++axis) blocks += Geometry::blocks(geometry.memory_layout(axis), shots);
    return blocks * items * block;
  }

  /// For the first `items` fields of a started propagator.
  Stretch(Propagator const& propagator, std::string const& label, int items) : propagator_(propagator), items_(items) {
    std::size_t const count = size(propagator.geometry(), propagator.shots(), items);
    state_ = {propagator.executor().template zeros<Real>(label, count), count};
    for (int axis = 0; axis < 3; ++axis) {
      sizes_[axis] = Geometry::blocks(propagator.geometry().memory_layout(axis), propagator.shots()) * items * block;
      for (Field const field : fields_of(propagator.scheme())) {
        if (is_staggered(field, axis)) staggered_[axis] |= 1U << field_index(propagator.scheme(), field);
      }
    }
  }

  [[nodiscard]] std::span<Real> state() const { return state_; }

  /// For the items [first, end), which are all of one kind.
  template <class Places>
  void operator()(Places const& places, Kind kind, int first, int end, Slice<Real, block> const& values) const {
    Real* memories = state_.data() + first * block;
    along<0>(places, places.cells(kind), first, end, values, memories);
    along<1>(places, places.cells(kind), first, end, values, memories);
    along<2>(places, places.cells(kind), first, end, values, memories);
  }

 private:
  /// Moves `memories` on to those of the next axis.
  template <int Axis, class Places>
  void along(Places const& places, Box box, int first, int end, Slice<Real, block> const& values,
             Real*& memories) const {
    Problem<Real> const& problem = propagator_.problem();
    box.low[Axis] = problem.layers[Axis].rank(box.low[Axis]);
    box.high[Axis] = problem.layers[Axis].rank(box.high[Axis]);
    if (!is_empty(box)) {
      places.for_each_cell("solver::stretch", box, end - first,
                           StretchAxis<Real, block, Axis>{{values.from(first).data, problem.layout, values.items},
                                                          {memories, problem.memory_layouts[Axis], items_},
                                                          problem.profiles[Axis],
                                                          problem.layers[Axis],
                                                          staggered_[Axis] >> first});
    }
    memories += sizes_[Axis];
  }

  Propagator const& propagator_;
  int items_;
  std::span<Real> state_;
  std::size_t sizes_[3] = {};
  unsigned staggered_[3] = {};
};

}  // namespace undertow
