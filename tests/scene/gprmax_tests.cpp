// Reading gprMax's language. What its commands then do is tested with the shapes, the physics and the files.
#include "core/constants.hpp"
#include "scene/absorber.hpp"
#include "scene/job.hpp"
#include "tests/scene/workshop.hpp"

namespace undertow::test {

using namespace scene;

TEST_CASE("the grid and the time step follow gprMax's rules") {
  Workshop const shop;
  Lattice const flat(shop.read(plane));
  CHECK(flat.cells == Cell{60, 60, 1});
  CHECK(flat.time_step == Approx(0.01 / light_speed / std::sqrt(2)).scale(0).epsilon(1e-14));
  CHECK(flat.samples == 171);
  CHECK(flat.pml_cells[0] == Cell{10, 10, 0});

  Lattice const solid(shop.read(replaced(cube, "4e-9", "50") + "#time_step_stability_factor: 0.5\n"));
  CHECK(solid.time_step == Approx(0.005 / light_speed / std::sqrt(3)).scale(0).epsilon(1e-14));
  CHECK(solid.samples == 50);

  Lattice const uneven(shop.read(replaced(cube, "cells: 4", "cells: 1 2 3 4 5 6")));
  CHECK(uneven.pml_cells == std::array<Cell, 2>{{{1, 2, 3}, {4, 5, 6}}});

  CHECK(round_index(2.5) == 2);
  CHECK(round_index(-2.5) == -2);
  CHECK(round_index(2.5000001) == 3);
}

TEST_CASE("settings are read") {
  Workshop const shop;
  Scene const scene = shop.read(plane + "#title: Mäeküla: 2 m\n#messages: n\n#num_threads: 3\n#output_dir: my runs\n");
  CHECK(scene.title == "Mäeküla: 2 m");
  CHECK_FALSE(scene.messages);
  CHECK(scene.threads == 3);
  CHECK(scene.output_folder == shop.folder / "my runs");
}

TEST_CASE("a model reads the same as people save it") {
  Workshop const shop;
  std::string const clean = plane + plane_antennas + "#box: 0 0 0 0.6 0.3 0.01 sand n\n";
  std::string const expected = job_text(shop.read(clean), {});
  auto const with = [&](char from, std::string const& to) {
    std::string text;
    for (char const letter : clean) text += letter == from ? to : std::string(1, letter);
    return text;
  };
  for (std::string const& text :
       {with('\n', "\r\n"), with('\n', "\r"), with('\n', " \t\n\n"), with(' ', "\t"), with(' ', "\u00A0"),
        with(' ', "   "), "\xEF\xBB\xBF" + clean, clean.substr(0, clean.size() - 1),
        "Notes in Latin-1: \xE9\n## more\n" + clean, replaced(clean, "ricker 1 6e8", "Ricker +1.0 6E+08"),
        replaced(clean, "sand n", "sand N")}) {
    CHECK(job_text(shop.read(text), {}) == expected);
  }
}

TEST_CASE("a command without its # draws a warning") {
  Workshop const shop;
  CHECK(shop.warnings(plane + plane_antennas + "Note: nothing to see\n").empty());
  CHECK_THAT(shop.warnings(plane + plane_antennas + "rx: 0.3 0.3 0\n"), mentions("model.in:9: looks like #rx"));
  CHECK_THAT(shop.warnings(plane + plane_antennas + "  #rx: 0.3 0.3 0\n"), mentions("model.in:9: looks like #rx"));
}

TEST_CASE("a bad line gets its file, its number and the reason") {
  auto const [line, reason] = GENERATE(table<std::string, std::string>({
      {"#python:", "--write-processed"},
      {"#taguchi:", "not supported"},
      {"#medium: 6 0 0 0 1 0 concrete", "version 2"},
      {"#rx: 0.1 0.2", "version 2"},
      {"#cylindre: 0 0 0 1 1 1 1 pec", "did you mean '#cylinder'"},
      {"# a remark", "a comment starts with ##"},
      {"#domain: 1 1 1", "only once"},
      {"#box: 0 0 0 0.1 0.1 sand", "but has 6 arguments"},
      {"#box: 0 0 0 0,1 0.1 0.01 sand", "write decimals with a point"},
      {"#box: 0 0 0 0.1 0.1 0.01 snad", "did you mean 'sand'"},
      {"#box: 0 0 0 0.1 0.1 0.01 sand maybe", "'maybe' is not known"},
      {"#box: 0 0 0 0.7 0.1 0.01 sand", "along x it runs from 0 to 0.7 m, which leaves the domain"},
      {"#box: 0 0.2 0 0.1 0.1 0.01 sand", "backwards"},
      {"#box: 0 0 0 0.1 0.1 0 sand", "thinner than one cell"},
      {"#sphere: 0.1 0.1 0 -1 sand", "radius is -1"},
      {"#plate: 0 0 0 0.1 0.1 0.01 pec", "exactly one axis"},
      {"#edge: 0 0 0 0.1 0.1 0 pec", "one axis"},
      {"#triangle: 0 0 0 0.1 0.1 0 0.2 0.1 0.01 0 pec", "must share"},
      {"#material: nan 0 1 0 x", "'nan' is not a finite number"},
      {"#material: 0.5 0 1 0 x", "permittivity is 0.5; it must be at least 1"},
      {"#material: 2 -1 1 0 x", "conductivity is -1"},
      {"#material: 2 0 1 0 pec", "already taken"},
      {"#add_dispersion_debye: 1 3 1e-10 mud", "no #material is named 'mud'"},
      {"#add_dispersion_debye: 1 3 -1e-10 clay", "time is -1e-10"},
      {"#add_dispersion_debye: 2000000000 3 1e-10 clay", "not a finite number"},
      {"#add_surface_roughness: 0 0 0 1 1 1 1.5 1 1 0 1 hill", "no #fractal_box is named 'hill'"},
      {"#waveform: riker 1 1e9 v", "did you mean 'ricker'"},
      {"#waveform: ricker 1 0 v", "frequency is 0"},
      {"#hertzian_dipole: z 0.2 0.2 0 v", "no waveform 'v'"},
      {"#hertzian_dipole: x 0.2 0.2 0 w", "has no Ex"},
      {"#hertzian_dipole: z 0.2 0.2 0 w 2e-9 1e-9", "stop after it starts"},
      {"#transmission_line: z 0.2 0.2 0 400 w", "below 376.7"},
      {"#rx: 0.2 0.2 0 probe Ew", "'Ew' is not known"},
      {"#time_step_stability_factor: 1.1", "at most 1"},
      {"#pml_cells: -1", "cells is -1"},
      {"#pml_formulation: UPML", "'UPML' is not known"},
      {"#pml_cfs: constant forward 0 0 linear forward 0.5 2 quartic forward 0 None", "kappa must be at least 1"},
      {"#include_file: absent.in", "no file 'absent.in'"},
      {"#include_file: model.in", "includes itself"},
  }));
  Workshop const shop;
  CHECK_THROWS_WITH(shop.check(plane + line + '\n'), mentions("model.in:7: ") && mentions(reason));
}

TEST_CASE("what a model cannot do without is asked for") {
  Workshop const shop;
  CHECK_THROWS_WITH(shop.read(""), mentions("model.in: has no #domain"));
  CHECK_THROWS_WITH(shop.read(replaced(plane, "#time_window", "##")), mentions("has no #time_window"));
  CHECK_THROWS_WITH(shop.read(std::string("\xFF\xFE#\0d\0", 6)), mentions("UTF-16"));
  CHECK_THROWS_WITH(shop.check(replaced(plane, "4e-9", "4.0")), mentions("times are in seconds"));
}

TEST_CASE("#include_file puts commands in its place, and finds files beside the file that names them") {
  Workshop const shop;
  shop.write("parts/outer.in", "#box: 0 0 0 0.6 0.3 0.01 clay\n#include_file: inner.in\n");
  shop.write("parts/inner.in", "#box: 0 0 0 0.6 0.2 0.01 pec\n");
  Model const model = shop.build(plane + "#include_file: parts\\outer.in\n#box: 0 0 0 0.6 0.1 0.01 sand\n");
  for (char const* const material : {"clay", "pec", "sand"}) CHECK(count_cells(model, material) == 600);
  CHECK(input_files(model.scene).size() == 3);
}

TEST_CASE("#rx_array fills a box, x slowest, after the single receivers") {
  Scene const scene =
      Workshop().read(plane + "#rx_array: 0.2 0.3 0 0.3 0.35 0 0.05 0.05 0\n#rx: 0.5 0.5 0 far Hx Iz\n");
  REQUIRE(scene.receivers.size() == 7);
  CHECK(scene.receivers[0].name == "far");
  CHECK(scene.receivers[0].outputs == std::vector{Component::hx, Component::iz});
  CHECK(Lattice(scene).node(scene.receivers[2].position) == Cell{20, 35, 0});
  CHECK(Lattice(scene).node(scene.receivers[6].position) == Cell{30, 35, 0});
}

TEST_CASE("#pml_cfs grades the layer") {
  Workshop const shop;
  std::string const term = "#pml_cfs: linear reverse 0 0.05 quadratic forward 1 5 cubic forward 0 2\n";
  Model const model = shop.build(plane + term + "#pml_formulation: MRIPML\n");
  Axis const axis = make_grid(model.scene, model.lattice(), &model.voxels).axes[0];
  // At rest the filter is 1 / (kappa + sigma / alpha).
  auto const stretch = [](Absorber const& filter) { return 1 / (filter.inverse_kappa + filter.a / (1 - filter.b)); };
  auto const expected = [](double depth) {
    return 1 + 4 * depth * depth + 2 * std::pow(depth, 3) / (.05 * (1 - depth));
  };
  CHECK(stretch(axis.electric.low[3]) == Approx(expected(.7)));
  CHECK(stretch(axis.magnetic.low[3]) == Approx(expected(.65)));
  CHECK(stretch(axis.electric.high.back()) == Approx(expected(.9)));
  CHECK(stretch(axis.magnetic.high.front()) == Approx(expected(.05)));

  // At any frequency, two terms give the product of their stretches, or in a multipole layer the sum.
  std::string const other = "#pml_cfs: constant forward 0.02 0.02 linear forward 1 3 quadratic forward 0 0.7\n";
  std::complex<double> const delay = std::polar(1., -0.1);
  auto const stretch_of = [&](std::string const& commands) {
    Model const built = shop.build(plane + commands);
    Axis const along = make_grid(built.scene, built.lattice(), &built.voxels).axes[0];
    auto const gain = [&](Layers const& layers) {
      Absorber const filter = layers.low.empty() ? Absorber{} : layers.low[3];
      return filter.inverse_kappa + filter.a / (1. - filter.b * delay);
    };
    return 1. / (gain(along.magnetic) * gain(along.second_magnetic));
  };
  CHECK(std::abs(stretch_of(term + other) / (stretch_of(term) * stretch_of(other)) - 1.) < 1e-10);
  CHECK(std::abs(stretch_of(term + other + "#pml_formulation: MRIPML\n") / (stretch_of(term) + stretch_of(other)) -
                 1.) < 1e-10);
}

TEST_CASE("a PML filter without memory stays finite") {
  double const time_step = 1e-11;
  Absorber const filter = stretch_filter(0, 1, 2 * vacuum_permittivity / time_step, time_step);
  CHECK(std::abs(filter.a) < 200);
  CHECK(filter.a + filter.inverse_kappa == Approx(.5));
}

}  // namespace undertow::test
