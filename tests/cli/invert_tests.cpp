#include <random>

#include "storage/formats/files.hpp"
#include "storage/formats/hdf5.hpp"
#include "tests/cli/program.hpp"

namespace undertow::test {
namespace {

std::string const example = UNDERTOW_SOURCE "/examples/crosshole.json";

std::vector<double> read(Program const& program, std::string const& file, std::string const& name) {
  return hdf5::Group::open(program.folder / file).read<double>(name).values;
}

TEST_CASE("the crosshole example lowers its misfit a hundredfold, and shows both bodies", "[long]") {
  Program const program;
  Outcome const outcome = program.run("invert " + example + " -o model.h5 --plot model.png");
  REQUIRE(outcome.status == 0);
  CHECK(program.files() == std::set<std::string>{"model.h5", "model.png"});
  std::vector<double> const misfit = read(program, "model.h5", "misfit");
  CHECK(misfit.back() < misfit.front() / 100);
  auto const at = [&](char const* name, double x, double y) {
    return read(program, "model.h5", name)[static_cast<int>(x / 0.08) * 100 + static_cast<int>(y / 0.08)];
  };
  CHECK(at("epsilon", 2.5, 5.1) == Approx(12).epsilon(.1));
  CHECK(at("epsilon", 3.5, 2.9) == Approx(6.5).epsilon(.1));
  CHECK(at("epsilon", 2, 2) == Approx(9).epsilon(.05));
  CHECK(at("sigma", 2.5, 5.1) > 2 * at("sigma", 3.5, 2.9));
}

TEST_CASE("an inversion that is killed at random moments ends as one that never was", "[long]") {
  Program const program;
  std::string job = read_text(example);
  for (char const* const count : {"15}", "45}"}) job.replace(job.find(count), 3, "6}");
  program.write("job.json", job);
  REQUIRE(program.run("invert job.json -o whole.h5").status == 0);

  std::mt19937 random;
  std::string said;
  Outcome outcome{1, {}};
  for (double patience = .1; outcome.status != 0; patience *= 1.15) {
    double const seconds = patience * std::uniform_real_distribution(.5, 1.5)(random);
    outcome = program.run("invert job.json -o cut.h5", "timeout --foreground -s KILL " + std::to_string(seconds));
    REQUIRE((outcome.status == 0 || outcome.status == 128 + 9));
    said += outcome.output;
  }
  CHECK_THAT(said, mentions("Resumed"));
  for (char const* const name : {"epsilon", "sigma", "misfit"})
    CHECK(read(program, "cut.h5", name) == read(program, "whole.h5", name));
  CHECK(program.files() == std::set<std::string>{"cut.h5", "job.json", "whole.h5"});
  CHECK_THAT(program.run("invert job.json -o job.json").output, mentions("ends in .h5"));
}

}  // namespace
}  // namespace undertow::test
