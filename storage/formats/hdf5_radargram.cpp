// Radargrams in HDF5: our own layout, and simulated scans in gprMax's.
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <sstream>

#include "core/error.hpp"
#include "storage/formats/hdf5.hpp"
#include "storage/formats/radar_formats.hpp"
#include "storage/formats/trace_file.hpp"

namespace undertow {
namespace {

constexpr std::array settings{
    std::pair("time_zero", &Radargram::time_zero), std::pair("pulse_time", &Radargram::pulse_time),
    std::pair("frequency", &Radargram::frequency), std::pair("separation", &Radargram::separation),
    std::pair("permittivity", &Radargram::permittivity)};
constexpr std::array coordinates{std::pair("positions", &Radargram::positions),
                                 std::pair("elevations", &Radargram::elevations)};

std::string text_or_empty(hdf5::Group const& group, std::string const& name) {
  return group.has_attribute(name) ? group.text(name) : "";
}

Radargram read_own(hdf5::Group const& root, std::string const& name) {
  Array<float> data = root.read<float>("data");
  require(data.extents.size() == 2, name, ": its data have ", data.extents.size(), " axes, not traces and samples");
  Radargram radargram;
  radargram.format = "Undertow radargram";
  radargram.traces = data.extents[0];
  radargram.samples = data.extents[1];
  radargram.values = std::move(data.values);
  radargram.dt = root.number("dt");
  double const markers = root.has_attribute("marker_samples") ? root.number("marker_samples") : 0;
  if (markers > 0 && markers < 1e9) radargram.marker_samples = static_cast<std::size_t>(markers);
  radargram.title = text_or_empty(root, "title");
  radargram.antenna = text_or_empty(root, "antenna");
  for (auto const& [key, member] : settings) {
    if (root.has_attribute(key)) radargram.*member = root.number(key);
  }
  for (auto const& [key, member] : coordinates) {
    if (root.has(key)) radargram.*member = root.read<double>(key).values;
  }
  std::istringstream steps(text_or_empty(root, "steps"));
  for (std::string step; std::getline(steps, step);) radargram.steps.push_back(step);
  return radargram;
}

/// In the order of the receivers' numbers.
std::vector<std::string> scan_channels(hdf5::Group const& receivers) {
  std::vector<std::string> names = receivers.members();
  std::ranges::stable_sort(names, {}, &std::string::size);
  std::vector<std::string> channels;
  for (std::string const& receiver : names) {
    for (std::string const& field : receivers.group(receiver).members())
      channels.push_back((receiver + '/').append(field));
  }
  return channels;
}

std::string receiver_of(std::string const& channel) { return channel.substr(0, channel.find('/')); }

/// Of the first receiver. In SI units an electric field outweighs the magnetic ones.
std::string strongest_channel(hdf5::Group const& receivers, std::vector<std::string> const& channels) {
  return std::ranges::max(channels, {}, [&](std::string const& channel) {
    if (receiver_of(channel) != receiver_of(channels[0])) return -1.0;
    std::vector<double> const values = receivers.read<double>(channel).values;
    return std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
  });
}

using Track = std::vector<std::array<double, 3>>;

/// Where an antenna ("rx1" or "src1") is at each trace: as listed, or else from its first place and its step in cells.
Track track_of(hdf5::Group const& root, std::string const& kind, std::string const& antenna, std::size_t traces) {
  Track track(traces);
  std::string const group = kind + "s/" + antenna;
  if (root.has("positions/" + antenna)) {
    std::vector<double> const listed = root.read<double>("positions/" + antenna).values;
    if (listed.size() != 3 * traces) return {};
    for (std::size_t n = 0; n < listed.size(); ++n) track[n / 3][n % 3] = listed[n];
    return track;
  }
  if (!root.has(group) || !root.group(group).has_attribute("Position") || !root.has_attribute(kind + "steps"))
    return {};
  std::vector<double> const first = root.group(group).numbers("Position");
  std::vector<double> const step = root.numbers(kind + "steps");
  std::vector<double> const cell = root.numbers("dx_dy_dz");
  if (first.size() != 3 || step.size() != 3 || cell.size() != 3) return {};
  for (std::size_t n = 0; n < traces; ++n) {
    for (int axis = 0; axis < 3; ++axis)
      track[n][axis] = first[axis] + static_cast<double>(n) * step[axis] * cell[axis];
  }
  return track;
}

/// A position is the distance along the straight line from the first trace to the last. On a line that follows an
/// axis, it is that coordinate.
void place_scan(hdf5::Group const& root, Radargram& radargram) {
  Track track = track_of(root, "rx", receiver_of(radargram.channel), radargram.traces);
  Track const source = track_of(root, "src", "src1", radargram.traces);
  if (track.empty()) return;
  auto const distance = [](auto const& a, auto const& b) { return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]); };
  if (!source.empty() && std::abs(distance(track[0], source[0]) - distance(track.back(), source.back())) < 1e-6) {
    radargram.separation = distance(track[0], source[0]);
    for (std::size_t n = 0; n < 3 * track.size(); ++n)
      track[n / 3][n % 3] = std::midpoint(track[n / 3][n % 3], source[n / 3][n % 3]);
  }
  double const length = distance(track[0], track.back());
  if (!(length > 0)) return;
  std::array<double, 3> direction{};
  for (int axis = 0; axis < 3; ++axis) direction[axis] = (track.back()[axis] - track[0][axis]) / length;
  double const sense = std::ranges::max(direction, {}, [](double part) { return std::abs(part); }) > 0 ? 1 : -1;
  for (auto const& point : track) {
    radargram.positions.push_back(sense * std::inner_product(point.begin(), point.end(), direction.begin(), 0.0));
  }
}

Radargram read_scan(hdf5::Group const& root, std::filesystem::path const& file, std::string const& channel) {
  hdf5::Group const receivers = root.group("rxs");
  Radargram radargram;
  radargram.format = "simulated scan";
  radargram.channels = scan_channels(receivers);
  require(!radargram.channels.empty(), file.string(), ": has no receivers");
  radargram.channel = channel.empty() ? strongest_channel(receivers, radargram.channels)
                                      : radargram.channels[find_channel(file, radargram.channels, channel)];
  Array<float> const field = receivers.read<float>(radargram.channel);
  require(field.extents.size() == 1 || field.extents.size() == 2, file.string(), ": ", radargram.channel, " has ",
          field.extents.size(), " axes, and so is not one scan");
  require(!field.values.empty(), file.string(), ": holds no samples");
  radargram.samples = field.extents[0];
  radargram.traces = field.values.size() / radargram.samples;
  radargram.values.resize(field.values.size());
  // In strips, so that what is read of each row is used before it leaves the cache.
  constexpr std::size_t strip = 16;
  for (std::size_t first = 0; first < radargram.traces; first += strip) {
    for (std::size_t sample = 0; sample < radargram.samples; ++sample) {
      for (std::size_t n = first; n < std::min(first + strip, radargram.traces); ++n) {
        radargram.trace(n)[sample] = field.values[sample * radargram.traces + n];
      }
    }
  }
  radargram.dt = root.number("dt");
  radargram.title = text_or_empty(root, "Title");
  place_scan(root, radargram);
  return radargram;
}

}  // namespace

Radargram read_hdf5_radargram(std::filesystem::path const& file, std::string const& channel) {
  hdf5::Group const root = hdf5::Group::open(file);
  if (text_or_empty(root, "undertow_format") == "radargram") return read_own(root, file.string());
  require(root.has("rxs"), file.string(), ": holds neither a radargram nor the receivers of a simulation");
  return read_scan(root, file, channel);
}

void write_hdf5_radargram(std::filesystem::path const& file, Radargram const& radargram) {
  hdf5::Group::write_file(file, "radargram", 1, [&](hdf5::Group& root) {
    root.write("data", {radargram.traces, radargram.samples}, radargram.values);
    root.set_number("dt", radargram.dt);
    root.set_integer("marker_samples", static_cast<std::int64_t>(radargram.marker_samples));
    root.set_text("title", radargram.title);
    root.set_text("antenna", radargram.antenna);
    for (auto const& [key, member] : settings) {
      if (auto const& value = radargram.*member) root.set_number(key, *value);
    }
    for (auto const& [key, member] : coordinates) {
      if (!(radargram.*member).empty()) root.write(key, {radargram.traces}, radargram.*member);
    }
    std::string steps;
    for (std::string const& step : radargram.steps) steps.append(step).push_back('\n');
    root.set_text("steps", steps);
  });
}

}  // namespace undertow
