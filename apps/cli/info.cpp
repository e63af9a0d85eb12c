#include <fmt/format.h>

#include <memory>

#include "apps/cli/radar_input.hpp"
#include "apps/cli/radar_json.hpp"
#include "storage/formats/words.hpp"

namespace undertow::cli {
namespace {

struct Arguments {
  RadarInput input;
  bool json = false;
};

void print_line(char const* key, std::string const& value) {
  if (!value.empty()) fmt::print("{:<14}{}\n", key, printable(value));
}

void print_quantity(char const* key, std::optional<double> value, double unit, char const* symbol) {
  if (value) print_line(key, fmt::format("{:g}{}", *value / unit, symbol));
}

std::string describe_positions(Radargram const& radargram) {
  if (radargram.positions.empty()) return "unknown";
  std::optional<double> const spacing = radargram.spacing();
  return fmt::format("{:g} to {:g} m, {}{}", radargram.positions.front(), radargram.positions.back(),
                     spacing ? fmt::format("every {:g} m", *spacing) : "unevenly",
                     radargram.elevations.empty() ? "" : ", with elevations");
}

void info(Arguments const& arguments) {
  Radargram const radargram = arguments.input.read();
  if (arguments.json) return fmt::print("{}\n", info_json(radargram));
  print_line("title", radargram.title);
  print_line("format", radargram.format);
  if (radargram.channels.size() > 1)
    print_line("channel", fmt::format("{} of {}", radargram.channel, fmt::join(radargram.channels, ", ")));
  print_line("traces", std::to_string(radargram.traces));
  print_line("samples", fmt::format("{}, every {:g} ns, over {:g} ns", radargram.samples, radargram.dt * 1e9,
                                    radargram.dt * 1e9 * static_cast<double>(radargram.samples)));
  print_line("positions", describe_positions(radargram));
  print_quantity("time zero", radargram.time_zero, 1e-9, " ns");
  print_line("antenna", radargram.antenna);
  print_quantity("frequency", radargram.frequency, 1e6, " MHz");
  print_quantity("separation", radargram.separation, 1, " m");
  print_quantity("permittivity", radargram.permittivity, 1, "");
  for (std::string const& step : radargram.steps) print_line("step", step);
}

}  // namespace

Command info_command() {
  auto const arguments = std::make_shared<Arguments>();
  return {"info", "Describe a radar file",
          arguments->input.options({{"--json", &arguments->json, "Print JSON, in SI units"}}),
          [arguments] { info(*arguments); }};
}

}  // namespace undertow::cli
