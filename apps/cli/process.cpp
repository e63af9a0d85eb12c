#include <fmt/core.h>

#include <memory>

#include "apps/cli/radar_input.hpp"
#include "core/error.hpp"
#include "imaging/processing.hpp"
#include "storage/formats/words.hpp"

namespace undertow::cli {
namespace {

/// The recipe holds the options that need no change of unit.
struct Arguments {
  RadarInput input;
  std::filesystem::path output;
  imaging::Recipe recipe;
  std::optional<double> dewow_ns, time_zero_ns, agc_ns, dt_ns;
  std::optional<int> background_window;
  std::vector<double> band_mhz;
  double gain_db = 0;
};

imaging::Recipe recipe_of(Arguments const& arguments) {
  imaging::Recipe recipe = arguments.recipe;
  recipe.dewow_window = scaled(arguments.dewow_ns, 1e-9);
  recipe.time_zero = scaled(arguments.time_zero_ns, 1e-9);
  recipe.agc_window = scaled(arguments.agc_ns, 1e-9);
  recipe.dt = scaled(arguments.dt_ns, 1e-9);
  recipe.gain_rate = arguments.gain_db * 1e9;
  if (arguments.background_window) recipe.background_window = std::max(0, *arguments.background_window);
  if (!arguments.band_mhz.empty()) {
    require(arguments.band_mhz.size() == 2, "--band takes two frequencies in MHz, as in --band 200,800");
    recipe.band = {arguments.band_mhz[0] * 1e6, arguments.band_mhz[1] * 1e6};
  }
  return recipe;
}

void process(Arguments const& arguments) {
  imaging::Recipe const recipe = recipe_of(arguments);
  Radargram radargram = arguments.input.read();
  require_radargram_output(arguments.output, radargram);
  std::size_t const earlier = radargram.steps.size();
  arguments.input.work_on(radargram, [&] { imaging::process(radargram, recipe); });
  require(radargram.steps.size() > earlier, "no step was asked for; `undertow process --help` lists them");
  save_radargram(arguments.output, radargram);
  for (std::string const& step : radargram.steps) fmt::print("{}\n", printable(step));
}

}  // namespace

Command process_command() {
  auto const arguments = std::make_shared<Arguments>();
  Arguments& a = *arguments;
  return {
      "process", "Filter a radar file; the steps run in the order of this list",
      a.input.options({
          {"-o,--output", &a.output, "The file to write: .h5 or .sgy", {}, true},
          {"--dewow", &a.recipe.dewow, "Subtract a running mean over two periods of the pulse"},
          {"--dewow-window", &a.dewow_ns, "The same, over this many ns"},
          {"--time-zero", &a.recipe.zero_at_pulse, "Start the traces when the pulse leaves, going by the direct wave"},
          {"--time-zero-at", &a.time_zero_ns, "Start the traces at this time, in ns"},
          {"--band", &a.band_mhz, "Pass LOW,HIGH in MHz, tapering over an octave on each side"},
          {"--spacing", &a.recipe.spacing, "Resample to traces this many metres apart"},
          {"--background", &a.recipe.background, "Subtract the mean trace"},
          {"--background-window", &a.background_window, "Subtract the mean of this many neighbouring traces"},
          {"--gain-power", &a.recipe.gain_power, "Multiply by this power of the time in ns"},
          {"--gain-db", &a.gain_db, "Amplify by this many dB for each ns"},
          {"--agc", &a.agc_ns, "Divide by the root mean square over this many ns"},
          {"--envelope", &a.recipe.envelope, "Take the magnitude of the analytic signal"},
          {"--dt", &a.dt_ns, "Resample to this interval, in ns"},
      }),
      [arguments] { process(*arguments); }};
}

}  // namespace undertow::cli
