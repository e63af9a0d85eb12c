// The migrations. Each fills the values of a section that has a column for every trace of the profile, and rows
// of half the distance that a wave goes in one of its samples.
#pragma once

#include "imaging/migration.hpp"

namespace undertow::imaging {

/// Migration resamples traces so finely that they can be interpolated along straight lines.
inline constexpr int migration_samples_in_period = 24;

void migrate_stolt(Radargram const& profile, MigrationSettings const& settings, Section& section);
void migrate_kirchhoff(Radargram profile, MigrationSettings const& settings, Section& section);
void migrate_reverse_time(Radargram profile, MigrationSettings const& settings, Section& section);

/// The value at a fractional index; zero outside.
template <class T>
T interpolate(std::span<T const> samples, float place) {
  if (!(place >= 0 && place < static_cast<float>(samples.size() - 1))) return {};
  auto const before = static_cast<std::size_t>(static_cast<int>(place));
  return samples[before] + (samples[before + 1] - samples[before]) * (place - static_cast<float>(before));
}

}  // namespace undertow::imaging
