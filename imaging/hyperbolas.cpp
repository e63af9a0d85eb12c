#include "imaging/hyperbolas.hpp"

#include <algorithm>
#include <cmath>

#include "core/constants.hpp"
#include "core/error.hpp"
#include "core/runtime.hpp"
#include "imaging/curve_fit.hpp"
#include "imaging/signal.hpp"
#include "imaging/template_bank.hpp"

namespace undertow::imaging {
namespace {

constexpr double least_significance = 5;
/// A part of a curve may fall short of the least score by this factor.
constexpr double part_allowance = 0.6;
/// A curve is taken for a multiple or a shadow if it has less than this fraction of its cause's strength.
constexpr double multiple_strength = 0.7;

struct Candidate {
  Diffractor point;
  double time;
  CurveQuality quality;

  /// The amplitude, corrected for cylindrical spreading.
  [[nodiscard]] double strength() const { return quality.amplitude * time; }

  void move(Echoes const& echoes, Diffractor const& to) {
    point = to;
    time = travel_time(echoes, to, to.x);
  }
};

bool nothing(Arrival const& /*echo*/) { return false; }

bool is_good(CurveQuality const& quality, HyperbolaSettings const& settings) {
  return quality.coherence >= settings.least_score && quality.weakest_part >= part_allowance * settings.least_score &&
         quality.significance >= least_significance;
}

/// The good curves, with the largest and cleanest first.
std::vector<Candidate> fit_candidates(Echoes const& echoes, HyperbolaSettings const& settings) {
  std::vector<Diffractor> const starts = match_templates(echoes, settings.slowest, settings.fastest);
  std::vector<Candidate> candidates(starts.size());
  for_each_on_host("undertow::imaging::fit_hyperbolas", starts.size(), [&](std::size_t n) {
    if (judge(echoes, starts[n], nothing).significance < least_significance / 2) return;
    Diffractor const point = refine(echoes, starts[n], nothing);
    candidates[n] = {point, travel_time(echoes, point, point.x), judge(echoes, point, nothing)};
  });
  std::erase_if(candidates, [&](Candidate const& c) {
    return !is_good(c.quality, settings) || c.point.velocity < settings.slowest || c.point.velocity > settings.fastest;
  });
  std::ranges::stable_sort(candidates, std::greater(), [](Candidate const& c) {
    return c.quality.amplitude * c.quality.coherence * c.quality.coherence;
  });
  return candidates;
}

/// Whether a wave that rings in a target, bounces above it or passes it on the way to a layer would come here.
bool lies_under(Echoes const& echoes, Candidate const& curve, Candidate const& target) {
  double const width = target.point.velocity * echoes.period / 2 + 0.1 * (curve.point.depth - target.point.depth);
  return curve.time > target.time && std::abs(curve.point.x - target.point.x) < std::max(width, echoes.spacing);
}

/// Whether a wave that goes from one target to the other would come here.
bool links(Echoes const& echoes, Candidate const& curve, Candidate const& a, Candidate const& b) {
  double const crossing =
      2 * std::hypot(a.point.x - b.point.x, a.point.depth - b.point.depth) / (a.point.velocity + b.point.velocity);
  double const legs = (travel_time(echoes, a.point, curve.point.x) + travel_time(echoes, b.point, curve.point.x)) / 2;
  return (curve.point.x - a.point.x) * (curve.point.x - b.point.x) < 0 &&
         std::abs(legs + crossing - curve.time) < echoes.period;
}

/// Tails that cross make a pointed curve, which fits only fairly well, and at a velocity that the ground does not have.
bool contradicts(Candidate const& curve, Candidate const& target) {
  return curve.quality.coherence < 0.9 &&
         std::abs(std::log(curve.point.velocity / target.point.velocity)) > std::log(1.25);
}

bool is_multiple(Echoes const& echoes, Candidate const& curve, std::vector<Candidate> causes) {
  std::erase_if(causes,
                [&](Candidate const& cause) { return curve.strength() >= multiple_strength * cause.strength(); });
  return std::ranges::any_of(causes, [&](Candidate const& a) {
    return lies_under(echoes, curve, a) || contradicts(curve, a) ||
           std::ranges::any_of(causes, [&](Candidate const& b) { return links(echoes, curve, a, b); });
  });
}

/// The other targets whose curves may meet this one.
std::vector<Candidate> neighbours(Echoes const& echoes, Candidate const& curve, std::vector<Candidate> const& targets) {
  std::vector<Candidate> near;
  double const range = aperture(echoes, curve.point) + curve.point.velocity * curve.time;
  std::ranges::copy_if(targets, std::back_inserter(near), [&](Candidate const& other) {
    return &other != &curve && std::abs(other.point.x - curve.point.x) < range;
  });
  return near;
}

/// The result refers to all three.
IsTaken taken_by(Echoes const& echoes, std::vector<Candidate> const& others, Candidate const& curve) {
  return [&](Arrival const& echo) {
    return std::ranges::any_of(others, [&](Candidate const& other) {
      Arrival const theirs = arrival(echoes, other.point, echo.trace);
      return std::abs(theirs.time - echo.time) < 0.75 * echoes.period &&
             other.quality.amplitude * theirs.amplitude > curve.quality.amplitude * echo.amplitude / 2;
    });
  };
}

/// Takes the candidates in turn, and keeps those that still hold without the echoes of the ones already kept.
std::vector<Candidate> select(Echoes const& echoes, std::vector<Candidate> const& candidates,
                              HyperbolaSettings const& settings) {
  std::vector<Candidate> kept;
  for (Candidate const& candidate : candidates) {
    std::vector<Candidate> const near = neighbours(echoes, candidate, kept);
    if (!is_good(judge(echoes, candidate.point, taken_by(echoes, near, candidate)), settings)) continue;
    if (settings.keep_multiples || !is_multiple(echoes, candidate, near)) kept.push_back(candidate);
  }
  if (kept.empty()) return kept;
  double const faintest =
      std::ranges::max(kept, {}, &Candidate::strength).strength() * std::pow(10, -settings.dynamic_range / 20);
  std::erase_if(kept, [&](Candidate const& candidate) { return candidate.strength() < faintest; });
  return kept;
}

/// The targets give the velocity that the pick of the pulse's time lacked. They stay on their echoes.
void correct_pulse_time(Echoes& echoes, std::vector<Candidate>& found, Acquisition const& acquisition) {
  if (found.empty()) return;
  double const velocity = std::ranges::max(found, {}, &Candidate::strength).point.velocity;
  double const lag = ground_wave_lag(acquisition, echoes.separation, 1 / echoes.period, velocity);
  if (lag == 0) return;
  echoes.start += lag;
  for (Candidate& each : found) {
    each.move(echoes, diffractor_at(echoes, each.point.x, each.time + lag, each.point.velocity).value_or(each.point));
    each.move(echoes, refine(echoes, each.point, nothing));
  }
}

/// The last fit of each target, without the places where the others cross its curve.
void measure(Echoes const& echoes, std::vector<Candidate>& found) {
  std::vector<Candidate> const all = found;
  for_each_on_host("undertow::imaging::measure_hyperbolas", all.size(), [&](std::size_t n) {
    std::vector<Candidate> const near = neighbours(echoes, all[n], all);
    IsTaken const is_taken = taken_by(echoes, near, all[n]);
    found[n].move(echoes, allow_for_ringing(echoes, refine(echoes, all[n].point, is_taken), is_taken));
  });
}

/// `positions` are those of the radargram's own traces, and so in order.
Target describe(Echoes const& echoes, Candidate const& found, std::vector<double> const& positions) {
  double const sense = positions.back() < positions[0] ? -1 : 1;
  auto const distance = [&](double position) { return (position - positions[0]) * sense; };
  auto nearest = std::ranges::lower_bound(positions.begin() + 1, positions.end() - 1, found.point.x, {}, distance);
  if (distance(*nearest) - found.point.x > found.point.x - distance(nearest[-1])) --nearest;

  Target target{.trace = static_cast<std::size_t>(nearest - positions.begin()),
                .position = positions[0] + sense * found.point.x,
                .time = found.time,
                .depth = found.point.depth,
                .velocity = found.point.velocity,
                .score = found.quality.coherence,
                .curve = {}};
  constexpr int half = 20;
  for (int n = -half; n <= half; ++n) {
    double const x = found.point.x + aperture(echoes, found.point) * n / half;
    double const time = travel_time(echoes, found.point, x) + found.point.ringing;
    target.curve.push_back({positions[0] + sense * x, time - echoes.start});
  }
  return target;
}

void check(HyperbolaSettings const& settings) {
  require(settings.slowest >= 0.01e9 && settings.slowest < settings.fastest && settings.fastest <= 1.01 * light_speed,
          "velocities from ", settings.slowest / 1e9, " to ", settings.fastest / 1e9,
          " m/ns are not a range within 0.01 to 0.3");
  require(settings.least_score > 0 && settings.least_score < 1, "the least score is ", settings.least_score,
          ", and must lie between 0 and 1");
  require(settings.dynamic_range >= 0, "the dynamic range is ", settings.dynamic_range,
          " dB, and must not be negative");
}

}  // namespace

std::optional<double> HyperbolaSearch::velocity() const {
  std::vector<float> velocities(targets.size());
  std::ranges::transform(targets, velocities.begin(), &Target::velocity);
  return targets.empty() ? std::nullopt : std::optional<double>(median(velocities));
}

HyperbolaSearch find_hyperbolas(Radargram const& radargram, HyperbolaSettings const& settings) {
  check(settings);
  Radargram profile = regular_profile(radargram, settings.acquisition);
  std::vector<double> const positions = settings.acquisition.spacing ? profile.positions : radargram.positions;
  double const frequency = settings.frequency ? *settings.frequency : dominant_frequency(profile);
  require(frequency * profile.dt < 0.5 && frequency * profile.dt * static_cast<double>(profile.samples) > 1,
          "the traces cannot hold a pulse of ", frequency / 1e6, " MHz");
  Echoes echoes = extract_echoes(std::move(profile), frequency, settings.slowest, settings.acquisition.ground_coupled);

  std::vector<Candidate> kept = select(echoes, fit_candidates(echoes, settings), settings);
  correct_pulse_time(echoes, kept, settings.acquisition);
  measure(echoes, kept);

  HyperbolaSearch search{frequency, -echoes.start, {}};
  for (Candidate const& found : kept) {
    search.targets.push_back(describe(echoes, found, positions));
  }
  std::ranges::sort(search.targets, {}, [](Target const& target) { return std::pair(target.trace, target.time); });
  return search;
}

}  // namespace undertow::imaging
