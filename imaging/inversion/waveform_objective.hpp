// What an iteration minimises, for a change x of the model:
//
//     misfit + penalties + damping sqrt(misfit reached) surprise(x) / independent samples
//
// The last term is Tikhonov's, with a weight in proportion to the error that is left in the traces. So cells that the
// data hardly see keep their start instead of taking up noise, and the weight fades as exact data are fitted.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "imaging/inversion/modeller.hpp"
#include "imaging/inversion/unknowns.hpp"

namespace undertow::imaging {

class WaveformObjective final : public Objective {
 public:
  WaveformObjective(Unknowns const& unknowns, Modeller& modeller, DataMisfit& misfit, double smoothing, double damping)
      : unknowns_(unknowns), modeller_(modeller), misfit_(misfit), smoothing_(smoothing), damping_(damping) {}

  double evaluate(std::span<double const> x, std::span<double> gradient) override {
    unknowns_.pull_back(modeller_.gradient(unknowns_.earth(x), misfit_, illumination), gradient);
    return misfit_.value() + unknowns_.penalise(x, x, gradient) + unknowns_.surprise(weight_, x, x, gradient);
  }

  void curvature(std::span<double const> x, std::span<double const> direction, std::span<double> product) override {
    unknowns_.pull_back(modeller_.gauss_newton_product(unknowns_.earth(x), unknowns_.change(direction), misfit_),
                        product);
    unknowns_.penalise(x, direction, product);
    unknowns_.surprise(weight_, x, direction, product);
  }

  void precondition(std::span<double> vector) override { unknowns_.precondition(vector, smoothing_, factors); }

  [[nodiscard]] Ranks const& ranks() const override { return unknowns_.slabs(); }

  /// Takes a step of a search whose value and gradient are undamped, before and after.
  bool damped(Search& search, std::function<bool()> const& step) {
    weight_ = damping_ * std::sqrt(std::max(search.value, 0.)) / misfit_.independent_samples();
    search.value += unknowns_.surprise(weight_, search.x, search.x, search.gradient);
    bool const moved = step();
    search.value += unknowns_.surprise(-std::exchange(weight_, 0), search.x, search.x, search.gradient);
    return moved;
  }

  std::vector<double>* illumination = nullptr;  ///< where evaluations put the sources' illumination, if anywhere
  std::span<double const> factors;              ///< of the cells, for the preconditioner

 private:
  Unknowns const& unknowns_;
  Modeller& modeller_;
  DataMisfit& misfit_;
  double smoothing_, damping_, weight_ = 0;
};

}  // namespace undertow::imaging
