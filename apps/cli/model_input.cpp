#include "apps/cli/model_input.hpp"

#include <fmt/format.h>

#include <span>
#include <thread>

#include "apps/cli/launch.hpp"
#include "core/error.hpp"
#include "scene/dataset.hpp"
#include "storage/formats/words.hpp"

namespace undertow::cli {
namespace {

std::optional<int> checked_traces(std::optional<int> traces) {
  require(traces.value_or(1) >= 1, "-n is ", traces.value_or(1), "; it must be at least 1");
  return traces;
}

/// A file's own count was chosen for its author's machine.
int thread_count(ModelArguments const& arguments, scene::Scene const& scene, Ranks const& ranks) {
  if (arguments.threads != 0) return arguments.threads;
  int const most = ranks.size() > 1 ? ranks.fair_threads() : static_cast<int>(std::thread::hardware_concurrency());
  return scene.threads < most ? scene.threads : 0;
}

Teams teams_for(ModelArguments const& arguments, Ranks const& ranks) {
  require_same_job(ranks, std::to_string(arguments.slabs));
  return {ranks, arguments.slabs};
}

void print_warnings(std::vector<std::string> const& warnings) {
  constexpr std::size_t most = 20;
  for (std::string const& warning : std::span(warnings).first(std::min(warnings.size(), most))) warn(warning);
  if (warnings.size() > most) warn(fmt::format("and {} more", warnings.size() - most));
}

}  // namespace

std::vector<Option> ModelArguments::options() {
  return {{"model", &file, "A gprMax model (.in), a JSON job (.json), or a result (.h5) whose job is to run again"},
          {"-n,--traces", &traces, "The number of traces; by default the job's, or 1"},
          where.option("Where to compute"),
          {"--threads", &threads, "CPU threads; 0 takes all"}};
}

ModelInput::ModelInput(ModelArguments const& arguments, Ranks const& ranks)
    : job(scene::read_job(arguments.file, checked_traces(arguments.traces))),
      first_scene(job.draw(0).scene),
      device(arguments.where.device()),
      teams(teams_for(arguments, ranks)),
      ranks_(ranks),
      runtime_(start_runtime(ranks, thread_count(arguments, first_scene, ranks))) {
  if (ranks.size() > 1) require_same_job(ranks, job.text + scene::job_text(first_scene, "."));
}

scene::CheckedModel ModelInput::check() {
  std::vector<std::string> warnings;
  require(!first_scene.dataset || teams.slabs->size() == 1, first_scene.origin,
          ": is a data set, whose scenes are shared whole; --slabs cuts the grid of a scan or an inversion");
  if (first_scene.dataset) warnings = scene::check_dataset(job, device, ranks_);
  scene::CheckedModel checked = scene::build_and_check(first_scene, device, *teams.slabs);
  if (ranks_.is_first()) print_warnings(first_scene.dataset ? warnings : checked.model.scene.warnings);
  return checked;
}

std::string summary(scene::CheckedModel const& checked) {
  scene::Scene const& scene = checked.model.scene;
  scene::Lattice const& lattice = checked.model.lattice();
  auto const bytes = [](std::size_t count) { return scene::spell_bytes(static_cast<double>(count)); };
  char const* const mode = lattice.scheme == Scheme::em3d ? "3D" : lattice.scheme == Scheme::tm ? "2D TM" : "2D TE";
  std::string text = fmt::format("Grid        {} cells of {:g} m; {}, order {}, {}\n", fmt::join(lattice.cells, " x "),
                                 fmt::join(lattice.spacing, " x "), mode, scene.order, name(scene.precision));
  text += fmt::format("Traces      {}{} of {} samples\n",
                      scene.dataset ? fmt::format("{} scenes x ", scene.dataset->count) : "", scene.trace_count(),
                      lattice.samples);
  text += fmt::format("Time step   {:.4g} ps; the stability limit is {:.4g} ps\n", lattice.time_step * 1e12,
                      checked.stability_limit * 1e12);
  text += fmt::format("Memory      {} for each shot, of {} free; {} for the model and its traces\n",
                      bytes(checked.memory.per_shot), bytes(checked.memory.free), bytes(checked.memory.host));
  if (auto const& found = checked.resolution) {
    text += fmt::format(
        "Resolution  {:.1f} cells per wavelength in '{}' at {:.0f} MHz; cells of up to {:g} m will do\n",
        found->cells_per_wavelength, printable(found->material), found->frequency / 1e6, found->advised_spacing);
  }
  return text;
}

}  // namespace undertow::cli
