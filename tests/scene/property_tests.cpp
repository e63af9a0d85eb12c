// What must hold in any ground. Each seed gives other ground and other antennas; the seeds take the schemes and orders
// in turn. Adjointness is tested with the solver.
#include <locale>

#include "scene/job.hpp"
#include "scene/random.hpp"
#include "storage/formats/radargram.hpp"
#include "tests/scene/workshop.hpp"

namespace undertow::test {

using namespace scene;

namespace {

constexpr double cell = .01, rounding = 1e-4;

class RandomScene {
 public:
  explicit RandomScene(int seed) : random_(seed), scheme_(std::array{Scheme::tm, Scheme::te, Scheme::em3d}[seed % 3]) {
    scene.size = {26 * cell, 24 * cell, (scheme_ == Scheme::em3d ? 22 : 1) * cell};
    scene.spacing.fill(cell);
    scene.samples = 150;
    scene.order = 2 + seed / 3 % 4 * 2;
    scene.mode = scheme_ == Scheme::te ? Mode::te : Mode::tm;
    scene.pml.cells.fill(4);
    scene.waveforms.resize(2);
    for (int n = 0; n < 2; ++n) {
      scene.waveforms[n].name = std::to_string(n);
      scene.waveforms[n].frequency = random_.uniform(1e9, 2e9);
    }
    for (int n = 0; n < 4; ++n) add_body(std::to_string(n));
  }

  [[nodiscard]] bool is_built() const { return has_kernel(scheme_, scene.order, scene.precision); }
  double between(double low, double high) { return random_.uniform(low, high); }

  /// A node well clear of the PML.
  Vector node() {
    Vector place{};
    for (int axis = 0; axis < (scheme_ == Scheme::em3d ? 3 : 2); ++axis)
      place[axis] = std::floor(between(9, scene.size[axis] / cell - 9)) * cell;
    return place;
  }

  /// It does not point along x.
  Source dipole(char const* waveform) {
    Source source;
    bool const along_y = scheme_ == Scheme::te || (scheme_ == Scheme::em3d && between(0, 1) < .5);
    source.polarisation = along_y ? Direction::y : Direction::z;
    source.position = node();
    source.waveform = waveform;
    return source;
  }

  /// What an antenna like `at` records.
  [[nodiscard]] Series trace(std::vector<Source> const& sources, Source const& at) const {
    Scene fired = scene;
    fired.sources = sources;
    fired.receivers = {{{}, at.position, "", {at.component()}}};
    return run(Model(fired)).scan[0].values;
  }

  Scene scene;

 private:
  void add_body(std::string const& name) {
    Substance& material = scene.materials.emplace_back();
    material.name = name;
    material.permittivity = between(2, 5);
    material.conductivity = between(0, .05);
    material.permeability = between(1, 1.5);
    if (between(0, 1) < .4) material.debye = {{between(.1, 2), between(5e-11, 5e-10)}};
    if (between(0, 1) < .3) material.lorentz = {{between(.1, 1), between(1e9, 3e9), 1e9}};
    Sphere ball;
    ball.centre = node();
    ball.radius = between(2, 4.4) * cell;
    ball.material.names = {name};
    scene.shapes.emplace_back(ball);
  }

  Random random_;
  Scheme scheme_;
};

}  // namespace

TEST_CASE("traces are linear in their sources", "[properties]") {
  RandomScene world(GENERATE(range(0, 12)));
  if (!world.is_built()) return;
  world.scene.pml.frequency = 1.5e9;  // or each source would have a layer of its own
  Source const first = world.dipole("0"), second = world.dipole("1"), at = world.dipole("0");
  double const a = world.between(-3, 3), b = world.between(-3, 3);
  Series expected = scaled(world.trace({first}, at), a);
  std::ranges::transform(expected, scaled(world.trace({second}, at), b), expected.begin(), std::plus());
  world.scene.waveforms[0].amplitude = a;
  world.scene.waveforms[1].amplitude = b;
  CHECK(misfit(world.trace({first, second}, at), expected) < rounding);
}

TEST_CASE("a source and a receiver may change places", "[properties]") {
  RandomScene world(GENERATE(range(12, 24)));
  if (!world.is_built()) return;
  Source const here = world.dipole("0"), there = world.dipole("0");
  CHECK(misfit(world.trace({here}, there), world.trace({there}, here)) < rounding);
}

TEST_CASE("a mirror image gives the same traces", "[properties]") {
  RandomScene world(GENERATE(range(24, 36)));
  if (!world.is_built()) return;
  Source here = world.dipole("0"), there = world.dipole("0");
  Series const expected = world.trace({here}, there);
  auto const mirror = [&](Vector& place) { place[0] = world.scene.size[0] - place[0]; };
  for (Shape& shape : world.scene.shapes) mirror(std::get<Sphere>(shape).centre);
  mirror(here.position);
  mirror(there.position);
  CHECK(misfit(world.trace({here}, there), expected) < rounding);
}

TEST_CASE("a job that is written and read, under a decimal comma, gives the same traces", "[properties]") {
  struct DecimalComma : std::numpunct<char> {
    [[nodiscard]] char do_decimal_point() const override { return ','; }
  };
  RandomScene world(GENERATE(range(36, 48)));
  if (!world.is_built()) return;
  Source const here = world.dipole("0"), there = world.dipole("1");
  Series const expected = world.trace({here}, there);
  TemporaryFolder const folder;
  std::locale const usual = std::locale::global({std::locale(), new DecimalComma});
  write_job(folder / "job.json", world.scene);
  world.scene = read_job(folder / "job.json").draw(0).scene;
  std::locale::global(usual);
  CHECK(world.trace({here}, there) == expected);
}

TEST_CASE("a cylinder in any direction takes the cells whose centres it holds", "[properties]") {
  Random random(GENERATE(range(0, 40)));
  Scene scene = Workshop().read(plane);
  scene.spacing = {cell, 2 * cell, cell / 2};
  scene.size = {.6, 1, .2};
  Cylinder rod;
  rod.radius = random.uniform(.02, .07);
  rod.material.names = {"clay"};
  for (int axis = 0; axis < 3; ++axis) {
    for (Vector* const end : {&rod.from, &rod.to})
      (*end)[axis] = std::floor(random.uniform(-5, 55)) * scene.spacing[axis];
  }
  scene.shapes = {rod};
  Model const model(scene);
  int wrong = 0;
  model.lattice().domain().for_each([&](Cell const& at) {
    double along = 0, length = 0, distance = 0;
    for (int axis = 0; axis < 3; ++axis) {
      double const offset = (at[axis] + .5) * scene.spacing[axis] - rod.from[axis],
                   shaft = rod.to[axis] - rod.from[axis];
      along += offset * shaft, length += shaft * shaft, distance += offset * offset;
    }
    bool const inside =
        along > -1e-12 && along < length + 1e-12 && distance - along * along / length < rod.radius * rod.radius;
    wrong += inside == (model.voxels.matter(at) == Voxels::vacuum) ? 1 : 0;
  });
  CHECK(wrong == 0);
}

TEST_CASE("a radargram that is written is read back", "[properties]") {
  Random random(GENERATE(range(0, 12)));
  Radargram written;
  written.traces = static_cast<std::size_t>(random.uniform(2, 40));
  written.samples = static_cast<std::size_t>(random.uniform(1, 600));
  written.dt = random.uniform(1e-12, 2e-9);
  written.separation = random.uniform(.01, 2);
  for (std::size_t n = 0; n < written.traces * written.samples; ++n)
    written.values.push_back(static_cast<float>(random.uniform(-1, 1) * std::pow(10, random.uniform(-20, 20))));
  for (std::size_t n = 0; n < written.traces; ++n) written.positions.push_back(random.uniform(-100, 100));
  TemporaryFolder const folder;
  for (char const* const name : {"line.h5", "line.sgy"}) {
    write_radargram(folder / name, written);
    Radargram const read = read_radargram(folder / name);
    CHECK(read.values == written.values);
    CHECK(read.dt / written.dt == Approx(1).epsilon(1e-12));
    CHECK(read.separation == written.separation);
    CHECK(misfit(read.positions, written.positions) < 1e-5);
  }
}

}  // namespace undertow::test
