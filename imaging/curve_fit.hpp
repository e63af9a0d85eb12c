// The second half of the hyperbola search: one curve at a time, fitted to the echoes and judged.
#pragma once

#include <functional>

#include "imaging/echoes.hpp"

namespace undertow::imaging {

/// Arrivals for which it holds belong to another target, and count for nothing.
using IsTaken = std::function<bool(Arrival const&)>;

/// Moves a diffractor to where its curve gathers the strongest echo.
Diffractor refine(Echoes const& echoes, Diffractor point, IsTaken const& is_taken);

/// A target that the wave enters echoes from its far side too, so that its echo rises slowly and peaks late. A curve's
/// bend fixes only time times velocity squared, so that delay would pass for slow ground. This fits again without it.
Diffractor allow_for_ringing(Echoes const& echoes, Diffractor const& point, IsTaken const& is_taken);

struct CurveQuality {
  double amplitude = 0;     ///< at the apex
  double coherence = 0;     ///< of phase along the whole curve, up to 1
  double weakest_part = 0;  ///< the least coherence of the apex and the two flanks
  double significance = 0;  ///< the stack over what noise alone would give
};

CurveQuality judge(Echoes const& echoes, Diffractor const& point, IsTaken const& is_taken);

}  // namespace undertow::imaging
