// The running products of a forward and a backward wave, and the gradients that follow from them.
#pragma once

#include "propagators/solver/blocks.hpp"
#include "propagators/solver/ground.hpp"
#include "propagators/solver/survey.hpp"

namespace undertow {

/// The items of the sums. With v the backward wave and q the state of one of its poles, and with the forward wave going
/// from u to u', they add up v (u' - u), v (u' + u), (v - q) u and (u' - u)^2.
struct SumItems {
  int fields, electric, poles;  ///< the fields that are stored, and those of E among them
  bool has_illumination;

  [[nodiscard]] static constexpr int change() { return 0; }
  [[nodiscard]] constexpr int total() const { return fields; }
  [[nodiscard]] constexpr int lagging(int pole) const { return 2 * fields + pole * electric; }
  [[nodiscard]] constexpr int illumination() const { return lagging(poles); }
  [[nodiscard]] constexpr int count() const { return illumination() + (has_illumination ? electric : 0); }
};

template <class Real, int Block>
struct Correlate {
  Slice<Real, Block> change, total, backward, earlier, later;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Spot const& at, int item) const {
    Real const v = backward(at, item), before = earlier(at, item), after = later(at, item);
    change(at, item) += v * (after - before);
    total(at, item) += v * (after + before);
  }
};

template <class Real, int Block>
struct CorrelatePole {
  Slice<Real, Block> lagging, backward, states, earlier;
  int poles;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Spot const& at, int item) const {
    lagging(at, item) += (backward(at, item) - states(at, item * poles)) * earlier(at, item);
  }
};

template <class Real, int Block>
struct Illuminate {
  Slice<Real, Block> sums, earlier, later;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Spot const& at, int item) const {
    Real const change = later(at, item) - earlier(at, item);
    sums(at, item) += change * change;
  }
};

/// One shot at a time, so that the order of the additions does not depend on the batches.
template <class Real, int Block>
struct AddShot {
  Slice<Real, Block> totals, sums;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Spot const& at, int item) const { totals(at, item) += sums(at, item); }
};

/// The transpose of the averaging: each cell takes its share of the components around it.
template <class Real, int Block>
struct GatherGradient {
  Ground<Real> ground;
  SumItems items;
  Blocked<Real, Block> sums;
  Blocked<Real, Block> background_sums;  ///< in a Hessian product, where the harmonic mean has a curvature
  Properties<Real> gradient;
  Real* illumination;
  Box known;  ///< the other cells get zero
  double sampling;

  KOKKOS_FUNCTION void operator()(Place const& at, int /*item*/) const {
    std::int64_t const cell = at.k * ground.stride(0) + at.y * ground.stride(1) + at.x;
    double const per_step = ground.electric_storage;
    double const change = over_edges(at, SumItems::change());
    if (gradient.permittivity != nullptr) gradient.permittivity[cell] = -per_step * change;
    if (gradient.conductivity != nullptr) gradient.conductivity[cell] = -over_edges(at, items.total()) / 2;
    if (gradient.permeability != nullptr) gradient.permeability[cell] = over_faces(at, cell);
    if (illumination != nullptr) illumination[cell] = over_edges(at, items.illumination());
    for (int pole = 0; pole < items.poles; ++pole) {
      Relaxation<double> const& relaxation = ground.relaxations[pole];
      gradient.debye_strength[ground.pole_offset(pole) + cell] =
          -per_step * (relaxation.instant * change + relaxation.lag * over_edges(at, items.lagging(pole)));
    }
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool is_known(Place const& at) const {
    return contains(known, {at.k, at.y, at.x});
  }

  /// On the walls E is zero, and so are its sums. An edge that has only two cells is taken twice.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double over_edges(Place const& at, int first) const {
    if (!is_known(at)) return 0;
    std::ptrdiff_t const block = std::ptrdiff_t{sums.items} * Block;
    std::ptrdiff_t const along_row = at.lane + 1 < Block ? 1 : block - at.lane;
    double sum = 0;
    for (int c = 0; c < items.electric; ++c) {
      Field const field = ground.fields[c];
      std::ptrdiff_t const plane = ground.lies_between(field, 0) ? block * sums.layout.plane : 0;
      std::ptrdiff_t const row = ground.lies_between(field, 1) ? block * sums.layout.row : 0;
      std::ptrdiff_t const cell = ground.lies_between(field, 2) ? along_row : 0;
      std::ptrdiff_t const slow = plane != 0 ? plane : row, fast = plane + row + cell - slow;
      Real const* const own = &sums(at, first + c);
      sum += (static_cast<double>(own[0]) + own[fast]) + (static_cast<double>(own[slow]) + own[slow + fast]);
    }
    return sampling / 4 * sum;
  }

  [[nodiscard]] KOKKOS_FUNCTION double over_faces(Place const& at, std::int64_t cell) const {
    double sum = 0;
    for (int item = items.electric; item < items.fields && is_known(at); ++item) {
      Field const field = ground.fields[item];
      for (int side = 0; side < (ground.lies_between(field, axis_of(field)) ? 2 : 1); ++side) {
        int const k = at.k + (field == Field::h0 ? side : 0), y = at.y + (field == Field::h1 ? side : 0);
        int const x = at.x + (field == Field::h2 ? side : 0);
        Place const face{0, k, y, x / Block, x % Block, x};
        Neighbours const around = ground.around(field, {k, y, x});
        if (around.count == 0) continue;
        Dual<double> const ratio = ground.face_permeability(around) / ground.cell_permeability(cell);
        Dual<double> const share = (1. / around.count) * (ratio * ratio);
        sum += share.value * sums(face, item);
        if (background_sums.data != nullptr) sum += share.tangent * background_sums(face, item);
      }
    }
    return sampling * ground.magnetic_storage * sum;
  }
};

}  // namespace undertow
