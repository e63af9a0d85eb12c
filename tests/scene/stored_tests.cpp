// Results that gprMax stored, from the public data.
#include "core/constants.hpp"
#include "scene/job.hpp"
#include "storage/formats/hdf5.hpp"
#include "tests/scene/workshop.hpp"

namespace undertow::test {

using namespace scene;

namespace {

/// The misfit of some arrays together, over the samples that were run, if the stored ones are `lead` samples ahead.
double stored_misfit(Result const& result, hdf5::Group const& stored, std::vector<std::string> const& names,
                     int lead = 0) {
  int const samples = result.model.lattice().samples;
  Series found, expected;
  for (std::string const& name : names) {
    Series trace = result.trace(name);
    trace.resize(samples);
    Series const reference = stored.read<double>(name).values;
    for (int n = 1; n + 1 < samples; ++n) {
      found.push_back(trace[n + lead]);
      expected.push_back(reference[n]);
    }
  }
  return misfit(found, expected);
}

}  // namespace

// The stored files show three habits of the versions that wrote them, which are taken on here.
TEST_CASE("gprMax's stored traces are matched", "[stored]") {
  auto const [model, suffix, tolerance] = GENERATE(table<std::string, std::string, double>({
      {"2D_ExHyHz", "_ref.out", 1e-4},
      {"2D_EyHxHz", "_ref.out", 1e-4},
      {"2D_EzHxHy", "_ref.out", 1e-4},
      {"cylinder_Ascan_2D", "_ref.out", 1e-4},
      {"hertzian_dipole_fs", "_ref.out", 5e-3},
      {"hertzian_dipole_hs", "_ref.out", 5e-3},
      {"hertzian_dipole_dispersive", "_ref.out", 1e-4},
      {"magnetic_dipole_fs", "_ref.out", 5e-3},
      {"users/Ascan", ".out", 1e-4},
      {"users/sand_with_hole", ".out", 1e-4},
  }));
  std::optional const folder = public_data("gprmax");
  if (!folder) return;
  CAPTURE(model);
  Model built(read_job(*folder / (model + ".in")).draw(0).scene);
  Lattice const& lattice = built.lattice();
  hdf5::Group const stored = hdf5::Group::open(*folder / (model + suffix));
  REQUIRE(lattice.samples == stored.number("Iterations"));

  // All sampled a Hertzian dipole half a step early.
  bool const electric_source = is_electric(built.scene.sources[0].component());
  if (electric_source) built.scene.sources[0].start = lattice.time_step / 2;

  // Those before 3.1.0 updated E first, which puts H a sample further ahead of E.
  bool const recent = stored.text("gprMax") == "3.1.7";
  int const e_lead = recent || electric_source ? 0 : -1, h_lead = recent ? 0 : e_lead + 1;

  // 3.1.7 gave every side the PML strength of x0. It shows in these two, whose sources touch the PML.
  if (recent) {
    Region const face = sliced(lattice.domain(), 0, 0, 1);
    double mean = 0;
    face.for_each(
        [&](Cell const& cell) { mean += built.voxels.permittivity(cell) / static_cast<double>(face.count()); });
    built.scene.pml.sigma.max = 4 / (vacuum_impedance * lattice.spacing[0] * std::sqrt(mean));
  }

  Result const result = run(std::move(built));
  CHECK(stored_misfit(result, stored, {"rxs/rx1/Ex", "rxs/rx1/Ey", "rxs/rx1/Ez"}, e_lead) < tolerance);
  CHECK(stored_misfit(result, stored, {"rxs/rx1/Hx", "rxs/rx1/Hy", "rxs/rx1/Hz"}, h_lead) < tolerance);
}

TEST_CASE("the start of gprMax's stored wire dipole is matched", "[stored]") {
  std::optional const folder = public_data("gprmax");
  if (!folder) return;
  Scene scene = read_job(*folder / "antenna_wire_dipole_fs.in").draw(0).scene;
  scene.time_window = 5e-9;
  Result const result = run(build_and_check(scene, Device::cpu).model);
  hdf5::Group const stored = hdf5::Group::open(*folder / "antenna_wire_dipole_fs.out");
  CHECK(stored_misfit(result, stored, {"tls/tl1/Vtotal"}) < 5e-3);
  CHECK(stored_misfit(result, stored, {"tls/tl1/Itotal"}) < 5e-3);
}

TEST_CASE("every public gprMax model is built and takes its first steps", "[stored]") {
  std::optional const folder = public_data("gprmax");
  if (!folder) return;
  int models = 0;
  for (auto const& entry : std::filesystem::recursive_directory_iterator(*folder)) {
    if (entry.path().extension() != ".in") continue;
    CAPTURE(entry.path());
    Scene scene = read_job(entry.path()).draw(0).scene;
    scene.time_window.reset();
    scene.samples = 8;
    CHECK_NOTHROW(run(build_and_check(scene, Device::cpu).model));
    ++models;
  }
  CHECK(models > 0);
}

}  // namespace undertow::test
