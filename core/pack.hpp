// The values of neighbouring cells that one thread handles together: a SIMD register on the CPU, a few scalar
// registers loaded by one instruction on the GPU.
#pragma once

#include "core/portable.hpp"

namespace undertow {

#if defined(__AVX512F__)
inline constexpr int simd_bytes = 64;
#elif defined(__AVX__)
inline constexpr int simd_bytes = 32;
#else
inline constexpr int simd_bytes = 16;
#endif

#ifdef __CUDACC__

template <class Real, int Lanes>
struct alignas(sizeof(Real) * Lanes < 16 ? sizeof(Real) * Lanes : 16) Pack {
  Real lane[Lanes];

  UNDERTOW_INLINE Real& operator[](int i) { return lane[i]; }
  UNDERTOW_INLINE Real operator[](int i) const { return lane[i]; }

#define UNDERTOW_LANEWISE(op)                               \
  UNDERTOW_INLINE friend Pack operator op(Pack a, Pack b) { \
    for (int i = 0; i < Lanes; ++i) a[i] = a[i] op b[i];    \
    return a;                                               \
  }                                                         \
  UNDERTOW_INLINE friend Pack operator op(Real a, Pack b) { \
    for (int i = 0; i < Lanes; ++i) b[i] = a op b[i];       \
    return b;                                               \
  }                                                         \
  UNDERTOW_INLINE friend Pack operator op(Pack a, Real b) { \
    for (int i = 0; i < Lanes; ++i) a[i] = a[i] op b;       \
    return a;                                               \
  }
  UNDERTOW_LANEWISE(+)
  UNDERTOW_LANEWISE(-)
  UNDERTOW_LANEWISE(*)
#undef UNDERTOW_LANEWISE
};

#else

template <class Real, int Lanes>
struct VectorOf {
  using type [[gnu::vector_size(sizeof(Real) * Lanes)]] = Real;
};

template <class Real, int Lanes>
using Pack = typename VectorOf<Real, Lanes>::type;

#endif

/// The pack that starts `Shift` lanes into `low` and goes on into `high`.
template <int Shift, class P, int... I>
UNDERTOW_INLINE P straddle(P const& low, P const& high, std::integer_sequence<int, I...> /*lanes*/) {
#ifdef __CUDACC__
  constexpr int lanes = sizeof...(I);
  return P{{(Shift + I < lanes ? low : high)[(Shift + I) % lanes]...}};
#else
  return __builtin_shufflevector(low, high, (Shift + I)...);
#endif
}

/// Reads the first `count` lanes from an address without alignment. The rest are zero.
template <class P, class Real>
inline P load_lanes(Real const* from, int count) {
  P pack{};
  if (count * sizeof(Real) >= sizeof(P)) {
    std::memcpy(&pack, from, sizeof(P));
  } else {
    P part{};  // so that the whole pack need not go through memory
    std::memcpy(&part, from, count * sizeof(Real));
    pack = part;
  }
  return pack;
}

template <class P, class Real>
inline void store_lanes(Real* to, int count, P const& pack) {
  if (count * sizeof(Real) >= sizeof(P)) {
    // Not memcpy, after which the compiler would take every pointer and index as changed.
    using Unaligned [[gnu::aligned(sizeof(Real))]] = P;
    *reinterpret_cast<Unaligned*>(to) = pack;
  } else {
    P const part = pack;
    std::memcpy(to, &part, count * sizeof(Real));
  }
}

}  // namespace undertow
