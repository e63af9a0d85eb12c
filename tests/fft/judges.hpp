// Slow and plain answers in extended precision.
#pragma once

#include <complex>
#include <vector>

#include "tests/fft/backends.hpp"

namespace undertow::test {

using Extents = std::vector<int>;
using Exact = std::vector<std::complex<long double>>;

std::size_t points(Extents const& extents);

/// Seeded values in (-1, 1) that every input precision holds exactly.
Scalars random_scalars(std::size_t count, unsigned seed);

/// The items of a batch with their extents changed: cropped, or padded with zeros.
Exact resized(Exact const& values, Extents const& from, Extents const& to);

Exact to_exact(Scalars const& scalars, fft::Domain domain);

/// Batched transforms without normalisation.
Exact direct_dft(Exact values, Extents const& size, int sign);
Exact fftw_dft(Exact values, Extents const& size, int sign);

/// Every template against the image, from the definition. `spec` and `search` are complete.
Exact direct_search(fft::Spec const& spec, fft::Search const& search, Exact const& image, Exact const& templates);

/// The norm of the difference over the norm of `exact`; infinite if their sizes differ.
double relative_error(Exact const& values, Exact const& exact);

}  // namespace undertow::test
