#include "tests/propagators/backends.hpp"

#include "propagators/passes/pass_runner.hpp"
#include "propagators/passes/run_pass.hpp"
#include "tests/propagators/fiber_teams.hpp"

namespace undertow::test {
namespace {

#ifdef KOKKOS_ENABLE_SERIAL
using Serial = Kokkos::Serial;
#else
using Serial = CpuSpace;
#endif

class FiberSchedule {
 public:
  using Space = CpuSpace;
  using Real = double;
  static constexpr int block = gpu_block;

  FiberSchedule(Grid const& grid, Pass pass) : kernel_(find_fiber_kernel(grid.scheme, grid.order, pass)) {}

  [[nodiscard]] static bool needs_spare() { return true; }

  void advance(Executor<Space> const& /*executor*/, Problem<Real>& problem, State<Real>& spare, int steps) const {
    kernel_(problem, spare, steps);
  }

 private:
  FiberKernel kernel_;
};

template <class Schedule>
void run_with(Run<typename Schedule::Real> const& run, int threads) {
  using Space = typename Schedule::Space;
  Workspace<typename Space::memory_space> workspace;
  Space const space = second_instance(Space());
  Executor<Space> const executor{space, workspace, threads, true};
  if constexpr (std::is_same_v<Space, Serial> || std::is_same_v<Schedule, FiberSchedule>) {
    PassRunner<Schedule>(executor, run)();
  } else {
    run_pass(executor, run);
  }
  space.fence();
}

class SharedMemory final : public std::pmr::memory_resource {
  using Memory = StagingMemory<Kokkos::DefaultExecutionSpace>::type;

  void* do_allocate(std::size_t bytes, std::size_t alignment) override {
    std::size_t room = bytes + alignment + sizeof(void*);
    void* const whole = Kokkos::kokkos_malloc<Memory>("test", room);
    void* aligned = static_cast<void**>(whole) + 1;
    std::align(alignment, bytes, aligned, room);
    static_cast<void**>(aligned)[-1] = whole;
    return aligned;
  }
  void do_deallocate(void* memory, std::size_t /*bytes*/, std::size_t /*alignment*/) override {
    Kokkos::kokkos_free<Memory>(static_cast<void**>(memory)[-1]);
  }
  [[nodiscard]] bool do_is_equal(memory_resource const& other) const noexcept override { return this == &other; }
};

}  // namespace

std::string name(Backend backend) {
  constexpr char const* names[] = {"serial", "threads", "fibers", "cuda"};
  return names[static_cast<int>(backend)];
}

std::vector<Backend> backends(Grid const& grid, Precision precision) {
  if (!is_built(grid.scheme, grid.order, precision)) return {};
  std::vector<Backend> all{Backend::threads};
  if (precision == Precision::float64) all.push_back(Backend::serial);
  if (precision == Precision::float64 && has_fiber_kernels(grid.scheme, grid.order)) all.push_back(Backend::fibers);
  if (is_built(Device::cuda)) all.push_back(Backend::cuda);
  return all;
}

template <class Real>
void run_on(Backend backend, Run<Real> const& run, int threads) {
  if constexpr (std::is_same_v<Real, double>) {
    if (backend == Backend::serial) return run_with<ScheduleFor<Serial, Real>>(run, threads);
    if (backend == Backend::fibers) return run_with<FiberSchedule>(run, threads);
  }
  on_device(backend == Backend::cuda ? Device::cuda : Device::cpu,
            [&](auto space) { run_with<ScheduleFor<decltype(space), Real>>(run, threads); });
}

template void run_on(Backend, Run<float> const&, int);
template void run_on(Backend, Run<double> const&, int);

std::pmr::memory_resource* shared_memory() {
  // Never destroyed, since Kokkos is gone by then.
  static auto* const pool = new std::pmr::unsynchronized_pool_resource({0, 1U << 22}, new SharedMemory);
  return pool;
}

}  // namespace undertow::test
