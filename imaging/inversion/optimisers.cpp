#include "imaging/inversion/optimisers.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/error.hpp"
#include "imaging/inversion/vector_algebra.hpp"

namespace undertow::imaging {
namespace {

using Vector = std::vector<double>;

Vector difference(Vector a, Vector const& b) {
  combine(-1, b, 1, a);
  return a;
}

/// The objective on the variables that may move.
class Subspace {
 public:
  /// With `at_bounds`, it leaves out those that the gradient presses against a bound.
  Subspace(Objective& objective, Bounds const& bounds, Search const& search, bool at_bounds)
      : objective_(objective), free_(search.x.size()) {
    require(bounds.lower.size() == free_.size() && bounds.upper.size() == free_.size(), "there are ", free_.size(),
            " variables, with ", bounds.lower.size(), " lower and ", bounds.upper.size(), " upper bounds");
    for (std::size_t i = 0; i < free_.size(); ++i) {
      bool const pressed = search.gradient[i] > 0 ? search.x[i] <= bounds.lower[i] : search.x[i] >= bounds.upper[i];
      free_[i] = bounds.lower[i] < bounds.upper[i] && !(at_bounds && pressed) ? 1 : 0;
    }
  }

  /// Over the variables of all ranks.
  [[nodiscard]] double dot(Vector const& a, Vector const& b) const {
    return objective_.ranks().total(imaging::dot(a, b));
  }
  [[nodiscard]] double largest_magnitude(Vector const& a) const {
    return objective_.ranks().most(imaging::largest_magnitude(a));
  }

  [[nodiscard]] Vector projected(Vector vector) const {
    multiply(free_, vector);
    return vector;
  }

  [[nodiscard]] Vector preconditioned(Vector vector) const {
    multiply(free_, vector);
    objective_.precondition(vector);
    return projected(std::move(vector));
  }

  /// One iteration of conjugate gradients on the quadratic about `origin`. The last of the memory is its direction.
  bool conjugate_step(Vector const& origin, Search& quadratic) const {
    Vector& direction = quadratic.memory.back();
    Vector product(direction.size());
    double const slope = dot(quadratic.gradient, direction);
    if (!(slope < 0)) return false;
    objective_.curvature(origin, direction, product);
    double const bend = dot(direction, product);
    if (!(bend > 0)) return false;
    combine(-slope / bend, direction, 1, quadratic.x);
    combine(-slope / bend, product, 1, quadratic.gradient);
    quadratic.value -= slope * slope / (2 * bend);
    Vector const uphill = preconditioned(quadratic.gradient);
    combine(-1, uphill, dot(uphill, product) / bend, direction);
    return true;
  }

  [[nodiscard]] Vector downhill(Vector const& gradient) const {
    return difference(Vector(gradient.size()), preconditioned(gradient));
  }

 private:
  Objective& objective_;
  Vector free_;
};

/// A point on the projected path that meets Armijo's condition. It goes further while the value still falls steeply.
std::optional<Search> search_line(Objective& objective, Bounds const& bounds, Search const& from,
                                  Vector const& direction) {
  constexpr int most_trials = 10;
  constexpr double enough_decrease = 1e-4, still_steep = 0.9;
  std::optional<Search> best;
  double length = 1;
  for (int trial = 0; trial < most_trials; ++trial) {
    Vector x = from.x;
    combine(length, direction, 1, x);
    for (std::size_t i = 0; i < x.size(); ++i) x[i] = std::clamp(x[i], bounds.lower[i], bounds.upper[i]);
    Vector const step = difference(x, from.x);
    double const expected = objective.ranks().total(dot(from.gradient, step));
    if (!(expected < 0)) {
      if (best) break;
      length /= 4;  // the bounds have turned the path uphill
      continue;
    }
    Search next = begin_search(objective, std::move(x));
    if (next.value < std::min(from.value + enough_decrease * expected, best ? best->value : from.value)) {
      bool const go_on = length >= 1 && objective.ranks().total(dot(next.gradient, step)) < still_steep * expected;
      best = std::move(next);
      if (!go_on) break;
      length *= 4;
    } else {
      if (best) break;
      double const vertex = -expected / (2 * (next.value - from.value - expected));
      length *= vertex > 0.1 ? std::min(vertex, 0.5) : 0.1;
    }
  }
  return best;
}

/// The two loops of Nocedal (1980). The memory holds each step, and then the change of the gradient in it.
Vector lbfgs_direction(Subspace const& subspace, Search const& search, double first_step) {
  auto const pairs = std::ssize(search.memory) / 2;
  auto const step = [&](auto pair) -> Vector const& { return search.memory[2 * pair]; };
  auto const change = [&](auto pair) -> Vector const& { return search.memory[2 * pair + 1]; };
  Vector shares(pairs), bends(pairs), rest = subspace.projected(search.gradient);
  for (auto pair = pairs - 1; pair >= 0; --pair) {
    bends[pair] = subspace.dot(step(pair), change(pair));
    shares[pair] = subspace.dot(step(pair), rest) / bends[pair];
    combine(-shares[pair], change(pair), 1, rest);
  }
  rest = subspace.preconditioned(std::move(rest));
  double const scale = pairs > 0
                           ? bends.back() / subspace.dot(change(pairs - 1), subspace.preconditioned(change(pairs - 1)))
                           : first_step / subspace.largest_magnitude(rest);
  Vector direction(rest.size());
  if (!std::isfinite(scale)) return direction;
  combine(-scale, rest, 0, direction);
  for (int pair = 0; pair < pairs; ++pair) {
    combine(-shares[pair] - subspace.dot(change(pair), direction) / bends[pair], step(pair), 1, direction);
  }
  return subspace.projected(std::move(direction));
}

}  // namespace

void Objective::curvature(std::span<double const> /*x*/, std::span<double const> /*direction*/,
                          std::span<double> /*product*/) {
  fail("this objective has no curvature, so only L-BFGS can minimise it");
}

Search begin_search(Objective& objective, std::vector<double> x) {
  Search search{std::move(x), {}};
  search.gradient.resize(search.x.size());
  search.value = objective.evaluate(search.x, search.gradient);
  return search;
}

bool lbfgs_step(Objective& objective, Bounds const& bounds, Search& search, SearchOptions const& options) {
  Subspace const subspace(objective, bounds, search, true);
  std::optional<Search> next =
      search_line(objective, bounds, search, lbfgs_direction(subspace, search, options.first_step));
  if (!next) {
    if (search.memory.empty()) return false;
    search.memory.clear();
    return lbfgs_step(objective, bounds, search, options);
  }
  Vector step = difference(next->x, search.x), change = subspace.projected(difference(next->gradient, search.gradient));
  next->memory = std::move(search.memory);
  if (subspace.dot(step, change) > 0) {
    next->memory.push_back(std::move(step));
    next->memory.push_back(std::move(change));
  }
  if (std::ssize(next->memory) > 2 * options.pairs) next->memory.erase(next->memory.begin(), next->memory.begin() + 2);
  search = std::move(*next);
  return true;
}

bool gauss_newton_step(Objective& objective, Bounds const& bounds, Search& search, SearchOptions const& options) {
  constexpr double small_gain = 0.02;
  Subspace const subspace(objective, bounds, search, true);
  Search quadratic{Vector(search.x.size()), search.gradient, 0, {subspace.downhill(search.gradient)}};
  for (int inner = 0; inner < options.inner_iterations; ++inner) {
    double const before = quadratic.value;
    if (!subspace.conjugate_step(search.x, quadratic) || before / quadratic.value > 1 - small_gain) break;
  }
  std::optional<Search> next = search_line(objective, bounds, search, quadratic.x);
  if (next) search = std::move(*next);
  return next.has_value();
}

bool linear_step(Objective& objective, Bounds const& bounds, Search& search) {
  Subspace const subspace(objective, bounds, search, false);
  if (search.memory.empty()) search.memory = {search.x, subspace.downhill(search.gradient)};
  return subspace.conjugate_step(search.memory[0], search);
}

}  // namespace undertow::imaging
