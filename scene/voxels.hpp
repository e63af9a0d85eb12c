// What the shapes of a scene leave in each cell, and what that makes of each field component.
//
// A cell holds the last stroke that painted it. An edge of E lies between four cells, and a face of H between two.
// It takes their mean, unless one of them is rigid or it carries a wire: then the last rigid stroke or wire that
// touched it has it alone. Conductors, anisotropic materials and shapes that ask for no averaging are rigid.
//
// Only the cells of Lattice::held() are kept, and only those can be asked for.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>
#include <vector>

#include "scene/lattice.hpp"

namespace undertow::scene {

/// Numbers the materials of a grid, from 0 for free space.
using MatterId = std::uint32_t;
using StrokeId = std::uint32_t;

/// The materials whose mean a component takes, in rising order.
using Blend = std::array<MatterId, 4>;

constexpr Blend pure(MatterId matter) { return {matter, matter, matter, matter}; }
constexpr bool is_pure(Blend const& blend) { return blend.front() == blend.back(); }

class Voxels {
 public:
  static constexpr MatterId vacuum = 0, conductor = 1;
  static constexpr StrokeId untouched = 0;
  static constexpr std::size_t bytes_per_cell = 2 * sizeof(StrokeId);

  /// One component that has a material of its own.
  struct Wire {
    Component component;
    std::size_t offset;
    std::uint32_t shape;
    MatterId matter;
  };

  /// With `average_all`, only conductors and anisotropic materials are rigid, as in the solver of an inversion.
  explicit Voxels(Lattice const& lattice, bool average_all = false);

  [[nodiscard]] Lattice const& lattice() const { return lattice_; }

  MatterId add_matter(Substance substance);

  /// A light copy of a material with other values, for arrays in which each cell may differ.
  MatterId add_variant(MatterId of, double permittivity, double conductivity);

  /// What follows covers all that came before.
  void begin_shape() { ++shape_; }
  StrokeId add_stroke(MatterId matter, bool average);
  StrokeId add_anisotropic_stroke(std::array<MatterId, 3> const& along);

  void fill(Region const& region, StrokeId stroke);

  /// Gives each cell of the region, that is held, its stroke_at(cell) unless that is `untouched`.
  /// Returns whether any was painted.
  bool paint(Region const& region, std::function<StrokeId(Cell const&)> const& stroke_at);

  void add_wire(Component component, Cell node, MatterId matter);

  /// Ends the painting.
  void finish();

  [[nodiscard]] std::size_t matter_count() const { return matters_.size(); }
  /// Beyond bytes_per_cell: arrays have a matter and a stroke for each cell.
  [[nodiscard]] std::size_t listed_bytes() const {
    return matters_.size() * sizeof(Matter) + strokes_.size() * sizeof(Stroke);
  }
  [[nodiscard]] Substance substance(MatterId matter) const;
  [[nodiscard]] Substance substance(Blend const& blend) const;
  [[nodiscard]] std::string const& name(MatterId matter) const { return substances_[matters_[matter].substance].name; }
  [[nodiscard]] bool is_magnetic() const { return magnetic_; }

  struct Census {
    std::vector<MatterId> matters;  ///< that some cell or wire still has
    std::size_t varied_cells = 0;   ///< in runs of 16 that are neither uniform nor the same as in the row before
  };
  [[nodiscard]] Census census() const;

  /// What the matters in use are, or are variants of, in all slabs together.
  [[nodiscard]] std::vector<Substance> substances_in_use() const;

  /// Whether the cells around a node are held.
  [[nodiscard]] bool knows(Cell const& node) const;

  /// What a cell is made of; for an anisotropic one, the mean of its axes.
  [[nodiscard]] MatterId matter(Cell const& cell) const { return stroke(lattice_.offset(cell)).body; }
  [[nodiscard]] double permittivity(Cell const& cell) const { return matters_[matter(cell)].permittivity; }
  [[nodiscard]] double conductivity(Cell const& cell) const { return matters_[matter(cell)].conductivity; }
  [[nodiscard]] double permeability(Cell const& cell) const;
  [[nodiscard]] bool is_rigid(Cell const& cell) const { return stroke(lattice_.offset(cell)).rigid; }

  /// Whether a wire runs here that no later shape has covered in this cell.
  [[nodiscard]] bool has_wire(Component component, Cell const& node, Cell const& cell) const;

  [[nodiscard]] Blend painted_blend(Component component, Cell const& node) const;

  /// The same, but that E along a wall of the domain is in a conductor.
  [[nodiscard]] Blend blend(Component component, Cell const& node) const;

  /// The ids of a component for a whole row, which starts at `first`: a material's own, or else id_of(blend, k).
  void resolve_row(Component component, Cell const& first, std::span<std::uint32_t> ids,
                   std::function<std::uint32_t(Blend const&, int)> const& id_of) const;

 private:
  struct Matter {
    double permittivity, conductivity;
    std::uint32_t substance;
  };

  struct Stroke {
    std::uint32_t shape;
    MatterId body;
    std::array<MatterId, 3> along;
    bool rigid;
  };

  using Offsets = std::array<std::size_t, 4>;

  /// Of the held cells, by their offset in the whole lattice.
  class Strokes {
   public:
    explicit Strokes(Lattice const& lattice);
    StrokeId& operator[](std::size_t offset) const { return strokes_[offset - first_]; }

   private:
    std::unique_ptr<StrokeId[], decltype(&std::free)> strokes_;
    std::size_t first_;
  };

  [[nodiscard]] Stroke const& stroke(std::size_t offset) const { return strokes_[cells_[offset]]; }
  [[nodiscard]] bool on_wall(Component component, Cell const& node) const;
  [[nodiscard]] Offsets neighbours(Component component, Cell const& node) const;
  [[nodiscard]] std::span<Wire const> wires(Component component, std::size_t offset, std::size_t count) const;
  [[nodiscard]] Blend resolve(int axis, Offsets const& around, Wire const* wire) const;
  void set(std::size_t offset, StrokeId stroke);

  Lattice lattice_;
  std::vector<Substance> substances_;
  std::vector<Matter> matters_;
  std::vector<Stroke> strokes_;
  std::vector<Wire> wires_;
  Strokes cells_;
  Strokes buried_;  ///< the last rigid stroke under a smooth one, which lives on in the edges of rigid neighbours
  std::uint32_t shape_ = 0;
  bool average_all_, magnetic_ = false, any_rigid_ = false;
};

}  // namespace undertow::scene
