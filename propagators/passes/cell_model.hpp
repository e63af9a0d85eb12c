// Lays a caller's coefficients out as a kernel's medium.
#pragma once

#include "propagators/own_entries.hpp"
#include "propagators/passes/run.hpp"
#include "propagators/propagator.hpp"

namespace undertow {

/// A model as a device reads it.
template <class Real>
struct ModelView {
  Real const *decay[2], *gain[2], *magnetic_gain;
  Strides strides;
  int low[3], high[3];

  explicit ModelView(Run<Real> const& run)
      : decay{run.model.decay[0], run.model.decay[1]},
        gain{run.model.gain[0], run.model.gain[1]},
        magnetic_gain(run.model.magnetic_gain),
        strides(Strides::dense(run.grid, run.model.per_shot)) {
    std::ranges::copy(run.model.active.low, low);
    std::ranges::copy(run.model.active.high, high);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool is_active(Place const& at) const {
    return (at.k >= low[0]) & (at.k < high[0]) & (at.y >= low[1]) & (at.y < high[1]) & (at.x >= low[2]) &
           (at.x < high[2]);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Dual<Real> dual(Real const* const (&parts)[2], Place const& at) const {
    return {parts[0][strides(at)], parts[1] == nullptr ? 0 : parts[1][strides(at)]};
  }
};

template <class Real, int Block>
struct LayCellModel {
  Blocked<Real, Block> medium;
  ModelView<Real> model;
  Real const* sources[cell_medium_items(2)];

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Place const& at, int item) const {
    Real const frozen = item == 0 ? 1 : 0;
    Real const value = sources[item] == nullptr ? 0 : sources[item][model.strides(at)];
    medium(at, item) = model.is_active(at) ? value : frozen;
  }
};

/// With the state q = P - gain E, a Debye pole is a pole of a material.
template <class Real, int Block>
struct LayDebyeModel {
  OwnEntries<Real, Block> entries;
  ModelView<Real> model;
  DebyeModel<Real> debye;
  std::int64_t pole_stride;
  int fields, components;

  KOKKOS_FUNCTION void operator()(Place const& at, int /*item*/) const {
    entries.index_entry(at);
    auto const table = [&](int item) -> Real& { return entries(at, item); };
    for (int field = 0; field < fields; ++field) table(2 * field) = 1;
    if (!model.is_active(at)) return;

    std::int64_t const cell = model.strides(at);
    for (int field = components; field < fields; ++field) table(2 * field + 1) = model.magnetic_gain[cell];
    for (int c = 0; c < components; ++c) {
      Real decay = model.decay[0][cell];
      for (int pole = 0; pole < debye.poles; ++pole) {
        std::int64_t const i = pole * pole_stride + cell;
        int const first = 2 * fields + 3 * (c * debye.poles + pole);
        table(first) = debye.weight[i];
        table(first + 1) = debye.decay[i];
        table(first + 2) = (debye.decay[i] + 1) * debye.gain[i];
        decay += debye.weight[i] * debye.gain[i];
      }
      table(2 * c) = decay;
      table(2 * c + 1) = model.gain[0][cell];
    }
  }
};

template <class Schedule, class Real>
Medium<Real> lay_medium(Propagator<Schedule> const& propagator, Run<Real> const& run) {
  constexpr int block = Schedule::block;
  auto const& executor = propagator.executor();
  Scheme const scheme = run.grid.scheme;
  Layout const layout = propagator.geometry().layout();
  Box const all = propagator.geometry().box();
  int const media = run.model.per_shot ? run.shots : 1;
  int const parts = medium_part_count(run.pass);
  ModelView<Real> const model(run);

  if (run.pass == Pass::materials) {
    OwnEntries<Real, block> const table(executor, layout, media, table_items(scheme, 3 * run.debye.poles));
    for_each_cell<block>(executor, "lay_debye_model", media, all, 1,
                         LayDebyeModel<Real, block>{table, model, run.debye, run.grid.cells() * media,
                                                    field_count(scheme), electric_count(scheme)});
    return table.medium(run.model.per_shot, run.debye.poles);
  }
  int const items = cell_medium_items(parts);
  Blocked<Real, block> const coefficients{
      executor.template zeros<Real>("medium", Geometry::blocks(layout, media) * items * block), layout, items};
  LayCellModel<Real, block> lay{coefficients, model, {}};
  std::copy_n(model.decay, parts, lay.sources);
  std::copy_n(model.gain, parts, lay.sources + parts);
  lay.sources[2 * parts] = model.magnetic_gain;
  for_each_cell<block>(executor, "lay_cell_model", media, all, items, lay);
  return {coefficients.data, nullptr, run.model.per_shot};
}

template <class Schedule, class Real>
void start_from_rest(Propagator<Schedule>& propagator, Run<Real> const& run) {
  propagator.start(run.shots, lay_medium(propagator, run));
  // In 2D they are few, and a scattered pass reads every cell of its background.
  if (has_axis(run.grid.scheme, 1)) propagator.skip_frozen_cells(run.model.active);
}

}  // namespace undertow
