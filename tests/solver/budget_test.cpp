#include <cstdlib>
#include <map>

#include "propagators/solver/reversal.hpp"
#include "tests/solver/problem.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/runtime.hpp"

using namespace undertow;
using namespace undertow::test;

namespace {

struct Outcome {
  Arrays<double> result;
  SolverPlan plan;
};

Outcome differentiate(Case problem, Device device, SolverOptions const& options, bool hessian = false) {
  Solver<double> solver(device, problem.survey, options);
  LeastSquares<double> squares(Values(problem.samples()), problem.survey.steps);
  Outcome outcome{problem.model, {}};
  Arrays<double> const direction = problem.direction();
  std::size_t const peak = peak_bytes_during([&] {
    hessian ? solver.hessian_product(problem.model.in(), direction.in(), squares.misfit(), outcome.result.out())
            : solver.gradient(problem.model.in(), squares.misfit(), outcome.result.out());
  });
  outcome.plan = solver.plan();
  CHECK(peak <= outcome.plan.bytes);
  CHECK(peak > outcome.plan.bytes * 9 / 10);
  if (options.memory_budget > 0) CHECK(outcome.plan.bytes <= options.memory_budget);
  return outcome;
}

/// The largest budget that leads to at least this many segments.
std::size_t budget_for(int segments, Case const& problem, Device device, SolverOptions options, bool hessian) {
  auto const segments_within = [&](std::size_t budget) {
    options.memory_budget = budget;
    options.progress = [](double) { throw std::runtime_error("planned"); };
    Solver<double> solver(device, problem.survey, options);
    LeastSquares<double> squares(Values(problem.samples()), problem.survey.steps);
    Arrays<double> result = problem.model;
    try {
      hessian ? solver.hessian_product(problem.model.in(), problem.model.in(), squares.misfit(), result.out())
              : solver.gradient(problem.model.in(), squares.misfit(), result.out());
    } catch (Error const&) {
      return std::numeric_limits<int>::max();
    } catch (std::runtime_error const&) {
      return solver.plan().segments;
    }
    return 0;
  };
  std::size_t low = 1, high = std::size_t{1} << 30;
  while (high - low > 4096) {
    std::size_t const middle = (low + high) / 2;
    (segments_within(middle) >= segments ? low : high) = middle;
  }
  return low;
}

}  // namespace

TEST_CASE("The gradient is the same in 1, 2, 7 and more segments of 301 steps", "[solver]") {
  auto const [scheme, sampling, hessian] =
      GENERATE(std::tuple(Scheme::tm, 1, false), std::tuple(Scheme::te, 1, true), std::tuple(Scheme::em3d, 1, false),
               std::tuple(Scheme::te, 3, false));
  if (!is_built(scheme, 2, Precision::float64)) return;
  for (Device const device : devices()) {
    Case const problem(scheme, 2, scheme == Scheme::tm, 301, 1);
    Outcome const whole = differentiate(problem, device, {.sampling = sampling}, hessian);
    REQUIRE(whole.plan.segments == 1);
    for (int const segments : {2, 7, 60}) {
      INFO(name(scheme) << " on " << name(device) << " in " << segments << " segments");
      std::size_t const budget = budget_for(segments, problem, device, {.sampling = sampling}, hessian);
      Outcome const cut = differentiate(problem, device, {budget, sampling}, hessian);
      CHECK((segments == 60 ? cut.plan.recomputed_steps > 301 : cut.plan.segments == segments));
      for (int kind = 0; kind < kind_count; ++kind) {
        // A GPU's two schedules round differently.
        if (device == Device::cpu) CHECK(cut.result[kind] == whole.result[kind]);
        if (!whole.result[kind].empty()) CHECK(difference(cut.result[kind], whole.result[kind]) < 1e-13);
      }
    }
  }
}

TEST_CASE("A forward run leaves a gradient's arrays, if the budget has room for both", "[solver]") {
  if (!is_built(Scheme::te, 2, Precision::float64)) return;
  for (Device const device : devices()) {
    Case problem(Scheme::te, 2);
    Values weights = problem.uniform(problem.samples(), -1, 1), traces = weights;
    Arrays<double> gradient = problem.model;
    std::size_t budget = 0;
    for (bool const has_room : {true, false}) {
      Solver<double> solver(device, problem.survey, {budget});
      auto const adjoint = [&] { solver.adjoint(problem.model.in(), weights, gradient.out()); };
      adjoint();
      budget = solver.plan().bytes;
      solver.forward(problem.model.in(), traces);
      CHECK((peak_bytes_during(adjoint) < budget / 10) == has_room);
    }
  }
}

TEST_CASE("The gradient does not depend on the shots in flight", "[solver]") {
  if (!is_built(Scheme::te, 2, Precision::float64)) return;
  for (Device const device : devices()) {
    Case const problem(Scheme::te, 2, false, 61, 7);
    Outcome const wide = differentiate(problem, device, {});
    REQUIRE(wide.plan.shots_in_flight == 7);
    for (int const share : {80, 20}) {
      Outcome const narrow = differentiate(problem, device, {wide.plan.bytes * share / 100});
      CHECK(narrow.plan.shots_in_flight < 7);
      CHECK(narrow.result == wide.result);
    }
    CHECK_THROWS_WITH(differentiate(problem, device, {1000}), mentions("one shot needs"));
  }
}

TEST_CASE("On a grid of many pieces, derivatives keep their bits when quiet cells are skipped, and in any budget",
          "[solver]") {
  auto const [scheme, order, plain, sampling] =
      GENERATE(std::tuple(Scheme::tm, 2, true, 1), std::tuple(Scheme::te, 4, false, 1),
               std::tuple(Scheme::te, 2, true, 3), std::tuple(Scheme::em3d, 2, false, 1));
  if (!is_built(scheme, order, Precision::float64)) return;
  bool const is_3d = scheme == Scheme::em3d;
  Case problem(scheme, order, plain, 45, 1, is_3d ? Cell{44, 36, 24} : Cell{120, 1, 500});
  // The antennas are close together, so that much of the grid stays quiet.
  int const side = is_3d ? 6 : 12;
  auto const gather = [&](std::vector<Antenna>& antennas, int shift) {
    for (Antenna& antenna : antennas) {
      for (Coupling& coupling : antenna.couplings) {
        for (int axis = 0; axis < 3; ++axis) {
          int const cells = problem.survey.grid.axes[axis].cells;
          if (cells > 1) coupling.cell[axis] = (axis == 0 ? cells / 2 - side / 2 : 5) + coupling.cell[axis] % 3 + shift;
        }
      }
    }
  };
  gather(problem.survey.sources, 0);
  gather(problem.survey.receivers, side);

  for (Device const device : devices()) {
    CAPTURE(name(scheme), name(device));
    auto const agree = [&](Outcome const& one, Outcome const& other) {
      for (int kind = 0; kind < kind_count; ++kind) {
        if (device == Device::cpu) CHECK((one.result[kind] == other.result[kind]));
        if (!one.result[kind].empty()) CHECK(difference(one.result[kind], other.result[kind]) < 1e-13);
      }
    };
    setenv("UNDERTOW_EVERY_CELL", "1", 1);
    Outcome const every = differentiate(problem, device, {.sampling = sampling}, true);
    unsetenv("UNDERTOW_EVERY_CELL");
    agree(differentiate(problem, device, {.sampling = sampling}, true), every);
    Outcome const cut = differentiate(problem, device, {every.plan.bytes * 4 / 5, sampling}, true);
    CHECK(cut.plan.segments > 1);
    agree(cut, every);
  }
}

TEST_CASE("Sampling at the Nyquist rate keeps the gradient, and a coarser one does not", "[solver]") {
  if (!is_built(Scheme::te, 4, Precision::float64)) return;
  Case problem(Scheme::te, 4, false, 600, 1);
  for (std::size_t i = 0; i < problem.model[4].size(); ++i) {
    double const t = (static_cast<double>(i % 600) - 80) / 20;
    problem.model[4][i] = t * std::exp(-t * t);
  }
  // The spectrum of that wavelet has fallen by 40 dB at 0.0405 cycles a step.
  int const sampling = nyquist_sampling(problem.survey.time_step, .0405 / problem.survey.time_step);
  REQUIRE(sampling == 12);
  for (Device const device : devices()) {
    Outcome const exact = differentiate(problem, device, {.gradient_in_layers = false});
    Outcome const sampled = differentiate(problem, device, {.sampling = sampling});
    Outcome const aliased = differentiate(problem, device, {.sampling = 3 * sampling});
    for (int kind = 0; kind < kind_count - 1; ++kind) {
      CHECK(difference(sampled.result[kind], exact.result[kind]) < 1e-3);
      CHECK(difference(aliased.result[kind], exact.result[kind]) > 1e-2);
    }
  }
}

TEST_CASE("Without the layers, the gradient is the same in the interior and zero outside", "[solver]") {
  if (!is_built(Scheme::em3d, 2, Precision::float64)) return;
  Case const problem(Scheme::em3d, 2);
  Arrays<double> expected = differentiate(problem, Device::cpu, {}).result;
  auto const& axes = problem.survey.grid.axes;
  Box const range = interior(problem.survey.grid);
  CHECK(range.low == Cell{3, 3, 3});
  CHECK(range.high == Cell{10, 8, 16});
  for (int kind = 0; kind < kind_count - 1; ++kind) {
    for (int i = 0; i < std::ssize(expected[kind]); ++i) {
      Cell const cell{i / axes[2].cells / axes[1].cells % axes[0].cells, i / axes[2].cells % axes[1].cells,
                      i % axes[2].cells};
      if (!contains(range, cell)) expected[kind][i] = 0;
    }
  }
  CHECK(differentiate(problem, Device::cpu, {.gradient_in_layers = false}).result == expected);
}

TEST_CASE("A reversal visits each sample once, in falling order, from states that are still in the stack", "[solver]") {
  ReversalCosts const costs{5, 2, 2};
  for (int const samples : {1, 2, 17, 301}) {
    for (std::size_t memory = 0; memory < 700; ++memory) {
      std::optional<Reversal> const plan = plan_reversal(samples, costs, memory, 12);
      if (!plan) {
        REQUIRE(memory < 30);
        continue;
      }
      std::map<std::size_t, int> saved;
      int time = 0, unvisited = samples, taken = 0;
      bool sound = plan->stack <= memory;
      for (auto const& [kind, first, end, offset] : plan->steps) {
        if (kind == ReversalStep::Kind::restore) {
          sound &= saved.contains(offset) && saved[offset] == (time = first);
          continue;
        }
        sound &= first >= time && offset + costs.per_sample + costs.per_segment <= plan->stack;
        taken += end - std::exchange(time, end);
        saved.erase(saved.lower_bound(offset), saved.end());
        if (kind == ReversalStep::Kind::save) saved[offset] = first;
        if (kind == ReversalStep::Kind::reverse) sound &= std::exchange(unvisited, first) == end;
      }
      REQUIRE((sound && unvisited == 0 && taken == samples + plan->recomputed));
    }
  }
}

TEST_CASE("An adjoint takes the fields that were kept for it, as far as the budget goes", "[solver]") {
  if (!is_built(Scheme::te, 2, Precision::float64)) return;
  for (Device const device : devices()) {
    Case problem(Scheme::te, 2, false, 61, 7);
    problem.survey.grid.axes[0].cells = 900;  // so that a thread takes one shot at a time
    for (int kind = 0; kind < kind_count - 1; ++kind) {
      problem.model[kind] = problem.uniform(problem.model[kind].size() / 23 * 900, 2, 3);
    }
    Values const weights = problem.uniform(problem.samples(), -1, 1);
    Values traces = weights, again = weights;
    Arrays<double> expected = problem.model, gradient = expected;
    Solver<double> plain(device, problem.survey);
    plain.forward(problem.model.in(), traces);
    plain.adjoint(problem.model.in(), weights, expected.out());

    for (double const share : {.5, 2., 20.}) {
      auto const budget = static_cast<std::size_t>(share * static_cast<double>(plain.plan().bytes));
      Solver<double> solver(device, problem.survey, {budget});
      Kept kept{};
      std::size_t const peak = peak_bytes_during([&] {
        kept = solver.forward_and_keep(problem.model.in(), again, gradient.out());
        solver.adjoint(problem.model.in(), weights, gradient.out(), kept);
      });
      CAPTURE(name(device), share);
      CHECK(peak <= budget);
      CHECK(solver.plan().kept_shots > 0);
      if (share != 2) CHECK((solver.plan().kept_shots == 7) == (share > 1 || solver.plan().shots_in_flight == 7));
      CHECK((again == traces && gradient == expected));

      // The fields of another model have taken their place.
      kept = solver.forward_and_keep(problem.model.in(), again, gradient.out());
      std::ignore = solver.forward_and_keep(sum(problem.model, 1, problem.model).in(), again, gradient.out());
      solver.adjoint(problem.model.in(), weights, gradient.out(), kept);
      CHECK(solver.plan().kept_shots == 0);
      CHECK((gradient == expected));
    }
  }
}
