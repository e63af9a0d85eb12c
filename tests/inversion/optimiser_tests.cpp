#include <algorithm>
#include <cmath>

#include "imaging/inversion/optimisers.hpp"
#include "tests/support/catch.hpp"

namespace undertow::test {
namespace {

using namespace imaging;
using Values = std::span<double const>;

/// Rosenbrock's valley in each pair of variables, as the residuals 10 (y - x^2) and 1 - x.
struct Valleys final : Objective {
  double evaluate(Values x, std::span<double> gradient) override {
    double value = 0;
    for (std::size_t i = 0; i < x.size(); i += 2) {
      inside &= x[i] >= bounds.lower[i] && x[i] <= bounds.upper[i];
      double const across = 10 * (x[i + 1] - x[i] * x[i]), along = 1 - x[i];
      gradient[i] = -40 * x[i] * across - 2 * along;
      gradient[i + 1] = 20 * across;
      value += across * across + along * along;
    }
    return std::abs(x[1]) > 3 ? NAN : value;
  }

  void curvature(Values x, Values direction, std::span<double> product) override {
    for (std::size_t i = 0; i < x.size(); i += 2) {
      double const across = 10 * direction[i + 1] - 20 * x[i] * direction[i];
      product[i] = -40 * x[i] * across + 2 * direction[i];
      product[i + 1] = 20 * across;
    }
  }

  Bounds bounds{{-5, -5, -5, -5, -1.2, -5}, {5, 5, .5, 5, -1.2, 5}};
  bool inside = true;
};

/// The sum of (weight (x - 1))^2.
struct Bowl final : Objective {
  double evaluate(Values x, std::span<double> gradient) override {
    double value = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
      gradient[i] = 2 * squares[i] * (x[i] - 1);
      value += squares[i] * (x[i] - 1) * (x[i] - 1);
    }
    return value;
  }
  void curvature(Values /*x*/, Values direction, std::span<double> product) override {
    std::ranges::transform(direction, squares, product.begin(), [](double a, double b) { return 2 * a * b; });
  }
  void precondition(std::span<double> vector) override {
    if (knows_itself) std::ranges::transform(vector, squares, vector.begin(), std::divides());
  }

  std::vector<double> squares{1, 9, 100, 400, 7};
  bool knows_itself = false;
};

TEST_CASE("L-BFGS and Gauss-Newton find the minimum within bounds, and step back from where there is no value") {
  auto const step = GENERATE(lbfgs_step, gauss_newton_step);
  Valleys valleys;
  Search search = begin_search(valleys, {-1.2, 1, -1.2, 1, -1.2, 1});
  int iterations = 0;
  for (double last = search.value; iterations < 300 && step(valleys, valleys.bounds, search, {.first_step = 50});
       ++iterations) {
    REQUIRE(search.value < last);
    last = search.value;
  }
  CHECK(iterations < 300);
  CHECK(valleys.inside);
  std::vector<double> const expected{1, 1, .5, .25, -1.2, 1.44};
  for (std::size_t i = 0; i < expected.size(); ++i) CHECK(search.x[i] == Approx(expected[i]).margin(1e-5));
}

TEST_CASE("conjugate gradients take a step for each distinct curvature, and one if preconditioned exactly") {
  Bowl bowl;
  bowl.knows_itself = GENERATE(false, true);
  Bounds const bounds{{0, 0, 0, 0, 0}, {9, 9, 9, 9, 0}};
  Search search = begin_search(bowl, std::vector<double>(5));
  for (int n = 0; n < (bowl.knows_itself ? 1 : 4); ++n) {
    CHECK(search.value > 7.1);
    REQUIRE(linear_step(bowl, bounds, search));
  }
  CHECK(search.value == Approx(7).epsilon(1e-9));
  CHECK(begin_search(bowl, search.x).value == Approx(7).epsilon(1e-9));
}

TEST_CASE("at a minimum no optimiser moves") {
  Bowl bowl;
  Bounds const bounds{std::vector<double>(5, 0), std::vector<double>(5, 2)};
  Search search = begin_search(bowl, std::vector<double>(5, 1));
  CHECK_FALSE(lbfgs_step(bowl, bounds, search));
  CHECK_FALSE(gauss_newton_step(bowl, bounds, search));
  CHECK_FALSE(linear_step(bowl, bounds, search));
  CHECK(search.x == std::vector<double>(5, 1));
  CHECK_THROWS_WITH(lbfgs_step(bowl, {}, search), mentions("5 variables, with 0 lower"));
}

}  // namespace
}  // namespace undertow::test
