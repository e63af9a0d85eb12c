#include "tests/scene/workshop.hpp"

namespace undertow::test {

using namespace scene;

TEST_CASE("a sound model has no warnings, and its resolution is known") {
  CheckedModel const checked = Workshop().check(plane + plane_antennas + "#box: 0 0 0 0.6 0.3 0.01 clay");
  CHECK(checked.model.scene.warnings.empty());
  REQUIRE(checked.resolution);
  CHECK(checked.resolution.value_or(Resolution{}).material == "clay");
  CHECK(checked.resolution.value_or(Resolution{}).cells_per_wavelength == Approx(10.45).epsilon(.01));
  CHECK(checked.memory.per_shot > 3 * 3600 * sizeof(float));
}

TEST_CASE("cells that are too large get advice, and the advice works") {
  Workshop const shop;
  std::string const wet = plane + plane_antennas + "#material: 15 0 1 0 loam\n#box: 0 0 0 0.6 0.3 0.01 loam";
  CHECK_THROWS_WITH(shop.check(replaced(wet, "6e8", "20e9")),
                    mentions("'loam' has 0.14 cells per wavelength") && mentions("Cells of 0.00015 m would do"));
  CHECK_THAT(shop.warnings(wet), mentions("'loam' has 4.7 cells") && mentions("Cells of 0.0051 m would do"));
  CHECK(shop.warnings(replaced(wet, "0.01 0.01 0.01", "0.0051 0.0051 0.01")).empty());
}

TEST_CASE("only what is left in the grid counts, at its permittivity in the band") {
  Workshop const shop;
  std::string const pond =
      plane + plane_antennas +
      "#material: 2 0 1 0 pond\n#add_dispersion_debye: 1 20 1e-11 pond\n#box: 0 0 0 0.6 0.3 0.01 pond\n";
  CHECK_THAT(shop.warnings(pond), mentions("'pond' has 3.9 cells"));
  CHECK(shop.warnings(pond + "#box: 0 0 0 0.6 0.3 0.01 sand").empty());
}

TEST_CASE("a domain that is too thin is told along which axis") {
  auto const [size, axis] = GENERATE(table<std::string, std::string>({{"0.15 0.6 0.6", "along x: its 15 cells"},
                                                                      {"0.6 0.15 0.6", "along y: its 15 cells"},
                                                                      {"0.6 0.6 0.15", "along z: its 15 cells"}}));
  CHECK_THROWS_WITH(Workshop().check(replaced(plane, "0.6 0.6 0.01", size)), mentions("too thin " + axis));
}

TEST_CASE("the stability limit is that of the order and of the fastest material") {
  Scene scene = Workshop().read(plane + plane_antennas);
  double const second_order = Lattice(scene).time_step;
  scene.order = 8;
  CHECK(Lattice(scene).time_step == Approx(second_order * 1680 / 2161).scale(0));
  scene.order = 4;
  scene.time_step = second_order;
  if (has_kernel(Scheme::tm, 4, Precision::float32)) {
    CHECK_THROWS_WITH(build_and_check(scene, Device::cpu), mentions("is unstable: at order 4 the limit"));
  }

  Scene buried = Workshop().read(replaced(plane, "4e-9", "3000") + plane_antennas + "#box: 0 0 0 0.6 0.6 0.01 sand");
  buried.time_step = 1.42 * second_order;
  CHECK_THROWS_WITH(build_and_check(buried, Device::cpu), mentions("is unstable"));
  buried.time_step = 1.41 * second_order;
  Series const trace = run(build_and_check(buried, Device::cpu).model).trace();
  CHECK(std::abs(trace.back()) < 1e-4 * std::ranges::max(trace));
}

TEST_CASE("every antenna of every trace is followed") {
  Workshop const shop;
  std::string const scan = plane + plane_antennas + "#src_steps: 0 -0.02 0\n#rx_steps: 0.02 0 0\n";
  CHECK(shop.warnings(scan, 8).empty());
  CHECK_THAT(shop.warnings(scan, 10),
             mentions("model.in:8: #rx: is in the PML") && mentions("2 of 10 traces, from trace 9"));
  CHECK_THROWS_WITH(shop.check(scan, 14),
                    mentions("model.in:8: #rx: in trace 14 it is at x = 0.61 m") && mentions("at most 13"));
  CHECK_THROWS_WITH(shop.check(replaced(scan, "-0.02", "-0.2"), 4),
                    mentions("model.in:7: #hertzian_dipole: in trace 4"));
}

TEST_CASE("doubtful surveys draw warnings") {
  Workshop const shop;
  CHECK_THAT(shop.warnings(plane), mentions("has no source") && mentions("has no receiver"));
  CHECK_THAT(shop.warnings(plane + "#hertzian_dipole: z 0.2 0.48 0 w"), mentions("within 3 cells of the PML"));
  CHECK_THAT(shop.warnings(plane + plane_antennas, 3), mentions("all traces are the same"));
  CHECK_THAT(shop.warnings(plane + plane_antennas + "#src_steps: 0.025 0 0", 3),
             mentions("rounded to whole cells, 0.02 m"));
  CHECK_THAT(shop.warnings(plane + plane_antennas + "#box: 0 0 0 0.6 0.4 0.01 pec"), mentions("emits nothing"));
  CHECK_THAT(shop.warnings(plane + "#voltage_source: z 0.2 0.2 0 50 w\n#src_steps: 0.01 0 0"),
             mentions("moves with #src_steps"));
}

TEST_CASE("what does not fit in memory is refused before it is allocated") {
  Workshop const shop;
  CHECK_THROWS_WITH(shop.check(replaced(plane, "0.6 0.6 0.01", "1000 1000 1000")), mentions("the limit is 4e+09"));
  CHECK_THROWS_WITH(shop.check(replaced(plane, "4e-9", "10000000") + plane_antennas, 1000000),
                    mentions("GB of cpu memory") && mentions("is free"));
}

}  // namespace undertow::test
