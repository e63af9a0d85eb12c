// Pictures with labelled axes: radargrams, models and curves.
#pragma once

#include <array>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "apps/cli/palette.hpp"

namespace undertow::cli {

struct FigureAxis {
  std::string label;  ///< with its unit, such as "Time (ns)"
  double from = 0;    ///< the value at the left edge, or at the top
  double to = 1;      ///< the value at the right edge, or at the bottom
};

/// The axis along which `count` samples, `step` apart, have their centres from `first` on.
FigureAxis sampled_axis(std::string label, double first, double step, std::size_t count);

struct Image {
  std::size_t columns = 0, rows = 0;
  std::vector<float> values;  ///< column by column, which is trace by trace, each from the top
  Palette palette = Palette::grey;
  std::string label;                           ///< of the colour bar, with its unit
  std::optional<std::array<double, 2>> range;  ///< the ends of the colour bar; by default the extremes
  std::vector<std::string> categories;
};

struct Overlay {
  enum class Style { line, dots };
  Style style = Style::line;
  std::vector<std::array<double, 2>> points;  ///< (x, y) in the units of the axes
  Colour colour = {0.85, 0.15, 0.1};
  std::string label = {};  ///< for the legend; overlays with the same label share an entry
};

struct Figure {
  std::string title;
  FigureAxis x, y;
  Image image;  ///< fills the axes; it may be empty
  std::vector<Overlay> overlays;
  bool to_scale = false;  ///< whether a unit is as long on one axis as on the other
};

/// The range about zero that holds this fraction of the values, so that a strong arrival does not hide the rest.
std::array<double, 2> symmetric_range(std::vector<float> const& values, double fraction);

/// Lets a command refuse a name that is not a PNG file's before it does its work.
void require_picture_name(std::filesystem::path const& file);

void write_png(std::filesystem::path const& path, Figure figure);

/// Several in one picture, row by row.
void write_png(std::filesystem::path const& path, std::vector<Figure> const& figures, std::size_t columns);

}  // namespace undertow::cli
