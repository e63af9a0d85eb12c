// The equations are symmetric once each is multiplied by the three stretches of the CPML at its place. So the adjoint
// field is a backward wave times those stretches. They are filters in time, and a gradient is a convolution of the two
// waves, so they can act on the stored forward wave instead. Outside the layers they are 1.
#pragma once

#include <algorithm>
#include <span>

#include "propagators/interpolation.hpp"
#include "propagators/solver/blocks.hpp"

namespace undertow {

/// Undoes the CPML's filter along one axis. Places count the planes of the layers alone.
template <class Real, int Block>
struct StretchAxis {
  Blocked<Real, Block> values, memories;
  Real const* profile;
  Layer layer;
  int axis;
  bool staggered[6];

  KOKKOS_FUNCTION void operator()(Place const& ranked, int item) const {
    Place at = ranked;
    int& i = axis == 0 ? at.k : axis == 1 ? at.y : at.x;
    if (i >= layer.low_end) i += layer.high_begin - layer.low_end;
    at.column = at.x / Block;
    at.lane = at.x % Block;
    Real const* const filter =
        profile + (i / Block * 2 + (staggered[item] ? 1 : 0)) * profile_items * Block + i % Block;
    Real const decayed = filter[profile_b * Block] * memories(ranked, item);
    Real const value =
        (values(at, item) - decayed) / (filter[profile_inverse_kappa * Block] + filter[profile_a * Block]);
    memories(ranked, item) = decayed + filter[profile_a * Block] * value;
    values(at, item) = value;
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
  }

  [[nodiscard]] std::span<Real> state() const { return state_; }

  void operator()(Slice<Real, block> const& values) const {
    Problem<Real> const& problem = propagator_.problem();
    std::vector<Field> const fields = fields_of(propagator_.scheme());
    Real* memories = state_.data();
    for (int axis = 0; axis < 3; ++axis) {
      StretchAxis<Real, block> stretch{{values.data, problem.layout, values.items},
                                       {memories, problem.memory_layouts[axis], items_},
                                       problem.profiles[axis],
                                       problem.layers[axis],
                                       axis,
                                       {}};
      std::ranges::transform(fields, stretch.staggered, [&](Field field) { return is_staggered(field, axis); });
      Box box = propagator_.geometry().box();
      box.high[axis] = problem.layers[axis].rank(box.high[axis]);
      propagator_.for_each_cell("solver::stretch", box, items_, stretch);
      memories += Geometry::blocks(problem.memory_layouts[axis], propagator_.shots()) * items_ * block;
    }
  }

 private:
  Propagator const& propagator_;
  int items_;
  std::span<Real> state_;
};

}  // namespace undertow
