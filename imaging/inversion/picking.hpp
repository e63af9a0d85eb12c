// First arrivals. Times count from the first sample.
#pragma once

#include <span>

namespace undertow::imaging {

inline constexpr double least_signal_to_pick = 10;

/// The peak of a trace over its noise, which is taken from its quietest parts. `period` is in samples.
double signal_to_noise(std::span<float const> trace, double period);

/// The sample at which the first arrival begins, where Akaike's criterion (Maeda, 1985) parts noise from signal. The
/// trace must have no offset.
double first_break(std::span<float const> trace, double period);

}  // namespace undertow::imaging
