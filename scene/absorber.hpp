// The engine's grid for a scene, with the filters of its perfectly matched layer.
#pragma once

#include "scene/voxels.hpp"

namespace undertow::scene {

/// The filter that divides a derivative by kappa + sigma / (alpha + i w eps0), with the trapezoidal rule in time.
Absorber stretch_filter(double alpha, double kappa, double sigma, double time_step);

/// Each side's layer is tuned to the mean ground at that side; without voxels, to free space.
Grid make_grid(Scene const& scene, Lattice const& lattice, Voxels const* voxels);

}  // namespace undertow::scene
