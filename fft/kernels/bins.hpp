// Lines in momentum space, between memory in natural order and a tile in digit-reversed order.
//
// Bins go in pairs, because the transform Z of N / 2 pairs of real samples gives their spectrum X as
//   X[k] = E + w^k O,   X[N/2 - k] = conj(E - w^k O),   2 E = Z[k] + conj Z[N/2 - k],   2 i O = Z[k] - conj Z[N/2 - k].
#pragma once

#include "fft/kernels/tile.hpp"

namespace undertow::fft {

/// Bins k and mirror - k.
template <class Value>
struct BinPair {
  Value low, high;
};

template <class Tile>
UNDERTOW_FFT_INLINE BinPair<typename Tile::Value> take_pair(Stage const& stage, Tile const& tile, int row, int k) {
  using Real = typename Tile::Real;
  using Value = typename Tile::Value;
  int const* const slots = stage.slots + stage.bin_slots;
  Value const* const line = tile.scratch + row * stage.launch.pitch;
  Value const low = line[slots[k]];
  Value const high = line[slots[stage.mirror - k]];
  if (stage.packing != Packing::paired) return {low, high};
  Value const even = scaled(low + conj(high), Real(0.5));
  Value const odd =
      quarter_turn<-1>(low - conj(high)) * scaled(twiddle_table<Real>(stage, stage.unpack_twiddles)[k], Real(0.5));
  return {even + odd, conj(even - odd)};
}

template <class Tile>
UNDERTOW_FFT_INLINE void put_pair(Stage const& stage, Tile const& tile, int row, int k,
                                  BinPair<typename Tile::Value> const& pair) {
  using Real = typename Tile::Real;
  using Value = typename Tile::Value;
  Value low = scaled(pair.low, static_cast<Real>(stage.scale));
  Value high = scaled(pair.high, static_cast<Real>(stage.scale));
  // Real data have no imaginary part at either end of their spectrum.
  if (k == 0 && stage.packing != Packing::complex) low.im = high.im = typename Tile::Pack{};
  if (stage.packing == Packing::padded) high = conj(low);
  if (stage.packing == Packing::paired) {
    Value const even = low + conj(high);
    Value const odd = quarter_turn<+1>(low - conj(high)) * conj(twiddle_table<Real>(stage, stage.unpack_twiddles)[k]);
    low = even + odd;
    high = conj(even - odd);
  }
  int const* const slots = stage.slots + stage.bin_slots;
  Value* const line = tile.scratch + row * stage.launch.pitch;
  line[slots[stage.mirror - k]] = high;
  line[slots[k]] = low;
}

/// The bin that memory holds for the upper of a pair. Real data of odd size have none, and put_pair ignores it.
UNDERTOW_FFT_INLINE int upper_bin(Stage const& stage, int k) {
  return stage.packing == Packing::padded ? k : stage.mirror - k;
}

/// Whether a row's lines fill its lanes and lie side by side.
template <class Tile>
UNDERTOW_FFT_INLINE bool is_whole_vector(Side const& side, Tile const& tile) {
  return Tile::lanes == 1 || (tile.lines == Tile::lanes && side.shift > 1);
}

template <class Tile>
UNDERTOW_FFT_INLINE typename Tile::Value read_bin(Stage const& stage, Tile const& tile, int row, int k) {
  using Real = typename Tile::Real;
  Real const* const from = static_cast<Real const*>(tile.from) + offset(stage.from, k, 2 * row);
  if (is_whole_vector(stage.from, tile)) return Tile::Vector::load_complex(from);
  Complex<Real> gathered[Tile::lanes] = {};
  for (int line = 0; line < tile.lines; ++line) {
    gathered[line] = Lanes<Real, 1>::load_complex(from + offset(stage.from, 0, 2 * line));
  }
  return Tile::Vector::load_complex(&gathered[0].re);
}

template <class Tile>
UNDERTOW_FFT_INLINE void write_bin(Stage const& stage, Tile const& tile, int row, int k,
                                   typename Tile::Value const& value) {
  using Real = typename Tile::Real;
  Real* const to = tile.to + offset(stage.to, k, 2 * row);
  if (is_whole_vector(stage.to, tile)) return Tile::Vector::store_complex(value, to);
  Real scattered[2 * Tile::lanes];
  Tile::Vector::store_complex(value, scattered);
  for (int line = 0; line < tile.lines; ++line) {
    Lanes<Real, 1>::store_complex({scattered[2 * line], scattered[2 * line + 1]}, to + offset(stage.to, 0, 2 * line));
  }
}

// A team's size is a multiple of its rows, so in these loops a thread keeps to one row, and its neighbours have the
// neighbouring lines.

template <class Tile>
UNDERTOW_FFT_FUNCTION void load_bins(Stage const& stage, Tile const tile) {
  // A GPU hides the latency of memory only with several loads in flight from each thread.
  constexpr int ahead = Tile::lanes == 1 ? 4 : 1;
  int const row = tile.thread & (stage.launch.rows - 1);
  int const step = tile.threads >> stage.launch.row_shift;
  if (row >= tile.rows) return;
  for (int first = tile.thread >> stage.launch.row_shift; first < stage.pairs; first += ahead * step) {
    BinPair<typename Tile::Value> pairs[ahead];
    UNDERTOW_FFT_UNROLL
    for (int i = 0; i < ahead; ++i) {
      int const k = lesser(first + i * step, stage.pairs - 1);
      pairs[i] = {read_bin(stage, tile, row, k), read_bin(stage, tile, row, upper_bin(stage, k))};
    }
    UNDERTOW_FFT_UNROLL
    for (int i = 0; i < ahead; ++i) {
      if (first + i * step < stage.pairs) put_pair(stage, tile, row, first + i * step, pairs[i]);
    }
  }
}

template <class Tile>
UNDERTOW_FFT_FUNCTION void store_bins(Stage const& stage, Tile const tile) {
  int const row = tile.thread & (stage.launch.rows - 1);
  if (row >= tile.rows) return;
  for (int k = tile.thread >> stage.launch.row_shift; k < stage.pairs; k += tile.threads >> stage.launch.row_shift) {
    auto const pair = take_pair(stage, tile, row, k);
    if (stage.packing != Packing::padded) write_bin(stage, tile, row, stage.mirror - k, pair.high);
    write_bin(stage, tile, row, k, pair.low);
  }
}

/// Multiplies every line by the one spectrum of a one-dimensional image.
template <class Tile>
UNDERTOW_FFT_FUNCTION void multiply_bins(Stage const& stage, Tile const tile) {
  auto const* const image = static_cast<Complex<typename Tile::Real> const*>(stage.image);
  int const row = tile.thread & (stage.launch.rows - 1);
  if (row >= tile.rows) return;
  for (int k = tile.thread >> stage.launch.row_shift; k < stage.pairs; k += tile.threads >> stage.launch.row_shift) {
    auto pair = take_pair(stage, tile, row, k);
    if (stage.conjugate) pair = {conj(pair.low), conj(pair.high)};
    put_pair(stage, tile, row, k, {pair.low * image[k], pair.high * image[upper_bin(stage, k)]});
  }
}

}  // namespace undertow::fft
