// The state of an inversion whose grid may be in slabs. Each slab has files of its own, and a kill can come while
// only some have written. So they write two in turn, of which one always has an iteration that all have reached.
#pragma once

#include <chrono>
#include <deque>

#include "imaging/inversion/state.hpp"

namespace undertow::imaging {

/// Those of this rank's slab. A whole grid has just the one that is named.
std::vector<std::filesystem::path> state_files(std::filesystem::path const& name, Ranks const& slabs);

/// As StateFile. All ranks load, and those that share the shots with none before them save.
class SlabState {
 public:
  SlabState(std::filesystem::path const& name, std::string fingerprint, Setting const& setting);

  [[nodiscard]] std::optional<InversionState> load() const;
  void save(InversionState const& state);
  void wait();

 private:
  Setting const& setting_;
  std::vector<std::filesystem::path> names_;
  std::deque<StateFile> files_;
  std::chrono::steady_clock::time_point next_save_;
};

}  // namespace undertow::imaging
