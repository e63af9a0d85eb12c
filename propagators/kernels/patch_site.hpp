// What the rules ask of a patch in either of the GPU's schedules, which add where its fields and memories are kept.
#pragma once

#include "propagators/kernels/patch.hpp"
#include "propagators/kernels/team_plan.hpp"

namespace undertow {

/// What every team of one launch is told.
template <class Real>
struct TeamLaunch {
  Problem<Real> problem;
  State<Real> next;  ///< receives the new state, since neighbouring teams still read the old
  TeamPlan plan;
  int first, count;  ///< the steps of the run that it takes
  int first_shot = 0, shots = problem.shots;
  Step steps[deepest_launch] = {};

  TeamLaunch(Problem<Real> const& present, State<Real> const& spare, TeamPlan const& tiles, int first_step, int taken)
      : problem(present), next(spare), plan(tiles), first(first_step), count(taken) {
    for (int i = 0; i < count; ++i) steps[i] = problem.step(first + i);
  }
};

/// The place of a team. Shots come first, so that teams that run together share the medium in cache.
struct TeamTile {
  int shot;
  int start[3] = {};
  Box owned;

  template <class Real>
  UNDERTOW_INLINE TeamTile(TeamLaunch<Real> const& launch, unsigned team)
      : shot(launch.first_shot + take_digit<unsigned>(team, launch.shots)) {
    unroll<3>([&](auto i) {
      constexpr int axis = 2 - i();
      TileAxis const& cut = launch.plan.axes[axis];
      int const tile = take_digit<unsigned>(team, cut.tiles);
      start[axis] = cut.start(tile);
      owned.low[axis] = tile == 0 ? 0 : start[axis] + cut.halo;
      owned.high[axis] = tile + 1 == cut.tiles ? launch.problem.cells[axis] : start[axis] + cut.size - cut.halo;
    });
  }
};

/// An operand of the half step of E or of H on a patch, with the lines beyond it that the stencil reaches along an
/// axis.
template <class K, class Shape, class Number, int Axis, bool Electric>
struct Reached {
  static constexpr int back = Electric ? K::radius : K::radius - 1, own = Shape::template lines<Axis>;

  decltype(Shape::template line<Axis>(Number{}, 0)) lines[own + K::lag];

  /// beyond(i) gives line i, which is negative or not less than `own`.
  template <class Beyond>
  UNDERTOW_INLINE Reached(Number const& patch, Beyond const& beyond) {
    unroll<own + K::lag>([&](auto j) {
      constexpr int i = j() - back;
      if constexpr (i >= 0 && i < own) {
        lines[j] = Shape::template line<Axis>(patch, i);
      } else {
        lines[j] = beyond(std::integral_constant<int, i>{});
      }
    });
  }

  /// Along axis 2, from the other threads of the warp. Where exists(distance) denies one, they are zero.
  template <class Team, class Exists>
  static UNDERTOW_INLINE Reached across(Team const& team, Number const& patch, Exists const& exists) {
    return {patch, [&](auto i) {
              constexpr int threads = (i() + widest_radius * own) / own - widest_radius;
              auto line = team.template from_neighbour<threads>(Shape::template line<2>(patch, i() - threads * own));
              if (!exists(threads)) line = decltype(line){};
              return line;
            }};
  }

  template <int Offset>
  [[nodiscard]] UNDERTOW_INLINE Number shifted() const {
    return Shape::template join<Axis>([&](int i) { return lines[back + Offset + i]; });
  }
};

/// The coefficients of each component of E or of H.
template <class Decay, class Gain>
struct ComponentMaterials {
  Coefficients<Decay, Gain> of[3];
};

/// The states of a component's poles, wherever a thread keeps them.
template <class Number>
struct PoleStates {
  Number* states;

  [[nodiscard]] UNDERTOW_INLINE Number get(int state) const { return states[state]; }
  UNDERTOW_INLINE void set(int state, Number const& number) const { states[state] = number; }
};

/// The samples of the medium in the rows of a patch.
template <class K, int Rows, int Lanes, bool Electric>
struct PatchSample {
  static constexpr bool decays = Electric || K::tabulated;
  using Row = Sample<K, Lanes, gpu_block, Electric>;
  using Gain = NumberOf<Pack<typename K::Real, Rows * Lanes>, Electric ? K::medium_parts : 1>;
  using Materials = ComponentMaterials<std::conditional_t<decays, Gain, One>, Gain>;

  Row rows[Rows];

  static UNDERTOW_INLINE PatchSample take(Patch<K, Rows, Lanes> const& patch) {
    PatchSample sample;
    unroll<Rows>([&](int r) { sample.rows[r] = Row::take(patch.template medium_address<Electric>(r)); });
    return sample;
  }

  [[nodiscard]] UNDERTOW_INLINE Materials materials(Patch<K, Rows, Lanes> const& patch) const {
    using Shape = PatchShape<Rows, Lanes>;
    Materials found{};
    each_target<K::scheme, Electric>([&](auto field, int /*item*/) {
      auto const of_row = [&](int r) {
        return rows[r].template coefficients<decltype(field)::value>(patch.problem.medium, patch.lane());
      };
      auto& material = found.of[axis_of(field())];
      material.gain = Shape::template join<0>([&](int r) { return of_row(r).gain; });
      if constexpr (decays) material.decay = Shape::template join<0>([&](int r) { return of_row(r).decay; });
    });
    return found;
  }
};

/// The samples for both half steps.
template <class K, int Rows, int Lanes>
struct PatchMedium {
  PatchSample<K, Rows, Lanes, false> magnetic;
  PatchSample<K, Rows, Lanes, true> electric;

  static UNDERTOW_INLINE PatchMedium take(Patch<K, Rows, Lanes> const& patch) {
    return {decltype(magnetic)::take(patch), decltype(electric)::take(patch)};
  }

  template <bool Electric>
  [[nodiscard]] UNDERTOW_INLINE auto of() const {
    if constexpr (Electric) {
      return electric;
    } else {
      return magnetic;
    }
  }
};

/// Half a step in a patch. It is given its coefficients, so that they are read ahead of the branches in the rules.
template <class K, int Rows, int Lanes, bool Electric>
class PatchSite {
 public:
  using Real = typename K::Real;
  using Place = Patch<K, Rows, Lanes>;
  using Number = typename Place::Number;
  using MediumSample = PatchSample<K, Rows, Lanes, Electric>;
  static constexpr bool knows_second_filters = false;

  Problem<Real> const& problem;

  UNDERTOW_INLINE PatchSite(Place const& patch, Step const& step, MediumSample const& sample,
                            typename MediumSample::Materials const& materials)
      : problem(patch.problem), patch_(patch), step_(step), sample_(sample), materials_(materials) {}

  template <Field F>
  [[nodiscard]] UNDERTOW_INLINE auto coefficients() const {
    return materials_.of[axis_of(F)];
  }

  template <Field F>
  [[nodiscard]] UNDERTOW_INLINE auto pole_table() const {
    PatchItems<Real const, Rows, Lanes, 1> table;
    unroll<Rows>([&](int r) { table.rows[r] = sample_.rows[r].template poles<F>(problem.medium, patch_.lane()); });
    return table;
  }

  template <Field F, int Axis>
  [[nodiscard]] UNDERTOW_INLINE auto filter() const {
    auto const of_row = [&](int r) { return filter_at<F, Axis, Lanes, gpu_block>(problem, patch_.position(Axis, r)); };
    decltype(of_row(0)) rows[Rows];
    unroll<Rows>([&](int r) { rows[r] = of_row(Axis == Place::along ? r : 0); });
    auto const spread = [&](auto const& item_of) {
      return pack_of<Rows * Lanes>([&](int cell) -> Real {
        if constexpr (Axis == 2) {
          return item_of(rows[0])[cell % Lanes];
        } else {
          return item_of(rows[cell / Lanes]);
        }
      });
    };
    return Filter<Pack<Real, Rows * Lanes>>{spread([](auto const& row) { return row.a; }),
                                            spread([](auto const& row) { return row.b; }),
                                            spread([](auto const& row) { return row.inverse_kappa; })};
  }

  [[nodiscard]] UNDERTOW_INLINE bool has_snapshots() const { return step_.has_snapshots && patch_.owned != 0; }
  [[nodiscard]] UNDERTOW_INLINE auto snapshots() const { return patch_.snapshots(step_); }

 protected:
  using Taps = PackTaps<Real, Rows, Lanes, K::parts>;

  /// Those of some rows, given first_tap(r) for each.
  template <class FirstTap>
  [[nodiscard]] UNDERTOW_INLINE Taps taps(unsigned rows, FirstTap const& first_tap) const {
    Taps found{problem.taps, {}, patch_.lane(), step_.time, problem.time_direction};
    unroll<Rows>([&](int r) { found.first[r] = has_bit(rows, r) ? first_tap(r) : 0; });
    return found;
  }

  Place patch_;

 private:
  Step const& step_;
  MediumSample sample_;
  typename MediumSample::Materials materials_;
};

}  // namespace undertow
