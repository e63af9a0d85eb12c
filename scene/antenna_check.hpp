// Where the antennas are in each trace. Both checks add what is merely doubtful to the scene's warnings.
#pragma once

#include "scene/model.hpp"

namespace undertow::scene {

/// Refuses antennas outside the domain, and sources that the mode has no field for.
void check_antennas(Scene& scene, Lattice const& lattice);

/// Warns of sources that emit nothing.
void check_shorts(Model& model);

}  // namespace undertow::scene
