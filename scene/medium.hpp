// Voxels as the engine reads them.
#pragma once

#include <atomic>
#include <map>

#include "scene/model.hpp"

namespace undertow::scene {

/// The ground of one trace, with the edges that its voltage sources and transmission lines change.
class LoadedModel {
 public:
  using Ports = std::map<std::pair<Component, Cell>, Substance>;

  LoadedModel(Model const& model, int trace);

  [[nodiscard]] Model const& model() const { return *model_; }
  [[nodiscard]] Ports const& ports() const { return ports_; }

  /// Beyond what a slab knows it is free space, where the engine takes nothing from this rank.
  [[nodiscard]] Substance substance(Component component, Cell const& node) const;

 private:
  Model const* model_;
  Ports ports_;
};

/// Gives an id to everything that the components of some media are made of. The models share a lattice.
class Medium {
 public:
  explicit Medium(std::span<LoadedModel const> media);

  /// Its callbacks refer to this object.
  MaterialMap map();

 private:
  /// The ids of one model: its materials, then the slots of a table of their blends, then places in the grid for the
  /// blends that find no slot.
  class Palette {
   public:
    explicit Palette(Voxels const& voxels);
    void row(Component component, Cell const& first, std::span<std::uint32_t> ids);
    [[nodiscard]] Substance substance(Component component, std::uint32_t id) const;

   private:
    std::optional<std::size_t> slot_of(Blend const& blend);

    Voxels const& voxels_;
    std::vector<std::atomic<std::uint64_t>> slots_;  ///< four materials of 16 bits each, or 0 if free
  };

  void row(int medium, Field field, int i, int j, std::span<std::uint32_t> ids);
  [[nodiscard]] Material material(Field field, std::uint32_t id) const;

  std::span<LoadedModel const> media_;
  Lattice const& lattice_;
  std::vector<Palette> palettes_;
  std::vector<std::uint32_t> palette_of_, first_port_of_;
  std::vector<Substance const*> ports_;
};

}  // namespace undertow::scene
