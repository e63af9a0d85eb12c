// The filters of a perfectly matched layer, from its physical parameters.
#pragma once

#include <optional>

#include "core/grid.hpp"

namespace undertow {

/// A parameter of the layer as a power of the depth into it.
struct Grading {
  int power = 0;
  bool reverse = false;
  double min = 0;
  std::optional<double> max;

  bool operator==(Grading const&) const = default;
};

/// The stretch kappa + sigma / (alpha + i w eps0).
struct StretchProfile {
  Grading alpha;
  Grading kappa{0, false, 1, {}};
  Grading sigma{4, false, 0, {}};  ///< without a max, the best for the ground

  bool operator==(StretchProfile const&) const = default;
};

struct LayerProfile : StretchProfile {
  std::optional<StretchProfile> second{};
  bool multipole = false;  ///< the two stretches are added (Giannopoulos, 2018), and not multiplied

  bool operator==(LayerProfile const&) const = default;
};

/// The filter that divides a derivative by kappa + sigma / (alpha + i w eps0), with the trapezoidal rule in time.
Absorber stretch_filter(double alpha, double kappa, double sigma, double time_step);

/// For sources whose main frequencies span this range.
LayerProfile tuned_profile(std::array<double, 2> const& frequencies, double spacing, double refractive_index);

/// Makes the outer `cells` at one end of an axis absorb.
void add_layer(Axis& axis, bool high, int cells, LayerProfile profile, double refractive_index, double time_step);

}  // namespace undertow
