// A segment whose snapshots are computed again when they are read. Its writer leaves checkpoints in the idle slots of
// E, and the notes already hold its sources. That costs a forward run, which is less than a link, a disk or fresh pages
// of memory take.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "core/copy.hpp"
#include "propagators/passes/cell_model.hpp"
#include "propagators/passes/history.hpp"

namespace undertow {

/// The states at which a segment's stretches begin, as a store of their own.
template <class Space>
class Checkpoints {
 public:
  template <class Real>
  Checkpoints(Executor<Space> const& executor, Run<Real> const& run, Stretches const& stretches, std::size_t slot_bytes,
              std::size_t state_bytes, Access access)
      : store_(executor, {run.history.parts[0].residence, {run.history.parts[0].arrays[1]}}, state_bytes, access),
        first_slot_(static_cast<int>(ceil_div(stretches.first * slot_bytes, state_bytes))) {}

  /// Calls fill(stretch, state) for the first `count`, in rising order.
  template <class Fill>
  void write(int count, Fill const& fill) {
    store_.write(first_slot_, first_slot_ + count, 1, [&](Window const& window) { each(window, false, fill); });
  }

  /// Calls use(stretch, state) for [first, end). Away from the device, the order must be falling.
  template <class Use>
  void read(int first, int end, bool falling, Use const& use) {
    store_.read(first_slot_ + first, first_slot_ + end, 1, [&](Window const& window) { each(window, falling, use); });
  }

 private:
  template <class Body>
  void each(Window const& window, bool falling, Body const& body) const {
    for (int done = 0; done < window.end - window.first; ++done) {
      int const i = falling ? window.end - window.first - 1 - done : done;
      body(window.first + i - first_slot_, window.arrays[0] + i * store_.slot_bytes());
    }
  }

  SnapshotStore<Space> store_;
  int first_slot_;
};

/// Takes the steps of a segment, and keeps its checkpoints.
template <class Schedule, class Real>
void write_checkpoints(Propagator<Schedule>& propagator, Run<Real> const& run, Stretches const& stretches,
                       std::size_t slot_bytes) {
  auto const& executor = propagator.executor();
  std::size_t const bytes = propagator.state_bytes();
  Checkpoints(executor, run, stretches, slot_bytes, bytes, Access::extend)
      .write(stretches.count, [&](int stretch, char* state) {
        copy_on(executor, state, propagator.state(), bytes);
        propagator.advance(stretches.start(stretch), stretches.start(stretch + 1) - stretches.start(stretch));
      });
}

template <class Schedule>
class Replay {
 public:
  using Space = typename Schedule::Space;
  using Real = typename Schedule::Real;

  Replay(Executor<Space> const& executor, Run<Real> const& run, HistoryStores<Space, Real>& history,
         Segment const& segment)
      : executor_{executor.space, executor.workspace.annex(), executor.threads, executor.prefers_teams, executor.porch},
        run_(run),
        history_(history),
        segment_(segment),
        stretches_(segment.stretches),
        propagator_(executor_, run.grid, Pass::forward) {
    run_.pass = Pass::forward;
    run_.shots = history.stored_shots();
  }

  /// Shows use(window) the slots of E, a stretch at a time. The slot at a window's end can be read too.
  template <class Use>
  void show(bool falling, Use const& use) {
    int const first = stretches_.at(segment_.first), end = stretches_.at(segment_.end - 1) + 1;
    // A callback may cut the reader into many short calls.
    if (end == first + 1 && executor_.workspace.contents == name_of(first)) return use(part_of(first));

    start(stretches_.start(first), stretches_.start(end));
    Checkpoints(executor_, run_, stretches_, slot_bytes(), propagator_.state_bytes(), Access::read)
        .read(first, end, falling, [&](int stretch, char const* state) {
          Window const whole = window_of(stretch);
          executor_.workspace.contents.clear();
          copy_on(executor_, propagator_.state(), state, propagator_.state_bytes());
          // A step keeps the E that it starts from.
          propagator_.advance(whole.first, whole.end + 1 - whole.first,
                              history_.snapshots(whole, Recording::field_alone));
          executor_.workspace.contents = name_of(stretch);
          use(part_of(stretch));
        });
  }

 private:
  [[nodiscard]] std::size_t slot_bytes() const { return history_.store(0).slot_bytes(); }
  [[nodiscard]] std::string name_of(int stretch) const {
    return std::to_string(segment_.writer) + ':' + std::to_string(stretch);
  }

  /// For steps [first, end]. The last may lie beyond the segment, since its sources do not count.
  void start(int first, int end) {
    start_from_rest(propagator_, run_);
    std::vector<Tie<Real>> sources;
    history_.add_sources(0, first, end + 1, TapRole::add, run_.shots, executor_, sources);
    propagator_.set_taps(sources);
  }

  /// Slots [first, end) of a stretch.
  Window window_of(int stretch, int first, int end) const {
    Window window{first, end, {}};
    std::size_t const room = round_up<std::size_t>((stretches_.longest() + 1) * slot_bytes(), 64);
    char* next = executor_.template take<char>("replayed", electric_count(run_.grid.scheme) * room);
    for (Field const field : fields_of(run_.grid.scheme)) {
      if (!is_electric(field)) continue;
      window.arrays[axis_of(field)] = next + (first - stretches_.start(stretch)) * slot_bytes();
      next += room;
    }
    return window;
  }
  Window window_of(int stretch) const {
    return window_of(stretch, stretches_.start(stretch), stretches_.start(stretch + 1));
  }
  Window part_of(int stretch) const {
    return window_of(stretch, std::max(stretches_.start(stretch), segment_.first),
                     std::min(stretches_.start(stretch + 1), segment_.end));
  }

  Executor<Space> executor_;
  Run<Real> run_;
  HistoryStores<Space, Real>& history_;
  Segment segment_;
  Stretches stretches_;
  Propagator<Schedule> propagator_;
};

}  // namespace undertow
