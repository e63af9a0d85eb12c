// The lines that one team has in scratch, and where they lie in memory.
#pragma once

#include "fft/kernels/numbers.hpp"

namespace undertow::fft {

template <class Index>
UNDERTOW_FFT_INLINE Index offset(Side const& side, Index major, Index minor) {
  return major * side.major + (minor >> side.shift) * side.block + (minor & ((1 << side.shift) - 1));
}

UNDERTOW_FFT_INLINE int slot(Line const& line, int position) {
  return position + position / line.inner + position / line.outer;
}

/// Equally spaced values in memory. With the step in unsigned bytes, a GPU finds each with one instruction.
template <class T>
class Strided {
 public:
  UNDERTOW_FFT_INLINE Strided(T* first, int step) : first_(first), bytes_(step * sizeof(T)) {}

  UNDERTOW_FFT_INLINE T& operator[](unsigned index) const {
    using Byte = std::conditional_t<std::is_const_v<T>, char const, char>;
    return *reinterpret_cast<T*>(reinterpret_cast<Byte*>(first_) + std::uint64_t{bytes_} * index);
  }

 private:
  T* first_;
  std::uint32_t bytes_;
};

template <class Scalar, int lane_count>
struct Tile {
  using Real = Scalar;
  static constexpr int lanes = lane_count;
  using Vector = Lanes<Real, lanes>;
  using Pack = typename Vector::Pack;
  using Value = Complex<Pack>;

  Value* scratch;
  int thread, threads;
  int lines;  ///< fewer than fit, at the end of a plane
  int rows;
  void const* from;  ///< these four point at the tile's first line
  Real* to;
  int* winners;
  Value* image;
  int template_number;
};

template <class Real>
UNDERTOW_FFT_INLINE Complex<Real> const* twiddle_table(Stage const& stage, int start) {
  return static_cast<Complex<Real> const*>(stage.twiddles) + start;
}

}  // namespace undertow::fft
