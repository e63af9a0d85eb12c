#include "imaging/inversion/wavelet.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/error.hpp"

namespace undertow::imaging {
namespace {

double ramp(double share) { return (1 - std::cos(std::numbers::pi * std::clamp(share, 0., 1.))) / 2; }

/// A wavelet must rise from zero, and one without an end would explain the ground's echoes too.
void confine(std::span<double> wavelet, std::array<double, 2> const& span, double period, double dt) {
  for (std::size_t step = 0; step < wavelet.size(); ++step) {
    double const time = (static_cast<double>(step) + .5) * dt;
    wavelet[step] *= ramp(2 * time / span[0]) * ramp((span[1] - time) / period + 4);
  }
}

}  // namespace

void estimate_wavelets(std::vector<double>& wavelets, std::span<double const> traces, DataMisfit const& misfit,
                       Setting const& setting) {
  std::size_t const steps = setting.steps(), count = traces.size() / steps;
  TraceFilter<double> filter(steps, setting.lattice.time_step, count);
  TraceFilter<double>::Response cross(filter.bins()), simulated;
  std::vector<double> power(filter.bins());
  std::vector<double> log_ratios;
  double observed_power = 0;
  for (std::size_t first = 0; first < count; first += filter.batch()) {
    std::size_t const batch = std::min(filter.batch(), count - first);
    auto const part = [&](std::span<double const> all, std::size_t n, std::size_t length = 1) {
      return all.subspan((first + n) * steps, length * steps);
    };
    auto const spectra = filter.spectra(part(traces, 0, batch));
    simulated.assign(spectra.begin(), spectra.end());
    auto const observed = filter.spectra(part(misfit.observed(), 0, batch));
    for (std::size_t n = 0; n < batch; ++n) {
      double const of_simulated = misfit.linear_weight(first + n, part(traces, n));
      double const of_observed = misfit.linear_weight(first + n, part(misfit.observed(), n));
      for (std::size_t bin = 0, i = n * power.size(); bin < power.size(); ++bin, ++i) {
        cross[bin] += of_simulated * of_observed * std::conj(simulated[i]) * observed[i];
        power[bin] += std::norm(of_simulated * simulated[i]);
        observed_power += std::norm(of_observed * observed[i]);
      }
      if (of_simulated > 0 && of_observed > 0) log_ratios.push_back(std::log(of_simulated / of_observed));
    }
  }
  double const peak = std::ranges::max(power);
  require(peak > 0 && !log_ratios.empty(), setting.plan.origin,
          ": no wave reaches the receivers within the time window, so the wavelet cannot be estimated");

  // Normalised traces do not tell the amplitude, so their typical ratio is put back.
  double const ratio = std::exp(std::reduce(log_ratios.begin(), log_ratios.end()) / double(log_ratios.size()));
  double const gain = std::sqrt(observed_power / std::reduce(power.begin(), power.end()));
  double const water_level = 1e-3 * peak;
  for (std::size_t bin = 0; bin < cross.size(); ++bin) {
    cross[bin] = ratio * (cross[bin] + water_level * gain) / (power[bin] + water_level);
  }
  filter.apply(cross, wavelets);
  for (std::size_t first = 0; first < wavelets.size(); first += steps) {
    confine(std::span(wavelets).subspan(first, steps), setting.pulse.spans[first / steps], 1 / setting.pulse.frequency,
            setting.lattice.time_step);
  }
}

}  // namespace undertow::imaging
