// Materials by their physics. With time as exp(i w t), the relative permittivity is
//
//   permittivity + conductivity / (i w eps0) + sum of the Debye, Lorentz and Drude terms.
#pragma once

#include <complex>
#include <span>
#include <vector>

#include "propagators/material.hpp"
#include "scene/description.hpp"

namespace undertow::scene {

/// strength / (1 + i w time)
struct Debye {
  double strength = 0, time = 0;
};

/// strength w0^2 / (w0^2 + 2 i w damping - w^2), with w0 = 2 pi frequency
struct Lorentz {
  double strength = 0, frequency = 0, damping = 0;
};

/// -w0^2 / (w^2 - i w damping), with w0 = 2 pi frequency
struct Drude {
  double frequency = 0, damping = 0;
};

struct Substance : Located {
  std::string name;
  double permittivity = 1, conductivity = 0, permeability = 1, magnetic_loss = 0;
  bool perfect_conductor = false;
  std::vector<Debye> debye;
  std::vector<Lorentz> lorentz;
  std::vector<Drude> drude;

  /// How many numbers its poles keep for each component of E.
  [[nodiscard]] int pole_states() const { return static_cast<int>(debye.size() + 2 * lorentz.size() + drude.size()); }
};

/// A soil after Peplinski, Ulaby and Dobson (1995), for 0.3 to 1.3 GHz. Densities are in g/cm^3.
struct Soil : Located {
  std::string name;
  double sand = 0, clay = 0, bulk_density = 0, particle_density = 0;
  std::array<double, 2> water{};  ///< the range of the volume fraction
};

Substance free_space();
Substance perfect_conductor();
Substance fresh_water();
Substance green_grass();

/// The soil with this volume fraction of water.
Substance moist_soil(Soil const& soil, double water);

/// Equal parts of each, poles included, with no name. E runs along the faces between cells and meets them side by side;
/// H crosses them and meets them in series.
Substance mixture(std::span<Substance const> parts);

std::complex<double> relative_permittivity(Substance const& substance, double frequency);

Material electric_update(Substance const& substance, double time_step);
Material magnetic_update(Substance const& substance, double time_step);

/// What sets the limit of stability in the material.
double permittivity_at_nyquist(Substance const& substance, double time_step);

}  // namespace undertow::scene
