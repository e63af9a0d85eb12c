#include "scene/absorber.hpp"

#include <cmath>
#include <numeric>

#include "scene/antennas.hpp"

namespace undertow::scene {
namespace {

/// Summed plane by plane, so that it rounds alike however many slabs there are.
double refractive_index(Voxels const& voxels, int axis, int plane) {
  Lattice const& lattice = voxels.lattice();
  Region const face = sliced(lattice.domain(), axis, plane, plane + 1);
  int const cut = lattice.model_axis(0);
  std::vector<double> permittivity(lattice.cells[cut]), permeability = permittivity;
  overlap(face, lattice.own()).for_each([&](Cell const& cell) {
    permittivity[cell[cut]] += voxels.permittivity(cell);
    permeability[cell[cut]] += voxels.permeability(cell);
  });
  auto const total = [&](std::vector<double>& parts) {
    lattice.slabs().sum(parts);
    return std::accumulate(parts.begin(), parts.end(), 0.);
  };
  double const first = total(permittivity);
  return std::sqrt(first * total(permeability)) / static_cast<double>(face.count());
}

}  // namespace

std::optional<std::array<double, 2>> layer_frequencies(Scene const& scene, Lattice const& lattice) {
  if (scene.pml.frequency == 0. || scene.pml.has_own_profile()) return std::nullopt;
  if (scene.pml.frequency) return std::array{*scene.pml.frequency, *scene.pml.frequency};
  std::array<double, 2> range{HUGE_VAL, 0};
  for (Source const& source : scene.sources) {
    double const frequency = signal_of(scene, lattice, source).band(lattice.samples).value_or(Band{}).radiated();
    if (std::isnormal(frequency)) range = {std::min(range[0], frequency), std::max(range[1], frequency)};
  }
  return range[1] > 0 ? std::optional(range) : std::nullopt;
}

Grid make_grid(Scene const& scene, Lattice const& lattice, Voxels const* voxels) {
  Grid grid{lattice.scheme, scene.order, {}};
  auto const frequencies = layer_frequencies(scene, lattice);
  for (int engine_axis = 0; engine_axis < 3; ++engine_axis) {
    int const axis = lattice.model_axis(engine_axis);
    Axis& result = grid.axes[engine_axis];
    result.cells = lattice.cells[axis];
    result.spacing = lattice.spacing[axis];
    for (bool const high : {false, true}) {
      int const cells = lattice.pml_cells[high][axis];
      if (cells == 0) continue;
      double const index = voxels ? refractive_index(*voxels, axis, high ? result.cells - cells : 0) : 1;
      LayerProfile const profile =
          frequencies ? tuned_profile(*frequencies, result.spacing, index) : LayerProfile(scene.pml);
      add_layer(result, high, cells, profile, index, lattice.time_step);
    }
  }
  return grid;
}

}  // namespace undertow::scene
