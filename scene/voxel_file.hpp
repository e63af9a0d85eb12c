// Cells that come from files, and go to them.
#pragma once

#include "scene/voxels.hpp"
#include "storage/formats/array.hpp"

namespace undertow::scene {

/// Returns whether any cell was in the domain.
bool lay_voxel_file(VoxelFile const& file, Voxels& voxels);

struct Property {
  Region cells;                ///< all that the file has
  Region held;                 ///< those in the planes that the lattice holds
  std::vector<double> values;  ///< of the latter, as Region::index says
};

/// An array of cells with the axes x, y and z, of which a 2D model's may leave out the flat one.
Property read_property(ArrayFile const& source, char const* what, double least, Lattice const& lattice,
                       Cell const& corner, std::string const& origin);

void lay_arrays(PropertyArrays const& arrays, Voxels& voxels);

void write_voxel_file(Voxels const& voxels, Region const& region, std::string const& title, std::string const& job,
                      std::filesystem::path const& file, std::filesystem::path const& materials_file);

}  // namespace undertow::scene
