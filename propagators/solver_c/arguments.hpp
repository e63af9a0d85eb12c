// Checks the structs of solver_c.h, and makes the solver's own of them.
#pragma once

#include <string>

#include "propagators/solver/solver.hpp"
#include "propagators/solver_c/solver_c.h"

namespace undertow::solver_c {

/// A callback has asked for the end of the call.
struct Stopped : Error {
  using Error::Error;
};

template <class T>
T& given(T* pointer, std::string const& name) {
  require(pointer != nullptr, name, " is a null pointer");
  return *pointer;
}

Precision precision_from(int number, std::string const& name);
Field field_from(int number, std::string const& name);

/// Without its layers.
Grid grid_from(undertow_grid const& grid);
Survey survey_from(undertow_survey const& survey);
Execution execution_from(undertow_options const& options);
SolverOptions options_from(undertow_options const& options);

template <class Real>
struct Arrays {
  /// The solver checks its size.
  static ArrayRef<Real> array(undertow_array const& array, std::string const& name);

  template <class T = Real const>
  static Parameters<T> parameters(undertow_parameters const* arrays, std::string const& name) {
    undertow_parameters const& all = given(arrays, name);
    return {array(all.permittivity, name + "'s permittivity"), array(all.conductivity, name + "'s conductivity"),
            array(all.permeability, name + "'s permeability"), array(all.debye_strength, name + "'s Debye strength"),
            array(all.wavelets, name + "'s array of wavelets")};
  }

  static auto model(undertow_parameters const* arrays) { return parameters(arrays, "the model"); }
  static auto direction(undertow_parameters const* arrays) { return parameters(arrays, "the direction"); }
  static auto result(undertow_parameters const* arrays) { return parameters<Real>(arrays, "the result"); }
  static Misfit<Real> misfit(undertow_misfit const* misfit);
};

}  // namespace undertow::solver_c
