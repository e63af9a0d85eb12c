// The schemes, as tables that follow from the curl:
//
//     K(E_c) = + (d H_{c+2} / d x_{c+1} - d H_{c+1} / d x_{c+2})        K(H_c) = - (the same of E)
//
// A term is named by its target and its axis. 2D schemes lack the terms along axis 1.
#pragma once

#include "core/grid.hpp"
#include "core/portable.hpp"

namespace undertow {

constexpr bool has_axis(Scheme scheme, int axis) { return scheme == Scheme::em3d || axis != 1; }

constexpr bool has_term(Scheme scheme, Field target, int axis) {
  return has_field(scheme, target) && has_axis(scheme, axis) && axis != axis_of(target);
}

/// The field that the term differentiates. The relation is mutual: that field has a term in the target.
constexpr Field operand_of(Field target, int axis) {
  return static_cast<Field>((is_electric(target) ? 3 : 0) + 3 - axis_of(target) - axis);
}

constexpr bool is_positive(Field target, int axis) {
  return (axis == (axis_of(target) + 1) % 3) == is_electric(target);
}

/// The place of a field among those of the scheme; E comes first.
constexpr int field_index(Scheme scheme, Field field) {
  int index = 0;
  for (int f = 0; f < static_cast<int>(field); ++f) index += has_field(scheme, static_cast<Field>(f)) ? 1 : 0;
  return index;
}

/// The place of a term among those along its axis, each of which has a CPML memory.
constexpr int memory_index(Scheme scheme, Field target, int axis) {
  int index = 0;
  for (int f = 0; f < static_cast<int>(target); ++f) index += has_term(scheme, static_cast<Field>(f), axis) ? 1 : 0;
  return index;
}

constexpr int field_count(Scheme scheme) { return scheme == Scheme::em3d ? 6 : 3; }
constexpr int electric_count(Scheme scheme) { return field_index(scheme, Field::h0); }
constexpr int memories_per_axis(Scheme scheme) { return scheme == Scheme::em3d ? 4 : 2; }

/// In the order of field_index().
inline std::vector<Field> fields_of(Scheme scheme) {
  std::vector<Field> fields;
  for (int f = 0; f < 6; ++f) {
    if (has_field(scheme, static_cast<Field>(f))) fields.push_back(static_cast<Field>(f));
  }
  return fields;
}

/// Calls body(field) with a constant for each field of the scheme, H before E as in a step.
template <Scheme S, class Body>
UNDERTOW_INLINE void each_field(Body const& body) {
  unroll<6>([&](auto i) {
    constexpr auto field = static_cast<Field>((i() + 3) % 6);
    if constexpr (has_field(S, field)) body(std::integral_constant<Field, field>{});
  });
}

/// Calls body(field, its field_index) for each field that the half step of E, or of H, updates.
template <Scheme S, bool Electric, class Body>
UNDERTOW_INLINE void each_target(Body const& body) {
  each_field<S>([&](auto field) {
    constexpr int item = field_index(S, field());
    if constexpr (is_electric(field()) == Electric) body(field, item);
  });
}

/// Calls body(axis) with a constant for each term of the target.
template <Scheme S, Field Target, class Body>
UNDERTOW_INLINE void each_term(Body const& body) {
  unroll<3>([&](auto axis) {
    if constexpr (has_term(S, Target, axis())) body(axis);
  });
}

/// What a kernel computes. Tangents are the forward and the adjoint rule on dual numbers.
enum class Pass {
  materials,  ///< forward, in a table of materials that may be dispersive
  forward,
  tangent,
  scattered,  ///< the tangent alone, with its background read from snapshots
  adjoint,
  adjoint_tangent,
};
inline constexpr int pass_count = 6;

constexpr std::string_view name(Pass pass) {
  constexpr std::string_view names[pass_count] = {"materials", "forward", "tangent",
                                                  "scattered", "adjoint", "adjoint_tangent"};
  return names[static_cast<int>(pass)];
}

constexpr bool is_adjoint(Pass pass) { return pass == Pass::adjoint || pass == Pass::adjoint_tangent; }
constexpr int part_count(Pass pass) { return pass == Pass::tangent || pass == Pass::adjoint_tangent ? 2 : 1; }

/// The parts of the coefficients of E, and the number of histories that the pass reads or writes.
constexpr int medium_part_count(Pass pass) { return pass == Pass::scattered ? 2 : part_count(pass); }

/// Everything that is fixed when a kernel is compiled.
template <Scheme S, int Radius, class RealType, Pass P, bool OnePole = false>
struct Variant {
  using Real = RealType;
  using WithOnePole = Variant<S, Radius, Real, P, true>;
  static constexpr Scheme scheme = S;
  static constexpr Pass pass = P;
  static constexpr int radius = Radius;
  static constexpr int lag = 2 * Radius - 1;  ///< how far a whole step reaches
  static constexpr int parts = part_count(P);
  static constexpr int medium_parts = medium_part_count(P);
  static constexpr bool adjoint = is_adjoint(P);
  static constexpr bool tabulated = P == Pass::materials;
  static constexpr bool one_pole = OnePole;  ///< the medium has a single real pole, as soils and water do
};

}  // namespace undertow
