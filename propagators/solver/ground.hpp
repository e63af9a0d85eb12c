// From the properties of cells to the coefficients of field components, and from sums over components back to cells.
//
// Over its gain, the step of a component u is linear in the ground around it:
//
//     on_new u' - on_old u - sum of on_pole q = K + source        q' = decay q + (1 - decay) u
#pragma once

#include "core/dual.hpp"
#include "propagators/cells.hpp"
#include "propagators/interpolation.hpp"
#include "propagators/kernels/medium.hpp"
#include "propagators/own_entries.hpp"
#include "propagators/relaxation.hpp"

namespace undertow {

/// The arrays of a model, a direction or a gradient, on the device. Null stands for an empty one.
template <class T>
struct Properties {
  T *permittivity, *conductivity, *permeability, *debye_strength;
};

/// The cells between which a component lies: its own, and those before it along up to two axes. It has none on a wall,
/// where it stays zero.
struct Neighbours {
  std::int64_t own, back[2];  ///< an axis that is not needed has 0
  int count;

  template <class Real>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double mean(Real const* values) const {
    if (values == nullptr) return 0;
    Real const *const near = values + own, *const far = near - back[1];
    return ((static_cast<double>(*near) + near[-back[0]]) + (static_cast<double>(*far) + far[-back[0]])) / 4;
  }
};

struct Balance {
  double on_new, on_old;
};

template <class Real>
struct Ground {
  Scheme scheme;
  Field fields[6];  ///< in the scheme's order
  int cells[3];
  double electric_storage, magnetic_storage;  ///< of free space: its permittivity and permeability over the time step
  int poles;
  Relaxation<double> const* relaxations;
  Properties<Real const> model, direction;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::int64_t stride(int axis) const {
    return axis == 2 ? 1 : std::int64_t{cells[2]} * (axis == 1 ? 1 : cells[1]);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::int64_t pole_offset(int pole) const {
    return pole * stride(0) * cells[0];
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool lies_between(Field field, int axis) const {
    return has_axis(scheme, axis) && !is_staggered(field, axis);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Neighbours around(Field field, int const (&cell)[3]) const {
    Neighbours found{cell[0] * stride(0) + cell[1] * stride(1) + cell[2], {0, 0}, 1};
    for (int axis = 0; axis < 3; ++axis) {
      if (!lies_between(field, axis)) continue;
      if (cell[axis] == 0 || cell[axis] == cells[axis]) return {};
      found.back[1] = found.back[0];
      found.back[0] = stride(axis);
      found.count *= 2;
    }
    return found;
  }

  /// With its change along the direction.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Dual<double> cell_permeability(std::int64_t cell) const {
    return {model.permeability != nullptr ? model.permeability[cell] : 1.,
            direction.permeability != nullptr ? direction.permeability[cell] : 0.};
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Dual<double> face_permeability(Neighbours const& at) const {
    Dual<double> const one{1, 0};
    if (model.permeability == nullptr && direction.permeability == nullptr) return one;
    return (2. * one) / (one / cell_permeability(at.own) + one / cell_permeability(at.own - at.back[0]));
  }

  /// Part 0 is the model's, and part 1 its change along the direction.
  template <int Part>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Balance balance(Field field, Neighbours const& at) const {
    if (!is_electric(field)) {
      Dual<double> const permeability = face_permeability(at);
      double const storage = magnetic_storage * part<Part>(permeability);
      return {storage, storage};
    }
    Properties<Real const> const& of = Part == 0 ? model : direction;
    double const storage = electric_storage * at.mean(of.permittivity);
    double const loss = at.mean(of.conductivity) / 2;
    Balance result{storage + loss, storage - loss};
    for (int pole = 0; pole < poles; ++pole) {
      double const strength = pole_strength<Part>(pole, at);
      result.on_new += strength * relaxations[pole].instant;
      result.on_old += strength * (relaxations[pole].instant - relaxations[pole].lag);
    }
    return result;
  }

  template <int Part>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double on_pole(int pole, Neighbours const& at) const {
    return pole_strength<Part>(pole, at) * relaxations[pole].lag;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double gain(Field field, Neighbours const& at) const {
    return at.count == 0 ? 0 : 1 / balance<0>(field, at).on_new;
  }

 private:
  template <int Part>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double pole_strength(int pole, Neighbours const& at) const {
    Real const* const all = (Part == 0 ? model : direction).debye_strength;
    return all == nullptr ? 0 : electric_storage * at.mean(all + pole_offset(pole));
  }
};

constexpr int medium_items(Scheme scheme, Pass pass, int poles) {
  return pass == Pass::materials ? table_items(scheme, 3 * poles) : cell_medium_items(part_count(pass));
}
constexpr int scatterer_items(Scheme scheme, int poles) { return table_items(scheme, poles); }

/// Fills a table of materials in which each granule has an entry of its own.
template <class Real, int Block>
struct LayMaterials {
  Ground<Real> ground;
  OwnEntries<Real, Block> table;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Place const& at, int item) const {
    Field const field = ground.fields[item];
    Neighbours const around = ground.around(field, {at.k, at.y, at.x});
    if (item == 0) table.index_entry(at);
    if (around.count == 0) return;
    Balance const balance = ground.template balance<0>(field, around);
    table(at, 2 * item) = balance.on_old / balance.on_new;
    table(at, 2 * item + 1) = 1 / balance.on_new;
    for (int pole = 0; pole < ground.poles && is_electric(field); ++pole) {
      int const first = table_items(ground.scheme, 0) + 3 * (item * ground.poles + pole);
      auto const decay = static_cast<Real>(ground.relaxations[pole].decay);
      table(at, first) = ground.template on_pole<0>(pole, around) / balance.on_new;
      table(at, first + 1) = decay;
      table(at, first + 2) = 1 - decay;
    }
  }
};

/// TM has one component of E. Without poles and magnetism it can take the leaner medium of one value for each cell.
/// With two parts, the coefficients of E come with their change along the direction.
template <class Real, int Block, int Parts>
struct LayCells {
  Ground<Real> ground;
  Blocked<Real, Block> medium;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Place const& at, int /*item*/) const {
    Neighbours const around = ground.around(Field::e1, {at.k, at.y, at.x});
    medium(at, 2 * Parts) = 1 / ground.magnetic_storage;
    if (around.count == 0) return;
    Balance const balance = ground.template balance<0>(Field::e1, around);
    double const decay = balance.on_old / balance.on_new, gain = 1 / balance.on_new;
    medium(at, 0) = decay;
    medium(at, Parts) = gain;
    if constexpr (Parts == 2) {
      Balance const change = ground.template balance<1>(Field::e1, around);
      medium(at, 1) = gain * (change.on_old - decay * change.on_new);
      medium(at, Parts + 1) = -gain * gain * change.on_new;
    }
  }
};

/// What a step of the background adds to its tangent: the factors of u' for each field, then of u, and then of the
/// states of the poles.
template <class Real, int Block>
struct LayScatterers {
  Ground<Real> ground;
  Blocked<Real, Block> factors;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Place const& at, int item) const {
    Field const field = ground.fields[item];
    Neighbours const around = ground.around(field, {at.k, at.y, at.x});
    if (around.count == 0) return;
    int const fields = field_count(ground.scheme);
    double const gain = ground.gain(field, around);
    Balance const change = ground.template balance<1>(field, around);
    factors(at, item) = -gain * change.on_new;
    factors(at, fields + item) = gain * change.on_old;
    for (int pole = 0; pole < ground.poles && is_electric(field); ++pole) {
      factors(at, 2 * fields + item * ground.poles + pole) = gain * ground.template on_pole<1>(pole, around);
    }
  }
};

}  // namespace undertow
