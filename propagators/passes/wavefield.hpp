// Moves a state between a caller's arrays and a propagator's.
#pragma once

#include "propagators/passes/cell_model.hpp"

namespace undertow {

/// Between multipliers and the variables of the adjoint rule: gain lambda_E and -gain lambda_H.
template <class Real, int Block, Copy Direction>
struct ExchangeMultipliers {
  Blocked<Real, Block> fields;
  ModelView<Real> model;
  Strides strides;
  Real* arrays[6];
  int components;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Place const& at, int item) const {
    std::int64_t const cell = model.strides(at);
    Real const factor = item < components ? model.gain[0][cell] : -model.magnetic_gain[cell];
    if constexpr (Direction == Copy::in) {
      fields(at, item) = factor * arrays[item][strides(at)];
    } else {
      arrays[item][strides(at)] = quotient(fields(at, item), factor);
    }
  }
};

template <class Real, int Block, Copy Direction>
struct ExchangePolarisation {
  Blocked<Real, Block> poles, fields;
  Strides model_strides, strides;
  std::int64_t model_pole_stride, cells;
  DebyeModel<Real> debye;  ///< with the polarisations in the order of the scheme's components

  KOKKOS_FUNCTION void operator()(Place const& at, int item) const {
    int const component = item / debye.poles;
    int const pole = item % debye.poles;
    Real& polarisation = debye.polarisation[component][strides(at) + pole * cells];
    Real const instant = debye.gain[pole * model_pole_stride + model_strides(at)] * fields(at, component);
    if constexpr (Direction == Copy::in) {
      poles(at, item) = polarisation - instant;
    } else {
      polarisation = poles(at, item) + instant;
    }
  }
};

/// What needs only a copy is added to `copies`.
template <Copy Direction, class Schedule, class Real, class Batch>
void exchange_fields(Propagator<Schedule> const& propagator, Run<Real> const& run, Batch& copies) {
  Scheme const scheme = run.grid.scheme;
  CopyCells<Real, Schedule::block, Direction> copy{propagator.fields(), Strides::dense(run.grid)};
  ExchangeMultipliers<Real, Schedule::block, Direction> multipliers{
      copy.own, ModelView<Real>(run), copy.strides, {}, electric_count(scheme)};
  for (Field const field : fields_of(scheme)) {
    int const index = field_index(scheme, field);
    multipliers.arrays[index] = run.state.fields[0][static_cast<int>(field)];
    for (int part = 0; part < propagator.parts(); ++part) {
      copy.arrays[index * propagator.parts() + part] = run.state.fields[part][static_cast<int>(field)];
    }
  }
  if (!is_adjoint(run.pass)) {
    copies.emplace_back(copy, propagator.geometry().box());
  } else if (multipliers.arrays[0] != nullptr) {
    require(run.pass == Pass::adjoint, "only a first-order adjoint pass can be continued");
    propagator.for_each_cell("exchange_multipliers", run.model.active, field_count(scheme), multipliers);
  }
}

/// The memories of the E or the H terms along an axis, in its low or its high layer.
template <Copy Direction, class Schedule, class Real>
auto memory_copy(Propagator<Schedule> const& propagator, Run<Real> const& run, int axis, bool electric, bool high) {
  Axis const& along = run.grid.axes[axis];
  Layers const& layers = electric ? along.electric : along.magnetic;
  Box box = run.model.active;
  if (high) {
    box.low[axis] = std::max<int>(box.low[axis], along.cells - layers.high.size());
    // A last plane whose filter passes nothing has no memory going forward.
    if (!is_adjoint(run.pass) && box.low[axis] < box.high[axis] &&
        layers.high[box.high[axis] - 1 - (along.cells - layers.high.size())].inverse_kappa == 0) {
      --box.high[axis];
    }
  } else {
    box.high[axis] = std::min<int>(box.high[axis], layers.low.size());
  }

  std::array<int, 3> shape = propagator.geometry().box().high;
  int const first = box.low[axis];
  int const callers_first = run.state.packed ? run.state.layers[axis].rank(first) : first;
  int const own_first = propagator.geometry().layer(axis).rank(first);
  if (run.state.packed) shape[axis] = run.state.layers[axis].rank(shape[axis]);
  box.high[axis] += own_first - first;
  box.low[axis] = own_first;

  CopyCells<Real, Schedule::block, Direction> copy{propagator.memories(axis), Strides::dense(shape)};
  copy.strides.offset = (callers_first - own_first) * copy.strides.along(axis);
  for (Field const field : fields_of(run.grid.scheme)) {
    if (is_electric(field) != electric || !has_term(run.grid.scheme, field, axis)) continue;
    for (int part = 0; part < propagator.parts(); ++part) {
      copy.arrays[memory_index(run.grid.scheme, field, axis) * propagator.parts() + part] =
          run.state.memories[part][static_cast<int>(field)][axis];
    }
  }
  return std::pair{copy, box};
}

template <Copy Direction, class Schedule, class Real>
void exchange_polarisation(Propagator<Schedule> const& propagator, Run<Real> const& run) {
  std::int64_t const cells = run.grid.cells();
  ExchangePolarisation<Real, Schedule::block, Direction> exchange{propagator.poles(),
                                                                  propagator.fields(),
                                                                  Strides::dense(run.grid, run.model.per_shot),
                                                                  Strides::dense(run.grid),
                                                                  cells * (run.model.per_shot ? run.shots : 1),
                                                                  cells,
                                                                  run.debye};
  exchange.strides.shot *= run.debye.poles;
  std::ignore = std::remove(exchange.debye.polarisation, exchange.debye.polarisation + 3, nullptr);
  propagator.for_each_cell("exchange_polarisation", run.model.active, exchange.poles.items, exchange);
}

template <Copy Direction, class Schedule, class Real>
void exchange_state(Propagator<Schedule> const& propagator, Run<Real> const& run) {
  using Copier = CopyCells<Real, Schedule::block, Direction>;
  typename Copier::Batch copies;
  exchange_fields<Direction>(propagator, run, copies);
  for (int axis = 0; axis < 3; ++axis) {
    for (int side = 0; side < 4 && has_axis(run.grid.scheme, axis); ++side) {
      copies.push_back(memory_copy<Direction>(propagator, run, axis, side / 2 == 0, side % 2 == 0));
    }
  }
  Copier::run(propagator.executor(), run.shots, copies);
  if (run.pass == Pass::materials && run.debye.poles > 0) exchange_polarisation<Direction>(propagator, run);
}

}  // namespace undertow
