#include "imaging/inversion/unknowns.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/constants.hpp"
#include "core/runtime.hpp"

namespace undertow::imaging {

Unknowns::Unknowns(Setting const& setting, Earth start, scene::Unknown const& permittivity,
                   scene::Unknown const& conductivity)
    : setting_(setting), start_(std::move(start)), wavelength_(setting.velocity(start_) / setting.pulse.frequency) {
  double const usual = setting.mean(start_.permittivity);
  double const as_much = 2 * std::numbers::pi * setting.pulse.frequency * vacuum_permittivity * usual;
  if (permittivity.free)
    properties_.push_back({&Earth::permittivity, permittivity, setting.permittivity_bounds, usual});
  if (conductivity.free)
    properties_.push_back({&Earth::conductivity, conductivity, setting.conductivity_bounds, as_much});
  for (Property const& property : properties_) {
    for (std::size_t i = 0; i < setting.cells(); ++i) {
      double const value = (start_.*property.member)[i];
      bounds_.lower.push_back(setting.free[i] ? (property.bounds[0] - value) / property.unit : 0);
      bounds_.upper.push_back(setting.free[i] ? (property.bounds[1] - value) / property.unit : 0);
    }
  }
}

Earth Unknowns::change(Values direction) const {
  Earth changes;
  for (Property const& property : properties_) {
    std::vector<double>& values = changes.*property.member;
    values.resize(setting_.cells());
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = setting_.free[i] ? property.unit * direction[i] : 0;
    direction = direction.subspan(values.size());
  }
  return changes;
}

Earth Unknowns::earth(Values x) const {
  Earth earth = start_;
  for (Property const& property : properties_) {
    std::vector<double>& values = earth.*property.member;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (setting_.free[i])
        values[i] = std::clamp(values[i] + property.unit * x[i], property.bounds[0], property.bounds[1]);
    }
    x = x.subspan(values.size());
  }
  return earth;
}

void Unknowns::pull_back(Earth const& gradient, std::span<double> result) const {
  for (Property const& property : properties_) {
    std::vector<double> const& values = gradient.*property.member;
    for (std::size_t i = 0; i < values.size(); ++i) result[i] = setting_.free[i] ? property.unit * values[i] : 0;
    result = result.subspan(values.size());
  }
}

std::size_t Unknowns::stride(int axis) const {
  auto const& axes = setting_.grid.axes;
  return axis == 2 ? 1 : std::size_t{1} * axes[2].cells * (axis == 1 ? 1 : axes[1].cells);
}

double Unknowns::penalise(Values x, Values direction, std::span<double> sum) const {
  constexpr double rounding = 0.01;  // of the total variation's corner
  std::vector<bool> const& free = setting_.free;
  double value = 0;
  for (std::size_t p = 0; p < properties_.size(); ++p) {
    scene::Unknown const& plan = properties_[p].plan;
    if (plan.smoothness == 0 && plan.total_variation == 0) continue;
    double const share = 1. / static_cast<double>(std::ranges::count(free, true));
    for (std::size_t cell = 0, i = p * free.size(); cell < free.size(); ++cell, ++i) {
      if (!free[cell]) continue;
      // Slopes are per wavelength, and between free cells alone.
      std::array<double, 3> factors{};
      double square = 0;
      for (int axis = 0; axis < 3; ++axis) {
        Axis const& along = setting_.grid.axes[axis];
        if (int(cell / stride(axis) % along.cells) + 1 == along.cells || !free[cell + stride(axis)]) continue;
        factors[axis] = std::pow(wavelength_ / along.spacing, 2);
        square += factors[axis] * std::pow(x[i + stride(axis)] - x[i], 2);
      }
      double const length = std::sqrt(square + rounding * rounding);
      value += share * (plan.smoothness * square + plan.total_variation * (length - rounding));
      for (int axis = 0; axis < 3; ++axis) {
        if (factors[axis] == 0) continue;
        double const flow = share * (2 * plan.smoothness + plan.total_variation / length) * factors[axis] *
                            (direction[i + stride(axis)] - direction[i]);
        sum[i + stride(axis)] += flow;
        sum[i] -= flow;
      }
    }
  }
  return value;
}

/// A decaying exponential up and down each axis, which is symmetric and positive definite.
void Unknowns::smooth(std::span<double> values, double reach) const {
  for (int axis = 0; axis < 3; ++axis) {
    Axis const& along = setting_.grid.axes[axis];
    if (along.cells == 1) continue;
    double const decay = std::exp(-along.spacing / reach);
    std::size_t const step = stride(axis), slab = step * along.cells;
    for_each_on_host("undertow::inversion::smooth", values.size() / slab, [&](std::size_t n) {
      std::span<double> const v = values.subspan(n * slab, slab);
      for (std::size_t i = step; i < slab; ++i) v[i] += decay * v[i - step];
      for (std::size_t i = slab - step; i-- > 0;) v[i] += decay * v[i + step];
    });
  }
}

void Unknowns::precondition(std::span<double> vector, double reach, Values factors) const {
  auto const weigh = [&] {
    for (std::size_t p = 0, i = 0; p < properties_.size(); ++p) {
      for (std::size_t cell = 0; cell < setting_.cells(); ++cell, ++i) {
        vector[i] *= properties_[p].plan.scale * (factors.empty() ? 1 : factors[cell]);
      }
    }
  };
  weigh();
  if (reach > 0) smooth(vector, reach);
  weigh();
}

}  // namespace undertow::imaging
