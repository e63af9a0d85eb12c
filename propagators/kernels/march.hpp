// The GPU's schedule in 3D, for forward passes at order 2. A team marches a tile along axis 0, and takes each plane
// through two steps, its levels, on the way: while level 0 is at plane k, level 1 is at plane k - 1. Tiles overlap and
// write a second state, so no team waits for another. It knows no physics.
//
// A thread has one pack of a row. Neighbours along the march are in registers, those along the row come from the other
// threads of the warp, and the rows on either side are shown in team scratch.
#pragma once

#include "propagators/kernels/patch_site.hpp"

namespace undertow {

template <class K, TeamShape Shape>
class March {
  static constexpr Scheme scheme = K::scheme;
  static constexpr int lanes = Shape.lanes, depth = march_depth;
  using Place = Patch<K, 1, lanes>;
  using Number = typename Place::Number;

  static_assert(K::radius == 1 && !K::adjoint && Shape.rows == 1);
  static_assert(depth >= 2, "a level's barrier also guards the scratch of the other levels");

  /// The two components that are differentiated along axis 1.
  struct Border {
    Number components[2];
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
    int const plain_begin = meets_layer(1) || meets_layer(2) ? end : problem.layers[0].low_end + depth - 1;
    int const plain_end = problem.layers[0].high_begin < end ? problem.layers[0].high_begin : end;

    March march(launch, tile, wanted, team.team_rank(), scratch);
    int k = wanted.low[0] > depth ? wanted.low[0] - depth : 0;
    march.begin(team, k);
    UNDERTOW_ROLLED
    while (k < end) {
      if (k >= plain_begin && k < plain_end) {
        march.run_plain(team, k, plain_end);
        k = plain_end;
      } else {
        InLayers in_layers;
        march.iterate(team, k, march.template read<true>(k), in_layers);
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
    PatchMedium<K, 1, lanes> medium;
    int first_tap;

    /// Changes nothing, but is a first use of what was read ahead. Without one, the compiler copies a table's entry as
    /// soon as it has asked for it, and so waits.
    UNDERTOW_INLINE void take_in() {
      if constexpr (K::tabulated) {
        first_tap = first_tap > 0 ? first_tap : 0;
        std::uint32_t const entry = medium.electric.rows[0].entry, most = ~std::uint32_t{1};
        medium.electric.rows[0].entry = medium.magnetic.rows[0].entry = entry < most ? entry : most;
      }
    }
  };

  /// What the iteration at plane k reads from memory. The fields of E are read a plane ahead, since H needs them.
  struct Inputs {
    Half h, e, next_e;
    Luggage luggage;
  };

  template <bool Electric>
  using MediumSample = PatchSample<K, 1, lanes, Electric>;

  /// Here every term is filtered without a test, since outside its layer a filter changes nothing.
  struct InLayers {
    static constexpr bool has_memories = true;

    template <bool Electric>
    [[nodiscard]] static UNDERTOW_INLINE auto materials(MediumSample<Electric> const& sample, Place const& place) {
      return sample.materials(place);
    }
  };

  /// Here there are registers to read a plane ahead. A read from a table would wait for those reads, so its entry is
  /// held for as long as the medium does not change.
  struct BetweenLayers {
    static constexpr bool has_memories = false;
    std::uint32_t entries[2] = {};
    typename MediumSample<true>::Materials held[2] = {};

    template <bool Electric>
    [[nodiscard]] UNDERTOW_INLINE auto materials(MediumSample<Electric> const& sample, Place const& place) {
      if constexpr (K::tabulated) {
        if (sample.rows[0].entry != entries[Electric]) {
          entries[Electric] = sample.rows[0].entry;
          auto const read = sample.materials(place);
          // Adding zero ends the reads here. Left open, they would make each later use wait for newer reads as well.
          unroll<3>([&](int c) { held[Electric].of[c] = {read.of[c].decay + Real{}, read.of[c].gain + Real{}}; });
        }
        return held[Electric];
      } else {
        return sample.materials(place);
      }
    }
  };

  template <Field F, int Axis>
  static constexpr int term_of = memory_index(scheme, F, Axis) % 2;

  template <class Team, bool Electric, bool Layered>
  struct Site : PatchSite<K, 1, lanes, Electric> {
    Team const& team;
    Half& own;
    Half const &operands, &operands_beyond;  ///< in this plane, and in the next for H or the last for E
    Border border;
    int first_tap;
    Filter<Pack<Real, lanes>> filters[3] = {};

    UNDERTOW_INLINE void read_filters() {
      unroll<Layered ? 3 : 0>([&](auto axis) {
        filters[axis] = PatchSite<K, 1, lanes, Electric>::template filter<(Electric ? Field::e0 : Field::h0), axis()>();
      });
    }

    template <Field F, int Axis>
    [[nodiscard]] UNDERTOW_INLINE auto filter() const {
      return filters[Axis];
    }

    template <Field F, int Axis, int Offset>
    [[nodiscard]] UNDERTOW_INLINE Number operand() const {
      constexpr Field source = operand_of(F, Axis);
      constexpr int component = axis_of(source);
      if constexpr (Offset == 0) {
        return operands.fields[component];
      } else if constexpr (Axis == 0) {
        return operands_beyond.fields[component];
      } else if constexpr (Axis == 1) {
        return border.components[term_of<source, 1>];
      } else {
        using Operand = Reached<K, typename Place::Shape, Number, 2, Electric>;
        // The ends of a row are in the halo or beyond the grid, where any finite number will do.
        return Operand::across(team, operands.fields[component], [](int /*distance*/) { return true; })
            .template shifted<Offset>();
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
    [[nodiscard]] UNDERTOW_INLINE PoleStates<Number> poles() const {
      return {own.poles + axis_of(F)};
    }

    [[nodiscard]] UNDERTOW_INLINE bool has_taps() const { return first_tap != 0; }

    template <Field F, TapRole Role>
    [[nodiscard]] UNDERTOW_INLINE Number tapped() const {
      return gather(taps_in(Place::all_rows), F, Role);
    }

    template <Field F>
    UNDERTOW_INLINE void report(Number const& value) const {
      report_to(taps_in(this->patch_.owned), F, value);
    }

    [[nodiscard]] UNDERTOW_INLINE auto taps_in(unsigned mask) const {
      return this->taps(mask, [&](int /*row*/) { return first_tap; });
    }
  };

  UNDERTOW_INLINE March(TeamLaunch<Real> const& launch, TeamTile const& tile, Box const& wanted, unsigned thread,
                        Scratch* scratch)
      : launch_(launch),
        width_(launch.plan.axes[2].size / lanes),
        first_{launch.problem,
               Column<K>(launch.problem, tile.shot, tile.start[2] + thread % width_ * lanes),
               {wanted.low[0], tile.start[1] + static_cast<int>(thread / width_)},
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
    Place const place = patch(k);
    Inputs inputs{};
    inputs.luggage = {PatchMedium<K, 1, lanes>::take(place), read_only(place.first_tap(0))};
    if constexpr (Layered && K::tabulated) patch(k + 2).prefetch_medium();
    move_fields<true, Real const>(state, patch(k + 1), inputs.next_e, Load{});
    move_fields<false, Real const>(state, place, inputs.h, Load{});
    move_memories<false, Layered, Real const>(state, place, inputs.h, Load{});
    move_memories<true, Layered, Real const>(state, place, inputs.e, Load{});
    return inputs;
  }

  template <class Team>
  UNDERTOW_INLINE void begin(Team const& team, int k) {
    move_fields<true, Real const>(launch_.problem.state, patch(k), e_[0], Load{});
    unroll<depth>([&](int level) { show<false>(level, e_[level]); });
    team.team_barrier();
  }

  template <class Team>
  UNDERTOW_INLINE void run_plain(Team const& team, int first, int end) {
    BetweenLayers between_layers;
    Inputs now = read<false>(first);
    UNDERTOW_ROLLED
    for (int k = first; k < end; ++k) {
      Inputs const next = read<false>(k + 1);
      iterate(team, k, now, between_layers);
      now = next;
      now.luggage.take_in();
    }
    // They are zero already, but the compiler would keep them through the loop.
    unroll<depth>([&](int level) {
      unroll<6>([&](int i) { e_[level].memories[i / 2][i % 2] = h_[level].memories[i / 2][i % 2] = Number{}; });
    });
  }

  /// Each level leaves in the inputs those of the next.
  template <class Team, class Region>
  UNDERTOW_INLINE void iterate(Team const& team, int k, Inputs inputs, Region& region) {
    unroll<3>([&](int component) { inputs.e.fields[component] = e_[0].fields[component]; });
    e_[0] = inputs.e;
    unroll<depth>([&](auto level) {
      constexpr int l = decltype(level)::value;
      Place const place = patch(k - l);
      this->template half_step<false, l>(team, place, region, inputs.luggage, inputs.h, e_[l], inputs.next_e);
      show<true>(l, inputs.h);
      team.team_barrier();
      this->template half_step<true, l>(team, place, region, inputs.luggage, e_[l], inputs.h, h_[l]);
      trade(e_[l], inputs.next_e);
      show<false>(l, e_[l]);
      trade(h_[l], inputs.h);
      trade(luggage_[l], inputs.luggage);
    });
  }

  template <bool Electric, int Level, class Team, class Region>
  UNDERTOW_INLINE void half_step(Team const& team, Place const& place, Region& region, Luggage const& luggage,
                                 Half& own, Half const& operands, Half const& operands_beyond) {
    auto const sample = luggage.medium.template of<Electric>();
    bool const has_neighbour = Electric ? has_above_ : has_below_;
    Site<Team, Electric, Region::has_memories> site{
        {place, launch_.steps[Level], sample, region.materials(sample, place)},
        team,
        own,
        operands,
        operands_beyond,
        has_neighbour ? sheet<Electric>(Level)[Electric ? -width_ : width_] : Border{},
        luggage.first_tap};
    site.read_filters();
    Slopes<Number> derivatives[3];
    each_target<scheme, Electric>(
        [&](auto field, int /*item*/) { derivatives[axis_of(field())] = slopes<K, field()>(site); });
    each_target<scheme, Electric>([&](auto field, int /*item*/) {
      constexpr int component = axis_of(field());
      own.fields[component] = update<K, field()>(site, own.fields[component], derivatives[component]);
    });
    if constexpr (Level + 1 == depth) {
      move_fields<Electric, Real>(launch_.next, place, own, Store{place.owned});
      move_memories<Electric, Region::has_memories, Real>(launch_.next, place, own, Store{place.owned});
    }
  }

  template <bool Electric>
  [[nodiscard]] UNDERTOW_INLINE Border* sheet(int level) const {
    return shown_ + (2 * level + (Electric ? 1 : 0)) * Shape.threads;
  }

  /// The operands of the half step of E or of H.
  template <bool Electric>
  UNDERTOW_INLINE void show(int level, Half const& operands) const {
    *sheet<Electric>(level) = {{operands.fields[0], operands.fields[2]}};
  }

  TeamLaunch<Real> const& launch_;
  int width_;    ///< threads in a row
  Place first_;  ///< in the first plane that the team owns
  int end_plane_;
  bool has_above_, has_below_;
  Border* shown_;

  Half e_[depth] = {};  ///< in the plane that a level takes next, before its step
  Half h_[depth] = {};  ///< in the plane that it took last, after its step
  Luggage luggage_[depth] = {};
};

}  // namespace undertow
