#include "propagators/absorber.hpp"

#include <algorithm>
#include <cmath>

#include "core/constants.hpp"

namespace undertow {
namespace {

double value_at(Grading const& grading, double depth) {
  return std::lerp(grading.min, grading.max.value_or(grading.min),
                   std::pow(grading.reverse ? 1 - depth : depth, grading.power));
}

/// The filters of planes `first`, `first` + 1, ... cells into a layer, short of its back wall.
std::vector<Absorber> inward_filters(LayerProfile const& layer, int cells, double first, double time_step) {
  std::vector<Absorber> filters;
  for (int plane = 0; plane < cells; ++plane) {
    double const depth = (plane + first) / cells;
    double const kappa = value_at(layer.kappa, depth), sigma = value_at(layer.sigma, depth);
    bool const idle = kappa == 1 && sigma == 0;
    if (!idle || plane > 0) filters.push_back(stretch_filter(value_at(layer.alpha, depth), kappa, sigma, time_step));
  }
  return filters;
}

}  // namespace

// With z for a delay of one step, the filter is (n0 + n1 z) / (d0 + d1 z).
Absorber stretch_filter(double alpha, double kappa, double sigma, double time_step) {
  if (sigma == 0) return {0, 0, 1 / kappa};
  double const rate = 2 * vacuum_permittivity / time_step;
  double const n0 = alpha + rate, n1 = alpha - rate;
  double const d0 = kappa * n0 + sigma, d1 = kappa * n1 + sigma;
  // The engine's form cannot hold a pure delay, and loses digits near one. The gain at rest stays exact.
  constexpr double least_memory = 3e-3;
  double const b = std::copysign(std::max(std::abs(d1 / d0), least_memory), -d1);
  double const at_rest = (n0 + n1) / (d0 + d1);
  double const a = (at_rest - n0 / d0) * (1 - b) / b;
  return {a, b, n0 / d0 - a};
}

void add_layer(Axis& axis, bool high, int cells, LayerProfile profile, double refractive_index, double time_step) {
  // Gedney (1996).
  double const best = .8 * (profile.sigma.power + 1) / (vacuum_impedance * axis.spacing * refractive_index);
  profile.sigma.max = profile.sigma.max.value_or(best);
  std::vector<Absorber> electric = inward_filters(profile, cells, 0, time_step);
  std::vector<Absorber> magnetic = inward_filters(profile, cells, .5, time_step);
  if (!high) {
    electric.emplace_back();  // for E on the wall, where the list must begin
    std::ranges::reverse(electric);
    std::ranges::reverse(magnetic);
  }
  (high ? axis.electric.high : axis.electric.low) = std::move(electric);
  (high ? axis.magnetic.high : axis.magnetic.low) = std::move(magnetic);
}

}  // namespace undertow
