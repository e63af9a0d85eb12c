#pragma once

#include <algorithm>
#include <cstddef>

#include "core/portable.hpp"

namespace undertow {

/// Brings some stretches of memory into a CPU's cache, a few lines at a time. The hardware's own prefetcher loses
/// track among the many short rows of a wavefront.
class Prefetcher {
 public:
  /// `count` items, and as many again at each of `repeats` - 1 further multiples of `pitch`.
  template <class T>
  void add(T const* first, std::size_t count, int repeats, std::size_t pitch) {
    if (count == 0) return;
    stretches_[size_++] = {reinterpret_cast<char const*>(first), ceil_div(count * sizeof(T), line_bytes),
                           pitch * sizeof(T), repeats};
  }

  /// Shares the lines evenly among this many calls of advance().
  void spread_over(std::size_t calls) {
    for (int i = 0; i < size_; ++i) quota_ += stretches_[i].lines * stretches_[i].repeats;
    quota_ = ceil_div(quota_, calls);
  }

  void advance() {
    for (std::size_t left = quota_; left > 0 && size_ > 0;) {
      Stretch& stretch = stretches_[size_ - 1];
      std::size_t const end = std::min(done_ + left, stretch.lines);
      for (std::size_t i = done_; i < end; ++i) prefetch(stretch.first + i * line_bytes);
      left -= end - done_;
      done_ = end;
      if (done_ < stretch.lines) return;
      done_ = 0;
      stretch.first += stretch.pitch;
      if (--stretch.repeats == 0) --size_;
    }
  }

 private:
  static constexpr std::size_t line_bytes = 64;

  struct Stretch {
    char const* first;
    std::size_t lines, pitch;
    int repeats;
  };

  Stretch stretches_[7];
  int size_ = 0;
  std::size_t quota_ = 0, done_ = 0;
};

}  // namespace undertow
