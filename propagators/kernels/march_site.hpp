#pragma once

#include "propagators/kernels/march_column.hpp"

namespace undertow {

/// The age at which the other stage of a march needs a field in a sheet.
constexpr int shown_age(Field field, int radius) { return is_normal(field) ? 0 : 2 * radius - 2; }

/// The rules' view of one field at one level. `Plain` promises no layers, taps, bfloat16 or change of entry, and no
/// poles but a variant's one.
template <class K, class March, Field Target, int Level, bool Plain>
struct MarchSite {
  using Real = typename March::Real;
  using Number = typename March::Number;
  static constexpr Scheme scheme = K::scheme;
  static constexpr int lag = K::lag;
  static constexpr bool knows_second_filters = false;
  static constexpr int behind = trail(Target, K::radius) + Level * lag;

  March& march;
  Problem<Real> const& problem;
  int plane;

  template <Field F, int Axis, int Offset>
  [[nodiscard]] UNDERTOW_INLINE Number operand() const {
    constexpr Field source = operand_of(F, Axis);
    auto const in_plane = [&](auto distance) {
      if constexpr (distance() == 0 && !K::adjoint) {
        return march.template seen<source, Level, Axis, shown_age(source, K::radius), Plain>();
      } else {
        return march
            .template sheet_of<source, Level, Axis>(Axis == 1 ? distance * march.launch_.plan.axes[2].threads
                                                              : distance)
            .get(0);
      }
    };
    if constexpr (Axis == 0) {
      return march.template seen<source, Level, 0, K::radius - (is_electric(F) ? 1 : 0) - Offset, Plain>();
    } else if constexpr (Axis == 1) {
      return in_plane(std::integral_constant<int, Offset>{});
    } else {
      return along_row<Offset, March::lanes>(in_plane);
    }
  }

  template <int Axis>
  [[nodiscard]] UNDERTOW_INLINE bool in_layer() const {
    return !Plain && march.column_.template in_layer<Axis>(behind);
  }

  template <Field F, int Axis>
  [[nodiscard]] UNDERTOW_INLINE auto filter() const {
    return filter_at<F, Axis, March::lanes, gpu_block>(problem, Axis == 0 ? plane : march.column_.position[Axis]);
  }

  template <Field F, int Axis>
  [[nodiscard]] UNDERTOW_INLINE Number memory() const {
    constexpr int item = memory_index(scheme, F, Axis);
    return march.memories_[Axis].at(Level * lag + March::memory_lead(F), march.head_).get(item);
  }

  template <Field F, int Axis>
  UNDERTOW_INLINE void set_memory(Number const& value) {
    constexpr int item = memory_index(scheme, F, Axis);
    march.memories_[Axis].at(Level * lag + March::memory_lead(F), march.head_).set(item, value);
  }

  template <Field F>
  [[nodiscard]] UNDERTOW_INLINE auto sample() const {
    if constexpr (is_electric(F) && !K::tabulated) {
      return march.electric_medium_[behind - March::first_e];
    } else {
      return march.magnetic_medium_[behind - March::first_h];
    }
  }

  template <Field F>
  [[nodiscard]] UNDERTOW_INLINE auto coefficients() const {
    if constexpr (Plain && March::holds_entry) {
      constexpr int index = field_index(scheme, F);
      return march.held_.values[index];
    } else {
      return sample<F>().template coefficients<F>(problem.medium, lane());
    }
  }

  template <Field F>
  [[nodiscard]] UNDERTOW_INLINE auto poles() const {
    constexpr int component = field_index(scheme, F);
    return march.extra_.at(Level * lag, march.head_).from(component * pole_states<K>(problem.medium));
  }

  template <Field F, int Item>
  UNDERTOW_INLINE void add_to_sum(Number const& share) {
    auto&& sums = march.extra_.at(behind - March::first_e, march.head_);
    sums.set(Item, sums.get(Item) + share);
  }

  template <Field F>
  [[nodiscard]] UNDERTOW_INLINE Number stored_field() const {
    constexpr int component = field_index(scheme, F);
    return march.now_.stored[Level][component];
  }

  [[nodiscard]] UNDERTOW_INLINE Step const& step() const { return march.launch_.steps[Level]; }
  [[nodiscard]] UNDERTOW_INLINE bool has_poles() const {
    return K::one_pole || (!Plain && problem.medium.pole_states() > 0);
  }
  [[nodiscard]] UNDERTOW_INLINE bool has_snapshots() const { return step().has_snapshots && owns(); }
  [[nodiscard]] UNDERTOW_INLINE auto snapshots() const {
    return march.column_.snapshots(step(), plane, !Plain && problem.snapshots.bfloat16);
  }
  [[nodiscard]] UNDERTOW_INLINE bool has_taps() const { return !Plain && (march.tapped_ & 1U << behind) != 0; }
  [[nodiscard]] UNDERTOW_INLINE int lane() const { return march.column_.lane(); }
  [[nodiscard]] UNDERTOW_INLINE bool in_grid() const { return march.column_.in_grid(behind); }
  [[nodiscard]] UNDERTOW_INLINE bool owns() const { return march.column_.owns(behind); }

  template <Field F, TapRole Role>
  [[nodiscard]] UNDERTOW_INLINE Number tapped() const {
    auto const& letter = march.mailbox_.letters[Level][static_cast<int>(F) % (K::tabulated ? 6 : 3)];
    return Role == TapRole::add ? letter.added : letter.debited;
  }

  template <Field F, class... Divisor>
  UNDERTOW_INLINE void report(Number const& value, Divisor const&... divisor) const {
    auto& letter = march.mailbox_.letters[Level][static_cast<int>(F) % (K::tabulated ? 6 : 3)];
    letter.value = value;
    ((letter.divisor = divisor), ...);
  }
};

}  // namespace undertow
