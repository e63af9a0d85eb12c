#include "scene/substance.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/constants.hpp"
#include "propagators/relaxation.hpp"

namespace undertow::scene {
namespace {

using Complex = std::complex<double>;

constexpr double two_pi = 2 * std::numbers::pi;

Substance named(std::string name) {
  Substance substance;
  substance.name = std::move(name);
  return substance;
}

Substance relaxing(std::string name, double permittivity, Debye const& pole) {
  Substance substance = named(std::move(name));
  substance.permittivity = permittivity;
  substance.debye = {pole};
  return substance;
}

/// A term Re(amplitude exp(rate t)) of the susceptibility in time.
struct Exponential {
  Complex amplitude, rate;
};

/// The susceptibility of the poles is a sum of exponentials, plus a constant that acts as a conductivity.
struct Susceptibility {
  std::vector<Exponential> terms;
  double constant = 0;
};

Susceptibility susceptibility(Substance const& substance) {
  Susceptibility chi;
  for (Debye const& pole : substance.debye) chi.terms.push_back({pole.strength / pole.time, -1 / pole.time});
  for (Lorentz const& pole : substance.lorentz) {
    double const natural = two_pi * pole.frequency;
    double const drive = pole.strength * natural * natural;
    // At critical damping the two roots meet, and the amplitudes would be infinite.
    double const split = std::max(std::sqrt(std::abs(natural * natural - pole.damping * pole.damping)), 3e-3 * natural);
    if (pole.damping <= natural) {
      chi.terms.push_back({Complex(0, -drive / split), Complex(-pole.damping, split)});
    } else {
      chi.terms.push_back({drive / (2 * split), split - pole.damping});
      chi.terms.push_back({-drive / (2 * split), -split - pole.damping});
    }
  }
  for (Drude const& pole : substance.drude) {
    double const plateau = std::pow(two_pi * pole.frequency, 2) / pole.damping;
    chi.constant += plateau;
    chi.terms.push_back({-plateau, -pole.damping});
  }
  return chi;
}

/// The step of storage du/dt + loss u = K, with the loss taken at the middle of the step.
Material lossy_update(double storage, double loss, double time_step) {
  double const gain = 1 / (storage / time_step + loss / 2);
  return {gain * (storage / time_step - loss / 2), gain, {}};
}

}  // namespace

Substance free_space() { return named("free_space"); }

Substance perfect_conductor() {
  Substance substance = named("pec");
  substance.perfect_conductor = true;
  return substance;
}

Substance fresh_water() { return relaxing("water", 4.9, {75.2, 9.231e-12}); }

Substance green_grass() { return relaxing("grass", 12.7174, {5.7913, 1.0793e-11}); }

Substance moist_soil(Soil const& soil, double water) {
  constexpr double shape = 0.65;
  constexpr double frequency = 1.3e9;
  double const of_water = relative_permittivity(fresh_water(), frequency).real();
  double const of_grains = std::pow(1.01 + 0.44 * soil.particle_density, 2) - 0.062;
  double const packing = soil.bulk_density / soil.particle_density;
  double const real_exponent = 1.2748 - 0.519 * soil.sand - 0.152 * soil.clay;
  double const loss_exponent = 1.33797 - 0.603 * soil.sand - 0.166 * soil.clay;
  double const mixed = 1 + packing * (std::pow(of_grains, shape) - 1) +
                       std::pow(water, real_exponent) * std::pow(of_water, shape) - water;
  double const at_rest = 1.15 * std::pow(mixed, 1 / shape) - 0.68;
  double const free_water = std::pow(water, loss_exponent / shape);
  double const ionic = 0.0467 + 0.2204 * soil.bulk_density - 0.411 * soil.sand + 0.6614 * soil.clay;

  Debye pole = fresh_water().debye[0];
  pole.strength *= free_water;
  Substance substance = relaxing(fmt::format("{}_{:.4f}", soil.name, water), at_rest - pole.strength, pole);
  substance.conductivity = water > 0 ? free_water / water * ionic * (1 - packing) : 0;
  substance.origin = soil.origin;
  return substance;
}

Substance mixture(std::span<Substance const> parts) {
  double const share = 1. / static_cast<double>(parts.size());
  Substance mix;
  mix.permittivity = 0;
  double reluctivity = 0;
  for (Substance const& part : parts) {
    mix.permittivity += share * part.permittivity;
    mix.conductivity += share * part.conductivity;
    reluctivity += share / part.permeability;
    mix.magnetic_loss += share * part.magnetic_loss / (part.permeability * part.permeability);
    mix.perfect_conductor |= part.perfect_conductor;
    for (Debye const& pole : part.debye) {
      auto same = std::ranges::find(mix.debye, pole.time, &Debye::time);
      if (same == mix.debye.end()) same = mix.debye.insert(same, {0, pole.time});
      same->strength += share * pole.strength;
    }
    for (Lorentz const& pole : part.lorentz)
      mix.lorentz.push_back({share * pole.strength, pole.frequency, pole.damping});
    for (Drude const& pole : part.drude) mix.drude.push_back({std::sqrt(share) * pole.frequency, pole.damping});
  }
  mix.permeability = 1 / reluctivity;
  mix.magnetic_loss /= reluctivity * reluctivity;
  return mix;
}

std::complex<double> relative_permittivity(Substance const& substance, double frequency) {
  Complex const s(0, two_pi * frequency);
  Susceptibility const chi = susceptibility(substance);
  Complex sum = substance.permittivity + (substance.conductivity / vacuum_permittivity + chi.constant) / s;
  for (auto const& [amplitude, rate] : chi.terms) {
    sum += (amplitude / (s - rate) + std::conj(amplitude) / (s - std::conj(rate))) / 2.;
  }
  return sum;
}

Material electric_update(Substance const& substance, double time_step) {
  if (substance.perfect_conductor) return {};
  Susceptibility const chi = susceptibility(substance);
  double permittivity = substance.permittivity;
  for (auto const& [amplitude, rate] : chi.terms) {
    permittivity -= (amplitude / rate * Relaxation<Complex>::of(rate, time_step).instant).real();
  }
  Material update = lossy_update(vacuum_permittivity * permittivity,
                                 substance.conductivity + vacuum_permittivity * chi.constant, time_step);
  for (auto const& [amplitude, rate] : chi.terms) {
    auto const relaxation = Relaxation<Complex>::of(rate, time_step);
    Complex const weight = -update.gain * vacuum_permittivity / time_step * amplitude / rate * relaxation.lag;
    update.decay -= weight.real();
    update.poles.push_back({weight, relaxation.decay, 1. - relaxation.decay});
  }
  return update;
}

// The update above, for fields that change their sign with every step.
double permittivity_at_nyquist(Substance const& substance, double time_step) {
  double permittivity = substance.permittivity;
  for (auto const& [amplitude, rate] : susceptibility(substance).terms) {
    Complex const half_decay = std::exp(rate * time_step / 2.);
    permittivity += (amplitude / rate * (2. * half_decay / (1. + half_decay * half_decay) - 1.)).real();
  }
  return permittivity;
}

Material magnetic_update(Substance const& substance, double time_step) {
  return lossy_update(vacuum_permeability * substance.permeability, substance.magnetic_loss, time_step);
}

}  // namespace undertow::scene
