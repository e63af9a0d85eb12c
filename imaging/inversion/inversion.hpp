// Full-waveform inversion of a job. docs/inversion.md describes the steps.
#pragma once

#include <filesystem>

#include "imaging/inversion/observations.hpp"

namespace undertow::imaging {

struct InversionOptions {
  Device device = Device::cpu;

  /// Where the state is kept after each iteration. If the file is there, the work goes on from it. The caller removes
  /// it once the result is safe.
  std::filesystem::path state_file{};

  // What any of these throws ends the inversion.
  std::function<void(std::string const&)> say{};   ///< hears a line on each step
  std::function<void(std::string const&)> warn{};  ///< hears what is wrong with the data's file
  std::function<void(double)> progress{};          ///< hears the share that is done, several times a second
};

/// How well a model and its wavelets explain the traces, as the last stage sees them.
struct Fit {
  std::vector<double> wavelets;      ///< [source][step], as dipole moments
  std::vector<float> traces;         ///< [trace][step], after the mute and the band
  std::vector<double> correlations;  ///< of each with the observed one
  double misfit = 0;                 ///< of the traces that were fitted
};

struct InversionResult {
  Earth start, earth;
  std::vector<double> image;  ///< of the linear optimiser: the change of the permittivity, whatever its bounds
  std::vector<double> misfits;
  std::vector<int> stages;
  Observations observations;  ///< after the last stage's mute and band
  Fit before, after;

  /// Over the traces that were held out, or over the others. Nothing if there are none.
  [[nodiscard]] std::optional<double> mean_correlation(Fit const& fit, bool held_out) const;
};

/// The model's scene has the plan, and is the start. Needs a running Runtime. The ranks share the shots, and all
/// get the result. All of them read the state's file, and the first writes it. Where the model is in slabs, `ranks` are
/// those that have the same slab, and the result has its own cells.
InversionResult invert(scene::Model const& model, InversionOptions const& options, Ranks const& ranks = Ranks::alone());

/// Arrays of cells as [x][y][z] without a flat axis, which is how a job reads them. All slabs call it, and the first
/// writes.
void write_inversion(std::filesystem::path const& file, scene::Model const& model, InversionResult const& result);

}  // namespace undertow::imaging
