#include "scene/medium.hpp"

#include <algorithm>

#include "scene/antennas.hpp"

namespace undertow::scene {

LoadedModel::LoadedModel(Model const& model, int trace) : model_(&model) {
  for (std::size_t n = 0; n < model.scene.sources.size(); ++n) {
    Source const& source = model.scene.sources[n];
    if (!source.is_port()) continue;
    for (Tap const& tap :
         taps(model.lattice(), source.component(), source_site(model.scene, model.lattice(), n, trace))) {
      ports_.insert_or_assign({tap.component, tap.node},
                              with_port(substance(tap.component, tap.node), source, model.lattice()));
    }
  }
}

Substance LoadedModel::substance(Component component, Cell const& node) const {
  auto const port = ports_.find({component, node});
  return port != ports_.end() ? port->second : model_->voxels.substance(model_->voxels.blend(component, node));
}

std::uint32_t Medium::Palette::intern(Blend const& blend) {
  std::scoped_lock const lock(mutex_);
  auto const [entry, is_new] = ids_.try_emplace(blend, voxels_.matter_count() + blends_.size());
  if (is_new) blends_.push_back(blend);
  return entry->second;
}

void Medium::Palette::row(Component component, Cell const& first, std::span<std::uint32_t> ids) {
  if (!is_electric(component) && !voxels_.is_magnetic()) return std::fill(ids.begin(), ids.end(), Voxels::vacuum);
  std::size_t const place = voxels_.matter_count() + voxels_.lattice().offset(first);
  Blend last = pure(Voxels::vacuum);
  std::uint32_t last_id = Voxels::vacuum;
  voxels_.resolve_row(component, first, ids, [&](Blend const& blend, int k) {
    if (by_place()) return static_cast<std::uint32_t>(place + k);
    if (blend != last) last_id = intern(last = blend);
    return last_id;
  });
}

Substance Medium::Palette::substance(Component component, std::uint32_t id) const {
  if (id < voxels_.matter_count()) return voxels_.substance(id);
  std::size_t const rest = id - voxels_.matter_count();
  return voxels_.substance(by_place() ? voxels_.blend(component, voxels_.lattice().cell_at(rest)) : blends_[rest]);
}

Medium::Medium(std::span<LoadedModel const> media) : media_(media), lattice_(media.front().model().lattice()) {
  Model const* last = nullptr;
  for (LoadedModel const& medium : media) {
    if (&medium.model() != last) palettes_.emplace_back(medium.model().voxels);
    last = &medium.model();
    palette_of_.push_back(palettes_.size() - 1);
    first_port_of_.push_back(ports_.size());
    for (auto const& port : medium.ports()) ports_.push_back(&port.second);
  }
}

MaterialMap Medium::map() {
  return {static_cast<int>(media_.size()), std::bind_front(&Medium::row, this),
          std::bind_front(&Medium::material, this)};
}

// The ports come first; the ids of the palettes follow, interleaved.
void Medium::row(int medium, Field field, int i, int j, std::span<std::uint32_t> ids) {
  Component const component = lattice_.component(field);
  std::uint32_t const palette = palette_of_[medium], palettes = palettes_.size(), ports = ports_.size();
  palettes_[palette].row(component, lattice_.model_cell({i, j, 0}), ids);
  if (palettes == 1 && ports == 0) return;
  for (std::uint32_t& id : ids) id = ports + id * palettes + palette;
  std::uint32_t port = first_port_of_[medium];
  for (auto const& [place, substance] : media_[medium].ports()) {
    Cell const cell = lattice_.engine_cell(place.second);
    if (place.first == component && cell[0] == i && cell[1] == j) ids[cell[2]] = port;
    ++port;
  }
}

Material Medium::material(Field field, std::uint32_t id) const {
  std::size_t const rest = id - ports_.size();
  Substance const substance = id < ports_.size() ? *ports_[id]
                                                 : palettes_[rest % palettes_.size()].substance(
                                                       lattice_.component(field), rest / palettes_.size());
  return (undertow::is_electric(field) ? electric_update : magnetic_update)(substance, lattice_.time_step);
}

}  // namespace undertow::scene
