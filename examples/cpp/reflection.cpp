// Finds the depth of a layer from its echo. This program knows nothing of Kokkos.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numbers>
#include <undertow/solver.hpp>
#include <vector>

namespace {

constexpr int rows = 100, columns = 80, steps = 400;
constexpr double spacing = 0.01, frequency = 600e6, delay = 2.5e-9;

float ricker(double time) {
  double const phase = std::pow(std::numbers::pi * frequency * (time - delay), 2);
  return static_cast<float>((1 - 2 * phase) * std::exp(-phase));
}

}  // namespace

int main() try {
  undertow::Runtime const runtime;

  undertow::Survey survey;
  survey.grid.scheme = undertow::Scheme::tm;
  survey.grid.axes[0].cells = rows;
  survey.grid.axes[2].cells = columns;
  for (undertow::Axis& axis : survey.grid.axes) axis.spacing = spacing;
  survey.time_step = 0.9 * undertow::stability_limit(survey.grid, 4);
  survey.steps = steps;
  undertow::add_absorbing_layers(survey.grid, survey.time_step, 10, 4);
  survey.sources = {undertow::dipole(survey.grid, 0, undertow::Field::e1, {0.2, 0, 0.38})};
  survey.receivers = {undertow::dipole(survey.grid, 0, undertow::Field::e1, {0.2, 0, 0.42})};

  std::vector<float> permittivity(rows * columns, 4), wavelet(steps), direct(steps), trace(steps);
  for (int n = 0; n < steps; ++n) wavelet[n] = ricker((n + 0.5) * survey.time_step);

  undertow::Solver<float> solver(undertow::Device::cpu, survey);
  solver.forward({.permittivity = permittivity, .wavelets = wavelet}, direct);

  std::fill(permittivity.begin() + 70 * columns, permittivity.end(), 9);
  solver.forward({.permittivity = permittivity, .wavelets = wavelet}, trace);

  for (int n = 0; n < steps; ++n) trace[n] = std::abs(trace[n] - direct[n]);
  double const time = (std::ranges::max_element(trace) - trace.begin() + 1) * survey.time_step - delay;
  double const depth = time * 299792458 / std::sqrt(4) / 2;
  std::printf("The layer is 0.5 m below the antennas, and its echo says %.3f m\n", depth);
  return std::abs(depth - 0.5) < 0.02 ? 0 : 1;
} catch (std::exception const& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
