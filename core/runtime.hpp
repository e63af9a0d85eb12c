// Kokkos start-up, and the machine as code without Kokkos headers sees it.
#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

namespace undertow {

enum class Device { cpu, cuda };

constexpr std::string_view name(Device device) { return device == Device::cpu ? "cpu" : "cuda"; }

/// Whether this build has kernels for the device.
bool is_built(Device device);

/// Keeps Kokkos running. If someone else has started it, it is left as it is, and is not finalised.
class Runtime {
 public:
  /// `threads` = 0 takes OpenMP's default. `gpu` is the CUDA ordinal, and counts only in a CUDA build.
  explicit Runtime(int threads = 0, int gpu = 0);
  ~Runtime();
  Runtime(Runtime const&) = delete;
  Runtime& operator=(Runtime const&) = delete;

 private:
  bool owner_;
};

/// The size of the CPU's thread pool.
int host_threads();

/// Bytes that can still be allocated on the device; on the CPU, within the limit of the process's control group.
std::size_t available_memory(Device device);

/// Advice for host memory that is about to be filled: huge pages make the first touch several times cheaper.
void prefer_huge_pages(void* memory, std::size_t bytes);

/// False for host memory that has never been touched, and that the system has yet to find and clear.
bool is_mapped(void const* address);

/// Calls body(0) ... body(count - 1) on the CPU's threads, in any order, and rethrows the first exception.
/// Items are handed out one at a time, so each should be worth a few microseconds.
void for_each_on_host(char const* label, std::size_t count, std::function<void(std::size_t)> const& body);

}  // namespace undertow
