// Some steps of one pass over arrays that the caller owns. All pointers address the device's memory, and grids are
// row-major. Where something has two parts, they are value and tangent; a null pointer stands for zeros, or for a
// result that is not wanted.
#pragma once

#include <vector>

#include "propagators/geometry.hpp"
#include "storage/stored_arrays.hpp"

namespace undertow {

/// One value per cell: E' = decay E + gain curl H, and H' = H - magnetic_gain curl E.
template <class Real>
struct CellModel {
  Real const* decay[2] = {};
  Real const* gain[2] = {};
  Real const* magnetic_gain = nullptr;
  bool per_shot = false;
  Box active;  ///< the other cells keep their values
};

/// E' gains the sum of weight P, and then P' = decay P + gain (E' + E). Each coefficient is [pole][medium][cell].
template <class Real>
struct DebyeModel {
  int poles = 0;
  Real const *decay = nullptr, *gain = nullptr, *weight = nullptr;
  Real* polarisation[3] = {};  ///< [shot][pole][cell], for each component
};

/// The state before and after the steps, each array [shot][cell]. In an adjoint pass the fields are the
/// multipliers of E and H, and the memories mean something only to the next call.
template <class Real>
struct Wavefield {
  Real* fields[2][6] = {};
  Real* memories[2][6][3] = {};  ///< [part][target][axis]
  bool packed = false;           ///< each memory leaves out the planes of its axis that lie between its layers
  Layer layers[3];
};

/// Time series, [time][point]. A point with a negative shot is absent.
template <class Real>
struct Traces {
  std::vector<Point> points;
  Real* series[2] = {};
};

struct History {
  StoredArrays parts[2];  ///< the tangent's is on the device
  int stored_shots = 0;   ///< of part 0, for a reader that runs a multiple of them; 0 for all
  int ratio = 1;          ///< the steps that this divides are kept
  bool bfloat16 = false;
  bool physical = false;  ///< Recording::change_and_mean

  // Sizes of a call's snapshots of E from which it pays to keep less.
  std::size_t alone_bytes = std::size_t{32} << 20;    ///< no K
  std::size_t replay_bytes = std::size_t{256} << 20;  ///< only checkpoints
};

/// The gradients are added to these arrays, which have the shape of the model's. From a physical history they are
/// those for relative permittivity and for conductivity.
template <class Real>
struct Gradients {
  Real* decay[2] = {};
  Real* gain[2] = {};
  double time_step = 1;  ///< in seconds, for the permittivity
  bool overwrite = false;
};

template <class Real>
struct Run {
  Grid grid;
  Pass pass = Pass::forward;
  int shots = 1;
  int first_time = 0, steps = 0;  ///< an adjoint pass takes the same steps in falling order
  CellModel<Real> model;
  DebyeModel<Real> debye;  ///< for Pass::materials
  Wavefield<Real> state;
  Traces<Real> inputs, outputs;  ///< forward: sources and receivers; adjoint: receivers and sources
  History history;
  Gradients<Real> gradients;
};

}  // namespace undertow
