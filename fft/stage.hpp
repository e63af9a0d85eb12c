// One kernel launch, as plain data: the transform of every line of an array along one axis.
//
// A team copies a tile of lines into scratch and transforms them there in place. Forward passes decimate in frequency
// and leave the bins in digit-reversed order; inverse passes decimate in time and start from that order. So a
// correlation never sorts its bins.
#pragma once

#include <cstdint>

#include "fft/spec.hpp"

namespace undertow::fft {

/// Division of 0 <= n < 2^31 by a constant, as n * magic >> shift. By default every quotient is zero.
struct Divisor {
  int value = 0;
  std::uint32_t magic = 0;
  int shift = 0;
};

/// Butterflies of one radix over a whole line.
struct Pass {
  int radix;
  Divisor stride;       ///< between the legs of a butterfly, in positions
  Divisor butterflies;  ///< in a line
  int slot_stride;      ///< `stride` in scratch
  int twiddles;         ///< where the table [leg - 1][stride] starts
};

/// The passes of a complex transform and its place in scratch. Position p lies in slot p + p / inner + p / outer:
/// the gaps make the strides odd, which spreads them over the banks of a GPU and the cache sets of a CPU.
struct Line {
  static constexpr int max_passes = 12;

  int length;
  int passes;
  Pass pass[max_passes];
  Divisor inner, outer;
  int slots;
};

/// Transform decomposition. Where only the first `part` positions are non-zero or wanted, the first `skipped` passes
/// shrink to one twiddle factor for each position, and leave length / part transforms of size `part`.
struct Pruning {
  int skipped;
  int part;
  int twiddles;  ///< where their table starts: by position, or if direct as [leg][butterfly]
  int scalars;   ///< of a line in memory
  bool direct;   ///< whether the outermost butterflies reach memory themselves, not through scratch
};

/// How a line's data become complex numbers.
enum class Packing {
  complex,
  paired,  ///< even and odd samples of real data, as a transform of half the size
  padded   ///< real data of odd size, with zero imaginary parts
};

/// Where the bins k and mirror - k lie in a row of scratch.
struct alignas(8) SlotPair {
  int low, high;
};

/// An array as one stage sees it, in scalars. The minor index runs along a line in position space, and across the
/// lines in momentum space: each stage thus leaves the next one's lines contiguous, and nothing is ever transposed.
///   offset = major index * major + (minor index >> shift) * block + (minor index mod 2^shift)
struct Side {
  void* data;
  std::int64_t item, plane;
  int major, block, shift;
};

enum class Job {
  expand,          ///< positions to bins
  contract,        ///< bins to positions
  correlate,       ///< positions to positions, with the product inside the innermost butterflies
  correlate_bins,  ///< the same on one axis alone, where real data must be unpacked before the product
};

struct Launch {
  int rows;  ///< of a tile; each holds as many lines as the device has vector lanes
  int row_shift;
  int pitch;  ///< slots from one row to the next
  int team_size;
  int scratch_level;
  int scratch_bytes;
};

struct Stage {
  Job job;
  Line line;
  Packing packing;
  Pruning in, out;
  Side from, to;
  Precision from_precision;
  int items, planes, lines;  ///< a tile takes neighbouring lines of one plane of one item
  Launch launch;

  int pairs, mirror;     ///< bins go in pairs k and mirror - k, for 0 <= k < pairs
  int unpack_twiddles;   ///< where exp(-2 pi i k / 2 length) starts
  int bin_slots;         ///< where the slots of the pairs start in `slots`
  double scale;          ///< the inverse's 1 / N
  bool conjugate;        ///< correlation, not convolution
  bool record;           ///< the lines are the image's: store their spectrum and stop
  int first_template;    ///< the number of item 0, for `winners`
  void* image;           ///< the image's spectrum
  int* winners;          ///< if set, `to` holds a running maximum over the items
  void const* twiddles;  ///< complex numbers of the compute precision
  SlotPair const* slots;
};

}  // namespace undertow::fft
