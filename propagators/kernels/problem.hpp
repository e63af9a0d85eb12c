// What a kernel is told: plain descriptions of arrays that the propagator owns.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/portable.hpp"
#include "propagators/kernels/scheme.hpp"

namespace undertow {

/// Rows are cut into blocks of a SIMD register (CPU) or a warp (GPU). An array is [block][item][part][lane], so
/// one pointer and constant offsets reach all that belongs to a cell. Margins of zeros, as deep as the stencil,
/// follow each row, plane and shot, and spare the stencil any bounds test.
struct Layout {
  int row = 0, plane = 0, shot = 0, origin = 0;  ///< in blocks

  [[nodiscard]] UNDERTOW_INLINE int block(int s, int k, int y) const { return origin + s * shot + k * plane + y * row; }
};

inline constexpr int gpu_block = 32;

/// The floats that a GPU's memory moves together. Writing fewer makes it read the rest.
inline constexpr int sector_cells = 8;

/// The cells of the widest pack in a block. Layers along a row, and runs of materials, come in whole granules.
constexpr int granule_of(int block) { return block == gpu_block ? 4 : block; }

/// The number of the granule that holds a lane of a block.
UNDERTOW_INLINE constexpr std::ptrdiff_t granule_index(int block_size, std::ptrdiff_t block, unsigned lane) {
  return block * (block_size / granule_of(block_size)) + lane / granule_of(block_size);
}

/// The planes of an axis that keep CPML memories, which are stored with the gap between them closed. In an adjoint
/// pass, each side ends in as many planes without absorption as the stencil is deep.
struct Layer {
  int low_end = 0, high_begin = 0;

  [[nodiscard]] UNDERTOW_INLINE bool contains(int i) const { return (i < low_end) | (i >= high_begin); }

  /// The number of planes of the layer before plane i.
  [[nodiscard]] UNDERTOW_INLINE int rank(int i) const {
    int const in_low = i < low_end ? i : low_end, in_high = i > high_begin ? i - high_begin : 0;
    return in_low + in_high;
  }
};

/// The items of a CPML profile, for E and then for H.
enum ProfileItem { profile_a, profile_b, profile_inverse_kappa, profile_items };

/// The items of the running sums of an adjoint pass. They become gradients on division by gain and its square.
enum SumItem { sum_for_decay, sum_for_gain, sum_items };

template <class Real>
struct State {
  Real* fields = nullptr;
  Real* memories[3] = {};
  Real* poles = nullptr;  ///< in a medium of materials
  Real* sums = nullptr;   ///< in an adjoint pass
};

template <class Real>
struct Medium {
  /// One value per cell: the items are decay and gain of E, each with the pass's parts, and then gain of H.
  /// With an index: decay and gain of each field, then the coefficients of the poles of each component of E.
  Real const* coefficients = nullptr;
  std::uint32_t const* index = nullptr;  ///< per granule, the granule of the coefficients where its entry begins
  bool per_shot = false;
  int real_poles = 0, complex_poles = 0;
  bool own_entries = false;  ///< no two granules share an entry

  [[nodiscard]] UNDERTOW_INLINE int pole_states() const { return real_poles + 2 * complex_poles; }
  [[nodiscard]] bool has_one_pole() const { return real_poles == 1 && complex_poles == 0; }
};

enum class TapRole : std::uint8_t {
  add,    ///< the series is added to the field
  read,   ///< the field is written to the series
  debit,  ///< the series was added to the field in the forward run; see image() in rules.hpp
};

/// Ties one part of one field in one cell to a time series. The taps of a granule lie together.
template <class Real>
struct alignas(16) Tap {
  Real* series;
  int stride;
  std::uint8_t lane, field;
  TapRole role;
  std::uint8_t part : 1, last : 1;
};

/// What the two arrays of a history hold for a step that makes E' = decay E + gain K of E.
enum class Recording {
  field_and_curl,   ///< E and K
  field_alone,      ///< E; a reader finds K from the next slot
  change_and_mean,  ///< E' - E and (E' + E) / 2, which alone give the gradient for permittivity and conductivity
};

/// A window of a run's history. Each array is [slot][shot][axis 0][axis 1][axis 2], or null. The two parts are
/// value and tangent; in a scattered pass they are its own history and its background's.
struct Snapshots {
  void* fields[2][3] = {};  ///< [part][component of E]
  void* curls[2][3] = {};
  int shots[2] = {1, 1};  ///< shot s of a reader uses the stored shot s mod this
  int ratio = 1;          ///< the steps that this divides are kept
  int first_slot = 0;
  bool active = false;
  bool bfloat16 = false;
  Recording recording = Recording::field_and_curl;
};

struct Step {
  int time;
  bool has_snapshots;
  std::int64_t slot[2];  ///< where they begin in the window's arrays, for each part
};

/// The boxes around a shot's sources and around its receivers.
struct Endpoints {
  Box sources, receivers;
};

/// What lets a run from rest skip cells: those that the wave cannot have reached, and those from which it can no
/// longer reach a receiver.
struct Quiet {
  Endpoints const* shots = nullptr;  ///< null to skip nothing
  std::int64_t taken = 0;            ///< steps before the run
  std::int64_t left = 0;             ///< steps from its start to the last reading
};

template <class Real>
struct Problem {
  int cells[3] = {};
  Box active;  ///< the medium keeps the other cells as they are, so a schedule in place need not visit them
  int shots = 0;
  Real weights[3][widest_radius] = {};  ///< of the difference along each axis, over the cell size

  Layout layout;
  Layer layers[3];
  Layout memory_layouts[3];
  Real const* profiles[3] = {};  ///< blocked along their axis

  /// In a medium of materials, a second filter may follow the first. So do its profiles and its memories.
  bool has_second_filters = false;
  int second_planes[3] = {};
  std::ptrdiff_t second_memories[3] = {};

  State<Real> state;
  Medium<Real> medium;
  int const* first_taps = nullptr;  ///< per granule; 0 for none
  Tap<Real> const* taps = nullptr;
  Snapshots snapshots;

  Quiet quiet;
  int first_time = 0, time_direction = 1;

  [[nodiscard]] UNDERTOW_INLINE Box box() const { return {{}, {cells[0], cells[1], cells[2]}}; }

  /// The cells of a shot that `count` steps from number `first` must update, if a step reaches `lag` cells.
  [[nodiscard]] UNDERTOW_INLINE Box stirred(int shot, int first, int count, int lag) const {
    Box needed = box();
    if (quiet.shots == nullptr) return needed;
    auto const keep_near = [&](Box const& around, std::int64_t steps) {
      unroll<3>([&](int axis) {
        std::int64_t const low = around.low[axis] - lag * steps, high = around.high[axis] + lag * steps;
        if (low > needed.low[axis]) needed.low[axis] = low;
        if (high < needed.high[axis]) needed.high[axis] = high;
      });
    };
    keep_near(quiet.shots[shot].sources, quiet.taken + first + count);
    keep_near(quiet.shots[shot].receivers, quiet.left - first);
    return needed;
  }

  /// Step number `index` of the run.
  [[nodiscard]] Step step(int index) const {
    int const time = first_time + time_direction * index;
    if (!snapshots.active || time % snapshots.ratio != 0) return {time, false, {}};
    std::int64_t const before =
        std::int64_t{time / snapshots.ratio - snapshots.first_slot} * cells[0] * cells[1] * cells[2];
    return {time, true, {before * snapshots.shots[0], before * snapshots.shots[1]}};
  }
};

}  // namespace undertow
