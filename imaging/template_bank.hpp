// The first half of the hyperbola search: every place at which some template fits.
#pragma once

#include "imaging/echoes.hpp"

namespace undertow::imaging {

/// Correlates the echoes, divided by their local magnitude, with diffraction curves of every depth and of velocities
/// from `slowest` to `fastest`. Returns the local maxima, with the velocity that gave each.
std::vector<Diffractor> match_templates(Echoes const& echoes, double slowest, double fastest);

}  // namespace undertow::imaging
