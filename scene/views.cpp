#include "scene/views.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/runtime.hpp"
#include "scene/antennas.hpp"
#include "scene/job.hpp"
#include "scene/voxel_file.hpp"
#include "storage/formats/array.hpp"
#include "storage/formats/vtk.hpp"

namespace undertow::scene {
namespace {

namespace fs = std::filesystem;

/// The cells of an excerpt, each `step` cells of the model wide.
class Sampling {
 public:
  Sampling(Excerpt const& excerpt, Lattice const& lattice)
      : region_(lattice.solid_region(excerpt)), step_(lattice.node(excerpt.step.value_or(lattice.spacing))) {
    for (int axis = 0; axis < 3; ++axis) {
      require(step_[axis] >= 1, excerpt.origin, ": its step along ", axis_letter(axis), " is less than a cell");
      step_[axis] = std::min(step_[axis], region_.size(axis));
      image_.cells[axis] = round_index(1. * region_.size(axis) / step_[axis]);
      image_.spacing[axis] = step_[axis] * lattice.spacing[axis];
    }
    image_.origin = lattice.position(region_.from);
  }

  [[nodiscard]] Region const& region() const { return region_; }
  [[nodiscard]] Cell const& step() const { return step_; }
  [[nodiscard]] vtk::Image const& image() const { return image_; }
  [[nodiscard]] std::size_t count() const { return Region{{}, image_.cells}.count(); }

  /// Calls visit(place, first cell of the model) on all threads. VTK has x fastest and the engine may not, so the
  /// cells come in blocks that stay in the cache.
  void for_each(auto const& visit) const {
    constexpr int edge = 16;
    Cell const& cells = image_.cells;
    Region const all{{}, {cells[2], cells[1], cells[0]}};
    std::vector<Region> blocks;
    Region{{}, {(cells[2] + edge - 1) / edge, (cells[1] + edge - 1) / edge, (cells[0] + edge - 1) / edge}}.for_each(
        [&](Cell const& number) {
          Region& block = blocks.emplace_back();
          for (int axis = 0; axis < 3; ++axis)
            block = sliced(block, axis, number[axis] * edge, std::min((number[axis] + 1) * edge, all.to[axis]));
        });
    for_each_on_host("undertow::scene::view", blocks.size(), [&](std::size_t n) {
      blocks[n].for_each([&](Cell const& zyx) {
        Cell const& from = region_.from;
        visit(all.index(zyx),
              Cell{from[0] + zyx[2] * step_[0], from[1] + zyx[1] * step_[1], from[2] + zyx[0] * step_[2]});
      });
    });
  }

  [[nodiscard]] std::optional<std::size_t> place_of(Cell const& cell) const {
    if (!region_.contains(cell)) return std::nullopt;
    std::size_t place = 0;
    for (int axis = 2; axis >= 0; --axis) {
      place = place * image_.cells[axis] +
              std::min((cell[axis] - region_.from[axis]) / step_[axis], image_.cells[axis] - 1);
    }
    return place;
  }

 private:
  Region region_;
  Cell step_;
  vtk::Image image_;
};

/// The job without its long lists, which a series of snapshots would repeat in every file.
std::string settings_of(Scene scene, fs::path const& folder) {
  scene.materials.clear();
  scene.shapes.clear();
  scene.receivers.clear();
  scene.shots.clear();
  return job_text(scene, folder);
}

vtk::Notes notes_on(Model const& model, std::string const& settings) {
  return {{{"Title", {model.scene.title}}, {"undertow_settings", {settings}}}, {}};
}

vtk::Notes with_materials(vtk::Notes notes, Model const& model) {
  std::vector<std::string>& names = notes.texts.emplace_back("Materials", std::vector<std::string>()).second;
  for (MatterId matter = 0; matter < model.voxels.matter_count(); ++matter) names.push_back(model.voxels.name(matter));
  return notes;
}

void write_cell_view(fs::path const& file, Sampling const& sampling, Model const& model, vtk::Notes const& notes) {
  Scene const& scene = model.scene;
  Lattice const& lattice = model.lattice();
  std::vector<std::uint32_t> material(sampling.count());
  std::vector<float> permittivity(sampling.count()), conductivity(sampling.count());
  std::vector<std::int8_t> sources(sampling.count()), receivers(sampling.count());
  sampling.for_each([&](std::size_t place, Cell const& cell) {
    material[place] = model.voxels.matter(cell);
    permittivity[place] = static_cast<float>(model.voxels.permittivity(cell));
    conductivity[place] = static_cast<float>(model.voxels.conductivity(cell));
    sources[place] =
        static_cast<std::int8_t>(lattice.in_pml(cell) || lattice.in_pml({cell[0] + 1, cell[1] + 1, cell[2] + 1}));
  });
  auto const mark = [&](std::vector<std::int8_t>& marks, Site const& site, std::int8_t value) {
    if (std::optional const place = sampling.place_of(lattice.node(site.position))) marks[*place] = value;
  };
  for (int trace = 0; trace < scene.trace_count(); ++trace) {
    for (std::size_t n = 0; n < scene.sources.size(); ++n) mark(sources, source_site(scene, lattice, n, trace), 2);
    for (std::size_t n = 0; n < scene.receivers.size(); ++n) {
      mark(receivers, receiver_site(scene, lattice, n, trace), 1);
    }
  }
  vtk::write_image(file, sampling.image(),
                   {{"Material", 1, material},
                    {"Permittivity", 1, permittivity},
                    {"Conductivity", 1, conductivity},
                    {"Sources_PML", 1, sources},
                    {"Receivers", 1, receivers}},
                   notes);
}

/// Edges that are averaged have the material -1.
void write_edge_view(fs::path const& file, Region const& region, Model const& model, vtk::Notes const& notes) {
  Lattice const& lattice = model.lattice();
  Region const nodes{region.from, {region.to[0] + 1, region.to[1] + 1, region.to[2] + 1}};
  std::vector<float> points, permittivity;
  std::vector<std::int64_t> ends, material;
  nodes.for_each([&](Cell const& node) {
    for (double const coordinate : lattice.position(node)) points.push_back(static_cast<float>(coordinate));
    for (int axis = 0; axis < 3; ++axis) {
      if (node[axis] == region.to[axis] || !lattice.domain().contains(node)) continue;
      Blend const blend = model.voxels.painted_blend(electric(axis), node);
      for (Cell const& end : {node, shifted(node, axis, 1)}) {
        ends.push_back(static_cast<std::int64_t>(nodes.index(end)));
      }
      material.push_back(is_pure(blend) ? std::int64_t{blend[0]} : -1);
      permittivity.push_back(static_cast<float>(model.voxels.substance(blend).permittivity));
    }
  });
  vtk::write_lines(file, points, ends, {{"Material", 1, material}, {"Permittivity", 1, permittivity}}, notes);
}

/// Moves each component to the centres of the snapshot's cells: E from their four edges, H from their two faces.
std::vector<float> centred_field(Component (*kind)(int), Sampling const& sampling, Lattice const& lattice,
                                 FieldReader const& read) {
  std::vector<float> vectors(3 * sampling.count());
  for (int axis = 0; axis < 3; ++axis) {
    if (!lattice.has(kind(axis))) continue;
    std::vector<Cell> corners{{}};
    for (int other = 0; other < 3; ++other) {
      if (other == lattice.flat_axis || (other == axis) == is_electric(kind(axis))) continue;
      for (std::size_t n = corners.size(); n-- > 0;) {
        corners.push_back(shifted(corners[n], other, sampling.step()[other]));
      }
    }
    std::vector<double> const field = read(kind(axis));
    std::vector<double> sums(sampling.count());
    sampling.for_each([&](std::size_t place, Cell const& cell) {
      for (Cell const& corner : corners) {
        Cell const node{cell[0] + corner[0], cell[1] + corner[1], cell[2] + corner[2]};
        if (lattice.own().contains(node)) sums[place] += field[lattice.own_offset(node)];
      }
    });
    lattice.slabs().sum(sums);
    for (std::size_t place = 0; place < sums.size(); ++place) {
      vectors[3 * place + axis] = static_cast<float>(sums[place] / static_cast<double>(corners.size()));
    }
  }
  return vectors;
}

}  // namespace

Views::Views(Model const& model, fs::path const& scan_file)
    : model_(model), folder_(scan_file.parent_path()), stem_(scan_file.stem()) {
  Lattice const& lattice = model.lattice();
  for (GeometryView const& view : model.scene.geometry_views) {
    require(!view.edges || Sampling(view, lattice).step() == Cell{1, 1, 1}, view.origin,
            ": a view of edges has the model's own cells");
  }
  for (Snapshot const& snapshot : model.scene.snapshots) {
    Sampling const fits(snapshot, lattice);
    int const first = snapshot.sample.value_or(round_index(snapshot.time.value_or(0) / lattice.time_step));
    require(first < lattice.samples, snapshot.origin, ": at ", first * lattice.time_step,
            " s it comes after the time window, which ends at ", (lattice.samples - 1) * lattice.time_step, " s");
    auto const add_frame = [&](int sample, std::string name) {
      require((frames_.size() + 1) * model.scene.trace_count() <= 1'000'000, snapshot.origin,
              ": the snapshots of all traces would be more than a million files");
      frames_.push_back({&snapshot, sample, std::move(name)});
    };
    if (!snapshot.interval) {
      add_frame(first, snapshot.name);
      continue;
    }
    double const apart = *snapshot.interval / lattice.time_step;
    require(apart > .999, snapshot.origin, ": its interval is less than the time step, ", lattice.time_step, " s");
    for (int n = 0; first + round_index(n * apart) < lattice.samples; ++n) {
      add_frame(first + round_index(n * apart), fmt::format("{}_{:04}", snapshot.name, n));
    }
  }
  std::ranges::stable_sort(frames_, {}, &Frame::sample);
}

fs::path Views::file_of(GeometryView const& view) const {
  return folder_ / (view.name + (view.edges ? ".vtp" : ".vti"));
}

std::array<fs::path, 2> Views::files_of(Excerpt const& voxel_export) const {
  return {folder_ / (voxel_export.name + ".h5"), folder_ / (voxel_export.name + "_materials.txt")};
}

fs::path Views::file_of(Frame const& frame, int trace) const {
  std::string const number = model_.scene.trace_count() > 1 ? std::to_string(trace + 1) : "";
  return folder_ / fmt::format("{}_snaps{}", stem_, number) / (frame.name + ".vti");
}

std::vector<fs::path> Views::geometry_files() const {
  std::vector<fs::path> files;
  for (GeometryView const& view : model_.scene.geometry_views) files.push_back(file_of(view));
  for (Excerpt const& excerpt : model_.scene.voxel_exports) {
    std::ranges::copy(files_of(excerpt), std::back_inserter(files));
  }
  return files;
}

std::vector<fs::path> Views::snapshot_files() const {
  std::vector<fs::path> files;
  for (Frame const& frame : frames_) {
    for (int trace = 0; trace < model_.scene.trace_count(); ++trace) files.push_back(file_of(frame, trace));
  }
  return files;
}

void Views::write_geometry() const {
  if (model_.lattice().slabs().size() > 1 && !geometry_files().empty()) {
    return Views(Model(model_.scene), folder_ / stem_).write_geometry();
  }
  for (GeometryView const& view : model_.scene.geometry_views) {
    Sampling const sampling(view, model_.lattice());
    vtk::Notes const notes = with_materials(notes_on(model_, settings_of(model_.scene, folder_)), model_);
    view.edges ? write_edge_view(file_of(view), sampling.region(), model_, notes)
               : write_cell_view(file_of(view), sampling, model_, notes);
  }
  for (Excerpt const& excerpt : model_.scene.voxel_exports) {
    auto const [voxels, materials] = files_of(excerpt);
    write_voxel_file(model_.voxels, model_.lattice().solid_region(excerpt), model_.scene.title,
                     job_text(model_.scene, folder_), voxels, materials);
  }
}

void Views::watch(SurveyOptions& options) const {
  for (Frame const& frame : frames_) {
    if (options.pauses.empty() || options.pauses.back() != frame.sample) options.pauses.push_back(frame.sample);
  }
  if (frames_.empty()) return;
  options.observe = [this, settings = settings_of(model_.scene, folder_)](int sample, int trace,
                                                                          FieldReader const& read) {
    Lattice const& lattice = model_.lattice();
    for (Frame const& frame : std::span(std::ranges::lower_bound(frames_, sample, {}, &Frame::sample), frames_.end())) {
      if (frame.sample != sample) break;
      Sampling const sampling(*frame.snapshot, lattice);
      std::vector<float> const e = centred_field(electric, sampling, lattice, read);
      std::vector<float> const h = centred_field(magnetic, sampling, lattice, read);
      require(all_finite(e) && all_finite(h), frame.snapshot->origin,
              ": the run went unstable: the fields are no longer finite");
      if (!lattice.slabs().is_first()) continue;
      vtk::Notes notes = notes_on(model_, settings);
      notes.time = sample * lattice.time_step;
      vtk::write_image(file_of(frame, trace), sampling.image(), {{"E-field", 3, e}, {"H-field", 3, h}}, notes);
    }
  };
}

}  // namespace undertow::scene
