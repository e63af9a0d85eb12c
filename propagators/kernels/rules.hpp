// The physics: how a step changes one field in one pack of cells. Every schedule calls update(), with a site that
// knows where the values are kept. docs/method.md derives the rules.
//
// Forward, with D the staggered difference and m a term's CPML memory:
//
//     g = D operand        m <- b m + a g        K = sum of sign (g / kappa + m)        u <- decay u + gain K
//
// The adjoint, in the variables gain * lambda_E and -gain * lambda_H, is the same step with the CPML filter before
// the difference. Its memories hold what the filter adds to a field, which is zero outside the layers.
#pragma once

#include "core/dual.hpp"
#include "propagators/kernels/medium.hpp"
#include "propagators/kernels/pack_snapshots.hpp"
#include "propagators/kernels/pack_taps.hpp"
#include "propagators/kernels/problem.hpp"

namespace undertow {

template <class T>
struct Filter {
  T a, b, inverse_kappa;
};

/// The filter of plane i, or along axis 2 those of the pack that starts there.
template <Field F, int Axis, int Lanes, int Block, class Real>
UNDERTOW_INLINE auto filter_at(Problem<Real> const& problem, unsigned i) {
  constexpr int first = is_electric(F) ? 0 : profile_items;
  Real const* const items = problem.profiles[Axis] + (i / Block * 2 * profile_items + first) * Block + i % Block;
  using T = std::conditional_t<Axis == 2, Pack<Real, Lanes>, Real>;
  auto const item = [&](int index) { return read_only(reinterpret_cast<T const*>(items + index * Block)); };
  return Filter<T>{item(profile_a), item(profile_b), item(profile_inverse_kappa)};
}

/// The derivative in one term of a field.
template <class K, Field F, int Axis, class Site>
UNDERTOW_INLINE auto derivative(Site const& site) {
  // H lies half a cell further along the axis than the E that it is made from, and E half a cell before its H.
  constexpr int shift = is_electric(F) ? 1 : 0;
  typename Site::Number sum;
  unroll<K::radius>([&](auto j) {
    auto const term = site.problem.weights[Axis][j] * (site.template operand<F, Axis, j() + 1 - shift>() -
                                                       site.template operand<F, Axis, -j() - shift>());
    if constexpr (j() == 0) {
      sum = term;
    } else {
      sum = sum + term;
    }
  });
  return sum;
}

/// The derivatives in the terms of a field, by their sign. They are taken apart from the rest of the rule so that a
/// schedule can start all of its reads together.
template <class Number>
struct Slopes {
  Number rising, falling;
};

template <class K, Field F, class Site>
UNDERTOW_INLINE auto slopes(Site const& site) {
  using Number = typename Site::Number;
  // Taking from minus zero only changes the sign, which costs nothing.
  Slopes<Number> both{typename K::Real{-1} * Number{}, {}};
  each_term<K::scheme, F>(
      [&](auto axis) { (is_positive(F, axis()) ? both.rising : both.falling) = derivative<K, F, axis()>(site); });
  return both;
}

template <Field F, int Axis, class Site, class Number>
UNDERTOW_INLINE Number filtered(Site& site, Number const& slope) {
  auto const filter = site.template filter<F, Axis>();
  Number const memory = filter.b * site.template memory<F, Axis>() + filter.a * slope;
  site.template set_memory<F, Axis>(memory);
  return filter.inverse_kappa * slope + memory;
}

template <class K, Field F, class Site, class Number>
UNDERTOW_INLINE Number stretched_curl(Site& site, Slopes<Number> both) {
  each_term<K::scheme, F>([&](auto axis) {
    if (!site.template in_layer<axis()>()) return;
    Number& slope = is_positive(F, axis()) ? both.rising : both.falling;
    slope = filtered<F, axis()>(site, slope);
    if constexpr (Site::knows_second_filters) {
      if (!site.problem.has_second_filters) return;
      Site second = site;
      second.is_second_filter = true;
      slope = filtered<F, axis()>(second, slope);
    }
  });
  return both.rising - both.falling;
}

/// Advances the poles of a component, and returns what they add to it.
template <class K, Field F, class Site, class Number>
UNDERTOW_INLINE Number relax_poles(Site& site, Number const& old) {
  auto const& medium = site.problem.medium;
  auto const table = site.template pole_table<F>();
  auto&& states = site.template poles<F>();
  Number sum{};
  int state = 0;
  UNDERTOW_ROLLED
  for (; state < (K::one_pole ? 1 : medium.real_poles); ++state) {
    Number const q = states.get(state);
    sum = sum + table.get(3 * state) * q;
    states.set(state, table.get(3 * state + 1) * q + table.get(3 * state + 2) * old);
  }
  UNDERTOW_ROLLED
  for (; state < pole_states<K>(medium); state += 2) {
    Number const real = states.get(state);
    Number const imaginary = states.get(state + 1);
    Number const decay_real = table.get(3 * state + 1);
    Number const decay_imaginary = table.get(3 * state + 4);
    sum = sum + table.get(3 * state) * real - table.get(3 * state + 3) * imaginary;
    states.set(state, decay_real * real - decay_imaginary * imaginary + table.get(3 * state + 2) * old);
    states.set(state + 1, decay_real * imaginary + decay_imaginary * real + table.get(3 * state + 5) * old);
  }
  return sum;
}

/// The tangent of the step of E, for a background whose E and K come from its history.
template <Field F, class Site, class Material, class Number>
UNDERTOW_INLINE Number scatter(Site& site, Material const& material, Number const& old, Number const& drive) {
  Snapshots const& history = site.problem.snapshots;
  Number const field = site.snapshots().template read_part<1>(history.fields, axis_of(F));
  Number background = site.snapshots().template read_part<1>(history.curls, axis_of(F));
  if (history.recording == Recording::field_alone) {
    background = background - material.decay.value * field;  // in place of K, the history offers the next E
    if (site.has_taps()) background = background - site.template tapped<F, TapRole::debit>();
    unroll<sizeof(Number) / sizeof(old[0])>(
        [&](int v) { background[v] = quotient<typename Site::Real>(background[v], material.gain.value[v]); });
  }
  return (material.decay * Dual<Number>{field, old} + material.gain * Dual<Number>{background, drive}).tangent;
}

template <class K, Field F, class Site, class Number>
UNDERTOW_INLINE void record(Site& site, Number const& old, Number const& drive, Number const& value) {
  Snapshots const& history = site.problem.snapshots;
  bool const physical = K::pass == Pass::forward && history.recording == Recording::change_and_mean;
  auto const place = site.snapshots();
  place.write(history.fields, axis_of(F), physical ? value - old : old);
  if (history.recording == Recording::field_alone) return;
  place.write(history.curls, axis_of(F), physical ? typename K::Real{0.5} * (value + old) : drive);
}

template <class K, Field F, class Site, class Number>
UNDERTOW_INLINE Number step_forward(Site& site, Number const& old, Number const& drive) {
  auto const material = site.template coefficients<F>();
  Number value;
  if constexpr (is_electric(F) && K::pass == Pass::scattered) {
    value = scatter<F>(site, material, old, drive);
  } else {
    value = scale(material.decay, old) + material.gain * drive;
  }

  if constexpr (is_electric(F) && K::tabulated) {
    if (site.has_poles()) value = value + relax_poles<K, F>(site, old);
  }
  if constexpr (is_electric(F) && !K::tabulated) {
    if (site.has_snapshots()) record<K, F>(site, old, drive, value);
  }
  if ((is_electric(F) || K::tabulated) && site.has_taps()) {
    value = value + site.template tapped<F, TapRole::add>();
    site.template report<F>(value);
  }
  return value;
}

/// Adds a step's share to the gradients, u E and gain u K.
///
/// With E alone, gain K(t) = E(t + 1) - decay E(t) - f(t), and the second sum is taken by parts: each E(t + 1) then
/// meets only the change that this step makes to u. The sources f are debited at their taps, and the terms at the
/// ends of a run are left to the propagator.
template <Field F, class Site, class Number>
UNDERTOW_INLINE void image(Site& site, Number const& old, Number const& change, Number const& value,
                           Number const& gain) {
  Number const field = site.template stored_field<F>();
  Number for_decay;
  Number for_gain;
  if (site.problem.snapshots.recording == Recording::field_alone) {
    for_decay = old * field;
    for_gain = change * field;
    if (site.has_taps()) for_gain = for_gain - value * site.template tapped<F, TapRole::debit>();
  } else {
    for_decay = value * field;
    for_gain = gain * value * site.snapshots().read(site.problem.snapshots.curls, axis_of(F));
  }
  site.template add_to_sum<F, sum_for_decay>(for_decay);
  site.template add_to_sum<F, sum_for_gain>(for_gain);
}

template <class K, Field F, class Site, class Number>
UNDERTOW_INLINE Number step_adjoint(Site& site, Number const& old, Number drive) {
  if (is_electric(F) && site.has_taps()) drive = drive + site.template tapped<F, TapRole::add>();
  auto const material = site.template coefficients<F>();
  Number const change = material.gain * drive;
  Number const value = scale(material.decay, old) + change;

  if constexpr (is_electric(F)) {
    if (site.has_snapshots()) image<F>(site, old, change, value, material.gain);
    if (site.has_taps()) site.template report<F>(value, material.gain);
  }
  each_term<K::scheme, F>([&](auto axis) {
    if (!site.template in_layer<axis()>()) return;
    auto const filter = site.template filter<F, axis()>();
    auto const excess = filter.inverse_kappa - typename K::Real{1};
    Number const memory = filter.b * (site.template memory<F, axis()>() - excess * old) + filter.a * value;
    site.template set_memory<F, axis()>(excess * value + memory);
  });
  return value;
}

/// The value of field F after the step.
template <class K, Field F, class Site, class Number>
UNDERTOW_INLINE Number update(Site& site, Number const& old, Slopes<Number> const& both) {
  if constexpr (K::adjoint) {
    return step_adjoint<K, F>(site, old, both.rising - both.falling);
  } else {
    return step_forward<K, F>(site, old, stretched_curl<K, F>(site, both));
  }
}

}  // namespace undertow
