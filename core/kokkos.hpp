// Kokkos as the rest of the project uses it, and the only place that knows one version from another.
#pragma once

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <string>
#include <type_traits>
#include <vector>

#include "core/error.hpp"
#include "core/grid.hpp"
#include "core/runtime.hpp"

namespace undertow {

using CpuSpace = Kokkos::DefaultHostExecutionSpace;

template <class Space>
inline constexpr bool is_gpu = !std::is_same_v<typename Space::memory_space, Kokkos::HostSpace>;

template <class Space>
inline constexpr Device device_of = is_gpu<Space> ? Device::cuda : Device::cpu;

/// Calls body(space) with the default instance of the device's execution space.
template <class Body>
decltype(auto) on_device(Device device, Body&& body) {
#ifdef KOKKOS_ENABLE_CUDA
  if (device == Device::cuda) return body(Kokkos::Cuda());
#endif
  require(device == Device::cpu, "this build has no CUDA; build with the `cuda` preset (see docs/building.md)");
  return body(CpuSpace());
}

/// Calls body(space, a real of the precision).
template <class Body>
auto on_device(Device device, Precision precision, Body const& body) {
  return on_device(device, [&](auto const& space) {
    return precision == Precision::float32 ? body(space, float{}) : body(space, double{});
  });
}

/// Host memory that the space can copy to and from beside its computation.
template <class Space>
struct StagingMemory {
  using type = Kokkos::HostSpace;
};

/// An instance whose work overlaps that of `space`: on a GPU, a second stream.
template <class Space>
Space second_instance(Space const& space) {
  return space;
}

#ifdef KOKKOS_ENABLE_CUDA
template <>
struct StagingMemory<Kokkos::Cuda> {
  using type = Kokkos::CudaHostPinnedSpace;
};

inline Kokkos::Cuda second_instance(Kokkos::Cuda const& space) {
  return Kokkos::Experimental::partition_space(space, std::vector<int>{1})[0];
}
#endif

/// Makes a kernel a GPU's argument. A large one would go through constant memory, and wait there for the last launch.
template <class Policy>
auto passing_arguments(Policy const& policy) {
  return Kokkos::Experimental::require(policy, Kokkos::Experimental::WorkItemProperty::HintLightWeight);
}

inline void initialize_kokkos(int threads, int gpu) {
#if KOKKOS_VERSION >= 30700
  Kokkos::InitializationSettings settings;
  if (threads > 0) settings.set_num_threads(threads);
  settings.set_device_id(gpu).set_disable_warnings(true);
#else
  Kokkos::InitArguments settings(threads > 0 ? threads : -1, -1, gpu, true);
#endif
  Kokkos::initialize(settings);
}

/// A named range in Kokkos Tools and Nsight.
class ProfilingRegion {
 public:
  explicit ProfilingRegion(std::string const& label) { Kokkos::Profiling::pushRegion(label); }
  ~ProfilingRegion() { Kokkos::Profiling::popRegion(); }
  ProfilingRegion(ProfilingRegion const&) = delete;
  ProfilingRegion& operator=(ProfilingRegion const&) = delete;
};

}  // namespace undertow
