// Follows Rosenbrock's valley with L-BFGS, until a bound stops it.
#include <cmath>
#include <cstdio>
#include <undertow/optimisers.hpp>
#include <undertow/runtime.hpp>

struct Valley : undertow::imaging::Objective {
  double evaluate(std::span<double const> x, std::span<double> gradient) override {
    double const along = x[0] - 1, across = x[1] - x[0] * x[0];
    gradient[0] = 2 * along - 400 * x[0] * across;
    gradient[1] = 200 * across;
    return along * along + 100 * across * across;
  }
};

int main() {
  undertow::Runtime const runtime;

  Valley valley;
  undertow::imaging::Bounds const bounds{.lower = {-2, -2}, .upper = {0.5, 2}};
  undertow::imaging::Search search = undertow::imaging::begin_search(valley, {-1.2, 1});
  for (int n = 0; n < 100 && undertow::imaging::lbfgs_step(valley, bounds, search); ++n) {
    std::printf("%g at (%g, %g)\n", search.value, search.x[0], search.x[1]);
  }
  return std::hypot(search.x[0] - 0.5, search.x[1] - 0.25) < 1e-6 ? 0 : 1;
}
