#include <memory>

#include "apps/cli/command.hpp"
#include "apps/cli/radar_input.hpp"
#include "core/error.hpp"
#include "scene/job.hpp"
#include "storage/formats/files.hpp"

namespace undertow::cli {
namespace {

struct Arguments {
  std::filesystem::path input, output;
  std::optional<int> traces;
  std::string channel;
};

void convert_model(Arguments const& arguments) {
  scene::Scene const scene = scene::read_job(arguments.input, arguments.traces).draw(0).scene;
  require(!scene.dataset, arguments.input.string(), ": is a data set, which `simulate` takes as it is");
  require_outputs({&arguments.output, 1}, scene::input_files(scene));
  for (std::string const& warning : scene.warnings) warn(warning);
  scene::write_job(arguments.output, scene);
}

void convert(Arguments const& arguments) {
  if (has_extension(arguments.output, ".json")) return convert_model(arguments);
  require(!has_extension(arguments.input, ".in"), arguments.output.string(), ": a job's name ends in .json");
  require(!arguments.traces, "--traces is for models, and a radar file is converted whole");
  Radargram const radargram = RadarInput{arguments.input, arguments.channel}.read();
  if (arguments.channel.empty() && radargram.channels.size() > 1) {
    warn(arguments.input.string() + ": only channel " + radargram.channel + " is converted; --channel picks another");
  }
  save_radargram(arguments.output, radargram);
}

}  // namespace

Command convert_command() {
  auto const arguments = std::make_shared<Arguments>();
  return {"convert",
          "Translate a radar file into HDF5 or SEG-Y, or a gprMax model or the settings of a result into a JSON job",
          {{"input", &arguments->input, "The file to read"},
           {"output", &arguments->output, "The file to write; its extension sets the format"},
           channel_option(arguments->channel),
           {"-n,--traces", &arguments->traces, "For a model: the number of traces to put in the job"}},
          [arguments] { convert(*arguments); }};
}

}  // namespace undertow::cli
