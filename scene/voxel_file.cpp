#include "scene/voxel_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/error.hpp"
#include "scene/gprmax.hpp"
#include "scene/voxel_layout.hpp"
#include "storage/formats/hdf5.hpp"

namespace undertow::scene {
namespace {

using namespace voxel_layout;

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
    Extents const extents = root.extents("data");
    require(extents.size() == 3, where_, ": /data has ", extents.size(), " axes instead of 3");
    require(std::ranges::min(extents) > 0 && std::ranges::max(extents) <= 100'000'000, where_, ": /data has ",
            fmt::format("{}", fmt::join(extents, " x ")), " cells, and each axis must have from 1 to 1e8");
    cells_ = region_of(extents, lattice.node(file.from));
    data_ = root.read<std::int32_t>("data").values;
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
    auto const [lowest, highest] = std::ranges::minmax(numbers);
    // NaN is read as the least of all.
    require(lowest >= std::numeric_limits<std::int16_t>::min(), where_, ": ", array,
            " holds a value that is neither a ", "material's number nor -1");
    require(highest < std::ssize(materials_), where_, ": ", array, " uses material number ", highest, ", but ",
            file.materials_file.string(), " lists only ", materials_.size(), ", numbered from 0");
  }

  void read_edges(hdf5::Group const& root, VoxelFile const& file) {
    for (auto const& [name, count] :
         {std::pair("rigidE", edges_of_a_cell), {"rigidH", sides.size() - edges_of_a_cell}}) {
      require(root.extents(name) == extents_of(cells_, {count}), where_, ": /", name, " and /data disagree in size");
      std::vector<std::int8_t> const part = root.read<std::int8_t>(name).values;
      flags_.insert(flags_.end(), part.begin(), part.end());
    }
    rigid_.assign(data_.size(), 1);
    for (auto flags = flags_.begin(); flags != flags_.end();) {
      for (std::int8_t& rigid : rigid_) rigid = static_cast<std::int8_t>(*flags++ != 0 && rigid != 0);
    }
    Extents const extents = root.extents("ID");
    Region const with_far_sides{cells_.from, plus(cells_.to, {1, 1, 1})};
    require(extents == extents_of(cells_, {6}) || extents == extents_of(with_far_sides, {6}), where_,
            ": /ID and /data disagree in size");
    nodes_ = region_of(extents, cells_.from);
    ids_ = root.read<std::int32_t>("ID").values;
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

}  // namespace

bool lay_voxel_file(VoxelFile const& file, Voxels& voxels) {
  return ImportedVoxels(file, voxels.lattice()).lay(voxels, file.average);
}

}  // namespace undertow::scene
