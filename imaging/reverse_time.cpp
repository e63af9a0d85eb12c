// Reverse-time migration of exploding reflectors (Baysal, Kosloff and Sherwood, 1983). The traces are played backwards
// into ground of half the velocity, and the field at time zero is the image.
#include <algorithm>
#include <cmath>

#include "core/constants.hpp"
#include "fft/host.hpp"
#include "imaging/migration_methods.hpp"
#include "imaging/signal.hpp"
#include "imaging/surface.hpp"
#include "propagators/interpolation.hpp"
#include "propagators/solver/solver.hpp"

namespace undertow::imaging {
namespace {

constexpr int layer = 12, margin = layer + 5;

double refractive_index(MigrationSettings const& settings, double along, double depth) {
  return settings.model ? settings.model->refractive_index(along, depth) : light_speed / settings.velocity;
}

/// Takes out the phase by which the surface has turned steep rays, on their way down and up.
void undo_surface(Radargram& profile, double velocity) {
  int const columns = static_cast<int>(profile.traces), rows = static_cast<int>(profile.samples);
  int const width = fft::good_size(columns + std::min(columns, 256)), height = fft::good_size(rows + rows / 4);
  fft::HostPlan<float> plan({.size = {width, height}, .input = {columns, rows}, .output = {columns, rows}});
  std::ranges::copy(profile.values, plan.input().begin());
  plan.forward();
  double const slope = velocity / 2 * height * profile.dt / (width * std::abs(profile.spacing().value_or(1)));
  std::size_t const bins = height / 2 + 1;
  for_each_on_host("undertow::imaging::undo_surface", width, [&](std::size_t column) {
    for (std::size_t bin = 1; bin < bins; ++bin) {
      auto const turn = surface_turn(slope * double(std::min(column, width - column)) / double(bin), velocity);
      plan.spectrum()[column * bins + bin] *= std::conj(turn * turn);
    }
  });
  plan.inverse();
  std::ranges::copy(plan.output(), profile.values.begin());
}

/// Axis 0 is the depth and axis 2 runs along the line. Order 8 needs three cells in the shortest wavelength.
Survey lay_out(Radargram const& profile, MigrationSettings const& settings, Section const& section) {
  double const slowest = settings.model ? light_speed / std::sqrt(std::ranges::max(settings.model->permittivity.values))
                                        : settings.velocity;
  double const cell = slowest * profile.dt * migration_samples_in_period / 16;
  double const rows = std::ceil(static_cast<double>(section.rows) * section.dz / cell) + 2 * margin;
  double const columns = std::ceil(std::abs(profile.positions.back() - profile.positions[0]) / cell) + 2 * margin;
  require_room(rows, 16 * columns);
  Survey survey{{Scheme::tm, 8, {{{int(rows), cell, {}, {}}, {}, {int(columns), cell, {}, {}}}}}, 0, 0, {}, {}};
  // Half a sample keeps the error of the time step under 0.3 % in the pulse's band.
  double const fastest_index = 2 * (settings.model ? std::sqrt(std::ranges::min(settings.model->permittivity.values))
                                                   : light_speed / settings.velocity);
  survey.time_step = std::min(profile.dt / 2, .99 * stability_limit(survey.grid, fastest_index * fastest_index));
  double const duration = static_cast<double>(profile.samples) * profile.dt - section.pulse_time;
  survey.steps = std::max(1, static_cast<int>(duration / survey.time_step));
  add_absorbing_layers(survey.grid, survey.time_step, layer, std::pow(2 * light_speed / section.velocity, 2));
  return survey;
}

/// A sheet of magnetic current gives the same electric field at every angle.
std::vector<float> add_sources(Survey& survey, Radargram const& profile, MigrationSettings const& settings,
                               Section const& section) {
  double const start = margin * survey.grid.axes[0].spacing;
  auto const strength = static_cast<float>(-2 * std::abs(profile.spacing().value_or(1)));
  require_room(static_cast<double>(profile.traces), 20. * survey.steps);
  std::vector<float> wavelets;
  for (std::size_t n = 0; n < profile.traces; ++n) {
    double const along = std::abs(profile.positions[n] - profile.positions[0]), depth = section.surface[n];
    survey.sources.push_back(dipole(survey.grid, 0, Field::h2, {start + depth, 0, start + along}));
    double const across = profile.separation.value_or(0) * refractive_index(settings, along, depth) / light_speed;
    for (int step = 0; step < survey.steps; ++step) {
      double const time = section.pulse_time + std::hypot((survey.steps - step) * survey.time_step, across);
      wavelets.push_back(strength * interpolate(profile.trace(n), static_cast<float>(time / profile.dt)));
    }
  }
  return wavelets;
}

void sample_field(std::vector<float> const& field, Grid const& grid, Section& section) {
  std::size_t const width = grid.axes[2].cells;
  double const cell = grid.axes[0].spacing;
  std::vector<std::vector<SincTerm>> rows;
  for (std::size_t row = 0; row < section.rows; ++row) {
    rows.push_back(undertow::windowed_sinc(margin + static_cast<double>(row) * section.dz / cell));
  }
  for_each_on_host("undertow::imaging::sample_field", section.positions.size(), [&](std::size_t n) {
    std::vector<double> column(grid.axes[0].cells);
    double const along = std::abs(section.positions[n] - section.positions[0]);
    for (auto const [k, weight] : undertow::windowed_sinc(margin + along / cell)) {
      for (std::size_t i = 0; i < column.size(); ++i) column[i] += weight * field[i * width + k];
    }
    for (std::size_t row = 0; row < section.rows; ++row) {
      for (auto const [i, weight] : rows[row]) section.values[n * section.rows + row] += float(weight * column[i]);
    }
  });
}

}  // namespace

void migrate_reverse_time(Radargram profile, MigrationSettings const& settings, Section& section) {
  if (settings.acquisition.ground_coupled) undo_surface(profile, settings.velocity);
  Survey survey = lay_out(profile, settings, section);
  std::vector<float> const wavelets = add_sources(survey, profile, settings, section);

  // With permittivity and permeability equal, the model bends waves but hardly reflects them.
  Grid const& grid = survey.grid;
  std::vector<float> indices, field(grid.cells());
  auto const centre = [&](int cell) { return (cell + .5 - margin) * grid.axes[0].spacing; };
  for (int i = 0; i < grid.axes[0].cells; ++i) {
    for (int k = 0; k < grid.axes[2].cells; ++k)
      indices.push_back(float(2 * refractive_index(settings, centre(k), centre(i))));
  }
  Solver<float> solver(settings.device, survey);
  solver.start({.permittivity = indices, .permeability = indices, .wavelets = wavelets}, 0);
  solver.step(survey.steps);
  solver.read(Field::e1, field);
  sample_field(field, grid, section);
}

}  // namespace undertow::imaging
