#include <iostream>
#include <memory>

#include "apps/cli/model_input.hpp"
#include "apps/cli/scene_figures.hpp"
#include "scene/views.hpp"
#include "storage/formats/files.hpp"

namespace undertow::cli {
namespace {

struct Arguments : ModelArguments {
  std::filesystem::path plot;
};

void check(Arguments const& arguments) {
  ModelInput input(arguments, Ranks::alone());
  require_outputs({&arguments.plot, 1}, scene::input_files(input.first_scene));
  if (!arguments.plot.empty()) require_picture_name(arguments.plot);
  scene::CheckedModel const checked = input.check();
  scene::Views const checked_views(checked.model, {});
  std::cout << summary(checked);
  if (!arguments.plot.empty()) write_png(arguments.plot, model_figure(checked.model));
}

}  // namespace

Command check_command() {
  auto const arguments = std::make_shared<Arguments>();
  std::vector<Option> options = arguments->options();
  options.push_back({"--plot", &arguments->plot, "Draw the model and its antennas into this PNG file"});
  return {"check", "Check a model's memory, resolution, stability and antennas, without running it", options,
          [arguments] { check(*arguments); }};
}

}  // namespace undertow::cli
