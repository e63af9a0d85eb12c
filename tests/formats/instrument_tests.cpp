#include <cmath>
#include <numeric>
#include <random>

#include "core/error.hpp"
#include "tests/formats/radar_samples.hpp"

namespace undertow::test {
namespace {

/// Channel n has a range of 8 (n + 1) ns. `kilobytes` makes a long header.
Bytes dzt(int bits, int channels = 1, int kilobytes = 0) {
  Bytes file{std::string(1024 * std::max(channels, kilobytes), '\0')};
  for (int channel = 0; channel < channels; ++channel) {
    std::size_t const at = 1024 * channel;
    file.put<std::uint16_t>(at + 2, kilobytes > 0 ? kilobytes : 1024).put<std::uint16_t>(at + 4, 4);
    file.put<std::uint16_t>(at + 6, bits).put(at + 14, 50.0F).put(at + 26, 8.0F * static_cast<float>(channel + 1));
    file.put<std::uint16_t>(at + 52, channels).text.replace(at + 98, 6, channel == 0 ? "400MHz" : "XQ\xff-9Z");
  }
  for (int n = 0; n < 12 * channels; ++n) {
    int const value = sample_value(n / 4 / channels, n % 4, n / 4 % channels);
    if (bits == 8) file.append<std::uint8_t>(value + 0x80);
    if (bits == 16) file.append<std::uint16_t>(value + 0x8000);
    if (bits == 32) file.append<std::int32_t>(value);
  }
  return file;
}

template <class T>
std::string mala() {
  Bytes file;
  for (int n = 0; n < 12; ++n) file.append<T>(sample_value(n / 4, n % 4));
  return file.text;
}

std::string const rad =
    "SAMPLES:4\nFREQUENCY:2000.0\nDISTANCE FLAG:1\nDISTANCE INTERVAL:0.05\nTIMEWINDOW:2.0\nLAST TRACE:3\n";

template <class T>
std::string dt1(std::array<float, 3> positions = {10, 12, 14}) {
  Bytes file;
  for (int trace = 0; trace < 3; ++trace) {
    std::size_t const at = file.text.size();
    file.put(at + 4, positions[trace]).put(at + 8, 4.0F).put<float>(at + 12, trace).put<float>(at + 20, sizeof(T));
    file.put(at + 124, 0);
    for (int sample = 0; sample < 4; ++sample) file.append<T>(sample_value(trace, sample));
  }
  return file.text;
}

std::string hd(std::string const& unit) {
  return "1234\r\r\nNUMBER OF TRACES   = 3 \r\r\nNUMBER OF PTS/TRC  = 4 \r\r\nTIMEZERO AT POINT  = 2.5 \r\r\n"
         "TOTAL TIME WINDOW  = 8.0 \r\r\nSTARTING POSITION  = 10 \r\r\nSTEP SIZE USED     = 2 \r\r\n"
         "ANTENNA SEPARATION = 3 \r\r\nPOSITION UNITS     = " +
         unit;
}

TEST_CASE("DZT files of every width, with short and long headers") {
  RadarFolder const folder;
  for (int const bits : {8, 16, 32}) {
    for (int const kilobytes : {0, 128}) {
      Radargram const radargram = folder.read("line.DZT", dzt(bits, 1, kilobytes).text);
      check_samples(radargram);
      CHECK(radargram.dt * 1e9 == Approx(2));
      CHECK(radargram.spacing().value_or(0) == Approx(0.02));
      CHECK(radargram.frequency == 400e6);
      CHECK(radargram.warnings.empty());
    }
  }
  CHECK_FALSE(folder.read("timed.dzt", dzt(16).put(14, 0.0F).text).spacing());
}

TEST_CASE("each channel of a DZT file has its own range and antenna") {
  RadarFolder const folder;
  for (int const kilobytes : {0, 128}) {
    std::string const bytes = dzt(32, 2, kilobytes).text;
    check_samples(folder.read("two.dzt", bytes));
    Radargram const second = folder.read("two.dzt", bytes, "2");
    check_samples(second, 3, 1);
    CHECK(second.dt * 1e9 == Approx(4));
    CHECK(second.antenna == "XQ-9Z");
    CHECK_FALSE(second.frequency);
    CHECK_THROWS_WITH(folder.read("two.dzt", bytes, "3"), mentions("no channel '3'; it has 1, 2"));
  }
}

TEST_CASE("MALA files, with their headers as people save them") {
  for (std::string const& header :
       {rad, "\xEF\xBB\xBF" + rad,
        std::string("samples :\t4\r\nFrequency: 2000,0\r\n\r\nDISTANCE INTERVAL: 0,05\r\nSITE:Z\xfcrich")}) {
    RadarFolder const folder;
    folder.write("Profil é.RaD", header);
    for (Radargram const& radargram :
         {folder.read("Profil é.rd3", mala<std::int16_t>()), folder.read("PROFIL é.RD7", mala<std::int32_t>())}) {
      check_samples(radargram);
      CHECK(radargram.dt * 1e9 == Approx(0.5));
      CHECK(radargram.spacing().value_or(0) == Approx(0.05));
      CHECK(radargram.warnings.empty());
    }
  }
}

TEST_CASE("DT1 files in metres and in feet") {
  RadarFolder const folder;
  folder.write("line.hd", hd("m"));
  Radargram const metric = folder.read("line.DT1", dt1<std::int16_t>());
  check_samples(metric);
  CHECK(metric.positions == std::vector<double>{10, 12, 14});
  CHECK(metric.elevations == std::vector<double>{0, 1, 2});
  CHECK(metric.time_zero.value_or(0) * 1e9 == Approx(3));
  CHECK(metric.warnings.empty());
  CHECK(folder.read("line.DT1", dt1<std::int16_t>({0, 0, 0})).positions == metric.positions);
  CHECK_FALSE(folder.read("line.DT1", dt1<std::int16_t>({10, 10.1F, 14})).spacing());

  folder.write("line.hd", hd("ft"));
  Radargram const imperial = folder.read("line.DT1", dt1<float>());
  check_samples(imperial);
  CHECK(imperial.spacing().value_or(0) == Approx(0.6096));
  CHECK(imperial.separation.value_or(0) == Approx(0.9144));
  CHECK(imperial.elevations[2] == Approx(0.6096));
}

TEST_CASE("a file cut off in mid-trace gives its whole traces, and says so") {
  RadarFolder const folder;
  folder.write("cut.rad", rad);
  folder.write("cut.hd", hd("m"));
  for (auto [name, bytes] : {std::pair("cut.dzt", dzt(16, 2).text), std::pair("cut.rd3", mala<std::int16_t>()),
                             std::pair("cut.dt1", dt1<std::int16_t>())}) {
    bytes.resize(bytes.size() - 3);
    Radargram const radargram = folder.read(name, bytes);
    check_samples(radargram, 2);
    CHECK_THAT(all_warnings(radargram), mentions("cut off in mid-trace: 2 whole traces"));
  }
  CHECK_THAT(all_warnings(read_radargram(folder / "cut.rd3")), mentions("LAST TRACE is 3, but the file holds 2"));
}

TEST_CASE("bad instrument files are refused with their cause") {
  RadarFolder const folder;
  CHECK_THROWS_WITH(read_radargram(folder / "none.dzt"), mentions("none.dzt: does not exist"));
  CHECK_THROWS_WITH(folder.read("a.dzt", ""), mentions("a.dzt: is empty"));
  CHECK_THROWS_WITH(folder.read("a.dzt", "short"), mentions("inside its header"));
  CHECK_THROWS_WITH(folder.read("a.dzt", dzt(16).put<std::uint16_t>(6, 12).text), mentions("12 bits"));
  CHECK_THROWS_WITH(folder.read("a.dzt", dzt(16).put<std::uint16_t>(4, 60000).text), mentions("no whole trace"));
  CHECK_THROWS_WITH(folder.read("a.dzt", dzt(16).put<std::uint16_t>(2, 0).text), mentions("inside the header"));
  CHECK_THROWS_WITH(folder.read("a.dzt", dzt(16).put(26, NAN).text), mentions("time range of nan"));
  CHECK_THROWS_WITH(folder.read("a.txt", "words"), mentions("not a radar file"));

  CHECK_THROWS_WITH(folder.read("a.rd3", mala<std::int16_t>()), mentions("a.rad, is not beside it"));
  for (auto const& [header, cause] :
       {std::pair("FREQUENCY:1", "has no SAMPLES"), std::pair("SAMPLES:four", "not a number"),
        std::pair("SAMPLES:4\nFREQUENCY:-1", "must be positive"),
        std::pair("SAMPLES:900000000\nFREQUENCY:1", "no whole trace")}) {
    folder.write("a.rad", header);
    CHECK_THROWS_WITH(read_radargram(folder / "a.rd3"), mentions(cause));
  }

  folder.write("a.hd", hd("yd"));
  CHECK_THROWS_WITH(folder.read("a.dt1", dt1<float>()), mentions("'yd', not m or ft"));
  folder.write("a.hd", hd("m"));
  CHECK_THROWS_WITH(folder.read("a.dt1", Bytes{dt1<float>()}.put(8, 5.0F).text),
                    mentions("has 5 samples, but a.hd says 4"));
  CHECK_THROWS_WITH(folder.read("a.dt1", Bytes{dt1<float>()}.put(128, NAN).text), mentions("not finite"));
}

TEST_CASE("a damaged file gives a sound radargram or an Error") {
  RadarFolder const folder;
  folder.write("x.hd", hd("m"));
  std::mt19937 generator(9);
  int refused = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    std::string bytes = trial % 2 == 0 ? dzt(16, 2).text : dt1<std::int16_t>();
    for (int n = 0; n < 3; ++n) bytes[generator() % 60] = static_cast<char>(generator());
    try {
      Radargram const radargram = folder.read(trial % 2 == 0 ? "x.dzt" : "x.dt1", bytes);
      REQUIRE((radargram.values.size() == radargram.traces * radargram.samples && radargram.dt > 0));
    } catch (Error const&) {
      ++refused;
    }
  }
  CHECK(refused > 100);
  CHECK(refused < 900);
}

TEST_CASE("public files have the sums that an independent reader gives") {
  struct Known {
    char const* file;
    std::size_t traces, samples;
    double dt_ns, spacing, zero, sum;
    char const* warning;
  };
  for (Known const& known : std::initializer_list<Known>{
           {"fhwa-rebar/Lab_specimen_data.DZT", 332, 512, 8.0 / 512, 1 / 118.11, 32768, 5574196182, ""},
           {"gprpy-dune/FILE____032.DZT", 1040, 512, 48.0 / 512, 0.02, 32768, 17379314697, ""},
           {"gprpy-warr/XLINE00.DT1", 164, 1900, 0.4, 0.1, 0, -39916442, "STARTING POSITION is 0.6 m"},
           {"rgpr-frenke/CMP.DT1", 40, 1000, 0.4, 0.5, 0, -34533333, ""},
           {"rgpr-frenke/LINE00.DT1", 223, 1000, 0.4, 0.25, 0, -70985373, ""},
           {"rgpr-export/test.sgy", 223, 1000, 0.4, 0.25, 0, -70985373 * 50.0 / 32768, "coordinate scalar"},
           {"impdar-ten/ten_col.rd3", 10, 512, 1e3 / 2426.187744, 0, 0, 10625862, "TIMEWINDOW is 422.061 ns"},
           {"bhtomo-crosshole/t0102.rd3", 2068, 550, 0.489624, 0.29998, 0, -4577201, ""}}) {
    auto const file = public_data(std::filesystem::path("field") / known.file);
    if (!file) continue;
    CAPTURE(known.file);
    Radargram const radargram = read_radargram(*file);
    CHECK(radargram.traces == known.traces);
    CHECK(radargram.samples == known.samples);
    CHECK(radargram.dt * 1e9 == Approx(known.dt_ns));
    CHECK(radargram.spacing().value_or(0) == Approx(known.spacing));
    double const offsets = known.zero * static_cast<double>(radargram.values.size());
    CHECK(std::abs(std::accumulate(radargram.values.begin(), radargram.values.end(), offsets) - known.sum) < 1e-3);
    CHECK_THAT(all_warnings(radargram), mentions(known.warning));
    CHECK(radargram.warnings.empty() == (*known.warning == '\0'));
  }
}

}  // namespace
}  // namespace undertow::test
