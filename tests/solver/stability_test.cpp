#include <algorithm>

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
