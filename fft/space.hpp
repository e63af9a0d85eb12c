// What plans and correlators share. The library has them for float and double, on Kokkos's default execution space and
// on its default host one.
#pragma once

#include <Kokkos_Core.hpp>

#include <type_traits>

#include "fft/mapping.hpp"
#include "fft/spec.hpp"

namespace undertow::fft {

template <class Space>
inline constexpr Mapping natural_mapping =
    std::is_same_v<typename Space::memory_space, Kokkos::HostSpace> ? Mapping::vectors : Mapping::threads;

/// A dense, row-major array that belongs to a plan.
template <class T, class Space>
using ArrayView = Kokkos::View<T*, typename Space::memory_space, Kokkos::MemoryUnmanaged>;

template <class Scalar, class Bytes>
auto as_scalars(Bytes const& bytes) {
  static_assert(std::is_same_v<Scalar, Half> || std::is_same_v<Scalar, float> || std::is_same_v<Scalar, double>);
  return Kokkos::View<Scalar*, typename Bytes::memory_space, Kokkos::MemoryUnmanaged>(
      reinterpret_cast<Scalar*>(bytes.data()), bytes.size() / sizeof(Scalar));
}

template <class Real, class Space, Mapping mapping>
class Engine;

}  // namespace undertow::fft
