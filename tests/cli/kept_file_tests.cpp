// Files of each version of each format, which every later program must open or write again alike. Never remake them.
#include <cmath>

#include "tests/cli/pipe_model.hpp"

namespace undertow::test {
namespace {

struct WithKeptFiles : Program {
  WithKeptFiles() { std::filesystem::copy(UNDERTOW_SOURCE "/tests/formats/kept", folder.path()); }

  [[nodiscard]] hdf5::Group open(std::string const& file) const { return hdf5::Group::open(folder / file); }

  /// The command must write new.h5. Its arrays may differ from the kept ones by the rounding of another machine.
  void check_remade(std::string const& kept, std::string const& command, std::vector<std::string> const& arrays) const {
    CAPTURE(kept);
    REQUIRE(run(command + " -o new.h5").status == 0);
    CHECK(open("new.h5").text("undertow_version") == UNDERTOW_VERSION);
    CHECK(open("new.h5").text("undertow_format") == open(kept).text("undertow_format"));
    for (std::string const& name : arrays) {
      Array<double> const old = open(kept).read<double>(name), now = open("new.h5").read<double>(name);
      REQUIRE(now.extents == old.extents);
      double peak = 0, error = 0;
      for (std::size_t n = 0; n < old.values.size(); ++n) {
        peak = std::max(peak, std::abs(old.values[n]));
        error = std::max(error, std::abs(now.values[n] - old.values[n]));
      }
      CHECK(error < 1e-3 * peak);
    }
  }
};

}  // namespace

TEST_CASE("each kept file is made again from the settings in it") {
  WithKeptFiles const program;
  program.check_remade("scan-1.h5", "simulate scan-1.h5", {"rxs/rx1/Ez", "positions/rx1", "srcs/src1/Waveform"});
  program.check_remade("dataset-1.h5", "simulate dataset-1.h5", {"rxs/rx1/Ez", "models/permittivity", "parameters/e"});
  program.check_remade("inversion-1.h5", "invert inversion-1.h5",
                       {"misfit", "start/epsilon", "start/predicted", "traces/observed"});
  program.check_remade("section-1.h5", "migrate scan-1.h5 --velocity 0.15", {"image", "positions"});
  REQUIRE(program.run("convert scan-1.h5 own.json").status == 0);
  program.check_remade("scan-1.h5", "simulate own.json", {"rxs/rx1/Ez"});
}

TEST_CASE("a job of the second format, and its result, keep their absorbing layer and their damping") {
  WithKeptFiles const program;
  for (char const* const command : {"invert job-2.json", "invert job-2.h5"}) {
    program.check_remade("job-2.h5", command, {"start/predicted", "epsilon", "misfit"});
  }
}

TEST_CASE("kept jobs, voxels and models are read") {
  WithKeptFiles const program;
  std::string const job = read_text(program.folder / "job-1.json");
  auto const with_shape = [&](std::string const& shape) {
    std::size_t const list = job.find("\"shapes\""), end = job.find("\"waveforms\"");
    program.write("other.json", job.substr(0, list) + "\"shapes\": [" + shape + "]," + job.substr(end));
  };
  program.check_remade("scan-1.h5", "simulate job-1.json", {"rxs/rx1/Ez"});
  with_shape(R"({"type": "voxels", "file": "voxels-1.h5", "materials_file": "voxels-1_materials.txt"})");
  program.check_remade("scan-1.h5", "simulate other.json", {"rxs/rx1/Ez"});
  with_shape(R"({"type": "arrays", "permittivity": {"file": "inversion-1.h5", "dataset": "epsilon"}})");
  CHECK_THAT(program.run("check other.json").output, mentions("in 'inversion-1.h5'"));

  hdf5::Group::open_for_update(program.folder / "scan-1.h5").set_integer("undertow_format_version", 2);
  CHECK_THAT(program.run("info scan-1.h5").output, mentions("scan-1.h5: was written by the later version"));
}

TEST_CASE("views keep their arrays, and they and pictures say what made them") {
  WithKeptFiles const program;
  std::string job = read_text(program.folder / "job-1.json");
  program.write("view.json", job.insert(1, R"("geometry_views": [{"name": "view"}],)"));
  REQUIRE(program.run("simulate view.json --plot scan.png").status == 0);
  std::string const view = read_bytes(program.folder / "view.vti"), kept = read_bytes(program.folder / "view-1.vti");
  CHECK(view.substr(view.find("<Piece")) == kept.substr(kept.find("<Piece")));
  CHECK_THAT(view,
             mentions("undertow_version") && mentions("undertow_format_version") && mentions("undertow_settings"));
  CHECK_THAT(read_bytes(program.folder / "scan.png"),
             mentions(UNDERTOW_VERSION) && mentions("simulate view.json --plot"));
}

}  // namespace undertow::test
