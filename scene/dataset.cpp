#include "scene/dataset.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/error.hpp"
#include "scene/absorber.hpp"
#include "scene/check.hpp"
#include "scene/scan_file.hpp"
#include "storage/formats/files.hpp"

namespace undertow::scene {
namespace {

namespace fs = std::filesystem;

Variation const& variation_of(Scene const& scene) {
  if (!scene.dataset) fail(scene.origin, ": is not a data set");
  return *scene.dataset;
}

/// Gives every array its place, so that a run that is killed can leave nothing but values unwritten.
void lay_out_file(hdf5::Group& root, Job const& job, Model const& first) {
  Scene const& scene = first.scene;
  Lattice const& lattice = first.lattice();
  std::size_t const count = variation_of(scene).count;
  root.set_text("undertow_job", job.text);
  write_survey_header(root, scene, lattice);
  Extents const scans{count, static_cast<std::size_t>(lattice.samples), static_cast<std::size_t>(scene.trace_count())};
  for (Channel const& channel : channels(scene, lattice)) {
    if (!lattice.has(channel.component)) continue;
    scene.precision == Precision::float32 ? root.reserve<float>(channel.path(), scans)
                                          : root.reserve<double>(channel.path(), scans);
  }
  Extents models{count};
  for (int axis = 0; axis < 3; ++axis) {
    if (axis != lattice.flat_axis) models.push_back(lattice.cells[axis]);
  }
  for (char const* const name : {"models/permittivity", "models/conductivity"}) root.reserve<float>(name, models);
  root.reserve<std::int32_t>("models/seed", {count});
  for (Parameter const& parameter : variation_of(scene).parameters)
    root.reserve<double>("parameters/" + parameter.name, {count});
  root.write<std::int32_t>("scenes_done", {1}, {0});
}

/// By the name of each array, the rows of consecutive scenes.
using Rows = std::map<std::string, std::vector<double>>;

void add_scene(Rows& rows, Model const& model, std::vector<double> const& drawn, Scan const& scan) {
  for (Channel const& channel : scan) {
    std::ranges::copy(channel.values, std::back_inserter(rows[channel.path()]));
  }
  std::vector<bool> is_metal;
  for (MatterId matter = 0; matter < model.voxels.matter_count(); ++matter) {
    is_metal.push_back(model.voxels.substance(matter).perfect_conductor);
  }
  std::vector<double>& permittivity = rows["models/permittivity"];
  std::vector<double>& conductivity = rows["models/conductivity"];
  model.lattice().domain().for_each([&](Cell const& cell) {
    permittivity.push_back(model.voxels.permittivity(cell));
    conductivity.push_back(is_metal[model.voxels.matter(cell)] ? std::numeric_limits<double>::infinity()
                                                               : model.voxels.conductivity(cell));
  });
  rows["models/seed"].push_back(model.scene.seed);
  for (std::size_t n = 0; n < drawn.size(); ++n) {
    rows["parameters/" + variation_of(model.scene).parameters[n].name].push_back(drawn[n]);
  }
}

/// Every name, with no values: what a rank without scenes brings.
Rows no_rows(Job const& job, Model const& first) {
  Rows rows;
  add_scene(rows, first, job.draw(0).parameters, channels(first.scene, first.lattice()));
  for (auto& [name, values] : rows) values = {};
  return rows;
}

void run_scenes(Job const& job, Share const& scenes, Grid const& grid, SurveyOptions const& options, Effort& effort,
                Rows& rows) {
  if (scenes.size() == 0) return;
  std::vector<Model> models;
  std::vector<std::vector<double>> drawn;
  for (std::size_t index = scenes.first; index < scenes.end; ++index) {
    Draw draw = job.draw(static_cast<int>(index));
    models.emplace_back(std::move(draw.scene));
    drawn.push_back(std::move(draw.parameters));
  }
  std::vector<Scan> const scans = run_survey(models, grid, options, effort);
  for (std::size_t n = 0; n < models.size(); ++n) add_scene(rows, models[n], drawn[n], scans[n]);
}

/// The file in which a data set grows. The first rank holds it, and the others send it their rows.
class PartialFile {
 public:
  PartialFile(fs::path const& file, Job const& job, Model const& first, Ranks const& ranks)
      : file_(file), ranks_(ranks) {
    if (ranks.is_first()) {
      std::string const owner = fingerprint(job.text, first.scene);
      if (!fs::exists(file)) {
        write_partial(file, "dataset", owner, [&](hdf5::Group& root) { lay_out_file(root, job, first); });
      }
      read_partial(file, file, owner, [&](hdf5::Group const& root) {
        std::vector<std::int32_t> const done = root.read<std::int32_t>("scenes_done").values;
        require(done.size() == 1 && done[0] >= 0 && done[0] <= variation_of(first.scene).count, file.string(),
                ": its count of scenes is impossible");
        done_ = done[0];
      });
      root_.emplace(hdf5::Group::open_for_update(file));
    }
    done_ = static_cast<int>(ranks.from_first(done_));
  }

  [[nodiscard]] int scenes_done() const { return done_; }

  /// All ranks together bring the next `count` scenes.
  void append(Rows const& rows, int count) {
    for (auto const& array : rows) {
      std::size_t row = done_;
      ranks_.gather(array.second, [&](std::span<double const> values) {
        if (values.empty()) return;
        root_->write_rows(array.first, row, values);
        Extents const extents = root_->extents(array.first);
        row += values.size() / (element_count(extents) / extents[0]);
      });
    }
    done_ += count;
    if (!root_) return;
    root_->flush();
    sync_file(file_, file_);  // or a power cut could leave the count without the scenes
    root_->write_rows<std::int32_t>("scenes_done", 0, {&done_, 1});
    root_->flush();
  }

 private:
  fs::path file_;
  Ranks const& ranks_;
  std::optional<hdf5::Group> root_;
  int done_ = 0;
};

}  // namespace

std::vector<std::string> check_dataset(Job const& job, Device device, Ranks const& ranks) {
  auto const warnings_of = [&](int index) {
    try {
      return build_and_check(job.draw(index).scene, device).model.scene.warnings;
    } catch (Error const& error) {
      fail(error.what(), " (in scene ", index, " of the data set)");
    }
  };
  std::vector<float> is_doubtful(variation_of(job.draw(0).scene).count);
  Share const share = ranks.share(is_doubtful.size());
  for (std::size_t index = share.first; index < share.end; ++index) {
    is_doubtful[index] = warnings_of(static_cast<int>(index)).empty() ? 0 : 1;
  }
  ranks.sum(is_doubtful);

  auto const first = static_cast<int>(std::ranges::find(is_doubtful, 1) - is_doubtful.begin());
  if (first == std::ssize(is_doubtful)) return {};
  std::vector<std::string> warnings = warnings_of(first);
  warnings.push_back(fmt::format("{} of the {} scenes have warnings; those above are for scene {}",
                                 std::ranges::count(is_doubtful, 1), is_doubtful.size(), first));
  return warnings;
}

DatasetRun run_dataset(Job const& job, fs::path const& file, SurveyOptions const& options, Ranks const& ranks) {
  Model const first(job.draw(0).scene);
  int const count = variation_of(first.scene).count;
  // Scenes in a batch share an absorbing layer, so all take the first one's.
  Grid const grid = make_grid(first.scene, first.lattice(), &first.voxels);
  std::size_t const batch = shots_per_batch(first.lattice(), options) / first.scene.trace_count();
  int const in_round = static_cast<int>(ranks.from_first(std::max<double>(1, batch))) * ranks.size();
  Rows const blank = no_rows(job, first);

  DatasetRun run;
  {
    PartialFile partial(partial_file(file), job, first, ranks);
    run.resumed = partial.scenes_done();
    while (partial.scenes_done() < count) {
      int const done = partial.scenes_done();
      int const scenes = std::min(in_round, count - done);
      SurveyOptions part = options;
      part.progress = [&](double fraction) {
        if (options.progress) options.progress((done - run.resumed + fraction * scenes) / (count - run.resumed));
      };
      Share const share = ranks.share(scenes);
      Rows rows = blank;
      run_scenes(job, {done + share.first, done + share.end}, grid, part, run.effort, rows);
      partial.append(rows, scenes);
    }
  }
  if (ranks.is_first()) move_into_place(partial_file(file), file);
  return run;
}

}  // namespace undertow::scene
