// Reports on radar files for other programs, in SI units.
#pragma once

#include "imaging/hyperbolas.hpp"

namespace undertow::cli {

std::string info_json(Radargram const& radargram);
std::string hyperbolas_json(imaging::HyperbolaSearch const& search);

}  // namespace undertow::cli
