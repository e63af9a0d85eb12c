#include "scene/dataset.hpp"

#include <fmt/core.h>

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
  root.set_text("undertow_fingerprint", fingerprint(job.text, scene));
  write_survey_header(root, scene, lattice);
  for (Channel const& channel : channels(scene, lattice)) {
    if (!lattice.has(channel.component)) continue;
    reserve_samples(root, fmt::format("{}/{}", channel.group, channel.name),
                    {count, static_cast<std::size_t>(lattice.samples), static_cast<std::size_t>(scene.trace_count())},
                    scene);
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

void write_scene(hdf5::Group& root, int index, Model const& model, std::vector<double> const& drawn, Scan const& scan) {
  for (Channel const& channel : scan) {
    root.write_rows<double>(fmt::format("{}/{}", channel.group, channel.name), index, channel.values);
  }
  std::vector<float> permittivity, conductivity;
  std::vector<bool> is_metal;
  for (MatterId matter = 0; matter < model.voxels.matter_count(); ++matter) {
    is_metal.push_back(model.voxels.substance(matter).perfect_conductor);
  }
  model.lattice().domain().for_each([&](Cell const& cell) {
    permittivity.push_back(static_cast<float>(model.voxels.permittivity(cell)));
    conductivity.push_back(is_metal[model.voxels.matter(cell)] ? std::numeric_limits<float>::infinity()
                                                               : static_cast<float>(model.voxels.conductivity(cell)));
  });
  root.write_rows<float>("models/permittivity", index, permittivity);
  root.write_rows<float>("models/conductivity", index, conductivity);
  root.write_rows<std::int32_t>("models/seed", index, {&model.scene.seed, 1});
  for (std::size_t n = 0; n < drawn.size(); ++n) {
    root.write_rows<double>("parameters/" + variation_of(model.scene).parameters[n].name, index, {&drawn[n], 1});
  }
}

}  // namespace

std::vector<std::string> check_dataset(Job const& job, Device device) {
  int const count = variation_of(job.draw(0).scene).count;
  std::vector<std::string> warnings;
  int doubtful = 0, first_doubtful = 0;
  for (int index = 0; index < count; ++index) {
    try {
      std::vector<std::string> const own = build_and_check(job.draw(index).scene, device).model.scene.warnings;
      if (own.empty() || doubtful++ > 0) continue;
      warnings = own;
      first_doubtful = index;
    } catch (Error const& error) {
      fail(error.what(), " (in scene ", index, " of the data set)");
    }
  }
  if (doubtful > 0) {
    warnings.push_back(fmt::format("{} of the {} scenes have warnings; those above are for scene {}", doubtful, count,
                                   first_doubtful));
  }
  return warnings;
}

DatasetRun run_dataset(Job const& job, fs::path const& file, SurveyOptions const& options) {
  Model const first(job.draw(0).scene);
  int const count = variation_of(first.scene).count;
  // Scenes in a batch share an absorbing layer, so all take the first one's.
  Grid const grid = make_grid(first.scene, first.lattice(), &first.voxels);
  int const group =
      std::max(1, static_cast<int>(shots_per_batch(first.lattice(), options)) / first.scene.trace_count());

  fs::path const partial = partial_file(file);
  if (!fs::exists(partial)) {
    hdf5::Group::write_file(partial, "dataset", 1, [&](hdf5::Group& root) { lay_out_file(root, job, first); });
  }
  DatasetRun run;
  {
    hdf5::Group root = hdf5::Group::open_for_update(partial);
    require(root.has_attribute("undertow_fingerprint") &&
                root.text("undertow_fingerprint") == fingerprint(job.text, first.scene),
            partial.string(), ": is the unfinished work of another job or version; delete it, or name another output");
    run.resumed = root.read<std::int32_t>("scenes_done").values.at(0);
    for (int done = run.resumed; done < count;) {
      std::vector<Model> models;
      std::vector<std::vector<double>> drawn;
      for (int index = done; index < std::min(count, done + group); ++index) {
        Draw draw = job.draw(index);
        models.emplace_back(std::move(draw.scene));
        drawn.push_back(std::move(draw.parameters));
      }
      SurveyOptions part = options;
      part.progress = [&](double fraction) {
        double const scenes = done - run.resumed + fraction * static_cast<double>(models.size());
        if (options.progress) options.progress(scenes / (count - run.resumed));
      };
      std::vector<Scan> const scans = run_survey(models, grid, part, run.effort);
      for (std::size_t n = 0; n < models.size(); ++n) write_scene(root, done++, models[n], drawn[n], scans[n]);
      root.flush();
      root.write_rows<std::int32_t>("scenes_done", 0, {&done, 1});
      root.flush();
    }
  }
  move_into_place(partial, file);
  return run;
}

}  // namespace undertow::scene
