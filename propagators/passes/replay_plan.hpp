// Whether a forward run keeps checkpoints in place of its snapshots, and how many.
#pragma once

#include <cstddef>
#include <cstdint>

namespace undertow {

/// Steps [first, end) in even stretches, each of which begins with a checkpoint.
struct Stretches {
  std::int32_t first = 0, end = 0;
  std::int32_t count = 0;  ///< 0 where the snapshots themselves are kept

  [[nodiscard]] int start(int stretch) const {
    return first + static_cast<int>(std::int64_t{end - first} * stretch / count);
  }
  [[nodiscard]] int longest() const { return (end - first + count - 1) / count; }

  /// The stretch that holds a step.
  [[nodiscard]] int at(int time) const {
    return static_cast<int>((std::int64_t{time - first + 1} * count - 1) / (end - first));
  }
};

struct ReplayJob {
  int steps;
  int components;           ///< of E
  std::size_t slot_bytes;   ///< of one component
  std::size_t state_bytes;  ///< of a checkpoint
  std::size_t room;         ///< in the device's memory
};

/// The number of stretches, or 0 if they would not fit or would save little.
int plan_stretches(ReplayJob const& job);

}  // namespace undertow
