// What the commands that read radar files share.
#pragma once

#include "apps/cli/command.hpp"
#include "apps/cli/figure.hpp"
#include "imaging/echoes.hpp"
#include "storage/formats/radargram.hpp"

namespace undertow::cli {

struct RadarInput {
  std::filesystem::path file;
  std::string channel;

  /// The file and its channel, followed by `others`.
  std::vector<Option> options(std::vector<Option> const& others);

  /// Reads the file, and tells the user what is wrong with it.
  [[nodiscard]] Radargram read() const;

  /// Starts Kokkos for the work, and puts the file's name before any error from it.
  void work_on(Radargram const& radargram, std::function<void()> const& work) const;
};

Option channel_option(std::string& channel);

/// Options in the units of the command line.
struct AcquisitionInput {
  std::optional<double> spacing, separation, time_zero_ns;
  bool no_surface = false;

  std::vector<Option> options(std::vector<Option> others);
  [[nodiscard]] imaging::Acquisition acquisition() const;
};

std::optional<double> scaled(std::optional<double> value, double unit);

/// Writes the file, and tells the user what its format cannot hold.
void save_radargram(std::filesystem::path const& file, Radargram const& radargram);

/// Refuses a name that is not a PNG file's, cannot be written, or is one of the radargram's own files.
void require_picture_output(std::filesystem::path const& file, Radargram const& radargram);

/// Against position if the traces are evenly spaced, and else against their numbers. The colours span `fraction` of
/// the samples.
Figure radargram_figure(Radargram radargram, double fraction = 0.98);

}  // namespace undertow::cli
