// Bad input is refused quickly and cheaply, and a file's own text stays text.
#include <sys/resource.h>

#include "tests/cli/pipe_model.hpp"

namespace undertow::test {
namespace {

std::string repeated(std::string const& text, std::size_t times) {
  std::string all;
  all.reserve(text.size() * times);
  while (times-- > 0) all += text;
  return all;
}

/// The time is the processor's, which a busy machine does not stretch.
void check_refusal(Program const& program, std::string const& arguments, std::string const& reason) {
  rusage before{}, after{};
  getrusage(RUSAGE_CHILDREN, &before);
  Outcome const outcome = program.run(arguments, "OMP_NUM_THREADS=1");
  getrusage(RUSAGE_CHILDREN, &after);
  auto const seconds = [](rusage const& used) {
    return double(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
           1e-6 * double(used.ru_utime.tv_usec + used.ru_stime.tv_usec);
  };
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.output, mentions(reason));
  CHECK(outcome.output.size() < 3000);
  CHECK(seconds(after) - seconds(before) < 5);
  CHECK(after.ru_maxrss < 2 << 20);
}

}  // namespace

TEST_CASE("a bad model is refused within 5 s and 2 GiB", "[limits]") {
  Program const program;
  auto const refused = [&](std::string const& name, std::string const& text, std::string const& reason) {
    program.write(name, text);
    check_refusal(program, "simulate " + name, reason);
  };
  refused("m.in", "", "m.in: has no #domain");
  refused("m.in", model.substr(0, 25), "m.in:2: #domain: takes 'x y z'");
  refused("m.in", "#include_file: m.in", "m.in includes itself");
  refused("m.in", model + "#material: nan 0 1 0 a", "m.in:13: #material: 'nan' is not a finite number");
  refused("m.in", model + "#material: 2 -1 1 0 a", "m.in:13: #material: conductivity is -1");
  refused("m.in", model + "#material: 1 1e308 1 0 a\n#box: 0 0 0 0.1 0.1 0.01 a",
          "m.in:13: #material: at 1.656e+09 Hz");
  refused("m.in", model + "#rx: 9 0.2 0", "m.in:13: #rx: in trace 1 it is at x = 9 m, outside the domain");
  refused("m.in",
          "#domain: 15 15 15\n#dx_dy_dz: 0.01 0.01 0.01\n#time_window: 9999999\n#rx_array: 1 1 1 9 9 1 0.01 0.01 0",
          "m.in: needs");
  refused("m.in", std::string(1 << 26, '\n'), "m.in: has no #domain");
  refused("m.in", '#' + std::string(1 << 24, 'x') + ':', "is not a command");
  refused("m.in", repeated("rx:\n", 1 << 22), "at most 2000000 commands");
  program.write("long.in", repeated("## a remark\n", 1 << 20));
  refused("m.in", repeated("#include_file: long.in\n", 9000), "may have at most 256 MiB");
  refused("m.json", "", "m.json: parse error");
  refused("m.json", std::string(1 << 24, '['), "m.json: is nested more than 32 levels deep");
  refused("m.json", '[' + repeated("0,", 1 << 25), "m.json: has more than 20 million values");
  refused("m.json", R"({"undertow_format_version": 3})", "for a later version");
  refused("m.json", R"({"size": [1, 1, 0.01], "spacing": [0.01, 0.01, 0.01], "samples": 9999999,
                        "snapshots": [{"name": "s", "interval": 3e-11}]})",
          "more than a million files");
  std::filesystem::resize_file(program.folder / "m.in", std::size_t{3} << 30);
  check_refusal(program, "simulate m.in", "m.in: has 3072 MiB, and a text may have 256");
}

TEST_CASE("a header that claims more than its file holds is refused within 5 s and 2 GiB", "[limits]") {
  Program const program;
  program.write("line.rad", "SAMPLES:900000000\nFREQUENCY:1000");
  program.write("line.rd3", "ab");
  check_refusal(program, "info line.rd3", "line.rd3: holds no whole trace");
  // An array of 30,000 by 30,000 whose chunks were never written.
  check_refusal(program, "info " UNDERTOW_SOURCE "/tests/formats/kept/hollow.h5", "claims 9e+08 values");
}

TEST_CASE("HDF5 input that is cut off, damaged or of the wrong shape is refused within 5 s and 2 GiB", "[limits]") {
  WithModel const program("#geometry_objects_write: 0 0 0 0.6 0.5 0.01 part\n");
  REQUIRE(program.run("simulate m.in -n 3").status == 0);
  program.write("voxels.in", model + "#geometry_objects_read: 0 0 0 bad.h5 part_materials.txt");
  for (auto const& [file, command] :
       {std::pair("m.h5", "info bad.h5"), {"m.h5", "check bad.h5"}, {"part.h5", "check voxels.in"}}) {
    std::string bytes = read_bytes(program.folder / file);
    program.write("bad.h5", bytes.substr(0, bytes.size() / 2));
    check_refusal(program, command, "bad.h5: cannot be opened: truncated file");
    bytes[bytes.find("dx_dy_dz")] ^= 1;
    program.write("bad.h5", bytes);
    check_refusal(program, command, "bad.h5: ");
  }

  auto const with_array = [&](char const* format, char const* name, Extents const& extents) {
    hdf5::Group::write_file(program.folder / "bad.h5", format, 1, [&](hdf5::Group& root) {
      root.set_number("dt", 1e-10);
      root.set_numbers("dx_dy_dz", std::array{.01, .01, .01});
      root.reserve<float>(name, extents);
    });
  };
  with_array("radargram", "data", {2, 3, 4});
  check_refusal(program, "info bad.h5", "bad.h5: its data have 3 axes");
  check_refusal(program, "check bad.h5", "bad.h5: holds no job");
  with_array("scan", "rxs/rx1/Ez", {0, std::size_t{1} << 60});
  check_refusal(program, "info bad.h5", "bad.h5: holds no samples");
  with_array("voxels", "data", {0, 1 << 30, 1 << 30});
  check_refusal(program, "check voxels.in", "bad.h5: /data has 0 x 1073741824 x 1073741824 cells");
}

TEST_CASE("names cannot steer the terminal, or lead out of the output's folder") {
  WithModel const program("#geometry_view: 0 0 0 0.6 0.5 0.01 0.01 0.01 0.01 ../view n\n");
  std::filesystem::create_directory(program.folder / "out");
  CHECK_THAT(program.run("simulate m.in -o out/m.h5").output, mentions("'../view' leaves the output's folder"));
  CHECK(program.files() == Names{"m.in", "out/m.h5", "out/view.vti"});

  program.write("m.in", model + "#material: 4 0 1 0 \x1b[2J\n#box: 0 0 0 0.1 0.1 0.01 \x1b[2J\n");
  CHECK_THAT(program.run("check m.in").output, mentions("in '?[2J'") && !mentions("\x1b"));
  program.write("m.in", model + "#box: 0 0 0 0.1 0.1 0.01 \xc2\x9bK\n");
  CHECK_THAT(program.run("check m.in").output, mentions("no material '?K'"));
}

TEST_CASE("a report that cannot be written is a failure") {
  Program const program;
  CHECK(program.run("schema > schema.json", "ulimit -f 1;").status == 1);
}

}  // namespace undertow::test
