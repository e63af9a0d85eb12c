#include "imaging/inversion/inversion.hpp"
#include "scene/job.hpp"
#include "storage/formats/hdf5.hpp"

namespace undertow::imaging {
namespace {

/// A few planes at a time, to which each slab brings its cells. Only the first has a file.
void write_cells(hdf5::Group* root, std::string const& name, scene::Lattice const& lattice,
                 std::vector<double> const& values) {
  Extents extents;
  for (int axis = 0; axis < 3; ++axis) {
    if (axis != lattice.flat_axis) extents.push_back(lattice.cells[axis]);
  }
  if (root != nullptr) root->reserve<double>(name, extents);
  int const slowest = lattice.flat_axis == 0 ? 1 : 0, planes = lattice.cells[slowest];
  int const at_once = 1 + static_cast<int>((std::size_t{1} << 20) / (lattice.domain().count() / planes));
  for (int first = 0; first < planes; first += at_once) {
    scene::Region const part = sliced(lattice.domain(), slowest, first, std::min(first + at_once, planes));
    std::vector<double> ordered(part.count());
    overlap(part, lattice.own()).for_each([&](Cell const& cell) {
      ordered[part.index(cell)] = values[lattice.own_offset(cell)];
    });
    lattice.slabs().sum(ordered);
    if (root != nullptr) root->write_rows<double>(name, first, ordered);
  }
}

void write_models(hdf5::Group* root, scene::Lattice const& lattice, InversionResult const& result) {
  if (!result.image.empty()) write_cells(root, "image", lattice, result.image);
  write_cells(root, "epsilon", lattice, result.earth.permittivity);
  write_cells(root, "sigma", lattice, result.earth.conductivity);
  write_cells(root, "start/epsilon", lattice, result.start.permittivity);
  write_cells(root, "start/sigma", lattice, result.start.conductivity);
}

void write_fit(hdf5::Group group, scene::Lattice const& lattice, Fit const& fit) {
  std::size_t const steps = lattice.samples - 1, traces = fit.correlations.size();
  group.write("wavelets", {fit.wavelets.size() / steps, steps}, fit.wavelets);
  group.write("predicted", {traces, steps}, fit.traces);
  group.write("correlation", {traces}, fit.correlations);
  group.set_number("data_misfit", fit.misfit);
}

void write_traces(hdf5::Group group, Observations const& observations) {
  std::vector<int> numbers, gathers, held_out;
  std::vector<double> sources, receivers, traveltimes;
  for (Trace const& trace : observations.traces) {
    numbers.push_back(trace.number);
    gathers.push_back(trace.gather);
    held_out.push_back(trace.held_out ? 1 : 0);
    std::ranges::copy(observations.gathers[trace.gather][0].position, std::back_inserter(sources));
    std::ranges::copy(trace.receiver.position, std::back_inserter(receivers));
    traveltimes.push_back(trace.traveltime.value_or(-1));
  }
  std::size_t const count = numbers.size();
  group.write("observed", {count, observations.steps}, observations.values);
  group.write("number", {count}, numbers);
  group.write("gather", {count}, gathers);
  group.write("held_out", {count}, held_out);
  group.write("source", {count, 3}, sources);
  group.write("receiver", {count, 3}, receivers);
  group.write("traveltime", {count}, traveltimes);
  if (observations.time_zero) group.set_number("time_zero", *observations.time_zero);
}

}  // namespace

void write_inversion(std::filesystem::path const& file, scene::Model const& model, InversionResult const& result) {
  scene::Lattice const& lattice = model.lattice();
  if (!lattice.slabs().is_first()) return write_models(nullptr, lattice, result);
  hdf5::Group::write_file(file, "inversion", 1, [&](hdf5::Group& root) {
    root.set_text("Title", model.scene.title);
    root.set_text("undertow_job", scene::job_text(model.scene, file.parent_path()));
    root.set_number("dt", lattice.time_step);
    root.set_integers("nx_ny_nz", lattice.cells);
    root.set_numbers("dx_dy_dz", lattice.spacing);
    root.write("misfit", {result.misfits.size()}, result.misfits);
    root.write("stage", {result.stages.size()}, result.stages);
    write_fit(root.group("."), lattice, result.after);
    write_fit(root.create_group("start"), lattice, result.before);
    write_models(&root, lattice, result);
    write_traces(root.create_group("traces"), result.observations);
  });
}

}  // namespace undertow::imaging
