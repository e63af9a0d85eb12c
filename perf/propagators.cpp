// Times every pass, order, precision and kind of storage, beside the machine's copy bandwidth. The names are
// device/scheme/order/precision/what; choose among them with --benchmark_filter.
#include <benchmark/benchmark.h>
#include <unistd.h>

#include <cstdio>
#include <utility>

#include "perf/solver.hpp"
#include "perf/survey.hpp"
#include "propagators/kernels/lookup.hpp"
#include "propagators/passes/run_pass.hpp"

namespace undertow::perf {
namespace {

struct Task {
  char const* name;
  std::vector<Pass> passes;
  Keeping keeping;
};

std::vector<Task> tasks(Device device, int order, Precision precision) {
  std::vector<Pass> const gradient{Pass::forward, Pass::adjoint};
  std::vector<Task> all{{"forward", {Pass::forward}, {}},
                        {"tangent", {Pass::tangent}, {}},
                        {"gradient", gradient, {true}},
                        {"hessian", {Pass::tangent, Pass::adjoint_tangent}, {true}}};
  if (order != 2 || precision != Precision::float32) return all;
  all.push_back({"gradient, bfloat16", gradient, {true, Residence::device, true}});
  if (device == Device::cuda) all.push_back({"gradient, host", gradient, {true, Residence::host}});
  all.push_back({"gradient, disk", gradient, {true, Residence::disk}});
  return all;
}

/// The snapshots of the largest task take about 5 GB on a CPU and 25 GB on a GPU.
SurveySize size_for(Device device, Scheme scheme, int order) {
  bool const gpu = device == Device::cuda;
  if (scheme == Scheme::tm) return {scheme, order, {243, 1, 543}, 22, gpu ? 32 : 4, gpu ? 181 : 301};
  return gpu ? SurveySize{scheme, order, {103, 163, 163}, 12, 2, 49, 256}
             : SurveySize{scheme, order, {83, 123, 123}, 12, 1, 41, 256};
}

template <class Space, class Real>
void time_task(benchmark::State& state, SurveySize const& size, Task const& task) {
  std::filesystem::path const folder =
      std::filesystem::temp_directory_path() / ("undertow-" + std::to_string(getpid()));
  std::filesystem::create_directory(folder);
  Space const space;
  PassSurvey<Space, Real> survey(space, size);
  Workspace<typename Space::memory_space> workspace;
  auto const once = [&] {
    for (Pass const pass : task.passes) run_pass<Space>({space, workspace}, survey.run(pass, task.keeping, folder));
    space.fence();
  };
  once();
  while (state.KeepRunning()) once();
  state.counters["Gcell/s"] = {size.updates() / 1e9, benchmark::Counter::kIsIterationInvariantRate};
  std::filesystem::remove_all(folder);
}

template <class Space>
void time_copy(benchmark::State& state) {
  std::size_t const count = std::size_t{1} << 27;
  Kokkos::View<double*, typename Space::memory_space> const from("from", count);
  Kokkos::View<double*, typename Space::memory_space> const to("to", count);
  while (state.KeepRunning()) Kokkos::deep_copy(to, from);
  state.counters["GB/s"] = {2 * sizeof(double) * count / 1e9, benchmark::Counter::kIsIterationInvariantRate};
}

template <class Body>
void add(std::string const& label, Body body) {
  benchmark::RegisterBenchmark(label.c_str(), std::move(body))->UseRealTime()->Unit(benchmark::kMillisecond);
}

template <class Space, class Real>
void add_tasks() {
  Device const device = device_of<Space>;
  for (Scheme const scheme : {Scheme::tm, Scheme::em3d}) {
    for (int order = 2; is_order(order); order += 2) {
      if (!is_built(scheme, order, precision_of<Real>)) continue;
      for (Task const& task : tasks(device, order, precision_of<Real>)) {
        add(std::string(name(device)) + '/' + std::string(name(scheme)) + '/' + std::to_string(order) + '/' +
                std::string(name(precision_of<Real>)) + '/' + task.name,
            [=](benchmark::State& state) { time_task<Space, Real>(state, size_for(device, scheme, order), task); });
      }
    }
  }
}

void run(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  Runtime const runtime;
  benchmark::AddCustomContext("commit", UNDERTOW_COMMIT);
  benchmark::AddCustomContext("threads", std::to_string(host_threads()));
#ifdef KOKKOS_ENABLE_CUDA
  benchmark::AddCustomContext("gpu", Kokkos::Cuda().cuda_device_prop().name);
#endif
  for (Device const device : {Device::cpu, Device::cuda}) {
    if (!is_built(device)) continue;
    on_device(device, [&](auto space) {
      add(std::string(name(device)) + "/copy", time_copy<decltype(space)>);
      add_tasks<decltype(space), float>();
      add_tasks<decltype(space), double>();
    });
    add_solver_benchmarks(device);
  }
  benchmark::RunSpecifiedBenchmarks();
}

}  // namespace
}  // namespace undertow::perf

int main(int argc, char** argv) {
  try {
    undertow::perf::run(argc, argv);
  } catch (std::exception const& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
