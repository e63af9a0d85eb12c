// The solver as an inversion uses it: in the job's precision, on the antennas of some observations. Each rank runs
// a share of the gathers, and gets the results of all.
#pragma once

#include <memory>

#include "imaging/inversion/data_misfit.hpp"
#include "propagators/solver/solver.hpp"

namespace undertow::imaging {

class Modeller {
 public:
  virtual ~Modeller() = default;

  /// [source of the job][step]. Every gather fires the same.
  virtual void set_wavelets(std::vector<double> const& wavelets) = 0;

  virtual std::vector<double> traces(Earth const& earth) = 0;

  /// It leaves the misfit's value in `misfit`.
  virtual Earth gradient(Earth const& earth, DataMisfit& misfit, std::vector<double>* illumination) = 0;

  virtual Earth gauss_newton_product(Earth const& earth, Earth const& direction, DataMisfit& misfit) = 0;

  /// Of this rank.
  [[nodiscard]] virtual SolverPlan plan() const = 0;
};

/// Refuses a PML that the solver cannot take, and antennas that reach into it.
void check_survey(Setting const& setting, Observations const& observations);

std::unique_ptr<Modeller> make_modeller(Setting const& setting, Observations const& observations, Device device,
                                        SolverOptions const& options);

}  // namespace undertow::imaging
