// Profiles with known answers: drawn from formulas, or simulated.
#pragma once

#include <functional>

#include "storage/formats/radargram.hpp"

namespace undertow::test {

double ricker(double time, double frequency);

/// Traces `spacing` apart from position 0, whose samples are value(position, time).
Radargram draw_profile(std::size_t traces, double spacing, std::size_t samples, double dt,
                       std::function<double(double, double)> const& value);

/// Runs a gprMax model, and reads its output as a user's file is read.
Radargram simulate_profile(std::string const& model, int traces);

struct Buried {
  double position, time, velocity;  ///< of its top; the velocity is the root mean square of the ground above
};

struct SeededScan {
  Radargram radargram;
  double period, wavelength;
  std::vector<Buried> targets;
};

/// A simulated profile at 400 to 900 MHz, over lossy ground of permittivity 4 to 12 with a top layer and a dipping
/// base. It has one to four cylinders of metal, air or wet soil, 1.5 to 3.8 wavelengths deep. Its noise, in the band
/// of the pulse, is 5 to 25 % of the weakest target's echo.
SeededScan seeded_scan(std::uint64_t seed);

}  // namespace undertow::test
