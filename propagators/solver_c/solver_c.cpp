#include "propagators/solver_c/solver_c.h"

#include <cstdio>
#include <variant>

#include "core/engine_calls.hpp"
#include "propagators/solver_c/arguments.hpp"

using namespace undertow;
using namespace undertow::solver_c;

struct undertow_solver {
  std::variant<Solver<float>, Solver<double>> solver;
};

namespace {

// Not a string, so that keeping a failure to allocate needs no allocation.
thread_local char message[1024];

int report(int status, char const* entry, char const* reason) noexcept {
  std::snprintf(message, sizeof message, "%s: %s", entry, reason);
  return status;
}

int guarded(char const* entry, auto const& body) noexcept {
  try {
    body();
    message[0] = '\0';
    return UNDERTOW_OK;
  } catch (Stopped const& stop) {
    return report(UNDERTOW_STOPPED, entry, stop.what());
  } catch (std::bad_alloc const&) {
    return report(UNDERTOW_FAILED, entry, "not enough memory");
  } catch (std::exception const& failure) {
    return report(UNDERTOW_FAILED, entry, failure.what());
  } catch (...) {
    return report(UNDERTOW_FAILED, entry, "a callback threw an exception");
  }
}

/// Calls body(solver, its Arrays) on the engine's thread.
int with_solver(char const* entry, undertow_solver* handle, auto const& body) noexcept {
  auto const in_precision = [&]<class Real>(Solver<Real>& solver) { body(solver, Arrays<Real>()); };
  return guarded(entry, [&] {
    auto& either = given(handle, "the solver").solver;
    engine::compute([&] { std::visit(in_precision, either); });
  });
}

template <class Real>
undertow_solver* make_solver(undertow_survey const& survey, undertow_options const& options) {
  return new undertow_solver{Solver<Real>(execution_from(options), survey_from(survey), options_from(options))};
}

}  // namespace

char const* undertow_message() { return message; }

int undertow_start(int threads, int gpu) {
  return guarded(__func__, [&] { engine::start(threads, gpu); });
}

int undertow_stability_limit(undertow_grid const* grid, double least_permittivity, double* time_step) {
  return guarded(__func__, [&] {
    require(least_permittivity > 0, "the least permittivity is ", least_permittivity);
    given(time_step, "the result") = stability_limit(grid_from(given(grid, "the grid")), least_permittivity);
  });
}

int undertow_nyquist_sampling(double time_step, double highest_frequency, int* sampling) {
  return guarded(__func__, [&] { given(sampling, "the result") = nyquist_sampling(time_step, highest_frequency); });
}

int undertow_solver_create(undertow_survey const* survey, undertow_options const* options, undertow_solver** solver) {
  return guarded(__func__, [&] {
    given(solver, "the place for the solver") = nullptr;
    undertow_survey const& described = given(survey, "the survey");
    undertow_options const chosen = options != nullptr ? *options : undertow_options{};
    bool const is_float = precision_from(chosen.precision, "the precision") == Precision::float32;
    engine::compute([&] { *solver = (is_float ? make_solver<float> : make_solver<double>)(described, chosen); });
  });
}

void undertow_solver_destroy(undertow_solver* solver) {
  if (solver == nullptr) return;
  try {
    engine::Discard<undertow_solver>()(solver);
  } catch (std::exception const& failure) {
    report(UNDERTOW_FAILED, __func__, failure.what());
  }
}

int undertow_solver_forward(undertow_solver* solver, undertow_parameters const* model, undertow_array traces) {
  return with_solver(__func__, solver, [&](auto& bound, auto as) {
    bound.forward(as.model(model), as.array(traces, "the array of traces"));
  });
}

int undertow_solver_tangent(undertow_solver* solver, undertow_parameters const* model,
                            undertow_parameters const* direction, undertow_array traces, undertow_array tangents) {
  return with_solver(__func__, solver, [&](auto& bound, auto as) {
    bound.tangent(as.model(model), as.direction(direction), as.array(traces, "the array of traces"),
                  as.array(tangents, "the array of tangents"));
  });
}

int undertow_solver_adjoint(undertow_solver* solver, undertow_parameters const* model, undertow_array weights,
                            undertow_parameters const* gradient) {
  return with_solver(__func__, solver, [&](auto& bound, auto as) {
    bound.adjoint(as.model(model), as.array(weights, "the array of weights"), as.result(gradient));
  });
}

int undertow_solver_gradient(undertow_solver* solver, undertow_parameters const* model, undertow_misfit const* misfit,
                             undertow_parameters const* gradient, undertow_array const* illumination) {
  return with_solver(__func__, solver, [&](auto& bound, auto as) {
    bound.gradient(as.model(model), as.misfit(misfit), as.result(gradient),
                   as.array(illumination != nullptr ? *illumination : undertow_array{}, "the illumination"));
  });
}

int undertow_solver_gauss_newton_product(undertow_solver* solver, undertow_parameters const* model,
                                         undertow_parameters const* direction, undertow_misfit const* misfit,
                                         undertow_parameters const* product) {
  return with_solver(__func__, solver, [&](auto& bound, auto as) {
    bound.gauss_newton_product(as.model(model), as.direction(direction), as.misfit(misfit), as.result(product));
  });
}

int undertow_solver_hessian_product(undertow_solver* solver, undertow_parameters const* model,
                                    undertow_parameters const* direction, undertow_misfit const* misfit,
                                    undertow_parameters const* product) {
  return with_solver(__func__, solver, [&](auto& bound, auto as) {
    bound.hessian_product(as.model(model), as.direction(direction), as.misfit(misfit), as.result(product));
  });
}

int undertow_solver_start(undertow_solver* solver, undertow_parameters const* model, int shot) {
  return with_solver(__func__, solver, [&](auto& bound, auto as) { bound.start(as.model(model), shot); });
}

int undertow_solver_step(undertow_solver* solver, int steps) {
  return with_solver(__func__, solver, [&](auto& bound, auto /*as*/) { bound.step(steps); });
}

int undertow_solver_read(undertow_solver* solver, int field, undertow_array values) {
  return with_solver(__func__, solver, [&](auto& bound, auto as) {
    bound.read(field_from(field, "the field"), as.array(values, "the array for the field"));
  });
}
