#include "imaging/inversion/picking.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>
#include "imaging/signal.hpp"

namespace undertow::imaging {
namespace {

/// energy[n] is that of the samples before n.
std::vector<double> running_energy(std::span<float const> trace) {
  std::vector<double> energy(trace.size() + 1);
  std::transform_inclusive_scan(trace.begin(), trace.end(), energy.begin() + 1, std::plus(),
                                [](double value) { return value * value; });
  return energy;
}

double noise_of(std::span<float const> trace, double period) {
  std::vector<double> const energy = running_energy(trace);
  std::size_t const length = std::clamp<double>(period, 1, static_cast<double>(trace.size()));
  std::vector<double> powers;
  for (std::size_t end = length; end <= trace.size(); end += (length + 1) / 2) {
    powers.push_back((energy[end] - energy[end - length]) / static_cast<double>(length));
  }
  auto const quiet = powers.begin() + std::ssize(powers) / 4;
  std::ranges::nth_element(powers, quiet);
  return std::sqrt(*quiet);
}

}  // namespace

double signal_to_noise(std::span<float const> trace, double period) {
  double const peak = peak_of(trace);
  return peak == 0 ? 0 : peak / noise_of(trace, period);
}

double first_break(std::span<float const> trace, double period) {
  double const peak = peak_of(trace);
  double const clear = std::clamp(6 * noise_of(trace, period), peak / 40, peak / 2);
  double const seen =
      std::ranges::find_if(trace, [&](float value) { return std::abs(value) >= clear; }) - trace.begin();
  std::size_t const first = std::max(seen - 2 * period, 0.);
  std::size_t const count = std::min(seen + period / 4, static_cast<double>(trace.size())) - static_cast<double>(first);
  if (count == 0) return 0;
  std::vector<double> const energy = running_energy(trace.subspan(first, count));

  // Without a floor, a pulse in silence would begin wherever it rises above rounding.
  double const floor = std::pow(peak_of(trace.subspan(first, count)) / 30., 2);
  std::size_t best = 0;
  double least = HUGE_VAL;
  for (std::size_t split = 1; split < count; ++split) {
    auto const before = static_cast<double>(split), after = static_cast<double>(count - split);
    double const criterion = before * std::log(energy[split] / before + floor) +
                             after * std::log((energy[count] - energy[split]) / after + floor);
    if (criterion < least) least = criterion, best = split;
  }
  return static_cast<double>(first + best);
}

}  // namespace undertow::imaging
