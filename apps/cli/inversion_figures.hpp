#pragma once

#include "apps/cli/figure.hpp"
#include "imaging/inversion/inversion.hpp"

namespace undertow::cli {

/// Permittivity, conductivity, the misfit's history, and one gather with its prediction.
std::vector<Figure> inversion_figures(scene::Model const& model, imaging::InversionResult const& result);

}  // namespace undertow::cli
