// How far an inversion has come: all that is needed to go on from there to the same result.
#pragma once

#include <filesystem>
#include <future>

#include "imaging/inversion/optimisers.hpp"
#include "imaging/inversion/setting.hpp"

namespace undertow::imaging {

struct InversionState {
  Earth start;
  std::vector<double> wavelets;
  std::vector<double> factors;  ///< from the illumination, for the present stage
  Search search;
  std::vector<double> misfits;  ///< at the beginning of each stage, and after each iteration
  std::vector<int> stages;      ///< of each of those, from 0
};

/// Keeps the latest state in a file, which a thread replaces while the work goes on. Meanwhile nothing else may use
/// HDF5. Without a name, it keeps nothing.
class StateFile {
 public:
  /// The fingerprint tells one job and its inputs from another.
  StateFile(std::filesystem::path file, std::string fingerprint);

  /// Nothing if there is no file. Refuses that of another job.
  [[nodiscard]] std::optional<InversionState> load() const;

  void save(InversionState const& state);

  /// Throws what the last save met.
  void wait();

 private:
  std::filesystem::path file_;
  std::string fingerprint_;
  InversionState copy_;  ///< what the thread writes; its room is used again
  std::future<void> saving_;
};

}  // namespace undertow::imaging
