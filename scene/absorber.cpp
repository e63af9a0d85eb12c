#include "scene/absorber.hpp"

#include <cmath>

namespace undertow::scene {
namespace {

double refractive_index(Voxels const& voxels, int axis, int plane) {
  Region const face = sliced(voxels.lattice().domain(), axis, plane, plane + 1);
  double permittivity = 0, permeability = 0;
  face.for_each([&](Cell const& cell) {
    permittivity += voxels.permittivity(cell);
    permeability += voxels.permeability(cell);
  });
  return std::sqrt(permittivity * permeability) / static_cast<double>(face.count());
}

}  // namespace

Grid make_grid(Scene const& scene, Lattice const& lattice, Voxels const* voxels) {
  Grid grid{lattice.scheme, scene.order, {}};
  for (int engine_axis = 0; engine_axis < 3; ++engine_axis) {
    int const axis = lattice.model_axis(engine_axis);
    Axis& result = grid.axes[engine_axis];
    result.cells = lattice.cells[axis];
    result.spacing = lattice.spacing[axis];
    for (bool const high : {false, true}) {
      int const cells = lattice.pml_cells[high][axis];
      if (cells == 0) continue;
      double const index = voxels ? refractive_index(*voxels, axis, high ? result.cells - cells : 0) : 1;
      add_layer(result, high, cells, scene.pml, index, lattice.time_step);
    }
  }
  return grid;
}

}  // namespace undertow::scene
