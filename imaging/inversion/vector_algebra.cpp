#include "imaging/inversion/vector_algebra.hpp"

#include <KokkosBlas1_axpby.hpp>
#include <KokkosBlas1_dot.hpp>
#include <KokkosBlas1_mult.hpp>
#include <KokkosBlas1_nrminf.hpp>

#include "core/kokkos.hpp"

namespace undertow::imaging {
namespace {

template <class T>
auto view_of(std::span<T> values) {
  using Host = Kokkos::Device<CpuSpace, Kokkos::HostSpace>;
  return Kokkos::View<T*, Kokkos::LayoutLeft, Host, Kokkos::MemoryUnmanaged>(values.data(), values.size());
}

}  // namespace

double dot(std::span<double const> a, std::span<double const> b) { return KokkosBlas::dot(view_of(a), view_of(b)); }

double largest_magnitude(std::span<double const> a) { return KokkosBlas::nrminf(view_of(a)); }

void combine(double a, std::span<double const> x, double b, std::span<double> y) {
  KokkosBlas::axpby(a, view_of(x), b, view_of(y));
}

void multiply(std::span<double const> factors, std::span<double> y) {
  KokkosBlas::mult(0., view_of(y), 1., view_of(factors), view_of(std::span<double const>(y)));
}

}  // namespace undertow::imaging
