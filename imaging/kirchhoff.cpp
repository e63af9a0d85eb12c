// Kirchhoff migration in two dimensions. With u half the velocity, and r the mean distance to the two antennas,
//   image = sum over traces of  ds cos(angle to the surface's normal) / sqrt(2 pi u r)  *  filtered(r / u),
// where the traces are filtered by sqrt(-i omega).
#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/runtime.hpp"
#include "imaging/migration_methods.hpp"
#include "imaging/signal.hpp"
#include "imaging/surface.hpp"

namespace undertow::imaging {
namespace {

/// A pair of antennas that lies along the surface.
struct Station {
  float depth;
  float along_x, along_z;  ///< the surface's direction, with z downwards
};

std::vector<Station> stations_of(Section const& section, double spacing) {
  std::vector<Station> stations;
  std::size_t const count = section.surface.size();
  for (std::size_t n = 0; n < count; ++n) {
    std::size_t const before = n - std::min<std::size_t>(n, 2);
    std::size_t const after = std::min(count - 1, n + 2);
    double const slope =
        (section.surface[after] - section.surface[before]) / (spacing * static_cast<double>(after - before));
    double const length = std::hypot(1, slope);
    stations.push_back(
        {static_cast<float>(section.surface[n]), static_cast<float>(1 / length), static_cast<float>(slope / length)});
  }
  return stations;
}

/// Within a wavelength of an antenna, the next term of Hankel's expansion counts: a factor 1 + 3 i / (8 k r).
/// This is 3 / (8 k dz) at the pulse's frequency.
constexpr float near_field_scale = 3.0 * migration_samples_in_period / (16 * std::numbers::pi);

/// Adds one trace to a column of the image.
struct Spreader {
  float dz, half_separation, first_sample, velocity;
  float steepest;  ///< the sine at which rays have faded out
  float coupling;  ///< 1 if the surface turns steep rays, and else 0

  void operator()(Station const& station, float offset, std::span<std::complex<float> const> trace,
                  std::span<float> column) const {
    float const reach = (static_cast<float>(trace.size()) - first_sample) * dz;
    float const deepest = station.depth + std::sqrt(std::max(0.0F, reach * reach - offset * offset));
    int const end = static_cast<int>(std::min(deepest / dz + 1, static_cast<float>(column.size())));
    // The rays of a run of rows are worked out in vectors, apart from the scattered reads of the trace.
    constexpr int run = 32;
    for (int first = 0; first < end; first += run) {
      float places[run], cosines[run], sines[run];
      for (int n = 0; n < run; ++n) {
        float const z = static_cast<float>(first + n) * dz - station.depth;
        float const along = offset * station.along_x + z * station.along_z;
        float const below = std::max(0.0F, z * station.along_x - offset * station.along_z);
        auto const leg = [&](float side) { return std::sqrt((along + side) * (along + side) + below * below); };
        float const distance = std::max(dz, (leg(half_separation) + leg(-half_separation)) / 2);
        float const sine = std::abs(along) / distance;
        float const taper = std::min(1.0F, std::max(0.0F, 5 * (1 - sine / steepest)));
        float const weight = taper * below / (distance * std::sqrt(distance) * station.along_x);
        std::complex<float> const turn = surface_turn(coupling * sine, velocity);
        float const real = turn.real() * turn.real() - turn.imag() * turn.imag();
        float const imaginary = -2 * turn.real() * turn.imag();
        float const near_field = near_field_scale * dz / distance;
        places[n] = first_sample + distance / dz;
        cosines[n] = weight * (real - imaginary * near_field);
        sines[n] = -weight * (imaginary + real * near_field);
      }
      for (int n = 0; n < std::min(run, end - first); ++n) {
        std::complex<float> const value = interpolate(trace, places[n]);
        column[first + n] += value.real() * cosines[n] + value.imag() * sines[n];
      }
    }
  }
};

}  // namespace

void migrate_kirchhoff(Radargram profile, MigrationSettings const& settings, Section& section) {
  double const spacing = profile.spacing().value_or(1);
  filter_traces(profile, [&](double frequency) {
    return std::polar(spacing * std::sqrt(2 * frequency / settings.velocity), -std::numbers::pi / 4);
  });
  std::vector<std::complex<float>> const traces = analytic_signal(profile);
  std::vector<Station> const stations = stations_of(section, spacing);

  // Steeper than this, neighbouring traces are over half a period apart, and their sum is aliased.
  // With close traces no ray is left out.
  double const wavelength = 2 * section.dz * migration_samples_in_period;
  Spreader const spread{.dz = static_cast<float>(section.dz),
                        .half_separation = static_cast<float>(profile.separation.value_or(0) / 2),
                        .first_sample = static_cast<float>(section.pulse_time / profile.dt),
                        .velocity = static_cast<float>(settings.velocity),
                        .steepest = static_cast<float>(std::clamp(wavelength / (4 * spacing), 0.5, 1.25)),
                        .coupling = settings.acquisition.ground_coupled ? 1.0F : 0.0F};
  auto const reach = static_cast<std::size_t>(static_cast<double>(section.rows) * section.dz / spacing);
  for_each_on_host("undertow::imaging::kirchhoff", profile.traces, [&](std::size_t column) {
    for (std::size_t n = column - std::min(column, reach); n < std::min(profile.traces, column + reach + 1); ++n) {
      spread(stations[n], static_cast<float>((static_cast<double>(column) - static_cast<double>(n)) * spacing),
             std::span(traces).subspan(n * profile.samples, profile.samples),
             std::span(section.values).subspan(column * section.rows, section.rows));
    }
  });
}

}  // namespace undertow::imaging
