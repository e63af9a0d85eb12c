// Minimisation within bounds. Each function takes one iteration, and all that the next one needs is in a Search, so a
// caller can watch, save and resume between them. Kokkos must be running.
#pragma once

#include <span>
#include <vector>

#include "core/ranks.hpp"

namespace undertow::imaging {

class Objective {
 public:
  virtual ~Objective() = default;

  /// The value at x, which is always within the bounds.
  virtual double evaluate(std::span<double const> x, std::span<double> gradient) = 0;

  /// The product of a direction with a positive semi-definite stand-in for the Hessian at x, such as Gauss-Newton's.
  /// L-BFGS does not ask for it.
  virtual void curvature(std::span<double const> x, std::span<double const> direction, std::span<double> product);

  /// Multiplies by a symmetric positive definite guess at the inverse Hessian. Its scale does not matter.
  virtual void precondition(std::span<double> /*vector*/) {}

  /// Those that each have a part of the variables. All get the value of the whole, and take each step together.
  [[nodiscard]] virtual Ranks const& ranks() const { return Ranks::alone(); }
};

/// Equal bounds fix a variable.
struct Bounds {
  std::vector<double> lower, upper;
};

struct Search {
  std::vector<double> x, gradient;
  double value = 0;
  std::vector<std::vector<double>> memory{};  ///< the optimiser's own
};

Search begin_search(Objective& objective, std::vector<double> x);

struct SearchOptions {
  int pairs = 12;            ///< that L-BFGS remembers
  double first_step = 0.02;  ///< the largest change of a variable that L-BFGS tries before it knows any curvature
  int inner_iterations = 6;  ///< the most conjugate gradients in a step of Gauss-Newton
};

// Each returns false, and leaves x as it is, if it can lower the value no further.

/// L-BFGS on the variables that no bound holds, with a line search along the projected path.
bool lbfgs_step(Objective& objective, Bounds const& bounds, Search& search, SearchOptions const& options = {});

/// Truncated Gauss-Newton, with the same line search.
bool gauss_newton_step(Objective& objective, Bounds const& bounds, Search& search, SearchOptions const& options = {});

/// Conjugate-gradient least squares: it minimises the quadratic that the gradient and the curvature make at the start,
/// and the search holds that quadratic's value and gradient. Fixed variables stay; the others may pass their bounds.
bool linear_step(Objective& objective, Bounds const& bounds, Search& search);

}  // namespace undertow::imaging
