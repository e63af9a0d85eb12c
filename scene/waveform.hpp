#pragma once

#include <algorithm>
#include <filesystem>
#include <memory>
#include <vector>

#include "scene/description.hpp"
#include "scene/wavelet_table.hpp"

namespace undertow::scene {

enum class WaveType {
  gaussian,
  gaussiandot,
  gaussianprime,
  gaussiandotnorm,
  gaussiandoubleprime,
  gaussiandotdot,
  gaussiandotdotnorm,
  ricker,
  sine,
  contsine,
  impulse,
  file
};
constexpr auto spellings(WaveType) {
  return words("gaussian", "gaussiandot", "gaussianprime", "gaussiandotnorm", "gaussiandoubleprime", "gaussiandotdot",
               "gaussiandotdotnorm", "ricker", "sine", "contsine", "impulse", "file");
}

enum class Interpolation { linear, nearest, previous, next, cubic };
constexpr auto spellings(Interpolation) { return words("linear", "nearest", "previous", "next", "cubic"); }

struct Waveform : Located {
  std::string name;
  WaveType type = WaveType::ricker;
  double amplitude = 1;
  std::optional<double> frequency;
  std::filesystem::path file;  ///< a table with a column of this waveform's name
  Interpolation interpolation = Interpolation::linear;
  std::shared_ptr<WaveletTable const> table;  ///< that file, once it has been read
};

/// Reads each file once, however many of its columns are used.
void read_tables(std::vector<Waveform>& waveforms);

/// Where a signal has its energy, in Hz.
struct Band {
  double dominant = 0;
  double highest = 0;  ///< where the spectrum has fallen by 40 dB

  /// A Gaussian's spectrum peaks at 0, where nothing radiates.
  [[nodiscard]] double radiated() const { return std::max(dominant, highest / 4); }
};

/// A waveform as a function of time.
class Signal {
 public:
  /// The time step spaces the rows of a table without times, and is the width of an impulse.
  Signal(Waveform waveform, double time_step);

  /// Zero before time 0, and outside the range of a table.
  double operator()(double time) const;

  /// None for an impulse and for silence. A table is judged by its first `samples` time steps.
  [[nodiscard]] std::optional<Band> band(int samples) const;

 private:
  [[nodiscard]] double shape(double time) const;
  [[nodiscard]] double interpolate(double time) const;
  [[nodiscard]] std::optional<Band> measure_band(int samples) const;

  Waveform waveform_;
  double time_step_;
  std::vector<double> times_, values_;
};

}  // namespace undertow::scene
