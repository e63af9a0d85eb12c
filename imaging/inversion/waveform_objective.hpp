#pragma once

#include "imaging/inversion/modeller.hpp"
#include "imaging/inversion/unknowns.hpp"

namespace undertow::imaging {

/// The misfit of the traces plus the penalties.
class WaveformObjective final : public Objective {
 public:
  WaveformObjective(Unknowns const& unknowns, Modeller& modeller, DataMisfit& misfit, double smoothing)
      : unknowns_(unknowns), modeller_(modeller), misfit_(misfit), smoothing_(smoothing) {}

  double evaluate(std::span<double const> x, std::span<double> gradient) override {
    unknowns_.pull_back(modeller_.gradient(unknowns_.earth(x), misfit_, illumination), gradient);
    return misfit_.value() + unknowns_.penalise(x, x, gradient);
  }

  void curvature(std::span<double const> x, std::span<double const> direction, std::span<double> product) override {
    unknowns_.pull_back(modeller_.gauss_newton_product(unknowns_.earth(x), unknowns_.change(direction), misfit_),
                        product);
    unknowns_.penalise(x, direction, product);
  }

  void precondition(std::span<double> vector) override { unknowns_.precondition(vector, smoothing_, factors); }

  [[nodiscard]] Ranks const& ranks() const override { return unknowns_.slabs(); }

  std::vector<double>* illumination = nullptr;  ///< where evaluations put the sources' illumination, if anywhere
  std::span<double const> factors;              ///< of the cells, for the preconditioner

 private:
  Unknowns const& unknowns_;
  Modeller& modeller_;
  DataMisfit& misfit_;
  double smoothing_;
};

}  // namespace undertow::imaging
