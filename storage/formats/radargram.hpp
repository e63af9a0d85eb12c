// Radar traces from an instrument or a simulation, in SI units, and the files that hold them.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace undertow {

struct Radargram {
  std::size_t traces = 0, samples = 0;
  double dt = 0;
  std::vector<float> values;  ///< trace by trace, with zero for no signal
  /// Leading samples of each trace that hold the instrument's counters and marks.
  std::size_t marker_samples = 0;

  std::vector<double> positions;   ///< along the line, midway between the antennas; empty if unknown
  std::vector<double> elevations;  ///< empty if unknown

  std::optional<double> time_zero;     ///< as the instrument or the user set it, counted from the first sample
  std::optional<double> pulse_time;    ///< when the pulse's peak leaves the transmitter, if processing has picked it
  std::optional<double> frequency;     ///< the antenna's nominal one
  std::optional<double> separation;    ///< of the antennas
  std::optional<double> permittivity;  ///< of the ground, as the operator set it

  std::string format, title, antenna;
  std::string channel;                       ///< the one that was read
  std::vector<std::string> channels;         ///< all that the file has
  std::vector<std::string> steps;            ///< the processing so far
  std::vector<std::string> warnings;         ///< what is wrong with the file
  std::vector<std::filesystem::path> files;  ///< that were read

  [[nodiscard]] std::span<float> trace(std::size_t n) { return {values.data() + n * samples, samples}; }
  [[nodiscard]] std::span<float const> trace(std::size_t n) const { return {values.data() + n * samples, samples}; }

  /// The distance between traces, if each lies within half of it from its place on an even grid.
  [[nodiscard]] std::optional<double> spacing() const;

  /// Sets the marker samples to the first true one, for work that needs signal alone.
  void clear_markers();
};

/// Reads DZT, RD3, RD7, DT1, SEG-Y or HDF5, going by the extension in either case. An instrument's channels are named
/// 1, 2, ..., and a simulation's as in rx1/Ez. The default is the first, or the first receiver's strongest field.
Radargram read_radargram(std::filesystem::path const& file, std::string const& channel = {});

/// Refuses an output that has no known extension, cannot be written, or is one of the radargram's own files.
void require_radargram_output(std::filesystem::path const& file, Radargram const& radargram);

/// Writes HDF5 or SEG-Y, going by the extension. Returns warnings of what the format cannot hold.
std::vector<std::string> write_radargram(std::filesystem::path const& file, Radargram const& radargram);

}  // namespace undertow
