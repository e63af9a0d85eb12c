#include "propagators/absorber.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/constants.hpp"

namespace undertow {
namespace {

double value_at(Grading const& grading, double depth) {
  return std::lerp(grading.min, grading.max.value_or(grading.min),
                   std::pow(grading.reverse ? 1 - depth : depth, grading.power));
}

struct Stretch {
  double alpha = 0, kappa = 1, sigma = 0;

  [[nodiscard]] bool is_idle() const { return kappa == 1 && sigma == 0; }
};

Stretch stretch_at(StretchProfile const& profile, double depth) {
  return {value_at(profile.alpha, depth), value_at(profile.kappa, depth), value_at(profile.sigma, depth)};
}

/// Two stretches whose product is the sum of these. Its zeros are real, and lie beyond the poles in turn.
std::array<Stretch, 2> factors_of_sum(Stretch one, Stretch other) {
  if (one.alpha > other.alpha) std::swap(one, other);
  double const kappa = one.kappa + other.kappa;
  double const first = one.alpha + one.sigma / kappa, second = other.alpha + other.sigma / kappa;
  double const spread = std::hypot((first - second) / 2, std::sqrt(one.sigma * other.sigma) / kappa);
  double const mean = (first + second) / 2;
  return {{{one.alpha, kappa, kappa * std::max(mean - spread - one.alpha, 0.)},
           {other.alpha, 1, std::max(mean + spread - other.alpha, 0.)}}};
}

/// The two filters of planes `first`, `first` + 1, ... cells into a layer, short of its back wall.
std::array<std::vector<Absorber>, 2> inward_filters(LayerProfile const& layer, int cells, double first,
                                                    double time_step) {
  std::array<std::vector<Absorber>, 2> filters;
  for (int plane = 0; plane < cells; ++plane) {
    double const depth = (plane + first) / cells;
    std::array<Stretch, 2> both{stretch_at(layer, depth), layer.second ? stretch_at(*layer.second, depth) : Stretch{}};
    if (layer.second && layer.multipole) both = factors_of_sum(both[0], both[1]);
    if (plane == 0 && both[0].is_idle() && both[1].is_idle()) continue;
    for (int n = 0; n < 2; ++n)
      filters[n].push_back(stretch_filter(both[n].alpha, both[n].kappa, both[n].sigma, time_step));
  }
  return filters;
}

/// Gedney (1996).
void tune(Grading& sigma, double spacing, double refractive_index) {
  sigma.max = sigma.max.value_or(.8 * (sigma.power + 1) / (vacuum_impedance * spacing * refractive_index));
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

// Loss alone lets grazing waves through and does nothing to evanescent ones. The real stretch moves the wall away from
// both, and the shift keeps the first cells gentle at low frequencies. The factors gave the least error against large
// domains, over surface and borehole surveys at orders 2 and 4.
LayerProfile tuned_profile(std::array<double, 2> const& frequencies, double spacing, double refractive_index) {
  auto const admittance = [](double frequency) { return 2 * std::numbers::pi * frequency * vacuum_permittivity; };
  double const sigma = 5.8 / (vacuum_impedance * spacing * refractive_index);
  return {{.alpha = {2, true, .18 * admittance(frequencies[0]), .9 * admittance(frequencies[0])},
           .kappa = {4, false, 1, 1 + .3 * sigma / admittance(frequencies[1])},
           .sigma = {3, false, 0, sigma}}};
}

void add_layer(Axis& axis, bool high, int cells, LayerProfile profile, double refractive_index, double time_step) {
  tune(profile.sigma, axis.spacing, refractive_index);
  if (profile.second) tune(profile.second->sigma, axis.spacing, refractive_index);
  auto electric = inward_filters(profile, cells, 0, time_step),
       magnetic = inward_filters(profile, cells, .5, time_step);
  for (int n = 0; n < (profile.second ? 2 : 1); ++n) {
    if (!high) {
      electric[n].emplace_back();  // for E on the wall, where the list must begin
      std::ranges::reverse(electric[n]);
      std::ranges::reverse(magnetic[n]);
    }
    auto const side = high ? &Layers::high : &Layers::low;
    (n == 0 ? axis.electric : axis.second_electric).*side = std::move(electric[n]);
    (n == 0 ? axis.magnetic : axis.second_magnetic).*side = std::move(magnetic[n]);
  }
}

}  // namespace undertow
