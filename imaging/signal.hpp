// Measurements and filters of traces that leave no record. processing.hpp has the steps that users ask for.
#pragma once

#include <complex>
#include <functional>

#include "storage/formats/radargram.hpp"

namespace undertow::imaging {

/// Multiplies each trace's spectrum by response(frequency). A trace loses its mean first, and is padded with as many
/// zeros as it has samples, so that its ends do not meet.
void filter_traces(Radargram& radargram, std::function<std::complex<double>(double)> const& response);

/// 1 from `low` to `high`, falling as a raised cosine to 0 an octave beyond each.
double band_response(double frequency, double low, double high);

/// Each trace plus i times its Hilbert transform.
std::vector<std::complex<float>> analytic_signal(Radargram const& radargram);

/// The mean of the values within `reach` places of each; near the ends, of those that there are.
std::vector<float> running_mean(std::span<float const> values, std::size_t reach);

/// A sinc under a Blackman window, for |x| up to `lobes`.
double windowed_sinc(double x, double lobes);

/// The largest magnitude.
float peak_of(std::span<float const> values);

/// Reorders the values.
float median(std::span<float> values);

/// One trace: the median at each time, over at most a thousand traces spread along the line.
Radargram median_trace(Radargram const& radargram);

/// The centre of the band that holds the pulse. It is usually well below an antenna's nominal frequency.
double dominant_frequency(Radargram const& radargram);

/// When the peak of the pulse's envelope leaves the transmitter: as recorded by earlier processing, or else the first
/// strong peak common to all traces, less the time to cross between the antennas through air.
double pulse_time(Radargram const& radargram);

/// The indices of at most `most` traces, evenly spread.
std::vector<std::size_t> spread_traces(std::size_t traces, std::size_t most);

/// Refuses samples that are not numbers, or so large that sums of them would overflow.
void require_moderate(Radargram const& radargram);

/// Throws if so many samples would not fit in the free memory.
void require_room(double traces, double samples);

}  // namespace undertow::imaging
