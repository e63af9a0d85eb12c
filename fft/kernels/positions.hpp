// Lines in position space, between memory and a tile. They move in squares of lanes x lanes scalars, which on a GPU
// are single numbers. Pruning happens here: the twiddle factors of the skipped passes go with the data.
#pragma once

#include "fft/kernels/tile.hpp"

namespace undertow::fft {

template <class Real>
UNDERTOW_FFT_INLINE Real read_scalar(void const* data, int index, Precision precision) {
  if (precision == Precision::float16) return widen(static_cast<Half const*>(data)[index]);
  if (precision == Precision::float32) return static_cast<float const*>(data)[index];
  return static_cast<Real const*>(data)[index];
}

/// Template 0 starts a running maximum afresh, and the earliest wins a tie.
template <class Real>
UNDERTOW_FFT_INLINE void keep_larger(Real value, int number, Real& maximum, int& winner) {
  if (number == 0 || value > maximum) {
    maximum = value;
    winner = number;
  }
}

/// square[i] takes scalar first + i of each line in the row, or zero beyond the data.
template <class Tile>
UNDERTOW_FFT_FUNCTION void read_square(Stage const& stage, Tile const& tile, int row, int first,
                                       typename Tile::Pack* square) {
  using Real = typename Tile::Real;
  constexpr int lanes = Tile::lanes;
  int const lines = lesser(lanes, tile.lines - row * lanes);
  int const count = lesser(lanes, stage.in.scalars - first);
  int const start = offset(stage.from, row * lanes, first);

  Real padded[lanes * lanes];
  Real const* source = static_cast<Real const*>(tile.from) + start;
  int pitch = stage.from.major;
  if (lanes == 1 || lines < lanes || count < lanes || stage.from_precision != precision_of<Real>) {
    for (int i = 0; i < lanes * lanes; ++i) padded[i] = 0;
    for (int line = 0; line < lanes && line < lines; ++line) {
      for (int i = 0; i < lanes && i < count; ++i) {
        padded[line * lanes + i] = read_scalar<Real>(tile.from, start + line * pitch + i, stage.from_precision);
      }
    }
    source = padded;
    pitch = lanes;
  }
  typename Tile::Pack packs[lanes];
  UNDERTOW_FFT_UNROLL
  for (int line = 0; line < lanes; ++line) packs[line] = Tile::Vector::load(source + line * pitch);
  Tile::Vector::transpose(packs);
  UNDERTOW_FFT_UNROLL
  for (int i = 0; i < lanes; ++i) square[i] = packs[i];
}

template <class Tile>
UNDERTOW_FFT_FUNCTION void write_square(Stage const& stage, Tile const& tile, int row, int first,
                                        typename Tile::Pack const* square) {
  using Real = typename Tile::Real;
  constexpr int lanes = Tile::lanes;
  int const lines = lesser(lanes, tile.lines - row * lanes);
  int const count = lesser(lanes, stage.out.scalars - first);
  int const start = offset(stage.to, row * lanes, first);
  if (count <= 0) return;

  typename Tile::Pack packs[lanes];
  UNDERTOW_FFT_UNROLL
  for (int i = 0; i < lanes; ++i) packs[i] = square[i];
  Tile::Vector::transpose(packs);
  if (lines == lanes && count == lanes && tile.winners == nullptr) {
    // Stores that miss the cache wait for one another, so their lines are fetched a few squares ahead.
    int const pitch = stage.to.major;
    Real* const to = tile.to + start;
    Real const* const later = tile.to + offset(stage.to, row * lanes, lesser(first + 64, stage.out.scalars - 1));
    UNDERTOW_FFT_UNROLL
    for (int line = 0; line < lanes; ++line) {
      Tile::Vector::prefetch(later + line * pitch);
      Tile::Vector::store(packs[line], to + line * pitch);
    }
    return;
  }

  Real values[lanes * lanes];
  UNDERTOW_FFT_UNROLL
  for (int line = 0; line < lanes; ++line) Tile::Vector::store(packs[line], values + line * lanes);
  for (int line = 0; line < lanes && line < lines; ++line) {
    int const at = start + line * stage.to.major;
    Real const* const value = values + line * lanes;
    Real* __restrict__ const to = tile.to + at;
    if (tile.winners == nullptr) {
      for (int i = 0; i < lanes && i < count; ++i) to[i] = value[i];
      continue;
    }
    int* __restrict__ const winner = tile.winners + at;
    int const number = tile.template_number;
    for (int i = 0; i < lesser(lanes, count); ++i) keep_larger(value[i], number, to[i], winner[i]);
  }
}

template <class Tile>
UNDERTOW_FFT_FUNCTION void load_positions(Stage const& stage, Tile const tile) {
  using Value = typename Tile::Value;
  constexpr int lanes = Tile::lanes;
  Pruning const in = stage.in;
  bool const padded = stage.packing == Packing::padded;
  auto const* const twiddles = twiddle_table<typename Tile::Real>(stage, in.twiddles);
  int const chunks = (in.part + lanes - 1) / lanes;

  for (int i = tile.thread; i < tile.rows * chunks; i += tile.threads) {
    int const row = i / chunks;
    int const first = i % chunks * lanes;
    int const scalar = padded ? first : 2 * first;
    bool const is_zero = scalar >= in.scalars;
    typename Tile::Pack scalars[2 * lanes];
    if (!is_zero) read_square(stage, tile, row, scalar, scalars);
    if (!is_zero && !padded) read_square(stage, tile, row, scalar + lanes, scalars + lanes);

    for (int start = 0; start < stage.line.length; start += in.part) {
      for (int n = 0; n < lanes && first + n < in.part; ++n) {
        int const position = start + first + n;
        Value value{};
        if (!is_zero) {
          value = padded ? Value{scalars[n], {}} : Value{scalars[2 * n], scalars[2 * n + 1]};
          if (start > 0) value = value * twiddles[position];
        }
        tile.scratch[row * stage.launch.pitch + slot(stage.line, position)] = value;
      }
    }
  }
}

template <class Tile>
UNDERTOW_FFT_FUNCTION void store_positions(Stage const& stage, Tile const tile) {
  using Value = typename Tile::Value;
  constexpr int lanes = Tile::lanes;
  Pruning const out = stage.out;
  bool const padded = stage.packing == Packing::padded;
  auto const* const twiddles = twiddle_table<typename Tile::Real>(stage, out.twiddles);
  int const wanted = padded ? out.scalars : (out.scalars + 1) / 2;
  int const chunks = (wanted + lanes - 1) / lanes;

  for (int i = tile.thread; i < tile.rows * chunks; i += tile.threads) {
    int const row = i / chunks;
    int const first = i % chunks * lanes;
    Value const* const line = tile.scratch + row * stage.launch.pitch;
    typename Tile::Pack scalars[2 * lanes];
    for (int n = 0; n < lanes; ++n) {
      int const position = lesser(first + n, wanted - 1);
      Value sum = line[slot(stage.line, position)];
      for (int other = position + out.part; other < stage.line.length; other += out.part) {
        sum = sum + line[slot(stage.line, other)] * conj(twiddles[other]);
      }
      scalars[padded ? n : 2 * n] = sum.re;
      if (!padded) scalars[2 * n + 1] = sum.im;
    }
    write_square(stage, tile, row, padded ? first : 2 * first, scalars);
    if (!padded) write_square(stage, tile, row, 2 * first + lanes, scalars + lanes);
  }
}

}  // namespace undertow::fft
