// Long runs, and what the check says of the time step and of the PML.
#include <fmt/core.h>

#include "tests/scene/workshop.hpp"

namespace undertow::test {

using namespace scene;

TEST_CASE("100,000 steps of a scene at the stability limit stay bounded, with every kind of pole", "[long]") {
  Scheme const scheme = GENERATE(Scheme::tm, Scheme::te, Scheme::em3d);
  int const order = GENERATE(2, 4, 6, 8);
  if (!has_kernel(scheme, order, Precision::float32)) return;
  double const depth = scheme == Scheme::em3d ? .11 : .01;
  // The air is at the limit. The poles lie in the PML too.
  std::string const job = fmt::format(R"({{
    "size": [0.12, 0.12, {0}], "spacing": [0.01, 0.01, 0.01], "samples": 100001, "order": {1}, "mode": "{2}",
    "pml": {{"cells": [3, 3, 3, 3, 3, 3]}},
    "materials": [{{"name": "ground", "permittivity": 2, "debye": [{{"strength": 2, "time": 1e-10}}],
                   "lorentz": [{{"strength": 1, "frequency": 2e9, "damping": 2e9}}],
                   "drude": [{{"frequency": 3e8, "damping": 2e9}}]}}],
    "shapes": [{{"type": "box", "from": [0, 0, 0], "to": [0.12, 0.05, {0}], "material": "ground"}}],
    "waveforms": [{{"name": "w", "type": "ricker", "frequency": 1e9}}],
    "sources": [{{"polarisation": "{3}", "position": [0.06, 0.06, {4}], "waveform": "w"}}],
    "receivers": [{{"position": [0.07, 0.06, {4}], "outputs": ["E{3}"]}}]}})",
                                      depth, order, scheme == Scheme::te ? "te" : "tm",
                                      scheme == Scheme::te ? 'y' : 'z', scheme == Scheme::em3d ? .05 : 0);
  Series const trace = run(Workshop().build(job)).scan[0].values;
  auto const peak = [&](std::size_t first, std::size_t count) {
    return std::abs(
        std::ranges::max(std::span(trace).subspan(first, count), {}, [](double value) { return std::abs(value); }));
  };
  CAPTURE(name(scheme), order);
  CHECK(peak(50'000, 50'000) < peak(0, 500) / 100);
}

TEST_CASE("poles that are unstable at the time step draw a warning, whose advice works") {
  auto const [poles, advice] =
      GENERATE(table<std::string, std::string>({{"#add_dispersion_drude: 1 5e9 1e8 plasma\n", "0.96"},
                                                {"#add_dispersion_lorentz: 1 1 4e9 1e8 plasma\n", "0.97"}}));
  std::string const model = replaced(plane, "4e-9", "4000") + plane_antennas + "#material: 1 0 1 0 plasma\n" + poles +
                            "#box: 0.15 0.15 0 0.45 0.45 0.01 plasma\n";
  Workshop const shop;
  CHECK_THAT(shop.warnings(model),
             mentions("'plasma' may be unstable") && mentions("factor of " + advice + " is safe"));
  CHECK_THROWS_WITH(shop.run(model), mentions("went unstable") && mentions("m in 'plasma'"));
  std::string const mended = model + "#time_step_stability_factor: " + advice;
  CHECK_THAT(shop.warnings(mended), !mentions("unstable"));
  CHECK_NOTHROW(shop.run(mended));
}

TEST_CASE("a job's default layer is right at long offsets, where gprMax's is not", "[long]") {
  bool const is_te = GENERATE(false, true);
  // Antennas on the ground, 20, 100 and 220 cells apart, under 10 cells of air.
  auto const job = [&](int padding, std::string const& layer) {
    auto const at = [&](int x) { return fmt::format("[{}, {}, 0]", .01 * (x + padding), .01 * (40 + padding)); };
    return fmt::format(R"({{"size": [{0}, {1}, 0.01], "spacing": [0.01, 0.01, 0.01], "time_window": 18e-9,
      "mode": "{2}", "pml": {{{3}}}, "materials": [{{"name": "sand", "permittivity": 4, "conductivity": 0.001}}],
      "shapes": [{{"type": "box", "from": [0, 0, 0], "to": [{0}, {4}, 0.01], "material": "sand"}}],
      "waveforms": [{{"name": "w", "type": "ricker", "frequency": 5e8}}],
      "sources": [{{"polarisation": "{5}", "position": {6}, "waveform": "w"}}],
      "receivers": [{{"position": {7}}}, {{"position": {8}}}, {{"position": {9}}}]}})",
                       .01 * (260 + 2 * padding), .01 * (60 + 2 * padding), is_te ? "te" : "tm", layer,
                       .01 * (40 + padding), is_te ? 'x' : 'z', at(20), at(40), at(120), at(240));
  };
  Workshop const shop;
  // No echo of these sides comes within the time window.
  Result const truth = shop.run(job(270, R"("frequency": 0)"));
  Result const tuned = shop.run(job(0, "")), plain = shop.run(job(0, R"("frequency": 0)"));
  auto const error = [&](Result const& result, int receiver) {
    std::string const name = fmt::format("rxs/rx{}/E{}", receiver, is_te ? 'x' : 'z');
    return misfit(result.trace(name), truth.trace(name));
  };
  CHECK(error(tuned, 1) < 2e-4);
  CHECK(error(tuned, 2) < 1e-3);
  CHECK(error(tuned, 3) < 3e-3);
  CHECK(error(plain, 3) > .1);
  CHECK(tuned.model.scene.warnings.empty());
  CHECK_THAT(shop.warnings(job(0, R"("cells": [4, 4, 4, 4, 4, 4])")), mentions("graze"));
  CHECK(shop.run(job(0, R"("frequency": 5e8)")).scan[2].values == tuned.scan[2].values);
  CHECK_THROWS_WITH(shop.read(job(0, R"("frequency": 5e8, "kappa": {"power": 0, "min": 2})")), mentions("give either"));
}

TEST_CASE("waves that graze gprMax's layer draw a warning, and a thicker layer cures them") {
  // Antennas on the ground, 180 cells apart, under 10 cells of air.
  auto const model = [](int layer) {
    double const edge = layer * .01, ground = edge + .3;
    return fmt::format(
        "#domain: {0} {1} 0.01\n#dx_dy_dz: 0.01 0.01 0.01\n#time_window: 18e-9\n#pml_cells: {2}\n"
        "#material: 3 0.001 1 0 sand\n#box: 0 0 0 {0} {3} 0.01 sand\n#waveform: ricker 1 6e8 w\n"
        "#hertzian_dipole: z {4} {3} 0 w\n#rx: {5} {3} 0\n",
        2 + 2 * edge, .4 + 2 * edge, layer, ground, edge + .1, edge + 1.9);
  };
  Workshop const shop;
  Series const truth = shop.run(model(80)).trace();
  CHECK_THAT(shop.warnings(model(10)), mentions("#rx: in trace 1 waves graze the PML"));
  CHECK(misfit(shop.run(model(10)).trace(), truth) > .05);
  CHECK(shop.warnings(model(20)).empty());
  CHECK(misfit(shop.run(model(20)).trace(), truth) < .01);
}

}  // namespace undertow::test
