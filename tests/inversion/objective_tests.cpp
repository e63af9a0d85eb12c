#include <cmath>
#include <random>

#include "imaging/inversion/eikonal.hpp"
#include "imaging/inversion/vector_algebra.hpp"
#include "imaging/inversion/waveform_objective.hpp"
#include "tests/inversion/jobs.hpp"

namespace undertow::test {
namespace {

using namespace imaging;
using Values = std::vector<double>;

Values random_values(std::size_t count, double size, int seed) {
  std::mt19937 random(seed);
  Values values(count);
  for (double& value : values) value = std::uniform_real_distribution(-size, size)(random);
  return values;
}

Values moved(Values x, double length, Values const& direction) {
  combine(length, direction, 1, x);
  return x;
}

/// The objective in double precision, with a mute, a band and balanced traces.
struct Problem {
  Problem(scene::MisfitKind kind, std::string const& members)
      : model(Jobs().build({R"({"precision": "double"})", plan(members)})),
        setting(model),
        observations(observe(setting, Device::cpu)),
        unknowns(setting, setting.start, setting.plan.permittivity, setting.plan.conductivity),
        misfit(observations, {kind, {{40e6, 90e6}}, {{}, 1e8, 5e-9, 18e-9}, true}, setting.pulse,
               model.lattice().time_step),
        modeller(make_modeller(setting, observations, Device::cpu, {.gradient_in_layers = false})),
        objective(unknowns, *modeller, misfit, 0.2, 300) {
    modeller->set_wavelets(setting.pulse.wavelets);
  }

  scene::Model model;
  Setting setting;
  Observations observations;
  Unknowns unknowns;
  DataMisfit misfit;
  std::unique_ptr<Modeller> modeller;
  WaveformObjective objective;
};

auto const misfits = {scene::MisfitKind::least_squares, scene::MisfitKind::correlation, scene::MisfitKind::envelope};

TEST_CASE("every misfit, with penalties and damping, passes a Taylor test") {
  for (scene::MisfitKind const kind : misfits) {
    Problem problem(kind, R"("permittivity": {"smoothness": 0.3}, "conductivity": {"total_variation": 0.1})");
    Values const direction = random_values(problem.unknowns.size(), 1, 2);
    Search at = begin_search(problem.objective, random_values(direction.size(), 0.01, 1));
    double const undamped = at.value;
    auto const remainder = [&](double h) {
      return begin_search(problem.objective, moved(at.x, h, direction)).value - at.value -
             h * dot(at.gradient, direction);
    };
    problem.objective.damped(at, [&] {
      CHECK(at.value > 1.01 * undamped);
      CHECK(remainder(2e-6) / remainder(1e-6) == Approx(4).margin(.01));
      return false;
    });
    CHECK(at.value == Approx(undamped));
  }
}

TEST_CASE("at the true model the gradient is zero, and the curvature is its slope") {
  for (scene::MisfitKind const kind : misfits) {
    Problem problem(kind, R"("synthetic": {"shapes": []}, "permittivity": {"smoothness": 1e-5})");
    Values const direction = random_values(problem.unknowns.size(), 1, 2);
    Search const at = begin_search(problem.objective, Values(direction.size()));
    Values product(direction.size());
    problem.objective.curvature(at.x, direction, product);
    // Observed traces are kept in single precision.
    CHECK(at.value < 1e-13);
    CHECK(largest_magnitude(at.gradient) < 1e-5 * largest_magnitude(product));
    Values const slope = moved(begin_search(problem.objective, moved(at.x, 1e-5, direction)).gradient, -1, at.gradient);
    CHECK(largest_magnitude(moved(product, -1e5, slope)) < 1e-3 * largest_magnitude(product));
  }
}

TEST_CASE("sampling at the Nyquist rate keeps the gradient of noisy data") {
  Problem problem(scene::MisfitKind::least_squares, R"("synthetic": {"noise": 0.2})");
  Setting const& setting = problem.setting;
  int const sampling = nyquist_sampling(setting.lattice.time_step, (setting.pulse.highest_frequency + 2 * 90e6) / 2);
  REQUIRE(sampling == 7);
  auto const sampled = make_modeller(setting, problem.observations, Device::cpu, {.sampling = sampling});
  sampled->set_wavelets(setting.pulse.wavelets);
  Values const exact = problem.modeller->gradient(setting.start, problem.misfit, nullptr).permittivity;
  Values const error = moved(sampled->gradient(setting.start, problem.misfit, nullptr).permittivity, -1, exact);
  CHECK(std::sqrt(dot(error, error) / dot(exact, exact)) < 3e-3);  // the pulse is cut off at 1e-2 of its spectrum
}

TEST_CASE("the preconditioner is symmetric, and no step leaves the bounds") {
  Problem problem(scene::MisfitKind::least_squares, R"("conductivity": {"scale": 0.3})");
  Values const a = random_values(problem.unknowns.size(), 1e6, 1), b = random_values(a.size(), 1, 2);
  Values const factors = random_values(problem.setting.cells(), 1, 3);
  problem.objective.factors = factors;
  Values smooth_a = a, smooth_b = b;
  problem.objective.precondition(smooth_a);
  problem.objective.precondition(smooth_b);
  CHECK(dot(smooth_a, b) == Approx(dot(a, smooth_b)).epsilon(1e-12));

  Earth const wild = problem.unknowns.earth(a);
  CHECK(std::ranges::min(wild.permittivity) == 4);
  CHECK(std::ranges::max(wild.permittivity) == 20);
  CHECK(std::ranges::min(wild.conductivity) == 0);
  CHECK(std::isfinite(begin_search(problem.objective, a).value));
}

TEST_CASE("traveltimes follow a head wave, and have exact derivatives") {
  Grid grid{Scheme::tm, 2, {{{60, .05, {}, {}}, {}, {200, .05, {}, {}}}}};
  Values slowness(grid.cells(), 2);
  std::fill_n(slowness.begin(), 20 * 200, 1);
  Traveltimes::Position const source{2, 0, 1};
  std::vector<Traveltimes::Position> const receivers{{2.5, 0, 2}, {2, 0, 9}};
  Traveltimes const times(grid, slowness, source, receivers);
  CHECK(times.at(receivers[0]) == Approx(2 * std::hypot(.5, 1)).epsilon(.02));
  CHECK(times.at(receivers[1]) == Approx(8 + 2 * std::sqrt(3)).epsilon(.02));

  slowness = moved(slowness, 1, random_values(slowness.size(), .1, 1));
  Values const direction = random_values(slowness.size(), 1, 2), weights{3, -1};
  Values gradient(slowness.size());
  Traveltimes(grid, slowness, source, receivers).add_gradient(receivers, weights, gradient);
  auto const sum_at = [&](double h) {
    Traveltimes const other(grid, moved(slowness, h, direction), source, receivers);
    return 3 * other.at(receivers[0]) - other.at(receivers[1]);
  };
  CHECK((sum_at(1e-7) - sum_at(-1e-7)) / 2e-7 == Approx(dot(gradient, direction)).epsilon(1e-5));
}

}  // namespace
}  // namespace undertow::test
