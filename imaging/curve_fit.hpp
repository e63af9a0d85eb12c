// The second half of the hyperbola search: one curve at a time, fitted to the echoes and judged.
#pragma once

#include <functional>

#include "imaging/echoes.hpp"

namespace undertow::imaging {

/// Moves a diffractor to where its curve gathers the strongest echo.
Diffractor refine(Echoes const& echoes, Diffractor point);

struct CurveQuality {
  double amplitude = 0;     ///< at the apex
  double coherence = 0;     ///< of phase along the whole curve, up to 1
  double weakest_part = 0;  ///< the least coherence of the apex and the two flanks
  double significance = 0;  ///< the stack over what noise alone would give
};

/// Arrivals for which `is_taken` holds belong to another target, and count for nothing.
CurveQuality judge(Echoes const& echoes, Diffractor const& point, std::function<bool(Arrival const&)> const& is_taken);

}  // namespace undertow::imaging
