// One call of a solver, whichever it is.
#pragma once

#include <string>

#include "propagators/solver/solver.hpp"

namespace undertow {

/// An adjoint may be cut in two calls, between which the forward wave's histories stay where they are.
enum class Half { both, first, second };

template <class Real>
struct Request {
  Parameters<Real const> model, direction{};
  Misfit<Real> misfit{};
  Parameters<Real> gradient{};
  ArrayRef<Real> illumination{};
  int forward_parts = 1;   ///< 2 with the tangent
  int backward_parts = 0;  ///< 2 in a Hessian product
  Half half = Half::both;

  /// Whether anything is wanted for the cells, so that the forward wave must be stored.
  [[nodiscard]] bool has_images() const {
    return !(gradient.permittivity.empty() && gradient.conductivity.empty() && gradient.permeability.empty() &&
             gradient.debye_strength.empty() && illumination.empty());
  }
};

template <class T>
void check_array(ArrayRef<T> const& array, std::string const& name, std::size_t size, char const* shape,
                 Device device) {
  require(array.size() == size, name, " has ", array.size(), " values, and must have ", size, " (", shape, ")");
  require(array.device() == Device::cpu || device == Device::cuda, name, " is on the GPU, and the solver on the CPU");
}

/// Refuses arrays that are missing, of the wrong size, or out of the reach of the device.
template <class Real>
void check_arrays(Request<Real> const& request, Survey const& survey, std::size_t cells, Device device);

}  // namespace undertow
