#include "tests/imaging/profiles.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <numeric>

#include "core/constants.hpp"
#include "imaging/processing.hpp"
#include "imaging/signal.hpp"
#include "scene/absorber.hpp"
#include "scene/check.hpp"
#include "scene/job.hpp"
#include "scene/random.hpp"
#include "scene/scan_file.hpp"
#include "storage/formats/trace_file.hpp"
#include "tests/support/files.hpp"

namespace undertow::test {
namespace {

double weakest_echo(SeededScan const& scan) {
  Radargram const& radargram = scan.radargram;
  std::vector<float> const common = imaging::median_trace(radargram).values;
  double weakest = INFINITY;
  for (Buried const& target : scan.targets) {
    auto const trace =
        radargram.trace(std::lround((target.position - radargram.positions[0]) / radargram.spacing().value_or(1)));
    // The wavelet peaks 1.4 periods after the first sample.
    auto const first = static_cast<std::size_t>((target.time + 0.9 * scan.period) / radargram.dt);
    double peak = 0;
    for (std::size_t n = first; n < first + static_cast<std::size_t>(1.5 * scan.period / radargram.dt); ++n) {
      peak = std::max<double>(peak, std::abs(trace[n] - common[n]));
    }
    weakest = std::min(weakest, peak);
  }
  return weakest;
}

void add_noise(Radargram& radargram, double frequency, double deviation, scene::Random& random) {
  Radargram noise = radargram;
  for (float& value : noise.values) value = static_cast<float>(random.normal_pair().real());
  imaging::band_pass(noise, 0, 2 * frequency);
  double const power = std::inner_product(noise.values.begin(), noise.values.end(), noise.values.begin(), 0.0);
  auto const scale = static_cast<float>(deviation / std::sqrt(power / static_cast<double>(noise.values.size())));
  for (std::size_t n = 0; n < noise.values.size(); ++n) radargram.values[n] += scale * noise.values[n];
}

}  // namespace

double ricker(double time, double frequency) {
  double const square = std::pow(std::numbers::pi * frequency * time, 2);
  return (1 - 2 * square) * std::exp(-square);
}

Radargram draw_profile(std::size_t traces, double spacing, std::size_t samples, double dt,
                       std::function<double(double, double)> const& value) {
  Radargram radargram;
  radargram.traces = traces;
  radargram.samples = samples;
  radargram.dt = dt;
  radargram.positions = even_positions(0, spacing, traces);
  for (double const position : radargram.positions) {
    for (std::size_t n = 0; n < samples; ++n)
      radargram.values.push_back(static_cast<float>(value(position, static_cast<double>(n) * dt)));
  }
  return radargram;
}

Radargram simulate_profile(std::string const& model, int traces) {
  TemporaryFolder const folder;
  std::ofstream(folder / "model.in") << model;
  scene::CheckedModel const checked =
      scene::build_and_check(scene::read_job(folder / "model.in", traces).draw(0).scene, Device::cpu);
  scene::Effort effort;
  auto const scans = scene::run_survey(
      {&checked.model, 1}, scene::make_grid(checked.model.scene, checked.model.lattice(), &checked.model.voxels), {},
      effort);
  scene::write_scan(folder / "scan.h5", checked.model, scans[0]);
  return read_radargram(folder / "scan.h5");
}

SeededScan seeded_scan(std::uint64_t seed) {
  scene::Random random = scene::Random(2027).branch(seed);
  auto const whole = [&](int least, int most) { return static_cast<int>(random.uniform(least, most + 1)); };
  double const frequency = random.uniform(400e6, 900e6);
  double const soil = random.uniform(4, 12);
  double const top = soil * random.uniform(0.7, 1.3);
  double const base = soil * (whole(0, 1) == 0 ? 0.6 : 1.6);
  double const loss = random.uniform(0, 0.03) * 2 * std::numbers::pi * frequency * vacuum_permittivity * soil;
  SeededScan scan{{}, 1 / frequency, light_speed / frequency / std::sqrt(soil), {}};

  // Lengths are in cells, 22 to a wavelength.
  double const h = scan.wavelength / 22;
  constexpr int width = 528, surface = 121, margin = 14;
  int const thickness = whole(9, 22);
  int const left = whole(11, 26);
  int const right = whole(11, 26);
  std::string model = fmt::format(
      "#domain: {0} {1} {2}\n#dx_dy_dz: {2} {2} {2}\n#time_window: {3:e}\n#waveform: ricker 1 {4} w\n"
      "#material: {5} {9} 1 0 top\n#material: {6} {9} 1 0 soil\n#material: {7} {9} 1 0 base\n#material: {8} 0 1 0 wet\n"
      "#box: 0 0 0 {0} {10} {2} top\n#box: 0 0 0 {0} {11} {2} soil\n#box: 0 0 0 {0} {12} {2} base\n"
      "#triangle: 0 {12} 0 {0} {12} 0 {13} {14} 0 {2} base\n",
      width * h, (surface + 20) * h, h, 13 / frequency, frequency, top, soil, base, 3 * soil, loss, surface * h,
      (surface - thickness) * h, std::min(left, right) * h, right > left ? width * h : 0,
      (std::max(left, right) + 1) * h);

  for (int n = 0, count = whole(1, 4); n < count; ++n) {
    double const x = std::round(77 + 374 * (n + random.uniform(0.2, 0.8)) / count);
    int const depth = whole(33, 83);
    double const radius = random.uniform(1.3, 2.6);
    model += fmt::format("#cylinder: {0} {1} 0 {0} {1} {2} {3} {4}\n", x * h, (surface - depth) * h, h, radius * h,
                         std::array{"pec", "pec", "free_space", "wet"}[whole(0, 3)]);
    double const in_top = thickness * h * std::sqrt(top) / light_speed;
    double const in_soil = (depth - radius - thickness) * h * std::sqrt(soil) / light_speed;
    scan.targets.push_back(
        {x * h, 2 * (in_top + in_soil), light_speed * std::sqrt((in_top / top + in_soil / soil) / (in_top + in_soil))});
  }

  int const separation = 2 * whole(2, 7);
  int const step = whole(3, 5);
  double const height = (surface + whole(0, 1)) * h;
  model += fmt::format("#hertzian_dipole: z {0} {2} 0 w\n#rx: {1} {2} 0\n#src_steps: {3} 0 0\n#rx_steps: {3} 0 0\n",
                       margin * h, (margin + separation) * h, height, step * h);
  scan.radargram = simulate_profile(model, (width - 2 * margin - separation) / step);
  add_noise(scan.radargram, frequency, random.uniform(0.05, 0.25) * weakest_echo(scan), random);
  return scan;
}

}  // namespace undertow::test
