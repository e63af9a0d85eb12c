// Checks a model, and lays it out for the kernels.
#pragma once

#include <limits>
#include <optional>

#include "core/constants.hpp"
#include "propagators/solver/request.hpp"
#include "propagators/solver/staging.hpp"
#include "propagators/solver/wave.hpp"

namespace undertow {

/// What is not a finite number counts as the lowest.
template <class Real>
struct Least {
  Real const* values;

  KOKKOS_FUNCTION void operator()(std::int64_t i, Real& least) const {
    constexpr Real most = std::numeric_limits<Real>::max();
    Real const value = values[i] <= most ? values[i] : -std::numeric_limits<Real>::infinity();
    if (value < least) least = value;
  }
};

/// Not finite if any value is not.
template <class Space, class Real>
Real lowest(Space const& space, Real const* values, std::size_t count) {
  Real least = 0;
  Kokkos::parallel_reduce("undertow::solver::least",
                          Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>(space, 0, count),
                          Least<Real>{values}, Kokkos::Min<Real>(least));
  return least;
}

template <class Space, class Real>
Real least_of(Space const& space, char const* name, Real const* values, std::size_t count, Real otherwise) {
  if (values == nullptr) return otherwise;
  Real const least = lowest(space, values, count);
  require(std::isfinite(least), "a value of the model's ", name, " is not a finite number");
  return least;
}

template <class Space, class Real>
void check_values(Space const& space, Survey const& survey, std::size_t cells, Properties<Real const> const& model) {
  auto const least = [&](char const* name, Real const* values, std::size_t arrays, Real otherwise) {
    Real const value = least_of(space, name, values, arrays * cells, otherwise);
    require(otherwise > 0 ? value > 0 : value >= 0, "the model's ", name, " goes down to ", value);
    return value;
  };
  least("conductivity", model.conductivity, 1, 0);
  least("Debye strength", model.debye_strength, survey.relaxation_times.size(), 0);
  double const permittivity = least("permittivity", model.permittivity, 1, 1);
  double const limit = stability_limit(survey.grid, permittivity * least("permeability", model.permeability, 1, 1));
  require(survey.time_step <= limit * (1 + std::numeric_limits<Real>::epsilon()), "the time step of ", survey.time_step,
          " s is unstable in this model, whose permittivity goes down to ", permittivity, "; the limit is ", limit,
          " s");
}

template <class Space, class Real>
Ground<Real> stage_ground(Executor<Space> const& executor, Survey const& survey, Slab const& slab,
                          Request<Real> const& request, int poles) {
  Staging<Space, Real> const staging(executor, slab);
  auto const stage = [&](Parameters<Real const> const& given, std::string const& owner) {
    return Properties<Real const>{staging.read_cells(owner + "permittivity", given.permittivity),
                                  staging.read_cells(owner + "conductivity", given.conductivity),
                                  staging.read_cells(owner + "permeability", given.permeability),
                                  staging.read_cells(owner + "debye_strength", given.debye_strength)};
  };
  std::vector<Relaxation<double>> relaxations;
  for (double const time : survey.relaxation_times) {
    relaxations.push_back(Relaxation<double>::of(-1 / time, survey.time_step));
  }
  Ground<Real> ground{survey.grid.scheme,
                      {},
                      {slab.held.size(), survey.grid.axes[1].cells, survey.grid.axes[2].cells},
                      vacuum_permittivity / survey.time_step,
                      vacuum_permeability / survey.time_step,
                      poles,
                      executor.copy_of("relaxations", relaxations),
                      stage(request.model, "model_"),
                      stage(request.direction, "direction_")};
  std::ranges::copy(fields_of(ground.scheme), ground.fields);
  check_values(executor.space, survey, slab.grid.cells(), ground.model);
  return ground;
}

/// `tangent_pass` is that of a wave with a direction, if there is one.
template <int Block, class Space, class Real>
LaidGround<Real, Block> lay_ground(Executor<Space> const& executor, Geometry const& geometry,
                                   Ground<Real> const& ground, Pass pass, std::optional<Pass> tangent_pass) {
  auto const zeros = [&](char const* label, int items) {
    return Blocked<Real, Block>{
        executor.template zeros<Real>(label, Geometry::blocks(geometry.layout(), 1) * items * Block), geometry.layout(),
        items};
  };
  int const fields = field_count(ground.scheme), items = medium_items(ground.scheme, pass, ground.poles);
  LaidGround<Real, Block> laid{pass, {}, {}, ground.direction.permeability != nullptr, {}};
  if (pass == Pass::forward) {
    LayCells<Real, Block, 1> const lay{ground, zeros("medium", items)};
    for_each_cell<Block>(executor, "solver::lay_cells", 1, geometry.box(), 1, lay);
    laid.medium = {lay.medium.data};
  } else {
    LayMaterials<Real, Block> const lay{ground, {executor, geometry.layout(), 1, items}};
    for_each_cell<Block>(executor, "solver::lay_materials", 1, geometry.box(), fields, lay);
    laid.medium = lay.table.medium(false, ground.poles);
  }
  if (tangent_pass == Pass::tangent) {
    LayCells<Real, Block, 2> const lay{ground, zeros("dual_medium", medium_items(ground.scheme, Pass::tangent, 0))};
    for_each_cell<Block>(executor, "solver::lay_cells", 1, geometry.box(), 1, lay);
    laid.dual = {lay.medium.data};
  } else if (tangent_pass) {
    LayScatterers<Real, Block> const lay{ground, zeros("scatterers", scatterer_items(ground.scheme, ground.poles))};
    for_each_cell<Block>(executor, "solver::lay_scatterers", 1, geometry.box(), fields, lay);
    laid.scatterers = slice_of(lay.factors);
  }
  return laid;
}

}  // namespace undertow
