// The GPU's schedule in 2D. A team holds the fields of a tile in its registers, and takes them through several steps.
// Tiles overlap by as much as those steps reach, and write a second state, so no team waits for another. It knows
// no physics.
//
// A warp spans the tile's width, and each thread has a few patches, one below the other. Neighbours along a row come
// from the other threads of the warp, and the rows at a warp's borders are shown in team scratch. Coefficients are
// read again at each step, from the nearest cache.
#pragma once

#include "propagators/kernels/patch_site.hpp"

namespace undertow {

template <class K, TeamShape Shape>
class HeldTile {
  static constexpr Scheme scheme = K::scheme;
  static constexpr int rows = Shape.rows, lanes = Shape.lanes, patches = Shape.patches, width = Shape.width;
  static constexpr int height = rows * patches;
  static constexpr int fields = field_count(scheme);
  using Place = Patch<K, rows, lanes>;
  using Number = typename Place::Number;
  using Row = NumberOf<Pack<typename K::Real, lanes>, K::parts>;

  static_assert(height >= K::radius && height <= 32);

 public:
  using Real = typename K::Real;

  /// Team scratch holds the rows that pass between each two warps, and then CPML memories as far as it lasts.
  using Scratch = Number;

  static constexpr int scratch_bytes(int threads) { return threads * K::lag * sizeof(Row); }

  template <class Team>
  static UNDERTOW_INLINE void run(TeamLaunch<Real> const& launch, Team const& team, Scratch* scratch) {
    TeamTile const tile(launch, team.league_rank());
    if (!overlap(tile.owned, launch.problem.stirred(tile.shot, launch.first, launch.count, K::lag))) return;
    Stowed stowed[1];
    HeldTile held(launch, tile, team.team_rank(), reinterpret_cast<Row*>(scratch), stowed[opaque(0)]);
    held.take_in();
    UNDERTOW_ROLLED
    for (int level = 0; level < launch.count; ++level) {
      if (level + 1 < launch.count) held.prefetch_snapshots(launch.steps[level + 1]);
      held.template half_step<false>(team, launch.steps[level]);
      held.template half_step<true>(team, launch.steps[level]);
    }
    held.give_back();
  }

 private:
  /// A thread's CPML memories along an axis. The gap puts the threads of a warp on different banks.
  struct Memories {
    Number patch[patches][memories_per_axis(scheme)];
    Row gap;
  };

  /// What finds no room on chip waits in the thread's own memory, which is cached.
  struct Stowed {
    Memories memories[2];
    Number poles[patches][K::tabulated && !K::one_pole ? most_held_pole_states : 1];
  };

  /// The field that the half step differentiates along an axis.
  static constexpr Field operand_along(int axis, bool electric) {
    auto target = electric ? Field::e0 : Field::h0;
    while (!has_term(scheme, target, axis)) target = static_cast<Field>(static_cast<int>(target) + 1);
    return operand_of(target, axis);
  }

  template <bool Electric>
  struct Site : PatchSite<K, rows, lanes, Electric> {
    template <int Axis>
    using Operand = Reached<K, typename Place::Shape, Number, Axis, Electric>;

    HeldTile& held;
    int index;
    Operand<0> along;
    Operand<2> across;

    template <Field F, int Axis, int Offset>
    [[nodiscard]] UNDERTOW_INLINE Number operand() const {
      if constexpr (Axis == 0) {
        return along.template shifted<Offset>();
      } else {
        return across.template shifted<Offset>();
      }
    }

    template <int Axis>
    [[nodiscard]] UNDERTOW_INLINE bool in_layer() const {
      return held.template in_layer<Axis>(index);
    }

    template <Field F, int Axis>
    [[nodiscard]] UNDERTOW_INLINE Number memory() const {
      return held.template memory<F, Axis>(index);
    }

    template <Field F, int Axis>
    UNDERTOW_INLINE void set_memory(Number const& value) {
      held.template memory<F, Axis>(index) = value;
    }

    [[nodiscard]] UNDERTOW_INLINE bool has_poles() const { return pole_states<K>(this->problem.medium) > 0; }

    template <Field F>
    [[nodiscard]] UNDERTOW_INLINE PoleStates<Number> poles() const {
      constexpr int component = field_index(scheme, F);
      return {held.poles(index) + component * pole_states<K>(this->problem.medium)};
    }

    template <Field F, int Item>
    UNDERTOW_INLINE void add_to_sum(Number const& share) {
      held.sums_[index][Item] = held.sums_[index][Item] + share;
    }

    template <Field F>
    [[nodiscard]] UNDERTOW_INLINE Number stored_field() const {
      return held.stored_[index];
    }

    [[nodiscard]] UNDERTOW_INLINE bool has_taps() const { return rows_of(held.tapped_, index) != 0; }

    template <Field F, TapRole Role>
    [[nodiscard]] UNDERTOW_INLINE Number tapped() const {
      return gather(taps_in(held.tapped_), F, Role);
    }

    template <Field F, class... Divisor>
    UNDERTOW_INLINE void report(Number const& value, Divisor const&... divisor) const {
      report_to(taps_in(held.tapped_ & held.owned_), F, value, divisor...);
    }

    [[nodiscard]] UNDERTOW_INLINE auto taps_in(unsigned mask) const {
      return this->taps(rows_of(mask, index), [&](int r) { return read_only(this->patch_.first_tap(r)); });
    }
  };

  UNDERTOW_INLINE HeldTile(TeamLaunch<Real> const& launch, TeamTile const& tile, unsigned thread, Row* scratch,
                           Stowed& stowed)
      : launch_(launch),
        column_(launch.problem, tile.shot, tile.start[2] + thread % width * lanes),
        first_row_(tile.start[0] + thread / width * height),
        in_warp_(thread % width),
        has_above_(thread >= width),
        has_below_(static_cast<int>(thread) + width < launch.plan.threads),
        above_(scratch + thread / width * K::lag * width + thread % width),
        stowed_(stowed) {
    unroll<patches>([&](int i) {
      owned_ |= patch(i).rows_in(tile.owned) << i * rows;
      layered_[0] |= patch(i).template rows_in_layer<0>() << i * rows;
      layered_[1] |= patch(i).template rows_in_layer<2>() << i * rows;
    });

    // The layers in units of threads: along a row, and in warps across the rows.
    auto const threads_in_layer = [&](int axis, int cells_each) {
      Layer const layer = launch.problem.layers[axis];
      int const low = layer.low_end - tile.start[axis], high = layer.high_begin - tile.start[axis];
      int const low_end = low > 0 ? ceil_div(low, cells_each) : 0;
      return Layer{low_end, high > low_end * cells_each ? high / cells_each : low_end};
    };
    Layer const in_row = threads_in_layer(2, lanes), in_warps = threads_in_layer(0, height);
    int const warp = thread / width, warps = launch.plan.threads / width;
    int const places[2] = {warps * in_row.rank(width) + in_warps.rank(warp) * width + static_cast<int>(thread % width),
                           warp * in_row.rank(width) + in_row.rank(thread % width)};
    auto* const room = reinterpret_cast<Memories*>(scratch + launch.plan.threads * K::lag);
    int const fitting = (launch.plan.scratch_bytes - scratch_bytes(launch.plan.threads)) / sizeof(Memories);
    unroll<2>(
        [&](int side) { memories_[side] = places[side] < fitting ? room + places[side] : stowed.memories + side; });
  }

  static UNDERTOW_INLINE unsigned rows_of(unsigned mask, int index) {
    return mask >> index * rows & ((1U << rows) - 1);
  }

  [[nodiscard]] UNDERTOW_INLINE Place patch(int index) const {
    return {launch_.problem, column_, {first_row_ + index * rows, 0}, rows_of(owned_, index)};
  }

  template <int Axis>
  [[nodiscard]] UNDERTOW_INLINE bool in_layer(int index) const {
    return rows_of(layered_[Axis / 2], index) != 0;
  }

  template <Field F, int Axis>
  [[nodiscard]] UNDERTOW_INLINE Number& memory(int index) const {
    constexpr int item = memory_index(scheme, F, Axis);
    return memories_[Axis / 2]->patch[index][item];
  }

  [[nodiscard]] UNDERTOW_INLINE int pole_items() const {
    return K::tabulated ? electric_count(scheme) * pole_states<K>(launch_.problem.medium) : 0;
  }

  [[nodiscard]] UNDERTOW_INLINE Number* poles(int index) {
    if constexpr (K::one_pole) {
      return one_pole_[index];
    } else {
      return stowed_.poles[index];
    }
  }

  template <class Body>
  UNDERTOW_INLINE void each_pole_item(Body const& body) const {
    if constexpr (K::one_pole) {
      unroll<electric_count(scheme)>(body);
    } else {
      UNDERTOW_ROLLED
      for (int item = 0; item < pole_items(); ++item) body(item);
    }
  }

  /// Reads an item of all patches before it stows any, so that the reads are under way together.
  template <int Count, class Read, class Target>
  static UNDERTOW_INLINE void stow(Read const& read, Target const& target) {
    Number numbers[patches][Count];
    unroll<patches * Count>([&](int n) { numbers[n / Count][n % Count] = read(n / Count, n % Count); });
    unroll<patches * Count>([&](int n) { target(n / Count)[n % Count] = numbers[n / Count][n % Count]; });
  }

  UNDERTOW_INLINE void take_in() {
    State<Real> const& state = launch_.problem.state;
    prefetch_snapshots(launch_.steps[0]);
    unroll<2>([&](auto side) {
      constexpr int axis = 2 * side();
      if (layered_[side] == 0) return;
      stow<memories_per_axis(scheme)>(
          [&](int i, int item) { return patch(i).template memories<axis, Real const>(state.memories[axis]).get(item); },
          [&](int i) { return memories_[axis / 2]->patch[i]; });
    });
    each_pole_item([&](int item) {
      stow<1>([&](int i,
                  int /*first*/) { return patch(i).template cells<Real const>(state.poles, pole_items()).get(item); },
              [&](int i) { return poles(i) + item; });
    });
    int first_taps[height];
    unroll<patches>([&](int i) {
      Place const place = patch(i);
      unroll<fields>(
          [&](int item) { fields_[i][item] = place.template cells<Real const>(state.fields, fields).get(item); });
      unroll<rows>([&](int r) { first_taps[i * rows + r] = read_only(place.first_tap(r)); });
      if constexpr (K::tabulated) {
        media_[i] = PatchMedium<K, rows, lanes>::take(place);
      } else {
        place.prefetch_medium();
      }
    });
    if (has_sums()) {
      unroll<patches * sum_items>(
          [&](int n) { sums_[n / sum_items][n % sum_items] = patch(n / sum_items).sums().get(n % sum_items); });
    }
    unroll<height>([&](int r) { tapped_ |= first_taps[r] != 0 ? 1U << r : 0; });
  }

  UNDERTOW_INLINE void give_back() {
    if (owned_ == 0) return;
    forget_addresses();
    State<Real> const& next = launch_.next;
    unroll<patches>([&](int i) {
      Place const place = patch(i);
      place.cells(next.fields, fields).template set<fields>(0, place.owned, [&](int item) { return fields_[i][item]; });
      if (!has_sums()) return;
      place.sums().template set<sum_items>(0, place.owned, [&](int item) { return sums_[i][item]; });
    });
    unroll<2 * patches>([&](auto n) {
      constexpr int side = n() / patches, i = n() % patches;
      unsigned const mask = rows_of(layered_[side] & owned_, i);
      if (mask == 0) return;
      auto const memories = patch(i).template memories<2 * side>(next.memories[2 * side]);
      memories.template set<memories_per_axis(scheme)>(0, mask,
                                                       [&](int item) { return memories_[side]->patch[i][item]; });
    });
    each_pole_item([&](int item) {
      unroll<patches>([&](int i) {
        patch(i).cells(next.poles, pole_items()).template set<1>(item, rows_of(owned_, i), [&](int /*first*/) {
          return poles(i)[item];
        });
      });
    });
  }

  [[nodiscard]] UNDERTOW_INLINE bool has_sums() const { return K::adjoint && launch_.problem.snapshots.active; }

  /// Addresses are cheaper to compute again than to keep.
  UNDERTOW_INLINE void forget_addresses() { first_row_ = opaque(first_row_); }

  UNDERTOW_INLINE void prefetch_snapshots(Step const& step) {
    if ((!K::adjoint && K::pass != Pass::scattered) || !step.has_snapshots) return;
    if (K::adjoint && owned_ == 0) return;
    forget_addresses();
    each_target<scheme, true>([&](auto field, int /*item*/) {
      unroll<patches>([&](int i) { patch(i).snapshots(step).prefetch(launch_.problem.snapshots, axis_of(field())); });
    });
  }

  /// The operand of the half step in a patch.
  template <int Axis, bool Electric>
  [[nodiscard]] UNDERTOW_INLINE Number seen(int index) const {
    constexpr Field source = operand_along(Axis, Electric);
    constexpr int item = field_index(scheme, source);
    if constexpr (K::adjoint) {
      return fields_[index][item] + (in_layer<Axis>(index) ? memory<source, Axis>(index) : Number{});
    } else {
      return fields_[index][item];
    }
  }

  /// The slot of a row that passes between two warps, counted from the first of the lower one. A warp writes to the
  /// slots that it has just read, so one barrier in each half step is enough.
  template <bool Electric>
  static constexpr int slot(int row) {
    return Electric ? K::radius + row : K::radius - 1 - row;
  }

  /// Row `Index` of the operand along axis 0, counted from the thread's first.
  template <bool Electric, int Index>
  [[nodiscard]] UNDERTOW_INLINE Row seen_row() const {
    if constexpr (Index < 0) {
      return has_above_ ? above_[slot<Electric>(Index) * width] : Row{};
    } else if constexpr (Index >= height) {
      return has_below_ ? above_[(K::lag + slot<Electric>(Index - height)) * width] : Row{};
    } else {
      return Place::Shape::template line<0>(seen<0, Electric>(Index / rows), Index % rows);
    }
  }

  template <bool Electric, class Team>
  UNDERTOW_INLINE void half_step(Team const& team, Step const& step) {
    forget_addresses();
    constexpr int first_rows = Electric ? K::radius - 1 : K::radius;
    unroll<K::lag>([&](auto i) {
      if constexpr (i() < first_rows) {
        above_[slot<Electric>(i) * width] = this->template seen_row<Electric, i()>();
      } else if (has_below_) {
        above_[(K::lag + slot<Electric>(i - K::lag)) * width] =
            this->template seen_row<Electric, height - K::lag + i()>();
      }
    });
    if constexpr (K::adjoint && Electric) {
      static_assert(scheme == Scheme::tm);
      // These arrive while the team meets.
      unroll<patches>([&](int i) { stored_[i] = Number{}; });
      if (step.has_snapshots && owned_ != 0)
        unroll<patches>(
            [&](int i) { stored_[i] = patch(i).snapshots(step).read(launch_.problem.snapshots.fields, 1); });
    }
    team.team_barrier();
    unroll<patches>([&](auto i) { this->template advance<Electric, i()>(team, step); });
  }

  template <bool Electric, int Index, class Team>
  UNDERTOW_INLINE void advance(Team const& team, Step const& step) {
    using Here = Site<Electric>;
    Place const place = patch(Index);
    auto const sample = K::tabulated ? media_[Index].template of<Electric>() : Here::MediumSample::take(place);
    Here site{
        {place, step, sample, sample.materials(place)},
        *this,
        Index,
        {seen<0, Electric>(Index), [&](auto i) { return this->template seen_row<Electric, Index * rows + i()>(); }},
        Here::template Operand<2>::across(team, seen<2, Electric>(Index),
                                          [&](int distance) { return in_warp_ + distance < unsigned{width}; })};
    each_target<scheme, Electric>([&](auto field, int item) {
      fields_[Index][item] = update<K, field()>(site, fields_[Index][item], slopes<K, field()>(site));
    });
  }

  TeamLaunch<Real> const& launch_;
  Column<K> column_;
  int first_row_;
  unsigned in_warp_;
  bool has_above_, has_below_;
  Row* above_;                  ///< the slots between this warp and the one before it
  Memories* memories_[2] = {};  ///< along axes 0 and 2
  Stowed& stowed_;
  unsigned owned_ = 0, tapped_ = 0, layered_[2] = {};  ///< a bit for each row
  Number fields_[patches][fields], one_pole_[patches][electric_count(scheme)];
  PatchMedium<K, rows, lanes> media_[patches] = {};  ///< the entries of a table
  Number sums_[patches][sum_items] = {}, stored_[patches] = {};
};

}  // namespace undertow
