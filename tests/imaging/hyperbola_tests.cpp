#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "imaging/hyperbolas.hpp"
#include "imaging/processing.hpp"
#include "scene/random.hpp"
#include "tests/imaging/profiles.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"

namespace undertow::test {
namespace {

using namespace imaging;

constexpr double ns = 1e-9;
constexpr double velocity = 0.1 / ns;
HyperbolaSettings const plain_rays{.acquisition = {.ground_coupled = false}};

double diffraction(double x, double t, double position, double depth) {
  double const distance = std::hypot(x - position, depth);
  return 0.2 * std::pow(depth / distance, 2) * ricker(t - 3 * ns - 2 * distance / velocity, 5e8);
}

/// A direct wave, a level layer, a dipping one and noise, at 500 MHz over 6 m.
Radargram layered_profile(std::function<double(double, double)> const& targets) {
  scene::Random random(1);
  return draw_profile(241, 0.025, 400, 0.1 * ns, [&](double x, double t) {
    return ricker(t - 3 * ns, 5e8) + 0.2 * ricker(t - 9 * ns, 5e8) + 0.2 * ricker(t - (27 + x) * ns, 5e8) +
           0.02 * random.normal_pair().real() + targets(x, t);
  });
}

struct Score {
  int hits = 0, false_alarms = 0, misses = 0, within_five_percent = 0;
  double worst_velocity = 0, squared_errors = 0;

  /// A hit is within half a wavelength of the target, and 1.2 periods of the echo from its top.
  void add(SeededScan const& scan) {
    std::vector<Target> found = find_hyperbolas(scan.radargram).targets;
    for (Buried const& truth : scan.targets) {
      auto const hit = std::ranges::find_if(found, [&](Target const& target) {
        return std::abs(target.position - truth.position) < scan.wavelength / 2 &&
               std::abs(target.time - truth.time) < 1.2 * scan.period;
      });
      ++(hit == found.end() ? misses : hits);
      if (hit == found.end()) continue;
      double const error = std::abs(hit->velocity / truth.velocity - 1);
      within_five_percent += error < 0.05 ? 1 : 0;
      worst_velocity = std::max(worst_velocity, error);
      squared_errors += error * error;
      found.erase(hit);
    }
    false_alarms += static_cast<int>(found.size());
  }
};

void check_seeded_scans(int first, int count) {
  Score score;
  for (int seed = first; seed < first + count; ++seed) score.add(seeded_scan(seed));
  fmt::print(
      "{} scans: {} found, {} missed, {} false; {} velocities within 5 %, the worst off by {:.1f} %, rms {:.1f} %\n",
      count, score.hits, score.misses, score.false_alarms, score.within_five_percent, 100 * score.worst_velocity,
      100 * std::sqrt(score.squared_errors / score.hits));
  CHECK(score.hits > 0.95 * (score.hits + score.false_alarms));
  CHECK(score.hits > 0.95 * (score.hits + score.misses));
  CHECK(score.worst_velocity < 0.05);
}

TEST_CASE("plain hyperbolas are placed exactly, among layers and noise") {
  Radargram radargram =
      layered_profile([](double x, double t) { return diffraction(x, t, 1.51, 0.5) - diffraction(x, t, 4, 0.9); });
  double first = 1.51;
  std::size_t first_trace = 60;
  SECTION("as recorded") {}
  SECTION("after processing") {
    process(radargram, {.dewow = true, .zero_at_pulse = true, .background = true, .dt = 0.2 * ns});
  }
  SECTION("walked backwards") {
    for (double& position : radargram.positions) position = 10 - position;
    first = 8.49;
  }
  SECTION("with a stretch of traces lost") {
    radargram.traces -= 4;
    radargram.positions.erase(radargram.positions.begin() + 5, radargram.positions.begin() + 9);
    radargram.values.erase(radargram.values.begin() + 5 * 400, radargram.values.begin() + 9 * 400);
    first_trace = 56;
  }
  std::vector<Target> const targets = find_hyperbolas(radargram, plain_rays).targets;
  REQUIRE(targets.size() == 2);
  CHECK(targets[0].trace == first_trace);
  CHECK(targets[0].position == Approx(first).margin(0.005));
  CHECK(targets[0].time / ns == Approx(10).margin(0.2));
  CHECK(targets[1].depth == Approx(0.9).epsilon(0.02));
  for (Target const& target : targets) CHECK(target.velocity == Approx(velocity).epsilon(0.02));
}

TEST_CASE("a long line has each of its targets once") {
  Radargram const radargram = draw_profile(5000, 0.025, 80, 0.25 * ns, [](double x, double t) {
    return ricker(t - 3 * ns, 5e8) + diffraction(std::fmod(x, 2.5), t, 1.25, 0.4);
  });
  std::vector<std::size_t> found, expected;
  for (Target const& target : find_hyperbolas(radargram, plain_rays).targets) found.push_back(target.trace);
  for (std::size_t trace = 50; trace < 5000; trace += 100) expected.push_back(trace);
  CHECK(found == expected);
}

TEST_CASE("layers and noise alone hold no target") {
  CHECK(find_hyperbolas(layered_profile([](double, double) { return 0; })).targets.empty());
}

TEST_CASE("a weak curve under a target is reported only on request, and a strong one always") {
  auto const count = [](double strength, bool keep_multiples) {
    HyperbolaSettings settings = plain_rays;
    settings.keep_multiples = keep_multiples;
    auto const pair = [=](double x, double t) {
      return diffraction(x, t, 3, 0.45) + strength * diffraction(x, t, 3, 0.9);
    };
    return find_hyperbolas(layered_profile(pair), settings).targets.size();
  };
  CHECK(count(0.2, false) == 1);
  CHECK(count(0.2, true) == 2);
  CHECK(count(0.5, false) == 2);
}

TEST_CASE("a search names what it lacks") {
  Radargram radargram = layered_profile([](double x, double t) { return diffraction(x, t, 3, 0.5); });
  CHECK_THROWS_WITH(find_hyperbolas(radargram, {.slowest = 2e8, .fastest = 1e8}), mentions("not a range"));
  CHECK_THROWS_WITH(find_hyperbolas(radargram, {.frequency = 1e10}), mentions("cannot hold a pulse"));
  radargram.positions.clear();
  CHECK_THROWS_WITH(find_hyperbolas(radargram), mentions("give --spacing"));
  CHECK(find_hyperbolas(radargram, {.acquisition = {.spacing = 0.025}}).targets.at(0).trace == 120);
}

TEST_CASE("the 14 bars of the FHWA specimen are found, and nothing else") {
  auto const file = public_data("field/fhwa-rebar/Lab_specimen_data.DZT");
  if (!file) return;
  // The apexes are model-labelled.
  std::vector<int> const apexes{9, 33, 56, 80, 104, 128, 152, 177, 200, 224, 248, 273, 296, 320};
  std::vector<Target> const targets = find_hyperbolas(read_radargram(*file)).targets;
  REQUIRE(targets.size() == apexes.size());
  for (std::size_t n = 0; n < apexes.size(); ++n) CHECK(std::abs(static_cast<int>(targets[n].trace) - apexes[n]) <= 3);
}

TEST_CASE("a few seeded simulated scans") { check_seeded_scans(0, 4); }

TEST_CASE("the ringing of a shallow, wet target does not pass for slow ground") { check_seeded_scans(170, 1); }

TEST_CASE("a strong curve that crosses a weak one does not bend its fit") { check_seeded_scans(199, 1); }

// Seeds below 200, and 7000 to 7049, were used to set the method. These must stay out of any tuning.
TEST_CASE("fifty more seeded simulated scans", "[.survey]") { check_seeded_scans(31000, 50); }

}  // namespace
}  // namespace undertow::test
