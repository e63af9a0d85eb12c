#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include "apps/python/arrays.hpp"
#include "apps/python/calls.hpp"
#include "apps/python/model_file.hpp"
#include "imaging/inversion/inversion.hpp"
#include "scene/resume.hpp"
#include "storage/formats/files.hpp"

namespace undertow::python {
namespace {

namespace fs = std::filesystem;

using Log = nb::typed<nb::callable, nb::object(nb::str)>;

struct Estimate {
  NumPy<double> permittivity, conductivity, wavelets;
  NumPy<float> traces;
  NumPy<double> correlations;
  double misfit;
};

struct Inversion {
  Estimate start, end;
  std::optional<NumPy<double>> image;
  NumPy<double> misfits;
  NumPy<int> stages;
  NumPy<float> observed;
  NumPy<int> numbers, held_out;
  double time_step;
};

template <class T>
NumPy<T> as_list(std::vector<T> values) {
  Shape const shape{values.size()};
  return to_numpy(std::move(values), shape);
}

template <class T>
NumPy<T> as_series(std::vector<T> values, std::size_t steps) {
  Shape const shape{values.size() / steps, steps};
  return to_numpy(std::move(values), shape);
}

NumPy<double> as_cells(std::vector<double> values, scene::Lattice const& lattice) {
  Shape shape;
  std::vector<std::int64_t> strides;
  for (int axis = 0; axis < 3; ++axis) {
    if (axis == lattice.flat_axis) continue;
    shape.push_back(lattice.cells[axis]);
    strides.push_back(lattice.offset(scene::shifted({}, axis, 1)));
  }
  return to_numpy(std::move(values), shape, strides);
}

Inversion to_python(imaging::InversionResult result, scene::Lattice const& lattice) {
  std::size_t const steps = result.observations.steps;
  auto const estimate = [&](imaging::Earth& earth, imaging::Fit& fit) {
    return Estimate{as_cells(std::move(earth.permittivity), lattice),
                    as_cells(std::move(earth.conductivity), lattice),
                    as_series(std::move(fit.wavelets), steps),
                    as_series(std::move(fit.traces), steps),
                    as_list(std::move(fit.correlations)),
                    fit.misfit};
  };
  std::vector<int> numbers, held_out;
  for (imaging::Trace const& trace : result.observations.traces) {
    if (trace.held_out) held_out.push_back(static_cast<int>(numbers.size()));
    numbers.push_back(trace.number);
  }
  return {estimate(result.start, result.before),
          estimate(result.earth, result.after),
          result.image.empty() ? std::nullopt : std::optional(as_cells(std::move(result.image), lattice)),
          as_list(std::move(result.misfits)),
          as_list(std::move(result.stages)),
          as_series(std::move(result.observations.values), steps),
          as_list(std::move(numbers)),
          as_list(std::move(held_out)),
          lattice.time_step};
}

Inversion invert(fs::path const& file, std::optional<fs::path> const& output, Device device,
                 std::optional<Log> const& log, std::optional<Progress> const& progress) {
  scene::CheckedModel const checked = load_model(file, {}, 0, device);
  scene::Model const& model = checked.model;
  imaging::InversionOptions const options{device, output ? scene::partial_file(*output) : fs::path(),
                                          [&](std::string const& line) {
                                            if (log) call_back([&] { (*log)(line); });
                                          },
                                          [](std::string const& message) { call_back([&] { warn({message}); }); },
                                          report_progress};
  if (output) require_outputs(std::array{*output, options.state_file}, scene::input_files(model.scene));

  imaging::InversionResult result;
  auto const run = [&] {
    FileLock const lock;
    result = imaging::invert(model, options);
    if (!output) return;
    imaging::write_inversion(*output, model, result);
    fs::remove(options.state_file);
  };
  compute(run, progress);
  return to_python(std::move(result), model.lattice());
}

}  // namespace

void bind_invert(nb::module_& module) {
  using namespace nb::literals;
  auto const shared = nb::rv_policy::reference;  // the arrays keep their own memory alive
  nb::class_<Estimate>(module, "Estimate", "A model, and how well it explains the traces in the last stage's band.")
      .def_ro("permittivity", &Estimate::permittivity, shared, "[x, y, z], without a flat axis.")
      .def_ro("conductivity", &Estimate::conductivity, shared)
      .def_ro("wavelets", &Estimate::wavelets, shared, "[source, step], as dipole moments.")
      .def_ro("traces", &Estimate::traces, shared, "[trace, step], after the mute and the band.")
      .def_ro("correlations", &Estimate::correlations, shared, "Of each trace with the observed one.")
      .def_ro("misfit", &Estimate::misfit, "Of the traces that were fitted.");
  nb::class_<Inversion>(module, "Inversion")
      .def_ro("start", &Inversion::start)
      .def_ro("end", &Inversion::end)
      .def_ro("image", &Inversion::image, shared, "Of the linear optimiser: the change of the permittivity.")
      .def_ro("misfits", &Inversion::misfits, shared, "At the beginning of each stage, and after each iteration.")
      .def_ro("stages", &Inversion::stages, shared, "Of each of the misfits, from 0.")
      .def_ro("observed", &Inversion::observed, shared, "[trace, step], after the mute and the band.")
      .def_ro("numbers", &Inversion::numbers, shared, "The place of each trace in the data.")
      .def_ro("held_out", &Inversion::held_out, shared, "The rows of the traces that were not fitted.")
      .def_ro("time_step", &Inversion::time_step);
  module.def(
      "invert", &invert, "job"_a, nb::kw_only(), "output"_a = nb::none(), "device"_a = Device::cpu,
      "log"_a = nb::none(), "progress"_a = nb::none(),
      "Runs a job's inversion. With `output` it also writes HDF5, and goes on where an interrupted call stopped.");
}

}  // namespace undertow::python
