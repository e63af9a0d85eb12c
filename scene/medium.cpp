#include "scene/medium.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "scene/antennas.hpp"

namespace undertow::scene {

LoadedModel::LoadedModel(Model const& model, int trace) : model_(&model) {
  for (std::size_t n = 0; n < model.scene.sources.size(); ++n) {
    Source const& source = model.scene.sources[n];
    if (!source.is_port() || is_switched(source, model.lattice())) continue;
    for (Tap const& tap :
         taps(model.lattice(), source.component(), source_site(model.scene, model.lattice(), n, trace))) {
      ports_.insert_or_assign({tap.component, tap.node},
                              with_port(substance(tap.component, tap.node), source, model.lattice()));
    }
  }
}

Substance LoadedModel::substance(Component component, Cell const& node) const {
  if (!model_->voxels.knows(node)) return model_->voxels.substance(Voxels::vacuum);
  auto const port = ports_.find({component, node});
  return port != ports_.end() ? port->second : model_->voxels.substance(model_->voxels.blend(component, node));
}

Medium::Palette::Palette(Voxels const& voxels)
    : voxels_(voxels), slots_(std::bit_ceil(std::min<std::size_t>(256 * voxels.matter_count(), 1 << 16))) {}

std::optional<std::size_t> Medium::Palette::slot_of(Blend const& blend) {
  constexpr std::size_t most_probes = 8;
  if (blend.back() > std::numeric_limits<std::uint16_t>::max()) return std::nullopt;
  std::uint64_t key = 0;
  for (MatterId const matter : blend) key = key << 16 | matter;
  for (std::size_t probe = 0; probe < most_probes; ++probe) {
    std::size_t const slot = ((key * 0x9e3779b97f4a7c15 >> 48) + probe) & (slots_.size() - 1);
    std::uint64_t held = slots_[slot];
    if (held == 0 && slots_[slot].compare_exchange_strong(held, key)) return slot;
    if (held == key) return slot;
  }
  return std::nullopt;
}

void Medium::Palette::row(Component component, Cell const& first, std::span<std::uint32_t> ids) {
  if (!is_electric(component) && !voxels_.is_magnetic()) return std::fill(ids.begin(), ids.end(), Voxels::vacuum);
  Lattice const& lattice = voxels_.lattice();
  std::size_t const place = slots_.size() + lattice.offset(first) - lattice.offset(lattice.held().from);
  voxels_.resolve_row(component, first, ids, [&](Blend const& blend, int k) {
    return static_cast<std::uint32_t>(voxels_.matter_count() + slot_of(blend).value_or(place + k));
  });
}

Substance Medium::Palette::substance(Component component, std::uint32_t id) const {
  if (id < voxels_.matter_count()) return voxels_.substance(id);
  std::size_t const slot = id - voxels_.matter_count();
  if (slot >= slots_.size()) {
    Lattice const& lattice = voxels_.lattice();
    Cell const node = lattice.cell_at(slot - slots_.size() + lattice.offset(lattice.held().from));
    return voxels_.substance(voxels_.blend(component, node));
  }
  Blend blend{};
  for (int n = 0; n < 4; ++n) blend[n] = static_cast<std::uint16_t>(slots_[slot] >> 16 * (3 - n));
  return voxels_.substance(blend);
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
