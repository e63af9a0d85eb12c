// Sensors & Software's DT1: traces with headers of 128 bytes, described by a text file that ends in .hd.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "storage/formats/files.hpp"
#include "storage/formats/radar_formats.hpp"
#include "storage/formats/text_header.hpp"
#include "storage/formats/trace_file.hpp"

namespace undertow {
namespace {

constexpr std::size_t trace_header_bytes = 128;

/// A trace's header begins with these floats.
struct TraceHeader {
  float number, position, samples, elevation, unused, sample_bytes, window_ns;
};

double metres_in_unit(TextHeader const& header, std::string const& file) {
  std::string const unit = header.text("POSITION UNITS");
  if (unit.empty() || unit[0] == 'm' || unit[0] == 'M') return 1;
  require(unit[0] == 'f' || unit[0] == 'F', file, ": POSITION UNITS is '", unit, "', not m or ft");
  return foot;
}

/// Without the noise of a float's last digits.
double rounded(float coordinate) { return std::round(coordinate * 1e4) / 1e4; }

bool varies(std::vector<double> const& values) {
  return std::ranges::adjacent_find(values, std::not_equal_to()) != values.end();
}

/// The traces' own positions count for more than the header's plan of them.
void reconcile_positions(Radargram& radargram, TextHeader const& header, double unit) {
  double const start = header.number("STARTING POSITION").value_or(0) * unit;
  double const step = header.number("STEP SIZE USED").value_or(0) * unit;
  if (!varies(radargram.positions)) {
    radargram.positions = even_positions(start, step, step != 0 ? radargram.traces : 0);
    return;
  }
  if (std::abs(radargram.positions[0] - start) > 1e-3) {
    radargram.warnings.push_back(fmt::format(
        "STARTING POSITION is {:g} m, but the first trace is at {:g} m, which is used", start, radargram.positions[0]));
  }
  if (auto const spacing = radargram.spacing();
      spacing && step != 0 && std::abs(*spacing / std::abs(step) - 1) > 0.01) {
    radargram.warnings.push_back(
        fmt::format("STEP SIZE USED is {:g} m, but the traces are {:g} m apart, which is used", step, *spacing));
  }
}

}  // namespace

Radargram read_dt1(std::filesystem::path const& path) {
  std::filesystem::path const companion = find_companion(path, ".hd");
  TextHeader const header(read_text(companion), '=', companion.string());
  double const unit = metres_in_unit(header, companion.string());
  double const window_ns = header.positive("TOTAL TIME WINDOW");

  Radargram radargram;
  radargram.format = "Sensors & Software DT1";
  radargram.files = {companion};
  radargram.samples = header.count("NUMBER OF PTS/TRC");
  radargram.dt = window_ns * 1e-9 / static_cast<double>(radargram.samples);
  radargram.frequency = header.number("NOMINAL FREQUENCY").value_or(0) * 1e6;
  radargram.separation = header.number("ANTENNA SEPARATION").value_or(0) * unit;
  if (auto const point = header.number("TIMEZERO AT POINT")) radargram.time_zero = (*point - 1) * radargram.dt;

  TraceFile file(path);
  auto const first = load<TraceHeader>(file.read(0, trace_header_bytes, "first trace"), 0);
  require(first.samples == 0 || first.samples == static_cast<float>(radargram.samples), path.string(),
          ": its first trace has ", first.samples, " samples, but ", companion.filename().string(), " says ",
          radargram.samples);
  require(first.sample_bytes == 0 || first.sample_bytes == 2 || first.sample_bytes == 4, path.string(),
          ": its samples have ", first.sample_bytes, " bytes, not 2 or 4");
  if (first.window_ns > 0 && std::abs(first.window_ns / window_ns - 1) > 0.01) {
    radargram.warnings.push_back(
        fmt::format("the traces give a time window of {:g} ns, but TOTAL TIME WINDOW is {:g} ns, which is used",
                    first.window_ns, window_ns));
  }

  bool const floats = first.sample_bytes == 4;
  std::size_t const record_bytes = trace_header_bytes + radargram.samples * (floats ? 4 : 2);
  file.size_radargram(radargram, 0, record_bytes);
  header.check_traces("NUMBER OF TRACES", radargram);
  for (std::size_t n = 0; n < radargram.traces; ++n) {
    std::string_view const record = file.read(n * record_bytes, record_bytes, "traces");
    auto const own = load<TraceHeader>(record, 0);
    radargram.positions.push_back(rounded(own.position) * unit);
    radargram.elevations.push_back(rounded(own.elevation) * unit);
    (floats ? decode<float> : decode<std::int16_t>)(record.substr(trace_header_bytes), radargram.trace(n), 0);
  }
  if (!varies(radargram.elevations)) radargram.elevations.clear();
  reconcile_positions(radargram, header, unit);
  return radargram;
}

}  // namespace undertow
