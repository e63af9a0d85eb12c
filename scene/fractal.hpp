// Random media: fractal boxes, their rough faces, and water and grass on those.
#pragma once

#include "scene/random.hpp"
#include "scene/voxels.hpp"

namespace undertow::scene {

/// White noise whose spectrum is scaled by |weights k|^-dimension, with k in cycles per box, stretched to run from 0
/// to 1. It is row-major.
std::vector<float> fractal_field(Cell const& size, Vector const& weights, double dimension, Random random);

/// The soil at each water content that the box uses, from dry to wet.
std::vector<Substance> soil_bins(Soil const& soil, FractalBox const& box);

struct FractalMatters {
  std::vector<MatterId> bins;
  MatterId water, grass;
};

/// `random` serves whatever has no seed of its own.
void lay_fractal_box(FractalBox const& box, FractalMatters const& matters, Random random, Voxels& voxels);

}  // namespace undertow::scene
