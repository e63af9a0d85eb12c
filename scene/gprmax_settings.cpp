// The gprMax commands for the grid, the absorbing layer, and files other than the traces.
#include "scene/gprmax_reader.hpp"

namespace undertow::scene::gprmax {
namespace {

double positive_number(Command& command) {
  double const value = command.number();
  require(value > 0, command.origin(), ": ", value, " must be above 0");
  return value;
}

Vector positive_vector(Command& command) {
  return {positive_number(command), positive_number(command), positive_number(command)};
}

void read_time_window(Command& command, Reader& reader) {
  reader.scene.samples = command.take_integer();
  require(reader.scene.samples.value_or(1) > 0, command.origin(), ": must be above 0");
  if (!reader.scene.samples) reader.scene.time_window = positive_number(command);
}

void read_stability_factor(Command& command, Reader& reader) {
  reader.scene.stability_factor = positive_number(command);
  require(reader.scene.stability_factor <= 1, command.origin(), ": must be at most 1, or the run is unstable");
}

void read_pml_cells(Command& command, Reader& reader) {
  AbsorbingLayer& pml = reader.scene.pml;
  pml.origin = command.origin();
  pml.cells.fill(command.integer());
  for (int side = 1; command.has_more(); ++side) pml.cells[side] = command.integer();
}

Grading read_grading(Command& command) {
  Grading grading;
  grading.power = static_cast<int>(choose(
      command.word(), {"constant", "linear", "quadratic", "cubic", "quartic", "quintic", "sextic", "septic", "octic"},
      command.origin()));
  grading.reverse = choose(command.word(), {"forward", "reverse"}, command.origin()) == 1;
  grading.min = command.number();
  if (!command.take("none")) grading.max = command.number();
  return grading;
}

void read_pml_cfs(Command& command, Reader& reader) {
  AbsorbingLayer& pml = reader.scene.pml;
  require(++reader.pml_terms <= 2, command.origin(), ": may be given at most twice");
  pml.origin = command.origin();
  StretchProfile& term = reader.pml_terms == 1 ? pml : pml.second.emplace();
  term = {read_grading(command), read_grading(command), read_grading(command)};
  if (term.sigma.max == 0.) term.sigma.max.reset();
}

template <class T>
T read_excerpt(Command& command) {
  auto excerpt = spanned_by<T>(command);
  if (command.remaining() > 1) excerpt.step = command.numbers<3>();
  return excerpt;
}

void read_snapshot(Command& command, Reader& reader) {
  auto snapshot = read_excerpt<Snapshot>(command);
  if (std::optional<int> const iteration = command.take_integer()) {
    require(*iteration > 0, command.origin(), ": iterations count from 1");
    snapshot.sample = *iteration - 1;
  } else {
    snapshot.time = command.number();
  }
  snapshot.name = command.word();
  reader.scene.snapshots.push_back(std::move(snapshot));
}

void read_geometry_view(Command& command, Reader& reader) {
  auto view = read_excerpt<GeometryView>(command);
  view.name = command.word();
  view.edges = choose(command.word(), {"n", "f"}, command.origin()) == 1;
  reader.scene.geometry_views.push_back(std::move(view));
}

void read_voxel_export(Command& command, Reader& reader) {
  reader.scene.voxel_exports.push_back(read_excerpt<Excerpt>(command));
  reader.scene.voxel_exports.back().name = command.word();
}

void read_output_folder(Command& command, Reader& reader) {
  reader.scene.output_folder = std::filesystem::path(command.folder()) / command.arguments();
}

}  // namespace

std::vector<Syntax> setting_commands() {
  using enum Syntax::Count;
  auto const read_formulation = [](Command& c, Reader& r) {
    r.scene.pml.multipole = choose(c.word(), {"HORIPML", "MRIPML"}, c.origin()) == 1;
  };
  return {
      {"#domain", "x y z", [](Command& c, Reader& r) { r.scene.size = positive_vector(c); }, one},
      {"#dx_dy_dz", "x y z", [](Command& c, Reader& r) { r.scene.spacing = positive_vector(c); }, one},
      {"#time_window", "time", read_time_window, one},
      {"#time_step_stability_factor", "factor", read_stability_factor, at_most_one},
      {"#title", "[text...]", [](Command& c, Reader& r) { r.scene.title = c.arguments(); }, at_most_one},
      {"#messages", "y|n", [](Command& c, Reader& r) { r.scene.messages = c.yes_or_no(); }, at_most_one},
      {"#num_threads", "count", [](Command& c, Reader& r) { r.scene.threads = c.integer(); }, at_most_one},
      {"#pml_cells", "x0 [y0 z0 xmax ymax zmax]", read_pml_cells, at_most_one},
      {"#pml_formulation", "HORIPML|MRIPML", read_formulation, at_most_one},
      {"#pml_cfs", "profile direction min max profile direction min max profile direction min max", read_pml_cfs},
  };
}

std::vector<Syntax> output_commands() {
  return {
      {"#output_dir", "folder...", read_output_folder, Syntax::Count::at_most_one},
      {"#snapshot", "x0 y0 z0 x1 y1 z1 dx dy dz time name", read_snapshot},
      {"#geometry_view", "x0 y0 z0 x1 y1 z1 dx dy dz name n|f", read_geometry_view},
      {"#geometry_objects_write", "x0 y0 z0 x1 y1 z1 name", read_voxel_export},
  };
}

}  // namespace undertow::scene::gprmax
