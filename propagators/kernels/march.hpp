// The GPU's schedule in 3D, at order 2. A team marches a tile along axis 0, and takes each plane through two steps,
// its levels, on the way: while level 0 is at plane k, level 1 is at plane k - 1. Tiles overlap and write a second
// state, so no team waits for another. It knows no physics.
//
// Neighbours along the march are in registers, those along a row come from the other threads of the warp, and the
// rows at a patch's borders are shown in team scratch.
#pragma once

#include "propagators/kernels/patch_site.hpp"

namespace undertow {

template <class K, TeamShape Shape>
class March {
  static constexpr Scheme scheme = K::scheme;
  static constexpr int rows = Shape.rows, lanes = Shape.lanes, depth = march_depth;
  using Place = Patch<K, rows, lanes>;
  using Number = typename Place::Number;
  using Row = NumberOf<Pack<typename K::Real, lanes>, K::parts>;

  static_assert(K::radius == 1 && depth >= 2, "a level's barrier also guards the scratch of the other levels");

  /// Of the two components that are differentiated along axis 1.
  struct alignas(2 * sizeof(Row) < 16 ? 2 * sizeof(Row) : 16) Border {
    Row rows[2];
  };

 public:
  using Real = typename K::Real;

  struct Scratch {
    Border borders[depth][2][Shape.threads];  ///< for the half steps of H and of E
  };

  static constexpr int scratch_bytes(int /*threads*/) { return sizeof(Scratch); }

  template <class Team>
  static UNDERTOW_INLINE void run(TeamLaunch<Real> const& launch, Team const& team, Scratch* scratch) {
    Problem<Real> const& problem = launch.problem;
    TeamTile const tile(launch, team.league_rank());
    Box const wanted = intersection(tile.owned, problem.stirred(tile.shot, launch.first, depth, K::lag));
    if (is_empty(wanted)) return;

    auto const meets_layer = [&](int axis) {
      Layer const layer = problem.layers[axis];
      return (layer.low_end > 0 && tile.start[axis] < layer.low_end) ||
             (layer.high_begin < problem.cells[axis] &&
              tile.start[axis] + launch.plan.axes[axis].size > layer.high_begin);
    };
    int const end = wanted.high[0] + depth - 1;
    // Between these, no plane in flight has a CPML memory in any thread.
    int const plain_begin = meets_layer(1) || meets_layer(2) ? end : problem.layers[0].low_end + depth;
    int const plain_end = problem.layers[0].high_begin - 1 < end ? problem.layers[0].high_begin - 1 : end;

    March march(launch, tile, wanted, team.team_rank(), scratch);
    int k = wanted.low[0] > depth ? wanted.low[0] - depth : 0;
    march.begin(team, k);
    UNDERTOW_ROLLED
    while (k < end) {
      if (k >= plain_begin && k < plain_end) {
        march.run_plain(team, k, plain_end);
        k = plain_end;
      } else {
        march.template iterate<true>(team, k, march.template read<true>(k));
        ++k;
      }
    }
  }

 private:
  /// All components of E, or of H, in a plane.
  struct Half {
    Number fields[3];
    Number memories[3][2];  ///< [axis][term]
    Number poles[3];
  };

  /// What goes with a plane from level to level.
  struct Luggage {
    PatchMedium<K, rows, lanes> medium;
    int first_taps[rows];
    Number sums[sum_items];
  };

  /// What the iteration at plane k reads from memory. E is read a plane ahead, since H needs it.
  struct Inputs {
    Half h, e, next_e;
    Luggage luggage;
    Number stored[depth][3];
  };

  struct OnePole {
    Number& state;

    [[nodiscard]] UNDERTOW_INLINE Number get(int /*index*/) const { return state; }
    UNDERTOW_INLINE void set(int /*index*/, Number const& number) const { state = number; }
  };

  template <Field F, int Axis>
  static constexpr int term_of = memory_index(scheme, F, Axis) % 2;

  /// A component as an operand along an axis.
  template <Field F, int Axis, bool Layered>
  static UNDERTOW_INLINE Number seen(Half const& half) {
    constexpr int component = axis_of(F);
    if constexpr (K::adjoint && Layered) {
      return half.fields[component] + half.memories[Axis][term_of<F, Axis>];
    } else {
      return half.fields[component];
    }
  }

  /// With `Layered`, every term is filtered without a test: outside the layers a filter changes nothing.
  template <class Team, bool Electric, bool Layered>
  struct Site : PatchSite<K, rows, lanes, Electric> {
    Team const& team;
    Half& own;
    Half const &operands, &operands_beyond;  ///< in this plane, and in the next for H or the last for E
    Border border;
    Luggage& luggage;
    Number const* stored;
    Filter<Pack<Real, rows * lanes>> filters[3] = {};

    UNDERTOW_INLINE void read_filters() {
      unroll<Layered ? 3 : 0>([&](auto axis) {
        filters[axis] =
            PatchSite<K, rows, lanes, Electric>::template filter<(Electric ? Field::e0 : Field::h0), axis()>();
      });
    }

    template <Field F, int Axis>
    [[nodiscard]] UNDERTOW_INLINE auto filter() const {
      return filters[Axis];
    }

    template <Field F, int Axis, int Offset>
    [[nodiscard]] UNDERTOW_INLINE Number operand() const {
      constexpr Field source = operand_of(F, Axis);
      using Operand = Reached<K, typename Place::Shape, Number, Axis, Electric>;
      Number const here = seen<source, Axis, Layered>(Axis == 0 && Offset != 0 ? operands_beyond : operands);
      if constexpr (Axis == 0 || Offset == 0) {
        return here;
      } else if constexpr (Axis == 1) {
        return Operand(here, [&](int /*line*/) { return border.rows[term_of<source, 1>]; }).template shifted<Offset>();
      } else {
        return Operand::across(team, here).template shifted<Offset>();
      }
    }

    template <int Axis>
    [[nodiscard]] static UNDERTOW_INLINE bool in_layer() {
      return Layered;
    }

    template <Field F, int Axis>
    [[nodiscard]] UNDERTOW_INLINE Number memory() const {
      return own.memories[Axis][term_of<F, Axis>];
    }

    template <Field F, int Axis>
    UNDERTOW_INLINE void set_memory(Number const& value) {
      own.memories[Axis][term_of<F, Axis>] = value;
    }

    [[nodiscard]] static UNDERTOW_INLINE bool has_poles() { return K::one_pole; }

    template <Field F>
    [[nodiscard]] UNDERTOW_INLINE OnePole poles() const {
      return {own.poles[axis_of(F)]};
    }

    template <Field F, int Item>
    UNDERTOW_INLINE void add_to_sum(Number const& share) {
      luggage.sums[Item] = luggage.sums[Item] + share;
    }

    template <Field F>
    [[nodiscard]] UNDERTOW_INLINE Number stored_field() const {
      return stored[axis_of(F)];
    }

    [[nodiscard]] UNDERTOW_INLINE bool has_taps() const {
      return Place::rows_where([&](int r) { return luggage.first_taps[r] != 0; }) != 0;
    }

    template <Field F, TapRole Role>
    [[nodiscard]] UNDERTOW_INLINE Number tapped() const {
      return gather(taps_in(~0U), F, Role);
    }

    template <Field F, class... Divisor>
    UNDERTOW_INLINE void report(Number const& value, Divisor const&... divisor) const {
      report_to(taps_in(this->patch_.owned), F, value, divisor...);
    }

    [[nodiscard]] UNDERTOW_INLINE auto taps_in(unsigned mask) const {
      return this->taps(mask, [&](int r) { return luggage.first_taps[r]; });
    }
  };

  UNDERTOW_INLINE March(TeamLaunch<Real> const& launch, TeamTile const& tile, Box const& wanted, unsigned thread,
                        Scratch* scratch)
      : launch_(launch),
        width_(launch.plan.axes[2].size / lanes),
        first_{launch.problem,
               Column<K>(launch.problem, tile.shot, tile.start[2] + thread % width_ * lanes),
               {wanted.low[0], tile.start[1] + static_cast<int>(thread / width_) * rows},
               0},
        end_plane_(wanted.high[0]),
        has_above_(static_cast<int>(thread) >= width_),
        has_below_(static_cast<int>(thread) + width_ < launch.plan.threads),
        shown_(&scratch->borders[0][0][thread]) {
    first_.owned = first_.rows_in(tile.owned);
  }

  [[nodiscard]] UNDERTOW_INLINE Place patch(int k) const {
    bool const owns_plane = (k >= first_.first[0]) & (k < end_plane_);
    return {launch_.problem, first_.column, {k, first_.first[1]}, owns_plane ? first_.owned : 0};
  }

  /// Calls move(items in the state, the first of them, their numbers in the half, rows that have them) for the fields.
  template <bool Electric, class R, class Move>
  static UNDERTOW_INLINE void move_fields(State<Real> const& state, Place const& place, Half& half, Move const& move) {
    move(place.template cells<R>(state.fields, field_count(scheme)), Electric ? 0 : 3, half.fields, Place::all_rows);
  }

  /// The same for the rest of a half.
  template <bool Electric, bool Layered, class R, class Move>
  static UNDERTOW_INLINE void move_memories(State<Real> const& state, Place const& place, Half& half,
                                            Move const& move) {
    unroll<Layered ? 3 : 0>([&](auto axis) {
      move(place.template memories<axis(), R>(state.memories[axis]), Electric ? 0 : 2, half.memories[axis],
           place.template rows_in_layer<axis()>());
    });
    if constexpr (Electric && K::one_pole)
      move(place.template cells<R>(state.poles, 3), 0, half.poles, Place::all_rows);
  }

  struct Load {
    template <class From, int Count>
    UNDERTOW_INLINE void operator()(From const& items, int first, Number (&numbers)[Count], unsigned /*rows*/) const {
      unroll<Count>([&](int i) { numbers[i] = items.get(first + i); });
    }
  };

  struct Store {
    unsigned owned;

    template <class To, int Count>
    UNDERTOW_INLINE void operator()(To const& items, int first, Number (&numbers)[Count], unsigned mask) const {
      items.template set<Count>(first, mask & owned, [&](int i) { return numbers[i]; });
    }
  };

  template <bool Layered>
  [[nodiscard]] UNDERTOW_INLINE Inputs read(int k) const {
    State<Real> const& state = launch_.problem.state;
    Place const place = patch(k), next = patch(k + 1);
    Inputs inputs{};
    inputs.luggage.medium = PatchMedium<K, rows, lanes>::take(place);
    move_fields<true, Real const>(state, next, inputs.next_e, Load{});
    move_fields<false, Real const>(state, place, inputs.h, Load{});
    move_memories<false, Layered, Real const>(state, place, inputs.h, Load{});
    unroll<rows>([&](int r) { inputs.luggage.first_taps[r] = read_only(place.first_tap(r)); });
    if constexpr (K::adjoint) {
      // Its memories are part of its operands, so those of E come early too.
      move_memories<true, Layered, Real const>(state, next, inputs.next_e, Load{});
      Load{}(place.sums(), 0, inputs.luggage.sums, place.owned);
      unroll<depth>([&](int level) {
        if (!launch_.steps[level].has_snapshots) return;
        auto const snapshots = patch(k - level).snapshots(launch_.steps[level]);
        unroll<3>([&](int c) { inputs.stored[level][c] = snapshots.read(launch_.problem.snapshots.fields, c); });
      });
    } else {
      move_memories<true, Layered, Real const>(state, place, inputs.e, Load{});
    }
    return inputs;
  }

  template <class Team>
  UNDERTOW_INLINE void begin(Team const& team, int k) {
    State<Real> const& state = launch_.problem.state;
    move_fields<true, Real const>(state, patch(k), e_[0], Load{});
    if constexpr (K::adjoint) move_memories<true, true, Real const>(state, patch(k), e_[0], Load{});
    unroll<depth>([&](int level) { show<false, true>(level, e_[level]); });
    team.team_barrier();
  }

  /// Without memories there are registers to read a plane ahead.
  template <class Team>
  UNDERTOW_INLINE void run_plain(Team const& team, int first, int end) {
    Inputs now = read<false>(first);
    UNDERTOW_ROLLED
    for (int k = first; k < end; ++k) {
      Inputs const next = read<false>(k + 1);
      iterate<false>(team, k, now);
      now = next;
    }
    unroll<depth>([&](int level) {
      unroll<6>([&](int i) { e_[level].memories[i / 2][i % 2] = h_[level].memories[i / 2][i % 2] = Number{}; });
    });
  }

  template <bool Layered, class Team>
  UNDERTOW_INLINE void iterate(Team const& team, int k, Inputs inputs) {
    if constexpr (!K::adjoint) {
      unroll<3>([&](int component) { inputs.e.fields[component] = e_[0].fields[component]; });
      e_[0] = inputs.e;
    }
    unroll<depth>([&](auto level) { this->template step<Layered, level()>(team, patch(k - level), inputs); });
  }

  /// Leaves in the inputs those of the next level.
  template <bool Layered, int Level, class Team>
  UNDERTOW_INLINE void step(Team const& team, Place const& place, Inputs& inputs) {
    half_step<false, Layered, Level>(team, place, inputs, inputs.h, e_[Level], inputs.next_e);
    show<true, Layered>(Level, inputs.h);
    team.team_barrier();
    half_step<true, Layered, Level>(team, place, inputs, e_[Level], inputs.h, h_[Level]);
    trade(e_[Level], inputs.next_e);
    show<false, Layered>(Level, e_[Level]);
    trade(h_[Level], inputs.h);
    if constexpr (Level + 1 < depth) {
      trade(luggage_[Level], inputs.luggage);
    } else if constexpr (K::adjoint) {
      Store{place.owned}(place.sums(), 0, inputs.luggage.sums, Place::all_rows);
    }
  }

  template <bool Electric, bool Layered, int Level, class Team>
  UNDERTOW_INLINE void half_step(Team const& team, Place const& place, Inputs& inputs, Half& own, Half const& operands,
                                 Half const& operands_beyond) {
    Luggage& luggage = inputs.luggage;
    bool const has_neighbour = Electric ? has_above_ : has_below_;
    Site<Team, Electric, Layered> site{{place, launch_.steps[Level], luggage.medium.template of<Electric>()},
                                       team,
                                       own,
                                       operands,
                                       operands_beyond,
                                       has_neighbour ? sheet<Electric>(Level)[Electric ? -width_ : width_] : Border{},
                                       luggage,
                                       inputs.stored[Level]};
    site.read_filters();
    Slopes<Number> derivatives[3];
    each_target<scheme, Electric>(
        [&](auto field, int /*item*/) { derivatives[axis_of(field())] = slopes<K, field()>(site); });
    each_target<scheme, Electric>([&](auto field, int /*item*/) {
      constexpr int component = axis_of(field());
      own.fields[component] = update<K, field()>(site, own.fields[component], derivatives[component]);
    });
    if constexpr (Level + 1 == depth) {
      Store const store{place.owned};
      move_fields<Electric, Real>(launch_.next, place, own, store);
      move_memories<Electric, Layered, Real>(launch_.next, place, own, store);
    }
  }

  template <bool Electric>
  [[nodiscard]] UNDERTOW_INLINE Border* sheet(int level) const {
    return shown_ + (2 * level + (Electric ? 1 : 0)) * Shape.threads;
  }

  /// For a half step: that of H looks ahead to a patch's first row, and that of E back to its last.
  template <bool Electric, bool Layered>
  UNDERTOW_INLINE void show(int level, Half const& operands) const {
    Border border;
    each_target<scheme, !Electric>([&](auto field, int /*item*/) {
      if constexpr (has_term(scheme, field(), 1)) {
        border.rows[term_of<field(), 1>] =
            Place::Shape::template line<1>(seen<field(), 1, Layered>(operands), Electric ? rows - 1 : 0);
      }
    });
    *sheet<Electric>(level) = border;
  }

  TeamLaunch<Real> const& launch_;
  int width_;    ///< threads in a row
  Place first_;  ///< in the first plane that the team owns
  int end_plane_;
  bool has_above_, has_below_;
  Border* shown_;

  Half e_[depth] = {};  ///< in the plane that a level takes next, before its step
  Half h_[depth] = {};  ///< in the plane that it took last, after its step
  Luggage luggage_[depth - 1] = {};
};

}  // namespace undertow
