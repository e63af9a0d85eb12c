#include "apps/python/bindings.hpp"
#include "apps/python/calls.hpp"
#include "core/error.hpp"

namespace undertow::python {
namespace {

nb::handle input_warning;

void bind(nb::module_& module) {
  using namespace nb::literals;
  nb::set_leak_warnings(false);  // PyTorch keeps some objects beyond the end of the interpreter
  module.def("version", [] { return UNDERTOW_VERSION; });
  nb::exception<Error> const error(module, "Error", PyExc_RuntimeError);
  input_warning = PyErr_NewException("undertow._native.InputWarning", PyExc_UserWarning, nullptr);
  module.attr("InputWarning") = input_warning;

  nb::enum_<Device>(module, "Device").value("cpu", Device::cpu).value("cuda", Device::cuda);
  module.def("is_built", &is_built, "device"_a, "Whether this build has kernels for the device.");
  module.def("start", &start, nb::kw_only(), "threads"_a = 0, "gpu"_a = 0,
             "Chooses the number of CPU threads, or 0 for OpenMP's default, and the GPU. It must precede all work.");

  bind_survey(module);
  bind_solver(module);
  bind_simulate(module);
  bind_invert(module);
  bind_radar(module);
  bind_correlation(module);
}

}  // namespace

void warn(std::vector<std::string> const& messages, std::string const& prefix) {
  for (std::string const& message : messages) {
    if (PyErr_WarnEx(input_warning.ptr(), (prefix + message).c_str(), 1) < 0) throw nb::python_error();
  }
}

}  // namespace undertow::python

NB_MODULE(_native, module) { undertow::python::bind(module); }
