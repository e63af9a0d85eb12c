#pragma once

#include "scene/voxels.hpp"

namespace undertow::scene {

/// A scene with its shapes laid on its grid. build_and_check() makes one that is fit to run.
struct Model {
  /// Adds to the scene's warnings. Of several slabs, each paints the cells that it holds.
  explicit Model(Scene described, Ranks const& slabs = Ranks::alone());

  [[nodiscard]] Lattice const& lattice() const { return voxels.lattice(); }

  Scene scene;
  Voxels voxels;
};

}  // namespace undertow::scene
