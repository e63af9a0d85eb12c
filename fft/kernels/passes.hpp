// One pass of butterflies over a tile, in place.
#pragma once

#include "fft/kernels/butterfly.hpp"
#include "fft/kernels/tile.hpp"

namespace undertow::fft {

enum class Sweep {
  forward,  ///< butterfly, then twiddle
  product,  ///< the last forward butterfly, the product with the image, and the first inverse butterfly
  inverse   ///< twiddle, then butterfly
};

/// A butterfly's place: its row, its number in the row, its first position, and that position within its span.
struct Place {
  int row, number, position, phase;
};

template <int sign, class Tile, int radix>
UNDERTOW_FFT_INLINE void twiddle(Stage const& stage, Pass const& pass, int phase, typename Tile::Value (&v)[radix]) {
  using Real = typename Tile::Real;
  int const stride = pass.stride.value;
  if (stride == 1) return;
  Strided const table(twiddle_table<Real>(stage, pass.twiddles + phase), stride);
  Complex<Real> factor[radix];
  UNDERTOW_FFT_UNROLL
  for (int leg = 1; leg < radix; ++leg) {
    // A GPU has arithmetic to spare but few loads, so there most factors are products of two others.
    bool const is_product = Tile::lanes == 1 && leg > 4 && leg % 4 != 0;
    factor[leg] = is_product ? factor[leg - leg % 4] * factor[leg % 4] : table[leg - 1];
    v[leg] = v[leg] * (sign < 0 ? factor[leg] : conj(factor[leg]));
  }
}

/// How many legs of an outermost butterfly lie within a line's data.
UNDERTOW_FFT_INLINE int live_legs(Pruning const& pruning, Pass const& pass, Place const& place) {
  return (pruning.scalars / 2 - place.phase + pass.stride.value - 1) / pass.stride;
}

/// Takes the legs of an outermost butterfly from memory, with the twiddle factors of the pruned passes.
/// Those from `most` on are known to be zero.
template <int most, class Tile, int radix>
UNDERTOW_FFT_INLINE void read_legs(Stage const& stage, Tile const& tile, Pass const& pass, Place const& place,
                                   typename Tile::Value (&v)[radix]) {
  using Real = typename Tile::Real;
  int const live = live_legs(stage.in, pass, place);
  Strided const legs(static_cast<Real const*>(tile.from) + offset(stage.from, place.row, 2 * place.phase),
                     offset(stage.from, 0, 2 * pass.stride.value));
  UNDERTOW_FFT_UNROLL
  for (int leg = 0; leg < radix; ++leg) {
    v[leg] = leg < most && leg < live ? Tile::Vector::load_complex(&legs[leg]) : typename Tile::Value{};
  }
  if (stage.in.skipped == 0) return;
  Strided const factors(twiddle_table<Real>(stage, stage.in.twiddles + place.number), pass.butterflies.value);
  UNDERTOW_FFT_UNROLL
  for (int leg = 0; leg != most; ++leg) v[leg] = v[leg] * factors[leg];
}

template <class Tile, int radix>
UNDERTOW_FFT_INLINE void write_legs(Stage const& stage, Tile const& tile, Pass const& pass, Place const& place,
                                    typename Tile::Value const (&v)[radix]) {
  int const live = live_legs(stage.out, pass, place);
  Strided const legs(tile.to + offset(stage.to, place.row, 2 * place.phase),
                     offset(stage.to, 0, 2 * pass.stride.value));
  UNDERTOW_FFT_UNROLL
  for (int leg = 0; leg < radix; ++leg) {
    if (leg < live) Tile::Vector::store_complex(v[leg], &legs[leg]);
  }
}

/// The image's spectrum is kept in the order in which this reads it: neighbouring threads, or successive loads of
/// one thread, take neighbouring values.
template <class Tile, int radix>
UNDERTOW_FFT_INLINE void meet_image(Stage const& stage, Tile const& tile, Place const& place, int butterflies,
                                    typename Tile::Value (&v)[radix]) {
  using Real = typename Tile::Real;
  using Value = typename Tile::Value;
  Strided const image(tile.image + (place.row * stage.line.length + (Tile::lanes == 1 ? place.number : place.position)),
                      Tile::lanes == 1 ? butterflies : 1);
  if (stage.record) {
    UNDERTOW_FFT_UNROLL
    for (int leg = 0; leg < radix; ++leg) image[leg] = scaled(v[leg], static_cast<Real>(stage.scale));
  } else {
    Real const sign = stage.conjugate ? -1 : 1;
    UNDERTOW_FFT_UNROLL
    for (int leg = 0; leg < radix; ++leg) v[leg] = Value{v[leg].re, v[leg].im * sign} * image[leg];
  }
}

template <Sweep sweep, int radix, class Tile>
UNDERTOW_FFT_FUNCTION void sweep_with_radix(Stage const& stage, Tile const tile, int index) {
  using Real = typename Tile::Real;
  Pass const pass = stage.line.pass[index];
  int const stride = pass.stride.value;
  bool const reads = Tile::lanes == 1 && sweep != Sweep::inverse && stage.in.direct && index == stage.in.skipped;
  bool const writes = Tile::lanes == 1 && sweep != Sweep::forward && stage.out.direct && index == 0 && !stage.record;

  for (int i = tile.thread; i < tile.rows * pass.butterflies.value; i += tile.threads) {
    Place place;
    place.row = Tile::lanes == 1 ? i / pass.butterflies : 0;
    place.number = i - place.row * pass.butterflies.value;
    int const span = sweep == Sweep::product ? place.number : place.number / pass.stride;
    place.phase = sweep == Sweep::product ? 0 : place.number - span * stride;
    place.position = span * radix * stride + place.phase;
    typename Tile::Value* const legs = tile.scratch + place.row * stage.launch.pitch + slot(stage.line, place.position);
    int const slot_stride = sweep == Sweep::product ? 1 : pass.slot_stride;

    typename Tile::Value v[radix];
    if (reads && radix == 16 && stage.in.scalars <= 2 * stride * radix / 4) {
      read_legs<radix / 4>(stage, tile, pass, place, v);
    } else if (reads) {
      read_legs<radix>(stage, tile, pass, place, v);
    } else {
      UNDERTOW_FFT_UNROLL
      for (int leg = 0; leg < radix; ++leg) v[leg] = legs[leg * slot_stride];
    }

    if constexpr (sweep != Sweep::inverse) Butterfly<Real, -1>::apply(v);
    if constexpr (sweep == Sweep::forward) twiddle<-1, Tile>(stage, pass, place.phase, v);
    if constexpr (sweep == Sweep::product) meet_image(stage, tile, place, pass.butterflies.value, v);
    if constexpr (sweep == Sweep::inverse) twiddle<+1, Tile>(stage, pass, place.phase, v);
    if constexpr (sweep != Sweep::forward) Butterfly<Real, +1>::apply(v);

    if (writes) {
      write_legs(stage, tile, pass, place, v);
    } else {
      UNDERTOW_FFT_UNROLL
      for (int leg = 0; leg < radix; ++leg) legs[leg * slot_stride] = v[leg];
    }
  }
}

template <Sweep sweep, class Tile>
UNDERTOW_FFT_INLINE void sweep_pass(Stage const& stage, Tile const& tile, int index) {
  switch (stage.line.pass[index].radix) {
    case 16: return sweep_with_radix<sweep, 16>(stage, tile, index);
    case 8: return sweep_with_radix<sweep, 8>(stage, tile, index);
    case 5: return sweep_with_radix<sweep, 5>(stage, tile, index);
    case 4: return sweep_with_radix<sweep, 4>(stage, tile, index);
    case 3: return sweep_with_radix<sweep, 3>(stage, tile, index);
    case 2: return sweep_with_radix<sweep, 2>(stage, tile, index);
    default: return sweep_with_radix<sweep, 1>(stage, tile, index);
  }
}

}  // namespace undertow::fft
