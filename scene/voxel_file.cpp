#include "scene/voxel_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <ostream>

#include "core/error.hpp"
#include "scene/gprmax.hpp"
#include "storage/formats/files.hpp"
#include "storage/formats/hdf5.hpp"
#include "storage/formats/npy.hpp"

namespace undertow::scene {
namespace {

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

Extents extents_of(Region const& region, Extents leading = {}) {
  for (int axis = 0; axis < 3; ++axis) leading.push_back(region.size(axis));
  return leading;
}

/// The region of an array's last three axes, with its corner at a node.
Region region_of(Extents const& extents, Cell const& corner) {
  Region region{corner, corner};
  for (int axis = 0; axis < 3; ++axis) region.to[axis] += round_index(double(extents[extents.size() - 3 + axis]));
  return region;
}

class ImportedVoxels {
 public:
  ImportedVoxels(VoxelFile const& file, Lattice const& lattice)
      : where_(fmt::format("{}: {}", file.origin, file.file.string())),
        materials_(gprmax::read_materials(file.materials_file)) {
    hdf5::Group const root = hdf5::Group::open(file.file);
    std::vector<double> const spacing = root.numbers(root.has_attribute("dx, dy, dz") ? "dx, dy, dz" : "dx_dy_dz");
    require(spacing.size() == 3, where_, ": dx_dy_dz must hold three numbers");
    for (int axis = 0; axis < 3; ++axis) {
      require(axis == lattice.flat_axis || std::abs(spacing[axis] / lattice.spacing[axis] - 1) < .01, where_,
              ": its cells are ", spacing[axis], " m along ", axis_letter(axis), ", but the model's are ",
              lattice.spacing[axis]);
    }
    Array<std::int32_t> data = root.read<std::int32_t>("data");
    require(data.extents.size() == 3, where_, ": /data has ", data.extents.size(), " axes instead of 3");
    cells_ = region_of(data.extents, lattice.node(file.from));
    data_ = std::move(data.values);
    // Unsigned files hold -1 as it wraps.
    std::ranges::replace(data_, std::numeric_limits<std::uint16_t>::max(), -1);
    require_known(data_, "/data", file);
    if (root.has("ID") && root.has("rigidE") && root.has("rigidH")) read_edges(root, file);
  }

  bool lay(Voxels& voxels, bool average) const {
    auto const first = static_cast<MatterId>(voxels.matter_count());
    std::vector<std::array<StrokeId, 2>> strokes;
    for (Substance const& material : materials_) {
      MatterId const matter = voxels.add_matter(material);
      strokes.push_back({voxels.add_stroke(matter, true), voxels.add_stroke(matter, false)});
    }
    bool const laid = voxels.paint(cells_, [&](Cell const& cell) {
      int const number = data_[cells_.index(cell)];
      if (number < 0) return Voxels::untouched;
      return strokes[number][ids_.empty() ? !average || materials_[number].pole_states() > 0 : is_rigid(cell)];
    });
    if (!ids_.empty()) lay_wires(voxels, first);
    return laid;
  }

 private:
  void require_known(std::vector<std::int32_t> const& numbers, char const* array, VoxelFile const& file) const {
    int const highest = numbers.empty() ? -1 : std::ranges::max(numbers);
    require(highest < std::ssize(materials_), where_, ": ", array, " uses material number ", highest, ", but ",
            file.materials_file.string(), " lists only ", materials_.size(), ", numbered from 0");
  }

  void read_edges(hdf5::Group const& root, VoxelFile const& file) {
    for (auto const& [name, count] :
         {std::pair("rigidE", edges_of_a_cell), {"rigidH", sides.size() - edges_of_a_cell}}) {
      Array<std::int8_t> const part = root.read<std::int8_t>(name);
      require(part.extents == extents_of(cells_, {count}), where_, ": /", name, " and /data disagree in size");
      flags_.insert(flags_.end(), part.values.begin(), part.values.end());
    }
    rigid_.assign(data_.size(), 1);
    for (auto flags = flags_.begin(); flags != flags_.end();) {
      for (std::int8_t& rigid : rigid_) rigid = static_cast<std::int8_t>(*flags++ != 0 && rigid != 0);
    }
    Array<std::int32_t> ids = root.read<std::int32_t>("ID");
    Region const with_far_sides{cells_.from, plus(cells_.to, {1, 1, 1})};
    require(ids.extents == extents_of(cells_, {6}) || ids.extents == extents_of(with_far_sides, {6}), where_,
            ": /ID and /data disagree in size");
    nodes_ = region_of(ids.extents, cells_.from);
    ids_ = std::move(ids.values);
    require_known(ids_, "/ID", file);
    cells_.for_each([&](Cell const& cell) { require_agreement(cell); });
  }

  [[nodiscard]] bool flag(std::size_t side, Cell const& cell) const {
    return flags_[side * data_.size() + cells_.index(cell)] != 0;
  }

  [[nodiscard]] bool is_rigid(Cell const& cell) const { return rigid_[cells_.index(cell)] != 0; }

  [[nodiscard]] int id(Side const& side, Cell const& cell) const {
    Cell const node = plus(cell, side.offset);
    return nodes_.contains(node) ? ids_[static_cast<int>(side.component) * nodes_.count() + nodes_.index(node)] : -1;
  }

  /// Whether the cells of the file around this side of a cell all hold its material, and are all rigid or all not.
  [[nodiscard]] bool is_inner(Side const& side, Cell const& cell) const {
    return std::ranges::all_of(sides, [&](Side const& other) {
      if (other.component != side.component) return true;
      Cell const neighbour = minus(plus(cell, side.offset), other.offset);
      return cells_.contains(neighbour) && data_[cells_.index(neighbour)] == data_[cells_.index(cell)] &&
             flag(&other - sides.data(), neighbour) == flag(&side - sides.data(), cell);
    });
  }

  /// Editing /data alone changes nothing where /ID holds, so a file that was edited that way is ambiguous. It shows as
  /// a cell within one material, none of whose edges has that material. Mixtures are named with a '+'.
  void require_agreement(Cell const& cell) const {
    int const number = data_[cells_.index(cell)];
    if (number < 0) return;
    int other = -1;
    for (Side const& side : std::span(sides).first(edges_of_a_cell)) {
      bool const in_plane =
          std::ranges::any_of(across(axis_of(side.component)), [&](int a) { return cells_.size(a) == 1; });
      if (in_plane) continue;
      other = id(side, cell);
      if (other == number || other < 0 || !is_inner(side, cell)) return;
    }
    if (other < 0 || materials_[number].name.find('+') != std::string::npos) return;
    Cell const at = minus(cell, cells_.from);
    fail(where_, ": its two descriptions disagree: cell (", at[0], ", ", at[1], ", ", at[2], ") is '",
         materials_[number].name, "' in /data but '", materials_[other].name,
         "' in /ID. If /data was edited, delete /ID, /rigidE and /rigidH");
  }

  /// Flagged sides keep their numbers, as wires where the cells alone would not give them those.
  void lay_wires(Voxels& voxels, MatterId first) const {
    std::size_t const relevant = voxels.is_magnetic() ? sides.size() : edges_of_a_cell;
    cells_.for_each([&](Cell const& cell) {
      for (std::size_t n = 0; n < relevant; ++n) {
        if (!flag(n, cell)) continue;
        Cell const node = plus(cell, sides[n].offset);
        // A rigid cell has the last word on the sides at its own node.
        bool const owned = cells_.contains(node) && is_rigid(node);
        int const number = owned && node != cell ? -1 : id(sides[n], cell);
        if (number < 0 || (owned && number == data_[cells_.index(cell)])) continue;
        voxels.add_wire(sides[n].component, node, first + number);
      }
    });
  }

  std::string where_;
  std::vector<Substance> materials_;
  Region cells_, nodes_;
  std::vector<std::int32_t> data_, ids_;
  std::vector<std::int8_t> flags_, rigid_;
};

/// Numbers the materials of a file as they come up.
class MaterialList {
 public:
  explicit MaterialList(Voxels const& voxels) : voxels_(voxels), of_pure_(voxels.matter_count()) {}

  std::uint32_t number(Blend const& blend) {
    std::optional<std::uint32_t>& number = is_pure(blend) ? of_pure_[blend[0]] : of_mixed_[blend];
    if (number) return *number;
    Substance material = voxels_.substance(blend);
    if (!is_pure(blend)) material.name = "mixture+";
    std::ranges::replace_if(
        material.name, [](unsigned char letter) { return letter <= ' ' || letter == ':'; }, '_');
    material.name += fmt::format("_{}", materials_.size());
    materials_.push_back(std::move(material));
    return number.emplace(materials_.size() - 1);
  }

  [[nodiscard]] std::vector<Substance> const& materials() const { return materials_; }

 private:
  Voxels const& voxels_;
  std::vector<std::optional<std::uint32_t>> of_pure_;
  std::map<Blend, std::optional<std::uint32_t>> of_mixed_;
  std::vector<Substance> materials_;
};

}  // namespace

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

bool lay_voxel_file(VoxelFile const& file, Voxels& voxels) {
  return ImportedVoxels(file, voxels.lattice()).lay(voxels, file.average);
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
  Region const cells = region_of(permittivity.extents, lattice.node(arrays.from));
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

void write_voxel_file(Voxels const& voxels, Region const& region, std::string const& title,
                      std::filesystem::path const& file, std::filesystem::path const& materials_file) {
  Lattice const& lattice = voxels.lattice();
  // The far sides of the region are kept too, which gprMax reads but does not write.
  Region const nodes{region.from, plus(region.to, {1, 1, 1})};
  auto const stored = [&](Cell node) {
    for (int axis = 0; axis < 3; ++axis) node[axis] = std::min(node[axis], lattice.cells[axis] - 1);
    return node;
  };
  MaterialList list(voxels);
  std::vector<std::int16_t> data;
  std::vector<std::int8_t> flags(sides.size() * region.count());
  region.for_each([&](Cell const& cell) {
    data.push_back(static_cast<std::int16_t>(list.number(pure(voxels.matter(cell)))));
    for (std::size_t n = 0; n < sides.size(); ++n) {
      flags[n * region.count() + region.index(cell)] = static_cast<std::int8_t>(
          voxels.is_rigid(cell) || voxels.has_wire(sides[n].component, stored(plus(cell, sides[n].offset)), cell));
    }
  });
  require(list.materials().size() <= std::numeric_limits<std::int16_t>::max(), file.string(), ": the region has ",
          list.materials().size(), " materials, and the format holds 32767");
  std::vector<std::uint32_t> ids;
  for (int component = 0; component < 6; ++component) {
    nodes.for_each([&](Cell const& node) {
      ids.push_back(list.number(voxels.painted_blend(static_cast<Component>(component), stored(node))));
    });
  }

  hdf5::Group::write_file(file, "voxels", 1, [&](hdf5::Group& root) {
    root.set_text("Title", title);
    root.set_numbers("dx_dy_dz", lattice.spacing);
    root.write("data", extents_of(region), data);
    auto const magnetic = flags.begin() + static_cast<std::ptrdiff_t>(edges_of_a_cell * region.count());
    root.write("rigidE", extents_of(region, {edges_of_a_cell}), std::vector(flags.begin(), magnetic));
    root.write("rigidH", extents_of(region, {sides.size() - edges_of_a_cell}), std::vector(magnetic, flags.end()));
    root.write("ID", extents_of(nodes, {6}), ids);
    write_file(materials_file, [&](std::ostream& text) { text << gprmax::materials_text(list.materials()); });
  });
}

}  // namespace undertow::scene
