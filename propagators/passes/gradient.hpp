// From the running sums of an adjoint pass to gradients.
#pragma once

#include "core/constants.hpp"
#include "propagators/kernels/pack_snapshots.hpp"
#include "propagators/passes/cell_model.hpp"

namespace undertow {

template <class Real, int Block>
KOKKOS_FORCEINLINE_FUNCTION Dual<Real> dual_at(Blocked<Real, Block> const& array, Place const& at, int item,
                                               int parts) {
  return {array(at, item * parts), parts == 2 ? array(at, item * parts + 1) : 0};
}

/// The terms that summation by parts leaves at one end of a segment with E alone.
template <class Real, int Block, int Parts>
struct ImageEnd {
  Blocked<Real, Block> fields, sums;
  ModelView<Real> model;
  Strides strides;
  Real sign;
  int stored_shots[2];
  Real const* stored[2][3] = {};  ///< the slot of that end, in the order of the scheme's components

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Place const& at, int component) const {
    Dual<Real> field{};
    unroll<Parts>([&](auto i) {
      Place const row{at.shot % stored_shots[i], at.k, at.y, 0, 0, 0};
      if (stored[i][component] != nullptr)
        part<i()>(field) = *stored_cell<Block>(stored[i][component] + strides(row), at.x, strides.row);
    });
    Dual<Real> const product = sign * (dual_at(fields, at, component, Parts) * field);
    Dual<Real> const decayed = model.dual(model.decay, at) * product;
    unroll<Parts>([&](auto i) {
      sums(at, sum_for_decay * Parts + i) += part<i()>(product);
      sums(at, sum_for_gain * Parts + i) -= part<i()>(decayed);
    });
  }
};

template <int Parts = 1, class Schedule, class Real>
void image_end(Propagator<Schedule> const& propagator, Run<Real> const& run, Snapshots const& window, int slot,
               Real sign) {
  if (propagator.parts() > Parts) return image_end<2>(propagator, run, window, slot, sign);
  ImageEnd<Real, Schedule::block, Parts> end{propagator.fields(),
                                             propagator.sums(),
                                             ModelView<Real>(run),
                                             Strides::dense(run.grid),
                                             sign,
                                             {window.shots[0], window.shots[1]}};
  for (Field const field : fields_of(run.grid.scheme)) {
    for (int part = 0; part < 2 && is_electric(field); ++part) {
      auto const* const array = static_cast<Real const*>(window.fields[part][axis_of(field)]);
      std::int64_t const offset = run.grid.cells() * window.shots[part] * (slot - window.first_slot);
      end.stored[part][field_index(run.grid.scheme, field)] = array == nullptr ? nullptr : array + offset;
    }
  }
  propagator.for_each_cell("image_end", run.model.active, electric_count(run.grid.scheme), end);
}

/// Shots are summed in a fixed order, so that a gradient repeats bit for bit.
template <class Real, int Block>
struct AddGradients {
  Blocked<Real, Block> sums;
  ModelView<Real> model;
  Real* gradients[sum_items][2];
  Real factors[sum_items];
  int divisions[sum_items];  ///< by the gain
  int shots_per_medium, parts;
  bool overwrite;

  KOKKOS_FUNCTION void operator()(Place const& at, int item) const {
    Dual<Real> sum{};
    for (Place shot = at; shot.shot < at.shot + shots_per_medium; ++shot.shot)
      sum = sum + dual_at(sums, shot, item, parts);
    for (int i = 0; i < divisions[item]; ++i) sum = quotient(sum, model.dual(model.gain, at));
    unroll<2>([&](auto i) {
      if (gradients[item][i] == nullptr) return;
      Real& total = gradients[item][i][model.strides(at)];
      total = (overwrite ? 0 : total) + factors[item] * part<i()>(sum);
    });
  }
};

template <class Schedule, class Real>
void add_gradients(Propagator<Schedule> const& propagator, Run<Real> const& run) {
  Gradients<Real> const& out = run.gradients;
  bool const physical = run.history.physical;
  auto const ratio = static_cast<Real>(run.history.ratio);
  auto const per_permittivity = static_cast<Real>(-ratio * vacuum_permittivity / out.time_step);
  AddGradients<Real, Schedule::block> const add{propagator.sums(),
                                                ModelView<Real>(run),
                                                {{out.decay[0], out.decay[1]}, {out.gain[0], out.gain[1]}},
                                                {physical ? per_permittivity : ratio, physical ? -ratio : ratio},
                                                {physical ? 0 : 1, physical ? 1 : 2},
                                                run.model.per_shot ? 1 : run.shots,
                                                propagator.parts(),
                                                out.overwrite};
  for_each_cell<Schedule::block>(propagator.executor(), "add_gradients", run.model.per_shot ? run.shots : 1,
                                 run.model.active, sum_items, add);
}

}  // namespace undertow
