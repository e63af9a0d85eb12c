// The usual steps of radar processing. Each changes a radargram in place and adds a line to its `steps`.
// Times are in seconds, frequencies in hertz and distances in metres.
#pragma once

#include "storage/formats/radargram.hpp"

namespace undertow::imaging {

/// Drops the samples before `time`, to the nearest whole one. The rest of the shift stays in `time_zero`.
void set_time_zero(Radargram& radargram, double time);

/// Subtracts a running mean from each trace.
void dewow(Radargram& radargram, double window);

/// Zero-phase, flat from `low` to `high`, and silent an octave beyond them.
void band_pass(Radargram& radargram, double low, double high);

/// Subtracts the mean of the `window` nearest traces, or of all.
void remove_background(Radargram& radargram, std::optional<std::size_t> window = {});

/// Multiplies by (t / 1 ns)^power 10^(rate t / 20), with t counted from time zero and `rate` in dB/s.
void apply_gain(Radargram& radargram, double power, double rate);

/// Divides by the root mean square within a running window.
void automatic_gain(Radargram& radargram, double window);

/// Band-limited interpolation, which first removes what the new interval cannot hold.
void resample_time(Radargram& radargram, double dt);

/// Puts traces evenly from the first position towards the last: by interpolation, or by averaging where it thins them.
void resample_distance(Radargram& radargram, double spacing);

void take_envelope(Radargram& radargram);

/// What `undertow process` does, in the order of the members.
struct Recipe {
  bool dewow = false;
  std::optional<double> dewow_window{};  ///< by default two periods of the pulse
  bool zero_at_pulse = false;
  std::optional<double> time_zero{};
  std::optional<std::pair<double, double>> band{};
  std::optional<double> spacing{};
  bool background = false;
  std::optional<std::size_t> background_window{};
  double gain_power = 0, gain_rate = 0;
  std::optional<double> agc_window{};
  bool envelope = false;
  std::optional<double> dt{};
};

/// Also notes `pulse_time` before any step that would spoil the direct wave, from which it is picked.
void process(Radargram& radargram, Recipe const& recipe);

}  // namespace undertow::imaging
