#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include "apps/python/arrays.hpp"
#include "apps/python/calls.hpp"
#include "apps/python/model_file.hpp"
#include "scene/absorber.hpp"
#include "scene/scan_file.hpp"
#include "storage/formats/files.hpp"

namespace undertow::python {
namespace {

namespace fs = std::filesystem;

struct Scan {
  double time_step;
  nb::typed<nb::dict, nb::str, NumPy<double>> channels, positions;
};

Scan to_python(scene::Model const& model, scene::Scan channels) {
  int const traces = model.scene.trace_count();
  Shape const shape{static_cast<std::size_t>(traces), static_cast<std::size_t>(model.lattice().samples)};
  Scan scan{model.lattice().time_step, {}, {}};
  for (scene::Channel& channel : channels) {
    if (channel.values.empty()) continue;
    std::string const antenna = fs::path(channel.group).filename();
    scan.channels[(antenna + "/" + channel.name).c_str()] = to_numpy(std::move(channel.values), shape, {1, traces});
    std::vector<double> positions;
    for (int trace = 0; trace < traces; ++trace)
      std::ranges::copy(scene::site_of(channel, model, trace).position, std::back_inserter(positions));
    scan.positions[antenna.c_str()] = to_numpy(std::move(positions), {shape[0], 3});
  }
  return scan;
}

Scan simulate(fs::path const& file, std::optional<int> traces, int number, std::optional<fs::path> const& output,
              Device device, std::optional<Progress> const& progress) {
  scene::CheckedModel const checked = load_model(file, traces, number, device);
  scene::Model const& model = checked.model;
  if (output) require_outputs({&*output, 1}, scene::input_files(model.scene));

  std::vector<scene::Scan> scans;
  auto const run = [&] {
    scene::Effort effort;
    scans = scene::run_survey({&model, 1}, scene::make_grid(model.scene, model.lattice(), &model.voxels),
                              {device, checked.memory.per_shot, report_progress}, effort);
    FileLock const lock;
    if (output) scene::write_scan(*output, model, scans[0]);
  };
  compute(run, progress);
  return to_python(model, std::move(scans[0]));
}

}  // namespace

void bind_simulate(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Scan>(module, "Scan", "The traces of a model file.")
      .def_ro("time_step", &Scan::time_step)
      .def_ro("channels", &Scan::channels, "[trace, sample], by names such as 'rx1/Ez'.")
      .def_ro("positions", &Scan::positions, "[trace, axis] in metres, by names such as 'rx1'.");
  module.def("simulate", &simulate, "model"_a, nb::kw_only(), "traces"_a = nb::none(), "scene"_a = 0,
             "output"_a = nb::none(), "device"_a = Device::cpu, "progress"_a = nb::none(),
             "Runs a gprMax model, a JSON job or one scene of a data set. `output` also gets the traces, as HDF5.");
}

}  // namespace undertow::python
