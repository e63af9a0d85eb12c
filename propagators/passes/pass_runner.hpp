// Runs a pass over a caller's arrays: forward, tangent, adjoint or the adjoint's tangent.
#pragma once

#include "propagators/passes/gradient.hpp"
#include "propagators/passes/history.hpp"
#include "propagators/passes/replay.hpp"
#include "propagators/passes/wavefield.hpp"

namespace undertow {

template <class Schedule>
class PassRunner {
 public:
  using Space = typename Schedule::Space;
  using Real = typename Schedule::Real;

  PassRunner(Executor<Space> const& executor, Run<Real> const& run)
      : run_(run), propagator_(executor, run.grid, run.pass), history_(executor, run, {access(0), access(1)}) {}

  void operator()() {
    ProfilingRegion const region(kernel_label(run_.grid.scheme, run_.pass, "run"));
    start_from_rest(propagator_, run_);
    exchange_state<Copy::in>(propagator_, run_);
    propagator_.set_taps(ties());
    if (run_.pass == Pass::scattered) {
      scatter();
    } else if (!history_.exists()) {
      propagator_.advance(is_adjoint(run_.pass) ? run_.first_time + run_.steps - 1 : run_.first_time, run_.steps);
    } else if (is_adjoint(run_.pass)) {
      image();
    } else {
      record();
    }
    exchange_state<Copy::out>(propagator_, run_);
  }

 private:
  using Stores = HistoryStores<Space, Real>;

  [[nodiscard]] Access access(int part) const {
    if (is_adjoint(run_.pass) || (run_.pass == Pass::scattered && part == 0)) return Access::read;
    return run_.first_time == 0 ? Access::create : Access::extend;
  }

  [[nodiscard]] std::vector<Tie<Real>> ties() const {
    std::vector<Tie<Real>> all;
    all.reserve((run_.inputs.points.size() + run_.outputs.points.size()) * propagator_.parts());
    for (TapRole const role : {TapRole::add, TapRole::read}) {
      Traces<Real> const& traces = role == TapRole::add ? run_.inputs : run_.outputs;
      int const count = traces.points.size();
      for (int part = 0; part < propagator_.parts(); ++part) {
        for (int i = 0; i < count && traces.series[part] != nullptr; ++i) {
          if (traces.points[i].shot >= 0) all.push_back({traces.points[i], role, part, traces.series[part] + i, count});
        }
      }
    }
    return all;
  }

  /// The first slot at or after a step.
  [[nodiscard]] int slot_from(int time) const { return ceil_div(time, run_.history.ratio); }

  void record() {
    for (Segment const& segment : history_.plan(propagator_.state_bytes())) {
      if (segment.stretches.count > 0) {
        write_checkpoints(propagator_, run_, segment.stretches, history_.store(0).slot_bytes());
      } else {
        write_snapshots(segment);
      }
      for (int part = 0; part < propagator_.parts(); ++part)
        history_.write_notes(part, segment, run_.inputs.series[part]);
    }
  }

  void write_snapshots(Segment const& segment) {
    int time = segment.first;
    auto const advance_to = [&](std::int64_t end, Snapshots const& snapshots) {
      int const steps = std::min<std::int64_t>(end, segment.end) - time;
      propagator_.advance(time, steps, snapshots);
      time += steps;
    };
    history_.store(0).write(slot_from(segment.first), slot_from(segment.end), Stores::arrays_of(segment.recording),
                            [&](Window const& window) {
                              advance_to(std::int64_t{window.end} * run_.history.ratio,
                                         history_.snapshots(window, segment.recording));
                            });
    advance_to(segment.end, {});
  }

  Replay<Schedule> replay(Segment const& segment) { return {propagator_.executor(), run_, history_, segment}; }

  void scatter() {
    History const& history = run_.history;
    require(history.parts[0].residence == Residence::device && history.ratio == 1 && history_.is_complete(),
            "a reused background needs E and its curl on the device, for every step");
    for (Segment const& segment : history_.recall()) {
      if (segment.recording == Recording::field_alone) set_taps_with_debits(segment, 1);
      if (segment.stretches.count > 0) {
        replay(segment).show(false, [&](Window const& window) { scatter_from(window, segment.recording); });
      } else {
        scatter_from(
            {segment.first, segment.end, history_.store(0).resident(segment.first, StoredArrays::count).arrays},
            segment.recording);
      }
      history_.write_notes(1, {segment.first, segment.end, segment.recording}, run_.inputs.series[0]);
    }
  }

  void scatter_from(Window const& window, Recording recording) {
    Snapshots snapshots = history_.snapshots(window, recording);
    // TM has one component, whose next slot stands in for K.
    if (recording == Recording::field_alone) snapshots.curls[0][1] = window.arrays[1] + history_.store(0).slot_bytes();
    std::swap(snapshots.fields[0], snapshots.fields[1]);
    std::swap(snapshots.curls[0], snapshots.curls[1]);
    std::swap(snapshots.shots[0], snapshots.shots[1]);
    propagator_.advance(window.first, window.end - window.first, snapshots);
  }

  void set_taps_with_debits(Segment const& segment, int parts) {
    std::vector<Tie<Real>> all = ties();
    for (int part = 0; part < parts; ++part)
      history_.add_sources(part, segment.first, segment.end, TapRole::debit, run_.shots, propagator_.executor(), all);
    propagator_.set_taps(all);
  }

  void image() {
    std::vector<Segment> const segments = history_.recall();
    for (auto segment = segments.rbegin(); segment != segments.rend(); ++segment) {
      if (segment->recording == Recording::field_alone) {
        image_by_parts(*segment);
      } else {
        image_directly(*segment);
      }
    }
    add_gradients(propagator_, run_);
  }

  void image_directly(Segment const& segment) {
    int end = segment.end;
    auto const advance_to = [&](int first, Snapshots const& snapshots) {
      propagator_.advance(end - 1, end - first, snapshots);
      end = first;
    };
    history_.store(0).read(
        slot_from(segment.first), slot_from(segment.end), StoredArrays::count, [&](Window const& window) {
          advance_to(window.first * run_.history.ratio, history_.snapshots(window, segment.recording));
        });
    advance_to(segment.first, {});
  }

  /// Step t reads slot t + 1.
  void image_by_parts(Segment const& segment) {
    set_taps_with_debits(segment, propagator_.parts());
    auto const image_window = [&](Window const& window) {
      Snapshots const own = history_.snapshots(window, segment.recording);
      Snapshots next = own;
      --next.first_slot;
      if (window.end == segment.end + 1) image_end(propagator_, run_, own, segment.end, Real{-1});
      propagator_.advance(window.end - 2, window.end - std::max(window.first, segment.first + 1), next);
      if (window.first == segment.first) image_end(propagator_, run_, own, segment.first, Real{1});
    };
    if (segment.stretches.count == 0)
      return history_.store(0).read(segment.first, segment.end + 1, StoredArrays::first_curl, image_window);
    replay(segment).show(true, [&](Window window) {
      if (window.end == segment.end) ++window.end;
      image_window(window);
    });
  }

  Run<Real> const& run_;
  Propagator<Schedule> propagator_;
  Stores history_;
};

}  // namespace undertow
