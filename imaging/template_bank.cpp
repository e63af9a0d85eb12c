#include "imaging/template_bank.hpp"

#include <algorithm>
#include <cmath>

#include "fft/host.hpp"

namespace undertow::imaging {
namespace {

/// With these steps, and three periods of delay at its ends, a curve is within an eighth of a period of a template.
constexpr double velocity_ratio = 1.05;
int band_height(double time, Echoes const& echoes) {
  return static_cast<int>(std::max(0.5 * echoes.period, 0.08 * time) / echoes.dt);
}

constexpr float least_correlation = 0.35F;

/// The real part of the echoes over their magnitude within a period, as rows of equal time.
std::vector<float> normalised_rows(Echoes const& echoes) {
  constexpr int reach = Echoes::samples_in_period / 3;
  std::vector<float> rows(echoes.values.size());
  std::vector<float> power(echoes.samples);
  for (std::size_t trace = 0; trace < static_cast<std::size_t>(echoes.traces); ++trace) {
    std::complex<float> const* const values = &echoes.values[trace * echoes.samples];
    std::transform(values, values + echoes.samples, power.begin(), [](auto z) { return std::norm(z); });
    for (int n = 0; n < echoes.samples; ++n) {
      float const peak = *std::max_element(power.begin() + std::max(0, n - reach),
                                           power.begin() + std::min(echoes.samples, n + reach + 1));
      rows[static_cast<std::size_t>(n) * echoes.traces + trace] =
          values[n].real() / std::sqrt(peak + echoes.noise * echoes.noise);
    }
  }
  return rows;
}

/// The best correlation at each time and trace, and the velocity that gave it.
struct BestFit {
  std::vector<float> correlation, velocity;
};

/// The templates that share an apex time. Each has its apex in the middle of its top row.
class Bank {
 public:
  Bank(Echoes const& echoes, double time, double slowest, double fastest) : echoes_(echoes), time_(time) {
    int const steps = static_cast<int>(std::ceil(std::log(fastest / slowest) / std::log(velocity_ratio)));
    for (int step = 0; step <= steps; ++step) {
      double const velocity = slowest * std::pow(fastest / slowest, static_cast<double>(step) / std::max(1, steps));
      auto const point = diffractor_at(echoes, 0, time, velocity);
      if (!point || reach_of(*point) < 2) continue;
      points_.push_back(*point);
      reach_ = std::max(reach_, reach_of(*point));
      rows_ = std::max(rows_, static_cast<int>(row_of(arrival(echoes, *point, reach_of(*point)))) + 3);
    }
  }

  /// Fills the rows from `first` to `end` of `best`.
  void match(std::vector<float> const& image, int first, int end, BestFit& best) const {
    if (points_.empty()) return;
    // A long line is searched in stretches that stay in cache.
    int const stretch = std::min(echoes_.traces, fft::good_size(std::max(2048, 8 * reach_)) - 2 * reach_);
    int const width = 2 * reach_ + 1;
    int const image_width = stretch + 2 * reach_;
    int const image_rows = std::min(end + rows_ - 1, echoes_.samples) - first;
    // Both polarities of each curve. A quarter period up or down then brings any phase in line.
    int const count = 2 * static_cast<int>(points_.size());
    fft::HostCorrelator<float> correlator(
        {.size = {fft::good_size(end - first + rows_ - 1), fft::good_size(image_width)},
         .input = {rows_, width},
         .output = {end - first, stretch},
         .batch = count},
        {.image = {image_rows, image_width}, .keep = fft::Keep::maximum});
    std::size_t const size = static_cast<std::size_t>(rows_) * width;
    for (int n = 0; n < count; ++n) {
      draw(points_[n / 2], n % 2 == 0 ? 1 : -1, correlator.templates().subspan(n * size, size));
    }

    auto const at = [&](int row, int trace) { return static_cast<std::size_t>(first + row) * echoes_.traces + trace; };
    for (int start = 0; start < echoes_.traces; start += stretch) {
      int const left = std::max(0, start - reach_);
      int const right = std::min(echoes_.traces, start + stretch + reach_);
      std::ranges::fill(correlator.image(), 0.0F);
      for (int row = 0; row < image_rows; ++row) {
        std::copy_n(&image[at(row, left)], right - left,
                    &correlator.image()[row * image_width + left - (start - reach_)]);
      }
      correlator.transform_image();
      correlator.match(count);
      for (int row = 0; row < end - first; ++row) {
        int const traces = std::min(stretch, echoes_.traces - start);
        std::ranges::copy(correlator.maximum().subspan(row * stretch, traces), &best.correlation[at(row, start)]);
        std::ranges::transform(correlator.winners().subspan(row * stretch, traces), &best.velocity[at(row, start)],
                               [&](int winner) { return static_cast<float>(points_[winner / 2].velocity); });
      }
    }
  }

 private:
  [[nodiscard]] int reach_of(Diffractor const& point) const {
    return static_cast<int>(std::min(aperture(echoes_, point) / echoes_.spacing, echoes_.traces - 1.0));
  }

  [[nodiscard]] double row_of(Arrival const& echo) const {
    return std::max(0.0, (crest_time(echoes_, echo) - time_) / echoes_.dt);
  }

  /// A line along the curve, whose weights add up to `sign`. The band-pass of the echoes stands in for the wavelet.
  void draw(Diffractor const& point, int sign, std::span<float> pixels) const {
    int const reach = reach_of(point);
    std::vector<Arrival> curve;
    double total = 0;
    for (int trace = -reach; trace <= reach; ++trace)
      total += curve.emplace_back(arrival(echoes_, point, trace)).amplitude;
    for (Arrival const& echo : curve) {
      double const row = std::min(row_of(echo), rows_ - 2.0);
      double const below = row - std::floor(row);
      std::size_t const pixel = static_cast<std::size_t>(row) * (2 * reach_ + 1) + reach_ + echo.trace;
      pixels[pixel] = static_cast<float>(sign * echo.amplitude / total * (1 - below));
      pixels[pixel + 2 * reach_ + 1] = static_cast<float>(sign * echo.amplitude / total * below);
    }
  }

  Echoes const& echoes_;
  double time_;
  std::vector<Diffractor> points_;
  int reach_ = 0, rows_ = 0;
};

bool is_peak(Echoes const& echoes, BestFit const& best, int row, int trace) {
  auto const at = [&](int r, int t) { return static_cast<std::size_t>(r) * echoes.traces + t; };
  float const value = best.correlation[at(row, trace)];
  if (value < least_correlation) return false;
  int const rows = Echoes::samples_in_period / 2 + 1;
  int const traces = 1 + static_cast<int>(best.velocity[at(row, trace)] * echoes.period / 4 / echoes.spacing);
  for (int r = std::max(0, row - rows); r <= std::min(echoes.samples - 1, row + rows); ++r) {
    for (int t = std::max(0, trace - traces); t <= std::min(echoes.traces - 1, trace + traces); ++t) {
      if (best.correlation[at(r, t)] > value) return false;
    }
  }
  return true;
}

}  // namespace

std::vector<Diffractor> match_templates(Echoes const& echoes, double slowest, double fastest) {
  std::vector<float> const image = normalised_rows(echoes);
  BestFit best{std::vector<float>(image.size()), std::vector<float>(image.size())};
  for (int first = 0, end = 0; first < echoes.samples; first = end) {
    end = std::min(echoes.samples, first + band_height(echoes.start + first * echoes.dt, echoes));
    Bank(echoes, echoes.start + (first + end - 1) * echoes.dt / 2, slowest, fastest).match(image, first, end, best);
  }

  std::vector<Diffractor> found;
  for (int row = 0; row < echoes.samples; ++row) {
    for (int trace = 0; trace < echoes.traces; ++trace) {
      if (!is_peak(echoes, best, row, trace)) continue;
      double const velocity = best.velocity[static_cast<std::size_t>(row) * echoes.traces + trace];
      if (auto const point = diffractor_at(echoes, trace * echoes.spacing, echoes.start + row * echoes.dt, velocity)) {
        found.push_back(*point);
      }
    }
  }
  return found;
}

}  // namespace undertow::imaging
