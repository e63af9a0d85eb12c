#include <memory>

#include "apps/cli/radar_input.hpp"
#include "core/error.hpp"

namespace undertow::cli {
namespace {

struct Arguments {
  RadarInput input;
  std::filesystem::path output;
  double clip = 98;
};

void plot(Arguments const& arguments) {
  require(arguments.clip > 0 && arguments.clip <= 100, "--clip is ", arguments.clip,
          ", and must be a percentage above 0");
  Radargram radargram = arguments.input.read();
  require_picture_output(arguments.output, radargram);
  write_png(arguments.output, radargram_figure(std::move(radargram), arguments.clip / 100));
}

}  // namespace

Command plot_command() {
  auto const arguments = std::make_shared<Arguments>();
  return {
      "plot", "Draw a radar file",
      arguments->input.options({{"output", &arguments->output, "The PNG file to write"},
                                {"--clip", &arguments->clip, "The percentage of the samples that the colours span"}}),
      [arguments] { plot(*arguments); }};
}

}  // namespace undertow::cli
