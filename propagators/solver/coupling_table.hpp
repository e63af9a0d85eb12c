// The couplings of a survey's sources, or of its receivers, as a sparse matrix between antennas and distinct points.
#pragma once

#include <string>
#include <vector>

#include "core/slab.hpp"
#include "propagators/solver/survey.hpp"

namespace undertow {

struct SparseRows {
  std::vector<int> starts{0}, columns;
  std::vector<double> weights;
};

struct CouplingTable {
  /// Refuses antennas that are out of order, or touch what is not in the grid's interior. `kind` names them.
  /// The points are those that the slab holds, in its own grid. Antennas drive them all, but read only its own planes.
  CouplingTable(Survey const& survey, Slab const& slab, std::vector<Antenna> const& antennas, std::string const& kind);

  std::vector<Point> points;  ///< in rising order of the shot
  SparseRows by_antenna, by_point;
  std::vector<int> first_antenna, first_point;  ///< of each shot, and one more
  bool is_magnetic = false;                     ///< whether any point is of H

  /// The most antennas or points in this many successive shots.
  static int widest(std::vector<int> const& firsts, int shots);
};

}  // namespace undertow
