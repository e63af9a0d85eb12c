// Values that a marching thread keeps from one step to the next. A plane's items are fetched `lookahead`
// iterations before they are of age 0, and grow older by one with every advance(), up to Depth - 2.
#pragma once

#include "core/dual.hpp"

namespace undertow {

template <class T, int Length>
UNDERTOW_INLINE void push(T (&line)[Length], T const& newest) {
  unroll<Length - 1>([&](auto i) { line[Length - 1 - i] = line[Length - 2 - i]; });
  line[0] = newest;
}

/// In registers, so items and ages must be known to the compiler.
template <class Number, int Count, int Depth>
class RegisterDelay {
 public:
  static constexpr int lookahead = 0;

  struct Tail {
    Number* items;

    [[nodiscard]] UNDERTOW_INLINE Number get(int item) const { return items[item]; }
    UNDERTOW_INLINE void set(int item, Number const& number) const { items[item] = number; }
  };

  struct Plane {
    Number items[Count];

    [[nodiscard]] UNDERTOW_INLINE Number get(int item) const { return items[item]; }
    UNDERTOW_INLINE void set(int item, Number const& number) { items[item] = number; }
    UNDERTOW_INLINE Tail from(int item) { return {items + item}; }
  };

  UNDERTOW_INLINE void place(void* /*scratch*/, int /*count*/) {}
  UNDERTOW_INLINE void advance() {
    unroll<Depth - 2>([&](auto i) { planes_[Depth - 2 - i] = planes_[Depth - 3 - i]; });
  }
  UNDERTOW_INLINE Plane& at(int age, int /*head*/) { return planes_[age]; }

  template <class Source>
  UNDERTOW_INLINE void fetch(bool wanted, int item, int /*head*/, Source const& source) {
    planes_[0].set(item, wanted ? source.get(item) : Number{});
  }

 private:
  Plane planes_[Depth - 1] = {};
};

/// In a ring in the thread's own part of team scratch. All rings of a thread share `head`, the slot of age -1.
template <class Real, int Lanes, int Parts, int Depth>
class ScratchDelay {
 public:
  static constexpr int lookahead = 1;
  using Plane = Items<Real, Lanes, Parts, Lanes>;

  /// An odd number of packs, so that the threads of a warp meet different banks.
  static UNDERTOW_INLINE constexpr int packs(int count) { return count == 0 ? 0 : (count * Parts * Depth) | 1; }

  UNDERTOW_INLINE void place(void* scratch, int count) {
    ring_ = static_cast<Real*>(scratch);
    count_ = count;
  }
  UNDERTOW_INLINE void advance() {}

  [[nodiscard]] UNDERTOW_INLINE Plane at(int age, int head) const {
    int const slot = head - age - 1;
    return {ring_ + (slot < 0 ? slot + Depth : slot) * count_ * (Parts * Lanes)};
  }

  template <class Source>
  UNDERTOW_INLINE void fetch(bool wanted, int item, int head, Source const& source) {
    if (!wanted) return;
    unroll<Parts>([&](auto i) { fetch_to_scratch(at(-1, head).pack(item, i), source.pack(item, i)); });
  }

 private:
  Real* ring_ = nullptr;
  int count_ = 0;
};

}  // namespace undertow
