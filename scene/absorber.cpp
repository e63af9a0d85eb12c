#include "scene/absorber.hpp"

#include <algorithm>
#include <cmath>

#include "scene/constants.hpp"

namespace undertow::scene {
namespace {

double value_at(Grading const& grading, double depth) {
  return std::lerp(grading.min, grading.max.value_or(grading.min),
                   std::pow(grading.reverse ? 1 - depth : depth, grading.power));
}

double refractive_index(Voxels const& voxels, int axis, int plane) {
  Region const face = sliced(voxels.lattice().domain(), axis, plane, plane + 1);
  double permittivity = 0, permeability = 0;
  face.for_each([&](Cell const& cell) {
    permittivity += voxels.permittivity(cell);
    permeability += voxels.permeability(cell);
  });
  return std::sqrt(permittivity * permeability) / static_cast<double>(face.count());
}

/// The filters of planes `first`, `first` + 1, ... cells into a layer, short of its back wall.
std::vector<Absorber> inward_filters(AbsorbingLayer const& layer, int cells, double first, double time_step) {
  std::vector<Absorber> filters;
  for (int plane = 0; plane < cells; ++plane) {
    double const depth = (plane + first) / cells;
    double const kappa = value_at(layer.kappa, depth), sigma = value_at(layer.sigma, depth);
    bool const idle = kappa == 1 && sigma == 0;
    if (!idle || plane > 0) filters.push_back(stretch_filter(value_at(layer.alpha, depth), kappa, sigma, time_step));
  }
  return filters;
}

}  // namespace

// With z for a delay of one step, the filter is (n0 + n1 z) / (d0 + d1 z).
Absorber stretch_filter(double alpha, double kappa, double sigma, double time_step) {
  if (sigma == 0) return {0, 0, 1 / kappa};
  double const rate = 2 * vacuum_permittivity / time_step;
  double const n0 = alpha + rate, n1 = alpha - rate;
  double const d0 = kappa * n0 + sigma, d1 = kappa * n1 + sigma;
  // The engine's form cannot hold a pure delay, and loses digits near one. The gain at rest stays exact.
  constexpr double least_memory = 3e-3;
  double const b = std::copysign(std::max(std::abs(d1 / d0), least_memory), -d1);
  double const at_rest = (n0 + n1) / (d0 + d1);
  double const a = (at_rest - n0 / d0) * (1 - b) / b;
  return {a, b, n0 / d0 - a};
}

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
      AbsorbingLayer layer = scene.pml;
      if (!layer.sigma.max) {
        // Gedney (1996).
        double const index = voxels ? refractive_index(*voxels, axis, high ? result.cells - cells : 0) : 1;
        layer.sigma.max = .8 * (layer.sigma.power + 1) / (vacuum_impedance * result.spacing * index);
      }
      std::vector<Absorber> electric = inward_filters(layer, cells, 0, lattice.time_step);
      std::vector<Absorber> magnetic = inward_filters(layer, cells, .5, lattice.time_step);
      if (!high) {
        electric.emplace_back();  // for E on the wall, where the list must begin
        std::ranges::reverse(electric);
        std::ranges::reverse(magnetic);
      }
      (high ? result.electric.high : result.electric.low) = std::move(electric);
      (high ? result.magnetic.high : result.magnetic.low) = std::move(magnetic);
    }
  }
  return grid;
}

}  // namespace undertow::scene
