#pragma once

#include <vector>

#include "core/grid.hpp"

namespace undertow {

/// Whether a component lies half a cell along this axis from the corner of its cell.
constexpr bool is_staggered(Field field, int axis) { return (axis == axis_of(field)) == is_electric(field); }

struct SincTerm {
  int index;
  double weight;
};

/// The weights that interpolate to a position, counted in cells: a sinc in a Kaiser window (Hicks, 2002). They are
/// within 0.2 % down to 4 cells a wavelength.
std::vector<SincTerm> windowed_sinc(double position);

}  // namespace undertow
