// The fields of a batch of shots, with or without their tangent along a direction.
#pragma once

#include <memory>
#include <span>

#include "propagators/halos.hpp"
#include "propagators/solver/antennas.hpp"
#include "propagators/solver/blocks.hpp"

namespace undertow {

/// What all waves of a call travel in.
template <class Real, int Block>
struct LaidGround {
  Pass pass;
  Medium<Real> medium;
  Slice<Real, Block> scatterers;  ///< see LayScatterers; absent without a direction
  bool scatters_magnetic;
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
      : ground_(ground), sense_(sense), length_(survey.steps + 1) {
    for (int part = 0; part < parts; ++part) {
      parts_.push_back({Propagator<Schedule>({space, memory[part]}, slab.grid, ground.pass),
                        std::make_unique<Halos<Schedule>>(space, slab, parts == 1)});
    }
  }

  /// Begins with the fields at zero. Null signals are silent, and without `outputs` nothing is recorded.
  /// `runs_once` promises that its state will not be replaced, and that its fields are read only if nothing is
  /// recorded.
  void start(ShotRange shots, Antennas<Space, Real> const& inputs, std::array<Real const*, 2> const& signals,
             Antennas<Space, Real> const* outputs, bool runs_once = false) {
    shots_ = shots;
    time_ = 0;
    outputs_ = outputs;
    std::vector<Point> const driven = inputs.points(shots);
    std::vector<Point> const read = outputs != nullptr ? outputs->points(shots) : std::vector<Point>();
    for (int part = 0; part < parts(); ++part) {
      Propagator<Schedule>& propagator = parts_[part].propagator;
      propagator.start(shots.count, ground_.medium);
      std::vector<Tie<Real>> ties;
      if (signals[part] != nullptr) {
        Real* const series = executor(part).template zeros<Real>("inputs", driven.size() * length_);
        inputs.spread(shots, sense_, signals[part], series);
        tie(driven, TapRole::add, series, ties);
      }
      parts_[part].readings = executor(part).template zeros<Real>("outputs", read.size() * length_);
      if (part == 0) tie(read, TapRole::read, parts_[0].readings, ties);
      propagator.set_taps(ties);
      if (runs_once) propagator.skip_quiet_cells(ties, outputs != nullptr ? std::optional<int>(length_) : std::nullopt);
      if (part == 1) start_tangent(read);
      parts_[part].halos->start(propagator, ties, {part == 1 ? pending_.data : nullptr, layout(), pending_.items});
    }
  }

  void advance(int steps) {
    if (parts() == 1) advance_part(0, time_, steps);
    for (int step = time_; parts() == 2 && step < time_ + steps; ++step) step_with_tangent(step);
    time_ += steps;
  }

  /// Once all steps are taken.
  void collect(int part, Real* signals) const { outputs_->collect(shots_, sense_, parts_[part].readings, signals); }

  /// All that the later steps depend on, but for time().
  [[nodiscard]] std::vector<std::span<Real>> state() const {
    std::vector<std::span<Real>> pieces;
    auto const add = [&](Blocked<Real, block> const& array) {
      if (array.data == nullptr) return;
      pieces.emplace_back(array.data, Geometry::blocks(array.layout, shots_.count) * array.items * block);
    };
    for (Part const& part : parts_) {
      add(part.propagator.fields());
      add(part.propagator.poles());
      for (int axis = 0; axis < 3; ++axis) add(part.propagator.memories(axis));
    }
    add({pending_.data, layout(), pending_.items});
    return pieces;
  }

  /// Once the state has been replaced by that of this time.
  void set_time(int time) {
    time_ = time;
    for (Part const& part : parts_) part.halos->expire();
  }

  [[nodiscard]] int time() const { return time_; }
  [[nodiscard]] int parts() const { return static_cast<int>(parts_.size()); }
  [[nodiscard]] Array fields(int part) const { return slice_of(parts_[part].propagator.fields()); }
  [[nodiscard]] Array poles(int part) const { return slice_of(parts_[part].propagator.poles()); }
  [[nodiscard]] Propagator<Schedule> const& background() const { return parts_[0].propagator; }

  template <class Body>
  void for_each_spot(std::string const& label, int items, Body const& body) const {
    undertow::for_each_spot<block>(executor(0), label, layout(), shots_.count, items, body);
  }

 private:
  struct Part {
    Propagator<Schedule> propagator;
    std::unique_ptr<Halos<Schedule>> halos;
    Real* readings = nullptr;
  };

  [[nodiscard]] Executor<Space> const& executor(int part) const { return parts_[part].propagator.executor(); }
  [[nodiscard]] Layout const& layout() const { return background().problem().layout; }

  void advance_part(int part, int first, int steps) {
    parts_[part].halos->advance(parts_[part].propagator, first, steps, static_cast<int>(length_));
  }

  void tie(std::vector<Point> const& points, TapRole role, Real* series, std::vector<Tie<Real>>& ties) const {
    for (std::size_t i = 0; i < points.size(); ++i) ties.push_back({points[i], role, 0, series + i * length_, 1});
  }

  void start_tangent(std::vector<Point> const& read) {
    Scheme const scheme = background().scheme();
    int const items = field_count(scheme);
    pending_ = {executor(1).template zeros<Real>("pending", Geometry::blocks(layout(), shots_.count) * items * block),
                items};
    std::vector<std::int64_t> offsets;
    for (auto const& [shot, field, cell] : read) {
      std::int64_t const own = layout().block(shot, cell[0], cell[1]) + cell[2] / block;
      offsets.push_back((own * items + field_index(scheme, field)) * block + cell[2] % block);
    }
    read_offsets_ = {executor(1).copy_of("read_offsets", offsets), offsets.size()};
  }

  /// H keeps its value through the step but for what it gains, so its share can be added beforehand.
  void step_with_tangent(int step) {
    int const electric = electric_count(background().scheme());
    advance_part(0, step, 1);
    if (ground_.scatters_magnetic) scatter(electric, pending_.items);
    advance_part(1, step, 1);
    scatter(0, electric);
    for (int pole = 0; pole < ground_.medium.real_poles; ++pole) {
      for_each_spot(
          "solver::scatter_pole", electric,
          ScatterPole<Real, block>{pending_, poles(0).from(pole), ground_.scatterers.from(2 * pending_.items + pole),
                                   ground_.medium.real_poles});
    }
    executor(1).for_each("solver::read_tangent", read_offsets_.size(),
                         ReadPoints<Real>{fields(1).data, read_offsets_.data(), parts_[1].readings + step, length_});
  }

  void scatter(int first, int end) const {
    for_each_spot(
        "solver::scatter", end - first,
        Scatter<Real, block>{fields(1).from(first), pending_.from(first), fields(0).from(first),
                             ground_.scatterers.from(first), ground_.scatterers.from(pending_.items + first)});
  }

  LaidGround<Real, block> ground_;
  Sense sense_;
  std::int64_t length_;
  std::vector<Part> parts_;
  ShotRange shots_;
  int time_ = 0;
  Antennas<Space, Real> const* outputs_ = nullptr;
  Array pending_;
  std::span<std::int64_t const> read_offsets_;
};

}  // namespace undertow
