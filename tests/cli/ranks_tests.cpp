// The program under mpirun, on this machine.
#include <algorithm>
#include <cstring>

#include "storage/formats/files.hpp"
#include "tests/cli/pipe_model.hpp"

namespace undertow::test {
namespace {

/// A run that hangs ends with the status of `timeout`, 124.
std::string mpirun(int ranks) {
  return "env -u OMP_NUM_THREADS " UNDERTOW_MPI_SETTINGS " timeout 60 ${UNDERTOW_MPIEXEC:-'" UNDERTOW_MPIEXEC "'} -n " +
         std::to_string(ranks);
}

/// Each rank runs these shell commands first, with its number in $rank.
std::string mpirun(int ranks, std::string const& commands) {
  return mpirun(ranks) + " sh -c 'rank=$OMPI_COMM_WORLD_RANK; " + commands + "; exec \"$0\" \"$@\"'";
}

int occurrences(std::string const& text, std::string const& part) {
  int count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

std::vector<double> read(Program const& program, std::string const& file, std::string const& name) {
  return hdf5::Group::open(program.folder / file).read<double>(name).values;
}

void check_same_arrays(Program const& program, std::string const& file, std::string const& judge,
                       std::vector<std::string> const& names) {
  for (std::string const& name : names) {
    INFO(name);
    std::vector<double> const expected = read(program, judge, name);
    CHECK(std::ranges::any_of(expected, [](double value) { return value != 0; }));
    CHECK((read(program, file, name) == expected));
  }
}

std::vector<std::string> const dataset_arrays{"rxs/rx1/Ez",          "rxs/rx1/Hx",  "models/permittivity",
                                              "models/conductivity", "models/seed", "parameters/r"};

/// Its cuts, at x = 0.2, 0.27, 0.4, 0.54 and 0.6, pass through shapes and antennas.
std::string const long_model = R"(#domain: 0.8 0.2 0.32
#dx_dy_dz: 0.01 0.01 0.01
#time_window: 150
#pml_cells: 4
#material: 3 0.01 1 0 sand
#material: 4 0 1.5 0 clay
#material: 5 0 1 0 rock
#add_dispersion_debye: 1 2 1e-10 clay
#soil_peplinski: 0.5 0.5 2 2.66 0.01 0.05 loam
#waveform: ricker 1 7e8 w
#hertzian_dipole: z 0.39 0.1 0.16 w
#voltage_source: y 0.27 0.1 0.16 0 w 0 1e-9
#transmission_line: x 0.6 0.1 0.16 50 w
#rx: 0.2 0.1 0.15
#rx: 0.4 0.12 0.15
#rx: 0.53 0.08 0.15
#src_steps: 0.01 0 0
#box: 0 0 0 0.8 0.2 0.12 sand
#fractal_box: 0.1 0 0 0.3 0.2 0.08 1.5 1 1 1 4 loam patch 3
#sphere: 0.4 0.1 0.08 0.03 clay
#sphere: 0.7 0.1 0.08 0.02 rock
#plate: 0.5 0.06 0.1 0.62 0.14 0.1 pec
#snapshot: 0 0 0 0.8 0.2 0.24 0.02 0.02 0.02 120 wave
#geometry_view: 0 0 0 0.8 0.2 0.24 0.01 0.01 0.01 view n
)";

std::string long_job(std::string const& inversion) {
  return R"({
    "size": [4.8, 2, 2], "spacing": [0.1, 0.1, 0.1], "time_window": 36e-9, "precision": "double", "pml": {"cells": [3, 3, 3, 3, 3, 3]},
    "materials": [{"name": "sand", "permittivity": 4, "conductivity": 0.002}, {"name": "silt", "permittivity": 5},
                  {"name": "clay", "permittivity": 4, "debye": [{"strength": 1, "time": 3e-9}]}],
    "shapes": [{"type": "box", "from": [0, 0, 0], "to": [4.8, 2, 2], "material": "sand"},
               {"type": "box", "from": [4, 1.5, 0], "to": [4.8, 2, 0.6], "material": "clay"}],
    "time_step": 0.3e-9, "waveforms": [{"name": "pulse", "type": "ricker", "frequency": 80e6}],
    "sources": [{"polarisation": "z", "position": [1.6, 0.6, 1], "waveform": "pulse"}],
    "traces": 3, "source_step": [0.8, 0, 0],
    "receivers": [{"position": [1.2, 1.4, 1], "outputs": ["Ez"]}, {"position": [2.4, 1.4, 1], "outputs": ["Ez"]}],
    "inversion": {
      "synthetic": {"shapes": [{"type": "box", "from": [2, 0.8, 0.7], "to": [2.8, 1.2, 1.3], "material": "silt"}]},
      "permittivity": {"bounds": [3, 9], "total_variation": 0.01}, "conductivity": {"smoothness": 0.01},
      "fixed": [{"from": [1, 0, 0], "to": [1.7, 0.5, 2]}], )" +
         inversion + "}}";
}

void check_close(std::vector<double> const& values, std::vector<double> const& expected, double share) {
  double const margin = share * std::ranges::max(expected);
  CHECK(margin > 0);
  CHECK(std::ranges::equal(values, expected, [&](double a, double b) { return std::abs(a - b) <= margin; }));
}

/// The same sums in another order. Predicted traces are kept in single precision.
void check_close_arrays(Program const& program, std::vector<std::string> const& names) {
  for (std::string const& name : names) {
    INFO(name);
    check_close(read(program, "many.h5", name), read(program, "one.h5", name), name == "predicted" ? 1e-6 : 1e-9);
  }
}

/// The first array of a snapshot's file.
std::vector<double> electric_field(std::filesystem::path const& file) {
  std::string const bytes = read_bytes(file);
  char const* const start = &bytes.at(bytes.find('_', bytes.find("<AppendedData")) + 1);
  std::uint64_t size = 0;
  std::memcpy(&size, start, sizeof size);
  std::vector<float> values(size / sizeof(float));
  std::memcpy(values.data(), start + sizeof size, size);
  return {values.begin(), values.end()};
}

}  // namespace

TEST_CASE("slabs give the traces, snapshots, views and warnings of one rank") {
  auto const [ranks, slabs] = GENERATE(table<int, int>({{2, 2}, {3, 3}, {4, 4}, {4, 2}}));
  Program const program;
  program.write("m.in", long_model);
  REQUIRE(program.run("convert m.in m.json -n 2").status == 0);
  program.write("m.json", read_text(program.folder / "m.json").insert(1, R"("precision": "double",)"));
  Outcome const alone = program.run("simulate m.json -o one.h5");
  REQUIRE(alone.status == 0);
  std::string const view = read_bytes(program.folder / "view.vti");
  std::filesystem::remove(program.folder / "view.vti");
  Outcome const cut = program.run("simulate m.json -o many.h5 --slabs " + std::to_string(slabs), mpirun(ranks));
  REQUIRE(cut.status == 0);
  CHECK_THAT(cut.output, mentions(std::to_string(slabs) + " slabs along x"));
  CHECK(occurrences(cut.output, "warning") == occurrences(alone.output, "warning"));
  CHECK_THAT(cut.output, mentions(alone.output.substr(alone.output.find("Resolution"), 60)));
  check_close_arrays(program, {"rxs/rx1/Ez", "rxs/rx2/Hy", "rxs/rx3/Ex", "tls/tl1/Itotal"});
  CHECK((read_bytes(program.folder / "view.vti") == view));
  check_close(electric_field(program.folder / "many_snaps2/wave.vti"),
              electric_field(program.folder / "one_snaps2/wave.vti"), 1e-6);
}

TEST_CASE("slabs read their own parts of arrays and masks") {
  Program const program;
  hdf5::Group::write_file(program.folder / "a.h5", "test", 1, [](hdf5::Group& root) {
    std::vector<double> patch(std::size_t{17} * 9 * 8), mask(std::size_t{48} * 20 * 20);
    for (std::size_t n = 0; n < patch.size(); ++n) patch[n] = 4 + double(n % 37) / 50;
    for (std::size_t n = 0; n < mask.size(); ++n) mask[n] = double(n % 7);
    root.write("patch", {17, 9, 8}, patch);
    root.write("mask", {48, 20, 20}, mask);
  });
  std::string job = long_job(R"("stages": [{"iterations": 1}], "mask": {"file": "a.h5", "dataset": "mask"})");
  job.insert(job.find(R"({"type": "box", "from": [4,)"),
             R"({"type": "arrays", "from": [0.5, 0.6, 0.7], "permittivity": {"file": "a.h5", "dataset": "patch"}},)");
  program.write("job.json", job);
  REQUIRE(program.run("invert job.json -o one.h5").status == 0);
  REQUIRE(program.run("invert job.json -o many.h5 --slabs 4", mpirun(4)).status == 0);
  check_close_arrays(program, {"misfit", "epsilon", "start/epsilon"});
}

TEST_CASE("slabs find the model of one rank") {
  auto const [ranks, slabs, optimiser] = GENERATE(
      table<int, int, std::string>({{2, 2, "gauss_newton"}, {3, 3, "lbfgs"}, {4, 4, "linear"}, {4, 2, "lbfgs"}}));
  Program const program;
  program.write("job.json", long_job(R"("stages": [{"iterations": )" + std::string(optimiser == "lbfgs" ? "3" : "1") +
                                     R"(}], "estimate_wavelet": true, "optimiser": ")" + optimiser + '"'));
  REQUIRE(program.run("invert job.json -o one.h5 --plot one.png").status == 0);
  REQUIRE(program.run("invert job.json -o many.h5 --plot many.png --slabs " + std::to_string(slabs), mpirun(ranks))
              .status == 0);
  CHECK(program.files() == Names{"job.json", "one.h5", "one.png", "many.h5", "many.png"});
  std::vector<double> const misfits = read(program, "many.h5", "misfit");
  CHECK(misfits.back() < 0.9 * misfits[0]);
  check_close_arrays(program, {"misfit", "epsilon", "sigma", "start/epsilon", "wavelets", "predicted"});
  auto const pixels = [&](char const* picture) {
    std::string const bytes = read_bytes(program.folder / picture);
    return bytes.substr(bytes.find("IDAT"));
  };
  CHECK((pixels("many.png") == pixels("one.png")));
}

TEST_CASE("slabs resume from the last iteration that all of them have written") {
  Program const program;
  program.write("job.json", long_job(R"("stages": [{"iterations": 3}])"));
  std::string const command = "invert job.json --slabs 2 -o ";
  REQUIRE(program.run(command + "one.h5", mpirun(2)).status == 0);
  // The state is left behind when the picture's folder goes during the run.
  std::filesystem::create_directory(program.folder / "gone");
  std::string const remove = "timeout 60 sh -c 'until [ -e many.h5.partial.0b ]; do sleep 0.01; done; rmdir gone' & ";
  REQUIRE(program.run(command + "many.h5 --plot gone/m.png", remove + mpirun(2)).status == 1);
  CHECK_THAT(program.run("invert job.json --slabs 3 -o many.h5", mpirun(3)).output, mentions("another job"));
  REQUIRE(std::filesystem::remove(program.folder / "many.h5.partial.1a"));
  Outcome const resumed = program.run(command + "many.h5", mpirun(2));
  CHECK_THAT(resumed.output, mentions("after 2 iterations"));
  check_same_arrays(program, "many.h5", "one.h5", {"misfit", "epsilon", "sigma"});
  CHECK(program.files() == Names{"job.json", "one.h5", "many.h5"});
}

TEST_CASE("what slabs cannot do, or meet, ends all ranks with the reason") {
  auto const [arguments, reason] = GENERATE(table<std::string, std::string>({
      {"simulate long.in --slabs 2", "error: the number of slabs, 2, must divide the number of MPI ranks, which is 3"},
      {"simulate m.in --slabs 3", "error: m.in: is 2D"},
      {"simulate wild.in --slabs 3", "error: wild.in: trace 1 went unstable"},
      {"invert rays.json -o m.h5 --slabs 3", "traveltimes need the whole grid"},
      {"invert bounds.json -o m.h5 --slabs 3", "error on rank 2: bounds.json: inversion: the conductivity starts at 0"},
  }));
  WithModel const program;
  program.write("long.in", long_model);
  program.write("wild.in", long_model + "#waveform: ricker 1e38 7e8 v\n#hertzian_dipole: z 0.7 0.1 0.16 v\n");
  program.write("rays.json", long_job(R"("traveltime_start": true)"));
  std::string job = long_job(R"("stages": [{}])");
  program.write("bounds.json", job.replace(job.find(R"("smoothness": 0.01)"), 18, R"("bounds": [0.001, 1])"));
  Outcome const outcome = program.run(arguments, mpirun(3));
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.output, mentions(reason));
}

TEST_CASE("ranks share the shots of a scan, and give the traces and snapshots of one") {
  auto const [ranks, traces] = GENERATE(table<int, int>({{2, 7}, {3, 7}, {4, 7}, {4, 2}}));
  WithModel const program(
      "#snapshot: 0 0 0 0.6 0.5 0.01 0.01 0.01 0.01 3e-9 wave\n#transmission_line: z 0.16 0.37 0 50 w");
  std::string const command = "simulate m.in -n " + std::to_string(traces);
  REQUIRE(program.run(command + " -o one.h5").status == 0);
  Outcome const shared = program.run(command + " -o many.h5 --plot many.png", mpirun(ranks));
  REQUIRE(shared.status == 0);
  CHECK_THAT(shared.output, mentions("Ranks       " + std::to_string(ranks)));
  CHECK(occurrences(shared.output, "Wrote") == 1);
  check_same_arrays(program, "many.h5", "one.h5", {"rxs/rx1/Ez", "rxs/rx1/Hy", "tls/tl1/Vtotal"});
  CHECK(program.is_png("many.png"));
  for (int trace = 1; trace <= traces; ++trace) {
    std::string const snapshot = "_snaps" + std::to_string(trace) + "/wave.vti";
    CHECK((read_bytes(program.folder / ("many" + snapshot)) == read_bytes(program.folder / ("one" + snapshot))));
  }
  CHECK(std::ssize(program.files()) == 4 + 2 * traces);
}

TEST_CASE("ranks share the scenes of a data set") {
  auto const [ranks, scenes] = GENERATE(table<int, int>({{2, 5}, {3, 5}, {4, 3}}));
  WithModel const program;
  program.write_dataset("set.json", scenes, 17);
  Outcome const alone = program.run("simulate set.json -o one.h5");
  Outcome const shared = program.run("simulate set.json -o many.h5", mpirun(ranks));
  REQUIRE(shared.status == 0);
  check_same_arrays(program, "many.h5", "one.h5", dataset_arrays);
  std::string const count = std::to_string(scenes) + " of the " + std::to_string(scenes) + " scenes have warnings";
  CHECK(occurrences(alone.output, count) == 1);
  CHECK(occurrences(shared.output, count) == 1);
}

TEST_CASE("one team of slabs resumes a scan that two began") {
  Program const program;
  std::string unswitched = long_model;
  program.write("m.in", unswitched.erase(unswitched.find(" 0 1e-9"), 7));
  REQUIRE(program.run("simulate m.in -n 8 -o one.h5 --slabs 2", mpirun(2)).status == 0);
  std::string const copy_first_save =
      " & mkdir kept; until cp many.h5.partial/*.h5 kept 2>/dev/null || ! kill -0 $!; do sleep 0.01; done; "
      "wait $!; mv kept many.h5.partial; rm many.h5";
  REQUIRE(
      program.run("simulate m.in -n 8 -o many.h5 --slabs 2 --keep-every 0 >/dev/null 2>&1" + copy_first_save, mpirun(4))
          .status == 0);
  CHECK_THAT(program.run("simulate m.in -n 8 -o many.h5 --slabs 2", mpirun(2)).output, mentions("Resumed"));
  check_same_arrays(program, "many.h5", "one.h5", {"rxs/rx1/Ez", "tls/tl1/Vtotal"});
}

TEST_CASE("ranks resume a data set, and go on for several rounds") {
  WithModel const program;
  program.write_dataset("set.json", 100, 12);
  REQUIRE(program.run("simulate set.json -o one.h5").status == 0);
  // As a run leaves it that is stopped after three scenes, but for a mark in the first.
  std::filesystem::copy_file(program.folder / "one.h5", program.folder / "many.h5.partial");
  for (std::string const file : {"one.h5", "many.h5.partial"}) {
    hdf5::Group::open_for_update(program.folder / file).write_rows<double>("parameters/r", 0, std::array{-1.0});
  }
  {
    hdf5::Group partial = hdf5::Group::open_for_update(program.folder / "many.h5.partial");
    partial.write_rows<std::int32_t>("scenes_done", 0, std::array{3});
    for (std::string const& name : dataset_arrays) {
      partial.write_rows<double>(name, 3, std::vector<double>(element_count(partial.extents(name)) / 100 * 97));
    }
  }
  Outcome const resumed = program.run("simulate set.json -o many.h5 --threads 1", mpirun(2));
  REQUIRE(resumed.status == 0);
  CHECK_THAT(resumed.output, mentions("after 3 scenes"));
  check_same_arrays(program, "many.h5", "one.h5", dataset_arrays);
}

TEST_CASE("ranks share the shots of an inversion, and find the model of one") {
  // With three gathers to fit, the fourth rank has none.
  auto const [ranks, optimiser] = GENERATE(table<int, std::string>({{2, "lbfgs"}, {3, "linear"}, {4, "gauss_newton"}}));
  Program const program;
  program.write("job.json", R"({
    "size": [4, 4, 0.08], "spacing": [0.08, 0.08, 0.08], "time_window": 50e-9, "precision": "double",
    "materials": [{"name": "sand", "permittivity": 5, "conductivity": 0.002}, {"name": "silt", "permittivity": 6}],
    "shapes": [{"type": "box", "from": [0, 0, 0], "to": [4, 4, 0.08], "material": "sand"}],
    "waveforms": [{"name": "pulse", "type": "ricker", "frequency": 60e6}],
    "sources": [{"polarisation": "z", "position": [1.2, 1.2, 0], "waveform": "pulse"}],
    "traces": 4, "source_step": [0, 0.48, 0],
    "receivers": [{"position": [2.8, 1.6, 0], "outputs": ["Ez"]}, {"position": [2.8, 2.4, 0], "outputs": ["Ez"]}],
    "inversion": {
      "synthetic": {"shapes": [{"type": "box", "from": [1.8, 1.6, 0], "to": [2.2, 2.2, 0.08], "material": "silt"}]},
      "hold_out": 3, "estimate_wavelet": true, "stages": [{"iterations": 2}, {"iterations": 1}],
      "optimiser": ")" + optimiser +
                                R"("}})");
  REQUIRE(program.run("invert job.json -o one.h5").status == 0);
  Outcome const shared = program.run("invert job.json -o many.h5", mpirun(ranks));
  REQUIRE(shared.status == 0);
  CHECK(occurrences(shared.output, "Stage 2") == 1);
  CHECK(program.files() == Names{"job.json", "one.h5", "many.h5"});

  std::vector<double> const misfits = read(program, "many.h5", "misfit");
  CHECK(misfits.at(2) < 0.9 * misfits[0]);
  check_close_arrays(program, {"misfit", "epsilon", "sigma", "wavelets", "predicted"});
}

TEST_CASE("an error that all ranks have is told once") {
  WithModel const program("#sphere: 0 0 0 1 rock");
  Outcome const outcome = program.run("simulate m.in -n 5", mpirun(3));
  CHECK(outcome.status == 1);
  CHECK(occurrences(outcome.output, "there is no material 'rock'") == 1);
}

TEST_CASE("an error on one rank ends all of them, and changes nothing") {
  auto const [commands, arguments, reason] = GENERATE(table<std::string, std::string, std::string>({
      {"true", "-o absent/m.h5", "error on rank 0: absent/m.h5: cannot be written"},
      {"[ $rank != 2 ] || cd empty", "", "error on rank 2: m.in: cannot be read"},
      {"[ $rank != 1 ] || set -- \"$@\" -n 4", "", "error on rank 1: the ranks were given different jobs"},
  }));
  WithModel const program;
  program.write("m.h5", "earlier");
  std::filesystem::create_directory(program.folder / "empty");
  Outcome const outcome = program.run("simulate m.in " + arguments, mpirun(3, commands));
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.output, mentions(reason));
  CHECK(program.files() == Names{"m.in", "m.h5"});
  CHECK(read_bytes(program.folder / "m.h5") == "earlier");
}

TEST_CASE("a shot that fails on the last rank ends the others") {
  // The strong source is shorted by metal until the last trace.
  WithModel const program(
      "#box: 0.1 0.37 0 0.17 0.39 0.01 pec\n#waveform: ricker 1e38 6e8 v\n"
      "#hertzian_dipole: z 0.14 0.38 0 v");
  Outcome const outcome = program.run("simulate m.in -n 3", mpirun(3));
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.output, mentions("error on rank 2: m.in: trace 3 went unstable"));
  CHECK(program.files() == Names{"m.in"});
}

TEST_CASE("launched processes can each work alone") {
  WithModel const program;
  std::string const own_output = "export UNDERTOW_ALONE=1; set -- \"$@\" -o $rank.h5";
  CHECK(program.run("simulate m.in -n 2", mpirun(2, own_output)).status == 0);
  check_same_arrays(program, "0.h5", "1.h5", {"rxs/rx1/Ez"});
}

}  // namespace undertow::test
