#include "imaging/curve_fit.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "imaging/signal.hpp"

namespace undertow::imaging {
namespace {

/// The arrivals within the aperture that the record holds.
std::vector<Arrival> curve_of(Echoes const& echoes, Diffractor const& point) {
  double const reach = aperture(echoes, point);
  int const first = static_cast<int>(std::max(0.0, std::ceil((point.x - reach) / echoes.spacing)));
  int const last = static_cast<int>(std::min(echoes.traces - 1.0, (point.x + reach) / echoes.spacing));
  std::vector<Arrival> curve;
  for (int trace = first; trace <= last; ++trace) {
    if (Arrival const echo = arrival(echoes, point, trace); echo.time <= echoes.end()) curve.push_back(echo);
  }
  return curve;
}

std::vector<Arrival> own_curve(Echoes const& echoes, Diffractor const& point, IsTaken const& is_taken) {
  std::vector<Arrival> curve = curve_of(echoes, point);
  std::erase_if(curve, is_taken);
  return curve;
}

std::complex<double> sample(Echoes const& echoes, Arrival const& echo) {
  return std::complex<double>(echoes.at(echo.trace, echo.time)) * std::polar(1.0, -echo.phase);
}

/// A median, so that other arrivals that cross the curve do not count.
double typical_amplitude(Echoes const& echoes, std::vector<Arrival> const& curve) {
  std::vector<float> sizes;
  sizes.reserve(curve.size());
  for (Arrival const& echo : curve)
    sizes.push_back(static_cast<float>(std::abs(echoes.at(echo.trace, echo.time)) / echo.amplitude));
  return median(sizes);
}

/// Weights that hold a strong crossing arrival down to the size of the curve's own.
std::vector<double> robust_weights(Echoes const& echoes, std::vector<Arrival> const& curve) {
  double const limit = 1.5 * typical_amplitude(echoes, curve);
  std::vector<double> weights;
  weights.reserve(curve.size());
  for (Arrival const& echo : curve) {
    double const size = std::abs(echoes.at(echo.trace, echo.time));
    weights.push_back(size > limit ? limit / size : 1);
  }
  return weights;
}

/// A pattern search with halving steps, over a fixed set of traces so that its stacks can be compared.
Diffractor climb(Echoes const& echoes, Diffractor point, double step, IsTaken const& is_taken) {
  std::vector<Arrival> const curve = own_curve(echoes, point, is_taken);
  if (curve.empty()) return point;
  std::vector<double> const weights = robust_weights(echoes, curve);
  auto const stack = [&](Diffractor const& trial) {
    std::complex<double> sum;
    for (std::size_t n = 0; n < curve.size(); ++n)
      sum += weights[n] * sample(echoes, arrival(echoes, trial, curve[n].trace));
    return std::norm(sum);
  };

  // Sideways, faster, and later. A later apex goes with the slower velocity that keeps the curve's shape.
  constexpr std::array<std::array<double, 3>, 6> moves{
      {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}}};
  double best = stack(point);
  for (int round = 0; round < 16 && step > 0.1; ++round) {
    double const before = best;
    for (auto const& [sideways, faster, later] : moves) {
      double const time = travel_time(echoes, point, point.x);
      double const delay = later * step * echoes.period / 6;
      auto trial = diffractor_at(echoes, point.x + sideways * step * point.velocity * echoes.period / 16, time + delay,
                                 point.velocity * std::exp(0.025 * faster * step - 0.35 * delay / time));
      if (!trial) continue;
      trial->ringing = point.ringing;
      if (double const value = stack(*trial); value > best) {
        best = value;
        point = *trial;
      }
    }
    if (best == before) step /= 2;
  }
  return point;
}

/// How much longer than the pulse the echo takes to rise, stacked along its curve.
double ringing_of(Echoes const& echoes, Diffractor const& point, IsTaken const& is_taken) {
  std::vector<Arrival> const curve = own_curve(echoes, point, is_taken);
  if (!echoes.pulse_rise || curve.empty()) return 0;
  std::vector<double> const weights = robust_weights(echoes, curve);
  auto const envelope = [&](double shift) {
    std::complex<double> sum;
    for (std::size_t n = 0; n < curve.size(); ++n) {
      Arrival echo = curve[n];
      echo.time += shift;
      sum += echo.amplitude * weights[n] * sample(echoes, echo);
    }
    return std::abs(sum);
  };
  return std::clamp(rise_time(envelope, 0, echoes.period).value_or(0) - *echoes.pulse_rise, 0.0, echoes.period / 2);
}

/// A weighted mean, to which some of the weight may add nothing.
struct Tally {
  double sum = 0, weight = 0, offered = 0;

  /// What other targets have taken is excused, up to a third.
  [[nodiscard]] double mean() const { return weight > 0 ? sum / std::max(weight, offered * 2 / 3) : 0; }
};

}  // namespace

Diffractor refine(Echoes const& echoes, Diffractor point, IsTaken const& is_taken) {
  return climb(echoes, climb(echoes, point, 1, is_taken), 0.5, is_taken);
}

Diffractor allow_for_ringing(Echoes const& echoes, Diffractor const& point, IsTaken const& is_taken) {
  double const ringing = ringing_of(echoes, point, is_taken);
  auto higher = diffractor_at(echoes, point.x, travel_time(echoes, point, point.x) - ringing, point.velocity);
  if (ringing == 0 || !higher) return point;
  higher->ringing = ringing;
  return refine(echoes, *higher, is_taken);
}

CurveQuality judge(Echoes const& echoes, Diffractor const& point, IsTaken const& is_taken) {
  std::vector<Arrival> const curve = curve_of(echoes, point);
  if (curve.size() < 5) return {};
  double const apex = crest_time(echoes, std::ranges::min(curve, {}, &Arrival::time));
  auto const delay = [&](Arrival const& echo) { return (crest_time(echoes, echo) - apex) / echoes.period; };
  auto const [shorter, longer] = std::minmax({delay(curve.front()), delay(curve.back())});
  // Without this many periods of delay at one end, a curve cannot be told from a layer.
  if (longer < 0.3) return {};

  CurveQuality quality;
  double const typical = typical_amplitude(echoes, curve);
  std::vector<double> const weights = robust_weights(echoes, curve);
  std::complex<double> stack;
  double pattern = 0;
  for (std::size_t n = 0; n < curve.size(); ++n) {
    stack += curve[n].amplitude * weights[n] * sample(echoes, curve[n]);
    pattern += curve[n].amplitude * curve[n].amplitude;
  }
  if (std::abs(stack) == 0) return {};
  quality.amplitude = std::abs(stack) / pattern;
  quality.significance = std::abs(stack) / std::sqrt(pattern) / echoes.noise;

  Tally whole;
  std::array<Tally, 3> parts;
  double const apex_delay = std::min(0.2, shorter / 2);
  for (Arrival const& echo : curve) {
    std::complex<double> const value = sample(echoes, echo);
    // Each trace has one vote, or less of one if it is much weaker than the curve should be there.
    double const vote = std::real(value * std::conj(stack)) / std::abs(stack) /
                        std::max({std::abs(value), typical * echo.amplitude / 2, 1e-30});
    bool const taken = is_taken(echo);
    int const part = delay(echo) <= apex_delay ? 1 : echo.trace * echoes.spacing < point.x ? 0 : 2;
    for (Tally* const tally : {&whole, &parts[part]}) {
      tally->offered += echo.amplitude;
      tally->weight += taken ? 0 : echo.amplitude;
      tally->sum += taken ? 0 : echo.amplitude * vote;
    }
  }
  quality.coherence = whole.mean();
  quality.weakest_part = std::min({parts[0].mean(), parts[1].mean(), parts[2].mean()});
  return quality;
}

}  // namespace undertow::imaging
