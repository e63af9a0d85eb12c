#include <fmt/core.h>

#include <memory>

#include "apps/cli/radar_input.hpp"
#include "apps/cli/radar_json.hpp"
#include "core/error.hpp"
#include "imaging/processing.hpp"

namespace undertow::cli {
namespace {

struct Arguments {
  RadarInput input;
  AcquisitionInput acquisition;
  imaging::HyperbolaSettings settings;
  std::optional<double> frequency_mhz;
  std::vector<double> velocities;
  bool json = false;
  std::filesystem::path plot;
};

imaging::HyperbolaSettings settings_of(Arguments const& arguments) {
  imaging::HyperbolaSettings settings = arguments.settings;
  settings.acquisition = arguments.acquisition.acquisition();
  settings.frequency = scaled(arguments.frequency_mhz, 1e6);
  if (!arguments.velocities.empty()) {
    require(arguments.velocities.size() == 2, "--velocities takes two in m/ns, as in --velocities 0.06,0.15");
    settings.slowest = arguments.velocities[0] * 1e9;
    settings.fastest = arguments.velocities[1] * 1e9;
  }
  return settings;
}

void print_table(imaging::HyperbolaSearch const& search) {
  fmt::print("Pulse of {:.0f} MHz, leaving at {:.3g} ns. Targets: {}\n", search.frequency / 1e6,
             search.pulse_time * 1e9, search.targets.size());
  if (search.targets.empty()) return;
  fmt::print("  trace  position (m)  time (ns)  depth (m)  velocity (m/ns)  score\n");
  for (imaging::Target const& target : search.targets) {
    fmt::print("{:7}{:14.3f}{:11.2f}{:11.3f}{:17.4f}{:7.2f}\n", target.trace, target.position, target.time * 1e9,
               target.depth, target.velocity / 1e9, target.score);
  }
}

Figure targets_figure(Radargram profile, imaging::HyperbolaSearch const& search) {
  imaging::band_pass(profile, search.frequency / 2, 2 * search.frequency);
  Figure figure = radargram_figure(std::move(profile), 0.93);
  Overlay apexes{Overlay::Style::dots, {}, {1, 0.8, 0}, "apex"};
  for (imaging::Target const& target : search.targets) {
    Overlay curve;
    curve.label = "fitted curve";
    for (auto const& [position, time] : target.curve) curve.points.push_back({position, time * 1e9});
    figure.overlays.push_back(std::move(curve));
    apexes.points.push_back({target.position, (search.pulse_time + target.time) * 1e9});
  }
  if (!search.targets.empty()) figure.overlays.push_back(std::move(apexes));
  return figure;
}

void hyperbolas(Arguments const& arguments) {
  imaging::HyperbolaSettings const settings = settings_of(arguments);
  Radargram const radargram = arguments.input.read();
  if (!arguments.plot.empty()) require_picture_output(arguments.plot, radargram);
  imaging::HyperbolaSearch search{};
  Figure figure;
  arguments.input.work_on(radargram, [&] {
    search = find_hyperbolas(radargram, settings);
    if (!arguments.plot.empty()) figure = targets_figure(regular_profile(radargram, settings.acquisition), search);
  });
  if (!arguments.plot.empty()) write_png(arguments.plot, std::move(figure));
  arguments.json ? fmt::print("{}\n", hyperbolas_json(search)) : print_table(search);
}

}  // namespace

Command hyperbolas_command() {
  auto const arguments = std::make_shared<Arguments>();
  Arguments& a = *arguments;
  return {"hyperbolas", "Find pipes, bars and other small targets in a profile",
          a.input.options(a.acquisition.options({
              {"--json", &a.json, "Print JSON, in SI units"},
              {"--plot", &a.plot, "Draw the targets over the radargram, as a PNG file"},
              {"--velocities", &a.velocities, "The range SLOWEST,FASTEST in m/ns; by default 0.05,0.2"},
              {"--frequency", &a.frequency_mhz, "The pulse's frequency in MHz; by default measured from the traces"},
              {"--least-score", &a.settings.least_score, "The coherence that a curve needs, up to 1"},
              {"--dynamic-range", &a.settings.dynamic_range, "How many dB weaker than the strongest a target may be"},
              {"--keep-multiples", &a.settings.keep_multiples, "Also report weak curves under or between targets"},
          })),
          [arguments] { hyperbolas(*arguments); }};
}

}  // namespace undertow::cli
