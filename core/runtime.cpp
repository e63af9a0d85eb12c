#include "core/runtime.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <fstream>
#include <limits>
#include <memory>
#include <mutex>
#include <string>

#include "core/kokkos.hpp"
#include "core/ranks.hpp"

namespace undertow {
namespace {

/// The number that follows `key` in a file of the kernel's; with no key, the file's first word.
std::size_t read_count(char const* path, std::string const& key, std::size_t otherwise) {
  std::ifstream file(path);
  for (std::string word; word != key && file >> word;) {
  }
  std::size_t count = 0;
  return file >> count ? count : otherwise;
}

std::size_t available_host_memory() {
  constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max() / 1024;
  std::size_t const machine = read_count("/proc/meminfo", "MemAvailable:", unlimited) * 1024;
  std::size_t const limit = read_count("/sys/fs/cgroup/memory.max", "", unlimited);
  std::size_t const used = read_count("/sys/fs/cgroup/memory.stat", "anon", 0);
  return std::min(machine, limit - std::min(limit, used));
}

/// A build without CUDA has none, and needs none.
int visible_gpus() {
  int count = 0;
#ifdef KOKKOS_ENABLE_CUDA
  cudaError_t const status = cudaGetDeviceCount(&count);
  require(status == cudaSuccess,
          "this is a CUDA build, which needs a GPU even for work on the CPU: ", cudaGetErrorString(status));
#endif
  return count;
}

/// Kokkos would abort.
void require_gpu(int gpu) {
  int const count = visible_gpus();
  require(!is_built(Device::cuda) || (gpu >= 0 && gpu < count), "there is no GPU ", gpu, ": this machine shows ",
          count);
}

}  // namespace

bool is_built(Device device) { return device == Device::cpu || is_gpu<Kokkos::DefaultExecutionSpace>; }

Runtime::Runtime(int threads, int gpu) : owner_(!Kokkos::is_initialized()) {
  require(threads >= 0 && threads <= 4096, "the number of threads is ", threads,
          "; it must be from 1 to 4096, or 0 for all");
  if (!owner_) return;
  require_gpu(gpu);
  initialize_kokkos(threads, gpu);
}

Runtime::~Runtime() {
  if (owner_) Kokkos::finalize();
}

Runtime start_runtime(Ranks const& ranks, int threads) {
  if (threads == 0 && std::getenv("OMP_NUM_THREADS") == nullptr) threads = ranks.fair_threads();
  return Runtime(threads, ranks.local_rank() % std::max(1, visible_gpus()));
}

int ranks_on_device(Ranks const& ranks, Device device) {
  int const devices = device == Device::cuda ? std::max(1, visible_gpus()) : 1;
  return (ranks.local_size() + devices - 1) / devices;
}

int host_threads() { return CpuSpace().concurrency(); }

std::size_t available_memory([[maybe_unused]] Device device) {
#ifdef KOKKOS_ENABLE_CUDA
  if (device == Device::cuda) {
    std::size_t free = 0;
    std::size_t total = 0;
    cudaError_t const status = cudaMemGetInfo(&free, &total);
    require(status == cudaSuccess, "cannot ask the GPU for its free memory: ", cudaGetErrorString(status));
    return free;
  }
#endif
  return available_host_memory();
}

void prefer_huge_pages(void* memory, std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  if (std::align(huge_page, huge_page, memory, bytes) != nullptr)
    madvise(memory, bytes - bytes % huge_page, MADV_HUGEPAGE);
}

bool is_mapped(void const* address) {
  auto const page = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
  char* const start =
      const_cast<char*>(static_cast<char const*>(address)) - reinterpret_cast<std::uintptr_t>(address) % page;
  unsigned char state = 0;
  return mincore(start, 1, &state) == 0 && (state & 1U) != 0;
}

void for_each_on_host(char const* label, std::size_t count, std::function<void(std::size_t)> const& body) {
  std::exception_ptr failure;
  std::mutex mutex;
  Kokkos::RangePolicy<CpuSpace, Kokkos::Schedule<Kokkos::Dynamic>, Kokkos::IndexType<std::size_t>> policy(0, count);
  Kokkos::parallel_for(label, policy.set_chunk_size(1), [&](std::size_t item) {
    try {
      body(item);
    } catch (...) {
      std::scoped_lock const lock(mutex);
      if (!failure) failure = std::current_exception();
    }
  });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace undertow
