// The parts of the module undertow._native.
#pragma once

#include <nanobind/nanobind.h>

#include <string>
#include <vector>

namespace undertow::python {

namespace nb = nanobind;

/// A Python function that hears the share of a call that is done.
using Progress = nb::typed<nb::callable, nb::object(double)>;

void bind_survey(nb::module_& module);
void bind_solver(nb::module_& module);
void bind_simulate(nb::module_& module);
void bind_invert(nb::module_& module);
void bind_radar(nb::module_& module);
void bind_correlation(nb::module_& module);

/// Issues each as an InputWarning.
void warn(std::vector<std::string> const& messages, std::string const& prefix = {});

}  // namespace undertow::python
