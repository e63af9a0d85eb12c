// The commands for radar files, on a simulated scan.
#include <nlohmann/json.hpp>

#include "storage/formats/files.hpp"
#include "storage/formats/hdf5.hpp"
#include "tests/cli/program.hpp"

namespace undertow::test {
namespace {

/// A pipe with its top 0.08 m down at x = 0.12 m, in ground of 0.1224 m/ns, under a line too short to show its tails.
constexpr char const* model = R"(#title: A pipe "at" <8 cm>
#domain: 0.24 0.21 0.002
#dx_dy_dz: 0.002 0.002 0.002
#time_window: 3e-9
#material: 6 0 1 0 ground
#waveform: ricker 1 1.5e9 w
#hertzian_dipole: z 0.04 0.17 0 w
#rx: 0.08 0.17 0
#src_steps: 0.004 0 0
#rx_steps: 0.004 0 0
#box: 0 0 0 0.24 0.17 0.002 ground
#cylinder: 0.12 0.08 0 0.12 0.08 0.002 0.01 pec
)";

class Survey : public Program {
 public:
  Survey() {
    write("pipe.in", model);
    REQUIRE(run("simulate pipe.in -n 31 -o pipe.h5").status == 0);
  }

  [[nodiscard]] nlohmann::json report(std::string const& arguments) const {
    Outcome const outcome = run(arguments + " --json");
    REQUIRE(outcome.status == 0);
    return nlohmann::json::parse(outcome.results);
  }

  [[nodiscard]] bool is_png(std::string const& name) const { return read_bytes(folder / name).starts_with("\x89PNG"); }
};

TEST_CASE("info, convert and plot take a simulated scan") {
  Survey const survey;
  CHECK(survey.run("convert pipe.h5 pipe.sgy").status == 0);
  CHECK(survey.run("convert pipe.sgy again.h5").status == 0);
  nlohmann::json const original = survey.report("info pipe.h5");
  CHECK(original["title"] == "A pipe \"at\" <8 cm>");
  CHECK(original["channel"] == "rx1/Ez");
  for (char const* const file : {"info pipe.sgy", "info again.h5"}) {
    nlohmann::json const info = survey.report(file);
    CHECK(info["traces"] == 31);
    CHECK(info["samples"] == original["samples"]);
    CHECK(info["dt"].get<double>() * 1e12 == Approx(4.71731));
    CHECK(info["spacing"].get<double>() == Approx(0.004));
    CHECK(info["time_zero"].is_null());
  }
  CHECK_THAT(survey.run("info pipe.sgy").output, mentions("0.06 to 0.18 m, every 0.004 m"));
  CHECK(survey.run("plot pipe.sgy pipe.png").status == 0);
  CHECK(survey.is_png("pipe.png"));
}

TEST_CASE("process records its steps, run after run") {
  Survey const survey;
  CHECK(survey.run("process pipe.h5 -o a.h5 --dewow --time-zero --band 500,3000 --background --gain-power 1").status ==
        0);
  CHECK(survey.run("process a.h5 -o b.sgy --spacing 0.008 --agc 1 --envelope --dt 0.02").status == 0);
  nlohmann::json const info = survey.report("info b.sgy");
  CHECK(info["steps"].size() == 9);
  CHECK(info["steps"][2] == "band-pass from 500 to 3000 MHz");
  CHECK(info["steps"][8] == "resampled to 0.02 ns");
  CHECK(info["traces"] == 16);
}

TEST_CASE("hyperbolas finds the pipe, and migrate takes its velocity") {
  Survey const survey;
  nlohmann::json const targets = survey.report("hyperbolas pipe.h5 --plot found.png")["targets"];
  REQUIRE(targets.size() == 1);
  CHECK(targets[0]["trace"] == 15);
  CHECK(targets[0]["position"].get<double>() == Approx(0.12).margin(0.002));
  CHECK(targets[0]["velocity"].get<double>() == Approx(0.1224e9).epsilon(0.05));
  CHECK(targets[0]["score"] > 0.9);
  CHECK(survey.is_png("found.png"));

  CHECK(survey.run("migrate pipe.h5 -o section.h5 --plot section.png --method stolt --background").status == 0);
  hdf5::Group const section = hdf5::Group::open(survey.folder / "section.h5");
  CHECK(section.number("velocity") == Approx(targets[0]["velocity"].get<double>()));
  CHECK(section.extents("image")[0] == 31);
  CHECK(survey.is_png("section.png"));
}

TEST_CASE("radar commands refuse bad requests, and write nothing") {
  Survey const survey;
  survey.write("empty.dzt", "");
  auto const files = survey.files();
  std::string const scan = read_bytes(survey.folder / "pipe.h5");
  for (auto const& [arguments, cause] : std::initializer_list<std::pair<char const*, char const*>>{
           {"info empty.dzt", "empty.dzt: is empty"},
           {"info pipe.h5 --channel rx2/Ez", "no channel 'rx2/Ez'"},
           {"convert pipe.h5 ./pipe.h5", "is an input"},
           {"convert pipe.h5 pipe.csv", "ends in .h5 or .sgy"},
           {"plot pipe.h5 pipe.in", "ends in .png"},
           {"plot pipe.h5 absent/a.png", "cannot be written"},
           {"process pipe.h5 -o pipe.h5 --dewow", "is an input"},
           {"process pipe.h5 -o a.h5", "no step"},
           {"process pipe.h5 -o a.h5 --band 500", "two frequencies"},
           {"process pipe.h5 -o a.h5 --dt nan", "pipe.h5: a sample interval of nan"},
           {"hyperbolas pipe.h5 --spacing -1", "must be positive"},
           {"migrate pipe.h5 -o pipe.h5", "is an input"},
           {"migrate pipe.h5 -o a.h5 --velocity 1e8", "between 0.01 and 0.3"}}) {
    Outcome const outcome = survey.run(arguments);
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.output, mentions(cause));
  }
  CHECK(survey.files() == files);
  CHECK(read_bytes(survey.folder / "pipe.h5") == scan);
}

}  // namespace
}  // namespace undertow::test
