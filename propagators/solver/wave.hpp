// The fields of a batch of shots, with or without their tangent along a direction.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include "propagators/halos.hpp"
#include "propagators/solver/antennas.hpp"
#include "propagators/solver/rounds.hpp"

namespace undertow {

/// What all waves of a call travel in.
template <class Real, int Block>
struct LaidGround {
  Pass pass;
  Medium<Real> medium;
  Slice<Real, Block> scatterers;  ///< see LayScatterers; absent without a direction
  bool scatters_magnetic;
  Medium<Real> dual;  ///< in their place, where a kernel can carry the tangent along
};

/// What a wave is told of its run. By default, only that its fields may be read anywhere.
template <class Space, class Real>
struct Course {
  /// If given, cells count only as far as these can hear from them, or a wave from these can meet them in time.
  Antennas<Space, Real> const* ends = nullptr;
  bool has_every_cell = false;  ///< even those that it cannot have reached must be visited
  bool goes_back = false;       ///< its state will be replaced by earlier ones
  int visited_items = 0;        ///< the reals of a cell that visits touch in a step; 0 without any
};

/// Adds to some fields of the tangent what the background's last step scattered. The share of the background's new
/// values in the next step is left pending.
template <class Real, int Block>
struct Scatter {
  Slice<Real, Block> tangent, pending, background, on_new, on_old;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Spot const& at, int item) const {
    Real const value = background(at, item);
    tangent(at, item) += on_new.shared(at, item) * value + pending(at, item);
    pending(at, item) = on_old.shared(at, item) * value;
  }
};

template <class Real, int Block>
struct ScatterPole {
  Slice<Real, Block> pending, states, on_pole;
  int poles;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Spot const& at, int item) const {
    pending(at, item) += on_pole.shared(at, item * poles) * states(at, item * poles);
  }
};

/// A kernel's taps would read the tangent before the scattered field is added.
template <class Real>
struct ReadPoints {
  Real const* fields;
  std::int64_t const* offsets;
  Real* series;
  std::int64_t length;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const { series[i * length] = fields[offsets[i]]; }
};

template <class Schedule>
class Wave {
 public:
  using Space = typename Schedule::Space;
  using Real = typename Schedule::Real;
  static constexpr int block = Schedule::block;
  using Memory = std::array<Workspace<typename Space::memory_space>, 2>;
  using Array = Slice<Real, block>;

  /// Part 0 is the background, and part 1 its tangent.
  Wave(Space const& space, Memory& memory, Survey const& survey, Slab const& slab,
       LaidGround<Real, block> const& ground, Sense sense, int parts)
      : ground_(ground),
        sense_(sense),
        length_(survey.steps + 1),
        parts_(parts),
        is_whole_(slab.is_whole()),
        is_dual_(parts == 2 && ground.dual.coefficients != nullptr) {
    for (int n = 0; n < (is_dual_ ? 1 : parts); ++n) {
      Executor<Space> const executor{space, memory[n]};
      steppers_.push_back({Propagator<Schedule>(executor, slab.grid, pass()),
                           std::make_unique<Halos<Schedule>>(executor, slab, parts == 1)});
    }
  }

  /// Begins with the fields at zero. Null signals are silent, and without `outputs` nothing is recorded.
  void start(ShotRange shots, Antennas<Space, Real> const& inputs, std::array<Real const*, 2> const& signals,
             Antennas<Space, Real> const* outputs, Course<Space, Real> const& course) {
    shots_ = shots;
    time_ = 0;
    outputs_ = outputs;
    read_ = outputs != nullptr ? outputs->points(shots) : std::vector<Point>();
    bool const is_3d = has_axis(background().scheme(), 1);  // where pieces pay even without visits
    bool const in_rounds = !is_gpu<Space> && is_whole_ && (course.visited_items > 0 || scatters() || is_3d);

    std::vector<Point> const driven = inputs.points(shots);
    std::vector<Tie<Real>> ties[2];
    for (int part = 0; part < parts_; ++part) {
      int const n = is_dual_ ? 0 : part, number = is_dual_ ? part : 0;
      std::string const name = std::to_string(part);
      if (signals[part] != nullptr || number == 1) {
        Real* const series = executor(n).template zeros<Real>("inputs_" + name, driven.size() * length_);
        if (signals[part] != nullptr) inputs.spread(shots, sense_, signals[part], series);
        if (number == 1) inputs.spread_change(shots, sense_, signals[0], series);
        tie(driven, TapRole::add, number, series, ties[n]);
      }
      readings_[part] = executor(n).template zeros<Real>("outputs_" + name, read_.size() * length_);
      if (n == 0) tie(read_, TapRole::read, number, readings_[part], ties[n]);
    }
    for (int n = 0; n < std::ssize(steppers_); ++n) {
      Propagator<Schedule>& propagator = steppers_[n].propagator;
      propagator.start(shots.count, is_dual_ ? ground_.dual : ground_.medium);
      propagator.set_taps(ties[n]);
      // Only rounds find the quiet cells by the time, and not by the steps that were taken.
      if (is_whole_ && !course.has_every_cell && (in_rounds || !course.goes_back))
        skip_quiet_cells(propagator, driven, course.ends);
      if (n == 1) start_scattering();
      steppers_[n].halos->start(propagator, ties[n], {n == 1 ? pending_.data : nullptr, layout(), pending_.items});
    }
    rounds_.reset();
    if (in_rounds) start_rounds(course.visited_items);
  }

  void advance(int steps) {
    advance(
        steps, [](int /*time*/) { return false; }, [](auto const& /*places*/, int /*time*/) {});
  }

  /// Calls visit(places, time) after each step to a time that is_due(). The places of a time add up to all cells that
  /// count.
  template <class IsDue, class Visit>
  void advance(int steps, IsDue const& is_due, Visit const& visit) {
    int const end = time_ + steps;
    if constexpr (!is_gpu<Space>) {
      if (rounds_) {
        rounds_->run(time_, steps, [&](typename Rounds<Schedule>::Level const& level, int step) {
          Piece<block> const& piece = level;
          take_step(piece, step, [&](int n) { level.step(n); });
          if (is_due(step + 1)) visit(piece, step + 1);
        });
        time_ = end;
      }
    }
    while (time_ < end) {
      int count = 1;
      while (!scatters() && time_ + count < end && !is_due(time_ + count)) ++count;
      take_step(everywhere(), time_, [&](int n) {
        steppers_[n].halos->advance(steppers_[n].propagator, time_, count, static_cast<int>(length_));
      });
      time_ += count;
      if (is_due(time_)) visit(everywhere(), time_);
    }
  }

  /// The same, for the present time.
  template <class Visit>
  void visit_now(Visit const& visit) {
    if constexpr (!is_gpu<Space>) {
      if (rounds_) {
        return rounds_->run(time_ - 1, 1, [&](Piece<block> const& piece, int /*step*/) { visit(piece, time_); });
      }
    }
    visit(everywhere(), time_);
  }

  /// Once all steps are taken.
  void collect(int part, Real* signals) const { outputs_->collect(shots_, sense_, readings_[part], signals); }

  /// All that the later steps depend on, but for time().
  [[nodiscard]] std::vector<std::span<Real>> state() const {
    std::vector<std::span<Real>> pieces;
    auto const add = [&](Blocked<Real, block> const& array) {
      if (array.data == nullptr) return;
      pieces.emplace_back(array.data, Geometry::blocks(array.layout, shots_.count) * array.items * block);
    };
    for (Stepper const& stepper : steppers_) {
      add(stepper.propagator.fields());
      add(stepper.propagator.poles());
      for (int axis = 0; axis < 3; ++axis) add(stepper.propagator.memories(axis));
    }
    add({pending_.data, layout(), pending_.items});
    return pieces;
  }

  /// Once the state has been replaced by that of this time.
  void set_time(int time) {
    time_ = time;
    for (Stepper const& stepper : steppers_) stepper.halos->expire();
  }

  [[nodiscard]] int time() const { return time_; }
  [[nodiscard]] int parts() const { return parts_; }
  [[nodiscard]] Propagator<Schedule> const& background() const { return steppers_[0].propagator; }
  [[nodiscard]] Array poles(int part) const { return slice_of(steppers_[part].propagator.poles()); }

  /// Of a dual wave, only the first item, which is E.
  [[nodiscard]] Array fields(int part) const {
    return is_dual_ ? slice_of(background().fields()).from(part) : slice_of(steppers_[part].propagator.fields());
  }

 private:
  struct Stepper {
    Propagator<Schedule> propagator;
    std::unique_ptr<Halos<Schedule>> halos;
  };

  /// A gradient meets the fields on both sides of a step of this wave with those of two times of the other.
  static constexpr int overtime = 2, forward_lead = 3;

  [[nodiscard]] Pass pass() const { return is_dual_ ? Pass::tangent : ground_.pass; }
  [[nodiscard]] bool scatters() const { return steppers_.size() == 2; }
  [[nodiscard]] Executor<Space> const& executor(int n) const { return steppers_[n].propagator.executor(); }
  [[nodiscard]] Layout const& layout() const { return background().problem().layout; }
  [[nodiscard]] Everywhere<Space, block> everywhere() const {
    return {executor(0), layout(), background().geometry().box(), shots_.count};
  }

  void tie(std::vector<Point> const& points, TapRole role, int part, Real* series, std::vector<Tie<Real>>& ties) const {
    for (std::size_t i = 0; i < points.size(); ++i) ties.push_back({points[i], role, part, series + i * length_, 1});
  }

  void skip_quiet_cells(Propagator<Schedule>& propagator, std::vector<Point> const& driven,
                        Antennas<Space, Real> const* ends) const {
    std::vector<Tie<Real>> ties;
    auto const add = [&](std::vector<Point> const& points, TapRole role) {
      for (Point const& point : points) ties.push_back({point, role, 0, nullptr, 0});
    };
    add(driven, TapRole::add);
    if (ends == nullptr) return propagator.skip_quiet_cells(ties, std::nullopt);
    add(ends->points(shots_), TapRole::read);
    propagator.skip_quiet_cells(ties, static_cast<int>(length_) - 1 + overtime);
  }

  void start_scattering() {
    Scheme const scheme = background().scheme();
    int const items = field_count(scheme);
    pending_ = {executor(1).template zeros<Real>("pending", Geometry::blocks(layout(), shots_.count) * items * block),
                items};
    std::vector<std::int64_t> offsets;
    for (auto const& [shot, field, cell] : read_) {
      std::int64_t const own = layout().block(shot, cell[0], cell[1]) + cell[2] / block;
      offsets.push_back((own * items + field_index(scheme, field)) * block + cell[2] % block);
    }
    read_offsets_ = executor(1).copy_of("read_offsets", offsets);
  }

  void start_rounds(int items) {
    if constexpr (!is_gpu<Space>) {
      std::vector<Propagator<Schedule> const*> propagators;
      for (Stepper const& stepper : steppers_) {
        propagators.push_back(&stepper.propagator);
        items += stepper.propagator.fields().items + stepper.propagator.poles().items + 1;  // 1: the CPML
      }
      items += medium_items(background().scheme(), pass(), ground_.medium.real_poles);
      if (scatters()) items += 3 * (ground_.scatters_magnetic ? pending_.items : electric_count(background().scheme()));
      rounds_ =
          std::make_unique<Rounds<Schedule>>(propagators, pass(), items, sense_ == Sense::forward ? forward_lead : 0);
    }
  }

  /// H keeps its value through the step but for what it gains, so its share can be added beforehand.
  template <class Places, class Step>
  void take_step(Places const& places, int step, Step const& step_one) const {
    step_one(0);
    if (!scatters()) return;
    int const electric = electric_count(background().scheme());
    if (ground_.scatters_magnetic) scatter(places, Kind::magnetic, electric, pending_.items);
    step_one(1);
    scatter(places, Kind::electric, 0, electric);
    for (int pole = 0; pole < ground_.medium.real_poles; ++pole) {
      places.for_each_spot(
          "solver::scatter_pole", Kind::electric, electric,
          ScatterPole<Real, block>{pending_, poles(0).from(pole), ground_.scatterers.from(2 * pending_.items + pole),
                                   ground_.medium.real_poles});
    }
    places.for_each_point("solver::read_tangent", read_,
                          ReadPoints<Real>{fields(1).data, read_offsets_, readings_[1] + step, length_});
  }

  template <class Places>
  void scatter(Places const& places, Kind kind, int first, int end) const {
    places.for_each_spot(
        "solver::scatter", kind, end - first,
        Scatter<Real, block>{fields(1).from(first), pending_.from(first), fields(0).from(first),
                             ground_.scatterers.from(first), ground_.scatterers.from(pending_.items + first)});
  }

  LaidGround<Real, block> ground_;
  Sense sense_;
  std::int64_t length_;
  int parts_;
  bool is_whole_, is_dual_;
  std::vector<Stepper> steppers_;
  std::unique_ptr<Rounds<Schedule>> rounds_;
  ShotRange shots_;
  int time_ = 0;
  Antennas<Space, Real> const* outputs_ = nullptr;
  std::vector<Point> read_;
  Real* readings_[2] = {};
  Array pending_;
  std::int64_t const* read_offsets_ = nullptr;
};

}  // namespace undertow
