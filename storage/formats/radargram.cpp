#include "storage/formats/radargram.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "storage/formats/files.hpp"
#include "storage/formats/hdf5.hpp"
#include "storage/formats/radar_formats.hpp"
#include "storage/formats/trace_file.hpp"
#include "storage/formats/words.hpp"

namespace undertow {
namespace {

namespace fs = std::filesystem;

bool is_segy(fs::path const& file) { return has_extension(file, ".sgy") || has_extension(file, ".segy"); }
bool is_named_hdf5(fs::path const& file) { return has_extension(file, ".h5") || has_extension(file, ".hdf5"); }

Radargram read_by_extension(fs::path const& file, std::string const& channel) {
  require(fs::exists(file), file.string(), ": does not exist");
  if (has_extension(file, ".dzt")) return read_dzt(file, channel);
  if (has_extension(file, ".rd3") || has_extension(file, ".rd7")) return read_mala(file);
  if (has_extension(file, ".dt1")) return read_dt1(file);
  if (is_segy(file)) return read_segy(file);
  if (is_named_hdf5(file) || hdf5::is_hdf5(file)) return read_hdf5_radargram(file, channel);
  fail(file.string(), ": is not a radar file; those end in .dzt, .rd3, .rd7, .dt1, .sgy, .segy or .h5");
}

void check(Radargram& radargram, std::string const& file) {
  require(radargram.traces > 0 && radargram.samples > 0, file, ": holds no samples");
  require(radargram.dt >= 1e-16 && radargram.dt <= 1, file, ": its sample interval, ", radargram.dt,
          " s, is impossible");
  require(all_finite(radargram.values), file, ": holds samples that are not finite numbers");
  for (auto* const list : {&radargram.positions, &radargram.elevations}) {
    if (list->empty() || (list->size() == radargram.traces && all_finite(*list))) continue;
    radargram.warnings.emplace_back("its coordinates are not one finite number for each trace, and are ignored");
    list->clear();
  }
  // Instruments write zero for what they do not know.
  for (auto* const setting : {&radargram.frequency, &radargram.separation, &radargram.permittivity}) {
    if (*setting && !(**setting > 0 && std::isfinite(**setting))) setting->reset();
  }
  double const window = radargram.dt * static_cast<double>(radargram.samples);
  for (auto* const time : {&radargram.time_zero, &radargram.pulse_time}) {
    if (!*time || std::abs(**time) <= window) continue;
    radargram.warnings.emplace_back("its time zero lies outside the traces, and is ignored");
    time->reset();
  }
  if (radargram.marker_samples >= radargram.samples) radargram.marker_samples = 0;
}

}  // namespace

std::optional<double> Radargram::spacing() const {
  if (positions.size() < 2) return std::nullopt;
  double const step = (positions.back() - positions.front()) / static_cast<double>(positions.size() - 1);
  for (std::size_t n = 0; n < positions.size(); ++n) {
    if (!(std::abs(positions[n] - positions[0] - step * n) < std::abs(step) / 2)) return std::nullopt;
  }
  return std::abs(step);
}

void Radargram::clear_markers() {
  for (std::size_t n = 0; n < traces; ++n) std::fill_n(trace(n).begin(), marker_samples, trace(n)[marker_samples]);
  marker_samples = 0;
}

Radargram read_radargram(fs::path const& file, std::string const& channel) {
  Radargram radargram = read_by_extension(file, channel);
  if (radargram.channels.empty()) {
    radargram.channels = {"1"};
    radargram.channel = radargram.channels[find_channel(file, radargram.channels, channel)];
  }
  check(radargram, file.string());
  radargram.files.push_back(file);
  radargram.title = valid_utf8(radargram.title.empty() ? file.filename().string() : radargram.title);
  radargram.antenna = valid_utf8(radargram.antenna);
  return radargram;
}

void require_radargram_output(fs::path const& file, Radargram const& radargram) {
  require(is_segy(file) || is_named_hdf5(file), file.string(),
          ": the name of a radar file to write ends in .h5 or .sgy");
  require_outputs({&file, 1}, radargram.files);
}

std::vector<std::string> write_radargram(fs::path const& file, Radargram const& radargram) {
  require_radargram_output(file, radargram);
  require(all_finite(radargram.values), file.string(), ": is not written, since some samples are not finite numbers");
  if (is_segy(file)) return write_segy(file, radargram);
  write_hdf5_radargram(file, radargram);
  return {};
}

}  // namespace undertow
