// The memory that a call takes on its device.
#pragma once

#include <array>

#include "propagators/solver/budget.hpp"
#include "propagators/solver/equipment.hpp"
#include "propagators/solver/imager.hpp"
#include "propagators/solver/laying.hpp"

namespace undertow {

/// What follows from a request, before anything is allocated.
template <class Schedule>
struct Footprint {
  using Real = typename Schedule::Real;
  using Stage = Staging<typename Schedule::Space, Real>;
  static constexpr int block = Schedule::block;

  Equipment<Schedule> const& equipment;
  Request<Real> const& request;

  [[nodiscard]] Scheme scheme() const { return equipment.survey.grid.scheme; }

  [[nodiscard]] int poles() const {
    bool const idle = request.model.debye_strength.empty() && request.direction.debye_strength.empty() &&
                      request.gradient.debye_strength.empty();
    return idle ? 0 : static_cast<int>(equipment.survey.relaxation_times.size());
  }

  [[nodiscard]] Pass pass() const {
    bool const magnetic = !request.model.permeability.empty() || equipment.sources.table().is_magnetic ||
                          equipment.receivers.table().is_magnetic;
    return scheme() == Scheme::tm && poles() == 0 && !magnetic ? Pass::forward : Pass::materials;
  }

  /// That of a wave with its tangent. A kernel carries both where only E changes, and only E is visited.
  [[nodiscard]] std::optional<Pass> tangent_pass() const {
    if (request.forward_parts == 1) return std::nullopt;
    bool const is_of_e = request.direction.permeability.empty() && request.gradient.permeability.empty();
    return pass() == Pass::forward && is_of_e ? Pass::tangent : pass();
  }

  [[nodiscard]] Imaging imaging() const {
    SolverOptions const& options = equipment.options;
    return {{request.gradient.permeability.empty() ? electric_count(scheme()) : field_count(scheme()),
             electric_count(scheme()), request.gradient.debye_strength.empty() ? 0 : poles(),
             !request.illumination.empty()},
            request.has_images() ? request.backward_parts : 0,
            options.sampling,
            options.gradient_in_layers && options.sampling == 1};
  }

  [[nodiscard]] int samples() const {
    return request.has_images() ? ceil_div(equipment.survey.steps, equipment.options.sampling) : 0;
  }

  [[nodiscard]] BatchCosts operator()(int width) const {
    Geometry const& geometry = equipment.geometry;
    Imaging const images = imaging();
    auto const array = [&](int shots, int items) { return Geometry::blocks(geometry.layout(), shots) * items * block; };
    std::size_t state = array(width, field_count(scheme()) + electric_count(scheme()) * poles());
    for (int axis = 0; axis < 3; ++axis) {
      if (!has_axis(scheme(), axis)) continue;
      state += Geometry::blocks(geometry.memory_layout(axis), width) * memories_per_axis(scheme()) * block;
    }
    bool const is_dual = tangent_pass() == Pass::tangent;
    auto const pending = [&](int parts) { return parts == 2 && !is_dual ? array(width, field_count(scheme())) : 0; };
    std::size_t const stretches =
        images.in_layers ? images.parts * Stretch<Propagator<Schedule>>::size(geometry, width, images.items.fields) : 0;
    std::size_t const slot = images.parts * array(width, images.items.fields);

    std::size_t held = stretches + staged(width);
    for (int const parts : std::array{request.forward_parts, request.backward_parts}) {
      int const copies = Schedule(equipment.slab.grid, parts == 2 ? *tangent_pass() : pass()).needs_spare() ? 2 : 1;
      held += parts * (copies * state + equipment.slab.overhead(state + pending(request.forward_parts), copies) +
                       couplings(width));
      held += (parts == 2 && is_dual ? 1 : parts) * array(width, 1) / granule_of(block) + pending(parts);
    }
    held += array(1, medium_items(scheme(), pass(), poles())) + array(1, 1) / granule_of(block);
    if (request.forward_parts == 2) {
      held += array(1, is_dual ? medium_items(scheme(), Pass::tangent, 0) : scatterer_items(scheme(), poles()));
    }
    held += images.parts * (array(width, images.items.count()) + array(1, images.items.count()));

    auto const bytes = [&](std::size_t reals) { return equipment.most_of_slabs(reals * sizeof(Real)); };
    return {bytes(held),
            {bytes(request.forward_parts * state + pending(request.forward_parts) + stretches),
             bytes(slot * images.slots_per_sample()), bytes(images.sampling == 1 ? slot : 0)}};
  }

 private:
  /// The series, taps and profiles of one propagator.
  [[nodiscard]] std::size_t couplings(int width) const {
    constexpr std::size_t per_tap = 8;
    std::size_t const points = CouplingTable::widest(equipment.sources.table().first_point, width) +
                               CouplingTable::widest(equipment.receivers.table().first_point, width);
    std::size_t profiles = 0;
    for (int axis = 0; axis < 3; ++axis)
      profiles += std::size_t{2} * profile_items * equipment.geometry.profile_planes(axis);
    return points * (equipment.survey.steps + 1 + per_tap) + profiles + width * sizeof(Endpoints) / sizeof(Real);
  }

  [[nodiscard]] std::size_t staged(int width) const {
    Slab const& slab = equipment.slab;
    std::size_t count = 0;
    auto const add = [&](auto const&... arrays) {
      ((count += Stage::copies(arrays) || !slab.is_whole() ? arrays.size() * slab.held.size() / slab.own.size() : 0),
       ...);
    };
    auto const add_all = [&](auto const& of) {
      add(of.permittivity, of.conductivity, of.permeability, of.debye_strength, of.wavelets);
    };
    add_all(request.model);
    add_all(request.direction);
    add_all(request.gradient);
    add(request.illumination);
    if (!is_gpu<typename Schedule::Space>) return count;
    return count + std::size_t{2} * equipment.survey.steps *
                       CouplingTable::widest(equipment.receivers.table().first_antenna, width);
  }
};

}  // namespace undertow
