#pragma once

#include <algorithm>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

#include "core/portable.hpp"
#include "core/workspace.hpp"

namespace undertow {

/// An even share of a loop for each of some of the CPU's threads.
template <class Body>
struct LoopShare {
  Body const& body;
  std::int64_t count;
  int workers;

  void operator()(int worker) const {
    for (std::int64_t i = count * worker / workers; i < count * (worker + 1) / workers; ++i) body(i);
  }
};

/// Pinned memory, through which small copies pass more quickly. Each piece is used once before the work is finished.
struct Porch {
  unsigned char* next;
  std::size_t left;

  /// Null if there is no room.
  void* take(std::size_t bytes) {
    bytes = round_up(bytes, alignof(std::max_align_t));
    if (bytes > left) return nullptr;
    left -= bytes;
    return std::exchange(next, next + bytes);
  }
};

/// Where work is done, and the memory that it may use. All of it is ordered on `space`.
template <class Space>
struct Executor {
  using Memory = typename Space::memory_space;
  using Staging = typename StagingMemory<Space>::type;

  Space space;
  Workspace<Memory>& workspace;
  int threads = 0;             ///< the most that work on a CPU; 0 for all
  bool prefers_teams = false;  ///< on a GPU, even where two passes would be faster
  Porch* porch = nullptr;

  [[nodiscard]] int workers() const {
    return threads > 0 ? std::min(threads, space.concurrency()) : space.concurrency();
  }

  /// Calls body(0) ... body(count - 1), in any order.
  template <class Body>
  void for_each(std::string const& label, std::int64_t count, Body const& body) const {
    if (count <= 0) return;
    if constexpr (is_gpu<Space>) {
      Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>> const policy(space, 0, count);
      Kokkos::parallel_for("undertow::" + label, passing_arguments(policy), body);
    } else {
      Kokkos::parallel_for("undertow::" + label, Kokkos::RangePolicy<Space>(space, 0, workers()).set_chunk_size(1),
                           LoopShare<Body>{body, count, workers()});
    }
  }

  /// Uninitialised. What was taken under this label before must be out of use.
  template <class T>
  [[nodiscard]] T* take(std::string const& label, std::size_t count) const {
    return reinterpret_cast<T*>(workspace.take(label, count * sizeof(T)));
  }

  template <class T>
  [[nodiscard]] T* zeros(std::string const& label, std::size_t count) const {
    T* const data = take<T>(label, count);
    if constexpr (is_gpu<Space>) {
      Kokkos::deep_copy(space, Span<T, Memory>(data, count), T{});
    } else {
      for_each("zero", ceil_div(count, Zero<T>::run), Zero<T>{data, count});
    }
    return data;
  }

  template <class T>
  [[nodiscard]] T* copy_of(std::string const& label, std::vector<T> const& values) const {
    T* const copy = take<T>(label, values.size());
    upload(copy, values.data(), values.size());
    return copy;
  }

  template <class T>
  void upload(T* device, T const* host, std::size_t count) const {
    std::size_t const bytes = count * sizeof(T);
    if (void* const staged = stage(bytes))
      return begin_copy<Memory, Staging>(space, device, std::memcpy(staged, host, bytes), bytes);
    copy_bytes<Memory, Kokkos::HostSpace>(space, device, host, bytes);
  }

  template <class T>
  [[nodiscard]] std::vector<T> download(T const* device, std::size_t count) const {
    if (T* const staged = static_cast<T*>(stage(count * sizeof(T)))) {
      copy_bytes<Staging, Memory>(space, staged, device, count * sizeof(T));
      return {staged, staged + count};
    }
    std::vector<T> host(count);
    copy_bytes<Kokkos::HostSpace, Memory>(space, host.data(), device, count * sizeof(T));
    return host;
  }

  [[nodiscard]] void* stage(std::size_t bytes) const {
    return porch != nullptr && bytes > 0 ? porch->take(bytes) : nullptr;
  }

  template <class T>
  struct Zero {
    static constexpr std::size_t run = 4096;
    T* data;
    std::size_t count;

    void operator()(std::size_t i) const { std::fill(data + i * run, data + std::min(count, (i + 1) * run), T{}); }
  };
};

}  // namespace undertow
