#include "imaging/migration.hpp"

#include <algorithm>
#include <cmath>

#include "core/constants.hpp"
#include "imaging/hyperbolas.hpp"
#include "imaging/processing.hpp"
#include "imaging/signal.hpp"
#include "tests/imaging/profiles.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"

namespace undertow::test {
namespace {

using namespace imaging;

constexpr double ns = 1e-9;
std::vector const methods{Migration::stolt, Migration::kirchhoff, Migration::reverse_time};

/// The brightest point of a section's envelope between two positions.
struct Spot {
  double position = 0, depth = 0, brightness = 0;
  double width = 0;  ///< at half its brightness
};

Spot brightest(Section const& section, double from, double to, double below = 0) {
  Radargram columns;
  columns.traces = section.positions.size();
  columns.samples = section.rows;
  columns.dt = 1;
  columns.values = section.values;
  std::vector<std::complex<float>> const signal = analytic_signal(columns);
  Spot spot;
  std::size_t row = 0;
  for (std::size_t n = 0; n < signal.size(); ++n) {
    double const position = section.positions[n / section.rows];
    double const depth = static_cast<double>(n % section.rows) * section.dz;
    if (position < from || position > to || depth < below || std::abs(signal[n]) <= spot.brightness) continue;
    spot = {position, depth, std::abs(signal[n])};
    row = n % section.rows;
  }
  for (std::size_t n = 0; n < columns.traces; ++n) {
    bool const inside = section.positions[n] >= from && section.positions[n] <= to;
    if (inside && std::abs(signal[n * section.rows + row]) > spot.brightness / 2)
      spot.width += section.positions[1] - section.positions[0];
  }
  return spot;
}

MigrationSettings plain_rays(Migration method) {
  return {.method = method, .velocity = 0.1 / ns, .acquisition = {.pulse_time = 3 * ns, .ground_coupled = false}};
}

TEST_CASE("migration keeps a level reflector's depth, amplitude and shape") {
  Radargram const profile =
      draw_profile(161, 0.025, 300, 0.1 * ns, [](double, double t) { return ricker(t - 15 * ns, 5e8); });
  Section const section = migrate(profile, plain_rays(GENERATE(from_range(methods))));
  double worst = 0;
  for (std::size_t row = 0; row < section.rows; ++row) {
    double const expected = ricker((static_cast<double>(row) * section.dz - 0.6) / 0.05 * ns, 5e8);
    worst = std::max(worst, std::abs(section.values[80 * section.rows + row] - expected));
  }
  CHECK(worst < 0.05);
}

TEST_CASE("Kirchhoff and reverse time focus a point under a hill, which they cannot without the elevations") {
  Migration const method = GENERATE(Migration::kirchhoff, Migration::reverse_time);
  auto const hill = [](double x) { return 100 + 0.3 * std::exp(-std::pow(x - 2.5, 2)); };
  Radargram profile = draw_profile(161, 0.025, 400, 0.1 * ns, [&](double x, double t) {
    return ricker(t - 3 * ns - 2 * std::hypot(x - 2, hill(x) - 99.4) / 0.1 * ns, 5e8);
  });
  Spot const blurred = brightest(migrate(profile, plain_rays(method)), 0, 4);
  std::ranges::transform(profile.positions, std::back_inserter(profile.elevations), hill);
  Section const section = migrate(profile, plain_rays(method));
  Spot const spot = brightest(section, 0, 4);
  CHECK(spot.position == Approx(2));
  CHECK(section.datum - spot.depth == Approx(99.4).epsilon(0).margin(0.005));
  CHECK(spot.brightness > 2 * blurred.brightness);
  CHECK(section.values[10] == 0);
}

TEST_CASE("all methods put a level reflector under a slope at its elevation") {
  auto const slope = [](double x) { return 0.05 * x; };
  Radargram profile = draw_profile(161, 0.025, 300, 0.1 * ns, [&](double x, double t) {
    return ricker(t - 3 * ns - 2 * (slope(x) + 0.6) / 0.1 * ns, 5e8);
  });
  std::ranges::transform(profile.positions, std::back_inserter(profile.elevations), slope);
  Section const section = migrate(profile, plain_rays(GENERATE(from_range(methods))));
  for (double const x : {1.0, 3.0})
    CHECK(section.datum - brightest(section, x, x + 0.1).depth == Approx(-0.6).margin(0.005));
}

TEST_CASE("migration puts simulated wires within a cell of their place") {
  constexpr double cell = 0.005;
  Radargram const profile = simulate_profile(R"(#domain: 1.5 0.62 0.005
#dx_dy_dz: 0.005 0.005 0.005
#time_window: 12e-9
#material: 6 0.001 1 0 sand
#waveform: ricker 1 7e8 w
#hertzian_dipole: z 0.08 0.52 0 w
#rx: 0.12 0.52 0
#src_steps: 0.02 0 0
#rx_steps: 0.02 0 0
#box: 0 0 0 1.5 0.52 0.005 sand
#edge: 0.5 0.27 0 0.5 0.27 0.005 pec
#edge: 0.96 0.14 0 0.96 0.14 0.005 pec
)",
                                             66);
  for (Migration const method : methods) {
    Section const section =
        migrate(profile, {.method = method, .velocity = light_speed / std::sqrt(6), .remove_background = true});
    for (auto const& [position, depth] : {std::pair(0.5, 0.25), std::pair(0.96, 0.38)}) {
      Spot const spot = brightest(section, position - 0.2, position + 0.2);
      CAPTURE(method, spot.position, spot.depth);
      CHECK(std::hypot(spot.position - position, spot.depth - depth) < cell);
    }
  }
}

TEST_CASE("reverse time finds a wire under a step in the ground, where one velocity misses it") {
  constexpr double cell = 0.005;
  Radargram const profile = simulate_profile(R"(#domain: 1.3 0.62 0.005
#dx_dy_dz: 0.005 0.005 0.005
#time_window: 12e-9
#material: 4 0 1 0 dry
#material: 5 0 1 0 damp
#material: 6.5 0 1 0 wet
#waveform: ricker 1 7e8 w
#hertzian_dipole: z 0.08 0.52 0 w
#rx: 0.12 0.52 0
#src_steps: 0.02 0 0
#rx_steps: 0.02 0 0
#box: 0 0 0 1.3 0.52 0.005 wet
#box: 0 0.27 0 0.6 0.52 0.005 damp
#box: 0 0.37 0 1.3 0.52 0.005 dry
#edge: 0.66 0.12 0 0.66 0.12 0.005 pec
)",
                                             56);
  GroundModel model{{{20, 8}, {}}, 0.05};
  for (int n = 0; n < 20 * 8; ++n)
    model.permittivity.values.push_back(n % 8 < 3 ? 4 : n % 8 < 5 && n / 8 < 10 ? 5 : 6.5);
  auto const error_of = [&](MigrationSettings const& settings) {
    Spot const spot = brightest(migrate(profile, settings), 0.4, 0.9, 0.3);
    return std::hypot(spot.position - 0.66, spot.depth - 0.4);
  };
  CHECK(error_of({.method = Migration::reverse_time, .remove_background = true, .model = model}) < cell);
  CHECK(error_of({.method = Migration::reverse_time, .velocity = light_speed / 2, .remove_background = true}) >
        5 * cell);
  model.permittivity.values.back() = 1;  // a void, far from the wire
  CHECK(error_of({.method = Migration::reverse_time, .remove_background = true, .model = model}) < cell);
  CHECK_THROWS_WITH(error_of({.model = model}), mentions("only reverse-time"));
}

TEST_CASE("migration collapses the FHWA bars to points at their spacing") {
  auto const file = public_data("field/fhwa-rebar/Lab_specimen_data.DZT");
  if (!file) return;
  Radargram profile = read_radargram(*file);
  double const velocity = find_hyperbolas(profile).velocity().value_or(0);
  // The direct wave changes over the first half metre, so the background is a local one.
  process(profile, {.background_window = 49});
  Section const section = migrate(profile, {.method = GENERATE(from_range(methods)), .velocity = velocity});
  constexpr double first = 0.072, spacing = 0.203;
  for (int bar = 0; bar < 14; ++bar) {
    double const position = first + bar * spacing;
    Spot const spot = brightest(section, position - spacing / 2, position + spacing / 2, 0.03);
    CAPTURE(bar);
    CHECK(spot.position == Approx(position).margin(0.015));
    CHECK(spot.width < spacing / 3);
  }
}

}  // namespace
}  // namespace undertow::test
