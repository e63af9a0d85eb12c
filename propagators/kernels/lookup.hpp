// Finds a kernel among those that this build has.
#pragma once

#include "core/error.hpp"
#include "propagators/built_kernels.hpp"
#include "propagators/kernels/kernels.hpp"

namespace undertow {

constexpr bool is_built(Scheme scheme, int order, Precision precision) {
#define UNDERTOW_MATCH(S, Order, R) \
  if (scheme == Scheme::S && order == (Order) && precision == precision_of<R>) return true;
  UNDERTOW_BUILT_KERNELS(UNDERTOW_MATCH)
#undef UNDERTOW_MATCH
  return false;
}

template <template <Scheme, int, class> class Kernels, class Real>
auto find_kernel(Scheme scheme, int order, Pass pass) {
  decltype(Kernels<Scheme::tm, 1, Real>::find(pass)) kernel = nullptr;
#define UNDERTOW_MATCH(S, Order, R)                                                                       \
  if constexpr (std::is_same_v<Real, R>) {                                                                \
    if (scheme == Scheme::S && order == (Order)) kernel = Kernels<Scheme::S, (Order) / 2, R>::find(pass); \
  }
  UNDERTOW_BUILT_KERNELS(UNDERTOW_MATCH)
#undef UNDERTOW_MATCH
  require(kernel != nullptr, "this build has no kernel for the scheme ", name(scheme), " at order ", order, " in ",
          name(precision_of<Real>), "; see `undertow capabilities`");
  return kernel;
}

}  // namespace undertow
