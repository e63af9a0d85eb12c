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

/// What the tables say of a pair.
template <class Real>
struct Pairing {
  SlotPair slots;
  Complex<Real> twiddle;
};

template <class Real>
UNDERTOW_FFT_INLINE Pairing<Real> look_up_pair(Stage const& stage, int k) {
  bool const paired = stage.packing == Packing::paired;
  return {stage.slots[stage.bin_slots + k], *twiddle_table<Real>(stage, paired ? stage.unpack_twiddles + k : 0)};
}

template <class Value, class Real>
UNDERTOW_FFT_INLINE BinPair<Value> take_pair(Stage const& stage, Value const* line, Pairing<Real> const& pairing) {
  Value const low = line[pairing.slots.low];
  Value const high = line[pairing.slots.high];
  if (stage.packing != Packing::paired) return {low, high};
  Value const even = scaled(low + conj(high), Real(0.5));
  Value const odd = quarter_turn<-1>(low - conj(high)) * scaled(pairing.twiddle, Real(0.5));
  return {even + odd, conj(even - odd)};
}

template <class Value, class Real>
UNDERTOW_FFT_INLINE void put_pair(Stage const& stage, Value* line, Pairing<Real> const& pairing, bool is_first,
                                  BinPair<Value> const& pair) {
  Value low = scaled(pair.low, static_cast<Real>(stage.scale));
  Value high = scaled(pair.high, static_cast<Real>(stage.scale));
  // Real data have no imaginary part at either end of their spectrum.
  if (is_first && stage.packing != Packing::complex) low.im = high.im = Value{}.im;
  if (stage.packing == Packing::paired) {
    Value const even = low + conj(high);
    Value const odd = quarter_turn<+1>(low - conj(high)) * conj(pairing.twiddle);
    low = even + odd;
    high = even - odd;
  }
  line[pairing.slots.high] = stage.packing == Packing::complex ? high : conj(high);
  line[pairing.slots.low] = low;
}

/// The bin that memory holds for the upper of a pair. Real data of odd size keep only its conjugate, the lower.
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
  Real const* const from =
      &Strided(static_cast<Real const*>(tile.from) + offset(stage.from, 0, 2 * row), stage.from.major)[k];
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
  Real* const to = &Strided(tile.to + offset(stage.to, 0, 2 * row), stage.to.major)[k];
  if (is_whole_vector(stage.to, tile)) return Tile::Vector::store_complex(value, to);
  Real scattered[2 * Tile::lanes];
  Tile::Vector::store_complex(value, scattered);
  for (int line = 0; line < tile.lines; ++line) {
    Lanes<Real, 1>::store_complex({scattered[2 * line], scattered[2 * line + 1]}, to + offset(stage.to, 0, 2 * line));
  }
}

/// A CPU does not foresee a walk that jumps between the two ends of a line.
template <class Tile>
UNDERTOW_FFT_INLINE void prefetch_pair(Stage const& stage, Side const& side, void const* data, int k) {
  int const later = lesser(k + 16, stage.pairs - 1);
  for (int const bin : {later, upper_bin(stage, later)}) {
    auto const* const at = static_cast<typename Tile::Real const*>(data) + offset(side, bin, 0);
    Tile::Vector::prefetch(at);
    Tile::Vector::prefetch(at + Tile::lanes);
  }
}

/// A pair, with all that it needs from memory.
template <class Tile, class Value>
struct Fetched {
  Pairing<typename Tile::Real> pairing;
  BinPair<Value> values;
};

/// A thread's share of the pairs. It keeps to one row, and its neighbours have the neighbouring lines.
/// fetch(row, k) reads memory, and use(row, line, k, fetched) does the rest. A GPU hides the latency of memory only
/// with many loads in flight, so there the fetches of several pairs come first.
template <class Tile, class Fetch, class Use>
UNDERTOW_FFT_INLINE void for_each_pair(Stage const& stage, Tile const& tile, Fetch const& fetch, Use const& use) {
  constexpr int ahead = Tile::lanes == 1 ? 5 : 1;
  int const row = tile.thread & (stage.launch.rows - 1);
  int const step = tile.threads >> stage.launch.row_shift;
  typename Tile::Value* const line = tile.scratch + row * stage.launch.pitch;
  if (row >= tile.rows) return;
  for (int first = tile.thread >> stage.launch.row_shift; first < stage.pairs; first += ahead * step) {
    decltype(fetch(0, 0)) fetched[ahead];
    UNDERTOW_FFT_UNROLL
    for (int i = 0; i < ahead; ++i) fetched[i] = fetch(row, lesser(first + i * step, stage.pairs - 1));
    UNDERTOW_FFT_UNROLL
    for (int i = 0; i < ahead; ++i) {
      int const k = first + i * step;
      if (i == 0 || k < stage.pairs) use(row, line, k, fetched[i]);
    }
  }
}

template <class Tile>
UNDERTOW_FFT_FUNCTION void load_bins(Stage const& stage, Tile const tile) {
  using Value = typename Tile::Value;
  auto const fetch = [&](int row, int k) {
    if constexpr (Tile::lanes > 1) prefetch_pair<Tile>(stage, stage.from, tile.from, k);
    return Fetched<Tile, Value>{look_up_pair<typename Tile::Real>(stage, k),
                                {read_bin(stage, tile, row, k), read_bin(stage, tile, row, upper_bin(stage, k))}};
  };
  for_each_pair(stage, tile, fetch, [&](int, Value* line, int k, Fetched<Tile, Value> const& bins) {
    put_pair(stage, line, bins.pairing, k == 0, bins.values);
  });
}

template <class Tile>
UNDERTOW_FFT_FUNCTION void store_bins(Stage const& stage, Tile const tile) {
  using Real = typename Tile::Real;
  auto const fetch = [&](int, int k) {
    if constexpr (Tile::lanes > 1) prefetch_pair<Tile>(stage, stage.to, tile.to, k);
    return look_up_pair<Real>(stage, k);
  };
  for_each_pair(stage, tile, fetch, [&](int row, typename Tile::Value* line, int k, Pairing<Real> const& pairing) {
    auto const pair = take_pair(stage, line, pairing);
    if (stage.packing != Packing::padded) write_bin(stage, tile, row, stage.mirror - k, pair.high);
    write_bin(stage, tile, row, k, pair.low);
  });
}

/// Multiplies every line by the one spectrum of a one-dimensional image.
template <class Tile>
UNDERTOW_FFT_FUNCTION void multiply_bins(Stage const& stage, Tile const tile) {
  using Real = typename Tile::Real;
  using Factors = Fetched<Tile, Complex<Real>>;
  auto const* const image = static_cast<Complex<Real> const*>(stage.image);
  auto const fetch = [&](int, int k) {
    return Factors{look_up_pair<Real>(stage, k), {image[k], image[upper_bin(stage, k)]}};
  };
  for_each_pair(stage, tile, fetch, [&](int, typename Tile::Value* line, int k, Factors const& factors) {
    auto pair = take_pair(stage, line, factors.pairing);
    if (stage.packing == Packing::padded) pair.high = pair.low;
    if (stage.conjugate) pair = {conj(pair.low), conj(pair.high)};
    put_pair(stage, line, factors.pairing, k == 0, {pair.low * factors.values.low, pair.high * factors.values.high});
  });
}

}  // namespace undertow::fft
