// Stolt's migration (1978). With u half the velocity, and k = sqrt(kx^2 + kz^2),
//   image(kx, kz) = kz / k * data(kx, omega = u k).
#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/runtime.hpp"
#include "fft/host.hpp"
#include "imaging/migration_methods.hpp"
#include "imaging/signal.hpp"
#include "imaging/surface.hpp"

namespace undertow::imaging {
namespace {

using Bin = std::complex<float>;

/// The traces as antennas without separation would have recorded them on the datum, with a sample for each row.
void move_to_datum(Radargram const& profile, Section const& section, std::span<float> moved) {
  double const half = profile.separation.value_or(0) / 2;
  double const first = section.pulse_time / profile.dt;
  for_each_on_host("undertow::imaging::move_to_datum", profile.traces, [&](std::size_t n) {
    for (std::size_t row = 0; row < section.rows; ++row) {
      double const depth = static_cast<double>(row) * section.dz - section.surface[n];
      auto const place = static_cast<float>(first + std::sqrt(depth * depth + half * half) / section.dz);
      moved[n * section.rows + row] = depth >= 0 ? interpolate(profile.trace(n), place) : 0;
    }
  });
}

/// Reads a spectrum between its bins. Its data fill the first half of the transform, so the sinc is turned to
/// centre on that half.
class BinInterpolator {
 public:
  BinInterpolator() : weights_(taps * (steps + 1)) {
    for (int n = 0; n < std::ssize(weights_); ++n) {
      int const step = n / taps;
      double const distance = static_cast<double>(step) / steps + reach - 1 - n % taps;
      weights_[n] = windowed_sinc(distance, reach) * std::polar(1.0, -std::numbers::pi / 2 * distance);
    }
  }

  Bin operator()(std::span<Bin const> bins, double place) const {
    int const first = static_cast<int>(place) - reach + 1;
    Bin const* const weights = &weights_[taps * std::lround((place - std::floor(place)) * steps)];
    Bin sum;
    for (int tap = std::max(0, -first); tap < taps && first + tap < std::ssize(bins); ++tap)
      sum += weights[tap] * bins[first + tap];
    return sum;
  }

 private:
  static constexpr int reach = 6, taps = 2 * reach, steps = 1024;
  std::vector<Bin> weights_;
};

}  // namespace

void migrate_stolt(Radargram const& profile, MigrationSettings const& settings, Section& section) {
  int const columns = static_cast<int>(profile.traces);
  int const rows = static_cast<int>(section.rows);
  double const spacing = profile.spacing().value_or(1);
  // An echo moves sideways by no more than its depth, and must not come in at the other end.
  int const width = fft::good_size(columns + static_cast<int>(std::min(3.0 * columns, rows * section.dz / spacing)));
  int const height = fft::good_size(2 * rows);
  fft::HostPlan<float> plan({.size = {width, height}, .input = {columns, rows}, .output = {columns, rows}});
  move_to_datum(profile, section, plan.input());
  plan.forward();

  BinInterpolator const between;
  std::size_t const bins = height / 2 + 1;
  for_each_on_host("undertow::imaging::stolt", width, [&](std::size_t column) {
    // Wavenumbers count bins of the vertical axis.
    double const kx = static_cast<double>(std::min(column, width - column)) * height * section.dz / (width * spacing);
    std::span<Bin> const image = plan.spectrum().subspan(column * bins, bins);
    std::vector<Bin> const data(image.begin(), image.end());
    for (std::size_t bin = 1; bin < bins; ++bin) {
      auto const kz = static_cast<double>(bin);
      double const k = std::sqrt(kx * kx + kz * kz);
      std::complex<double> const turn =
          settings.acquisition.ground_coupled ? surface_turn(kx / k, settings.velocity) : 1;
      image[bin] = k < static_cast<double>(bins) ? between(data, k) * Bin(kz / k * std::conj(turn * turn)) : 0;
    }
    if (column > 0) image[0] = 0;
  });
  plan.inverse();
  std::ranges::copy(plan.output(), section.values.begin());
}

}  // namespace undertow::imaging
