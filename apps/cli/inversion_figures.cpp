#include "apps/cli/inversion_figures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "imaging/signal.hpp"

namespace undertow::cli {
namespace {

using namespace scene;
using imaging::InversionResult;
using imaging::Trace;

constexpr Colour black{0, 0, 0}, red{.85, .15, .1};

/// In 3D, the plane across y in which the permittivity has changed most.
int plane_to_show(Lattice const& lattice, int normal, InversionResult const& result) {
  std::vector<double> changes(lattice.cells[normal]);
  lattice.own().for_each([&](Cell const& cell) {
    std::size_t const i = lattice.own_offset(cell);
    changes[cell[normal]] += std::abs(result.earth.permittivity[i] - result.start.permittivity[i]);
  });
  lattice.slabs().sum(changes);
  return static_cast<int>(std::ranges::max_element(changes) - changes.begin());
}

/// Without the PML, and with air left white.
Figure cell_figure(Lattice const& lattice, InversionResult const& result, std::vector<double> const& values,
                   double unit, std::string const& label) {
  int const normal = lattice.flat_axis >= 0 ? lattice.flat_axis : 1, plane = plane_to_show(lattice, normal, result);
  int const u = across(normal)[0], v = across(normal)[1];
  Region shown{lattice.pml_cells[0], lattice.cells};
  for (int axis = 0; axis < 3; ++axis) shown.to[axis] -= lattice.pml_cells[1][axis];
  shown = sliced(shown, normal, plane, plane + 1);
  Vector const low = lattice.position(shown.from), high = lattice.position(shown.to);

  Figure figure{label,
                {fmt::format("{} (m)", axis_letter(u)), low[u], high[u]},
                {fmt::format("{} (m)", axis_letter(v)), high[v], low[v]},
                {std::size_t(shown.size(u)), std::size_t(shown.size(v)), {}, Palette::sequential, label, {}, {}},
                {{Overlay::Style::dots, {}, red, "Sources"}, {Overlay::Style::dots, {}, black, "Receivers"}},
                true};
  if (lattice.flat_axis < 0) figure.x.label += fmt::format(", at y = {:g} m", low[normal]);
  for (int column = 0; column < shown.size(u); ++column) {
    for (int row = shown.size(v) - 1; row >= 0; --row) {
      Cell const cell = shifted(shifted(shown.from, u, column), v, row);
      float& value = figure.image.values.emplace_back();
      if (!lattice.own().contains(cell)) continue;
      std::size_t const i = lattice.own_offset(cell);
      value = result.start.is_air(i) ? NAN : static_cast<float>(values[i] / unit);
    }
  }
  lattice.slabs().sum(figure.image.values);
  for (Trace const& trace : result.observations.traces) {
    Vector const& source = result.observations.gathers[trace.gather][0].position;
    figure.overlays[0].points.push_back({source[u], source[v]});
    figure.overlays[1].points.push_back({trace.receiver.position[u], trace.receiver.position[v]});
  }
  return figure;
}

Figure misfit_figure(InversionResult const& result) {
  auto const decades = [](double misfit) { return std::log10(std::max(misfit, 1e-30)); };
  auto const [least, most] = std::ranges::minmax(result.misfits);
  auto const iterations = static_cast<double>(std::ssize(result.misfits) - result.stages.back() - 1);
  Figure figure{"Misfit of each stage",
                {"Iteration", 0, std::max(iterations, 1.)},
                {"log10 of the misfit", decades(most) + .1, decades(least) - .1},
                {},
                {}};
  figure.overlays.resize(result.stages.back() + 1);
  for (int n = 0; n < std::ssize(result.misfits); ++n) {
    figure.overlays[result.stages[n]].points.push_back({1. * n - result.stages[n], decades(result.misfits[n])});
  }
  return figure;
}

/// The middle one of the gathers that were held out, or else of all. A profile has no gathers, and is shown whole.
std::vector<std::size_t> traces_to_show(imaging::Observations const& observations) {
  bool const held_out = std::ranges::any_of(observations.traces, &Trace::held_out);
  std::vector<std::size_t> all, gather;
  for (std::size_t n = 0; n < observations.traces.size(); ++n) {
    if (observations.traces[n].held_out == held_out) all.push_back(n);
  }
  int const middle = observations.traces[all[all.size() / 2]].gather;
  std::ranges::copy_if(all, std::back_inserter(gather),
                       [&](auto n) { return observations.traces[n].gather == middle; });
  return gather.size() < 4 ? all : gather;
}

Figure fit_figure(InversionResult const& result, double dt) {
  constexpr std::size_t most_traces = 24;
  imaging::Observations const& observations = result.observations;
  std::vector<std::size_t> const candidates = traces_to_show(observations);
  std::vector<std::size_t> const shown = imaging::spread_traces(candidates.size(), most_traces);
  Figure figure{observations.traces[candidates[0]].held_out ? "Traces that were held out, each to its own scale"
                                                            : "Traces that were fitted, each to its own scale",
                {"Trace", 0, static_cast<double>(shown.size()) + 1},
                {"Time (ns)", 0, static_cast<double>(observations.steps) * dt * 1e9},
                {},
                {}};
  for (std::size_t place = 0; place < shown.size(); ++place) {
    std::size_t const n = candidates[shown[place]];
    auto const draw = [&](std::span<float const> trace, Colour const& colour, char const* label) {
      double const peak = std::max(symmetric_range({trace.begin(), trace.end()}, 1)[1], 1e-30);
      Overlay& line = figure.overlays.emplace_back(Overlay{Overlay::Style::line, {}, colour, label});
      for (std::size_t step = 0; step < trace.size(); ++step) {
        line.points.push_back({double(place + 1) + .6 * trace[step] / peak, double(step + 1) * dt * 1e9});
      }
    };
    draw(observations.samples(n), black, "Observed");
    draw({&result.after.traces[n * observations.steps], observations.steps}, red, "Predicted");
  }
  return figure;
}

}  // namespace

std::vector<Figure> inversion_figures(Model const& model, InversionResult const& result) {
  Lattice const& lattice = model.lattice();
  Figure first = result.image.empty()
                     ? cell_figure(lattice, result, result.earth.permittivity, 1, "Relative permittivity")
                     : cell_figure(lattice, result, result.image, 1, "Change of the permittivity");
  if (!result.image.empty()) first.image.palette = Palette::diverging;
  return {first, cell_figure(lattice, result, result.earth.conductivity, 1e-3, "Conductivity (mS/m)"),
          misfit_figure(result), fit_figure(result, lattice.time_step)};
}

}  // namespace undertow::cli
