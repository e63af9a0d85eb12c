// A common-offset profile made ready for a search, and the curve that a small target draws on it.
#pragma once

#include <complex>
#include <functional>

#include "storage/formats/radargram.hpp"

namespace undertow::imaging {

/// What is known of a survey beyond its file, or better than it. In SI units.
struct Acquisition {
  std::optional<double> spacing{};
  std::optional<double> separation{};
  std::optional<double> pulse_time{};
  bool ground_coupled = true;  ///< whether the antennas lie on the surface, which turns the phase of steep rays
};

/// The profile with the acquisition's settings in place, its pulse time picked, and its traces evenly spaced.
Radargram regular_profile(Radargram radargram, Acquisition const& acquisition);

/// By how much a pulse time that was picked without a velocity is late. Between close antennas the wave through the
/// ground merges with the one through the air, and their common peak lies about midway.
double ground_wave_lag(Acquisition const& acquisition, double separation, double frequency, double velocity);

/// Analytic traces in the band of the pulse, without the arrivals that all of them share.
struct Echoes {
  static constexpr int samples_in_period = 12;

  int traces = 0, samples = 0;
  double dt = 0, spacing = 0, period = 0;
  double start = 0;  ///< the time of the first sample, counted from the pulse's departure
  double separation = 0;
  bool ground_coupled = true;
  std::vector<std::complex<float>> values;  ///< trace by trace
  float noise = 0;                          ///< the typical magnitude where there is no echo
  std::optional<double> pulse_rise;         ///< the rise time of the direct wave, if the traces hold it

  [[nodiscard]] double end() const { return start + (samples - 1) * dt; }
  /// Between the samples, from `start` to end().
  [[nodiscard]] std::complex<float> at(int trace, double time) const;
};

/// How long an envelope takes from a quarter of its height to its peak near `time`. Nothing if there is no such peak,
/// or if it does not stand clear of what comes before it.
std::optional<double> rise_time(std::function<double(double)> const& envelope, double time, double period);

/// `profile` is a regular one. Traces closer than waves of the `slowest` velocity need are averaged.
Echoes extract_echoes(Radargram profile, double frequency, double slowest, bool ground_coupled);

/// A point below the line, in ground of one velocity.
struct Diffractor {
  double x;  ///< from the first trace
  double depth, velocity;
  double ringing = 0;  ///< the time by which the target itself holds up the peak of its echo
};

/// A diffractor's echo on one trace.
struct Arrival {
  int trace;
  double time;
  double phase;      ///< by which the surface turns it
  double amplitude;  ///< roughly, as a fraction of that at the apex
};

/// Of the rays alone; an arrival comes later by the ringing.
double travel_time(Echoes const& echoes, Diffractor const& point, double x);
Arrival arrival(Echoes const& echoes, Diffractor const& point, int trace);

/// Within the band of the pulse, a turn of phase is much like an earlier arrival: this one.
double crest_time(Echoes const& echoes, Arrival const& echo);

/// The diffractor whose apex is at that time, if it lies below the ground.
std::optional<Diffractor> diffractor_at(Echoes const& echoes, double x, double time, double velocity);

/// How far to each side of the apex a curve is followed.
double aperture(Echoes const& echoes, Diffractor const& point);

}  // namespace undertow::imaging
