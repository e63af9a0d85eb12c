#pragma once

#include "imaging/inversion/data_misfit.hpp"

namespace undertow::imaging {

/// Applies to the wavelets the one filter that best turns the conditioned traces that they gave into the observed ones.
/// Frequencies that the traces lack keep their shape. The misfit must have no mute, since a filter would move arrivals
/// across it.
void estimate_wavelets(std::vector<double>& wavelets, std::span<double const> traces, DataMisfit const& misfit,
                       Setting const& setting);

}  // namespace undertow::imaging
