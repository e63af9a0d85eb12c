// Packs of lanes and complex numbers made of them. A pack of one lane is a plain scalar.
#pragma once

#include <utility>

#include "core/kokkos.hpp"
#include "fft/stage.hpp"

// nvcc refuses vector types in any function that could run on a GPU, so only a GPU's own source file marks them so.
#ifdef UNDERTOW_FFT_ON_GPU
#define UNDERTOW_FFT_INLINE KOKKOS_FORCEINLINE_FUNCTION
#define UNDERTOW_FFT_FUNCTION KOKKOS_FORCEINLINE_FUNCTION
#else
#define UNDERTOW_FFT_INLINE __attribute__((always_inline)) inline
#define UNDERTOW_FFT_FUNCTION __attribute__((noinline, flatten))
#endif

#if defined(__CUDA_ARCH__) || defined(__clang__)
#define UNDERTOW_FFT_UNROLL _Pragma("unroll")
#else
#ifdef __NVCC__
#pragma nv_diag_suppress unrecognized_gcc_pragma
#endif
#define UNDERTOW_FFT_UNROLL _Pragma("GCC unroll 32")
#endif

namespace undertow::fft {

/// Kokkos aligns its arrays to 64 bytes, and no more.
template <class Part>
struct alignas(2 * sizeof(Part) < 64 ? 2 * sizeof(Part) : 64) Complex {
  Part re, im;
};

template <class Part>
UNDERTOW_FFT_INLINE Complex<Part> operator+(Complex<Part> const& a, Complex<Part> const& b) {
  return {a.re + b.re, a.im + b.im};
}

template <class Part>
UNDERTOW_FFT_INLINE Complex<Part> operator-(Complex<Part> const& a, Complex<Part> const& b) {
  return {a.re - b.re, a.im - b.im};
}

template <class Part, class Factor>
UNDERTOW_FFT_INLINE Complex<Part> operator*(Complex<Part> const& a, Complex<Factor> const& b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

template <class Part, class Real>
UNDERTOW_FFT_INLINE Complex<Part> scaled(Complex<Part> const& a, Real factor) {
  return {a.re * factor, a.im * factor};
}

template <class Part>
UNDERTOW_FFT_INLINE Complex<Part> conj(Complex<Part> const& a) {
  return {a.re, -a.im};
}

/// a times i, or times -i.
template <int sign, class Part>
UNDERTOW_FFT_INLINE Complex<Part> quarter_turn(Complex<Part> const& a) {
  return sign > 0 ? Complex<Part>{-a.im, a.re} : Complex<Part>{a.im, -a.re};
}

UNDERTOW_FFT_INLINE int operator/(int n, Divisor const& divisor) {
  return static_cast<int>(std::uint64_t{static_cast<std::uint32_t>(n)} * divisor.magic >> divisor.shift);
}

UNDERTOW_FFT_INLINE int lesser(int a, int b) { return a < b ? a : b; }

UNDERTOW_FFT_INLINE float widen(Half half) {
  int const exponent = half.bits >> 10 & 31;
  int const fraction = half.bits & 1023;
  // Counted in steps of 2^-24, the smallest that there is.
  float const steps = exponent == 0 ? fraction : (1024.0F + fraction) * static_cast<float>(1 << (exponent - 1));
  float const size = exponent < 31 ? steps * 0x1p-24F : fraction == 0 ? INFINITY : NAN;
  return half.bits >> 15 != 0 ? -size : size;
}

template <class Real, int lanes>
struct VectorTypes {
  using Aligned [[gnu::vector_size(lanes * sizeof(Real))]] = Real;
  using Unaligned [[gnu::vector_size(lanes * sizeof(Real)), gnu::aligned(sizeof(Real)), gnu::may_alias]] = Real;
};

/// Moves between scalars in memory and packs.
template <class Real, int lanes>
struct Lanes {
  using Pack = typename VectorTypes<Real, lanes>::Aligned;
  using Unaligned = typename VectorTypes<Real, lanes>::Unaligned;
  using Indices = std::make_integer_sequence<int, lanes>;

  static UNDERTOW_FFT_INLINE Pack load(Real const* from) { return *reinterpret_cast<Unaligned const*>(from); }
  static UNDERTOW_FFT_INLINE void store(Pack pack, Real* to) { *reinterpret_cast<Unaligned*>(to) = pack; }

  /// Asks for memory that a later load or store will need. It goes to the second cache, where many lines may share a
  /// set.
  static UNDERTOW_FFT_INLINE void prefetch(Real const* at) { __builtin_prefetch(at, 0, 2); }

  static UNDERTOW_FFT_INLINE Complex<Pack> load_complex(Real const* from) {
    Pack const low = load(from);
    Pack const high = load(from + lanes);
    return {unzip<0>(low, high, Indices()), unzip<1>(low, high, Indices())};
  }

  static UNDERTOW_FFT_INLINE void store_complex(Complex<Pack> const& value, Real* to) {
    store(zip<0>(value.re, value.im, Indices()), to);
    store(zip<1>(value.re, value.im, Indices()), to + lanes);
  }

  /// Transposes a square of `lanes` packs, by as many perfect shuffles as an index has bits.
  static UNDERTOW_FFT_INLINE void transpose(Pack* square) {
    UNDERTOW_FFT_UNROLL
    for (int bit = 1; bit < lanes; bit *= 2) {
      Pack shuffled[lanes];
      UNDERTOW_FFT_UNROLL
      for (int i = 0; i < lanes / 2; ++i) {
        shuffled[2 * i] = zip<0>(square[i], square[i + lanes / 2], Indices());
        shuffled[2 * i + 1] = zip<1>(square[i], square[i + lanes / 2], Indices());
      }
      UNDERTOW_FFT_UNROLL
      for (int i = 0; i < lanes; ++i) square[i] = shuffled[i];
    }
  }

 private:
  // Compilers make one shuffle of each of these. nvcc cannot pass on a parameter pack to a shuffle built-in.
  template <int half, int... i>
  static UNDERTOW_FFT_INLINE Pack zip(Pack a, Pack b, std::integer_sequence<int, i...>) {
    return Pack{(i % 2 == 0 ? a : b)[half * lanes / 2 + i / 2]...};
  }

  template <int parity, int... i>
  static UNDERTOW_FFT_INLINE Pack unzip(Pack a, Pack b, std::integer_sequence<int, i...>) {
    return Pack{(2 * i < lanes ? a : b)[(2 * i + parity) % lanes]...};
  }
};

template <class Real>
struct Lanes<Real, 1> {
  using Pack = Real;

  static UNDERTOW_FFT_INLINE Real load(Real const* from) { return *from; }
  static UNDERTOW_FFT_INLINE void store(Real pack, Real* to) { *to = pack; }
  static UNDERTOW_FFT_INLINE Complex<Real> load_complex(Real const* from) {
    return *reinterpret_cast<Complex<Real> const*>(from);
  }
  static UNDERTOW_FFT_INLINE void store_complex(Complex<Real> const& value, Real* to) {
    *reinterpret_cast<Complex<Real>*>(to) = value;
  }
  static UNDERTOW_FFT_INLINE void prefetch(Real const*) {}
  static UNDERTOW_FFT_INLINE void transpose(Real*) {}
};

}  // namespace undertow::fft
