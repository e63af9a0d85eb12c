// Processes that share one job, for code that includes neither MPI nor Kokkos.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "core/runtime.hpp"

namespace undertow {

/// The items [first, end).
struct Share {
  std::size_t first = 0, end = 0;

  [[nodiscard]] std::size_t size() const { return end - first; }
};

/// What a rank sends to a neighbour, and the room for what it gets from there. Either may be empty.
struct Parcels {
  std::span<std::byte const> out{};
  std::span<std::byte> in{};
};

/// Parcels on their way. Its destructor waits for them, unless an exception is passing.
class Trade {
 public:
  virtual ~Trade() = default;
};

/// This class is one process alone; MpiRanks is many. Every rank must make the calls from split() to
/// wait_for_all() in the same order, from its main thread, even if its share is empty. A rank that fails just throws.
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

  [[nodiscard]] bool spans_machines() const { return spans_machines_; }

  /// Among the ranks of this machine, before any split.
  [[nodiscard]] int local_rank() const { return local_rank_; }
  [[nodiscard]] int local_size() const { return local_size_; }
  /// The most threads that every rank can run without crowding others; 0 for all.
  [[nodiscard]] int fair_threads() const { return fair_threads_; }

  /// Shares follow each other in the order of the ranks, and the first is never the smaller.
  [[nodiscard]] Share share(std::size_t count) const {
    auto const start = [&](std::size_t rank) { return (count * rank + size_ - 1) / size_; };
    return {start(rank_), start(rank_ + 1)};
  }

  /// The ranks that give the same colour, in their present order.
  [[nodiscard]] virtual std::unique_ptr<Ranks> split(int /*colour*/) const { return std::make_unique<Ranks>(); }

  /// Replaces each value by its sum over the ranks, with the same bits on all.
  virtual void sum(std::span<double> /*values*/) const {}
  virtual void sum(std::span<float> /*values*/) const {}

  [[nodiscard]] virtual double most(double value) const { return value; }
  [[nodiscard]] double least(double value) const { return -most(-value); }
  [[nodiscard]] bool any(bool value) const { return most(value ? 1 : 0) > 0; }

  [[nodiscard]] double total(double value) const {
    sum({&value, 1});
    return value;
  }

  /// The text of the first rank that has the largest value.
  [[nodiscard]] std::string text_of_most(double value, std::string const& text) const {
    bool const is_ours = least(value == most(value) ? rank_ : size_) == rank_;
    std::vector<float> letters(static_cast<std::size_t>(total(is_ours ? static_cast<double>(text.size()) : 0)));
    if (is_ours) letters.assign(text.begin(), text.end());
    sum(letters);
    return {letters.begin(), letters.end()};
  }

  /// Starts a trade with the rank before this one and with that after it. If an exception abandons the trade, `owner`
  /// is never released, so let it hold the parcels.
  [[nodiscard]] virtual std::unique_ptr<Trade> begin_trade(std::array<Parcels, 2> const& /*neighbours*/,
                                                           std::shared_ptr<void> const& /*owner*/) const {
    return nullptr;
  }
  void trade(std::array<Parcels, 2> const& neighbours) const { begin_trade(neighbours, nullptr).reset(); }

  /// On the first rank, calls `take` with the values of each rank in turn. Their numbers may differ.
  virtual void gather(std::span<double const> values, std::function<void(std::span<double const>)> const& take) const {
    take(values);
  }

  /// The first rank's value.
  [[nodiscard]] double from_first(double value) const { return total(is_first() ? value : 0); }

  void wait_for_all() const { static_cast<void>(most(0)); }

  /// For whoever catches a rank's exception: ends all ranks with the message, wherever they are waiting.
  [[noreturn]] virtual void fail_all(std::string const& message) const { throw Error(message); }

 protected:
  int rank_ = 0, size_ = 1, local_rank_ = 0, local_size_ = 1, fair_threads_ = 0;
  bool spans_machines_ = false;
};

/// Ranks that share one 3D grid. Each has the planes ranks->share(cells) of axis 0, and all make the same calls.
struct Slabs {
  Ranks const* ranks = &Ranks::alone();

  /// Whether halos travel while the slab is stepped, at the price of stepping the planes near a cut twice. By default
  /// they do on GPUs and between machines; within one machine, a CPU would have to do the copying itself anyway.
  std::optional<bool> overlap{};
};

/// Ranks in teams of neighbours. A team shares a grid, and the teams share the shots.
struct Teams {
  Teams(Ranks const& all, int slab_count) {
    require(slab_count > 0 && all.size() % slab_count == 0, "the number of slabs, ", slab_count,
            ", must divide the number of MPI ranks, which is ", all.size());
    slabs = all.split(all.rank() / slab_count);
    shots = all.split(all.rank() % slab_count);
  }

  std::unique_ptr<Ranks> slabs;  ///< this rank's team
  std::unique_ptr<Ranks> shots;  ///< those that have the same slab in every team
};

/// Starts Kokkos on a rank's part of its machine. The local ranks take the GPUs that they see in turn. `threads` = 0
/// takes OMP_NUM_THREADS, or else the fair number.
Runtime start_runtime(Ranks const& ranks, int threads = 0);

/// How many ranks draw on the free memory of this one's device, at most.
int ranks_on_device(Ranks const& ranks, Device device);

}  // namespace undertow
