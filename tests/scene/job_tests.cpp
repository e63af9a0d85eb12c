#include "scene/dataset.hpp"
#include "scene/scan_run.hpp"
#include "storage/formats/files.hpp"
#include "storage/formats/hdf5.hpp"
#include "tests/scene/workshop.hpp"

namespace undertow::test {

using namespace scene;

namespace {

std::filesystem::path const source_folder = UNDERTOW_SOURCE;

std::string const job = R"({
  "size": [0.6, 0.6, 0.01], "spacing": [0.01, 0.01, 0.01], "time_window": 4e-9,
  "materials": [{"name": "clay", "permittivity": 3, "conductivity": 0.02}],
  "shapes": [{"type": "box", "from": [0, 0, 0], "to": [0.6, 0.3, 0.01], "material": "clay"}],
  "waveforms": [{"name": "w", "type": "ricker", "frequency": 6e8}],
  "sources": [{"polarisation": "z", "position": [0.2, 0.4, 0], "waveform": "w"}],
  "receivers": [{"position": [0.35, 0.42, 0]}]
})";

std::string with(std::string const& text, std::string const& members) {
  return replaced(text, "{", "{" + members + ',');
}

std::string dataset(int count) {
  std::string const ball = R"(, {"type": "sphere", "centre": ["$x", 0.2, 0], "radius": 0.05, "material": "$ball"}],)";
  std::string const varied = replaced(replaced(job, R"("clay"}],)", R"("clay"})" + ball), "0.02", R"("$loss")");
  return with(varied, R"("seed": 5, "traces": 2, "source_step": [0.05, 0, 0], "dataset": {"count": )" +
                          std::to_string(count) +
                          R"(, "parameters": [{"name": "x", "range": [0.2, 0.4]},
                          {"name": "loss", "range": [1e-4, 1e-2], "distribution": "log_uniform"},
                          {"name": "ball", "choices": ["pec", "free_space"]}]})");
}

}  // namespace

TEST_CASE("with gprMax's layer, a job gives the traces of the same gprMax model") {
  Workshop const shop;
  CHECK(shop.run(with(job, R"("pml": {"frequency": 0})")).trace() ==
        shop.run(plane + plane_antennas + "#box: 0 0 0 0.6 0.3 0.01 clay").trace());
}

TEST_CASE("a converted model runs as the original does, from another folder") {
  Workshop const shop;
  shop.write("v.txt", "v\n0\n1\n-1\n0\n");
  Scene const original = shop.read(cube + R"(#title: All "sorts"
#time_step_stability_factor: 0.9
#pml_cfs: linear reverse 0 0.01 quadratic forward 1 2 constant forward 0 0.3
#excitation_file: v.txt cubic 0
#material: 1 inf 1 0 steel
#add_dispersion_debye: 1 1 1e-10 clay
#add_dispersion_lorentz: 1 0.5 2e9 1e9 clay
#add_dispersion_drude: 1 2e8 1e9 clay
#soil_peplinski: 0.5 0.5 2.0 2.66 0.001 0.05 loam
#fractal_box: 0 0 0 0.24 0.24 0.08 1.4 1 2 1 5 loam bed
#add_surface_roughness: 0 0 0.08 0.24 0.24 0.08 1.6 1 2 0.06 0.1 bed 2
#add_surface_water: 0 0 0.08 0.24 0.24 0.08 0.07 bed
#add_grass: 0 0 0.08 0.24 0.24 0.08 1.5 0.1 0.13 9 bed
#box: 0.05 0.05 0.1 0.1 0.1 0.15 sand n
#sphere: 0.15 0.15 0.12 0.03 sand clay sand
#cylinder: 0.06 0.16 0.14 0.16 0.16 0.14 0.02 clay
#cylindrical_sector: z 0.15 0.08 0.1 0.13 0.04 30 200 sand
#triangle: 0.05 0.05 0.16 0.12 0.05 0.16 0.05 0.1 0.16 0 steel
#plate: 0.18 0.05 0.1 0.18 0.1 0.15 steel sand
#edge: 0.16 0.05 0.17 0.16 0.19 0.17 pec
#magnetic_dipole: x 0.1 0.1 0.18 v 1e-10 1e-9
#transmission_line: y 0.16 0.12 0.17 50 w
#rx: 0.12 0.14 0.18 probe Hx Iy
#rx_steps: 0.01 0 0
)",
                                   2);
  std::filesystem::path const file = shop.write("jobs/copy.json", job_text(original, shop.folder / "jobs"));
  Scene const copy = read_job(file).draw(0).scene;
  CHECK(job_text(copy, shop.folder / "jobs") == read_bytes(file));
  Result const expected = run(Model(original)), found = run(Model(copy));
  REQUIRE(found.scan.size() == 4);
  for (std::size_t n = 0; n < 4; ++n) CHECK(misfit(found.scan[n].values, expected.scan[n].values) == 0);
}

TEST_CASE("a bad job gets the place and the reason") {
  auto const [from, to, reason] = GENERATE(table<std::string, std::string, std::string>({
      {"permittivity", "permitivity", "materials[0]: the key 'permitivity' is not known; did you mean 'permittivity'?"},
      {"time_window", "timeWindow", "job.json: the key 'timeWindow' is not known; did you mean 'time_window'?"},
      {"\"box\"", "\"cube\"", "shapes[0]: 'cube' is not known"},
      {"\"type\": \"box\",", "", "shapes[0]: must be an object with a type"},
      {"\"from\": [0, 0, 0],", "", "shapes[0]: needs the key 'from'"},
      {"[0, 0, 0]", "[0, 0]", "shapes[0].from: must be a list of 3, not [0,0]"},
      {"0.02", "\"0.02\"", "materials[0].conductivity: must be a number"},
      {"0.02", "-0.02", "materials[0]: conductivity is -0.02; it must be at least 0"},
      {"0.02", "1e999", "number overflow"},
      {"0.02", "0.02,", "parse error at line 3"},
      {"0.02", "0.02, \"conductivity\": 1", "the key 'conductivity' twice"},
      {"0.02", std::string(100000, '['), "nested more than 32"},
      {", \"frequency\": 6e8", "", "waveforms[0]: needs a frequency"},
      {"\"time_window\": 4e-9", "\"order\": 2", "give either time_window or samples"},
      {"4e-9", "4e-9, \"order\": 3", "must be 2, 4, 6 or 8"},
      {"4e-9", "4e-9, \"traces\": 2.5", "traces: must be a whole number"},
      {"4e-9", "4e-9, \"mode\": \"te\"", "has no Ez"},
      {"4e-9", R"(4e-9, "shots": [{"sources": [[0, 0, 0], [0, 0, 0]]}])", "shots[0]: has 2 positions for 1 sources"},
      {"4e-9", R"(4e-9, "shots": [{}, {"receivers": [[0.7, 0.2, 0]]}])", "receivers[0]: in trace 2 it is at x = 0.7"},
  }));
  CHECK_THROWS_WITH(Workshop().check(replaced(job, from, to)), mentions(reason));
}

TEST_CASE("a table of shots puts the antennas anywhere") {
  Workshop const shop;
  Result const table = shop.run(with(job, R"("shots": [{"sources": [[0.45, 0.15, 0]], "receivers": [[0.3, 0.3, 0]]}, {},
                                                       {"sources": [[0.45, 0.15, 0]]}])"));
  std::string const moved = replaced(job, "0.2, 0.4", "0.45, 0.15");
  CHECK(misfit(table.trace("rxs/rx1/Ez", 0), shop.run(replaced(moved, "0.35, 0.42", "0.3, 0.3")).trace()) < 1e-6);
  CHECK(misfit(table.trace("rxs/rx1/Ez", 1), shop.run(job).trace()) < 1e-6);
  CHECK(misfit(table.trace("rxs/rx1/Ez", 2), shop.run(moved).trace()) < 1e-6);
}

TEST_CASE("a job of the first format keeps its defaults, also when it is written again") {
  std::string const job = R"("size": [1, 1, 0.01], "spacing": [0.01, 0.01, 0.01], "samples": 9,
      "inversion": {"synthetic": {"shapes": []}}})";
  Workshop const shop;
  Scene const first = shop.read(job_text(shop.read(R"({"undertow_format_version": 1, )" + job), {}));
  CHECK(first.pml.frequency == 0.);
  CHECK(first.inversion.value_or(InversionPlan{}).damping == 0);
  Scene const present = shop.read(job_text(shop.read('{' + job), {}));
  CHECK(!present.pml.frequency);
  CHECK(present.inversion.value_or(InversionPlan{}).damping == 1);
}

TEST_CASE("the published schema is the program's") {
  CHECK(read_text(source_folder / "docs/job.schema.json") == job_schema());
}

TEST_CASE("the examples pass the check without a warning") {
  for (auto const& entry : std::filesystem::directory_iterator(source_folder / "examples")) {
    if (entry.path().extension() != ".in" && entry.path().extension() != ".json") continue;
    CAPTURE(entry.path());
    Scene const scene = read_job(entry.path()).draw(0).scene;
    if (!has_kernel(Lattice(scene).scheme, scene.order, scene.precision)) continue;
    CHECK(build_and_check(scene, Device::cpu).model.scene.warnings.empty());
  }
}

TEST_CASE("a data set draws its parameters from their distributions") {
  Workshop const shop;
  Job const set = read_job(shop.write("set.json", dataset(400)));
  Series means(3);
  for (int index = 0; index < 400; ++index) {
    Series const drawn = set.draw(index).parameters;
    means = {means[0] + drawn[0] / 400, means[1] + std::log10(drawn[1]) / 400, means[2] + drawn[2] / 400};
  }
  CHECK(means[0] == Approx(.3).margin(.01));
  CHECK(means[1] == Approx(-3).margin(.1));
  CHECK(means[2] == Approx(.5).margin(.08));
  CHECK(set.draw(7).parameters == read_job(shop.write("more.json", dataset(900))).draw(7).parameters);
  CHECK(set.draw(7).scene.seed != set.draw(8).scene.seed);

  CHECK_THROWS_WITH(shop.read(replaced(dataset(1), "$loss", "$los")), mentions("did you mean 'loss'"));
  CHECK_THROWS_WITH(shop.read(replaced(dataset(1), "\"$loss\"", "0")), mentions("says \"$loss\""));
  Job const risky = read_job(shop.write("risky.json", replaced(dataset(50), "[0.6, 0.3,", R"([0.6, "$x",)")));
  CHECK(check_dataset(risky, Device::cpu).empty());
  Job const leaking = read_job(shop.write("leaking.json", replaced(risky.text, "[0.2,0.4]", "[0.2,0.65]")));
  CHECK_THROWS_WITH(check_dataset(leaking, Device::cpu), mentions("leaves the domain") && mentions("(in scene "));
}

TEST_CASE("a scan resumes, but not as another job's") {
  Workshop const shop;
  std::string const scan = with(job, R"("traces": 5, "source_step": [0.02, 0, 0])");
  std::filesystem::path const file = shop.folder / "scan.h5";
  SurveyOptions const interrupted{Device::cpu, std::size_t{1} << 60, [](double done) {
                                    if (done > .65) throw std::runtime_error("interrupted");
                                  }};
  CHECK_THROWS_WITH(run_scan(shop.build(scan), file, interrupted, 0), "interrupted");
  CHECK_THROWS_WITH(run_scan(shop.build(replaced(scan, "6e8", "5e8")), file, {}, 0),
                    mentions("scan.h5.partial: is the unfinished work of another job"));
  CHECK_THROWS_WITH(run_dataset(read_job(shop.write("set.json", dataset(2))), file, {}), mentions("another job"));
  CHECK(run_scan(shop.build(scan), file, {}, 0).resumed == 3);
  CHECK_FALSE(std::filesystem::exists(partial_file(file)));
  CHECK(hdf5::Group::open(file).read<double>("rxs/rx1/Ez").values == shop.run(scan).scan[2].values);
}

TEST_CASE("a data set holds each scene's scan, model and parameters, and resumes") {
  Workshop const shop;
  Job const set = read_job(shop.write("set.json", dataset(5)));
  run_dataset(set, shop.folder / "whole.h5", {});
  hdf5::Group const whole = hdf5::Group::open(shop.folder / "whole.h5");
  Array<double> const scans = whole.read<double>("rxs/rx1/Ez"), losses = whole.read<double>("models/conductivity");
  REQUIRE(scans.extents == Extents{5, 171, 2});
  REQUIRE(losses.extents == Extents{5, 60, 60});
  for (std::ptrdiff_t index = 0; index < 5; ++index) {
    Draw const draw = set.draw(static_cast<int>(index));
    auto const first = scans.values.begin() + index * 171 * 2;
    CHECK(Series(first, first + 171 * 2) == run(Model(draw.scene)).scan[2].values);
    CHECK(whole.read<double>("parameters/x").values[index] == draw.parameters[0]);
    CHECK(losses.values[index * 3600] == static_cast<float>(draw.parameters[1]));
  }

  std::filesystem::path const file = shop.folder / "resumed.h5";
  SurveyOptions const interrupted{Device::cpu, std::size_t{1} << 60, [](double done) {
                                    if (done > .65) throw std::runtime_error("interrupted");
                                  }};
  CHECK_THROWS_WITH(run_dataset(set, file, interrupted), "interrupted");
  CHECK_FALSE(std::filesystem::exists(file));
  CHECK_THROWS_WITH(run_dataset(read_job(shop.write("other.json", dataset(6))), file, {}), mentions("another job"));
  CHECK(run_dataset(set, file, {}).resumed == 3);
  CHECK_FALSE(std::filesystem::exists(partial_file(file)));
  CHECK(hdf5::Group::open(file).read<double>("rxs/rx1/Ez").values == scans.values);
  CHECK(hdf5::Group::open(file).read<double>("models/conductivity").values == losses.values);
}

}  // namespace undertow::test
