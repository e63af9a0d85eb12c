#pragma once

#include <array>
#include <cstddef>

namespace undertow::cli {

using Colour = std::array<double, 3>;  ///< red, green and blue, from 0 to 1

enum class Palette {
  grey,        ///< black to white, with zero in the middle
  diverging,   ///< blue, white, red, with zero in the middle
  sequential,  ///< dark blue to yellow
  categories,  ///< values are indices into Image::categories
};

constexpr Colour black{0, 0, 0}, white{1, 1, 1};

/// The colour at a fraction of the way along a scale.
Colour shade(Palette palette, double fraction);

Colour category_colour(std::size_t index);

}  // namespace undertow::cli
