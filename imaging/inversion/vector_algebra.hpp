// Kokkos Kernels' BLAS on plain arrays of the host, for code that does not include Kokkos.
#pragma once

#include <span>

namespace undertow::imaging {

double dot(std::span<double const> a, std::span<double const> b);
double largest_magnitude(std::span<double const> a);

/// y = a x + b y
void combine(double a, std::span<double const> x, double b, std::span<double> y);

/// y = factors y, element by element
void multiply(std::span<double const> factors, std::span<double> y);

}  // namespace undertow::imaging
