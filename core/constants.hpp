#pragma once

#include <numbers>

namespace undertow {

inline constexpr double vacuum_permittivity = 8.8541878128e-12;         // F/m, CODATA 2018
inline constexpr double vacuum_permeability = 4e-7 * std::numbers::pi;  // H/m, as tide-GPR has it

}  // namespace undertow
