// Under mpirun: each rank compares its slab with a whole grid of its own.
#include "core/slab.hpp"
#include <atomic>

#include "core/mpi_ranks.hpp"
#include "propagators/absorber.hpp"
#include "propagators/simulation.hpp"
#include "tests/solver/problem.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/runtime.hpp"

using namespace undertow;
using namespace undertow::test;

namespace {

Ranks const& ranks() {
  static MpiRanks const all;
  return all;
}

/// Of [layer][cell].
Values own_planes(Values const& values, Grid const& grid) {
  Share const own = ranks().share(grid.axes[0].cells);
  std::size_t const plane = grid.cells() / grid.axes[0].cells;
  Values some;
  for (std::size_t first = 0; first < values.size(); first += grid.cells()) {
    some.insert(some.end(), &values[first + own.first * plane], values.data() + first + own.end * plane);
  }
  return some;
}

Arrays<double> own_planes(Arrays<double> arrays, Grid const& grid) {
  for (int kind = 0; kind < kind_count - 1; ++kind) arrays[kind] = own_planes(arrays[kind], grid);
  return arrays;
}

/// It has an antenna on every plane, so on each side of every cut, and more that reach across them.
Case long_case(int order, int planes, int steps) {
  Case problem(Scheme::em3d, order, false, steps, 2, {planes, 0, 0});
  Box const inside = interior(problem.survey.grid);
  for (int plane = inside.low[0]; plane < inside.high[0]; ++plane) {
    problem.survey.sources[plane % 4].couplings.push_back({plane % 3 == 0 ? Field::h1 : Field::e2, {plane, 5, 9}, .5});
    problem.survey.receivers[plane % 7].couplings.push_back({Field::e0, {plane, 4, 8}, .5});
  }
  return problem;
}

/// The traces and tangents, the illumination, the last field of a shot, and then each kind of derivative.
std::vector<Values> all_results(Case problem, Device device, SolverOptions const& options, bool is_cut) {
  Grid const& grid = problem.survey.grid;
  auto const given = [&](auto const& arrays) { return is_cut ? own_planes(arrays, grid) : arrays; };
  auto const compared = [&](auto const& arrays) { return is_cut ? arrays : own_planes(arrays, grid); };
  Arrays<double> const model = given(problem.model), direction = given(problem.direction());
  Solver<double> solver(device, problem.survey, options);
  Values traces(problem.samples()), tangents = traces, illumination = model[0], field = model[0];
  LeastSquares<double> squares(traces, problem.survey.steps);
  std::array<Arrays<double>, 4> derivatives{model, model, model, model};

  solver.tangent(model.in(), direction.in(), traces, tangents);
  solver.gradient(model.in(), squares.misfit(), derivatives[0].out(), illumination);
  CHECK((solver.plan().segments > 1) == (options.memory_budget > 0));
  solver.gauss_newton_product(model.in(), direction.in(), squares.misfit(), derivatives[1].out());
  solver.hessian_product(model.in(), direction.in(), squares.misfit(), derivatives[2].out());
  Kept const kept = solver.forward_and_keep(model.in(), traces, derivatives[3].out());
  solver.adjoint(model.in(), tangents, derivatives[3].out(), kept);
  solver.start(model.in(), 1);
  solver.step(37);
  solver.read(Field::h2, field);

  std::vector<Values> results{traces, tangents, compared(illumination), compared(field)};
  for (Arrays<double> const& each : derivatives) std::ranges::copy(compared(each), std::back_inserter(results));
  return results;
}

}  // namespace

TEST_CASE("Slabs give the traces and all derivatives of the whole grid") {
  // With 12 planes, cuts pass through the absorbing layers.
  auto const [order, planes, sampling, is_tight] =
      GENERATE(table<int, int, int, bool>({{2, 12, 1, false}, {2, 33, 1, true}, {4, 30, 1, false}, {2, 68, 3, false}}));
  if (!is_built(Scheme::em3d, order, Precision::float64)) return;
  Case const problem = long_case(order, planes, is_tight ? 121 : 61);
  for (Device const device : devices()) {
    std::vector<Values> const whole = all_results(problem, device, {.sampling = sampling}, false);
    for (bool const overlap : {false, true}) {
      SolverOptions options{.sampling = sampling, .slabs = {&ranks(), overlap}};
      if (is_tight) {
        Solver<double> solver(device, problem.survey, options);
        Arrays<double> model = own_planes(problem.model, problem.survey.grid), gradient = model;
        Values const weights(problem.samples());
        solver.adjoint(model.in(), weights, gradient.out());
        options.memory_budget = solver.plan().bytes * 19 / 20;
      }
      std::vector<Values> const cut = all_results(problem, device, options, true);
      for (std::size_t n = 0; n < whole.size(); ++n) {
        CAPTURE(order, planes, name(device), overlap, n);
        CHECK(difference(cut[n], whole[n]) < 1e-12);
      }
    }
  }
}

TEST_CASE("Slabs simulate as the whole grid does, where only some have poles and second filters") {
  int const planes = GENERATE(17, 40, 150), order = planes == 40 ? 4 : 2;
  if (!is_built(Scheme::em3d, order, Precision::float64)) return;
  Grid grid{Scheme::em3d, order, {{{planes, .01, {}, {}}, {9, .01, {}, {}}, {21, .01, {}, {}}}}};
  double const dt = .9 * stability_limit(grid);
  LayerProfile twice;
  twice.second = StretchProfile{{0, false, .05, {}}, {2, false, 1, 3}, {2, false, 0, .3}};
  add_layer(grid.axes[0], false, 6, planes == 150 ? LayerProfile() : twice, 1, dt);
  add_layer(grid.axes[0], true, 5, {}, 1, dt);
  add_layer(grid.axes[1], true, 3, {}, 1, dt);
  add_layer(grid.axes[2], false, 4, {}, 1, dt);

  std::atomic<int> lowest = planes, highest = 0;
  MaterialMap map;
  map.row = [&](int /*medium*/, Field /*field*/, int i, int j, std::span<std::uint32_t> ids) {
    for (int seen = lowest; i < seen && !lowest.compare_exchange_weak(seen, i);) {
    }
    for (int seen = highest; i > seen && !highest.compare_exchange_weak(seen, i);) {
    }
    for (int k = 0; k < std::ssize(ids); ++k) ids[k] = 8 * i + (3 * j + k) % 8;
  };
  map.material = [&](Field field, std::uint32_t id) {
    if (!is_electric(field)) return Material{1, dt / 1.26e-6, {}};
    Material material{.98, dt / 8.85e-12 / (2 + id % 8), {}};
    if (int(id / 8) < planes / 3) material.poles.push_back({.01, .9, .1});
    if (int(id / 8) > 3 * planes / 4) material.poles.push_back({{.005, .002}, {.8, .3}, {.1, .1}});
    return material;
  };
  Batch batch;
  for (int plane = 0; plane < planes; ++plane) {
    batch.sources.push_back({0, static_cast<Field>(plane % 3), {plane, 3, 11}});
    batch.receivers.push_back({0, static_cast<Field>(plane % 6), {plane, 4, 13}});
  }
  Values const amounts = Case(Scheme::tm, 2).uniform(std::size_t{300} * planes, -1, 1);

  for (Device const device : devices()) {
    auto const run = [&](Slabs const& slabs) {
      Simulation simulation({device, Precision::float64, grid, map, slabs});
      Values readings(amounts.size());
      simulation.start(batch);
      for (int first = 0; int const steps : {1, 1, 13, 285}) {
        auto const part = [&](auto& all) { return std::span(all).subspan(first * planes, steps * planes); };
        simulation.advance(steps, part(amounts), part(readings));
        first += steps;
      }
      return std::pair(readings, simulation.field(0, Field::e1));
    };
    auto const [readings, field] = run({});
    for (bool const overlap : {false, true}) {
      CAPTURE(order, planes, name(device), overlap);
      lowest = planes, highest = 0;
      auto const cut = run({&ranks(), overlap});
      CHECK(difference(cut.first, readings) < 1e-12);
      CHECK(difference(cut.second, own_planes(field, grid)) < 1e-12);
      CHECK(highest - lowest + 1 == Slab(grid, {&ranks(), overlap}, device).held.size());
      CHECK(highest - lowest + 1 < planes);
    }
  }
}

TEST_CASE("A grid that cannot be cut is refused") {
  SolverOptions const options{.slabs = {&ranks()}};
  Survey survey = Case(Scheme::tm, 2).survey;
  CHECK_THROWS_WITH(Solver<double>(Device::cpu, survey, options), mentions("only a 3D grid"));
  survey = Case(Scheme::em3d, 8).survey;
  CHECK_THROWS_WITH(Solver<double>(Device::cpu, survey, options), mentions("13 planes are too few"));
}
