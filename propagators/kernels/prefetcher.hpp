#pragma once

#include <cstddef>

#include "core/portable.hpp"

namespace undertow {

/// Brings some stretches of memory into a CPU's cache, a few lines at a time. The hardware's own prefetcher loses
/// track among the many short rows of a wavefront.
class Prefetcher {
 public:
  template <class T>
  void add(T const* first, std::size_t count) {
    if (count == 0) return;
    stretches_[size_++] = {reinterpret_cast<char const*>(first), ceil_div(count * sizeof(T), line_bytes)};
  }

  /// Shares the lines evenly among this many calls of advance().
  void spread_over(std::size_t calls) {
    for (int i = 0; i < size_; ++i) quota_ += stretches_[i].lines;
    quota_ = ceil_div(quota_, calls);
  }

  void advance() {
    for (std::size_t left = quota_; left > 0 && size_ > 0;) {
      Stretch& stretch = stretches_[size_ - 1];
      std::size_t const count = left < stretch.lines ? left : stretch.lines;
      for (std::size_t i = 0; i < count; ++i) prefetch(stretch.next + i * line_bytes);
      stretch = {stretch.next + count * line_bytes, stretch.lines - count};
      left -= count;
      if (stretch.lines == 0) --size_;
    }
  }

 private:
  static constexpr std::size_t line_bytes = 64;

  struct Stretch {
    char const* next;
    std::size_t lines;
  };

  Stretch stretches_[7] = {};
  int size_ = 0;
  std::size_t quota_ = 0;
};

}  // namespace undertow
