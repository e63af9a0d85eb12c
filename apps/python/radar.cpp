#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "apps/python/arrays.hpp"
#include "apps/python/calls.hpp"
#include "storage/formats/radargram.hpp"

namespace undertow::python {
namespace {

namespace fs = std::filesystem;

// Files need no Kokkos, and so can be read in forked workers and beside a running solver.
auto with_files(auto const& work) {
  Unlocked const unlocked;
  FileLock const lock;
  return work();
}

Radargram read(fs::path const& file, std::optional<std::string> const& channel) {
  Radargram radargram = with_files([&] { return read_radargram(file, channel.value_or("")); });
  warn(radargram.warnings, file.string() + ": ");
  return radargram;
}

void write(fs::path const& file, Radargram const& radargram) {
  warn(with_files([&] { return write_radargram(file, radargram); }), file.string() + ": ");
}

NumPy<double> view(std::vector<double>& values) { return {values.data(), {values.size()}}; }

}  // namespace

void bind_radar(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Radargram>(module, "Radargram", "Traces from a file, in SI units. Its arrays may be changed in place.")
      .def_prop_ro(
          "values",
          [](Radargram& self) {
            return NumPy<float>(self.values.data(), {self.traces, self.samples});
          },
          "[trace, sample], with zero for no signal.")
      .def_prop_ro(
          "positions", [](Radargram& self) { return view(self.positions); }, "Along the line; empty if unknown.")
      .def_prop_ro(
          "elevations", [](Radargram& self) { return view(self.elevations); }, "Empty if unknown.")
      .def_ro("time_step", &Radargram::dt)
      .def_ro("marker_samples", &Radargram::marker_samples, "Leading samples that hold the instrument's counters.")
      .def_ro("time_zero", &Radargram::time_zero)
      .def_ro("frequency", &Radargram::frequency, "The antenna's nominal one.")
      .def_ro("separation", &Radargram::separation, "Of the antennas.")
      .def_ro("permittivity", &Radargram::permittivity, "Of the ground, as the operator set it.")
      .def_ro("format", &Radargram::format)
      .def_ro("title", &Radargram::title)
      .def_ro("antenna", &Radargram::antenna)
      .def_ro("channel", &Radargram::channel, "The one that was read.")
      .def_ro("channels", &Radargram::channels, "All that the file has.")
      .def_ro("steps", &Radargram::steps, "The processing so far.");
  module.def("read_radargram", &read, "file"_a, "channel"_a = nb::none(),
             "Reads DZT, RD3, RD7, DT1, SEG-Y or HDF5. Channels have names such as '2' or 'rx1/Ez'.");
  module.def("write_radargram", &write, "file"_a, "radargram"_a, "Writes HDF5 or SEG-Y, going by the extension.");
}

}  // namespace undertow::python
