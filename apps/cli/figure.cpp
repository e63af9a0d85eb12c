#include "apps/cli/figure.hpp"

#include <cairo.h>
#include <fmt/core.h>
#include <fontconfig/fontconfig.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <memory>
#include <numbers>
#include <set>

#include "apps/cli/picture_file.hpp"
#include "core/error.hpp"
#include "storage/formats/files.hpp"
#include "storage/formats/words.hpp"

namespace undertow::cli {
namespace {

using Range = std::array<double, 2>;

constexpr int widest_panel = 860, tallest_panel = 560;
constexpr int left_margin = 100, top_margin = 56, right_margin = 190, bottom_margin = 92;

Range colour_range(Image const& image) {
  if (image.range) return *image.range;
  if (image.palette != Palette::sequential) return symmetric_range(image.values, 1);
  Range range{std::numeric_limits<double>::max(), std::numeric_limits<double>::lowest()};
  for (double const value : image.values) {
    if (std::isfinite(value)) range = {std::min(range[0], value), std::max(range[1], value)};
  }
  return range[0] < range[1] ? range : Range{range[1] - 1, range[1] + 1};
}

/// Round values between the ends, about `wanted` of them.
std::vector<double> ticks(double from, double to, double wanted) {
  double const span = std::abs(to - from);
  if (!std::isnormal(span)) return {};
  double const rough = span / std::max(wanted, 2.);
  double const decade = std::pow(10, std::floor(std::log10(rough)));
  double const step = decade * (rough < 1.5 * decade ? 1 : rough < 3.5 * decade ? 2 : rough < 7.5 * decade ? 5 : 10);
  double const first = std::ceil(std::min(from, to) / step - 1e-9);
  std::vector<double> values;
  for (int n = 0; n < 50 && (first + n) * step <= std::max(from, to) + 1e-9 * step; ++n) {
    values.push_back((first + n) * step + 0.);  // the sum turns -0 into 0
  }
  return values;
}

/// The mean of the samples under pixel (x, y) of a panel; for categories, the first of them.
double sample(Image const& image, std::size_t x, std::size_t y, std::size_t width, std::size_t height) {
  auto const covered = [&](std::size_t pixel, std::size_t pixels, std::size_t samples) {
    std::size_t const begin = pixel * samples / pixels;
    std::size_t const end = image.palette == Palette::categories ? 0 : (pixel + 1) * samples / pixels;
    return std::array{begin, std::max(begin + 1, end)};
  };
  auto const columns = covered(x, width, image.columns);
  auto const rows = covered(y, height, image.rows);
  double sum = 0;
  for (std::size_t column = columns[0]; column < columns[1]; ++column) {
    for (std::size_t row = rows[0]; row < rows[1]; ++row) sum += image.values[column * image.rows + row];
  }
  return sum / static_cast<double>((columns[1] - columns[0]) * (rows[1] - rows[0]));
}

/// Left to itself, Fontconfig complains of missing settings, as on a cluster's nodes. Cairo then has a font of its own.
void load_fonts() {
  [[maybe_unused]] static bool const loaded = [] {
    FcConfig* const settings = FcConfigCreate();
    FcConfigParseAndLoad(settings, nullptr, FcFalse);
    return FcConfigSetCurrent(settings) == FcTrue;
  }();
}

struct Destroy {
  void operator()(cairo_surface_t* surface) const { cairo_surface_destroy(surface); }
  void operator()(cairo_t* context) const { cairo_destroy(context); }
};
using Surface = std::unique_ptr<cairo_surface_t, Destroy>;
using Context = std::unique_ptr<cairo_t, Destroy>;

class Canvas {
 public:
  explicit Canvas(Figure const& figure) : figure_(figure) {
    if (figure.to_scale) {
      double const aspect = std::abs((figure.x.to - figure.x.from) / (figure.y.to - figure.y.from));
      width_ = static_cast<int>(std::clamp<double>(tallest_panel * aspect, 40, widest_panel));
      height_ = static_cast<int>(std::clamp<double>(widest_panel / aspect, 40, tallest_panel));
    }
    surface_.reset(cairo_image_surface_create(CAIRO_FORMAT_RGB24, left_margin + widest_panel + right_margin,
                                              top_margin + std::max(height_, 200) + bottom_margin));
    context_.reset(cairo_create(surface_.get()));
    set_colour(white);
    cairo_paint(pen());
    load_fonts();
    cairo_select_font_face(pen(), "DejaVu Sans", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(pen(), 14);
    cairo_translate(pen(), left_margin, top_margin);
  }

  void draw_image() {
    Image const& image = figure_.image;
    if (image.values.empty()) return;
    require(image.values.size() == image.columns * image.rows, "a picture of ", image.columns, " by ", image.rows,
            " was given ", image.values.size(), " values");
    Range const range = colour_range(image);
    cairo_surface_flush(surface_.get());
    unsigned char* const pixels = cairo_image_surface_get_data(surface_.get());
    std::ptrdiff_t const stride = cairo_image_surface_get_stride(surface_.get());
    for (int x = 0; x < width_; ++x) {
      for (int y = 0; y < height_; ++y) {
        double const value = sample(image, x, y, width_, height_);
        double const fraction = (value - range[0]) / (range[1] - range[0]);
        if (!std::isfinite(fraction)) continue;
        Colour const colour = image.palette == Palette::categories ? category_colour(static_cast<std::size_t>(value))
                                                                   : shade(image.palette, fraction);
        std::uint32_t packed = 0;
        for (double const channel : colour) {
          packed = packed << 8 | static_cast<std::uint32_t>(std::lrint(255 * channel));
        }
        reinterpret_cast<std::uint32_t*>(pixels + (top_margin + y) * stride)[left_margin + x] = packed;
      }
    }
    cairo_surface_mark_dirty(surface_.get());
    if (image.palette != Palette::categories) draw_colour_bar(range);
  }

  void draw_overlays() {
    cairo_save(pen());
    cairo_rectangle(pen(), 0, 0, width_, height_);
    cairo_clip(pen());
    for (Overlay const& overlay : figure_.overlays) {
      std::vector<std::array<double, 2>> points;
      for (auto const& [x, y] : overlay.points) {
        if (std::isfinite(x + y)) points.push_back({column_of(x), row_of(y)});
      }
      if (overlay.style == Overlay::Style::dots) {
        // Many traces share an antenna.
        std::ranges::sort(points);
        points.erase(std::unique(points.begin(), points.end()), points.end());
      }
      draw_points(overlay, points);
    }
    cairo_restore(pen());
  }

  void draw_axes() {
    set_colour(black);
    cairo_set_line_width(pen(), 1);
    cairo_rectangle(pen(), -.5, -.5, width_ + 1, height_ + 1);
    cairo_stroke(pen());
    for (double const value : ticks(figure_.x.from, figure_.x.to, width_ / 100.)) {
      double const x = std::floor(column_of(value)) + .5;
      line(x, height_, x, height_ + 6);
      text(fmt::format("{:g}", value), x, height_ + 19, .5);
    }
    for (double const value : ticks(figure_.y.from, figure_.y.to, height_ / 75.)) {
      double const y = std::floor(row_of(value)) + .5;
      line(-6, y, 0, y);
      text(fmt::format("{:g}", value), -10, y, 1);
    }
    text(figure_.x.label, width_ / 2., height_ + 46, .5);
    upright_text(figure_.y.label, -80, height_ / 2.);
    cairo_set_font_size(pen(), 16);
    text(figure_.title, 0, -26, 0);
    cairo_set_font_size(pen(), 14);
  }

  /// Overlays are listed under the panel, and categories beside it.
  void draw_legend() {
    double x = 0;
    double y = height_ + 72;
    std::set<std::string> listed{""};
    for (Overlay const& overlay : figure_.overlays) {
      if (!listed.insert(overlay.label).second) continue;
      if (overlay.style == Overlay::Style::dots) draw_points(overlay, {{x + 9, y}});
      if (overlay.style == Overlay::Style::line) draw_points(overlay, {{x, y}, {x + 18, y}});
      text(overlay.label, x + 26, y, 0);
      x += text_width(overlay.label) + 52;
    }
    x = width_ + 20;
    y = 8;
    for (std::size_t index = 0; index < figure_.image.categories.size(); ++index, y += 22) {
      set_colour(category_colour(index));
      cairo_rectangle(pen(), x, y - 8, 18, 16);
      cairo_fill(pen());
      text(figure_.image.categories[index], x + 26, y, 0);
    }
  }

  [[nodiscard]] cairo_surface_t* surface() const { return surface_.get(); }

 private:
  cairo_t* pen() { return context_.get(); }
  void set_colour(Colour const& colour) { cairo_set_source_rgb(pen(), colour[0], colour[1], colour[2]); }

  static double place(FigureAxis const& axis, double value, int pixels) {
    constexpr double far = 1e5;  // Cairo's coordinates are fixed-point numbers
    return std::clamp((value - axis.from) / (axis.to - axis.from) * pixels, -far, far);
  }
  [[nodiscard]] double column_of(double x) const { return place(figure_.x, x, width_); }
  [[nodiscard]] double row_of(double y) const { return place(figure_.y, y, height_); }

  void line(double x0, double y0, double x1, double y1) {
    cairo_move_to(pen(), x0, y0);
    cairo_line_to(pen(), x1, y1);
    cairo_stroke(pen());
  }

  double text_width(std::string const& words) {
    cairo_text_extents_t extents;
    cairo_text_extents(pen(), printable(words).c_str(), &extents);
    return extents.x_advance;
  }

  /// `anchor` is the fraction of the text that lies left of x.
  void text(std::string const& words, double x, double y, double anchor) {
    set_colour(black);
    cairo_move_to(pen(), x - anchor * text_width(words), y + 5);
    cairo_show_text(pen(), printable(words).c_str());
    cairo_new_path(pen());
  }

  void upright_text(std::string const& words, double x, double y) {
    cairo_save(pen());
    cairo_translate(pen(), x, y);
    cairo_rotate(pen(), -std::numbers::pi / 2);
    text(words, 0, 0, .5);
    cairo_restore(pen());
  }

  void draw_points(Overlay const& overlay, std::vector<std::array<double, 2>> const& points) {
    set_colour(overlay.colour);
    cairo_set_line_width(pen(), 1.6);
    for (auto const& [x, y] : points) {
      if (overlay.style == Overlay::Style::line) {
        cairo_line_to(pen(), x, y);
      } else {
        cairo_arc(pen(), x, y, 3.5, 0, 2 * std::numbers::pi);
        cairo_fill(pen());
      }
    }
    cairo_stroke(pen());
  }

  void draw_colour_bar(Range const& range) {
    double const x = width_ + 22;
    for (int y = 0; y < height_; ++y) {
      set_colour(shade(figure_.image.palette, 1 - (y + .5) / height_));
      cairo_rectangle(pen(), x, y, 20, 1);
      cairo_fill(pen());
    }
    set_colour(black);
    cairo_set_line_width(pen(), 1);
    cairo_rectangle(pen(), x - .5, -.5, 21, height_ + 1);
    cairo_stroke(pen());
    for (double const value : ticks(range[0], range[1], height_ / 90.)) {
      double const y = std::floor(place({"", range[1], range[0]}, value, height_)) + .5;
      line(x + 20, y, x + 25, y);
      text(fmt::format("{:g}", value), x + 29, y, 0);
    }
    upright_text(figure_.image.label, x + 118, height_ / 2.);
  }

  Figure const& figure_;
  int width_ = widest_panel, height_ = tallest_panel;
  Surface surface_;
  Context context_;
};

}  // namespace

FigureAxis sampled_axis(std::string label, double first, double step, std::size_t count) {
  return {std::move(label), first - step / 2, first + (static_cast<double>(count) - .5) * step};
}

std::array<double, 2> symmetric_range(std::vector<float> const& values, double fraction) {
  // A percentile needs only a sample. Its stride is odd, so as not to meet the same few times in every trace.
  std::size_t const stride = fraction < 1 ? values.size() >> 21 | 1 : 1;
  std::vector<float> sizes;
  for (std::size_t n = 0; n < values.size(); n += stride) {
    float const value = values[n];
    if (std::isfinite(value) && value != 0) sizes.push_back(std::abs(value));
  }
  if (sizes.empty()) return {-1, 1};
  auto const rank = sizes.begin() + std::lrint(std::clamp(fraction, 0., 1.) * static_cast<double>(sizes.size() - 1));
  std::nth_element(sizes.begin(), rank, sizes.end());
  return {-*rank, *rank};
}

void require_picture_name(std::filesystem::path const& file) {
  require(has_extension(file, ".png"), file.string(), ": a picture's name ends in .png");
}

void write_png(std::filesystem::path const& path, std::vector<Figure> const& figures, std::size_t columns) {
  std::vector<Canvas> canvases(figures.begin(), figures.end());
  std::vector<int> tops{0};
  for (std::size_t n = 0; n < canvases.size(); ++n) {
    canvases[n].draw_image();
    canvases[n].draw_overlays();
    canvases[n].draw_axes();
    canvases[n].draw_legend();
    if (n % columns == 0) tops.push_back(0);
    tops.back() = std::max(tops.back(), tops[n / columns] + cairo_image_surface_get_height(canvases[n].surface()));
  }
  int const width = cairo_image_surface_get_width(canvases[0].surface());
  Surface const sheet(cairo_image_surface_create(CAIRO_FORMAT_RGB24, width * static_cast<int>(columns), tops.back()));
  Context const pen(cairo_create(sheet.get()));
  cairo_set_source_rgb(pen.get(), 1, 1, 1);
  cairo_paint(pen.get());
  for (std::size_t n = 0; n < canvases.size(); ++n) {
    cairo_set_source_surface(pen.get(), canvases[n].surface(), static_cast<double>(n % columns * width),
                             tops[n / columns]);
    cairo_paint(pen.get());
  }
  write_picture(path, sheet.get());
}

void write_png(std::filesystem::path const& path, Figure figure) {
  std::vector<Figure> figures;
  figures.push_back(std::move(figure));
  write_png(path, figures, 1);
}

}  // namespace undertow::cli
