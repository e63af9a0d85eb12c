// MALA's RD3 and RD7: bare traces of 16 or 32 bits, described by a text file that ends in .rad.
#include <fmt/core.h>

#include <cmath>

#include "storage/formats/files.hpp"
#include "storage/formats/radar_formats.hpp"
#include "storage/formats/text_header.hpp"
#include "storage/formats/trace_file.hpp"

namespace undertow {

Radargram read_mala(std::filesystem::path const& path) {
  std::filesystem::path const companion = find_companion(path, ".rad");
  TextHeader const header(read_text(companion), ':', companion.string());
  bool const wide = has_extension(path, ".rd7");

  Radargram radargram;
  radargram.format = wide ? "MALA RD7" : "MALA RD3";
  radargram.files = {companion};
  radargram.samples = header.count("SAMPLES");
  radargram.dt = 1e-6 / header.positive("FREQUENCY");
  radargram.antenna = header.text("ANTENNAS");
  radargram.frequency = frequency_in_name(radargram.antenna);
  radargram.separation = header.number("ANTENNA SEPARATION");

  double const window_ns = radargram.dt * 1e9 * static_cast<double>(radargram.samples);
  if (auto const stated = header.number("TIMEWINDOW"); stated && std::abs(*stated - window_ns) > 0.01 * window_ns) {
    radargram.warnings.push_back(
        fmt::format("TIMEWINDOW is {:g} ns, but SAMPLES / FREQUENCY is {:g} ns; the interval is taken from FREQUENCY",
                    *stated, window_ns));
  }

  TraceFile file(path);
  std::size_t const trace_bytes = radargram.samples * (wide ? 4 : 2);
  file.size_radargram(radargram, 0, trace_bytes);
  header.check_traces("LAST TRACE", radargram);
  for (std::size_t n = 0; n < radargram.traces; ++n) {
    (wide ? decode<std::int32_t> : decode<std::int16_t>)(file.read(n * trace_bytes, trace_bytes, "traces"),
                                                         radargram.trace(n), 0);
  }

  double const step = header.number("DISTANCE INTERVAL").value_or(0);
  if (step != 0 && header.number("DISTANCE FLAG").value_or(1) != 0) {
    radargram.positions = even_positions(header.number("START POSITION").value_or(0), step, radargram.traces);
  }
  return radargram;
}

}  // namespace undertow
