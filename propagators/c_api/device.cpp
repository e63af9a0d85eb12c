#include "propagators/c_api/device.hpp"

#include <atomic>
#include <mutex>
#include <utility>

#include "propagators/c_api/parameters.hpp"
#include "propagators/passes/run_pass.hpp"

namespace undertow::c_api {
namespace {

/// Work arrays up to this size stay allocated between calls, since an inversion repeats the same call.
constexpr std::size_t kept_bytes = std::size_t{1} << 30;

#ifdef KOKKOS_ENABLE_CUDA
/// Makes a GPU the calling thread's current one, and then restores the caller's choice.
class CurrentGpu {
 public:
  explicit CurrentGpu(int gpu) {
    status_ = cudaGetDevice(&saved_);
    if (status_ == cudaSuccess && gpu != saved_) status_ = cudaSetDevice(gpu);
    changed_ = status_ == cudaSuccess && gpu != saved_;
  }
  ~CurrentGpu() {
    if (changed_) cudaSetDevice(saved_);
  }

  [[nodiscard]] cudaError_t status() const { return status_; }

 private:
  int saved_ = 0;
  bool changed_;
  cudaError_t status_;
};

cudaStream_t stream_of(Call const& call) { return static_cast<cudaStream_t>(call.pointer("compute_stream")); }
#endif

/// What the library keeps between calls.
struct Engine {
  int gpu;
  Runtime runtime{0, gpu};
  Workspace<CpuSpace::memory_space> cpu_arrays = {};
  Workspace<Kokkos::DefaultExecutionSpace::memory_space> gpu_arrays = {};
  Workspace<StagingMemory<Kokkos::DefaultExecutionSpace>::type> pinned = {};

  template <class Space>
  auto& workspace() {
    if constexpr (is_gpu<Space>) {
      return gpu_arrays;
    } else {
      return cpu_arrays;
    }
  }
};

Engine* engine = nullptr;
bool has_shut_down = false;
std::atomic<bool> has_started = false;
std::mutex one_call;

void start_engine(Call const& call) {
  require(!has_shut_down, "the process is ending");
  int const wanted = call.device == Device::cuda ? static_cast<int>(call.integer("device")) : 0;
  if (engine == nullptr) {
    engine = new Engine{wanted};
    shut_down_at_exit();
    has_started = true;
  }
  require(call.device == Device::cpu || wanted == engine->gpu, "this process is bound to GPU ", engine->gpu,
          ", and cannot also use GPU ", wanted, "; give each GPU its own process, with CUDA_VISIBLE_DEVICES");
}

/// tide-GPR takes the results of a batch from either of two sets of arrays, and 3D callbacks see physical ones.
template <class Real, class Space>
void show_gradients(Executor<Space> const& executor, Call const& call, Run<Real> const& run) {
  std::size_t const cells = run.grid.cells() * (run.model.per_shot ? run.shots : 1);
  using Memory = typename Space::memory_space;
  for (std::string const name : {"grad_ca", "grad_cb"}) {
    if (!run.model.per_shot || call.pointer(name) == nullptr || call.pointer(name + "_shot") == nullptr) continue;
    if (call.pointer(name) == call.pointer(name + "_shot")) continue;
    copy_bytes<Memory, Memory>(executor.space, call.pointer(name + "_shot"), call.pointer(name), cells * sizeof(Real));
  }
  ShowParameterGradients<Real> const show{run.model.decay[0],
                                          run.model.gain[0],
                                          run.gradients.decay[0],
                                          run.gradients.gain[0],
                                          call.pointer<Real>("grad_eps"),
                                          call.pointer<Real>("grad_sigma"),
                                          static_cast<Real>(call.real("dt"))};
  if (show.grad_eps != nullptr || show.grad_sigma != nullptr)
    executor.for_each("show_parameter_gradients", cells, show);
}

/// Lays arrays end to end, a word for each index.
struct JoinArrays {
  std::uint32_t* to;
  std::uint32_t const* from[most_downloads];
  std::int64_t starts[most_downloads + 1];

  KOKKOS_FUNCTION void operator()(std::int64_t word) const {
    int i = 0;
    while (word >= starts[i + 1]) ++i;
    to[word] = from[i][word - starts[i]];
  }
};

template <class Space>
void const* download(Executor<Space> const& executor, std::span<Extent const> arrays) {
  JoinArrays join{};
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    join.from[i] = static_cast<std::uint32_t const*>(arrays[i].start);
    join.starts[i + 1] = join.starts[i] + static_cast<std::int64_t>(arrays[i].bytes / sizeof *join.to);
  }
  std::int64_t const words = join.starts[arrays.size()];
  join.to = reinterpret_cast<std::uint32_t*>(engine->pinned.take("arguments", words * sizeof *join.to));
  executor.for_each("download", words, join);
  executor.space.fence();
  return join.to;
}

template <class Real, class Space>
void propagate(Executor<Space> const& executor, Call const& call) {
  Run<Real> run = translate<Real>(call, [&](std::span<Extent const> arrays) { return download(executor, arrays); });
  if (run.shots == 0) return;
  run.gradients.overwrite = call.integer("zero_grad_on_entry") != 0;
  run_pass(executor, run);
  if (run.pass == Pass::adjoint) show_gradients(executor, call, run);
}

}  // namespace

void await_caller([[maybe_unused]] Call const& call) {
#ifdef KOKKOS_ENABLE_CUDA
  if (call.device != Device::cuda) return;
  CurrentGpu const gpu(call.integer("device"));
  cudaError_t const status = gpu.status() != cudaSuccess ? gpu.status() : cudaStreamSynchronize(stream_of(call));
  if (status != cudaSuccess)
    fail("cannot use GPU ", call.integer("device"), ": ", cudaGetErrorString(cudaGetLastError()));
#endif
}

void fill_with_nan(Call const& call, Extent const& extent) noexcept {
  constexpr int all_ones = 0xff;  // a NaN in either precision
  if (call.device == Device::cpu) std::memset(extent.start, all_ones, extent.bytes);
#ifdef KOKKOS_ENABLE_CUDA
  if (call.device != Device::cuda) return;
  CurrentGpu const gpu(call.integer("device"));
  cudaMemsetAsync(extent.start, all_ones, extent.bytes, stream_of(call));
  cudaStreamSynchronize(stream_of(call));
  cudaGetLastError();
#endif
}

bool needs_engine_thread(Call const& call) { return call.device == Device::cpu || !has_started; }

void shut_down() {
  std::scoped_lock const lock(one_call);
  has_shut_down = true;
  delete std::exchange(engine, nullptr);
}

void compute(Call const& call) {
  std::int64_t const threads = call.integer("n_threads");
  require(threads >= 0, "n_threads is ", threads);
  std::scoped_lock const lock(one_call);
  start_engine(call);
#ifdef KOKKOS_ENABLE_CUDA
  CurrentGpu const gpu(engine->gpu);
#endif
  on_device(call.device, call.precision, [&](auto const& space, auto real) {
    using Space = std::remove_cvref_t<decltype(space)>;
    std::size_t const porch_bytes = is_gpu<Space> ? 1U << 20 : 0;
    Porch porch{engine->pinned.take("porch", porch_bytes), porch_bytes};
    Executor<Space> const executor{space, engine->workspace<Space>(),
                                   static_cast<int>(std::min<std::int64_t>(threads, 1 << 20)), false, &porch};
    try {
      if (call.operation >= Operation::prepare_material) {
        prepare<decltype(real)>(executor, call);
      } else {
        propagate<decltype(real)>(executor, call);
      }
    } catch (...) {
      space.fence();
      executor.workspace.trim(0);
      throw;
    }
    space.fence();
    executor.workspace.trim(kept_bytes);
  });
}

}  // namespace undertow::c_api
