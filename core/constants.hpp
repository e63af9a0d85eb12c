// In SI units, after CODATA 2018.
#pragma once

namespace undertow {

inline constexpr double light_speed = 299792458;
inline constexpr double vacuum_permeability = 1.25663706212e-6;
inline constexpr double vacuum_permittivity = 8.8541878128e-12;
inline constexpr double vacuum_impedance = vacuum_permeability * light_speed;

}  // namespace undertow
