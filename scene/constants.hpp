#pragma once

namespace undertow::scene {

constexpr double light_speed = 299792458;
constexpr double vacuum_permeability = 1.25663706212e-6;
constexpr double vacuum_permittivity = 1 / (vacuum_permeability * light_speed * light_speed);
constexpr double vacuum_impedance = vacuum_permeability * light_speed;

}  // namespace undertow::scene
