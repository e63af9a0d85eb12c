// The formats that we write as well as read: SEG-Y and HDF5.
#include <cmath>

#include "storage/formats/files.hpp"
#include "storage/formats/hdf5.hpp"
#include "tests/formats/radar_samples.hpp"

namespace undertow::test {
namespace {

/// Of a whole number below 16 in size.
std::uint32_t ibm_float(int value) {
  return value == 0 ? 0 : (value < 0 ? 0xc1000000 : 0x41000000) | std::abs(value) << 20;
}

/// Sources at (0, 0), (3, 4) and (6, 8), and receivers 1 farther along x.
Bytes segy(int format, bool big_endian) {
  Bytes file{std::string(3600, '\0'), big_endian};
  file.put<std::int16_t>(3216, 250).put<std::int16_t>(3220, 4).put<std::int16_t>(3224, format);
  for (int trace = 0; trace < 3; ++trace) {
    std::size_t const at = file.text.size();
    file.put<std::int16_t>(at + 70, -100).put(at + 72, 300 * trace).put(at + 76, 400 * trace);
    file.put(at + 80, 300 * trace + 100).put(at + 84, 400 * trace).put(at + 236, 0);
    for (int sample = 0; sample < 4; ++sample) {
      int const value = sample_value(trace, sample);
      if (format == 1) file.append(ibm_float(value));
      if (format == 2) file.append<std::int32_t>(value);
      if (format == 3) file.append<std::int16_t>(value);
      if (format == 5) file.append<float>(value);
      if (format == 8) file.append<std::int8_t>(value);
    }
  }
  return file;
}

Radargram example() {
  Radargram radargram;
  radargram.traces = 3;
  radargram.samples = 4;
  radargram.dt = 15.625e-12;
  for (int n = 0; n < 12; ++n) radargram.values.push_back(static_cast<float>(sample_value(n / 4, n % 4)));
  radargram.marker_samples = 2;
  radargram.positions = {-0.5, 0.25, 1};
  radargram.elevations = {410.125, 410.5, 409.75};
  radargram.time_zero = 2e-11;
  radargram.pulse_time = 3e-11;
  radargram.frequency = 1.6e9;
  radargram.separation = 0.058;
  radargram.title = "Brücke <1> & \"2\"";
  radargram.steps = {"dewow over 2 ns", "envelope"};
  return radargram;
}

void check_example(Radargram const& found) {
  Radargram const expected = example();
  check_samples(found);
  CHECK(found.dt / expected.dt == Approx(1).epsilon(1e-14));
  CHECK(found.marker_samples == expected.marker_samples);
  CHECK(found.positions == expected.positions);
  CHECK(found.elevations == expected.elevations);
  CHECK(found.time_zero == expected.time_zero);
  CHECK(found.pulse_time == expected.pulse_time);
  CHECK(found.frequency == expected.frequency);
  CHECK(found.separation == expected.separation);
  CHECK(found.steps == expected.steps);
  CHECK(found.warnings.empty());
}

TEST_CASE("SEG-Y in every sample format and either byte order") {
  RadarFolder const folder;
  for (int const format : {1, 2, 3, 5, 8}) {
    for (bool const big_endian : {true, false}) {
      CAPTURE(format, big_endian);
      Radargram const radargram = folder.read("line.SGY", segy(format, big_endian).text);
      check_samples(radargram);
      CHECK(radargram.dt * 1e9 == Approx(0.25));
      CHECK(radargram.positions == std::vector<double>{0, 5, 10});
      CHECK(radargram.warnings.empty());
    }
  }
  CHECK(folder.read("feet.segy", segy(5, true).put<std::int16_t>(3254, 2).text).spacing().value_or(0) == Approx(1.524));
}

TEST_CASE("damaged SEG-Y is reported") {
  RadarFolder const folder;
  std::string const whole = segy(5, true).text;
  Radargram const cut = folder.read("a.sgy", whole.substr(0, whole.size() - 1));
  check_samples(cut, 2);
  CHECK_THAT(all_warnings(cut), mentions("cut off"));
  CHECK_THAT(all_warnings(folder.read("a.sgy", segy(5, true).put<std::int16_t>(3600 + 116, 99).text)),
             mentions("sample interval of 99, but the file's header 250"));
  CHECK_THROWS_WITH(folder.read("a.sgy", whole.substr(0, 3000)), mentions("inside its header"));
  CHECK_THROWS_WITH(folder.read("a.sgy", segy(4, true).text), mentions("code 4"));
  CHECK_THROWS_WITH(folder.read("a.sgy", segy(5, true).put<std::uint16_t>(3220, 65000).text),
                    mentions("no whole trace"));
  CHECK_THROWS_WITH(folder.read("a.sgy", segy(5, true).put<std::int16_t>(3504, 900).text),
                    mentions("inside its headers"));
}

TEST_CASE("what is written is read back") {
  RadarFolder const folder;
  CHECK(write_radargram(folder / "a.h5", example()).empty());
  check_example(read_radargram(folder / "a.h5"));
  CHECK(read_radargram(folder / "a.h5").title == example().title);

  CHECK_THAT(write_radargram(folder / "a.sgy", example()).at(0), mentions("15.625 ps as 16 ps"));
  check_example(read_radargram(folder / "a.sgy"));
  std::string const bytes = read_bytes(folder / "a.sgy");
  CHECK(bytes.size() == 3600 + 3 * (240 + 16));
  CHECK(bytes[0] == '\xc3');
  CHECK(bytes.substr(3216, 10) == std::string("\0\x10\0\0\0\4\0\0\0\5", 10));
}

TEST_CASE("files of format version 1 stay readable") {
  for (char const* const name : {"radargram-1.h5", "radargram-1.sgy"}) {
    check_example(read_radargram(std::filesystem::path(UNDERTOW_KEPT_FILES) / name));
  }
}

TEST_CASE("a refused output leaves the earlier file") {
  RadarFolder const folder;
  auto const target = folder.write("a.sgy", "earlier");
  Radargram radargram = example();
  radargram.values[5] = NAN;
  CHECK_THROWS_WITH(write_radargram(target, radargram), mentions("not finite"));
  radargram.values.assign(3 * (radargram.samples = 40000), 0);
  CHECK_THROWS_WITH(write_radargram(target, radargram), mentions("at most 32767 samples"));
  radargram = example();
  radargram.files = {target};
  CHECK_THROWS_WITH(write_radargram(target, radargram), mentions("is an input"));
  CHECK_THROWS_WITH(write_radargram(folder / "a.dzt", radargram), mentions("ends in .h5 or .sgy"));
  CHECK(read_bytes(target) == "earlier");
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE("a scan in gprMax's layout gives its strongest field, at the antennas' midpoints") {
  RadarFolder const folder;
  hdf5::Group::write_file(folder / "scan.out", "scan", 1, [](hdf5::Group& root) {
    std::vector<float> field(12);
    root.write("rxs/rx1/Ex", {4, 3}, field);
    for (int n = 0; n < 12; ++n) field[n] = static_cast<float>(sample_value(n % 3, n / 3));
    root.write("rxs/rx1/Ez", {4, 3}, field);
    root.set_number("dt", 1e-11);
    root.set_numbers("dx_dy_dz", std::vector{0.01, 0.01, 0.01});
    for (char const* const steps : {"rxsteps", "srcsteps"}) root.set_integers(steps, std::vector{0, 0, -2});
    root.group("rxs/rx1").set_numbers("Position", std::vector{1.0, 1.0, 0.5});
    root.create_group("srcs/src1").set_numbers("Position", std::vector{1.0, 1.0, 0.3});
  });
  Radargram const radargram = read_radargram(folder / "scan.out");
  check_samples(radargram);
  CHECK(radargram.channel == "rx1/Ez");
  CHECK(radargram.separation.value_or(0) == Approx(0.2));
  CHECK(radargram.positions.at(2) == Approx(0.36));
  CHECK(read_radargram(folder / "scan.out", "rx1/Ex").values == std::vector<float>(12));

  hdf5::Group::write_file(folder / "later.h5", "radargram", 2, [](hdf5::Group&) {});
  CHECK_THROWS_WITH(read_radargram(folder / "later.h5"), mentions("later version"));
  hdf5::Group::write_file(folder / "other.h5", "model", 1, [](hdf5::Group&) {});
  CHECK_THROWS_WITH(read_radargram(folder / "other.h5"), mentions("neither a radargram nor"));
}

}  // namespace
}  // namespace undertow::test
