// What a solver is asked to measure. All values are in SI units, along the axes of core/grid.hpp.
#pragma once

#include <array>
#include <vector>

#include "core/grid.hpp"

namespace undertow {

/// A share of one component in one cell.
struct Coupling {
  Field field = Field::e1;
  Cell cell{};
  double weight = 1;
};

/// A receiver records the weighted sum of its components. A source drives them with the same weights, so each is the
/// exact adjoint of the other. No component may lie in an absorbing layer.
struct Antenna {
  int shot = 0;
  std::vector<Coupling> couplings;
};

struct Survey {
  Grid grid;
  double time_step = 0;
  int steps = 0;
  std::vector<Antenna> sources, receivers;  ///< each in rising order of the shot
  std::vector<double> relaxation_times{};   ///< of the Debye poles, the same in every cell

  [[nodiscard]] int shots() const;
};

constexpr bool contains(Box const& box, Cell const& cell) {
  return cell[0] >= box.low[0] && cell[0] < box.high[0] && cell[1] >= box.low[1] && cell[1] < box.high[1] &&
         cell[2] >= box.low[2] && cell[2] < box.high[2];
}

/// The cells that have no edge and no face in an absorbing layer.
Box interior(Grid const& grid);

/// Whether a component lies in the grid, and in none of its absorbing layers.
bool is_clear(Grid const& grid, Coupling const& coupling);

/// A point dipole along a component, at a position in metres from the grid's corner. Between the places of that
/// component it is interpolated by a sinc in a Kaiser window (Hicks, 2002), to 0.2 % at 4 cells a wavelength.
Antenna dipole(Grid const& grid, int shot, Field field, std::array<double, 3> const& position);

/// The longest stable time step, where the product of relative permittivity and permeability is at least this.
double stability_limit(Grid const& grid, double least_permittivity = 1);

/// Turns the outer `cells` of each side into a CPML, tuned to ground of this relative permittivity and to the sources'
/// main frequency. With 0 for that, it is the frequency whose wavelength has 30 cells.
void add_absorbing_layers(Grid& grid, double time_step, int cells, double permittivity = 1, double frequency = 0);

/// The largest SolverOptions::sampling that loses nothing of signals below this frequency.
int nyquist_sampling(double time_step, double highest_frequency);

}  // namespace undertow
