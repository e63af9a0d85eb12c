// The snapshots of a run, as the passes write and read them.
//
// Where every step is kept in full precision, K follows from two successive E and the sources between them. All
// but the last step of a call then write E alone, and the idle slots of K take a note: how the step was kept, and
// its sources. The note begins in the first plane, whose cells are frozen, so that K does not need it. A long
// forward run may keep still less; see replay.hpp.
#pragma once

#include <array>
#include <random>
#include <vector>

#include "propagators/passes/replay_plan.hpp"
#include "propagators/passes/run.hpp"
#include "propagators/taps.hpp"
#include "storage/snapshot_store.hpp"

namespace undertow {

/// Steps [first, end) that were kept in the same way.
struct Segment {
  int first, end;
  Recording recording;
  Stretches stretches = {};  ///< of the call that wrote it
  std::uint64_t writer = 0;  ///< tells that call from any other
};

template <class Space, class Real>
class HistoryStores {
 public:
  /// `access` is that to each part.
  HistoryStores(Executor<Space> const& executor, Run<Real> const& run, std::array<Access, 2> access)
      : executor_(executor),
        run_(run),
        shots_{run.history.stored_shots > 0 ? run.history.stored_shots : run.shots, run.shots},
        stores_{{{executor, run.history.parts[0], slot_bytes(0), access[0]},
                 {executor, run.history.parts[1], slot_bytes(1), access[1]}}} {
    require(run.history.ratio > 0, "the step ratio is ", run.history.ratio);
    require(run.shots % shots_[0] == 0, "the ", shots_[0], " stored shots do not divide the ", run.shots,
            " of this run");
    require(!run.history.bfloat16 || sizeof(Real) == 4, "bfloat16 snapshots are for float alone");
    require(run.history.parts[1].residence == Residence::device, "a tangent's history must be on the device");
  }

  [[nodiscard]] SnapshotStore<Space>& store(int part) { return stores_[part]; }
  [[nodiscard]] int stored_shots() const { return shots_[0]; }
  [[nodiscard]] bool exists() const { return has_fields(0) || has_curls(0); }
  [[nodiscard]] bool is_complete() const { return has_fields(0) && has_curls(0); }

  /// A window of part 0 with the same slots of part 1, for the kernels.
  [[nodiscard]] Snapshots snapshots(Window const& window, Recording recording) const {
    Snapshots result{{},           {},   {shots_[0], shots_[1]}, run_.history.ratio,
                     window.first, true, run_.history.bfloat16,  recording};
    Window const windows[2] = {window, stores_[1].resident(window.first, arrays_of(recording))};
    for (int part = 0; part < 2; ++part) {
      std::copy_n(windows[part].arrays.begin(), 3, result.fields[part]);
      std::copy_n(windows[part].arrays.begin() + StoredArrays::first_curl, 3, result.curls[part]);
    }
    return result;
  }

  static int arrays_of(Recording recording) {
    return recording == Recording::field_alone ? StoredArrays::first_curl : StoredArrays::count;
  }

  /// How a writer keeps the steps of the run.
  [[nodiscard]] std::vector<Segment> plan(std::size_t state_bytes) const {
    int const end = run_.first_time + run_.steps;
    std::size_t const note_bytes = sizeof(Note) + run_.inputs.points.size() * (sizeof(Real) + sizeof(Point));
    if (!has_notes(0) || has_fields(1) != has_curls(1) || note_bytes > slot_bytes(0) || run_.steps < 2 ||
        field_bytes() < run_.history.alone_bytes) {
      return {{run_.first_time, end, whole()}};
    }
    Segment alone{run_.first_time, end - 1, Recording::field_alone};
    if (is_slow_to_keep()) {
      // Half, since the caller's own arrays grow before the reader comes.
      alone.stretches = {alone.first, alone.end,
                         plan_stretches({run_.steps - 1, electric_count(run_.grid.scheme), slot_bytes(0), state_bytes,
                                         available_memory(device_of<Space>) / 2})};
      std::random_device entropy;
      alone.writer = std::uniform_int_distribution<std::uint64_t>()(entropy);
    }
    return {alone, {end - 1, end, whole()}};
  }

  /// How the steps of the run were kept, in rising order.
  [[nodiscard]] std::vector<Segment> recall() {
    if (!has_notes(0)) return {{run_.first_time, run_.first_time + run_.steps, whole()}};
    std::vector<Segment> segments;
    int time = run_.first_time;
    for (Note const& note : stores_[0].template read_notes<Note>(note_array, time, run_.steps, 0, 1)) {
      require(is_sound(note, 0, time), "the snapshot of step ", time,
              " was not written by this library's forward pass");
      Recording const recording = note.kind == alone_kind ? Recording::field_alone : whole();
      if (segments.empty() || segments.back().recording != recording)
        segments.push_back({time, time, recording, note.stretches, note.writer});
      segments.back().end = ++time;
    }
    return segments;
  }

  /// To follow the writing of a segment's slots. `series` are the part's sources, on the device.
  void write_notes(int part, Segment const& segment, Real const* series) {
    if (!has_notes(part)) return;
    bool const alone = segment.recording == Recording::field_alone;
    int const steps = segment.end - segment.first;
    int const count = alone && series != nullptr ? run_.inputs.points.size() : 0;
    require(sizeof(Note) + count * (sizeof(Real) + sizeof(Point)) <= slot_bytes(part), count,
            " sources are too many for this grid");
    stores_[part].write_notes(note_array, segment.first, steps, 0,
                              std::vector(steps, Note{alone ? alone_kind : whole_kind, segment.first, count,
                                                      segment.stretches, segment.writer}));
    if (count == 0) return;
    stores_[part].write_notes(note_array, segment.first, steps, sizeof(Note),
                              series + std::int64_t{segment.first} * count, count);
    stores_[part].write_notes(note_array, segment.first, 1, sizeof(Note) + count * sizeof(Real), run_.inputs.points);
  }

  /// Ties the sources of steps [first, end), which were kept with E alone, to `shots` shots that read them.
  void add_sources(int part, int first, int end, TapRole role, int shots, Executor<Space> const& owner,
                   std::vector<Tie<Real>>& ties) {
    if (!has_curls(part)) return;
    SnapshotStore<Space>& notes = stores_[part];
    Note const note = has_notes(part) ? notes.template read_notes<Note>(note_array, first, 1, 0, 1)[0] : Note{};
    require(note.kind == alone_kind && is_sound(note, part, first),
            "the snapshots of the tangent and of its background do not belong together");
    auto const points = notes.template read_notes<Point>(note_array, note.origin, 1,
                                                         sizeof(Note) + note.sources * sizeof(Real), note.sources);
    Real* const amounts = owner.template take<Real>("noted_sources_" + std::to_string(part),
                                                    std::size_t{1} * (end - first) * note.sources);
    notes.read_notes(note_array, first, end - first, sizeof(Note), amounts, note.sources);
    for (int i = 0; i < note.sources; ++i) {
      for (Point point = points[i]; point.shot >= 0 && point.shot < shots; point.shot += shots_[part])
        ties.push_back({point, role, part, amounts + i - std::int64_t{first} * note.sources, note.sources});
    }
  }

 private:
  struct Note {
    std::int32_t kind = 0;
    std::int32_t origin = 0;  ///< the step whose note also lists the points
    std::int32_t sources = 0;
    Stretches stretches = {};
    std::uint64_t writer = 0;
  };

  static constexpr std::int32_t whole_kind = 0x55574b31, alone_kind = 0x55574531;
  static constexpr int note_array = StoredArrays::first_curl + 1;  // every scheme with derivatives has component 1

  [[nodiscard]] Recording whole() const {
    return run_.history.physical ? Recording::change_and_mean : Recording::field_and_curl;
  }
  [[nodiscard]] bool has_fields(int part) const { return run_.history.parts[part].arrays[1].exists(); }
  [[nodiscard]] bool has_curls(int part) const { return run_.history.parts[part].arrays[note_array].exists(); }

  [[nodiscard]] std::size_t slot_bytes(int part) const {
    return run_.grid.cells() * shots_[part] * (run_.history.bfloat16 ? 2 : sizeof(Real));
  }

  [[nodiscard]] std::size_t field_bytes() const {
    return slot_bytes(0) * electric_count(run_.grid.scheme) * run_.steps;
  }

  /// Whether the snapshots would take longer to keep than to compute again.
  [[nodiscard]] bool is_slow_to_keep() const {
    if (run_.pass != Pass::forward || field_bytes() < run_.history.replay_bytes) return false;
    if (run_.history.parts[0].residence != Residence::device) return true;
    // Where a checkpoint would lie, so that a caller who uses its arrays again pays for their pages only once.
    return !is_gpu<Space> &&
           !is_mapped(stores_[0].resident(run_.first_time + std::min(2, run_.steps - 1), 2).arrays[1]);
  }

  /// Depends only on what a writer and all of its readers agree on.
  [[nodiscard]] bool has_notes(int part) const {
    History const& history = run_.history;
    std::size_t const frozen_bytes =
        run_.grid.cells() / run_.grid.axes[0].cells * run_.model.active.low[0] * sizeof(Real);
    return has_fields(part) && has_curls(part) && history.ratio == 1 && !history.bfloat16 && !history.physical &&
           frozen_bytes >= sizeof(Note);
  }

  [[nodiscard]] bool is_sound(Note const& note, int part, int time) const {
    Stretches const& stretches = note.stretches;
    if (stretches.count != 0 && (stretches.first != note.origin || time >= stretches.end || stretches.count < 0 ||
                                 stretches.count > stretches.end - stretches.first)) {
      return false;
    }
    return (note.kind == whole_kind || note.kind == alone_kind) && note.origin >= 0 && note.origin <= time &&
           note.sources >= 0 && sizeof(Note) + note.sources * (sizeof(Real) + sizeof(Point)) <= slot_bytes(part);
  }

  Executor<Space> executor_;
  Run<Real> const& run_;
  std::array<int, 2> shots_;
  std::array<SnapshotStore<Space>, 2> stores_;
};

}  // namespace undertow
