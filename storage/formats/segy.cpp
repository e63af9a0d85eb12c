// SEG-Y, as radar programs use it: the sample interval counts picoseconds, where seismic files have microseconds.
#include <fmt/core.h>
#include <segyio/segy.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>

#include "core/error.hpp"
#include "storage/formats/files.hpp"
#include "storage/formats/radar_formats.hpp"
#include "storage/formats/text_header.hpp"
#include "storage/formats/trace_file.hpp"

namespace undertow {
namespace {

constexpr double picosecond = 1e-12;
constexpr int largest_field = 32767;
constexpr std::size_t card_width = 80, card_prefix = 4, cards = 40;

// Fields of revision 2 that segyio does not know, as offsets in the file.
constexpr std::size_t exact_interval_at = 3272, byte_order_at = 3296, major_revision_at = 3500;
constexpr std::size_t format_at = SEGY_BIN_FORMAT - 1;

using BinaryHeader = std::array<char, SEGY_BINARY_HEADER_SIZE>;
using TraceHeader = std::array<char, SEGY_TRACE_HEADER_SIZE>;

class SegyFile {
 public:
  SegyFile(std::filesystem::path const& path, char const* mode, std::filesystem::path const& known_as)
      : file_(segy_open(path.c_str(), mode), segy_close), name_(known_as.string()) {
    require(file_ != nullptr, name_, ": cannot be opened: ", std::strerror(errno));
  }

  operator segy_file*() const { return file_.get(); }

  void check(int status, char const* action) const {
    require(status == SEGY_OK, name_, ": cannot ", action, " (segyio's error ", status, ")");
  }

 private:
  std::unique_ptr<segy_file, int (*)(segy_file*)> file_;
  std::string name_;
};

int field(BinaryHeader const& header, int byte) {
  std::int32_t value = 0;
  segy_get_bfield(header.data(), byte, &value);
  return value;
}

int field(TraceHeader const& header, int byte) {
  std::int32_t value = 0;
  segy_get_field(header.data(), byte, &value);
  return value;
}

/// Counts are unsigned, and segyio extends their sign.
int count_field(auto const& header, int byte) { return field(header, byte) & 0xffff; }

/// Settings that SEG-Y has no field for, which we keep in the text header.
constexpr std::array settings{
    std::pair("TIME ZERO (S)", &Radargram::time_zero), std::pair("PULSE TIME (S)", &Radargram::pulse_time),
    std::pair("FREQUENCY (HZ)", &Radargram::frequency), std::pair("SEPARATION (M)", &Radargram::separation),
    std::pair("PERMITTIVITY", &Radargram::permittivity)};

void read_text_header(SegyFile const& file, std::string const& name, Radargram& radargram) {
  std::string text(segy_textheader_size(), '\0');
  file.check(segy_read_textheader(file, text.data()), "read its text header");
  std::string lines;
  for (std::size_t card = 0; card < cards; ++card) {
    lines.append(text, card * card_width + card_prefix, card_width - card_prefix).push_back('\n');
  }
  TextHeader const header(lines, '=', name);
  if (header.text("UNDERTOW FORMAT").empty()) return;
  require(header.count("UNDERTOW FORMAT") == 1, name, ": was written by the later version ",
          header.text("UNDERTOW VERSION"), " of Undertow");
  for (auto const& [key, member] : settings) radargram.*member = header.number(key);
  if (!header.text("MARKER SAMPLES").empty()) radargram.marker_samples = header.count("MARKER SAMPLES");
  for (std::string step; !(step = header.text(fmt::format("STEP {}", radargram.steps.size() + 1))).empty();) {
    radargram.steps.push_back(step);
  }
}

double scaled(double value, int scalar) { return scalar < 0 ? value / -scalar : value * std::max(scalar, 1); }

/// Midway between source and receiver where the header has both, and otherwise wherever it says.
std::array<double, 2> place(TraceHeader const& header, bool has_source, bool has_group) {
  std::array<double, 2> point{};
  for (int axis = 0; axis < 2; ++axis) {
    double const sum = 1.0 * field(header, SEGY_TR_SOURCE_X + 4 * axis) + field(header, SEGY_TR_GROUP_X + 4 * axis);
    double const stored = has_source && has_group   ? sum / 2
                          : has_source || has_group ? sum
                                                    : field(header, SEGY_TR_CDP_X + 4 * axis);
    point[axis] = scaled(stored, field(header, SEGY_TR_SOURCE_GROUP_SCALAR));
  }
  return point;
}

void read_coordinates(std::vector<TraceHeader> const& headers, double unit, Radargram& radargram) {
  auto const any_has = [&](int byte) {
    return std::ranges::any_of(headers, [&](TraceHeader const& header) { return field(header, byte) != 0; });
  };
  if (any_has(SEGY_TR_RECV_GROUP_ELEV)) {
    for (TraceHeader const& header : headers) {
      radargram.elevations.push_back(
          unit * scaled(field(header, SEGY_TR_RECV_GROUP_ELEV), field(header, SEGY_TR_ELEV_SCALAR)));
    }
  }
  if (field(headers[0], SEGY_TR_COORD_UNITS) > 1) {
    radargram.warnings.emplace_back("its coordinates are angles, which give no positions along the line");
    return;
  }

  bool const has_source = any_has(SEGY_TR_SOURCE_X) || any_has(SEGY_TR_SOURCE_Y);
  bool const has_group = any_has(SEGY_TR_GROUP_X) || any_has(SEGY_TR_GROUP_Y);
  std::vector<double> xs, distances;
  std::array<double, 2> last = place(headers[0], has_source, has_group);
  bool along_x = true;
  double distance = 0;
  for (TraceHeader const& header : headers) {
    std::array<double, 2> const point = place(header, has_source, has_group);
    distance += std::hypot(point[0] - last[0], point[1] - last[1]);
    along_x = along_x && point[1] == last[1];
    xs.push_back(point[0]);
    distances.push_back(distance);
    last = point;
  }
  if (distance == 0) return;

  int const scalar = field(headers[0], SEGY_TR_SOURCE_GROUP_SCALAR);
  if (double const step = distance / static_cast<double>(headers.size() - 1); scalar > 1 && step >= 1000) {
    radargram.warnings.push_back(fmt::format(
        "its coordinate scalar, +{0}, would put the traces {1:g} km apart; it is taken to mean a division by {0}",
        scalar, step * unit / 1000));
    unit /= 1.0 * scalar * scalar;
  }
  radargram.positions = along_x ? xs : distances;
  for (double& position : radargram.positions) position *= unit;
}

std::string text_header(Radargram const& radargram) {
  std::vector<std::string> lines{"UNDERTOW FORMAT = 1", fmt::format("UNDERTOW VERSION = {}", UNDERTOW_VERSION),
                                 "GROUND-PENETRATING RADAR. SAMPLE INTERVALS ARE IN PICOSECONDS.",
                                 "THE EXACT INTERVAL IS IN BYTES 3273-3280.", "TITLE = " + radargram.title};
  for (auto const& [key, member] : settings) {
    if (auto const& value = radargram.*member) lines.push_back(fmt::format("{} = {}", key, *value));
  }
  if (radargram.marker_samples > 0) lines.push_back(fmt::format("MARKER SAMPLES = {}", radargram.marker_samples));
  for (std::size_t n = 0; n < radargram.steps.size(); ++n)
    lines.push_back(fmt::format("STEP {} = {}", n + 1, radargram.steps[n]));
  lines.resize(cards - 2);
  lines.insert(lines.end(), {"SEG-Y_REV2.0", "END TEXTUAL HEADER"});

  std::string text;
  for (std::size_t card = 0; card < cards; ++card) {
    // The header is EBCDIC, and has room for printable ASCII alone.
    std::ranges::replace_if(
        lines[card], [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
    text += fmt::format("C{:>2} {:<76.76}", card + 1, lines[card]);
  }
  return text;
}

BinaryHeader binary_header(Radargram const& radargram, int interval) {
  BinaryHeader header{};
  segy_set_bfield(header.data(), SEGY_BIN_INTERVAL, interval);
  segy_set_bfield(header.data(), SEGY_BIN_SAMPLES, static_cast<int>(radargram.samples));
  segy_set_bfield(header.data(), SEGY_BIN_FORMAT, SEGY_IEEE_FLOAT_4_BYTE);
  segy_set_bfield(header.data(), SEGY_BIN_MEASUREMENT_SYSTEM, 1);
  segy_set_bfield(header.data(), SEGY_BIN_TRACE_FLAG, 1);
  auto const put = [&](std::size_t at, auto value) {
    value = byte_swapped(value);
    std::memcpy(&header[at - SEGY_TEXT_HEADER_SIZE], &value, sizeof(value));
  };
  put(exact_interval_at, radargram.dt / picosecond);
  put(byte_order_at, std::int32_t{0x01020304});
  put(major_revision_at, char{2});
  return header;
}

/// The finest power of ten, down to a tenth of a millimetre, in which every coordinate fits its field.
int units_per_metre(std::vector<double> const& coordinates, std::string const& name) {
  double largest = 0;
  for (double const coordinate : coordinates) largest = std::max(largest, std::abs(coordinate));
  require(largest < 2e9, name, ": SEG-Y cannot hold a coordinate of ", largest, " m");
  int units = 10000;
  while (largest * units > 2e9) units /= 10;
  return units;
}

void set_coordinate(TraceHeader& header, std::initializer_list<int> bytes, int scalar_byte, double metres, int units) {
  for (int const byte : bytes) segy_set_field(header.data(), byte, static_cast<int>(std::lround(metres * units)));
  segy_set_field(header.data(), scalar_byte, -units);
}

}  // namespace

Radargram read_segy(std::filesystem::path const& path) {
  std::string const name = path.string();
  TraceFile bytes(path);
  std::string const head(bytes.read(0, SEGY_TEXT_HEADER_SIZE + SEGY_BINARY_HEADER_SIZE, "header"));
  // Format codes are small, so their byte shows the file's byte order.
  bool const little_endian = head[format_at] != 0;
  int const format = static_cast<unsigned char>(head[little_endian ? format_at : format_at + 1]);
  require(format == SEGY_IBM_FLOAT_4_BYTE || format == SEGY_IEEE_FLOAT_4_BYTE || format == SEGY_SIGNED_INTEGER_4_BYTE ||
              format == SEGY_SIGNED_SHORT_2_BYTE || format == SEGY_SIGNED_CHAR_1_BYTE,
          name, ": its sample format has the code ", format, "; 1, 2, 3, 5 and 8 can be read");

  SegyFile const file(path, "rb", path);
  file.check(segy_set_format(file, format | (little_endian ? SEGY_LSB : SEGY_MSB)), "set its format");
  BinaryHeader binary{};
  file.check(segy_binheader(file, binary.data()), "read its header");
  require(field(binary, SEGY_BIN_EXT_HEADERS) >= 0, name, ": does not say how many text headers it has");
  long const start = segy_trace0(binary.data());
  bytes.read(start, SEGY_TRACE_HEADER_SIZE, "headers");
  TraceHeader first{};
  file.check(segy_traceheader(file, 0, first.data(), start, 0), "read its first trace");

  Radargram radargram;
  radargram.format = "SEG-Y";
  auto const agreed = [&](char const* what, int file_byte, int trace_byte) {
    int const of_file = count_field(binary, file_byte);
    int const of_trace = count_field(first, trace_byte);
    require(of_file > 0 || of_trace > 0, name, ": its headers give no ", what);
    if (of_file > 0 && of_trace > 0 && of_file != of_trace) {
      radargram.warnings.push_back(fmt::format(
          "the first trace gives a {} of {}, but the file's header {}, which is used", what, of_trace, of_file));
    }
    return of_file > 0 ? of_file : of_trace;
  };
  int const samples = agreed("sample count", SEGY_BIN_SAMPLES, SEGY_TR_SAMPLE_COUNT);
  double const stored = load<double>(head, exact_interval_at);
  double const exact = head[major_revision_at] != 2 ? 0 : little_endian ? stored : byte_swapped(stored);
  radargram.samples = samples;
  radargram.dt = picosecond * (exact > 0 ? exact : agreed("sample interval", SEGY_BIN_INTERVAL, SEGY_TR_SAMPLE_INTER));
  read_text_header(file, name, radargram);

  int const trace_bytes = segy_trsize(format, samples);
  bytes.size_radargram(radargram, start, SEGY_TRACE_HEADER_SIZE + trace_bytes);
  std::vector<TraceHeader> headers(radargram.traces);
  std::string trace(trace_bytes, '\0');
  auto const decode_trace = format == SEGY_SIGNED_INTEGER_4_BYTE ? decode<std::int32_t>
                            : format == SEGY_SIGNED_SHORT_2_BYTE ? decode<std::int16_t>
                            : format == SEGY_SIGNED_CHAR_1_BYTE  ? decode<std::int8_t>
                                                                 : decode<float>;
  for (int n = 0; n < std::ssize(headers); ++n) {
    file.check(segy_traceheader(file, n, headers[n].data(), start, trace_bytes), "read a trace");
    file.check(segy_readtrace(file, n, trace.data(), start, trace_bytes), "read a trace");
    segy_to_native(format, samples, trace.data());
    decode_trace(trace, radargram.trace(n), 0);
  }
  read_coordinates(headers, field(binary, SEGY_BIN_MEASUREMENT_SYSTEM) == 2 ? foot : 1, radargram);
  return radargram;
}

std::vector<std::string> write_segy(std::filesystem::path const& path, Radargram const& radargram) {
  std::string const name = path.string();
  double const exact = radargram.dt / picosecond;
  require(radargram.samples <= largest_field, name, ": SEG-Y holds at most ", largest_field,
          " samples in a trace, not ", radargram.samples, "; write .h5, or resample with `undertow process --dt`");
  require(exact <= largest_field, name, ": SEG-Y holds intervals of up to ", largest_field, " ps, not ", exact);
  int const interval = std::max(1, static_cast<int>(std::lround(exact)));
  int const samples = static_cast<int>(radargram.samples);
  int const position_units = units_per_metre(radargram.positions, name);
  int const elevation_units = units_per_metre(radargram.elevations, name);

  PendingFile pending(path);
  {
    SegyFile const file(pending.path(), "w+b", path);
    BinaryHeader const binary = binary_header(radargram, interval);
    file.check(segy_write_textheader(file, 0, text_header(radargram).c_str()), "be written");
    file.check(segy_write_binheader(file, binary.data()), "be written");
    long const start = segy_trace0(binary.data());
    int const trace_bytes = segy_trace_bsize(samples);
    for (int n = 0; n < static_cast<int>(radargram.traces); ++n) {
      TraceHeader header{};
      for (int const byte : {SEGY_TR_SEQ_LINE, SEGY_TR_SEQ_FILE, SEGY_TR_ENSEMBLE})
        segy_set_field(header.data(), byte, n + 1);
      for (int const byte : {SEGY_TR_TRACE_ID, SEGY_TR_COORD_UNITS}) segy_set_field(header.data(), byte, 1);
      segy_set_field(header.data(), SEGY_TR_SAMPLE_COUNT, samples);
      segy_set_field(header.data(), SEGY_TR_SAMPLE_INTER, interval);
      if (!radargram.positions.empty()) {
        set_coordinate(header, {SEGY_TR_SOURCE_X, SEGY_TR_GROUP_X, SEGY_TR_CDP_X}, SEGY_TR_SOURCE_GROUP_SCALAR,
                       radargram.positions[n], position_units);
      }
      if (!radargram.elevations.empty()) {
        set_coordinate(header, {SEGY_TR_RECV_GROUP_ELEV, SEGY_TR_SOURCE_SURF_ELEV}, SEGY_TR_ELEV_SCALAR,
                       radargram.elevations[n], elevation_units);
      }
      std::vector<float> trace(radargram.trace(n).begin(), radargram.trace(n).end());
      segy_from_native(SEGY_IEEE_FLOAT_4_BYTE, samples, trace.data());
      file.check(segy_write_traceheader(file, n, header.data(), start, trace_bytes), "be written");
      file.check(segy_writetrace(file, n, trace.data(), start, trace_bytes), "be written");
    }
    file.check(segy_flush(file, false), "be written");
  }
  pending.commit();

  if (std::abs(interval / exact - 1) < 1e-3) return {};
  return {
      fmt::format("programs that know only revision 1 of SEG-Y will read the interval of {:g} ps as {} ps; "
                  "`undertow process --dt {:g}` resamples to that",
                  exact, interval, interval * 1e-3)};
}

}  // namespace undertow
