// Shapes that give each cell its own permittivity and conductivity.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/error.hpp"
#include "scene/voxel_file.hpp"
#include "scene/voxel_layout.hpp"
#include "storage/formats/hdf5.hpp"
#include "storage/formats/npy.hpp"

namespace undertow::scene {

Property read_property(ArrayFile const& source, char const* what, double least, Lattice const& lattice,
                       Cell const& corner, std::string const& origin) {
  std::string const where = fmt::format("{}: {}", origin, source.file.string());
  require(!source.dataset.empty() || !hdf5::is_hdf5(source.file), where, ": name the array in it with 'dataset'");
  Property property;
  auto const select = [&](Extents extents) -> Slices {
    int const axis = lattice.model_axis(0);
    bool const lacks_flat_axis = extents.size() == 2 && lattice.flat_axis >= 0;
    if (lacks_flat_axis) extents.insert(extents.begin() + lattice.flat_axis, 1);
    require(extents.size() == 3 && std::ranges::min(extents) > 0, where,
            ": needs an axis of cells for each of the model's");
    property.cells = voxel_layout::region_of(extents, corner);
    require(lattice.domain().contains(corner) && lattice.clipped(property.cells).to == property.cells.to, where,
            ": its ",
            fmt::format("{} cells leave the domain of {} from the cell ({})", fmt::join(extents, " x "),
                        fmt::join(lattice.cells, " x "), fmt::join(corner, ", ")),
            "; arrays are indexed [x][y][z]");
    auto const within = [&](int plane) { return std::clamp(plane, corner[axis], property.cells.to[axis]); };
    property.held = sliced(property.cells, axis, within(lattice.held().from[axis]), within(lattice.held().to[axis]));
    return {std::size_t(lacks_flat_axis && axis > lattice.flat_axis ? axis - 1 : axis),
            std::size_t(property.held.from[axis] - corner[axis]), std::size_t(property.held.to[axis] - corner[axis])};
  };
  property.values = (source.dataset.empty() ? read_npy(source.file, select)
                                            : hdf5::Group::open(source.file).read<double>(source.dataset, select))
                        .values;
  for (double const value : property.values) {
    require(value >= least, where, ": holds a ", what, " of ", value, "; it must be at least ", least);
  }
  return property;
}

void lay_arrays(PropertyArrays const& arrays, Voxels& voxels) {
  Lattice const& lattice = voxels.lattice();
  Cell const corner = lattice.node(arrays.from);
  Property const permittivity = read_property(arrays.permittivity, "permittivity", 1, lattice, corner, arrays.origin);
  require(std::ranges::count(permittivity.values, HUGE_VAL) == 0, arrays.origin, ": holds an infinite permittivity");
  Region const &cells = permittivity.cells, &held = permittivity.held;
  Property conductivity;
  if (arrays.conductivity) {
    conductivity = read_property(*arrays.conductivity, "conductivity", 0, lattice, corner, arrays.origin);
    require(conductivity.cells.to == cells.to, arrays.origin, ": the two arrays differ in size");
  }

  Substance plain;
  plain.name = arrays.permittivity.file.filename();
  MatterId const family = voxels.add_matter(plain);
  StrokeId const metal = voxels.add_stroke(Voxels::conductor, false);
  // Layered arrays have few values, and the engine is faster with few materials.
  constexpr std::size_t most_remembered = 4096;
  std::map<std::pair<double, double>, StrokeId> remembered;
  std::vector<StrokeId> strokes(held.count(), metal);
  for (std::size_t n = 0; n < strokes.size(); ++n) {
    std::pair const values(permittivity.values[n], arrays.conductivity ? conductivity.values[n] : 0.);
    if (std::isinf(values.second)) continue;
    auto const known = remembered.size() < most_remembered ? remembered.find(values) : remembered.end();
    strokes[n] = known != remembered.end()
                     ? known->second
                     : voxels.add_stroke(voxels.add_variant(family, values.first, values.second), arrays.average);
    if (remembered.size() < most_remembered) remembered.emplace(values, strokes[n]);
  }
  voxels.paint(held, [&](Cell const& cell) { return strokes[held.index(cell)]; });
}

}  // namespace undertow::scene
