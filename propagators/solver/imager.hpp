// Meets a forward wave with a backward one, sample by sample, within a plan of checkpoints. Sample j is the step from
// time j * sampling, and takes the slots before and after it. Where every step is a sample, neighbours share a slot.
#pragma once

#include "propagators/solver/pacer.hpp"
#include "propagators/solver/reversal.hpp"
#include "propagators/solver/staging.hpp"
#include "propagators/solver/stretch.hpp"
#include "propagators/solver/sums.hpp"
#include "propagators/solver/wave.hpp"

namespace undertow {

struct Imaging {
  SumItems items;
  int parts;  ///< of the backward wave, and of what is stored
  int sampling;
  bool in_layers;

  [[nodiscard]] int slots_per_sample() const { return sampling == 1 ? 1 : 2; }

  /// See Course.
  [[nodiscard]] int visited_items(Sense sense) const {
    return ceil_div(parts * (sense == Sense::forward ? 2 * items.fields : 3 * items.fields + items.count()), sampling);
  }
};

template <class Schedule>
class Imager {
 public:
  using Real = typename Schedule::Real;
  static constexpr int block = Schedule::block;
  using Array = Slice<Real, block>;

  /// For one batch, whose forward wave has just started. The stack has the size that the plan asks for.
  Imager(Imaging const& imaging, Wave<Schedule>& forward, Wave<Schedule>& backward, Pacer& pacer, Reversal const& plan,
         Real* stack)
      : imaging_(imaging),
        forward_(forward),
        backward_(backward),
        pacer_(pacer),
        executor_(forward.background().executor()),
        blocks_(Geometry::blocks(forward.background().problem().layout, forward.background().shots())),
        plan_(plan.steps),
        turn_(std::ranges::find(plan_, ReversalStep::Kind::reverse, &ReversalStep::kind) - plan_.begin()),
        stack_(stack) {
    for (int part = 0; part < imaging.parts; ++part) {
      std::string const number = std::to_string(part);
      int const items = imaging.items.count();
      sums_[part] = {executor_.template zeros<Real>("sums_" + number, blocks_ * items * block), items};
      if (imaging.in_layers) stretches_.emplace_back(forward.background(), "stretch_" + number, imaging.items.fields);
    }
  }

  /// Takes the forward wave past its last sample. All that reverse() needs of that is then in the stack.
  void lead() {
    for (std::size_t n = 0; n <= turn_; ++n) prepare(plan_[n]);
  }

  /// The backward wave must have started.
  void reverse(int steps) {
    for (std::size_t n = turn_; n < plan_.size(); ++n) {
      ReversalStep const& step = plan_[n];
      if (n > turn_) prepare(step);
      if (step.kind == ReversalStep::Kind::reverse) meet(steps, step);
    }
  }

  /// Part 1 is the tangent of part 0.
  [[nodiscard]] Array sums(int part) const { return sums_[part]; }

 private:
  [[nodiscard]] Real* top_of(ReversalStep const& step) const { return stack_ + step.offset / sizeof(Real); }

  /// The forward wave's part in a step of the plan.
  void prepare(ReversalStep const& step) {
    int const time = step.first * imaging_.sampling;
    if (step.kind == ReversalStep::Kind::restore) {
      exchange_checkpoint<Copy::in>(top_of(step));
      return forward_.set_time(time);
    }
    skip_to(time, top_of(step));
    step.kind == ReversalStep::Kind::save ? exchange_checkpoint<Copy::out>(top_of(step)) : store(step, top_of(step));
  }

  [[nodiscard]] int first_slot(ReversalStep const& segment, int sample) const {
    return (sample - segment.first) * imaging_.slots_per_sample();
  }

  [[nodiscard]] Array slot(Real* top, int index, int part) const {
    int const items = imaging_.items.fields;
    return {top + (index * imaging_.parts + part) * blocks_ * items * block, items};
  }

  /// Calls body(kind, first item, end of the items) for the fields that are stored.
  template <class Body>
  void each_kind(Body const& body) const {
    SumItems const& items = imaging_.items;
    body(Kind::electric, 0, items.electric);
    if (items.fields > items.electric) body(Kind::magnetic, items.electric, items.fields);
  }

  /// Takes the forward wave to `last`, and records both ends of each sample, from the present on, in slot_at(time).
  template <class SlotAt>
  void record_to(int last, Real* top, SlotAt const& slot_at) {
    auto const record = [&](auto const& places, int time) {
      for (int part = 0; part < imaging_.parts; ++part) {
        Array const kept = slot(top, slot_at(time), part);
        each_kind([&](Kind kind, int first, int end) {
          places.for_each_spot("solver::record", kind, end - first,
                               CopySlice<Real, block>{kept.from(first), forward_.fields(part).from(first)},
                               slot(top, slot_at(time) + 1, part).from(first));
          if (imaging_.in_layers) stretches_[part](places, kind, first, end, kept);
        });
      }
    };
    forward_.visit_now(record);
    pacer_.advance_to(
        forward_, last, [&](int time) { return time % imaging_.sampling < 2; }, record);
  }

  /// The stretches have then seen all times before this one.
  void skip_to(int time, Real* scratch) {
    if (imaging_.in_layers && forward_.time() < time) record_to(time - 1, scratch, [](int /*time*/) { return 0; });
    pacer_.advance_to(forward_, time);
  }

  void store(ReversalStep const& segment, Real* top) {
    int const sampling = imaging_.sampling;
    record_to((segment.end - 1) * sampling + 1, top,
              [&](int time) { return first_slot(segment, time / sampling) + time % sampling; });
  }

  template <Copy Way>
  void exchange_checkpoint(Real* kept) const {
    std::vector<std::span<Real>> pieces = forward_.state();
    for (auto const& stretch : stretches_) pieces.push_back(stretch.state());
    for (std::span<Real> const piece : pieces) {
      copy_on(executor_, Way == Copy::in ? piece.data() : kept, Way == Copy::in ? kept : piece.data(), piece.size());
      kept += piece.size();
    }
  }

  /// The forward E's step from time t meets the backward E at time steps - t, and that of H meets H a step later.
  void meet(int steps, ReversalStep const& segment) {
    int const sampling = imaging_.sampling, has_h = imaging_.items.fields > imaging_.items.electric ? 1 : 0;
    auto const is_sample = [&](int time) {
      return time % sampling == 0 && time >= segment.first * sampling && time < segment.end * sampling;
    };
    auto const is_due = [&](int time) { return is_sample(steps - time) || is_sample(steps - time + has_h); };
    auto const correlate = [&](auto const& places, int time) {
      each_kind([&](Kind kind, int first, int end) {
        int const met = steps - time + (kind == Kind::magnetic ? 1 : 0);
        if (is_sample(met))
          add_products(places, kind, first, end, top_of(segment), first_slot(segment, met / sampling));
      });
    };
    if (is_sample(steps - backward_.time())) backward_.visit_now(correlate);
    pacer_.advance_to(backward_, steps - segment.first * sampling + has_h, is_due, correlate);
  }

  template <class Places>
  void add_products(Places const& places, Kind kind, int first, int end, Real* top, int earlier) const {
    SumItems const& items = imaging_.items;
    for (int of_forward = 0; of_forward < imaging_.parts; ++of_forward) {
      Array const before = slot(top, earlier, of_forward), after = slot(top, earlier + 1, of_forward);
      for (int of_backward = 0; of_forward + of_backward < imaging_.parts; ++of_backward) {
        Array const sums = sums_[of_forward + of_backward], backward = backward_.fields(of_backward);
        places.for_each_spot("solver::correlate", kind, end - first,
                             Correlate<Real, block>{sums.from(first), sums.from(items.total() + first),
                                                    backward.from(first), before.from(first), after.from(first)},
                             slot(top, std::max(earlier - 1, 0), of_forward).from(first));
        for (int pole = 0; pole < items.poles && kind == Kind::electric; ++pole) {
          places.for_each_spot(
              "solver::correlate_pole", kind, items.electric,
              CorrelatePole<Real, block>{sums.from(items.lagging(pole)), backward,
                                         backward_.poles(of_backward).from(pole), before, items.poles});
        }
      }
    }
    if (!items.has_illumination || kind != Kind::electric) return;
    places.for_each_spot(
        "solver::illuminate", kind, items.electric,
        Illuminate<Real, block>{sums_[0].from(items.illumination()), slot(top, earlier, 0), slot(top, earlier + 1, 0)});
  }

  Imaging imaging_;
  Wave<Schedule>&forward_, &backward_;
  Pacer& pacer_;
  Executor<typename Schedule::Space> executor_;
  std::size_t blocks_;
  std::vector<ReversalStep> const& plan_;
  std::size_t turn_;  ///< the step that stores the last samples
  Real* stack_;
  Array sums_[2];
  std::vector<Stretch<Propagator<Schedule>>> stretches_;
};

}  // namespace undertow
