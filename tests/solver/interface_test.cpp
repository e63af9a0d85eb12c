#include <algorithm>

#include "tests/solver/problem.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/runtime.hpp"

using namespace undertow;
using namespace undertow::test;

TEST_CASE("Stepping shows the fields that the receivers record", "[solver]") {
  if (!is_built(Scheme::te, 2, Precision::float64)) return;
  Case const problem(Scheme::te, 2);
  for (Device const device : devices()) {
    Solver<double> solver(device, problem.survey);
    Values traces(problem.samples()), field(problem.survey.grid.cells());
    CHECK_THROWS_WITH(solver.step(), mentions("no shot"));
    solver.forward(problem.model.in(), traces);
    solver.start(problem.model.in(), 2);
    solver.step(40);
    solver.step();
    double reading = 0;
    for (auto const& [component, cell, weight] : problem.survey.receivers.back().couplings) {
      solver.read(component, field);
      reading += weight * field[cell[0] * problem.survey.grid.axes[2].cells + cell[2]];
    }
    CHECK(reading == Approx(traces[problem.samples() - problem.survey.steps + 40]).epsilon(1e-12));
    CHECK(reading != 0);
    CHECK_THROWS_WITH(solver.step(21), mentions("20 of the survey's are left"));
    CHECK_THROWS_WITH(solver.read(Field::e1, field), mentions("has no E along axis 1"));
  }
}

TEST_CASE("The solver names what is wrong with its input, and works afterwards", "[solver]") {
  if (!is_built(Scheme::te, 2, Precision::float64)) return;
  Case const problem(Scheme::te, 2);
  for (Device const device : devices()) {
    Solver<double> solver(device, problem.survey);
    Values traces(problem.samples()), again = traces;
    solver.forward(problem.model.in(), traces);
    auto const with = [&](int kind, double value) {
      Arrays<double> model = problem.model;
      model[kind][100] = value;
      solver.forward(model.in(), again);
    };
    CHECK_THROWS_WITH(with(0, 1), mentions("unstable"));
    CHECK_THROWS_WITH(with(0, -4), mentions("permittivity goes down to -4"));
    CHECK_THROWS_WITH(with(1, -1), mentions("conductivity goes down to -1"));
    CHECK_THROWS_WITH(with(2, NAN), mentions("permeability is not a finite"));
    CHECK_THROWS_WITH(with(3, -1), mentions("Debye strength"));
    CHECK_THROWS_WITH(with(4, INFINITY), mentions("wavelets is not a finite"));
    CHECK_THROWS_WITH(solver.forward({}, again), mentions("permittivity has 0 values"));
    CHECK_THROWS_WITH(solver.forward(problem.model.in(), {again.data(), 5}), mentions("traces has 5 values"));
    CHECK_THROWS_WITH(solver.adjoint(problem.model.in(), {}, {}), mentions("weights has 0 values"));
    CHECK_THROWS_WITH(with(4, 1e308), mentions("the traces came out not finite"));
    Values gradient(problem.survey.grid.cells()), weights(traces.size(), NAN);
    CHECK_THROWS_WITH(solver.adjoint(problem.model.in(), weights, {gradient}),
                      mentions("the gradient came out not finite"));
    solver.forward(problem.model.in(), again);
    CHECK(again == traces);
  }
  Survey survey = problem.survey;
  survey.receivers[1].couplings[0].cell[2] = 1;
  CHECK_THROWS_WITH(Solver<double>(Device::cpu, survey), mentions("receiver 1 reaches the cell"));
  survey = problem.survey;
  std::ranges::reverse(survey.sources);
  CHECK_THROWS_WITH(Solver<double>(Device::cpu, survey), mentions("must come in their order"));
}
