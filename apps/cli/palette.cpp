#include "apps/cli/palette.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace undertow::cli {
namespace {

Colour blend(std::span<Colour const> stops, double fraction) {
  double const position = std::clamp(fraction, 0., 1.) * static_cast<double>(stops.size() - 1);
  std::size_t const stop = std::min(static_cast<std::size_t>(position), stops.size() - 2);
  Colour colour{};
  for (int c = 0; c < 3; ++c) colour[c] = std::lerp(stops[stop][c], stops[stop + 1][c], position - double(stop));
  return colour;
}

}  // namespace

Colour shade(Palette palette, double fraction) {
  static constexpr Colour grey[] = {black, white};
  static constexpr Colour diverging[] = {{.02, .19, .45}, {.3, .58, .8}, white, {.86, .4, .3}, {.5, 0, .1}};
  static constexpr Colour sequential[] = {{.2, .05, .35}, {.2, .35, .55}, {.13, .58, .55}, {.4, .8, .35}, {1, .9, .15}};
  if (palette == Palette::grey) return blend(grey, fraction);
  return palette == Palette::diverging ? blend(diverging, fraction) : blend(sequential, fraction);
}

Colour category_colour(std::size_t index) {
  static constexpr Colour colours[] = {{.9, .95, 1},   {.85, .72, .5}, {.45, .45, .5}, {.35, .6, .8},
                                       {.55, .7, .35}, {.6, .4, .25},  {.75, .55, .8}, {.95, .85, .3},
                                       {.2, .5, .45},  {.95, .6, .5},  {.15, .15, .2}, {.7, .7, .7}};
  return colours[index % std::size(colours)];
}

}  // namespace undertow::cli
