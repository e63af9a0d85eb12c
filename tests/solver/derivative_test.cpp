#include "tests/solver/problem.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/runtime.hpp"

using namespace undertow;
using namespace undertow::test;

namespace {

struct Setting {
  Scheme scheme;
  int order;
  bool plain;
};

template <class Body>
void each_case(Body const& body) {
  for (auto const [scheme, order, plain] :
       {Setting{Scheme::tm, 2, true}, Setting{Scheme::tm, 4, true}, Setting{Scheme::tm, 8, false},
        Setting{Scheme::te, 2, false}, Setting{Scheme::te, 6, true}, Setting{Scheme::em3d, 2, false},
        Setting{Scheme::em3d, 4, true}}) {
    if (!is_built(scheme, order, Precision::float64)) continue;
    for (Device const device : devices()) {
      INFO(name(scheme) << " at order " << order << " on " << name(device));
      Case problem(scheme, order, plain);
      Solver<double> solver(device, problem.survey);
      body(problem, solver);
    }
  }
}

Values traces_of(Solver<double>& solver, Arrays<double> const& model) {
  Values traces(solver.survey().receivers.size() * solver.survey().steps);
  solver.forward(model.in(), traces);
  return traces;
}

/// Halving the step must divide the remainder by four, as it does only if the first-order term is exact.
template <class Remainder>
void check_taylor(Remainder const& remainder) {
  double const coarse = remainder(2e-3), fine = remainder(1e-3);
  CHECK(coarse / fine == Approx(4).margin(.05));
}

double norm(Values const& values) { return std::sqrt(dot(values, values)); }

}  // namespace

TEST_CASE("The solver's tangent passes a Taylor test for each kind of parameter", "[solver]") {
  each_case([](Case& problem, Solver<double>& solver) {
    for (int kind = 0; kind < kind_count; ++kind) {
      if (problem.model[kind].empty()) continue;
      INFO(kind_names[kind]);
      Arrays<double> const direction = problem.direction(kind);
      Values traces(problem.samples()), tangents(problem.samples());
      solver.tangent(problem.model.in(), direction.in(), traces, tangents);
      auto const change = [&](double h) {
        return sum(traces_of(solver, sum(problem.model, h, direction)), -1, traces);
      };
      if (kind == kind_count - 1) {
        CHECK(difference(tangents, change(1)) < 1e-12);  // traces are linear in the wavelets
      } else {
        check_taylor([&](double h) { return norm(sum(change(h), -h, tangents)); });
      }
    }
  });
}

TEST_CASE("The solver's adjoint is the transpose of its tangent", "[solver]") {
  each_case([](Case& problem, Solver<double>& solver) {
    Values const weights = problem.uniform(problem.samples(), -1, 1);
    Arrays<double> gradient = problem.model;
    solver.adjoint(problem.model.in(), weights, gradient.out());
    for (int kind = 0; kind < kind_count; ++kind) {
      if (problem.model[kind].empty()) continue;
      INFO(kind_names[kind]);
      Arrays<double> const direction = problem.direction(kind);
      Values tangents(problem.samples());
      solver.tangent(problem.model.in(), direction.in(), {}, tangents);
      double const error = dot(weights, tangents) - dot(gradient[kind], direction[kind]);
      CHECK(std::abs(error) < 1e-13 * norm(weights) * norm(tangents));

      Arrays<double> alone;
      alone[kind] = problem.model[kind];
      solver.adjoint(problem.model.in(), weights, alone.out());
      CHECK(difference(alone[kind], gradient[kind]) < 1e-13);
    }
  });
}

TEST_CASE("So it is on grids that the CPU cuts into many pieces", "[solver]") {
  auto const [scheme, order, plain] =
      GENERATE(std::tuple(Scheme::tm, 4, true), std::tuple(Scheme::te, 4, false), std::tuple(Scheme::em3d, 2, false));
  if (!is_built(scheme, order, Precision::float64)) return;
  Case problem(scheme, order, plain, 50, 1, scheme == Scheme::em3d ? Cell{44, 36, 24} : Cell{120, 1, 500});
  // Each receiver hears a source nearby, and together they reach across the borders of all pieces.
  problem.survey.sources.clear();
  while (problem.survey.sources.size() < 300) problem.survey.sources.push_back(problem.antenna(0, plain));
  problem.survey.receivers = problem.survey.sources;
  problem.model[4] = problem.uniform(problem.samples(), -1e-4, 1e-4);
  Arrays<double> const direction = problem.direction();
  Values const weights = problem.uniform(problem.samples(), -1, 1);
  for (Device const device : devices()) {
    CAPTURE(name(scheme), name(device));
    Solver<double> solver(device, problem.survey);
    Values traces(problem.samples()), tangents(problem.samples());
    Arrays<double> gradient = problem.model;
    solver.tangent(problem.model.in(), direction.in(), traces, tangents);
    solver.adjoint(problem.model.in(), weights, gradient.out());
    double error = dot(weights, tangents);
    for (int kind = 0; kind < kind_count; ++kind) error -= dot(gradient[kind], direction[kind]);
    CHECK(std::abs(error) < 1e-13 * norm(weights) * norm(tangents));
    check_taylor([&](double h) {
      return norm(sum(sum(traces_of(solver, sum(problem.model, h, direction)), -1, traces), -h, tangents));
    });
  }
}

TEST_CASE("Gradients and Hessian products of a misfit pass Taylor tests", "[solver]") {
  each_case([](Case& problem, Solver<double>& solver) {
    LeastSquares<double> squares(traces_of(solver, sum(problem.model, .8, problem.direction())), problem.survey.steps);
    auto const gradient_at = [&](Arrays<double> const& model) {
      Arrays<double> gradient = model;
      solver.gradient(model.in(), squares.misfit(), gradient.out());
      return gradient;
    };
    Arrays<double> const gradient = gradient_at(problem.model), direction = problem.direction();
    double const value = squares.value;
    for (int kind = 0; kind < kind_count; ++kind) {
      if (problem.model[kind].empty()) continue;
      INFO(kind_names[kind]);
      Arrays<double> const along = problem.direction(kind);
      check_taylor([&](double h) {
        gradient_at(sum(problem.model, h, along));
        return squares.value - value - h * dot(gradient[kind], along[kind]);
      });
    }

    Arrays<double> product = problem.model;
    solver.hessian_product(problem.model.in(), direction.in(), squares.misfit(), product.out());
    for (int kind = 0; kind < kind_count; ++kind) {
      if (problem.model[kind].empty()) continue;
      INFO("the Hessian's rows for " << kind_names[kind]);
      check_taylor([&](double h) {
        return norm(sum(sum(gradient_at(sum(problem.model, h, direction)), -1, gradient), -h, product)[kind]);
      });
    }
  });
}

TEST_CASE("Where the misfit is zero, the Gauss-Newton product passes the Hessian's Taylor test", "[solver]") {
  each_case([](Case& problem, Solver<double>& solver) {
    LeastSquares<double> squares(traces_of(solver, problem.model), problem.survey.steps);
    Arrays<double> const direction = problem.direction();
    Arrays<double> product = problem.model, gradient = problem.model;
    solver.gauss_newton_product(problem.model.in(), direction.in(), squares.misfit(), product.out());
    for (int kind = 0; kind < kind_count; ++kind) {
      if (problem.model[kind].empty()) continue;
      INFO(kind_names[kind]);
      check_taylor([&](double h) {
        solver.gradient(sum(problem.model, h, direction).in(), squares.misfit(), gradient.out());
        return norm(sum(gradient[kind], -h, product[kind]));
      });
    }
  });
}

TEST_CASE("Single precision gives the gradient of double", "[solver]") {
  each_case([](Case& problem, Solver<double>& solver) {
    if (!is_built(problem.survey.grid.scheme, problem.survey.grid.order, Precision::float32)) return;
    Values const data = traces_of(solver, sum(problem.model, .8, problem.direction()));
    Arrays<double> reference = problem.model;
    solver.gradient(problem.model.in(), LeastSquares<double>(data, problem.survey.steps).misfit(), reference.out());
    Arrays<float> model;
    for (int kind = 0; kind < kind_count; ++kind)
      model[kind].assign(problem.model[kind].begin(), problem.model[kind].end());
    for (Device const device : devices()) {
      Arrays<float> gradient = model;
      Solver<float>(device, problem.survey)
          .gradient(model.in(), LeastSquares<float>(data, problem.survey.steps).misfit(), gradient.out());
      for (int kind = 0; kind < kind_count; ++kind) {
        if (!model[kind].empty()) CHECK(difference(gradient[kind], reference[kind]) < 1e-4);
      }
    }
  });
}
