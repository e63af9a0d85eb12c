// Processes that share one job, for code that includes neither MPI nor Kokkos.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>

#include "core/error.hpp"
#include "core/runtime.hpp"

namespace undertow {

/// The items [first, end).
struct Share {
  std::size_t first = 0, end = 0;

  [[nodiscard]] std::size_t size() const { return end - first; }
};

/// This class is one process alone; MpiRanks is many. Every rank must make the calls from sum() to
/// wait_for_first() in the same order, from its main thread, even if its share is empty. A rank that fails just throws.
class Ranks {
 public:
  Ranks() = default;
  virtual ~Ranks() = default;
  Ranks(Ranks const&) = delete;
  Ranks& operator=(Ranks const&) = delete;

  static Ranks const& alone() {
    static Ranks const one;
    return one;
  }

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  /// Whether this is the rank that prints and writes.
  [[nodiscard]] bool is_first() const { return rank_ == 0; }

  /// Among the ranks of this machine.
  [[nodiscard]] int local_rank() const { return local_rank_; }
  [[nodiscard]] int local_size() const { return local_size_; }
  /// The most threads that every rank can run without crowding others; 0 for all.
  [[nodiscard]] int fair_threads() const { return fair_threads_; }

  /// Shares follow each other in the order of the ranks, and the first is never the smaller.
  [[nodiscard]] Share share(std::size_t count) const {
    auto const start = [&](std::size_t rank) { return (count * rank + size_ - 1) / size_; };
    return {start(rank_), start(rank_ + 1)};
  }

  /// Replaces each value by its sum over the ranks, with the same bits on all.
  virtual void sum(std::span<double> /*values*/) const {}
  virtual void sum(std::span<float> /*values*/) const {}

  /// On the first rank, calls `take` with the values of each rank in turn. Their numbers may differ.
  virtual void gather(std::span<double const> values, std::function<void(std::span<double const>)> const& take) const {
    take(values);
  }

  /// The first rank's value.
  [[nodiscard]] double from_first(double value) const {
    if (!is_first()) value = 0;
    sum({&value, 1});
    return value;
  }

  void wait_for_first() const { static_cast<void>(from_first(0)); }

  /// For whoever catches a rank's exception: ends all ranks with the message, wherever they are waiting.
  [[noreturn]] virtual void fail_all(std::string const& message) const { throw Error(message); }

 protected:
  int rank_ = 0, size_ = 1, local_rank_ = 0, local_size_ = 1, fair_threads_ = 0;
};

/// Starts Kokkos on a rank's part of its machine. The local ranks take the GPUs that they see in turn. `threads` = 0
/// takes OMP_NUM_THREADS, or else the fair number.
Runtime start_runtime(Ranks const& ranks, int threads = 0);

/// How many ranks draw on the free memory of this one's device, at most.
int ranks_on_device(Ranks const& ranks, Device device);

}  // namespace undertow
