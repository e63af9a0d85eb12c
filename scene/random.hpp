// Random numbers that are the same with every compiler and any number of threads, as the standard distributions
// are not. The generator is SplitMix64 (Steele, Lea and Flood, 2014).
#pragma once

#include <cmath>
#include <complex>
#include <cstdint>
#include <numbers>

namespace undertow::scene {

class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  /// An independent generator for each label. This one does not advance.
  [[nodiscard]] Random branch(std::uint64_t label) const {
    return Random(Random(Random(state_).next() + label).next());
  }

  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
  }

  /// From `low` up to, but not including, `high`.
  double uniform(double low = 0, double high = 1) {
    return low + (high - low) * (static_cast<double>(next() >> 11) * 0x1p-53);
  }

  /// Two independent standard normal numbers.
  std::complex<double> normal_pair() {
    double const radius = std::sqrt(-2 * std::log(1 - uniform()));
    return std::polar(radius, uniform(0, 2 * std::numbers::pi));
  }

 private:
  std::uint64_t state_;
};

}  // namespace undertow::scene
