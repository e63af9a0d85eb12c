#include "imaging/signal.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/constants.hpp"
#include "core/error.hpp"
#include "core/runtime.hpp"
#include "imaging/trace_filter.hpp"

namespace undertow::imaging {
namespace {

void remove_mean(std::span<float> trace) {
  auto const mean =
      static_cast<float>(std::accumulate(trace.begin(), trace.end(), 0.0) / static_cast<double>(trace.size()));
  for (float& value : trace) value -= mean;
}

}  // namespace

void filter_traces(Radargram& radargram, std::function<std::complex<double>(double)> const& response) {
  TraceFilter<float> filter(radargram.samples, radargram.dt, radargram.traces);
  for_each_on_host("undertow::imaging::remove_means", radargram.traces,
                   [&](std::size_t n) { remove_mean(radargram.trace(n)); });
  filter.apply(filter.tabulate(response), radargram.values);
}

double band_response(double frequency, double low, double high) {
  double const octaves = std::max({0.0, low > 0 ? std::log2(low / frequency) : 0, std::log2(frequency / high)});
  return octaves < 1 ? (1 + std::cos(std::numbers::pi * octaves)) / 2 : 0;
}

std::vector<std::complex<float>> analytic_signal(Radargram const& radargram) {
  Radargram quadrature = radargram;
  filter_traces(quadrature, [](double) { return std::complex<double>(0, -1); });
  std::vector<std::complex<float>> signal(radargram.values.size());
  for (std::size_t n = 0; n < signal.size(); ++n) signal[n] = {radargram.values[n], quadrature.values[n]};
  return signal;
}

std::vector<float> running_mean(std::span<float const> values, std::size_t reach) {
  std::vector<double> sums(values.size() + 1);
  std::inclusive_scan(values.begin(), values.end(), sums.begin() + 1, std::plus(), 0.0);
  std::vector<float> means(values.size());
  for (std::size_t n = 0; n < values.size(); ++n) {
    std::size_t const first = n - std::min(n, reach);
    std::size_t const end = std::min(values.size(), n + reach + 1);
    means[n] = static_cast<float>((sums[end] - sums[first]) / static_cast<double>(end - first));
  }
  return means;
}

double windowed_sinc(double x, double lobes) {
  double const angle = std::numbers::pi * x;
  double const window = 0.42 + 0.5 * std::cos(angle / lobes) + 0.08 * std::cos(2 * angle / lobes);
  return angle == 0 ? 1 : window * std::sin(angle) / angle;
}

float peak_of(std::span<float const> values) {
  return std::abs(std::ranges::max(values, {}, [](float value) { return std::abs(value); }));
}

float median(std::span<float> values) {
  auto const middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

std::vector<std::size_t> spread_traces(std::size_t traces, std::size_t most) {
  std::vector<std::size_t> indices(std::min(traces, most));
  for (std::size_t n = 0; n < indices.size(); ++n) indices[n] = n * traces / indices.size();
  return indices;
}

Radargram median_trace(Radargram const& radargram) {
  Radargram result;
  result.traces = 1;
  result.samples = radargram.samples;
  result.dt = radargram.dt;
  std::vector<std::size_t> const traces = spread_traces(radargram.traces, 1000);
  std::vector<float> row(traces.size());
  for (std::size_t sample = 0; sample < radargram.samples; ++sample) {
    std::ranges::transform(traces, row.begin(), [&](std::size_t n) { return radargram.trace(n)[sample]; });
    result.values.push_back(median(row));
  }
  return result;
}

double dominant_frequency(Radargram const& radargram) {
  std::vector<std::size_t> const traces = spread_traces(radargram.traces, 64);
  TraceFilter<float> spectra(radargram.samples, radargram.dt, traces.size());
  std::vector<double> power(spectra.bins());
  for (std::size_t first = 0; first < traces.size(); first += spectra.batch()) {
    std::vector<float> some;
    for (std::size_t n = first; n < std::min(first + spectra.batch(), traces.size()); ++n) {
      some.insert(some.end(), radargram.trace(traces[n]).begin(), radargram.trace(traces[n]).end());
      remove_mean(std::span(some).last(radargram.samples));
    }
    auto const bins = spectra.spectra(some);
    for (std::size_t n = 0; n < bins.size(); ++n) power[n % power.size()] += std::norm(std::complex<double>(bins[n]));
  }

  // Fewer than two cycles in a trace are wow, not pulse. Power per octave, not per hertz, discounts the rest of it.
  std::size_t peak = 0;
  for (std::size_t bin = 4; bin < power.size(); ++bin) {
    if (power[bin] * bin > power[peak] * peak) peak = bin;
  }
  require(peak > 0, "the traces hold no pulse to measure");
  double moment = 0;
  double total = 0;
  for (std::size_t bin = peak / 2; bin < std::min(power.size(), 2 * peak); ++bin) {
    moment += power[bin] * spectra.frequency(bin);
    total += power[bin];
  }
  return moment / total;
}

double pulse_time(Radargram const& radargram) {
  if (radargram.pulse_time) return *radargram.pulse_time;
  double const frequency = dominant_frequency(radargram);
  Radargram common = median_trace(radargram);
  filter_traces(common, [&](double f) { return band_response(f, frequency / 2, 2 * frequency); });
  std::vector<float> envelope;
  for (std::complex<float> const value : analytic_signal(common)) envelope.push_back(std::abs(value));

  float const strong = std::ranges::max(envelope) / 2;
  std::size_t peak = 0;
  while (peak + 1 < envelope.size() && (envelope[peak] < strong || envelope[peak + 1] > envelope[peak])) ++peak;
  double place = static_cast<double>(peak);
  if (peak > 0 && peak + 1 < envelope.size()) {
    double const curvature = envelope[peak - 1] - 2.0 * envelope[peak] + envelope[peak + 1];
    if (curvature < 0) place += (envelope[peak - 1] - envelope[peak + 1]) / (2 * curvature);
  }
  return place * radargram.dt - radargram.separation.value_or(0) / light_speed;
}

void require_moderate(Radargram const& radargram) {
  auto const wild = std::ranges::find_if_not(radargram.values, [](float value) { return std::abs(value) < 1e30F; });
  if (wild != radargram.values.end()) fail("a sample is ", *wild, ", and must be smaller than 1e30");
}

void require_room(double traces, double samples) {
  double const bytes = traces * samples * sizeof(float);
  require(bytes <= static_cast<double>(available_memory(Device::cpu)) / 2, traces, " traces of ", samples,
          " samples would not fit in the free memory");
}

}  // namespace undertow::imaging
