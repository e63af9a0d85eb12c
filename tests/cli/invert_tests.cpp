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
  CHECK_THAT(program.run("invert " + example + " -o job.json").output, mentions("ends in .h5"));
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

}  // namespace
}  // namespace undertow::test
