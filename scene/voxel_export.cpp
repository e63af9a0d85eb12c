// Writes a part of a model as gprMax geometry objects.
#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <map>
#include <ostream>

#include "core/error.hpp"
#include "core/runtime.hpp"
#include "scene/gprmax.hpp"
#include "scene/voxel_file.hpp"
#include "scene/voxel_layout.hpp"
#include "storage/formats/files.hpp"
#include "storage/formats/hdf5.hpp"

namespace undertow::scene {
namespace {

using namespace voxel_layout;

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

void write_voxel_file(Voxels const& voxels, Region const& region, std::string const& title, std::string const& job,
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
  data.reserve(region.count());
  region.for_each(
      [&](Cell const& cell) { data.push_back(static_cast<std::int16_t>(list.number(pure(voxels.matter(cell))))); });
  require(list.materials().size() <= std::numeric_limits<std::int16_t>::max(), file.string(), ": the region has ",
          list.materials().size(), " materials, and the format holds 32767");
  std::vector<std::uint32_t> ids;
  ids.reserve(6 * nodes.count());
  for (int component = 0; component < 6; ++component) {
    nodes.for_each([&](Cell const& node) {
      ids.push_back(list.number(voxels.painted_blend(static_cast<Component>(component), stored(node))));
    });
  }
  auto const flags = [&](std::span<Side const> some) {
    std::vector<std::int8_t> kept(some.size() * region.count());
    for_each_on_host("undertow::scene::export", some.size(), [&](std::size_t n) {
      std::int8_t* flag = &kept[n * region.count()];
      region.for_each([&](Cell const& cell) {
        *flag++ = static_cast<std::int8_t>(
            voxels.is_rigid(cell) || voxels.has_wire(some[n].component, stored(plus(cell, some[n].offset)), cell));
      });
    });
    return kept;
  };

  hdf5::Group::write_file(file, "voxels", 1, [&](hdf5::Group& root) {
    root.set_text("Title", title);
    root.set_numbers("dx_dy_dz", lattice.spacing);
    root.set_text("undertow_job", job);
    root.set_integers("first_cell", region.from);
    root.write("data", extents_of(region), data);
    root.write("rigidE", extents_of(region, {edges_of_a_cell}), flags(std::span(sides).first(edges_of_a_cell)));
    root.write("rigidH", extents_of(region, {sides.size() - edges_of_a_cell}),
               flags(std::span(sides).subspan(edges_of_a_cell)));
    root.write("ID", extents_of(nodes, {6}), ids);
    root.flush();  // so that a full disk replaces neither file
    write_file(materials_file, [&](std::ostream& text) { text << gprmax::materials_text(list.materials()); });
  });
}

}  // namespace undertow::scene
