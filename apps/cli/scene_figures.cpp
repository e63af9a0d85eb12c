#include "apps/cli/scene_figures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "core/error.hpp"
#include "scene/antennas.hpp"

namespace undertow::cli {
namespace {

using namespace scene;

std::vector<Vector> all_positions(Model const& model, std::size_t antennas, decltype(source_site) site_of) {
  std::vector<Vector> positions;
  for (std::size_t n = 0; n < antennas; ++n) {
    for (int trace = 0; trace < model.scene.trace_count(); ++trace) {
      positions.push_back(site_of(model.scene, model.lattice(), n, trace).position);
    }
  }
  return positions;
}

double spread(std::vector<Vector> const& positions, int axis) {
  if (positions.empty()) return 0;
  auto const [low, high] = std::ranges::minmax(positions, {}, [axis](Vector const& p) { return p[axis]; });
  return high[axis] - low[axis];
}

struct Slice {
  int normal = 0;
  Region cells;
  std::map<MatterId, float> values;
};

/// Of the planes through the first antenna, the one that shows the most materials, and then the one that the antennas
/// stay closest to.
Slice choose_slice(Model const& model, std::vector<Vector> const& antennas) {
  Lattice const& lattice = model.lattice();
  std::vector<Slice> slices;
  for (int normal = 0; normal < 3; ++normal) {
    if (lattice.flat_axis >= 0 && normal != lattice.flat_axis) continue;
    int const wanted = antennas.empty() ? lattice.cells[normal] / 2 : lattice.index(normal, antennas[0][normal]);
    int const plane = std::min(wanted, lattice.cells[normal] - 1);
    Slice& slice = slices.emplace_back(Slice{normal, sliced(lattice.domain(), normal, plane, plane + 1), {}});
    slice.cells.for_each([&](Cell const& cell) { slice.values.try_emplace(model.voxels.matter(cell), 0); });
  }
  return std::ranges::max(
      slices, {}, [&](Slice const& slice) { return std::pair(slice.values.size(), -spread(antennas, slice.normal)); });
}

Image slice_image(Model const& model, Slice slice) {
  constexpr std::size_t most_categories = 12;
  std::array<int, 2> const plane = across(slice.normal);
  Image image;
  image.columns = slice.cells.size(plane[0]);
  image.rows = slice.cells.size(plane[1]);
  bool const named = slice.values.size() <= most_categories;
  image.palette = named ? Palette::categories : Palette::sequential;
  image.label = "Relative permittivity at 1 GHz";
  for (auto& [matter, value] : slice.values) {
    Substance const substance = model.voxels.substance(matter);
    double const permittivity = substance.perfect_conductor ? NAN : relative_permittivity(substance, 1e9).real();
    value = named ? static_cast<float>(image.categories.size()) : static_cast<float>(permittivity);
    if (named) image.categories.push_back(substance.name);
  }
  for (std::size_t column = 0; column < image.columns; ++column) {
    for (int row = static_cast<int>(image.rows) - 1; row >= 0; --row) {
      Cell const cell = shifted(shifted(slice.cells.from, plane[0], static_cast<int>(column)), plane[1], row);
      image.values.push_back(slice.values[model.voxels.matter(cell)]);
    }
  }
  // A few cells of water would leave no colours for the soil.
  if (!named) image.range = {1, std::max(2., 1.1 * symmetric_range(image.values, .99)[1])};
  return image;
}

Channel const& plotted_channel(Scene const& scene, Scan const& scan) {
  auto const recorded = [](Channel const& channel) { return !channel.values.empty(); };
  auto found = std::ranges::find_if(scan, [&](Channel const& channel) {
    return recorded(channel) && !scene.sources.empty() && channel.component == scene.sources[0].component();
  });
  if (found == scan.end()) found = std::ranges::find_if(scan, recorded);
  require(found != scan.end(), scene.origin, ": has no receiver to plot");
  return *found;
}

/// A coordinate along which the positions are evenly spaced, or else their numbers.
FigureAxis position_axis(std::vector<Vector> const& positions, char const* counted) {
  int const axis = std::max({0, 1, 2}, [&](int a, int b) { return spread(positions, a) < spread(positions, b); });
  double const step = (positions.back()[axis] - positions[0][axis]) / static_cast<double>(positions.size() - 1);
  bool even = step != 0;
  for (std::size_t n = 1; n < positions.size(); ++n) {
    even &= std::abs(positions[n][axis] - positions[n - 1][axis] - step) <= 1e-6 * std::abs(step);
  }
  if (!even) return sampled_axis(counted, 1, 1, positions.size());
  return sampled_axis(fmt::format("Receiver {} (m)", axis_letter(axis)), positions[0][axis], step, positions.size());
}

}  // namespace

Figure model_figure(Model const& model) {
  Lattice const& lattice = model.lattice();
  std::vector<Vector> const sources = all_positions(model, model.scene.sources.size(), source_site);
  std::vector<Vector> const receivers = all_positions(model, model.scene.receivers.size(), receiver_site);
  std::vector<Vector> antennas = sources;
  antennas.insert(antennas.end(), receivers.begin(), receivers.end());
  Slice const slice = choose_slice(model, antennas);
  int const u = across(slice.normal)[0], v = across(slice.normal)[1];
  Vector const size = lattice.position(lattice.cells);

  Figure figure{model.scene.title,
                {fmt::format("{} (m)", axis_letter(u)), 0, size[u]},
                {fmt::format("{} (m)", axis_letter(v)), size[v], 0},
                slice_image(model, slice),
                {},
                true};
  if (lattice.flat_axis < 0) {
    figure.x.label +=
        fmt::format(", at {} = {:g} m", axis_letter(slice.normal), lattice.position(slice.cells.from)[slice.normal]);
  }
  Vector const low = lattice.position(lattice.pml_cells[0]), high = lattice.position(lattice.pml_cells[1]);
  double const right = size[u] - high[u], top = size[v] - high[v];
  figure.overlays.push_back({Overlay::Style::line,
                             {{low[u], low[v]}, {right, low[v]}, {right, top}, {low[u], top}, {low[u], low[v]}},
                             {.4, .4, .4},
                             "PML"});
  auto const add_dots = [&](std::vector<Vector> const& positions, Colour const& colour, char const* label) {
    figure.overlays.push_back({Overlay::Style::dots, {}, colour, label});
    for (Vector const& position : positions) figure.overlays.back().points.push_back({position[u], position[v]});
  };
  add_dots(sources, {.85, .15, .1}, "sources");
  add_dots(receivers, {.1, .25, .8}, "receivers");
  return figure;
}

Figure scan_figure(Model const& model, Scan const& scan) {
  Channel const& first = plotted_channel(model.scene, scan);
  char const* const unit = first.on_line && is_electric(first.component) ? "V"
                           : is_current(first.component)                 ? "A"
                           : is_electric(first.component)                ? "V/m"
                                                                         : "A/m";
  std::string const label = fmt::format("{} ({})", first.name, unit);
  std::size_t const samples = model.lattice().samples;
  int const traces = model.scene.trace_count();
  double const nanoseconds = model.lattice().time_step * 1e9;

  Figure figure{model.scene.title, {}, sampled_axis("Time (ns)", 0, nanoseconds, samples), {}, {}};
  Image& image = figure.image;
  std::vector<Vector> positions;
  bool const gather = std::ranges::count(scan, first.name, &Channel::name) > traces;
  for (Channel const& channel : scan) {
    if (gather ? channel.name != first.name : &channel != &first) continue;
    for (int trace = 0; trace < (gather ? 1 : traces); ++trace) {
      positions.push_back(site_of(channel, model, trace).position);
      for (std::size_t n = 0; n < samples; ++n) {
        image.values.push_back(static_cast<float>(channel.values[n * traces + trace]));
      }
    }
  }
  if (positions.size() == 1) {
    double const reach = 1.05 * symmetric_range(image.values, 1)[1];
    Overlay curve{Overlay::Style::line, {}, {.1, .25, .8}};
    for (std::size_t n = 0; n < samples; ++n)
      curve.points.push_back({static_cast<double>(n) * nanoseconds, image.values[n]});
    return {figure.title, figure.y, {label, reach, -reach}, {}, {curve}};
  }
  figure.x = position_axis(positions, gather ? "Receiver" : "Trace");
  image.columns = positions.size();
  image.rows = samples;
  image.label = label;
  // The direct wave would hide the echoes.
  image.range = symmetric_range(image.values, .9);
  return figure;
}

}  // namespace undertow::cli
