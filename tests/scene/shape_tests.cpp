#include <numbers>
#include <numeric>

#include "scene/fractal.hpp"
#include "tests/scene/workshop.hpp"

namespace undertow::test {

using namespace scene;
using std::numbers::pi;

namespace {

Substance at(Model const& model, Component component, Cell const& node) {
  return model.voxels.substance(model.voxels.blend(component, node));
}

std::size_t count_metal_edges(Model const& model, Component component) {
  std::size_t count = 0;
  Region{{1, 1, 1}, model.lattice().cells}.for_each(
      [&](Cell const& node) { count += at(model, component, node).perfect_conductor ? 1 : 0; });
  return count;
}

std::vector<MatterId> all_cells(Model const& model) {
  std::vector<MatterId> cells;
  model.lattice().domain().for_each([&](Cell const& cell) { cells.push_back(model.voxels.matter(cell)); });
  return cells;
}

/// The top of the highest cell of each column of `plane` that is of the material.
std::vector<int> tops(Model const& model, std::string const& material) {
  std::vector<int> heights(model.lattice().cells[0]);
  model.lattice().domain().for_each([&](Cell const& cell) {
    if (model.voxels.name(model.voxels.matter(cell)) == material) heights[cell[0]] = cell[1] + 1;
  });
  return heights;
}

std::string const soil = "#soil_peplinski: 0.5 0.5 2.0 2.66 0.001 0.25 loam\n";

}  // namespace

TEST_CASE("shapes take the cells whose centres they hold") {
  auto const [shape, cells] = GENERATE(table<std::string, std::size_t>({
      {"#box: 0.024 0.03 0.04 0.076 0.05 0.05 sand", 6 * 2 * 1},
      {"#cylinder: 0.1 0.1 0.05 0.1 0.1 0.08 0.02 sand", 12 * 3},
      {"#cylinder: 0.08 0.1 0.1 0.05 0.1 0.1 0.03 sand", 32 * 3},
      {"#cylinder: 0 0 0 0 0.05 0 0.02 sand", 3 * 5},
      {"#sphere: 0.1 0.1 0.1 0.02 sand", 32},
      {"#sphere: 0.104 0.096 0.1 0.01 sand", 8},
      {"#cylindrical_sector: x 0.1 0.1 0.05 0.07 0.03 0 90 sand", 8 * 2},
      {"#cylindrical_sector: z 0.1 0.1 0.05 0.07 0.03 180 270 sand", 24 * 2},
      {"#triangle: 0.05 0.1 0.05 0.09 0.1 0.05 0.05 0.1 0.09 0.03 sand", (3 + 2 + 1) * 3},
      {"#triangle: 0.05 0.05 0.1 0.05 0.09 0.1 0.09 0.05 0.1 0.01 sand", 3 + 2 + 1},
  }));
  CAPTURE(shape);
  CHECK(count_cells(Workshop().build(cube + shape), "sand") == cells);
}

TEST_CASE("round shapes lie where they should") {
  Workshop const shop;
  Model const slanted = shop.build(cube + "#cylinder: 0.05 0.06 0.07 0.19 0.17 0.15 0.04 sand");
  CHECK(count_cells(slanted, "sand") == Approx(pi * 16 * std::hypot(14, 11, 8)).epsilon(.02));
  Model const sector = shop.build(cube + "#cylindrical_sector: y 0.1 0.12 0.05 0.07 0.05 90 90 sand");
  CHECK(sector.voxels.permittivity({8, 5, 13}) == 2);
  CHECK(sector.voxels.permittivity({11, 5, 13}) == 1);
  CHECK(sector.voxels.permittivity({8, 5, 10}) == 1);
}

TEST_CASE("sheets and wires take edges and no cells") {
  auto const [shape, along_x, along_y, along_z] = GENERATE(table<std::string, std::size_t, std::size_t, std::size_t>({
      {"#edge: 0.05 0.05 0.05 0.05 0.12 0.05 pec", 0, 7, 0},
      {"#plate: 0.05 0.05 0.05 0.08 0.05 0.1 pec", 3 * 6, 0, 4 * 5},
      {"#plate: 0.05 0.05 0.05 0.08 0.05 0.1 sand pec", 0, 0, 4 * 5},
      {"#triangle: 0.05 0.05 0.1 0.08 0.05 0.1 0.05 0.08 0.1 0 pec", 5, 5, 0},
      {"#cylindrical_sector: x 0.1 0.1 0.05 0.05 0.02 0 90 pec", 0, 5, 5},
      {"#edge: 0.05 0.05 0.05 0.05 0.12 0.05 pec\n#edge: 0.05 0.07 0.05 0.05 0.08 0.05 free_space", 0, 6, 0},
      {"#edge: 0.05 0.05 0.05 0.05 0.12 0.05 pec\n#box: 0 0 0 0.24 0.1 0.24 sand", 0, 2, 0},
      {"#edge: 0.05 0.05 0.05 0.05 0.12 0.05 pec\n#box: 0 0 0 0.24 0.24 0.05 sand", 0, 7, 0},
  }));
  CAPTURE(shape);
  Model const model = Workshop().build(cube + shape);
  CHECK(count_cells(model, "pec") == 0);
  CHECK(count_metal_edges(model, Component::ex) == along_x);
  CHECK(count_metal_edges(model, Component::ey) == along_y);
  CHECK(count_metal_edges(model, Component::ez) == along_z);
}

TEST_CASE("an edge takes the mean of its cells, or the last rigid material") {
  Workshop const shop;
  std::string const corner = "#box: 0.1 0.1 0.1 0.2 0.2 0.2 ";
  Model const smooth = shop.build(cube + corner + "clay");
  CHECK(at(smooth, Component::ex, {12, 10, 10}).permittivity == 1.5);
  CHECK(at(smooth, Component::ex, {12, 10, 12}).conductivity == Approx(.01));
  CHECK(at(smooth, Component::ex, {20, 12, 12}).permittivity == 1);
  CHECK(at(smooth, Component::ey, {0, 12, 12}).perfect_conductor);

  CHECK(at(shop.build(cube + corner + "clay n"), Component::ex, {12, 20, 20}).permittivity == 3);
  CHECK(at(shop.build(cube + corner + "clay\n#add_dispersion_debye: 1 2 1e-10 clay"), Component::ez, {20, 20, 12})
            .debye.size() == 1);

  // Hollowing out a conductor leaves its inner wall, even through an earlier rigid filling.
  std::string const hollow = "\n#box: 0.12 0.12 0.12 0.18 0.18 0.18 ";
  CHECK(at(shop.build(cube + corner + "pec" + hollow + "sand"), Component::ex, {14, 12, 14}).perfect_conductor);
  CHECK(at(shop.build(cube + corner + "pec" + hollow + "clay n" + hollow + "sand"), Component::ex, {14, 12, 14})
            .permittivity == 3);

  Model const magnetic = shop.build(cube + "#material: 1 0 3 0 ferrite\n" + corner + "ferrite");
  CHECK(at(magnetic, Component::hx, {10, 12, 12}).permeability == Approx(1.5));
  CHECK(at(magnetic, Component::hx, {11, 10, 12}).permeability == 3);

  Model const anisotropic = shop.build(cube + corner + "sand clay pec");
  CHECK(at(anisotropic, Component::ex, {12, 10, 10}).permittivity == 2);
  CHECK(at(anisotropic, Component::ey, {12, 12, 12}).permittivity == 3);
  CHECK(at(anisotropic, Component::ez, {20, 20, 12}).perfect_conductor);
}

TEST_CASE("whole rows resolve as single components do") {
  Model const model = Workshop().build(cube + R"(#material: 1 0 3 0 ferrite
#sphere: 0.1 0.1 0.1 0.12 sand
#box: 0 0.05 0 0.1 0.1 0.24 clay ferrite pec
#cylinder: 0 0 0 0.2 0.2 0.24 0.03 ferrite
#plate: 0.12 0 0 0.12 0.2 0.2 pec)");
  std::vector<std::uint32_t> ids(24);
  std::size_t wrong = 0;
  for (int component = 0; component < 6; ++component) {
    sliced(model.lattice().domain(), 2, 0, 1).for_each([&](Cell const& first) {
      std::vector<Blend> mixed(24);
      model.voxels.resolve_row(Component(component), first, ids, [&](Blend const& blend, int k) {
        mixed[k] = blend;
        return 1000;
      });
      for (int k = 0; k < 24; ++k) {
        wrong += (ids[k] == 1000 ? mixed[k] : pure(ids[k])) !=
                 model.voxels.blend(Component(component), shifted(first, 2, k));
      }
    });
  }
  CHECK(wrong == 0);
}

TEST_CASE("a shape that covers nothing draws a warning") {
  std::string const shape =
      GENERATE("#cylinder: 0.3 0.3 0 0.3 0.3 0.01 0.004 pec", "#cylinder: 0.3 0.3 0 0.3 0.3 0 0.1 pec",
               "#sphere: 2 2 0 0.1 pec", "#plate: 0.1 0.1 0 0.2 0.2 0 pec", "#edge: 0.1 0.1 0 0.2 0.1 0 pec");
  CHECK_THAT(Workshop().warnings(plane + plane_antennas + shape),
             mentions("model.in:9: ") && mentions("covers no cell"));
}

TEST_CASE("a Peplinski soil has gprMax's properties") {
  // As gprMax 3.1.7 lists them for this soil in 50 bins.
  Model const model = Workshop().build(plane + soil + "#fractal_box: 0 0 0 0.6 0.3 0.01 1.5 1 1 1 50 loam ground");
  Substance const wettest = model.voxels.substance(MatterId(model.voxels.matter_count() - 1));
  CHECK(wettest.name == "loam_0.2525");
  CHECK(wettest.permittivity == Approx(11.1596).epsilon(1e-5));
  CHECK(wettest.conductivity == Approx(0.07996).epsilon(1e-5));
  CHECK(wettest.debye.at(0).strength == Approx(9.98877).epsilon(1e-5));
}

TEST_CASE("random ground follows from its seed") {
  Workshop const shop;
  std::string const box = plane + soil + "#fractal_box: 0 0 0 0.6 0.3 0.01 1.5 1 1 1 20 loam ground";
  CHECK(all_cells(shop.build(box + " 7")) == all_cells(shop.build(box + " 7")));
  CHECK(all_cells(shop.build(box)) == all_cells(shop.build(box)));
  CHECK(all_cells(shop.build(box + " 7")) != all_cells(shop.build(box + " 8")));
  Scene reseeded = shop.read(box);
  reseeded.seed = 1;
  CHECK(all_cells(Model(reseeded)) != all_cells(shop.build(box)));
  CHECK(count_cells(shop.build(box), "free_space") == 60 * 30);

  Model const averaged = shop.build(box + " 7 y");
  Substance const edge = at(averaged, Component::ez, {30, 30, 0});
  CHECK(edge.debye.size() == 1);
  CHECK(edge.permittivity < averaged.voxels.permittivity({30, 29, 0}));
}

TEST_CASE("a fractal field's spectrum falls with its dimension, and its weights stretch it") {
  constexpr int side = 32;
  auto const power = [](Vector const& weights, int along_x, int along_y) {
    double sum = 0;
    for (int seed = 0; seed < 200; ++seed) {
      std::vector<float> const field = fractal_field({side, side, 1}, weights, 1.5, Random(seed));
      std::complex<double> bin;
      for (int n = 0; n < side * side; ++n) {
        int const turns = along_x * (n / side) + along_y * (n % side);
        bin += std::polar(1., 2 * pi * turns / side) * double{field[n]};
      }
      sum += std::norm(bin);
    }
    return sum;
  };
  CHECK(power({1, 1, 0}, 3, 0) / power({1, 1, 0}, 0, 12) == Approx(std::pow(4, 3)).epsilon(.25));
  CHECK(power({1, 2, 0}, 5, 0) / power({1, 2, 0}, 0, 5) == Approx(std::pow(2, 3)).epsilon(.25));
}

TEST_CASE("rough ground holds water and grows grass within their limits") {
  Workshop const shop;
  std::string const face = ": 0 0.3 0 0.6 0.3 0.01 ";
  std::string const rough = plane + "#fractal_box: 0 0.1 0 0.6 0.3 0.01 1.5 1 1 1 1 clay hill\n#add_surface_roughness" +
                            face + "1.5 1 1 0.25 0.35 hill 3\n";
  std::vector<int> const ground = tops(shop.build(rough), "clay");
  CHECK(std::ranges::min(ground) == 25);
  CHECK(std::ranges::max(ground) == 35);

  std::vector<int> const water = tops(shop.build(rough + "#add_surface_water" + face + "0.31 hill"), "water");
  for (std::size_t x = 0; x < water.size(); ++x) CHECK(water[x] == (ground[x] < 31 ? 31 : 0));

  std::vector<int> const grass = tops(shop.build(rough + "#add_grass" + face + "1.5 0.4 0.45 8 hill 4"), "grass");
  CHECK(std::ranges::max(grass) >= 40);
  CHECK(std::ranges::max(grass) <= 45);
  CHECK(std::ranges::count_if(grass, [](int top) { return top >= 40; }) <= 8);

  Model const underside = shop.build(rough + "#add_surface_roughness: 0 0.1 0 0.6 0.1 0.01 1.5 1 1 0.02 0.08 hill 5");
  CHECK(count_cells(underside, "clay") > count_cells(shop.build(rough), "clay") + 60);

  CHECK_THROWS_WITH(shop.build(rough + "#add_surface_water" + face + "0.4 hill"), mentions("water level"));
  CHECK_THROWS_WITH(shop.build(replaced(rough, "0.25 0.35", "0.25 0.7")), mentions("limits must rise"));
}

}  // namespace undertow::test
