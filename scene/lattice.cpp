#include "scene/lattice.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/runtime.hpp"
#include "core/slab.hpp"
#include "propagators/solver/survey.hpp"
#include "scene/keys.hpp"

namespace undertow::scene {

int round_index(double value) {
  constexpr double far = 5e8;  // beyond any grid, and sums of a few such indices still fit
  return static_cast<int>(std::copysign(std::ceil(std::min(std::abs(value), far) - .5), value));
}

Lattice::Lattice(Scene const& scene, Ranks const& slabs) : spacing(scene.spacing), slabs_(&slabs) {
  count_cells(scene);
  fit_pml(scene.pml);
  choose_axes();
  count_steps(scene);
  cut(scene);
}

// The engine wants a flat axis in the middle. It is fastest with long rows, of which little is PML, and with thick
// slabs, of which little is halo.
void Lattice::choose_axes() {
  auto const cost = [&](int along_rows) {
    return (1 + 32. / cells[along_rows]) * (1 + 16. * (slabs_->size() - 1) / cells[(along_rows + 1) % 3]);
  };
  int const best = std::min({2, 1, 0}, [&](int a, int b) { return cost(a) < cost(b); });
  turn_ = (flat_axis < 0 ? best + 1 : flat_axis + 2) % 3;
  std::size_t stride = 1;
  for (int engine_axis = 2; engine_axis >= 0; --engine_axis) {
    strides_[model_axis(engine_axis)] = stride;
    stride *= cells[model_axis(engine_axis)];
  }
}

// Without overlap the halos are deepest. A switched port in one probes the ground around it.
void Lattice::cut(Scene const& scene) {
  require(flat_axis < 0 || slabs_->size() == 1, scene.origin, ": is 2D, and only a 3D grid can be cut into slabs");
  Grid grid{scheme, scene.order, {}};
  grid.axes[0].cells = cells[model_axis(0)];
  Slab const slab(grid, {slabs_, false}, Device::cpu);
  int const around = scene.order / 2 + 1;
  own_ = sliced(domain(), model_axis(0), slab.own.first, slab.own.end);
  held_ = clipped(sliced(domain(), model_axis(0), slab.held.first - around, slab.held.end + around));
}

void Lattice::count_cells(Scene const& scene) {
  double const most_cells = 4e9 * slabs_->size();  // each of a slab can have an id of 32 bits
  double total = 1;
  cells = node(scene.size);
  for (int axis = 0; axis < 3; ++axis) {
    require(cells[axis] >= 1, scene.origin, ": the domain is ", scene.size[axis], " m along ", axis_letter(axis),
            ", which is less than one cell of ", spacing[axis], " m");
    total *= std::max<double>(cells[axis], scene.size[axis] / spacing[axis] - 1);
    if (cells[axis] > 1) continue;
    require(flat_axis < 0, scene.origin, ": the domain is one cell along two axes; a model is 2D or 3D");
    flat_axis = axis;
  }
  require(total <= most_cells, scene.origin, ": the grid has ", total, " cells, and the limit is ", most_cells,
          "; use larger cells or a smaller domain");
  require(flat_axis >= 0 || scene.mode == Mode::tm, scene.origin, ": the mode 'te' needs an axis of one cell");
  if (flat_axis >= 0) scheme = scene.mode == Mode::tm ? Scheme::tm : Scheme::te;
}

void Lattice::fit_pml(AbsorbingLayer const& pml) {
  for (int axis = 0; axis < 3; ++axis) {
    if (axis == flat_axis) continue;
    int const low = pml_cells[0][axis] = pml.cells[axis];
    int const high = pml_cells[1][axis] = pml.cells[axis + 3];
    require(low < cells[axis] - high, pml.origin, ": the domain is too thin along ", axis_letter(axis), ": its ",
            cells[axis], " cells leave no room between PMLs of ", low, " and ", high,
            " cells. Enlarge it, thin the PML, or make it one cell for a 2D model");
  }
}

void Lattice::count_steps(Scene const& scene) {
  Grid grid{scheme, scene.order, {}};
  for (int axis = 0; axis < 3; ++axis) grid.axes[axis].spacing = spacing[model_axis(axis)];
  vacuum_limit = stability_limit(grid);
  time_step = scene.time_step.value_or(scene.stability_factor * vacuum_limit);
  double const count = scene.samples ? *scene.samples : std::ceil(scene.time_window.value_or(0) / time_step) + 1;
  require(count <= most_samples && std::isnormal(time_step), scene.origin, ": the time window takes ", count,
          " steps of ", time_step, " s, and the limit is ", most_samples, "; times are in seconds");
  samples = static_cast<int>(count);
}

int Lattice::pml_clearance(Cell const& node) const {
  int least = std::numeric_limits<int>::max();
  for (int axis = 0; axis < 3; ++axis) {
    if (pml_cells[0][axis] > 0) least = std::min(least, node[axis] - pml_cells[0][axis]);
    if (pml_cells[1][axis] > 0) least = std::min(least, cells[axis] - pml_cells[1][axis] - node[axis]);
  }
  return least;
}

Cell Lattice::node(Vector const& position) const {
  return {index(0, position[0]), index(1, position[1]), index(2, position[2])};
}

Vector Lattice::position(Cell const& node) const {
  return {node[0] * spacing[0], node[1] * spacing[1], node[2] * spacing[2]};
}

Region Lattice::region(Span const& corners, std::string const& origin) const {
  Region const region{node(corners.from), node(corners.to)};
  for (int axis = 0; axis < 3; ++axis) {
    bool const inside = region.from[axis] >= 0 && region.to[axis] <= cells[axis];
    if (inside && region.size(axis) >= 0) continue;
    fail(origin, ": along ", axis_letter(axis), " it runs from ", corners.from[axis], " to ", corners.to[axis], " m, ",
         inside ? "backwards, in a domain of " : "which leaves the domain of ", cells[axis] * spacing[axis], " m");
  }
  return region;
}

Region Lattice::solid_region(Span const& corners, std::string const& origin) const {
  Region const solid = region(corners, origin);
  for (int axis = 0; axis < 3; ++axis) {
    require(solid.size(axis) > 0, origin, ": is thinner than one cell of ", spacing[axis], " m along ",
            axis_letter(axis));
  }
  return solid;
}

Region Lattice::solid_region(Excerpt const& excerpt) const {
  return solid_region({excerpt.from, excerpt.to.value_or(position(cells))}, excerpt.origin);
}

Cell Lattice::engine_cell(Cell const& cell) const {
  return {cell[model_axis(0)], cell[model_axis(1)], cell[model_axis(2)]};
}

Cell Lattice::model_cell(Cell const& engine_cell) const {
  Cell cell{};
  for (int axis = 0; axis < 3; ++axis) cell[model_axis(axis)] = engine_cell[axis];
  return cell;
}

Field Lattice::field(Component component) const {
  bool const along_edge = is_electric(component) || is_current(component);
  return static_cast<Field>((along_edge ? 0 : 3) + (axis_of(component) + 3 - turn_) % 3);
}

Component Lattice::component(Field field) const {
  return (undertow::is_electric(field) ? electric : magnetic)(model_axis(undertow::axis_of(field)));
}

bool Lattice::has(Component component) const { return has_field(scheme, field(component)); }

Cell Lattice::cell_at(std::size_t offset) const {
  Cell cell{};
  for (int axis = 0; axis < 3; ++axis) cell[axis] = static_cast<int>(offset / strides_[axis] % cells[axis]);
  return cell;
}

void Lattice::for_each_row(Region const& region, std::function<void(Cell const&, int)> const& visit) const {
  constexpr std::size_t worth_threads = 1 << 16;
  if (region.empty()) return;
  int const outer = model_axis(0), middle = model_axis(1);
  auto const visit_plane = [&](std::size_t plane) {
    Cell const first = shifted(region.from, outer, static_cast<int>(plane));
    for (int row = 0; row < region.size(middle); ++row) visit(shifted(first, middle, row), region.size(model_axis(2)));
  };
  if (region.count() >= worth_threads) {
    return for_each_on_host("undertow::scene::rows", region.size(outer), visit_plane);
  }
  for (int plane = 0; plane < region.size(outer); ++plane) visit_plane(plane);
}

}  // namespace undertow::scene
