#include "imaging/processing.hpp"

#include <cmath>
#include <numbers>

#include "imaging/signal.hpp"
#include "tests/imaging/profiles.hpp"
#include "tests/support/catch.hpp"

namespace undertow::test {
namespace {

using namespace imaging;
using Formula = std::function<double(double, double)>;

constexpr double ns = 1e-9;

double tone(double time, double megahertz) { return std::sin(2e6 * std::numbers::pi * megahertz * time); }
double bell(double time) { return std::exp(-std::pow((time - 50 * ns) / (12 * ns), 2)); }

/// 21 traces over 2 m, of 100 ns.
Radargram drawn(Formula const& value) { return draw_profile(21, 0.1, 1000, 0.1 * ns, value); }

/// The largest difference from the formula, leaving out `margin` samples at each end.
double departure(Radargram const& radargram, Formula const& value, std::size_t margin = 0) {
  double worst = 0;
  for (std::size_t trace = 0; trace < radargram.traces; ++trace) {
    for (std::size_t n = margin; n + margin < radargram.samples; ++n) {
      double const error =
          radargram.trace(trace)[n] - value(radargram.positions[trace], static_cast<double>(n) * radargram.dt);
      worst = std::isnan(error) ? INFINITY : std::max(worst, std::abs(error));
    }
  }
  return worst;
}

TEST_CASE("the pulse's frequency and departure are measured despite an offset and a later, stronger layer") {
  Radargram radargram =
      drawn([](double, double t) { return 5 + ricker(t - 12.34 * ns, 4e8) + 1.5 * ricker(t - 60 * ns, 4e8); });
  radargram.separation = 0.6;
  CHECK(dominant_frequency(radargram) == Approx(4.3e8).epsilon(0.05));
  CHECK(pulse_time(radargram) / ns == Approx(10.34).margin(0.02));
  CHECK_THROWS_WITH(dominant_frequency(drawn([](double, double) { return 7; })), mentions("no pulse"));
}

TEST_CASE("time zero drops whole samples and keeps the rest of the shift") {
  Radargram radargram = drawn([](double x, double t) { return x + t / ns; });
  set_time_zero(radargram, 10.03 * ns);
  CHECK(radargram.samples == 900);
  CHECK(radargram.time_zero.value_or(0) / ns == Approx(0.03));
  CHECK(departure(radargram, [](double x, double t) { return x + t / ns + 10; }) < 1e-4);
  CHECK_THROWS_WITH(set_time_zero(radargram, 95 * ns), mentions("outside the traces"));
}

TEST_CASE("dewow removes a drift and the instrument's markers, and keeps the signal") {
  Radargram radargram =
      drawn([](double x, double t) { return t < 0.15 * ns ? 3e4 : 40 * x + t / ns + tone(t, 2000 / 4.1); });
  radargram.marker_samples = 2;
  dewow(radargram, 4 * ns);
  CHECK(departure(
            radargram, [](double, double t) { return tone(t, 2000 / 4.1); }, 25) < 1e-4);
  CHECK(std::abs(radargram.values[0]) < 3);
}

TEST_CASE("a band-pass keeps its band without delay, and silences the rest") {
  Radargram radargram =
      drawn([](double, double t) { return 9 + bell(t) * (tone(t, 40) + tone(t, 600) + tone(t, 2500)); });
  band_pass(radargram, 400e6, 800e6);
  CHECK(departure(radargram, [](double, double t) { return bell(t) * tone(t, 600); }) < 1e-3);
  CHECK_THROWS_WITH(band_pass(radargram, 8e8, 4e8), mentions("is empty"));
  CHECK_THROWS_WITH(band_pass(radargram, 6e9, 7e9), mentions("above the 5000 MHz"));
}

TEST_CASE("background removal subtracts the mean of all traces, or of the near ones") {
  Formula const sloping = [](double x, double t) { return tone(t, 100) + x; };
  Radargram whole = drawn(sloping);
  remove_background(whole);
  CHECK(departure(whole, [](double x, double) { return x - 1; }) < 1e-6);
  Radargram local = drawn(sloping);
  remove_background(local, 3);
  CHECK(departure(local, [](double x, double) { return x < 0.05 ? -0.05 : x > 1.95 ? 0.05 : 0; }) < 1e-6);
}

TEST_CASE("gains follow their formulas") {
  Radargram radargram = drawn([](double, double) { return 1e-3; });
  radargram.time_zero = 10 * ns;
  apply_gain(radargram, 1, 0.2 / ns);
  CHECK(departure(radargram, [](double, double t) {
          return 1e-3 * std::max(0.0, t / ns - 10) * std::pow(10, (t / ns - 10) / 100);
        }) < 1e-6);
  CHECK_THROWS_WITH(apply_gain(radargram, 0, 50 / ns), mentions("400 dB"));

  radargram = drawn([](double x, double t) { return x * std::exp(-t / (40 * ns)) * tone(t, 2000 / 4.1); });
  automatic_gain(radargram, 4 * ns);
  CHECK(departure(
            radargram, [](double x, double t) { return x > 0 ? std::sqrt(2) * tone(t, 2000 / 4.1) : 0; }, 25) < 0.02);
}

TEST_CASE("resampling in time interpolates, and does not alias") {
  Formula const slow = [](double, double t) { return bell(t) * tone(t, 500); };
  Radargram finer = drawn(slow);
  resample_time(finer, 0.037 * ns);
  CHECK(finer.samples == 2701);
  CHECK(departure(finer, slow) < 1e-3);
  Radargram coarser = drawn([&](double x, double t) { return slow(x, t) + bell(t) * tone(t, 1700); });
  resample_time(coarser, 0.45 * ns);
  CHECK(departure(coarser, slow) < 1e-3);
  CHECK_THROWS_WITH(resample_time(coarser, 1e-22), mentions("would not fit"));
}

TEST_CASE("resampling in distance evens out a line that was walked backwards, with a stop") {
  Radargram radargram = draw_profile(6, 1, 2, ns, [](double, double) { return 0; });
  radargram.elevations = radargram.positions = {5, 4.9, 4.9, 3, 2.5, 1};
  for (std::size_t n = 0; n < 12; ++n) radargram.values[n] = static_cast<float>(radargram.positions[n / 2]);
  CHECK_FALSE(radargram.spacing());
  resample_distance(radargram, 0.05);
  CHECK(radargram.traces == 81);
  CHECK(departure(radargram, [](double x, double) { return x; }) < 1e-5);
  CHECK(radargram.elevations[40] == Approx(3));

  radargram = drawn([](double x, double) { return std::cos(10 * std::numbers::pi * x); });
  resample_distance(radargram, 0.2);
  CHECK(std::abs(radargram.trace(5)[0]) < 1e-5);
  radargram.positions[3] = 0;
  CHECK_THROWS_WITH(resample_distance(radargram, 0.1), mentions("turns back at trace 3"));
}

TEST_CASE("the envelope of a modulated tone is its modulation") {
  Radargram radargram = drawn([](double x, double t) { return x * bell(t) * tone(t, 600); });
  take_envelope(radargram);
  CHECK(departure(radargram, [](double x, double t) { return x * bell(t); }) < 1e-4);
}

TEST_CASE("a recipe records its steps, and the pulse's time before the direct wave goes") {
  Radargram radargram =
      drawn([](double x, double t) { return ricker(t - 10 * ns, 4e8) + 0.1 * ricker(t - (30 + 20 * x) * ns, 4e8); });
  process(radargram, {.time_zero = 4 * ns, .band = {{2e8, 8e8}}, .background = true, .dt = 0.2 * ns});
  CHECK(radargram.steps == std::vector<std::string>{"time zero at 4 ns", "band-pass from 200 to 800 MHz",
                                                    "background removed", "resampled to 0.2 ns"});
  CHECK(pulse_time(radargram) / ns == Approx(6).margin(0.01));
}

}  // namespace
}  // namespace undertow::test
