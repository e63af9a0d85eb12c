// GSSI's DZT: a header of 1024 bytes for each channel, perhaps more header, and then the scans, each with one trace
// of every channel. Samples of 8 and 16 bits are unsigned, and those of 32 are signed.
#include <fmt/core.h>

#include "core/error.hpp"
#include "storage/formats/radar_formats.hpp"
#include "storage/formats/text_header.hpp"
#include "storage/formats/trace_file.hpp"

namespace undertow {
namespace {

constexpr std::size_t header_bytes = 1024;

struct Header {
  std::size_t data, samples, bits, channels;
  double scans_per_metre, range_ns, permittivity;
  std::string antenna;
};

Header read_header(TraceFile& file, std::size_t channel) {
  std::string_view const bytes = file.read(channel * header_bytes, header_bytes, "header");
  std::string_view const antenna = bytes.substr(98, 14);
  return {.data = load<std::uint16_t>(bytes, 2),
          .samples = load<std::uint16_t>(bytes, 4),
          .bits = load<std::uint16_t>(bytes, 6),
          .channels = load<std::uint16_t>(bytes, 52),
          .scans_per_metre = load<float>(bytes, 14),
          .range_ns = load<float>(bytes, 26),
          .permittivity = load<float>(bytes, 54),
          .antenna = std::string(antenna.substr(0, antenna.find_first_of(std::string_view("\0\r\n", 3))))};
}

void check_layout(Header const& header, std::string const& name) {
  require(header.bits == 8 || header.bits == 16 || header.bits == 32, name, ": its header gives ", header.bits,
          " bits to a sample, where a DZT file has 8, 16 or 32");
  require(header.samples > 0, name, ": its header gives a trace no samples");
  require(header.channels >= 1 && header.channels <= 64, name, ": its header gives ", header.channels,
          " channels, and 1 to 64 can be read");
  require(header.data >= header.channels, name, ": its header puts the samples inside the header");
}

}  // namespace

Radargram read_dzt(std::filesystem::path const& path, std::string const& channel) {
  TraceFile file(path);
  Header const first = read_header(file, 0);
  check_layout(first, path.string());

  Radargram radargram;
  radargram.format = "GSSI DZT";
  for (std::size_t n = 1; n <= first.channels; ++n) radargram.channels.push_back(std::to_string(n));
  std::size_t const index = find_channel(path, radargram.channels, channel);
  radargram.channel = radargram.channels[index];
  Header own = read_header(file, index);
  if (own.samples != first.samples || own.bits != first.bits) {
    radargram.warnings.push_back(
        fmt::format("channel {} claims {} samples of {} bits, unlike the first, whose header is used", index + 1,
                    own.samples, own.bits));
    own = first;
  }
  require(own.range_ns > 0, path.string(), ": its header gives a time range of ", own.range_ns, " ns");

  radargram.samples = first.samples;
  radargram.dt = own.range_ns * 1e-9 / static_cast<double>(first.samples);
  radargram.marker_samples = 2;
  radargram.antenna = own.antenna;
  radargram.frequency = frequency_in_name(own.antenna);
  radargram.permittivity = own.permittivity;

  // A small `data` counts the kilobytes of a long header; otherwise there is one for each channel.
  std::size_t const start = header_bytes * (first.data < header_bytes ? first.data : first.channels);
  std::size_t const trace_bytes = first.samples * first.bits / 8;
  file.size_radargram(radargram, start, trace_bytes * first.channels);
  for (std::size_t n = 0; n < radargram.traces; ++n) {
    std::string_view const bytes = file.read(start + (n * first.channels + index) * trace_bytes, trace_bytes, "traces");
    if (first.bits == 8) decode<std::uint8_t>(bytes, radargram.trace(n), 0x80);
    if (first.bits == 16) decode<std::uint16_t>(bytes, radargram.trace(n), 0x8000);
    if (first.bits == 32) decode<std::int32_t>(bytes, radargram.trace(n));
  }
  // A survey triggered by time has no scans per metre.
  if (first.scans_per_metre > 0) radargram.positions = even_positions(0, 1 / first.scans_per_metre, radargram.traces);
  return radargram;
}

}  // namespace undertow
