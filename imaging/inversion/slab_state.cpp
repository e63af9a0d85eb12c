#include "imaging/inversion/slab_state.hpp"

#include <fmt/core.h>

namespace undertow::imaging {

namespace fs = std::filesystem;

std::vector<fs::path> state_files(fs::path const& name, Ranks const& slabs) {
  if (slabs.size() == 1 || name.empty()) return {name};
  auto const file = [&](char turn) { return fs::path(name) += fmt::format(".{}{}", slabs.rank(), turn); };
  return {file('a'), file('b')};
}

SlabState::SlabState(fs::path const& name, std::string fingerprint, Setting const& setting)
    : setting_(setting), names_(state_files(name, setting.slabs)) {
  if (setting.slabs.size() > 1)
    fingerprint += fmt::format(" slab {} of {}", setting.slabs.rank(), setting.slabs.size());
  for (fs::path const& file : names_) files_.emplace_back(file, fingerprint);
}

std::optional<InversionState> SlabState::load() const {
  std::vector<std::optional<InversionState>> states;
  std::size_t latest = 0;
  for (StateFile const& file : files_) {
    auto const& state = states.emplace_back(file.load());
    if (state) latest = std::max(latest, state->misfits.size());
  }
  auto const common = static_cast<std::size_t>(setting_.slabs.least(static_cast<double>(latest)));
  require(setting_.ranks.from_first(static_cast<double>(common)) == static_cast<double>(common), names_[0].string(),
          ": is not the same for all ranks; the output must be in a folder that they share");
  // What is ahead would later be taken for this run's, which may round otherwise.
  setting_.ranks.wait_for_all();
  for (std::size_t n = 0; n < states.size() && setting_.ranks.is_first(); ++n) {
    if (auto const& state = states[n]; state && state->misfits.size() > common) fs::remove(names_[n]);
  }
  if (common == 0) return std::nullopt;
  std::optional<InversionState>& state = states[common % states.size()];
  require(state && state->misfits.size() == common, names_[common % names_.size()].string(),
          ": does not go with the files of the other slabs; delete them all to begin anew");
  return std::move(state);
}

void SlabState::save(InversionState const& state) {
  if (!setting_.ranks.is_first()) return;
  // A file would cost the iterations of a small job a tenth of their time. Slabs must all write the same ones.
  auto const now = std::chrono::steady_clock::now();
  if (files_.size() == 1 && now < next_save_) return;
  next_save_ = now + std::chrono::milliseconds(250);
  wait();
  setting_.slabs.wait_for_all();
  files_[state.misfits.size() % files_.size()].save(state);
}

void SlabState::wait() {
  for (StateFile& file : files_) file.wait();
}

}  // namespace undertow::imaging
