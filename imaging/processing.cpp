#include "imaging/processing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "core/runtime.hpp"
#include "imaging/signal.hpp"

namespace undertow::imaging {
namespace {

constexpr double nanosecond = 1e-9;

/// Every step starts from traces that hold signal alone.
void begin_step(Radargram& radargram, std::string description) {
  radargram.clear_markers();
  radargram.steps.push_back(std::move(description));
}

void for_each_trace(Radargram& radargram, char const* label, std::function<void(std::span<float>)> const& body) {
  for_each_on_host(label, radargram.traces, [&](std::size_t n) { body(radargram.trace(n)); });
}

/// Half a window, in samples.
std::size_t reach_of(Radargram const& radargram, double window, char const* what) {
  require(window >= 2 * radargram.dt, "the ", what, " window of ", window / nanosecond,
          " ns is shorter than two samples, which are ", radargram.dt / nanosecond, " ns each");
  return std::lround(std::min<double>(window / radargram.dt / 2, radargram.samples));
}

/// One output as a weighted sum of neighbouring inputs. The weights add up to one.
struct Stencil {
  std::size_t first;
  std::vector<float> weights;

  Stencil(std::size_t from, std::size_t to, std::function<double(std::size_t)> const& weight) : first(from) {
    for (std::size_t n = from; n < to; ++n) weights.push_back(static_cast<float>(weight(n)));
    auto const total = static_cast<float>(std::accumulate(weights.begin(), weights.end(), 0.0));
    for (float& each : weights) each /= total;
  }

  template <class T>
  T operator()(T const* inputs) const {
    return std::transform_reduce(weights.begin(), weights.end(), inputs + first, T{});
  }
};

/// Flat up to 0.75 of the Nyquist frequency, and 70 dB down from 1.25 of it.
constexpr double sinc_lobes = 12;

/// `distances` rise from zero.
Stencil stencil_at(std::vector<double> const& distances, double at, double spacing) {
  auto const index_above = [&](double x) -> std::size_t {
    return std::ranges::upper_bound(distances, x) - distances.begin();
  };
  std::size_t const first = index_above(at - spacing * (1 - 1e-6));
  std::size_t const end = index_above(at + spacing * (1 - 1e-6));
  if (end - first > 2) return {first, end, [&](std::size_t n) { return spacing - std::abs(distances[n] - at); }};
  std::size_t const above = index_above(at);
  if (above == distances.size()) return {above - 1, above, [](std::size_t) { return 1; }};
  return {above - 1, above + 1, [&](std::size_t n) { return std::abs(distances[2 * above - 1 - n] - at); }};
}

}  // namespace

void set_time_zero(Radargram& radargram, double time) {
  double const window = radargram.dt * static_cast<double>(radargram.samples - 1);
  require(std::abs(time) < window, "time zero at ", time / nanosecond, " ns lies outside the traces, which last ",
          window / nanosecond, " ns");
  begin_step(radargram, fmt::format("time zero at {:g} ns", time / nanosecond));
  std::size_t const dropped = std::max(0L, std::lround(time / radargram.dt));
  std::size_t const kept = radargram.samples - dropped;
  for (std::size_t n = 0; n < radargram.traces && dropped > 0; ++n) {
    std::ranges::copy(radargram.trace(n).last(kept), &radargram.values[n * kept]);
  }
  radargram.samples = kept;
  radargram.values.resize(radargram.traces * kept);
  double const shift = radargram.dt * static_cast<double>(dropped);
  radargram.time_zero = time - shift;
  if (radargram.pulse_time) *radargram.pulse_time -= shift;
}

void dewow(Radargram& radargram, double window) {
  std::size_t const reach = reach_of(radargram, window, "dewow");
  begin_step(radargram, fmt::format("dewow over {:g} ns", window / nanosecond));
  for_each_trace(radargram, "undertow::imaging::dewow", [&](std::span<float> trace) {
    std::ranges::transform(trace, running_mean(trace, reach), trace.begin(), std::minus());
  });
}

void band_pass(Radargram& radargram, double low, double high) {
  require(low >= 0 && low < high, "the band from ", low / 1e6, " to ", high / 1e6, " MHz is empty");
  require(low < 0.5 / radargram.dt, "the band starts at ", low / 1e6, " MHz, above the ", 0.5e-6 / radargram.dt,
          " MHz that the traces can hold");
  begin_step(radargram, fmt::format("band-pass from {:g} to {:g} MHz", low / 1e6, high / 1e6));
  filter_traces(radargram, [&](double frequency) { return band_response(frequency, low, high); });
}

void remove_background(Radargram& radargram, std::optional<std::size_t> window) {
  require(std::min(radargram.traces, window.value_or(2)) >= 2, "a background is the mean of at least two traces");
  begin_step(radargram, window ? fmt::format("background of {} traces removed", *window) : "background removed");
  std::size_t const reach = window ? *window / 2 : radargram.traces;
  std::vector<float> result(radargram.values.size());
  std::vector<double> sum(radargram.samples);
  auto const add = [&](std::size_t n, double sign) {
    std::ranges::transform(sum, radargram.trace(n), sum.begin(), [sign](double a, float b) { return a + sign * b; });
  };
  for (std::size_t n = 0, first = 0, end = 0; n < radargram.traces; ++n) {
    while (end < radargram.traces && end <= n + reach) add(end++, 1);
    while (first + reach < n) add(first++, -1);
    double const share = 1 / static_cast<double>(end - first);
    std::ranges::transform(radargram.trace(n), sum, &result[n * radargram.samples],
                           [share](float value, double total) { return static_cast<float>(value - total * share); });
  }
  radargram.values = std::move(result);
}

void apply_gain(Radargram& radargram, double power, double rate) {
  require(power >= 0, "the power of a gain is ", power, ", and must not be negative");
  std::vector<float> gain(radargram.samples);
  for (std::size_t n = 0; n < gain.size(); ++n) {
    double const time = std::max(0.0, static_cast<double>(n) * radargram.dt - radargram.time_zero.value_or(0));
    double const factor = std::pow(time / nanosecond, power) * std::pow(10, rate * time / 20);
    require(factor < 1e20, "the gain passes 400 dB at ", time / nanosecond, " ns");
    gain[n] = static_cast<float>(factor);
  }
  begin_step(radargram, fmt::format("gain of t^{:g} and {:g} dB/ns", power, rate * nanosecond));
  for_each_trace(radargram, "undertow::imaging::gain", [&](std::span<float> trace) {
    std::ranges::transform(trace, gain, trace.begin(), std::multiplies());
  });
}

void automatic_gain(Radargram& radargram, double window) {
  std::size_t const reach = reach_of(radargram, window, "gain");
  begin_step(radargram, fmt::format("automatic gain over {:g} ns", window / nanosecond));
  for_each_trace(radargram, "undertow::imaging::automatic_gain", [&](std::span<float> trace) {
    float const peak = peak_of(trace);
    if (peak == 0) return;
    std::vector<float> power(trace.size());
    std::ranges::transform(trace, power.begin(), [peak](float value) { return value / peak * (value / peak); });
    // The floor, 120 dB down, keeps rounding errors from being raised to full scale.
    std::ranges::transform(trace, running_mean(power, reach), trace.begin(), [peak](float value, float mean) {
      return value / peak / std::sqrt(std::max(mean, 1e-12F));
    });
  });
}

void resample_time(Radargram& radargram, double dt) {
  double const last = static_cast<double>(radargram.samples - 1);
  require(dt > 0 && dt <= last * radargram.dt, "a sample interval of ", dt / nanosecond,
          " ns does not suit traces that last ", last * radargram.dt / nanosecond, " ns");
  double const step = dt / radargram.dt;
  double const count = std::floor(last / step + 1e-6) + 1;
  require_room(static_cast<double>(radargram.traces) + 4 * sinc_lobes, count);
  begin_step(radargram, fmt::format("resampled to {:g} ns", dt / nanosecond));

  double const width = std::max(1.0, step);
  std::vector<Stencil> stencils;
  for (std::size_t n = 0; n < static_cast<std::size_t>(count); ++n) {
    double const at = static_cast<double>(n) * step;
    stencils.emplace_back(
        std::ceil(std::max(0.0, at - sinc_lobes * width)), std::min(last, at + sinc_lobes * width) + 1,
        [&](std::size_t old) { return windowed_sinc((static_cast<double>(old) - at) / width, sinc_lobes); });
  }
  std::vector<float> result(radargram.traces * stencils.size());
  for_each_on_host("undertow::imaging::resample_time", radargram.traces, [&](std::size_t n) {
    std::ranges::transform(stencils, &result[n * stencils.size()],
                           [&](Stencil const& stencil) { return stencil(radargram.trace(n).data()); });
  });
  radargram.values = std::move(result);
  radargram.samples = stencils.size();
  radargram.dt = dt;
}

void resample_distance(Radargram& radargram, double spacing) {
  require(radargram.positions.size() >= 2, "the traces have no positions to resample between");
  double const origin = radargram.positions[0];
  double const sense = radargram.positions.back() < origin ? -1 : 1;
  std::vector<double> distances;
  for (double const position : radargram.positions) distances.push_back((position - origin) * sense);
  auto const turn = std::ranges::is_sorted_until(distances);
  require(turn == distances.end(), "the line turns back at trace ", turn - distances.begin());
  require(spacing > 0 && spacing <= distances.back(), "a spacing of ", spacing, " m does not suit a line of ",
          distances.back(), " m");
  double const count = std::floor(distances.back() / spacing + 1e-6) + 1;
  require_room(count, static_cast<double>(radargram.samples));
  begin_step(radargram, fmt::format("resampled to {:g} m", spacing));

  auto const traces = static_cast<std::size_t>(count);
  std::vector<float> result(traces * radargram.samples);
  std::vector<double> positions(traces);
  std::vector<double> elevations(radargram.elevations.empty() ? 0 : traces);
  for_each_on_host("undertow::imaging::resample_distance", traces, [&](std::size_t n) {
    double const at = static_cast<double>(n) * spacing;
    Stencil const stencil = stencil_at(distances, at, spacing);
    positions[n] = origin + sense * at;
    if (!elevations.empty()) elevations[n] = stencil(radargram.elevations.data());
    float* const sum = &result[n * radargram.samples];
    for (std::size_t i = 0; i < stencil.weights.size(); ++i) {
      std::span<float const> const trace = radargram.trace(stencil.first + i);
      for (std::size_t sample = 0; sample < trace.size(); ++sample) sum[sample] += stencil.weights[i] * trace[sample];
    }
  });
  radargram.traces = traces;
  radargram.values = std::move(result);
  radargram.positions = std::move(positions);
  radargram.elevations = std::move(elevations);
}

void take_envelope(Radargram& radargram) {
  begin_step(radargram, "envelope");
  std::ranges::transform(analytic_signal(radargram), radargram.values.begin(),
                         [](std::complex<float> value) { return std::abs(value); });
}

void process(Radargram& radargram, Recipe const& recipe) {
  radargram.clear_markers();
  require_moderate(radargram);
  bool const cuts = recipe.zero_at_pulse || recipe.time_zero;
  bool const levels = recipe.background || recipe.background_window;
  bool const gains = recipe.gain_power != 0 || recipe.gain_rate != 0;

  if (recipe.dewow || recipe.dewow_window) {
    dewow(radargram, recipe.dewow_window ? *recipe.dewow_window : 2 / dominant_frequency(radargram));
  }
  if (cuts || levels || gains || recipe.agc_window || recipe.envelope) radargram.pulse_time = pulse_time(radargram);
  if (cuts) set_time_zero(radargram, recipe.time_zero ? *recipe.time_zero : pulse_time(radargram));
  if (recipe.band) band_pass(radargram, recipe.band->first, recipe.band->second);
  if (recipe.spacing) resample_distance(radargram, *recipe.spacing);
  if (levels) remove_background(radargram, recipe.background_window);
  if (gains) apply_gain(radargram, recipe.gain_power, recipe.gain_rate);
  if (recipe.agc_window) automatic_gain(radargram, *recipe.agc_window);
  if (recipe.envelope) take_envelope(radargram);
  if (recipe.dt) resample_time(radargram, *recipe.dt);
}

}  // namespace undertow::imaging
