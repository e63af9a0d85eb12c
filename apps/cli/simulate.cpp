#include <fmt/core.h>

#include <iostream>
#include <memory>
#include <tuple>

#include "apps/cli/launch.hpp"
#include "apps/cli/model_input.hpp"
#include "apps/cli/progress.hpp"
#include "apps/cli/scene_figures.hpp"
#include "core/error.hpp"
#include "scene/dataset.hpp"
#include "scene/scan_run.hpp"
#include "scene/views.hpp"
#include "storage/formats/files.hpp"

namespace undertow::cli {
namespace {

namespace fs = std::filesystem;

struct Arguments : ModelArguments {
  fs::path output, plot;
  bool geometry_only = false;
  double keep_seconds = 10;
};

fs::path output_file(Arguments const& arguments, scene::Scene const& scene) {
  if (!arguments.output.empty()) return arguments.output;
  if (scene.output_folder.empty()) return fs::path(arguments.file).replace_extension(".h5");
  fs::create_directories(scene.output_folder);
  return scene.output_folder / arguments.file.filename().replace_extension(".h5");
}

/// Makes the folders of the files that the model itself names, and refuses any file that cannot be written.
void prepare_outputs(std::vector<fs::path> given, scene::Views const& views, Arguments const& arguments,
                     std::vector<fs::path> const& inputs) {
  std::vector<fs::path> named = views.geometry_files();
  if (!arguments.geometry_only) std::ranges::copy(views.snapshot_files(), std::back_inserter(named));
  for (fs::path const& file : named) fs::create_directories(fs::absolute(file).parent_path());
  given.insert(given.end(), named.begin(), named.end());
  require_outputs(given, inputs);
}

/// A slip must not put HDF5 in the place of field data or of a model.
void require_scan_name(fs::path const& file) {
  for (char const* const other :
       {".dzt", ".rd3", ".rd7", ".rad", ".dt1", ".hd", ".sgy", ".segy", ".in", ".json", ".png"}) {
    require(!has_extension(file, other), file.string(), ": the traces are written as HDF5; end the name in .h5");
  }
}

/// On the first rank: the work of all, in the time of the slowest.
scene::Effort joint_effort(scene::Effort const& own, Ranks const& ranks) {
  scene::Effort joint;
  ranks.gather(std::array{own.cell_steps, own.seconds}, [&](std::span<double const> each) {
    joint = {joint.cell_steps + each[0], std::max(joint.seconds, each[1])};
  });
  return joint;
}

void simulate(Arguments const& arguments, Ranks const& ranks) {
  ModelInput input(arguments, ranks);
  bool const is_dataset = input.first_scene.dataset.has_value();
  require(!is_dataset || arguments.plot.empty(), "--plot draws one scan, but ", arguments.file.string(),
          " is a data set");
  fs::path const output = output_file(arguments, input.first_scene);
  require_same_job(ranks, fs::absolute(output).string());
  std::vector<fs::path> const inputs = scene::input_files(input.first_scene);
  std::vector<fs::path> const outputs{output, arguments.plot, is_dataset ? scene::partial_file(output) : ""};
  if (ranks.is_first()) {
    require_outputs(outputs, inputs);
    require_scan_name(output);
    if (!arguments.plot.empty()) require_picture_name(arguments.plot);
  }

  scene::CheckedModel const checked = input.check();
  scene::Model const& model = checked.model;
  require(arguments.plot.empty() || !scene::channels(model.scene, model.lattice()).empty(), arguments.file.string(),
          ": has no receiver for --plot to draw");
  scene::Views const views(model, output);
  bool const speaks = model.scene.messages && ranks.is_first();
  if (ranks.is_first()) {
    prepare_outputs(outputs, views, arguments, inputs);
    if (speaks) std::cout << summary(checked) << summary(ranks, model.lattice()) << std::flush;
    views.write_geometry();
  }
  if (arguments.geometry_only) return;
  ranks.wait_for_all();  // the first has made the folders of the snapshots

  scene::Effort own_effort;
  int resumed = 0;
  {
    Progress progress;
    scene::SurveyOptions options{input.device, checked.memory.per_shot * ranks_on_device(ranks, input.device)};
    if (ranks.is_first()) options.progress = [&](double done) { progress.show(done); };
    views.watch(options);
    if (is_dataset) {
      scene::DatasetRun const run = scene::run_dataset(input.job, output, options, ranks);
      std::tie(own_effort, resumed) = std::pair(run.effort, run.resumed);
    } else {
      scene::ScanRun const run = scene::run_scan(model, output, options, arguments.keep_seconds, *input.teams.shots);
      std::tie(own_effort, resumed) = std::pair(run.effort, run.resumed);
      if (ranks.is_first() && !arguments.plot.empty()) write_png(arguments.plot, scan_figure(model, run.scan));
    }
  }
  scene::Effort const effort = joint_effort(own_effort, ranks);
  if (!speaks) return;
  if (resumed > 0) std::cout << fmt::format("Resumed     after {} {}\n", resumed, is_dataset ? "scenes" : "traces");
  std::cout << fmt::format("Wrote       {}\nStepped     for {} on {}, at {:.3g} Gcell/s\n", output.string(),
                           spell_duration(effort.seconds), name(input.device),
                           effort.cell_steps / std::max(effort.seconds, 1e-9) / 1e9);
}

}  // namespace

Command simulate_command() {
  auto const arguments = std::make_shared<Arguments>();
  std::vector<Option> options = arguments->options();
  options.push_back(slabs_option(arguments->slabs));
  options.push_back(
      {"-o,--output", &arguments->output, "The HDF5 file of traces; by default the model's name with .h5"});
  options.push_back({"--plot", &arguments->plot, "Draw the traces into this PNG file"});
  options.push_back(
      {"--geometry-only", &arguments->geometry_only, "Write the model's views and voxel files, and stop"});
  options.push_back({"--keep-every", &arguments->keep_seconds,
                     "Seconds between saves of a scan's finished traces, from which it resumes"});
  return {"simulate", "Simulate the traces of a model, or a whole data set", options,
          [arguments] { on_all_ranks([&](Ranks const& ranks) { simulate(*arguments, ranks); }); }};
}

}  // namespace undertow::cli
