#include "imaging/migration.hpp"

#include <algorithm>
#include <cmath>

#include "core/constants.hpp"
#include "core/error.hpp"
#include "imaging/migration_methods.hpp"
#include "imaging/processing.hpp"
#include "imaging/signal.hpp"
#include "storage/formats/array.hpp"

namespace undertow::imaging {
namespace {

/// Reaches as deep as the last sample does below the lowest antenna.
Section empty_section(Radargram const& profile, double velocity) {
  Section section;
  section.positions = profile.positions;
  section.surface.resize(profile.traces);
  if (!profile.elevations.empty()) section.datum = std::ranges::max(profile.elevations);
  std::ranges::transform(profile.elevations, section.surface.begin(), [&](double z) { return section.datum - z; });
  section.velocity = velocity;
  section.dz = velocity * profile.dt / 2;
  section.pulse_time = profile.pulse_time.value_or(0);
  double const recorded = static_cast<double>(profile.samples) - section.pulse_time / profile.dt;
  double const rows = std::max(1.0, recorded) + std::ranges::max(section.surface) / section.dz;
  require_room(static_cast<double>(profile.traces), rows);
  section.rows = static_cast<std::size_t>(rows);
  section.values.resize(profile.traces * section.rows);
  return section;
}

/// The mean trace would hold a share of every apex, and leave a stripe at each target's depth.
void subtract_median_trace(Radargram& profile) {
  std::vector<float> const common = median_trace(profile).values;
  for (std::size_t n = 0; n < profile.traces; ++n) {
    std::ranges::transform(profile.trace(n), common, profile.trace(n).begin(), std::minus());
  }
}

}  // namespace

Section migrate(Radargram const& radargram, MigrationSettings settings) {
  require(!settings.model || settings.method == Migration::reverse_time, "only reverse-time migration takes a model");
  Radargram profile = regular_profile(radargram, settings.acquisition);
  if (settings.model) settings.velocity = settle_model(*settings.model, profile);
  require(settings.velocity >= 0.01e9 && settings.velocity <= 1.01 * light_speed, "the velocity is ",
          settings.velocity / 1e9, " m/ns, and must lie between 0.01 and 0.3");
  double const frequency = dominant_frequency(profile);
  profile.pulse_time = pulse_time(profile) - ground_wave_lag(settings.acquisition, profile.separation.value_or(0),
                                                             frequency, settings.velocity);
  if (settings.remove_background) subtract_median_trace(profile);
  band_pass(profile, frequency / 4, 3 * frequency);
  resample_time(profile, 1 / (migration_samples_in_period * frequency));

  Section section =
      empty_section(profile, settings.model ? mean_velocity(*settings.model, profile) : settings.velocity);
  if (settings.method == Migration::stolt) {
    migrate_stolt(profile, settings, section);
  } else if (settings.method == Migration::reverse_time) {
    migrate_reverse_time(std::move(profile), settings, section);
  } else {
    migrate_kirchhoff(std::move(profile), settings, section);
  }
  require(all_finite(section.values), "the section overflows; scale the traces down");
  for (std::size_t column = 0; column < section.surface.size(); ++column) {
    auto const air = static_cast<std::size_t>(std::ceil(section.surface[column] / section.dz));
    std::fill_n(&section.values[column * section.rows], std::min(air, section.rows), 0.0F);
  }
  return section;
}

}  // namespace undertow::imaging
