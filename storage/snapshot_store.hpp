// Presents a history to a computation as windows of slots in device memory, wherever it is kept. Away from the
// device, two windows take turns: one is computed on while the other is moved on a second stream.
#pragma once

#include <algorithm>
#include <array>
#include <future>
#include <optional>
#include <vector>

#include "core/executor.hpp"
#include "storage/snapshot_file.hpp"
#include "storage/stored_arrays.hpp"

namespace undertow {

/// Slots [first, end) of each array, or null.
struct Window {
  int first = 0, end = 0;
  std::array<char*, StoredArrays::count> arrays{};
};

/// Copies equal runs of words between two arrays with different pitches.
struct CopyNotes {
  std::uint32_t* to;
  std::uint32_t const* from;
  std::int64_t to_pitch, from_pitch, words;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    to[i / words * to_pitch + i % words] = from[i / words * from_pitch + i % words];
  }
};

template <class Space>
class SnapshotStore {
 public:
  SnapshotStore(Executor<Space> executor, StoredArrays where, std::size_t slot_bytes, Access access)
      : executor_(std::move(executor)), where_(std::move(where)), slot_bytes_(slot_bytes) {
    for (int i = 0; i < StoredArrays::count; ++i) {
      if (where_.residence == Residence::disk && where_.arrays[i].exists())
        files_[i].emplace(where_.arrays[i].path, access);
    }
  }

  /// After a failure, a copy may still be under way.
  ~SnapshotStore() {
    if (transfers_ != nullptr) transfers_->fence();
  }
  SnapshotStore(SnapshotStore const&) = delete;
  SnapshotStore& operator=(SnapshotStore const&) = delete;

  [[nodiscard]] std::size_t slot_bytes() const { return slot_bytes_; }

  /// All slots from `first` on, of a history on the device.
  [[nodiscard]] Window resident(int first, int arrays) const {
    Window window{first, first, {}};
    for (int i = 0; i < arrays; ++i) {
      if (where_.arrays[i].exists()) window.arrays[i] = in_memory(i, first);
    }
    return window;
  }

  /// Has fill(window) write slots [first, end) of the first `arrays` arrays, in rising order.
  template <class Fill>
  void write(int first, int end, int arrays, Fill const& fill) {
    std::future<void> moving;
    for (Window const& window : windows(first, end, arrays, false)) {
      if (!is_gpu<Space> && !streams()) advise(window);
      fill(window);
      if (!streams()) continue;
      executor_.space.fence();
      if (moving.valid()) moving.get();
      moving = begin_move([this, window] { save(window); });
    }
    if (moving.valid()) moving.get();
  }

  /// Shows use(window) the same, in falling order.
  template <class Use>
  void read(int first, int end, int arrays, Use const& use) {
    std::vector<Window> const all = windows(first, end, arrays, true);
    auto const start_loading = [&](std::size_t i) {
      if (!streams() || i >= all.size()) return std::future<void>();
      executor_.space.fence();
      return begin_move([this, window = all[i]] { load(window); });
    };
    std::future<void> moving = start_loading(0);
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (moving.valid()) moving.get();
      moving = start_loading(i + 1);
      use(all[i]);
    }
  }

  /// Notes are small records, kept at `offset` in some slots of one array. `notes` is [slots][each], on the device.
  template <class T>
  void write_notes(int array, int first, int slots, std::size_t offset, T const* notes, std::size_t each) {
    std::size_t const bytes = each * sizeof(T);
    if (!files_[array]) return copy_notes(in_memory(array, first) + offset, slot_bytes_, notes, bytes, slots, bytes);
    std::vector<T> const on_host = executor_.download(notes, slots * each);
    for (int i = 0; i < slots; ++i)
      files_[array]->write((first + i) * slot_bytes_ + offset, on_host.data() + i * each, bytes);
  }

  template <class T>
  void read_notes(int array, int first, int slots, std::size_t offset, T* notes, std::size_t each) {
    std::size_t const bytes = each * sizeof(T);
    if (!files_[array]) return copy_notes(notes, bytes, in_memory(array, first) + offset, slot_bytes_, slots, bytes);
    std::vector<T> on_host(slots * each);
    for (int i = 0; i < slots; ++i)
      files_[array]->read((first + i) * slot_bytes_ + offset, on_host.data() + i * each, bytes);
    executor_.upload(notes, on_host.data(), on_host.size());
  }

  /// The same for notes on the host.
  template <class T>
  void write_notes(int array, int first, int slots, std::size_t offset, std::vector<T> const& notes) {
    T* const staged = static_cast<T*>(executor_.stage(notes.size() * sizeof(T)));
    if (staged != nullptr) std::ranges::copy(notes, staged);
    write_notes(array, first, slots, offset, staged != nullptr ? staged : executor_.copy_of("notes", notes),
                notes.size() / std::max(slots, 1));
  }

  template <class T>
  std::vector<T> read_notes(int array, int first, int slots, std::size_t offset, std::size_t each) {
    if (T* const staged = static_cast<T*>(executor_.stage(slots * each * sizeof(T)))) {
      read_notes(array, first, slots, offset, staged, each);
      executor_.space.fence();
      return {staged, staged + slots * each};
    }
    T* const notes = executor_.template take<T>("notes", slots * each);
    read_notes(array, first, slots, offset, notes, each);
    return executor_.download(notes, slots * each);
  }

 private:
  using Memory = typename Space::memory_space;
  using Staging = typename StagingMemory<Space>::type;

  /// Large enough that the pause between two windows does not count.
  static constexpr std::size_t window_bytes = std::size_t{is_gpu<Space> ? 128 : 32} << 20;

  /// A slot has the same alignment in any window, since a GPU's order of cells depends on it.
  static constexpr std::size_t alignment = 64;

  /// Pinning memory is slow, so files go through a small piece of it.
  static constexpr std::size_t staging_bytes = std::size_t{8} << 20;

  [[nodiscard]] bool streams() const { return where_.residence != Residence::device; }

  [[nodiscard]] char* in_memory(int array, int slot) const {
    return static_cast<char*>(where_.arrays[array].memory) + slot * slot_bytes_;
  }

  void advise(Window const& window) const {
    for (char* array : window.arrays) {
      if (array != nullptr) prefer_huge_pages(array, (window.end - window.first) * slot_bytes_);
    }
  }

  std::vector<Window> windows(int first, int end, int arrays, bool falling) {
    if (first >= end) return {};
    if (!streams()) return {{first, end, resident(first, arrays).arrays}};

    auto const moved =
        std::count_if(where_.arrays.begin(), where_.arrays.begin() + arrays, [](auto& a) { return a.exists(); });
    int length = std::clamp<std::size_t>(window_bytes / (slot_bytes_ * std::max<long>(moved, 1)), 2, 1200);
    length = std::min(length - length % (length < 12 ? 2 : 12), end - first);  // whole launches of the march
    transfers_ = &executor_.space;
    if constexpr (is_gpu<Space>) transfers_ = &executor_.workspace.instance_beside(executor_.space, Errand::copying);
    executor_.space.fence();
    std::size_t const room = round_up(length * slot_bytes_, alignment) + alignment;
    char* const ring = executor_.template take<char>("snapshot_windows", 2 * moved * room);

    std::vector<Window> all;
    for (int done = 0; done < end - first; done += length) {
      int const count = std::min(length, end - first - done);
      Window window{falling ? end - done - count : first + done, 0, {}};
      window.end = window.first + count;
      std::size_t place = all.size() % 2 * moved;
      for (int i = 0; i < arrays; ++i) {
        if (where_.arrays[i].exists())
          window.arrays[i] = ring + place++ * room + window.first * slot_bytes_ % alignment;
      }
      all.push_back(window);
    }
    if (is_gpu<Space> && where_.residence == Residence::disk)
      staging_ = pinned_.take("snapshot_staging", staging_bytes);
    return all;
  }

  /// Calls move(array, device memory, offset in the array, bytes) for the pieces of a window.
  template <class Move>
  void each_piece(Window const& window, Move const& move) const {
    std::size_t const bytes = (window.end - window.first) * slot_bytes_;
    std::size_t const piece = staging_ != nullptr ? staging_bytes : bytes;
    for (int i = 0; i < StoredArrays::count; ++i) {
      for (std::size_t done = 0; window.arrays[i] != nullptr && done < bytes; done += piece) {
        move(i, window.arrays[i] + done, window.first * slot_bytes_ + done, std::min(piece, bytes - done));
      }
    }
  }

  /// Files need a thread. Copies between memories go on by themselves, and the future only waits for them.
  template <class Move>
  std::future<void> begin_move(Move const& move) const {
    if (where_.residence == Residence::disk) return std::async(std::launch::async, move);
    move();
    return std::async(std::launch::deferred, [this] { transfers_->fence(); });
  }

  void save(Window const& window) const {
    each_piece(window, [&](int array, char* device, std::size_t offset, std::size_t bytes) {
      void* const host = host_side(array, device, offset);
      if (host != device) begin_copy<Staging, Memory>(*transfers_, host, device, bytes);
      if (!files_[array]) return;
      if (host != device) transfers_->fence();
      files_[array]->write(offset, host, bytes);
    });
  }

  void load(Window const& window) const {
    each_piece(window, [&](int array, char* device, std::size_t offset, std::size_t bytes) {
      void* const host = host_side(array, device, offset);
      if (files_[array]) files_[array]->read(offset, host, bytes);
      if (host == device) return;
      begin_copy<Memory, Staging>(*transfers_, device, host, bytes);
      if (files_[array]) transfers_->fence();
    });
  }

  [[nodiscard]] void* host_side(int array, void* device, std::size_t offset) const {
    if (!files_[array]) return in_memory(array, 0) + offset;
    return staging_ != nullptr ? staging_ : device;
  }

  void copy_notes(void* to, std::int64_t to_pitch, void const* from, std::int64_t from_pitch, int slots,
                  std::int64_t bytes) const {
    executor_.for_each("copy_notes", slots * bytes / 4,
                       CopyNotes{static_cast<std::uint32_t*>(to), static_cast<std::uint32_t const*>(from), to_pitch / 4,
                                 from_pitch / 4, bytes / 4});
  }

  Executor<Space> executor_;
  StoredArrays where_;
  std::size_t slot_bytes_;
  std::array<std::optional<SnapshotFile>, StoredArrays::count> files_;
  Space const* transfers_ = nullptr;
  Workspace<Staging> pinned_;
  unsigned char* staging_ = nullptr;
};

}  // namespace undertow
