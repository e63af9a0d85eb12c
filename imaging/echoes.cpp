#include "imaging/echoes.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/error.hpp"
#include "imaging/processing.hpp"
#include "imaging/signal.hpp"
#include "imaging/surface.hpp"
#include "storage/formats/trace_file.hpp"

namespace undertow::imaging {
namespace {

std::complex<float> between_samples(Echoes const& echoes, std::complex<float> const* trace, double time) {
  double const place = std::clamp((time - echoes.start) / echoes.dt, 0.0, echoes.samples - 1.0);
  int const before = std::min(static_cast<int>(place), echoes.samples - 2);
  return trace[before] + (trace[before + 1] - trace[before]) * static_cast<float>(place - before);
}

/// Where processing has removed the direct wave, what is left of it does not stand above the noise.
std::optional<double> direct_rise(Echoes const& echoes, std::vector<std::complex<float>> const& common) {
  auto const envelope = [&](double time) { return std::abs(between_samples(echoes, common.data(), time)); };
  double const crossing = echoes.separation / light_speed;
  return envelope(crossing) > 5 * echoes.noise ? rise_time(envelope, crossing, echoes.period) : std::nullopt;
}

/// Subtracts the median trace where most traces agree with it, as far as noise lets them: from the direct wave and
/// from level layers, but not from a hyperbola that fills a short line. Also measures that noise and that wave.
void remove_common_arrivals(Echoes& echoes) {
  std::vector<std::size_t> const traces = spread_traces(echoes.traces, 1000);
  std::vector<float> row(traces.size());
  std::vector<std::complex<float>> common(echoes.samples);
  std::vector<float> spreads(echoes.samples);
  for (int sample = 0; sample < echoes.samples; ++sample) {
    auto const median_of = [&](auto const& part) {
      std::ranges::transform(traces, row.begin(),
                             [&](std::size_t n) { return part(echoes.values[n * echoes.samples + sample]); });
      return median(row);
    };
    std::complex<float> const centre(median_of([](auto z) { return z.real(); }),
                                     median_of([](auto z) { return z.imag(); }));
    spreads[sample] = median_of([&](auto z) { return std::abs(z - centre); });
    common[sample] = centre;
  }
  echoes.noise = std::max(median(row = spreads), 1e-5F);
  echoes.pulse_rise = direct_rise(echoes, common);
  for (int sample = 0; sample < echoes.samples; ++sample) {
    float const excess = std::max(0.0F, spreads[sample] - 1.3F * echoes.noise);
    common[sample] *= std::clamp(2 - 4 * excess / std::max(std::abs(common[sample]), 1e-30F), 0.0F, 1.0F);
  }
  for (std::size_t n = 0; n < echoes.values.size(); ++n) echoes.values[n] -= common[n % common.size()];
}

}  // namespace

Radargram regular_profile(Radargram radargram, Acquisition const& acquisition) {
  require(radargram.traces >= 8, "a profile of ", radargram.traces, " traces is too short; it takes at least 8");
  radargram.clear_markers();
  require_moderate(radargram);
  if (acquisition.spacing) {
    require(*acquisition.spacing > 0 && std::isfinite(*acquisition.spacing), "the spacing is ", *acquisition.spacing,
            " m, and must be positive");
    radargram.positions = even_positions(0, *acquisition.spacing, radargram.traces);
  }
  require(!radargram.positions.empty(), "the file does not say how far apart its traces are; give --spacing");
  if (!radargram.spacing()) {
    double const length = std::abs(radargram.positions.back() - radargram.positions[0]);
    resample_distance(radargram, length / static_cast<double>(radargram.traces - 1));
  }
  double const spacing = radargram.spacing().value_or(0);
  require(spacing >= 1e-6 && spacing <= 1e4, "the traces are ", spacing, " m apart, which is not from 1 µm to 10 km");
  if (acquisition.separation) {
    require(*acquisition.separation >= 0 && std::isfinite(*acquisition.separation), "the separation is ",
            *acquisition.separation, " m, and must not be negative");
    radargram.separation = acquisition.separation;
  }
  require(radargram.separation.value_or(0) <= 1e4, "the antennas are more than 10 km apart");
  radargram.pulse_time = acquisition.pulse_time ? *acquisition.pulse_time : pulse_time(radargram);
  double const window = radargram.dt * static_cast<double>(radargram.samples);
  require(std::abs(*radargram.pulse_time) < window, "time zero at ", *radargram.pulse_time * 1e9,
          " ns lies outside the traces, which last ", window * 1e9, " ns");
  return radargram;
}

double ground_wave_lag(Acquisition const& acquisition, double separation, double frequency, double velocity) {
  double const delay = separation * (1 / velocity - 1 / light_speed);
  return acquisition.ground_coupled && !acquisition.pulse_time && delay * frequency < 0.6 ? delay / 2 : 0;
}

std::complex<float> Echoes::at(int trace, double time) const {
  return between_samples(*this, &values[static_cast<std::size_t>(trace) * samples], time);
}

std::optional<double> rise_time(std::function<double(double)> const& envelope, double time, double period) {
  double const step = period / Echoes::samples_in_period;
  double const expected = time;
  while (envelope(time + step) > envelope(time)) time += step;
  while (envelope(time - step) > envelope(time)) time -= step;
  double const before = envelope(time - step), height = envelope(time), after = envelope(time + step);
  if (std::abs(time - expected) > period / 2 || before + after >= 2 * height) return std::nullopt;
  double const peak = time + step * (after - before) / (2 * (2 * height - before - after));

  for (double later = height;; time -= step) {
    double const earlier = envelope(time - step);
    if (!(peak - time < 2 * period)) return std::nullopt;
    if (earlier <= height / 4) return peak - time + step * (later - height / 4) / (later - earlier);
    later = earlier;
  }
}

Echoes extract_echoes(Radargram profile, double frequency, double slowest, bool ground_coupled) {
  Echoes echoes;
  echoes.period = 1 / frequency;
  double const needed = slowest * echoes.period / 8;
  if (profile.spacing() < needed / 2) {
    double const length = std::abs(profile.positions.back() - profile.positions[0]);
    resample_distance(profile, std::min(needed, length / 7));
  }
  band_pass(profile, 0.7 * frequency, 1.5 * frequency);
  resample_time(profile, echoes.period / Echoes::samples_in_period);

  echoes.traces = static_cast<int>(profile.traces);
  echoes.samples = static_cast<int>(profile.samples);
  echoes.dt = profile.dt;
  echoes.spacing = profile.spacing().value_or(0);
  echoes.start = -profile.pulse_time.value_or(0);
  echoes.separation = profile.separation.value_or(0);
  echoes.ground_coupled = ground_coupled;
  // On a scale of their own, so that powers of them stay within the range of a float.
  float const peak = peak_of(profile.values);
  for (float& value : profile.values) value = peak > 0 ? value / peak : 0;
  echoes.values = analytic_signal(profile);
  remove_common_arrivals(echoes);
  return echoes;
}

double travel_time(Echoes const& echoes, Diffractor const& point, double x) {
  auto const leg = [&](double offset) { return std::sqrt(offset * offset + point.depth * point.depth); };
  return (leg(x - point.x - echoes.separation / 2) + leg(x - point.x + echoes.separation / 2)) / point.velocity;
}

Arrival arrival(Echoes const& echoes, Diffractor const& point, int trace) {
  double const x = trace * echoes.spacing;
  double const time = travel_time(echoes, point, x);
  double const obliquity = travel_time(echoes, point, point.x) / time;
  auto const turn = [&](double offset) {
    return surface_turn(offset / std::sqrt(offset * offset + point.depth * point.depth), point.velocity);
  };
  double const half = echoes.separation / 2;
  double const phase = echoes.ground_coupled ? std::arg(turn(x - point.x - half) * turn(x - point.x + half)) : 0;
  return {trace, time + point.ringing, phase, obliquity * obliquity};
}

double crest_time(Echoes const& echoes, Arrival const& echo) {
  return echo.time - echo.phase / (2 * std::numbers::pi) * echoes.period;
}

std::optional<Diffractor> diffractor_at(Echoes const& echoes, double x, double time, double velocity) {
  double const path = velocity * time / 2;
  double const half = echoes.separation / 2;
  // Shallower than this, an echo is part of the ground wave.
  if (path < 1.2 * half || time < 0.5 * echoes.period) return std::nullopt;
  return Diffractor{x, std::sqrt(path * path - half * half), velocity};
}

double aperture(Echoes const& echoes, Diffractor const& point) {
  // Out to 55 degrees, but far enough for one period of delay and no farther than three.
  double const apex = travel_time(echoes, point, point.x);
  double const delay = std::clamp(0.75 * apex, echoes.period, 3 * echoes.period);
  return point.velocity / 2 * std::sqrt(delay * (2 * apex + delay));
}

}  // namespace undertow::imaging
