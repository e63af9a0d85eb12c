#include "apps/cli/radar_input.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/runtime.hpp"
#include "imaging/signal.hpp"
#include "storage/formats/files.hpp"

namespace undertow::cli {

Option channel_option(std::string& channel) {
  return {"--channel", &channel, "The channel to read, as `undertow info` lists them: 2, say, or rx1/Ez"};
}

std::vector<Option> RadarInput::options(std::vector<Option> const& others) {
  std::vector<Option> all{{"file", &file, "A radar file: DZT, RD3, RD7, DT1, SEG-Y or HDF5"}, channel_option(channel)};
  all.insert(all.end(), others.begin(), others.end());
  return all;
}

Radargram RadarInput::read() const {
  Radargram radargram = read_radargram(file, channel);
  for (std::string const& warning : radargram.warnings) warn(file.string() + ": " + warning);
  return radargram;
}

void RadarInput::work_on(Radargram const& radargram, std::function<void()> const& work) const {
  // A small file takes a fraction of a second on one thread, and on a busy machine far longer on several.
  Runtime const runtime(radargram.values.size() < 1 << 18 ? 1 : 0);
  try {
    work();
  } catch (Error const& error) {
    fail(file.string(), ": ", error.what());
  }
}

std::vector<Option> AcquisitionInput::options(std::vector<Option> others) {
  others.insert(
      others.end(),
      {{"--spacing", &spacing, "Metres between traces, in place of the file's positions"},
       {"--separation", &separation, "Metres between the antennas; by default the file's, or 0"},
       {"--time-zero-at", &time_zero_ns, "When the pulse's peak leaves, in ns; by default from the direct wave"},
       {"--no-surface", &no_surface,
        "Use plain rays, without the phase that antennas on the ground give to steep ones"}});
  return others;
}

imaging::Acquisition AcquisitionInput::acquisition() const {
  return {spacing, separation, scaled(time_zero_ns, 1e-9), !no_surface};
}

std::optional<double> scaled(std::optional<double> value, double unit) {
  return value ? std::optional(*value * unit) : std::nullopt;
}

void save_radargram(std::filesystem::path const& file, Radargram const& radargram) {
  for (std::string const& warning : write_radargram(file, radargram)) warn(file.string() + ": " + warning);
}

void require_picture_output(std::filesystem::path const& file, Radargram const& radargram) {
  require_picture_name(file);
  require_outputs({&file, 1}, radargram.files);
}

Figure radargram_figure(Radargram radargram, double fraction) {
  radargram.clear_markers();
  bool const is_signed = std::ranges::find(radargram.steps, "envelope") == radargram.steps.end();
  if (is_signed) {
    // An instrument's constant offset would shift the whole picture off the middle of its colours.
    std::vector<float> common = imaging::median_trace(radargram).values;
    float const offset = imaging::median(common);
    for (float& value : radargram.values) value -= offset;
  }

  Figure figure;
  figure.title = radargram.channels.size() > 1 ? radargram.title + ", channel " + radargram.channel : radargram.title;
  figure.x = sampled_axis("Trace", 0, 1, radargram.traces);
  if (radargram.spacing()) {
    double const step =
        (radargram.positions.back() - radargram.positions[0]) / static_cast<double>(radargram.traces - 1);
    figure.x = sampled_axis("Position (m)", radargram.positions[0], step, radargram.traces);
  }
  figure.y = sampled_axis("Time (ns)", 0, radargram.dt * 1e9, radargram.samples);
  std::array<double, 2> const range = symmetric_range(radargram.values, fraction);
  figure.image.columns = radargram.traces;
  figure.image.rows = radargram.samples;
  figure.image.palette = is_signed ? Palette::grey : Palette::sequential;
  figure.image.label = is_signed ? "Amplitude" : "Envelope";
  figure.image.range = {is_signed ? range[0] : 0, range[1]};
  figure.image.values = std::move(radargram.values);
  return figure;
}

}  // namespace undertow::cli
