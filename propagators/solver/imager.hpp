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
      for (int sample = step.end - 1; sample >= step.first; --sample) {
        meet(steps - sample * imaging_.sampling, (sample - step.first) * imaging_.slots_per_sample(), top_of(step));
      }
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

  [[nodiscard]] Array slot(Real* top, int index, int part) const {
    int const items = imaging_.items.fields;
    return {top + (index * imaging_.parts + part) * blocks_ * items * block, items};
  }

  void record(Real* top, int index) const {
    for (int part = 0; part < imaging_.parts; ++part) {
      forward_.for_each_spot("solver::record", imaging_.items.fields,
                             CopySlice<Real, block>{slot(top, index, part), forward_.fields(part)});
      if (imaging_.in_layers) stretches_[part](slot(top, index, part));
    }
  }

  /// The stretches have then seen all times before this one.
  void skip_to(int time, Real* scratch) {
    while (imaging_.in_layers && forward_.time() < time) {
      record(scratch, 0);
      pacer_.advance_to(forward_, forward_.time() + 1);
    }
    pacer_.advance_to(forward_, time);
  }

  void store(ReversalStep const& segment, Real* top) {
    int index = 0;
    for (int sample = segment.first; sample < segment.end; ++sample) {
      pacer_.advance_to(forward_, sample * imaging_.sampling);
      if (sample == segment.first || imaging_.sampling > 1) record(top, index++);
      pacer_.advance_to(forward_, forward_.time() + 1);
      record(top, index++);
    }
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

  /// A step of the forward E meets the backward E at `time`, and that of H meets H a step later.
  void meet(int time, int earlier, Real* top) {
    SumItems const& items = imaging_.items;
    auto const each_product = [&](auto const& body) {
      for (int of_forward = 0; of_forward < imaging_.parts; ++of_forward) {
        for (int of_backward = 0; of_forward + of_backward < imaging_.parts; ++of_backward) {
          body(sums_[of_forward + of_backward], of_backward, slot(top, earlier, of_forward),
               slot(top, earlier + 1, of_forward));
        }
      }
    };
    auto const correlate = [&](int first, int end) {
      each_product([&](Array sums, int part, Array before, Array after) {
        backward_.for_each_spot(
            "solver::correlate", end - first,
            Correlate<Real, block>{sums.from(first), sums.from(items.total() + first),
                                   backward_.fields(part).from(first), before.from(first), after.from(first)});
      });
    };

    pacer_.advance_to(backward_, time);
    correlate(0, items.electric);
    for (int pole = 0; pole < items.poles; ++pole) {
      each_product([&](Array sums, int part, Array before, Array /*after*/) {
        backward_.for_each_spot("solver::correlate_pole", items.electric,
                                CorrelatePole<Real, block>{sums.from(items.lagging(pole)), backward_.fields(part),
                                                           backward_.poles(part).from(pole), before, items.poles});
      });
    }
    if (items.has_illumination) {
      backward_.for_each_spot("solver::illuminate", items.electric,
                              Illuminate<Real, block>{sums_[0].from(items.illumination()), slot(top, earlier, 0),
                                                      slot(top, earlier + 1, 0)});
    }
    if (items.fields == items.electric) return;
    pacer_.advance_to(backward_, time + 1);
    correlate(items.electric, items.fields);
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
