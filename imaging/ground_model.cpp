#include "imaging/ground_model.hpp"

#include <algorithm>
#include <cmath>

#include "core/constants.hpp"
#include "core/error.hpp"
#include "imaging/signal.hpp"

namespace undertow::imaging {
namespace {

std::size_t nearest(double place, std::size_t count) {
  return static_cast<std::size_t>(std::clamp(place, 0., static_cast<double>(count - 1)));
}

}  // namespace

double GroundModel::refractive_index(double along, double depth) const {
  Extents const& size = permittivity.extents;
  return std::sqrt(permittivity.values[nearest(along / cell, size[0]) * size[1] + nearest(depth / cell, size[1])]);
}

double settle_model(GroundModel& model, Radargram const& profile) {
  Array<double>& cells = model.permittivity;
  require(cells.extents.size() == 2 && !cells.values.empty(), "the model must have two axes, position and depth");
  require(model.cell > 0 && std::isfinite(model.cell), "the model's cells are ", model.cell, " m");
  for (double const value : cells.values) {
    require(value >= 1 && value <= 900, "the model holds a permittivity of ", value, "; it must be from 1 to 900");
  }
  std::size_t const rows = cells.extents[1];
  double const spacing = std::abs(profile.spacing().value_or(1));
  double const datum = profile.elevations.empty() ? 0 : std::ranges::max(profile.elevations);
  std::vector<float> velocities;
  for (std::size_t column = 0; column < cells.extents[0]; ++column) {
    std::size_t const trace = nearest((static_cast<double>(column) + .5) * model.cell / spacing + .5, profile.traces);
    double const surface = profile.elevations.empty() ? 0 : datum - profile.elevations[trace];
    double* const top = &cells.values[column * rows];
    std::size_t const ground = nearest(std::ceil(surface / model.cell), rows);
    std::fill_n(top, ground, top[ground]);
    velocities.push_back(static_cast<float>(light_speed / std::sqrt(top[0])));
  }
  return median(velocities);
}

double mean_velocity(GroundModel const& model, Radargram const& profile) {
  double deepest = 0;
  for (std::size_t column = 0; column < model.permittivity.extents[0]; ++column) {
    double const along = (static_cast<double>(column) + .5) * model.cell;
    double depth = 0;
    for (std::size_t n = 0; n < profile.samples; ++n)
      depth += light_speed / model.refractive_index(along, depth) * profile.dt / 2;
    deepest = std::max(deepest, depth);
  }
  return 2 * deepest / (static_cast<double>(profile.samples) * profile.dt);
}

}  // namespace undertow::imaging
