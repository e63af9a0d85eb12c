// The GPU's schedule. A team marches a tile along axis 0, and takes each plane through several steps, its levels,
// on the way. Neighbours along the march are in registers, and neighbours in the plane are shown in sheets of team
// scratch. Tiles overlap and write a second state, so no team waits for another. It knows no physics.
//
// The components in the plane need sheets only of those along the march, and the reverse. So an iteration has two
// stages, and two barriers, however many levels there are. When it takes in plane k of E, level l updates plane
// k - trail(field) - l * lag of each field.
#pragma once

#include "propagators/kernels/delay.hpp"
#include "propagators/kernels/march_column.hpp"
#include "propagators/kernels/march_site.hpp"
#include "propagators/kernels/march_taps.hpp"

namespace undertow {

/// The sheet of a level in which a field is shown along an axis. The adjoint filters it for each axis apart.
constexpr int sheet_index(Scheme scheme, bool adjoint, int field, int axis) {
  int index = 0;
  for (int f = 0; f < field; ++f) {
    int const terms = (has_term(scheme, Field(f), 1) ? 1 : 0) + (has_term(scheme, Field(f), 2) ? 1 : 0);
    index += adjoint || terms == 0 ? terms : 1;
  }
  return index + (adjoint && axis == 2 && has_term(scheme, Field(field), 1) ? 1 : 0);
}

/// `Inner` is for tiles away from the layers of axes 1 and 2, which then leave their registers to the next plane.
template <class K, MarchShape Shape, bool Inner = false>
class March {
  static constexpr int depth = Shape.depth, lanes = Shape.lanes, threads = Shape.threads;
  static constexpr bool scratch_rings = Shape.scratch_rings;
  static constexpr Scheme scheme = K::scheme;
  static constexpr int lag = K::lag;
  static constexpr int fields = field_count(scheme);
  static constexpr int electric = electric_count(scheme);
  static constexpr int terms = memories_per_axis(scheme);
  static constexpr int sheets_per_level = sheet_index(scheme, K::adjoint, 6, 0);
  static constexpr int sheet = threads + (has_axis(scheme, 1) ? K::radius * 48 : 0) + K::radius;
  static constexpr int delay = (depth - (K::adjoint ? 0 : 1)) * lag + 2;
  static constexpr int oldest = depth * lag + K::radius;

  // The first trails of the two kinds of field, and the last of E.
  static constexpr int first_h = lag - 1 < K::radius ? lag - 1 : K::radius;
  static constexpr int first_e = lag;
  static constexpr int last_e = trail(has_field(scheme, Field::e0) ? Field::e0 : Field::e1, K::radius);

 public:
  using Real = typename K::Real;
  using Launch = MarchLaunch<Real, depth>;
  using Mailbox = MarchTaps<K, depth, lanes>;
  using P = Pack<Real, lanes>;
  using Number = NumberOf<P, K::parts>;

  static MarchJob job(Problem<Real> const& problem) {
    int const ring = scratch_rings ? Ring::packs(terms) : 0;
    int const extra = (K::tabulated || K::adjoint) && extra_in_scratch ? Ring::packs(extra_items(problem)) : 0;
    MarchScratch const scratch{
        sheet, depth * sheets_per_level * K::parts, {ring, has_axis(scheme, 1) ? ring : 0, ring}, extra};
    return {
        scheme,        K::radius,         Shape,    scratch,  {problem.cells[0], problem.cells[1], problem.cells[2]},
        problem.shots, problem.layers[2], K::parts, sizeof(P)};
  }

  /// The launch that begins with step `first` of the run.
  static Launch launch(Problem<Real> const& problem, State<Real> const& next, MarchPlan const& plan, int first) {
    Launch result{problem, next, plan, {}};
    for (int level = 0; level < depth; ++level) result.steps[level] = problem.step(first + level);
    return result;
  }

  template <class Team>
  static UNDERTOW_INLINE void run(Launch const& launch, Team const& team, P* scratch) {
    assume_team_scratch(scratch);
    for (int i = team.team_rank(); i < launch.plan.scratch_packs; i += launch.plan.threads()) scratch[i] = P{};
    team.team_barrier();

    Column<K, lanes> const column(launch.problem, launch.plan, team.league_rank(), team.team_rank());
    Mailbox mailbox;
    if constexpr (!scratch_rings) {
      if (column.tile_is_inner) return March<K, Shape, true>::run_column(launch, team, column, scratch, mailbox);
    }
    run_column(launch, team, column, scratch, mailbox);
  }

  template <class Team>
  static UNDERTOW_INLINE void run_column(Launch const& launch, Team const& team, Column<K, lanes> const& column,
                                         P* scratch, Mailbox& mailbox) {
    March march(launch, column, team.team_rank(), scratch, mailbox);
    int const halo = depth * lag;
    int const begin = march.column_.first_plane > halo ? march.column_.first_plane - halo : 0;
    int const end = march.column_.end_plane + halo + last_e - lag;
    march.column_.look_past(begin - 1);
    Inputs first{};
    march.fetch_marks(begin - 1, first);
    if constexpr (lookahead == 1) march.fetch_state(begin - 1, first);
    if constexpr (K::tabulated && extra_in_scratch) march.fetch_poles(begin - 1);
    march.take_in(first);
    for (int k = begin; k < end; ++k) march.iterate(team, k);
  }

 private:
  using Ring = ScratchDelay<Real, lanes, K::parts, delay>;
  template <int Count>
  using Delay = std::conditional_t<scratch_rings, Ring, RegisterDelay<Number, Count, delay>>;
  template <bool Electric>
  using MediumSample = Sample<K, lanes, gpu_block, Electric>;

  /// What an iteration reads from memory.
  struct Inputs {
    Number values[fields];
    MediumSample<false> magnetic_medium;
    MediumSample<true> electric_medium;
    Number stored[depth][electric];
    int first_tap;
  };

  /// Where the delays fill the registers, the state is read as it is needed.
  static constexpr int lookahead = scratch_rings || Inner ? 1 : 0;
  static constexpr bool holds_entry = K::tabulated && lookahead == 1;
  static constexpr int delay_lookahead = Delay<terms>::lookahead;

  static constexpr bool extra_in_scratch = scratch_rings || (K::tabulated && !K::one_pole);
  using Extra =
      std::conditional_t<extra_in_scratch, Ring, RegisterDelay<Number, K::tabulated ? electric : sum_items, delay>>;

  /// E enters a whole step before its first update, since H needs it. So does its adjoint memory.
  static UNDERTOW_INLINE constexpr int lead(Field field) { return is_electric(field) ? lag : 0; }
  static UNDERTOW_INLINE constexpr int memory_lead(Field field) { return K::adjoint ? lead(field) : 0; }

  static UNDERTOW_INLINE int extra_items(Problem<Real> const& problem) {
    return K::tabulated ? electric * pole_states<K>(problem.medium) : sum_items;
  }

  UNDERTOW_INLINE March(Launch const& launch, Column<K, lanes> const& column, int thread, P* scratch, Mailbox& mailbox)
      : launch_(launch), mailbox_(mailbox), column_(column), sheets_(scratch + column_.in_sheet) {
    if constexpr (Inner) column_.assume_inner();
    unroll<3>([&](auto axis) {
      memories_[axis].place(scratch + launch.plan.ring_start[axis] + column_.in_ring[axis] * Ring::packs(terms), terms);
    });
    int const extra = extra_items(launch.problem);
    extra_.place(scratch + launch.plan.extra_start + thread * Ring::packs(extra), extra);
  }

  /// Calls body(field, level, how far behind it is) for each component of E at each level.
  template <class Body>
  static UNDERTOW_INLINE void each_electric(Body const& body) {
    each_field<scheme>([&](auto field) {
      constexpr int first = trail(field(), K::radius);
      if constexpr (is_electric(field())) unroll<depth>([&](int level) { body(field, level, first + level * lag); });
    });
  }

  /// Starts the reads of the medium and the taps for the iteration after k.
  UNDERTOW_INLINE void fetch_marks(int k, Inputs& next) const {
    next.magnetic_medium = MediumSample<false>::take(column_.template medium<MediumSample<false>>(k + 1 - first_h));
    if constexpr (!K::tabulated) {
      next.electric_medium = MediumSample<true>::take(column_.template medium<MediumSample<true>>(k + 1 - first_e));
    }
    next.first_tap = read_only(column_.first_tap(k + 1));
  }

  /// Starts the reads of the state for iteration k + lookahead.
  UNDERTOW_INLINE void fetch_state(int k, Inputs& inputs) {
    each_field<scheme>([&](auto field) {
      constexpr int index = field_index(scheme, field());
      constexpr int behind = trail(field(), K::radius) - lead(field()) - lookahead;
      inputs.values[index] =
          column_.template cells<Real const>(launch_.problem.state.fields, fields, k - behind).get(index);
    });
    if (lookahead == 0 || column_.meets_layers(oldest)) fetch_memories(k);
    if constexpr (K::adjoint) fetch_images(k, inputs);
  }

  UNDERTOW_INLINE void fetch_memories(int k) {
    unroll<3>([&](auto axis) { memories_[axis].advance(); });
    each_field<scheme>([&](auto field) {
      each_term<scheme, field()>([&](auto axis) {
        constexpr int item = memory_index(scheme, field(), axis());
        constexpr int behind = trail(field(), K::radius) - memory_lead(field()) - delay_lookahead;
        bool const wanted = column_.template in_layer<axis()>(behind) && column_.in_grid(behind);
        auto const source =
            column_.template memories<axis(), Real const>(launch_.problem.state.memories[axis], k - behind);
        memories_[axis].fetch(wanted, item, head_, source);
      });
    });
  }

  UNDERTOW_INLINE void fetch_poles(int k) {
    int const states = pole_states<K>(launch_.problem.medium);
    if (states == 0) return;
    extra_.advance();
    each_electric([&](auto field, int level, int behind) {
      constexpr int index = field_index(scheme, field());
      if (level > 0) return;
      auto const source = column_.template cells<Real const>(launch_.problem.state.poles, electric * states,
                                                             k + Extra::lookahead - behind);
      UNDERTOW_ROLLED
      for (int i = index * states; i < (index + 1) * states; ++i) extra_.fetch(true, i, head_, source);
    });
  }

  UNDERTOW_INLINE void fetch_images(int k, Inputs& next) {
    Snapshots const& history = launch_.problem.snapshots;
    if (!history.active) return;
    each_electric([&](auto field, int level, int behind) {
      constexpr int index = field_index(scheme, field());
      next.stored[level][index] = Number{};
      if (!launch_.steps[level].has_snapshots || !column_.owns(behind - lookahead)) return;
      auto const place = column_.snapshots(launch_.steps[level], k + lookahead - behind, history.bfloat16);
      next.stored[level][index] = place.read(history.fields, axis_of(field()));
    });
    extra_.advance();
    auto const source = column_.cells(launch_.problem.state.sums, sum_items, k + delay_lookahead - first_e);
    unroll<sum_items>([&](auto item) { extra_.fetch(column_.owns(first_e - delay_lookahead), item, head_, source); });
  }

  /// Ends an iteration. Nothing touches the reads before this, or the thread would wait for them.
  UNDERTOW_INLINE void take_in(Inputs const& next) {
    await_fetches();
    now_ = next;
    head_ = head_ + 1 == delay ? 0 : head_ + 1;
    push(magnetic_medium_, next.magnetic_medium);
    push(electric_medium_, next.electric_medium);
    tapped_ = tapped_ << 1 | (next.first_tap != 0 ? 1U : 0U);
  }

  template <class Team>
  UNDERTOW_INLINE void iterate(Team const& team, int k) {
    column_.look_past(k);
    bool const has_taps = (tapped_ & ((1U << oldest) - 1)) != 0;
    if (has_taps) mailbox_.collect(launch_, column_, k, tapped_);
    Problem<Real> const& problem = launch_.problem;
    bool is_unusual = K::tabulated ? !K::one_pole && problem.medium.pole_states() > 0 : problem.snapshots.bfloat16;
    if constexpr (holds_entry) {
      bool const is_new = magnetic_medium_[0].entry != held_.entry;
      if (is_new) held_.hold(magnetic_medium_[0], problem.medium, column_.lane());
      changes_ = changes_ << 1 | (is_new ? 1U : 0U);
      is_unusual = is_unusual || (changes_ & ((1U << (oldest - first_h)) - 1)) != 0;
    }
    // Most cells take a path without a single branch.
    bool const plain = !any_in_warp(column_.meets_layers(oldest) || has_taps || is_unusual);

    Inputs next{};
    fetch_state(k, lookahead == 1 ? next : now_);
    fetch_marks(k, next);
    if constexpr (K::tabulated) fetch_poles(k);
    plain ? stage<false, true>(k) : stage<false, false>(k);
    team.team_barrier();
    plain ? stage<true, true>(k) : stage<true, false>(k);
    if (has_taps) mailbox_.deliver(launch_, column_, k, tapped_);

    constexpr int finished = last_e + (depth - 1) * lag;
    if (K::adjoint && launch_.problem.snapshots.active && column_.owns(finished)) {
      auto const target = column_.cells(launch_.problem.state.sums, sum_items, k - finished);
      unroll<sum_items>([&](auto item) { target.set(item, extra_.at(finished - first_e, head_).get(item)); });
    }
    team.team_barrier();
    take_in(next);
  }

  template <bool Normal, bool Plain>
  UNDERTOW_INLINE void stage(int k) {
    auto const each_of_stage = [](auto const& body) {
      each_field<scheme>([&](auto field) {
        if constexpr (is_normal(field()) == Normal) body(field);
      });
    };
    each_of_stage([&](auto field) {
      constexpr int index = field_index(scheme, field());
      if constexpr (is_electric(field())) push(values_[0][index], now_.values[index]);
    });
    unroll<depth>([&](auto level) {
      each_of_stage([&](auto field) { this->template advance<field(), decltype(level)::value, Plain>(k); });
    });
    unroll<depth>([&](auto level) {
      each_of_stage([&](auto field) { this->template show<field(), decltype(level)::value, Plain>(); });
    });
  }

  template <Field F, int Level, bool Plain>
  UNDERTOW_INLINE void advance(int k) {
    constexpr int index = field_index(scheme, F);
    using Here = MarchSite<K, March, F, Level, Plain>;
    Here site{*this, launch_.problem, k - Here::behind};
    Number const old = Level == 0 && !is_electric(F) ? now_.values[index] : values_[Level][index][lag];
    push(values_[Level + 1][index], update<K, F>(site, old, slopes<K, F>(site)));
    if constexpr (Level == depth - 1) {
      if (site.owns()) store<F>(site);
    }
  }

  template <Field F, class Last>
  UNDERTOW_INLINE void store(Last& site) {
    constexpr int index = field_index(scheme, F);
    column_.cells(launch_.next.fields, fields, site.plane).set(index, values_[depth][index][0]);
    each_term<scheme, F>([&](auto axis) {
      constexpr int item = memory_index(scheme, F, axis());
      if (!site.template in_layer<axis()>()) return;
      column_.template memories<axis()>(launch_.next.memories[axis], site.plane)
          .set(item, site.template memory<F, axis()>());
    });
    if constexpr (is_electric(F) && K::tabulated) {
      if (!site.has_poles()) return;
      int const states = pole_states<K>(launch_.problem.medium);
      auto const target = column_.cells(launch_.next.poles, electric * states, site.plane);
      UNDERTOW_ROLLED
      for (int i = 0; i < states; ++i) target.set(index * states + i, site.template poles<F>().get(i));
    }
  }

  /// Field F as the terms of a level see it along an axis, `Age` iterations after it was made.
  template <Field F, int Level, int Axis, int Age, bool Plain>
  UNDERTOW_INLINE Number seen() {
    constexpr int steps = is_electric(F) ? Level : Level + 1;
    constexpr int index = field_index(scheme, F);
    constexpr int item = memory_index(scheme, F, Axis);
    Number const value = values_[steps][index][Age];
    if constexpr (K::adjoint && !Plain) {
      constexpr int behind = trail(F, K::radius) + (steps - 1) * lag + Age;
      if (column_.template in_layer<Axis>(behind))
        return value + memories_[Axis].at(Level * lag + Age, head_).get(item);
    }
    return value;
  }

  template <Field F, int Level, int Axis>
  [[nodiscard]] UNDERTOW_INLINE auto sheet_of(int offset) const {
    constexpr int index = Level * sheets_per_level + sheet_index(scheme, K::adjoint, static_cast<int>(F), Axis);
    return Items<Real, lanes, K::parts, sheet * lanes>{
        reinterpret_cast<Real*>(sheets_ + offset + index * K::parts * sheet)};
  }

  template <Field F, int Level, bool Plain>
  UNDERTOW_INLINE void show() {
    each_term<scheme, F>([&](auto axis) {
      if constexpr (axis() == 1 || (axis() == 2 && (K::adjoint || !has_term(scheme, F, 1)))) {
        sheet_of<F, Level, axis()>(0).set(0, seen<F, Level, axis(), shown_age(F, K::radius), Plain>());
      }
    });
  }

  template <class, class, Field, int, bool>
  friend struct MarchSite;

  static_assert(oldest < 30, "masks have a bit for each plane in flight");

  Launch const& launch_;
  Mailbox& mailbox_;
  Column<K, lanes> column_;
  P* sheets_;

  Inputs now_ = {};
  Number values_[depth + 1][fields][lag + 1] = {};  ///< [steps taken][field][age]
  MediumSample<false> magnetic_medium_[oldest] = {};
  MediumSample<true> electric_medium_[oldest] = {};
  Delay<terms> memories_[3];
  Extra extra_;  ///< poles or sums
  int head_ = 0;
  unsigned tapped_ = 0, changes_ = 0;  ///< a bit for each plane with taps, or with another entry than the last
  HeldEntry<K, lanes, gpu_block> held_;
};

/// The march that the GPU runs for a variant.
template <class K>
inline constexpr MarchShape shape_of = march_shape(K::scheme, K::radius, sizeof(typename K::Real), K::pass);

}  // namespace undertow
