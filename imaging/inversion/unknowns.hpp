// The variables of an inversion: for each free property and every cell, its change from the start. Permittivity is
// counted in units of its mean, and conductivity in those that scatter as much at the pulse's frequency.
#pragma once

#include "imaging/inversion/optimisers.hpp"
#include "imaging/inversion/setting.hpp"

namespace undertow::imaging {

class Unknowns {
 public:
  using Values = std::span<double const>;

  /// The plans say which properties are free, and their penalties.
  Unknowns(Setting const& setting, Earth start, scene::Unknown const& permittivity, scene::Unknown const& conductivity);

  [[nodiscard]] std::size_t size() const { return bounds_.lower.size(); }
  [[nodiscard]] Bounds const& bounds() const { return bounds_; }
  [[nodiscard]] Ranks const& slabs() const { return setting_.slabs; }
  [[nodiscard]] double wavelength() const { return wavelength_; }

  /// Within the bounds, whatever x is.
  [[nodiscard]] Earth earth(Values x) const;
  [[nodiscard]] Earth change(Values direction) const;

  /// The transpose of change().
  void pull_back(Earth const& gradient, std::span<double> result) const;

  /// Returns the penalties at x. With their weights frozen there, it adds their Hessian times `direction` to the sum.
  /// For the direction x, that is their gradient.
  double penalise(Values x, Values direction, std::span<double> sum) const;

  /// The same for `weight` times the sum of the squares of x, each over the change that is usual for it. Cells count by
  /// their size, since patches of a quarter of a wavelength vary as one.
  double surprise(double weight, Values x, Values direction, std::span<double> sum) const;

  /// Smooths over `reach` metres, between two multiplications by the cells' `factors` (if any) and the plan's scales.
  void precondition(std::span<double> vector, double reach, Values factors) const;

 private:
  struct Property {
    std::vector<double> Earth::*member;
    scene::Unknown plan;
    std::array<double, 2> bounds;
    double unit;
  };

  [[nodiscard]] std::size_t stride(int axis) const;
  double penalise(scene::Unknown const& plan, Values x, Values direction, std::span<double> sum) const;
  void smooth_across_slabs(std::span<double> values, double decay) const;
  void smooth(std::span<double> values, double reach) const;

  Setting const& setting_;
  Earth start_;
  double wavelength_;
  std::vector<Property> properties_;
  Bounds bounds_;
};

}  // namespace undertow::imaging
