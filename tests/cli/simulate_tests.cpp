// simulate, check, and convert for models.
#include "tests/cli/pipe_model.hpp"

namespace undertow::test {

TEST_CASE("simulate writes traces and a picture, and ends with its rate") {
  WithModel const program;
  Outcome const scan = program.run("simulate m.in -n 12 -o scan.h5 --plot scan.png");
  CHECK(scan.status == 0);
  CHECK(scan.results.ends_with(" Gcell/s\n"));
  CHECK_THAT(scan.output, !mentions("\r") && !mentions("warning"));
  CHECK(program.traces("scan.h5").extents == Extents{213, 12});
  CHECK(program.is_png("scan.png"));

  CHECK(program.run("simulate m.in --plot trace.png").status == 0);
  CHECK(program.traces("m.h5").extents == Extents{213});
  CHECK(program.files() == Names{"m.in", "m.h5", "scan.h5", "scan.png", "trace.png"});
}

TEST_CASE("a machine without font settings draws with a built-in font, and says nothing of it") {
  WithModel const program;
  Outcome const outcome = program.run("check m.in --plot model.png", "FONTCONFIG_FILE=/absent/fonts.conf");
  CHECK(outcome.status == 0);
  CHECK(outcome.output == outcome.results);
  CHECK(program.is_png("model.png"));
}

TEST_CASE("traces are the same with any number of threads, and from a converted job") {
  WithModel const program;
  REQUIRE(program.run("simulate m.in -n 5 --threads 1").status == 0);
  REQUIRE(program.run("convert m.in job.json -n 5").status == 0);
  REQUIRE(program.run("simulate job.json --threads 2").status == 0);
  CHECK(program.traces("job.h5").values == program.traces("m.h5").values);
}

TEST_CASE("a model's own files go with the traces") {
  WithModel const program(R"(#output_dir: out
#messages: n
#geometry_view: 0 0 0 0.6 0.5 0.01 0.01 0.01 0.01 view n
#geometry_objects_write: 0 0 0 0.6 0.5 0.01 part
#snapshot: 0 0 0 0.6 0.5 0.01 0.01 0.01 0.01 3e-9 wave
)");
  Names expected{"m.in", "out/view.vti", "out/part.h5", "out/part_materials.txt"};
  CHECK(program.run("simulate m.in --geometry-only").status == 0);
  CHECK(program.files() == expected);
  CHECK(program.run("simulate m.in -n 2").output.empty());
  expected.insert({"out/m.h5", "out/m_snaps1/wave.vti", "out/m_snaps2/wave.vti"});
  CHECK(program.files() == expected);
}

TEST_CASE("a data set runs into one file") {
  WithModel const program;
  program.write_dataset("set.json", 4, 3);
  CHECK(program.run("simulate set.json").status == 0);
  CHECK(program.traces("set.h5").extents == Extents{4, 213, 3});
  Array<float> const losses = hdf5::Group::open(program.folder / "set.h5").read<float>("models/conductivity");
  CHECK(losses.values[30 * 50 + 18] == std::numeric_limits<float>::infinity());
  CHECK(program.files() == Names{"m.in", "job.json", "set.json", "set.h5"});
}

TEST_CASE("check reports and draws, and runs nothing") {
  WithModel const program;
  Outcome const sound = program.run("check m.in -n 17 --plot model.png");
  CHECK(sound.status == 0);
  CHECK_THAT(sound.output, mentions("warning: m.in:8: #rx: is in the PML") &&
                               mentions("cells per wavelength in 'sand'") &&
                               mentions("the stability limit is 23.59 ps") && mentions("MB for each shot"));
  CHECK(program.is_png("model.png"));
  CHECK(program.files() == Names{"m.in", "model.png"});
  CHECK(program.run("check m.in -n 30").status == 1);
}

TEST_CASE("a run that fails says why, and changes nothing") {
  auto const [more, arguments, reason] = GENERATE(table<std::string, std::string, std::string>({
      {"#sphere: 0 0 0 1 rock", "simulate m.in", "error: m.in:13: #sphere: there is no material 'rock'"},
      {"", "simulate m.in -n 30", "outside the domain"},
      {"", "simulate m.in -n 0", "at least 1"},
      {"", "simulate absent.in", "absent.in: cannot be read"},
      {"", "simulate m.in -o ./m.in", "is an input"},
      {"", "simulate m.in --plot m.in", "is an input"},
      {"", "simulate m.in --plot m.h5", "is named for two outputs"},
      {"", "simulate m.in -o absent/m.h5", "absent/m.h5: cannot be written"},
      {"", "simulate m.in -o .", "is not a regular file"},
      {"", "simulate m.in -o line.DZT", "written as HDF5"},
      {"", "simulate m.in --plot m.jpg", "ends in .png"},
      {"", "simulate m.in --threads 100000", "from 1 to 4096"},
      {"", "simulate m.in --device tpu", "tpu"},
      {"#geometry_objects_write: 0 0 0 0.6 0.5 0.01 m", "simulate m.in", "is named for two outputs"},
      {"#snapshot: 0 0 0 0.6 0.5 0.01 0.01 0.01 0.01 9e-9 late", "check m.in", "after the time window"},
      {"#waveform: ricker 1e38 6e8 v\n#hertzian_dipole: z 0.3 0.3 0 v", "simulate m.in", "too large for float"},
  }));
  WithModel const program(more);
  program.write("m.h5", "earlier");
  Outcome const outcome = program.run(arguments);
  CHECK(outcome.status > 0);
  CHECK_THAT(outcome.output, mentions(reason));
  CHECK(program.files() == Names{"m.in", "m.h5"});
  CHECK(read_bytes(program.folder / "m.h5") == "earlier");
  CHECK(read_bytes(program.folder / "m.in") == model + more);
}

TEST_CASE("a disk that fills up leaves the earlier result") {
  WithModel const program;
  program.write("m.h5", "earlier");
  Outcome const outcome = program.run("simulate m.in -n 12", "ulimit -f 40;");
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.output, mentions("error: m.h5: cannot "));
  CHECK(program.files() == Names{"m.in", "m.h5"});
  CHECK(read_bytes(program.folder / "m.h5") == "earlier");
}

TEST_CASE("a request to end leaves no half-written file") {
  Program const program;
  program.write(
      "m.json",
      R"({"size": [2, 2, 2], "spacing": [0.01, 0.01, 0.01], "samples": 1, "geometry_views": [{"name": "v"}]})");
  // The signal is sent once the view has its first bytes.
  Outcome const outcome = program.run(
      "simulate m.json & until [ -s .v.vti.$!.tmp ] || [ -e v.vti ] || ! kill -0 $!; do :; done; kill $!; wait $!");
  Names left = program.files();
  left.erase("v.vti");
  CHECK(outcome.status == 128 + 15);
  CHECK(left == Names{"m.json"});
}

TEST_CASE("a title that is not UTF-8 still gives files") {
  Program const program;
  program.write("mödel.in", "#title: b\xE9ton" + model.substr(model.find('\n')));
  CHECK(program.run("simulate mödel.in --plot p.png").status == 0);
  CHECK(hdf5::Group::open(program.folder / "mödel.h5").text("Title") == "bton");
}

}  // namespace undertow::test
