// A file of gprMax geometry objects has /data, a material number for each cell, or -1 for none. It may also have /ID,
// a number for each of the six components at each node, with /rigidE and /rigidH, which say for each cell which of its
// twelve edges and six faces keep that number instead of being averaged.
#pragma once

#include "scene/lattice.hpp"
#include "storage/formats/array.hpp"

namespace undertow::scene::voxel_layout {

/// One of a cell's edges or faces: its component, and its node as seen from the cell.
struct Side {
  Component component;
  Cell offset;
};

constexpr std::size_t edges_of_a_cell = 12;

/// In the order of /rigidE, then of /rigidH.
constexpr std::array<Side, 18> sides{{
    {Component::ex, {0, 0, 0}},
    {Component::ex, {0, 1, 0}},
    {Component::ex, {0, 1, 1}},
    {Component::ex, {0, 0, 1}},
    {Component::ey, {0, 0, 0}},
    {Component::ey, {0, 0, 1}},
    {Component::ey, {1, 0, 1}},
    {Component::ey, {1, 0, 0}},
    {Component::ez, {0, 0, 0}},
    {Component::ez, {1, 0, 0}},
    {Component::ez, {1, 1, 0}},
    {Component::ez, {0, 1, 0}},
    {Component::hx, {0, 0, 0}},
    {Component::hx, {1, 0, 0}},
    {Component::hy, {0, 0, 0}},
    {Component::hy, {0, 1, 0}},
    {Component::hz, {0, 0, 0}},
    {Component::hz, {0, 0, 1}},
}};

constexpr Cell plus(Cell const& a, Cell const& b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }
constexpr Cell minus(Cell const& a, Cell const& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }

inline Extents extents_of(Region const& region, Extents leading = {}) {
  for (int axis = 0; axis < 3; ++axis) leading.push_back(region.size(axis));
  return leading;
}

/// The region of an array's last three axes, with its corner at a node.
inline Region region_of(Extents const& extents, Cell const& corner) {
  Region region{corner, corner};
  for (int axis = 0; axis < 3; ++axis) region.to[axis] += round_index(double(extents[extents.size() - 3 + axis]));
  return region;
}

}  // namespace undertow::scene::voxel_layout
