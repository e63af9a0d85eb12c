#include "propagators/solver/survey.hpp"

#include <algorithm>
#include <cmath>

#include "core/constants.hpp"
#include "core/error.hpp"
#include "propagators/absorber.hpp"
#include "propagators/interpolation.hpp"
#include "propagators/kernels/scheme.hpp"

namespace undertow {

int Survey::shots() const {
  return 1 + std::max(sources.empty() ? 0 : sources.back().shot, receivers.empty() ? 0 : receivers.back().shot);
}

Box interior(Grid const& grid) {
  Box range;
  for (int axis = 0; axis < 3; ++axis) {
    Layers const &electric = grid.axes[axis].electric, &magnetic = grid.axes[axis].magnetic;
    range.low[axis] = std::max(electric.low.size(), magnetic.low.size());
    range.high[axis] =
        grid.axes[axis].cells - std::max(electric.high.empty() ? 0 : electric.high.size() + 1, magnetic.high.size());
  }
  return range;
}

bool is_clear(Grid const& grid, Coupling const& coupling) {
  for (int axis = 0; axis < 3; ++axis) {
    Axis const& along = grid.axes[axis];
    Layers const& layers = is_staggered(coupling.field, axis) ? along.magnetic : along.electric;
    int const i = coupling.cell[axis];
    if (i < std::ssize(layers.low) || i >= along.cells - std::ssize(layers.high)) return false;
  }
  return true;
}

Antenna dipole(Grid const& grid, int shot, Field field, std::array<double, 3> const& position) {
  std::array<std::vector<SincTerm>, 3> shares{{{{0, 1}}, {{0, 1}}, {{0, 1}}}};
  for (int axis = 0; axis < 3; ++axis) {
    if (!has_axis(grid.scheme, axis)) continue;
    double const cells = position[axis] / grid.axes[axis].spacing;
    require(cells >= 0 && cells <= grid.axes[axis].cells, "a dipole at ", position[axis], " m along axis ", axis,
            " is outside the grid, which is ", grid.axes[axis].cells * grid.axes[axis].spacing, " m long");
    shares[axis] = windowed_sinc(cells - (is_staggered(field, axis) ? .5 : 0));
  }
  Antenna antenna{shot, {}};
  for (SincTerm const& i : shares[0]) {
    for (SincTerm const& j : shares[1]) {
      for (SincTerm const& k : shares[2]) {
        antenna.couplings.push_back({field, {i.index, j.index, k.index}, i.weight * j.weight * k.weight});
      }
    }
  }
  return antenna;
}

double stability_limit(Grid const& grid, double least_permittivity) {
  require(is_order(grid.order), "the order is ", grid.order, "; it must be even, from 2 to ", 2 * widest_radius);
  double sum = 0;
  for (int axis = 0; axis < 3; ++axis) sum += has_axis(grid.scheme, axis) ? std::pow(grid.axes[axis].spacing, -2) : 0;
  double stiffness = 0;
  for (int j = 1; j <= grid.order / 2; ++j) stiffness += std::abs(difference_weight(grid.order / 2, j));
  return std::sqrt(least_permittivity) / (light_speed * stiffness * std::sqrt(sum));
}

void add_absorbing_layers(Grid& grid, double time_step, int cells, double permittivity, double frequency) {
  require(cells > 0 && time_step > 0 && permittivity > 0, "an absorbing layer needs cells, a time step and a ",
          "permittivity above 0, not ", cells, ", ", time_step, " and ", permittivity);
  require(frequency >= 0 && std::isfinite(frequency), "the frequency of an absorbing layer is ", frequency);
  constexpr double usual_cells = 30;  // in a wavelength
  double const index = std::sqrt(permittivity);
  for (int axis = 0; axis < 3; ++axis) {
    if (!has_axis(grid.scheme, axis)) continue;
    require(cells <= grid.axes[axis].cells / 2, "axis ", axis, " has ", grid.axes[axis].cells,
            " cells, too few for two absorbing layers of ", cells);
    double const spacing = grid.axes[axis].spacing;
    double const tuned = frequency > 0 ? frequency : light_speed / (index * usual_cells * spacing);
    for (bool const high : {false, true})
      add_layer(grid.axes[axis], high, cells, tuned_profile({tuned, tuned}, spacing, index), index, time_step);
  }
}

// A sum of products of two such signals is exact if it has more than two samples in the shortest period.
int nyquist_sampling(double time_step, double highest_frequency) {
  require(time_step > 0 && highest_frequency > 0, "the time step and the frequency must be above 0");
  return static_cast<int>(std::clamp(1 / (2 * highest_frequency * time_step), 1., 1e6));
}

}  // namespace undertow
