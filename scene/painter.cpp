// A shape takes the cells whose centres it holds, once its corners and centres have moved to the nearest nodes.
#include "scene/painter.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/error.hpp"
#include "scene/fractal.hpp"
#include "scene/text.hpp"
#include "scene/voxel_file.hpp"

namespace undertow::scene {
namespace {

/// Decimal inputs put a cell's centre exactly on a boundary more often than rounding lets on.
constexpr double tie = 1e-9;

double dot(Vector const& a, Vector const& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

/// From a node to the centre of a cell, in metres.
Vector to_centre(Lattice const& lattice, Cell const& node, Cell const& cell) {
  Vector const& d = lattice.spacing;
  return {(cell[0] - node[0] + .5) * d[0], (cell[1] - node[1] + .5) * d[1], (cell[2] - node[2] + .5) * d[2]};
}

bool within(double squared_distance, double radius) { return squared_distance <= radius * radius * (1 + tie); }

/// The axes along which a region has no thickness.
std::vector<int> thin_axes(Region const& region) {
  std::vector<int> axes;
  for (int axis = 0; axis < 3; ++axis) {
    if (region.size(axis) == 0) axes.push_back(axis);
  }
  return axes;
}

}  // namespace

Painter::Painter(Scene const& scene, Voxels& voxels, std::vector<std::string>& warnings)
    : scene_(scene), lattice_(voxels.lattice()), voxels_(voxels), warnings_(warnings) {
  for (MatterId const built_in : {Voxels::vacuum, Voxels::conductor}) named_[voxels.name(built_in)] = built_in;
  for (Substance const& material : scene.materials) named_[material.name] = voxels.add_matter(material);
}

void Painter::paint(Shape const& shape) {
  voxels_.begin_shape();
  std::visit([this](auto const& form) { lay(form); }, shape);
}

MatterId Painter::matter(std::string const& name, std::string const& origin) const {
  if (auto const found = named_.find(name); found != named_.end()) return found->second;
  std::vector<std::string_view> known;
  for (auto const& entry : named_) known.emplace_back(entry.first);
  fail(origin, ": there is no material '", name, "'", suggestion(name, known));
}

std::array<MatterId, 3> Painter::matters(Filled const& shape) const {
  std::vector<std::string> const& names = shape.material.names;
  require(names.size() == 1 || names.size() == 3, shape.origin, ": takes one material, or one for each axis");
  std::array<MatterId, 3> along{};
  for (std::size_t axis = 0; axis < 3; ++axis) along[axis] = matter(names[axis % names.size()], shape.origin);
  return along;
}

StrokeId Painter::stroke(Filled const& shape) {
  std::array<MatterId, 3> const along = matters(shape);
  if (shape.material.names.size() > 1) return voxels_.add_anisotropic_stroke(along);
  return voxels_.add_stroke(along[0], shape.average && voxels_.substance(along[0]).pole_states() == 0);
}

void Painter::warn_unless(bool laid, Located const& shape) {
  if (!lattice_.slabs().any(laid))
    warnings_.push_back(shape.origin + ": covers no cell; it is too small, or outside the domain");
}

Region Painter::surroundings(Cell const& first, Cell const& second, double radius) const {
  Region bounds;
  for (int axis = 0; axis < 3; ++axis) {
    int const reach = lattice_.index(axis, radius) + 1;
    bounds.from[axis] = std::min(first[axis], second[axis]) - reach;
    bounds.to[axis] = std::max(first[axis], second[axis]) + reach;
  }
  return bounds;
}

void Painter::lay_solid(Filled const& shape, Region const& bounds, Inside const& inside) {
  StrokeId const own = stroke(shape);
  warn_unless(voxels_.paint(bounds, [&](Cell const& cell) { return inside(cell) ? own : Voxels::untouched; }), shape);
}

void Painter::lay_prism(Filled const& shape, int normal, Region const& bounds, Inside const& inside) {
  if (bounds.size(normal) > 0) return lay_solid(shape, bounds, inside);
  warn_unless(lay_sheet(matters(shape), normal, bounds, inside), shape);
}

bool Painter::lay_sheet(std::array<MatterId, 3> const& along, int normal, Region const& bounds, Inside const& inside) {
  int const level = bounds.from[normal];
  std::array<int, 2> const plane = across(normal);
  bool laid = false;
  sliced(lattice_.clipped(bounds), normal, level, level + 1).for_each([&](Cell const& face) {
    if (!inside(face)) return;
    laid = level >= 0 && level <= lattice_.cells[normal];
    for (int side = 0; side < 2; ++side) {
      voxels_.add_wire(electric(plane[side]), face, along[plane[side]]);
      voxels_.add_wire(electric(plane[side]), shifted(face, plane[1 - side], 1), along[plane[side]]);
    }
  });
  if (laid && lattice_.scheme == Scheme::tm && normal == lattice_.flat_axis) return false;
  return laid;
}

void Painter::lay(Box const& box) { voxels_.fill(lattice_.solid_region(box, box.origin), stroke(box)); }

void Painter::lay(Cylinder const& cylinder) {
  Cell const first = lattice_.node(cylinder.from), second = lattice_.node(cylinder.to);
  Vector const shaft = lattice_.position({second[0] - first[0], second[1] - first[1], second[2] - first[2]});
  double const squared_length = dot(shaft, shaft);
  StrokeId const own = stroke(cylinder);
  auto const stroke_at = [&](Cell const& cell) {
    Vector offset = to_centre(lattice_, first, cell);
    double const along = dot(offset, shaft) / squared_length;
    if (!(along >= -tie && along <= 1 + tie)) return Voxels::untouched;
    for (int axis = 0; axis < 3; ++axis) offset[axis] -= along * shaft[axis];
    return within(dot(offset, offset), cylinder.radius) ? own : Voxels::untouched;
  };

  // A slanted cylinder fills little of its box, so it is laid in slices across the axis that it follows most.
  int const axis = std::max({0, 1, 2}, [&](int a, int b) { return std::abs(shaft[a]) < std::abs(shaft[b]); });
  int const reach = lattice_.index(axis, cylinder.radius) + 1, thickness = std::max(16, 2 * reach);
  auto const shaft_at = [&](int index) {
    double const share =
        shaft[axis] == 0 ? 0 : std::clamp(1. * (index - first[axis]) / (second[axis] - first[axis]), 0., 1.);
    Cell node{};
    for (int n = 0; n < 3; ++n) node[n] = round_index(std::lerp(first[n], second[n], share));
    return node;
  };
  Region const bounds = lattice_.clipped(surroundings(first, second, cylinder.radius));
  bool laid = false;
  for (int from = bounds.from[axis]; from < bounds.to[axis]; from += thickness) {
    int const to = std::min(from + thickness, bounds.to[axis]);
    Region const near = surroundings(shaft_at(from - reach), shaft_at(to + reach), cylinder.radius);
    laid |= voxels_.paint(sliced(near, axis, from, to), stroke_at);
  }
  warn_unless(laid, cylinder);
}

void Painter::lay(Sphere const& sphere) {
  Cell const centre = lattice_.node(sphere.centre);
  lay_solid(sphere, surroundings(centre, centre, sphere.radius), [&](Cell const& cell) {
    Vector const offset = to_centre(lattice_, centre, cell);
    return within(dot(offset, offset), sphere.radius);
  });
}

void Painter::lay(Sector const& sector) {
  int const normal = axis_of(sector.axis);
  std::array<int, 2> const plane = across(normal);
  require(sector.extent[1] >= sector.extent[0], sector.origin, ": ends before it starts along its axis");
  Cell centre{};
  for (int n = 0; n < 2; ++n) centre[plane[n]] = lattice_.index(plane[n], sector.centre[n]);
  int const level = lattice_.index(normal, sector.extent[0]);
  int const thickness = lattice_.index(normal, sector.extent[1] - sector.extent[0]);
  Region const bounds = sliced(surroundings(centre, centre, sector.radius), normal, level, level + thickness);
  lay_prism(sector, normal, bounds, [&](Cell const& cell) {
    Vector const offset = to_centre(lattice_, centre, cell);
    double const u = offset[plane[0]], v = offset[plane[1]];
    if (!within(u * u + v * v, sector.radius)) return false;
    double const degrees = std::atan2(v, u) * 180 / std::numbers::pi;
    return std::fmod(degrees - sector.start_angle + 720 + tie, 360) < sector.angle;
  });
}

void Painter::lay(Triangle const& triangle) {
  std::array<Cell, 3> corners{};
  std::ranges::transform(triangle.corners, corners.begin(),
                         [&](Vector const& corner) { return lattice_.node(corner); });
  Region bounds;
  for (int axis = 0; axis < 3; ++axis) {
    auto const [low, high] = std::minmax({corners[0][axis], corners[1][axis], corners[2][axis]});
    bounds = sliced(bounds, axis, low, high);
  }
  std::vector<int> const normals = thin_axes(bounds);
  require(!normals.empty(), triangle.origin, ": its corners must share their x, their y or their z");
  int const normal = normals[0];
  bounds.to[normal] += lattice_.index(normal, triangle.thickness);
  int const u = across(normal)[0], v = across(normal)[1];
  // Counted in cells, these products are exact: a centre on a side is outside.
  lay_prism(triangle, normal, bounds, [&](Cell const& cell) {
    std::array<double, 3> turns{};
    for (int side = 0; side < 3; ++side) {
      Cell const& from = corners[side];
      Cell const& to = corners[(side + 1) % 3];
      turns[side] = (to[u] - from[u]) * (cell[v] + .5 - from[v]) - (to[v] - from[v]) * (cell[u] + .5 - from[u]);
    }
    return std::ranges::min(turns) > 0 || std::ranges::max(turns) < 0;
  });
}

void Painter::lay(Plate const& plate) {
  Region const bounds = lattice_.region(plate, plate.origin);
  std::vector<int> const normals = thin_axes(bounds);
  require(normals.size() == 1, plate.origin, ": must have no thickness along exactly one axis");
  std::vector<std::string> const& names = plate.material.names;
  std::array<MatterId, 3> along{};
  if (names.size() == 2) {
    for (int n = 0; n < 2; ++n) along[across(normals[0])[n]] = matter(names[n], plate.origin);
  } else {
    along = matters(plate);
  }
  warn_unless(lay_sheet(along, normals[0], bounds, [](Cell const&) { return true; }), plate);
}

void Painter::lay(Edge const& edge) {
  Region const bounds = lattice_.region(edge, edge.origin);
  std::array<MatterId, 3> const along = matters(edge);
  require(thin_axes(bounds).size() >= 2, edge.origin, ": must run along one axis");
  bool laid = false;
  for (int axis = 0; axis < 3; ++axis) {
    for (int n = 0; n < bounds.size(axis); ++n) {
      voxels_.add_wire(electric(axis), shifted(bounds.from, axis, n), along[axis]);
      laid = lattice_.has(electric(axis));
    }
  }
  warn_unless(laid, edge);
}

void Painter::lay(FractalBox const& box) {
  std::vector<MatterId> bins;
  if (auto const soil = std::ranges::find(scene_.soils, box.material, &Soil::name); soil != scene_.soils.end()) {
    for (Substance& bin : soil_bins(*soil, box)) bins.push_back(voxels_.add_matter(std::move(bin)));
  } else {
    require(box.bins == 1, box.origin, ": '", box.material, "' is not a soil, so the number of bins must be 1");
    bins = {matter(box.material, box.origin)};
  }
  // A material of the scene's own with such a name takes the place of the built-in one.
  auto const cover = [&](Substance const& built_in) {
    return named_.contains(built_in.name) ? named_[built_in.name] : voxels_.add_matter(built_in);
  };
  bool const wet =
      std::ranges::any_of(box.surfaces, [](auto const& surface) { return surface.water_level.has_value(); });
  MatterId const water = wet ? cover(fresh_water()) : Voxels::vacuum;
  MatterId const grass = box.grass.empty() ? Voxels::vacuum : cover(green_grass());
  lay_fractal_box(box, {bins, water, grass}, Random(scene_.seed).branch(++fractals_laid_), voxels_);
}

void Painter::lay(VoxelFile const& file) { warn_unless(lay_voxel_file(file, voxels_), file); }

void Painter::lay(PropertyArrays const& arrays) { lay_arrays(arrays, voxels_); }

}  // namespace undertow::scene
