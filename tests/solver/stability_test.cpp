#include <algorithm>
#include <numbers>

#include "core/constants.hpp"
#include "tests/solver/problem.hpp"
#include "tests/support/catch.hpp"

using namespace undertow;
using namespace undertow::test;

TEST_CASE("100,000 steps at the stability limit stay bounded, with dispersion", "[solver]") {
  Scheme const scheme = GENERATE(Scheme::tm, Scheme::te, Scheme::em3d);
  int const order = GENERATE(2, 4, 6, 8);
  if (!is_built(scheme, order, Precision::float32)) return;
  constexpr int steps = 100'000;
  Case problem(scheme, order, true, steps, 1);
  Survey& survey = problem.survey;
  survey.time_step = stability_limit(survey.grid, 4);
  survey.relaxation_times = {5 * survey.time_step};
  add_absorbing_layers(survey.grid, survey.time_step, Case::layer, 4);

  // Half of the ground has no loss at all, and is at the limit.
  std::vector<float> const permittivity(survey.grid.cells(), 4),
      wavelets(problem.model[4].begin(), problem.model[4].end());
  std::vector<float> strength(permittivity.size()), traces(problem.samples());
  std::fill_n(strength.begin(), strength.size() / 2, 3);
  Solver<float>(Device::cpu, survey).forward({permittivity, {}, {}, strength, wavelets}, traces);

  auto const peak = [&](int first, int end) {
    float most = 0;
    for (std::size_t start = 0; start < traces.size(); start += steps) {
      for (int n = first; n < end; ++n)
        most = std::isnan(traces[start + n]) ? INFINITY : std::max(most, std::abs(traces[start + n]));
    }
    return most;
  };
  CAPTURE(name(scheme), order);
  CHECK(peak(steps / 2, steps) < peak(0, 200) / 100);
}

TEST_CASE("The default layer lets a wave that grazes it pass", "[solver]") {
  if (!is_built(Scheme::tm, 2, Precision::float32)) return;
  constexpr int steps = 700;
  constexpr double spacing = .01;
  double const wavelength = GENERATE(20, 60);  // in cells
  auto const trace = [&](int margin, int layer) {
    Survey survey;
    survey.grid = {Scheme::tm, 2, {{{60 + 2 * margin, spacing, {}, {}}, {}, {240 + 2 * margin, spacing, {}, {}}}}};
    survey.time_step = spacing / light_speed;  // half a cell in a step
    survey.steps = steps;
    add_absorbing_layers(survey.grid, survey.time_step, layer, 4);
    survey.sources = {{0, {{Field::e1, {margin + 20, 0, margin + 30}}}}};
    survey.receivers = {{0, {{Field::e1, {margin + 20, 0, margin + 210}}}}};
    std::vector<float> const permittivity(survey.grid.cells(), 4);
    std::vector<float> wavelet(steps), samples(steps);
    for (int n = 0; n < steps; ++n) {
      double const phase = std::pow(std::numbers::pi * (n / (2 * wavelength) - 1.2), 2);
      wavelet[n] = static_cast<float>((1 - 2 * phase) * std::exp(-phase));
    }
    Solver<float>(Device::cpu, survey).forward({.permittivity = permittivity, .wavelets = wavelet}, samples);
    return samples;
  };
  std::vector<float> const near = trace(0, 10), far = trace(160, 30);
  double error = 0, norm = 0;
  for (int n = 0; n < steps; ++n) error += std::pow(near[n] - far[n], 2), norm += std::pow(far[n], 2);
  CHECK(std::sqrt(error / norm) < .01);
}
