// Between tide-GPR's physical parameters and the coefficients of a step. With e = eps0 epsilon:
//
//     cb = dt / (e + sigma dt / 2)        ca = (e - sigma dt / 2) cb / dt        cq = dt / (mu0 mu)
#pragma once

#include <numbers>

#include "core/constants.hpp"
#include "core/dual.hpp"
#include "core/executor.hpp"
#include "propagators/c_api/call.hpp"

namespace undertow::c_api {

/// tide-GPR keeps the value that held before 2019.
inline constexpr double tide_permeability = 4e-7 * std::numbers::pi;

/// With a change of the parameters, also that of the coefficients.
template <class Real>
struct PrepareMaterial {
  Real const *epsilon, *sigma, *mu, *depsilon, *dsigma;
  Real *ca, *cb, *cq, *dca, *dcb;
  Real dt;

  explicit PrepareMaterial(Call const& call)
      : epsilon(call.pointer<Real>("epsilon")),
        sigma(call.pointer<Real>("sigma")),
        mu(call.pointer<Real>("mu")),
        depsilon(call.pointer<Real>("depsilon")),
        dsigma(call.pointer<Real>("dsigma")),
        ca(call.pointer<Real>("ca")),
        cb(call.pointer<Real>("cb")),
        cq(call.pointer<Real>("cq")),
        dca(call.pointer<Real>("dca")),
        dcb(call.pointer<Real>("dcb")),
        dt(call.real("dt")) {
    require(epsilon && sigma && mu && ca && cb && cq && !dca == !dcb, "an array of the material is null");
  }

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    Dual<Real> const stored = Real{vacuum_permittivity} * Dual<Real>{epsilon[i], depsilon == nullptr ? 0 : depsilon[i]};
    Dual<Real> const lost = dt / 2 * Dual<Real>{sigma[i], dsigma == nullptr ? 0 : dsigma[i]};
    Dual<Real> const decay = (stored - lost) / (stored + lost);
    Dual<Real> const gain = Dual<Real>{dt, 0} / (stored + lost);
    ca[i] = decay.value;
    cb[i] = gain.value;
    cq[i] = dt / (Real{tide_permeability} * mu[i]);
    if (dca != nullptr) dca[i] = decay.tangent, dcb[i] = gain.tangent;
  }
};

/// The chain rule from ca and cb back to the parameters, at one cell.
template <class Real>
struct ParameterGradient {
  Real epsilon, sigma;

  KOKKOS_FUNCTION ParameterGradient(Real ca, Real cb, Real grad_ca, Real grad_cb, Real dt)
      : epsilon(Real{vacuum_permittivity} / dt * cb * ((1 - ca) * grad_ca - cb * grad_cb)),
        sigma(-cb / 2 * ((1 + ca) * grad_ca + cb * grad_cb)) {}
};

template <class Real>
struct ShowParameterGradients {
  Real const *ca, *cb, *grad_ca, *grad_cb;
  Real *grad_eps, *grad_sigma;
  Real dt;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    ParameterGradient<Real> const gradient(ca[i], cb[i], grad_ca == nullptr ? 0 : grad_ca[i],
                                           grad_cb == nullptr ? 0 : grad_cb[i], dt);
    if (grad_eps != nullptr) grad_eps[i] = gradient.epsilon;
    if (grad_sigma != nullptr) grad_sigma[i] = gradient.sigma;
  }
};

/// A source adds f = scale cb wavelet. That is linear, so it also takes a gradient for f back to the wavelet.
template <class Real>
struct Sources {
  Real const* cb;
  std::int64_t const* indices;
  std::int64_t per_shot, points, steps, cells, shot_stride;
  Real scale;

  explicit Sources(Call const& call)
      : cb(call.pointer<Real>("cb")),
        indices(call.pointer<std::int64_t>("sources_i")),
        per_shot(call.integer("n_sources_per_shot")),
        points(per_shot * call.integer("n_shots")),
        steps(call.integer("nt")),
        cells(call.integer("model_numel")),
        shot_stride(call.integer("cb_batched") != 0 ? cells : 0),
        scale(call.real("source_scale")) {
    require(points == 0 || (points > 0 && cb && indices && call.pointer("wavelet")), "an array of the sources is null");
  }

  /// In the model; negative for an absent source.
  [[nodiscard]] KOKKOS_FUNCTION std::int64_t cell(std::int64_t point) const {
    return indices[point] < 0 || indices[point] >= cells ? -1 : point / per_shot * shot_stride + indices[point];
  }
};

template <class Real>
struct ScaleSources {
  Sources<Real> sources;
  Real const* from;
  Real* to;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    std::int64_t const cell = sources.cell(i % sources.points);
    to[i] = cell < 0 ? 0 : from[i] * sources.cb[cell] * sources.scale;
  }
};

/// The gradient for the cb of each source.
template <class Real>
struct CorrelateSources {
  Sources<Real> sources;
  Real const *wavelet, *grad_f;
  Real* grad_cb;

  KOKKOS_FUNCTION void operator()(std::int64_t point) const {
    double sum = 0;
    for (std::int64_t t = 0; t < sources.steps; ++t)
      sum += wavelet[t * sources.points + point] * grad_f[t * sources.points + point];
    grad_cb[point] = sum * sources.scale;
  }
};

/// One thread takes all sources, since they may share a cell and the sum should repeat bit for bit.
template <class Real>
struct AddSourceGradients {
  Sources<Real> sources;
  Real const* grad_cb;
  Real *grad_epsilon, *grad_sigma;
  Real dt;

  KOKKOS_FUNCTION void operator()(std::int64_t /*only*/) const {
    for (std::int64_t point = 0; point < sources.points; ++point) {
      std::int64_t const cell = sources.cell(point);
      if (cell < 0) continue;
      ParameterGradient<Real> const gradient(0, sources.cb[cell], 0, grad_cb[point], dt);
      if (grad_epsilon != nullptr) grad_epsilon[cell] += gradient.epsilon;
      if (grad_sigma != nullptr) grad_sigma[cell] += gradient.sigma;
    }
  }
};

template <class Real, class Space>
void prepare(Executor<Space> const& executor, Call const& call) {
  if (call.operation == Operation::prepare_material) {
    executor.for_each("prepare_material", call.integer("model_numel"), PrepareMaterial<Real>(call));
    return;
  }
  Sources<Real> const sources(call);
  bool const forward = call.operation == Operation::prepare_source;
  Real const* const from = call.pointer<Real>(forward ? "wavelet" : "grad_f");
  require(from != nullptr || sources.points == 0, "grad_f is null");
  if (Real* const to = call.pointer<Real>(forward ? "f" : "grad_wavelet")) {
    executor.for_each("scale_sources", sources.steps * sources.points, ScaleSources<Real>{sources, from, to});
  }
  if (forward) return;
  Real* const grad_cb = executor.template take<Real>("source_gradients", sources.points);
  executor.for_each("correlate_sources", sources.points,
                    CorrelateSources<Real>{sources, call.pointer<Real>("wavelet"), from, grad_cb});
  executor.for_each("add_source_gradients", 1,
                    AddSourceGradients<Real>{sources, grad_cb, call.pointer<Real>("grad_epsilon"),
                                             call.pointer<Real>("grad_sigma"), static_cast<Real>(call.real("dt"))});
}

}  // namespace undertow::c_api
