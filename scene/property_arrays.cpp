// Shapes that give each cell its own permittivity and conductivity.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/error.hpp"
#include "scene/voxel_file.hpp"
#include "scene/voxel_layout.hpp"
#include "storage/formats/hdf5.hpp"
#include "storage/formats/npy.hpp"

namespace undertow::scene {

Array<double> read_property(ArrayFile const& source, char const* what, double least, Lattice const& lattice,
                            std::string const& origin) {
  std::string const where = fmt::format("{}: {}", origin, source.file.string());
  require(!source.dataset.empty() || !hdf5::is_hdf5(source.file), where, ": name the array in it with 'dataset'");
  Array<double> array =
      source.dataset.empty() ? read_npy(source.file) : hdf5::Group::open(source.file).read<double>(source.dataset);
  if (array.extents.size() == 2 && lattice.flat_axis >= 0) {
    array.extents.insert(array.extents.begin() + lattice.flat_axis, 1);
  }
  require(array.extents.size() == 3 && !array.values.empty(), where,
          ": needs an axis of cells for each of the model's");
  for (double const value : array.values) {
    require(value >= least, where, ": holds a ", what, " of ", value, "; it must be at least ", least);
  }
  return array;
}

void lay_arrays(PropertyArrays const& arrays, Voxels& voxels) {
  Lattice const& lattice = voxels.lattice();
  Array<double> const permittivity = read_property(arrays.permittivity, "permittivity", 1, lattice, arrays.origin);
  require(std::isfinite(std::ranges::max(permittivity.values)), arrays.origin, ": holds an infinite permittivity");
  Array<double> conductivity;
  if (arrays.conductivity) {
    conductivity = read_property(*arrays.conductivity, "conductivity", 0, lattice, arrays.origin);
    require(conductivity.extents == permittivity.extents, arrays.origin, ": the two arrays differ in size");
  }
  Region const cells = voxel_layout::region_of(permittivity.extents, lattice.node(arrays.from));
  require(lattice.clipped(cells).count() == cells.count(), arrays.origin, ": its ", cells.size(0), " x ", cells.size(1),
          " x ", cells.size(2), " cells leave the domain of ", lattice.cells[0], " x ", lattice.cells[1], " x ",
          lattice.cells[2], "; arrays are indexed [x][y][z]");

  Substance plain;
  plain.name = arrays.permittivity.file.filename();
  MatterId const family = voxels.add_matter(plain);
  StrokeId const metal = voxels.add_stroke(Voxels::conductor, false);
  // Layered arrays have few values, and the engine is faster with few materials.
  constexpr std::size_t most_remembered = 4096;
  std::map<std::pair<double, double>, StrokeId> remembered;
  Region const held = overlap(cells, lattice.held());
  std::vector<StrokeId> strokes(held.count(), metal);
  held.for_each([&](Cell const& cell) {
    std::size_t const given = cells.index(cell), n = held.index(cell);
    std::pair const values(permittivity.values[given], arrays.conductivity ? conductivity.values[given] : 0.);
    if (std::isinf(values.second)) return;
    auto const known = remembered.size() < most_remembered ? remembered.find(values) : remembered.end();
    strokes[n] = known != remembered.end()
                     ? known->second
                     : voxels.add_stroke(voxels.add_variant(family, values.first, values.second), arrays.average);
    if (remembered.size() < most_remembered) remembered.emplace(values, strokes[n]);
  });
  voxels.paint(held, [&](Cell const& cell) { return strokes[held.index(cell)]; });
}

}  // namespace undertow::scene
