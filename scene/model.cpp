#include "scene/model.hpp"

#include "scene/painter.hpp"

namespace undertow::scene {

Model::Model(Scene described, Ranks const& slabs)
    : scene(std::move(described)), voxels(Lattice(scene, slabs), scene.inversion.has_value()) {
  read_tables(scene.waveforms);
  Painter painter(scene, voxels, scene.warnings);
  for (Shape const& shape : scene.shapes) painter.paint(shape);
  voxels.finish();
}

}  // namespace undertow::scene
