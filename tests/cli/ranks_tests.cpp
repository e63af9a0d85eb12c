// The program under mpirun, on this machine.
#include <algorithm>

#include "storage/formats/files.hpp"
#include "tests/cli/pipe_model.hpp"

namespace undertow::test {
namespace {

/// A run that hangs ends with the status of `timeout`, 124.
std::string mpirun(int ranks) {
  return "env -u OMP_NUM_THREADS OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 "
         "OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader "
         "timeout 60 '" UNDERTOW_MPIEXEC "' -n " +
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

}  // namespace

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
  for (std::string const name : {"misfit", "epsilon", "sigma", "wavelets", "predicted"}) {
    INFO(name);
    std::vector<double> const expected = read(program, "one.h5", name);
    // Gradients are summed in another order.
    double const margin = (name == "predicted" ? 1e-6 : 1e-9) * std::ranges::max(expected);
    CHECK(std::ranges::equal(read(program, "many.h5", name), expected,
                             [&](double a, double b) { return std::abs(a - b) <= margin; }));
  }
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
