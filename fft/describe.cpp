#include <sstream>

#include "fft/schedule.hpp"

namespace undertow::fft {
namespace {

void describe_pruning(std::ostream& text, char const* side, Pruning const& pruning, int length) {
  if (pruning.skipped > 0) text << ", " << side << " pruned to " << length / pruning.part << " x " << pruning.part;
}

void describe_step(std::ostream& text, Step const& step, DeviceLimits const& limits) {
  Stage const& stage = step.stage;
  Launch const& launch = stage.launch;
  text << "  " << step.label << " along axis " << step.axis << ": " << name(step.from) << " -> "
       << name(stage.record ? Array::spectrum : step.to) << "\n    length " << stage.line.length << ", radices";
  for (int pass = 0; pass < stage.line.passes; ++pass) text << ' ' << stage.line.pass[pass].radix;
  describe_pruning(text, "input", stage.in, stage.line.length);
  describe_pruning(text, "output", stage.out, stage.line.length);
  text << "\n    " << league_size(stage, limits.lanes) << " tiles of " << launch.rows * limits.lanes
       << " lines, teams of " << launch.team_size << "; " << launch.scratch_bytes << " bytes of scratch at level "
       << launch.scratch_level << ", rows at offsets of " << launch.pitch * 2 * bytes(limits.precision) * limits.lanes
       << '\n';
}

}  // namespace

std::string_view name(Array array) {
  constexpr std::array<std::string_view, array_count> names{"input",   "image",   "spectrum",     "output",
                                                            "maximum", "winners", "first_buffer", "second_buffer"};
  return names[static_cast<int>(array)];
}

std::string describe(Schedule const& schedule) {
  DeviceLimits const& limits = schedule.limits;
  std::ostringstream text;
  text << "device: " << limits.concurrency << " threads, " << limits.lanes << " lanes of " << name(limits.precision)
       << ", teams of up to " << limits.team_size << ", scratch of " << limits.fast_scratch << " and "
       << limits.slow_scratch << " bytes, cache of " << limits.cache << " bytes\n";
  for (int array = 0; array < array_count; ++array) {
    if (schedule.bytes[array] > 0)
      text << name(static_cast<Array>(array)) << ": " << schedule.bytes[array] << " bytes\n";
  }
  for (Program const& program : schedule.programs) {
    text << program.name << ", in groups of " << program.group << ":\n";
    for (Step const& step : program.steps) describe_step(text, step, limits);
  }
  return text.str();
}

}  // namespace undertow::fft
