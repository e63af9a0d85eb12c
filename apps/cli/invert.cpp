#include <fmt/core.h>
#include <malloc.h>

#include <iostream>
#include <memory>

#include "apps/cli/inversion_figures.hpp"
#include "apps/cli/launch.hpp"
#include "apps/cli/model_input.hpp"
#include "apps/cli/progress.hpp"
#include "core/error.hpp"
#include "imaging/inversion/slab_state.hpp"
#include "scene/resume.hpp"
#include "storage/formats/files.hpp"

namespace undertow::cli {
namespace {

namespace fs = std::filesystem;

struct Arguments : ModelArguments {
  fs::path output, plot;
};

void report_fit(imaging::InversionResult const& result) {
  fmt::print("Misfit      {:.4g} at the start, {:.4g} at the end\n", result.before.misfit, result.after.misfit);
  for (bool const held_out : {false, true}) {
    auto const before = result.mean_correlation(result.before, held_out);
    auto const after = result.mean_correlation(result.after, held_out);
    if (!before || !after) continue;
    fmt::print("Correlation {:.3f} at the start, {:.3f} at the end, for the traces that were {}\n", *before, *after,
               held_out ? "held out" : "fitted");
  }
}

/// A solver takes its history anew in each stage, and after the illumination. glibc keeps freed blocks of up to 32 MiB
/// for such a case, but only after it has given the first back to the system, which must clear the pages again.
void keep_freed_memory() {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
#endif
}

void invert(Arguments const& arguments, Ranks const& ranks) {
  keep_freed_memory();
  require(has_extension(arguments.output, ".h5"), arguments.output.string(), ": a model's name ends in .h5");
  if (!arguments.plot.empty()) require_picture_name(arguments.plot);
  ModelInput input(arguments, ranks);
  require_same_job(ranks, fs::absolute(arguments.output).string());
  fs::path const state_file = scene::partial_file(arguments.output);
  if (ranks.is_first()) {
    require_outputs(std::array{arguments.output, arguments.plot, state_file}, scene::input_files(input.first_scene));
  }
  scene::CheckedModel const checked = input.check();
  bool const speaks = checked.model.scene.messages && ranks.is_first();
  if (speaks) std::cout << summary(checked) << summary(ranks, checked.model.lattice()) << std::flush;

  imaging::InversionResult result;
  {
    Progress progress;
    auto const say = [&](std::string const& line) {
      progress.wipe();
      if (speaks) std::cout << line << std::endl;
    };
    imaging::InversionOptions options{input.device, state_file};
    if (ranks.is_first()) options = {input.device, state_file, say, warn, [&](double done) { progress.show(done); }};
    result = imaging::invert(checked.model, options, *input.teams.shots);
  }
  if (!input.teams.shots->is_first()) return;
  imaging::write_inversion(arguments.output, checked.model, result);
  if (!arguments.plot.empty()) {
    std::vector<Figure> const figures = inversion_figures(checked.model, result);
    if (ranks.is_first()) write_png(arguments.plot, figures, 2);
  }
  input.teams.slabs->wait_for_all();
  for (fs::path const& file : imaging::state_files(state_file, *input.teams.slabs)) fs::remove(file);
  if (!speaks) return;
  report_fit(result);
  fmt::print("Wrote       {}\n", arguments.output.string());
}

}  // namespace

Command invert_command() {
  auto const arguments = std::make_shared<Arguments>();
  std::vector<Option> options = arguments->options();
  options.push_back(slabs_option(arguments->slabs));
  options[0].help = "A JSON job with an inversion";
  options.push_back({"-o,--output", &arguments->output, "The HDF5 file of the model", {}, true});
  options.push_back({"--plot", &arguments->plot, "Draw the model, the misfit and the data fit into this PNG file"});
  return {"invert", "Find the permittivity and conductivity that explain measured traces", options,
          [arguments] { on_all_ranks([&](Ranks const& ranks) { invert(*arguments, ranks); }); }};
}

}  // namespace undertow::cli
