// What an inversion takes from its job's scene. Arrays of cells are laid out as Lattice::own_offset says: of
// several slabs, each has only its own.
#pragma once

#include "core/ranks.hpp"
#include "scene/model.hpp"

namespace undertow::imaging {

/// The two properties that may change.
struct Earth {
  std::vector<double> permittivity, conductivity;

  [[nodiscard]] bool is_air(std::size_t cell) const { return permittivity[cell] == 1 && conductivity[cell] == 0; }
};

/// The job's wavelets, as dipole moments.
struct Pulse {
  std::vector<double> wavelets;              ///< [source][step]
  std::vector<std::array<double, 2>> spans;  ///< when each begins and ends, in seconds
  double onset = 0, end = 0;                 ///< of all together
  double frequency = 0, highest_frequency = 0;
};

struct Setting {
  /// Refuses a scene that cannot be inverted, a start outside the bounds, and a time step that they make unstable.
  explicit Setting(scene::Model const& built, Ranks const& sharing = Ranks::alone());

  [[nodiscard]] std::size_t cells() const { return free.size(); }
  [[nodiscard]] int steps() const { return lattice.samples - 1; }

  /// Over the free cells of all slabs.
  [[nodiscard]] double mean(std::vector<double> const& values) const;
  [[nodiscard]] double velocity(Earth const& earth) const;

  Ranks const& ranks;  ///< share the shots; each does all the rest, and comes to the same numbers
  Ranks const& slabs;
  scene::Model const& model;
  scene::Lattice const& lattice;
  scene::InversionPlan const& plan;
  Grid grid;
  Pulse pulse;

  Earth start;
  std::vector<double> permeability, debye_strength, relaxation_times;  ///< held fixed; empty where there are none
  std::array<double, 2> permittivity_bounds, conductivity_bounds;
  std::vector<bool> held;  ///< air, and what the plan fixes
  std::vector<bool> free;  ///< neither held nor in the PML
};

}  // namespace undertow::imaging
