// Long runs go on after kill -9.
#include <chrono>
#include <random>

#include "tests/cli/pipe_model.hpp"

namespace undertow::test {
namespace {

/// Kills the command at 20 seeded moments within the time of a whole run, and begins anew whenever it gets to the end.
void check_kills(Program const& program, std::string const& command, std::vector<std::string> const& arrays) {
  auto const began = std::chrono::steady_clock::now();
  REQUIRE(program.run(command + " --threads 1 -o whole.h5").status == 0);
  double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
  program.write("cut.h5", "earlier");
  Names const files = program.files();
  auto const check_result = [&] {
    for (std::string const& name : arrays) {
      auto const read = [&](char const* file) {
        return hdf5::Group::open(program.folder / file).read<double>(name).values;
      };
      CHECK((read("cut.h5") == read("whole.h5")));
    }
  };

  std::mt19937 random(20);
  bool resumed = false;
  int kills = 0;
  // Where a GPU is slow to start, all 20 may come before any work.
  auto const wants_kill = [&] { return kills < 20 || (!resumed && kills < 100); };
  for (int status = 1; wants_kill() || status != 0;) {
    if (kills >= 20) seconds *= 1.1;
    double const moment = seconds * std::uniform_real_distribution(.02, .9)(random);
    Outcome const outcome = program.run(command + " --threads 1 -o cut.h5",
                                        wants_kill() ? "timeout --foreground -s KILL " + std::to_string(moment) : "");
    status = outcome.status;
    // 124 is for a run that ended as its time ran out.
    REQUIRE((status == 0 || status == 128 + 9 || status == 124));
    bool const went_on = outcome.results.find("Resumed") != std::string::npos;
    resumed |= went_on;
    kills += status == 128 + 9 ? 1 : 0;
    if (status == 0 && !went_on) seconds *= .8;  // the machine was busier when the run was timed
    if (status == 0) CHECK(program.files() == files);
    if (status == 0 || read_bytes(program.folder / "cut.h5") != "earlier") check_result();
    program.write("cut.h5", "earlier");
  }
  CHECK(resumed);
}

}  // namespace

TEST_CASE("a scan that is killed 20 times ends as one that never was", "[long]") {
  // So large a grid has one shot in a batch.
  WithModel const program;
  std::string large = model;
  program.write("m.in", large.replace(large.find("0.6 0.5"), 7, "7.5 7.5"));
  check_kills(program, "simulate m.in -n 12 --keep-every 0", {"rxs/rx1/Ez", "rxs/rx1/Hy"});
}

TEST_CASE("a data set that is killed 20 times ends as one that never was", "[long]") {
  WithModel const program;
  program.write_dataset("set.json", 120, 12);
  check_kills(program, "simulate set.json", {"rxs/rx1/Ez", "models/conductivity", "parameters/r"});
}

TEST_CASE("an inversion that is killed 20 times ends as one that never was", "[long]") {
  Program const program;
  std::string job = read_text(UNDERTOW_SOURCE "/examples/crosshole.json");
  for (char const* const count : {"15}", "45}"}) job.replace(job.find(count), 3, "3}");
  program.write("job.json", job);
  check_kills(program, "invert job.json", {"epsilon", "sigma", "misfit"});
}

}  // namespace undertow::test
