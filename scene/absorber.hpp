// The engine's grid for a scene, with the filters of its perfectly matched layer.
#pragma once

#include "scene/voxels.hpp"

namespace undertow::scene {

/// The lowest and the highest main frequency that the layer is tuned to. None if it is gprMax's or has its own profile.
std::optional<std::array<double, 2>> layer_frequencies(Scene const& scene, Lattice const& lattice);

/// Each side's layer is tuned to the mean ground at that side; without voxels, to free space.
Grid make_grid(Scene const& scene, Lattice const& lattice, Voxels const* voxels);

}  // namespace undertow::scene
