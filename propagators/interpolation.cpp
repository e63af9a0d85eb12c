#include "propagators/interpolation.hpp"

#include <cmath>
#include <numbers>

namespace undertow {

std::vector<SincTerm> windowed_sinc(double position) {
  constexpr int radius = 4;
  constexpr double kaiser = 6.31;
  if (std::abs(position - std::round(position)) < 1e-9) return {{static_cast<int>(std::lround(position)), 1}};
  std::vector<SincTerm> shares;
  int const below = static_cast<int>(std::floor(position));
  for (int index = below - radius + 1; index <= below + radius; ++index) {
    double const x = index - position;
    double const window =
        std::cyl_bessel_i(0., kaiser * std::sqrt(1 - x * x / (radius * radius))) / std::cyl_bessel_i(0., kaiser);
    shares.push_back({index, window * std::sin(std::numbers::pi * x) / (std::numbers::pi * x)});
  }
  return shares;
}

}  // namespace undertow
