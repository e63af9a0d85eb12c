#include "propagators/solver/request.hpp"

namespace undertow {
namespace {

struct Checker {
  Survey const& survey;
  std::size_t cells;
  Device device;

  template <class T>
  void array(ArrayRef<T> const& given, std::string const& name, std::size_t size, char const* shape,
             bool needed = false) const {
    if (needed || !given.empty()) check_array(given, name, size, shape, device);
  }

  template <class T>
  void parameters(Parameters<T> const& given, std::string const& owner, bool is_model = false) const {
    array(given.permittivity, owner + "permittivity", cells, "cells", is_model);
    array(given.conductivity, owner + "conductivity", cells, "cells");
    array(given.permeability, owner + "permeability", cells, "cells");
    array(given.debye_strength, owner + "Debye strength", cells * survey.relaxation_times.size(),
          "relaxation times x cells");
    array(given.wavelets, owner + "array of wavelets", survey.sources.size() * survey.steps, "sources x steps",
          is_model);
  }

  template <class T>
  void traces(ArrayRef<T> const& given, std::string const& name, bool needed) const {
    array(given, "the array of " + name, survey.receivers.size() * survey.steps, "receivers x steps", needed);
  }
};

}  // namespace

template <class Real>
void check_arrays(Request<Real> const& request, Survey const& survey, std::size_t cells, Device device) {
  Checker const check{survey, cells, device};
  check.parameters(request.model, "the model's ", true);
  check.parameters(request.direction, "the direction's ");
  check.parameters(request.gradient, "the result's ");
  check.array(request.illumination, "the illumination", cells, "cells");
  bool const is_gauss_newton = request.forward_parts == 2 && request.backward_parts == 1;
  check.traces(request.misfit.traces, "traces", false);
  check.traces(request.misfit.tangents, "tangents", false);
  check.traces(request.misfit.weights, "weights",
               request.backward_parts > 0 && !is_gauss_newton && request.half != Half::first);
  check.traces(request.misfit.weight_tangents, "weight tangents", is_gauss_newton);
}

template void check_arrays(Request<float> const&, Survey const&, std::size_t, Device);
template void check_arrays(Request<double> const&, Survey const&, std::size_t, Device);

}  // namespace undertow
