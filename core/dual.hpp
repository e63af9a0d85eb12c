// Dual numbers. Any computation on them also yields its derivative along one direction.
#pragma once

#include "core/pack.hpp"

namespace undertow {

template <class T>
struct Dual {
  T value, tangent;
};

template <class T>
inline constexpr int parts_of = 1;
template <class T>
inline constexpr int parts_of<Dual<T>> = 2;

/// T itself, or a dual number of Ts.
template <class T, int Parts>
using NumberOf = std::conditional_t<Parts == 2, Dual<T>, T>;

/// Part 0 is the value and part 1 the tangent.
template <int Part, class Number>
UNDERTOW_INLINE auto& part(Number& number) {
  if constexpr (parts_of<std::remove_const_t<Number>> == 1) {
    return number;
  } else if constexpr (Part == 0) {
    return number.value;
  } else {
    return number.tangent;
  }
}

template <class T>
UNDERTOW_INLINE Dual<T> operator+(Dual<T> const& a, Dual<T> const& b) {
  return {a.value + b.value, a.tangent + b.tangent};
}

template <class T>
UNDERTOW_INLINE Dual<T> operator-(Dual<T> const& a, Dual<T> const& b) {
  return {a.value - b.value, a.tangent - b.tangent};
}

template <class T>
UNDERTOW_INLINE Dual<T> operator*(Dual<T> const& a, Dual<T> const& b) {
  return {a.value * b.value, a.value * b.tangent + a.tangent * b.value};
}

template <class Constant, class T>
UNDERTOW_INLINE Dual<T> operator*(Constant const& a, Dual<T> const& b) {
  return {a * b.value, a * b.tangent};
}

template <class T>
UNDERTOW_INLINE Dual<T> operator/(Dual<T> const& a, Dual<T> const& b) {
  T const value = a.value / b.value;
  return {value, (a.tangent - value * b.tangent) / b.value};
}

/// a / b for scalars, and zero where b is zero.
template <class Number>
UNDERTOW_INLINE Number quotient(Number const& a, Number const& b) {
  return part<0>(b) == 0 ? Number{} : a / b;
}

/// Numbers in memory: each part of each item is a pack, `Stride` reals after the last.
template <class Real, int Lanes, int Parts, int Stride>
struct Items {
  using P = Pack<std::remove_const_t<Real>, Lanes>;
  using Number = NumberOf<P, Parts>;

  Real* data;

  [[nodiscard]] UNDERTOW_INLINE auto* pack(int item, int index) const {
    return reinterpret_cast<std::conditional_t<std::is_const_v<Real>, P const, P>*>(data +
                                                                                    (item * Parts + index) * Stride);
  }

  /// Constant items must stay unchanged while the kernel runs.
  [[nodiscard]] UNDERTOW_INLINE Number get(int item) const {
    Number number;
    unroll<Parts>(
        [&](auto i) { part<i()>(number) = std::is_const_v<Real> ? read_only(pack(item, i)) : *pack(item, i); });
    return number;
  }

  [[nodiscard]] UNDERTOW_INLINE Items from(int item) const { return {data + item * Parts * Stride}; }

  UNDERTOW_INLINE void prefetch(int first, int end) const {
    for (int i = first * Parts; i < end * Parts; ++i) undertow::prefetch(data + i * Stride);
  }

  UNDERTOW_INLINE void set(int item, Number const& number) const {
    unroll<Parts>([&](auto i) { *pack(item, i) = part<i()>(number); });
  }
};

}  // namespace undertow
