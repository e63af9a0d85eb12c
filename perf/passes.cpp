// Times every pass, order, precision and kind of storage, beside what the machine takes to move the same bytes.
#include <benchmark/benchmark.h>
#include <unistd.h>

#include <cmath>
#include <utility>

#include "perf/benchmarks.hpp"
#include "perf/survey.hpp"
#include "propagators/kernels/lookup.hpp"
#include "propagators/passes/run_pass.hpp"
#include "storage/snapshot_file.hpp"

namespace undertow::perf {
namespace {

struct Task {
  char const* name;
  std::vector<Pass> passes;
  Keeping keeping;
};

Task const forward{"forward", {Pass::forward}, {}}, gradient{"gradient", {Pass::forward, Pass::adjoint}, {true}};

/// A task without passes only moves a gradient's snapshots away and back.
std::vector<Task> tasks(Device device, Precision precision) {
  std::vector<Task> all{forward,
                        {"tangent", {Pass::tangent}, {}},
                        gradient,
                        {"hessian", {Pass::tangent, Pass::adjoint_tangent}, {true}},
                        {"gradient, disk", gradient.passes, {true, Residence::disk}},
                        {"transfer, disk", {}, {true, Residence::disk}}};
  if (precision == Precision::float32)
    all.push_back({"gradient, bfloat16", gradient.passes, {true, Residence::device, true}});
  if (device == Device::cpu) return all;
  all.push_back({"gradient, host", gradient.passes, {true, Residence::host}});
  all.push_back({"transfer, host", {}, {true, Residence::host}});
  return all;
}

/// The snapshots of the largest task take about 5 GB on a CPU and 25 GB on a GPU.
SurveySize size_for(Device device, Scheme scheme, int order) {
  bool const gpu = device == Device::cuda;
  if (scheme == Scheme::tm) return {scheme, order, {243, 1, 543}, 22, gpu ? 32 : 4, gpu ? 181 : 301};
  return gpu ? SurveySize{scheme, order, {103, 163, 163}, 12, 2, 49, 256}
             : SurveySize{scheme, order, {83, 123, 123}, 12, 1, 41, 256};
}

/// Moves the bytes of E at every step to pinned memory or to a file, and then back, with no other work.
template <class Space, class Real>
void transfer(SurveySize const& size, Residence residence, std::filesystem::path const& file,
              Workspace<typename Space::memory_space>& device, Workspace<typename StagingMemory<Space>::type>& host) {
  using Memory = typename Space::memory_space;
  using Staging = typename StagingMemory<Space>::type;
  constexpr std::size_t piece = std::size_t{8} << 20;
  auto const bytes = static_cast<std::size_t>(size.updates()) * electric_count(size.scheme) * sizeof(Real);
  if (residence == Residence::host) {
    copy_bytes<Staging, Memory>(Space(), host.take("all", bytes), device.take("all", bytes), bytes);
    copy_bytes<Memory, Staging>(Space(), device.take("all", bytes), host.take("all", bytes), bytes);
    return;
  }
  SnapshotFile const out(file, Access::create), in(file, Access::read);
  for (std::size_t at = 0; at < bytes; at += piece)
    out.write(at, host.take("piece", piece), std::min(piece, bytes - at));
  for (std::size_t at = 0; at < bytes; at += piece) in.read(at, host.take("piece", piece), std::min(piece, bytes - at));
}

template <class Space, class Real>
void time_task(benchmark::State& state, SurveySize const& size, Task const& task) {
  std::filesystem::path const folder =
      std::filesystem::temp_directory_path() / ("undertow-" + std::to_string(getpid()));
  std::filesystem::create_directory(folder);
  Space const space;
  PassSurvey<Space, Real> survey(space, size);
  Workspace<typename Space::memory_space> workspace;
  Workspace<typename StagingMemory<Space>::type> pinned;
  auto const once = [&] {
    if (task.passes.empty()) transfer<Space, Real>(size, task.keeping.residence, folder / "all", workspace, pinned);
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
      for (Task const& task : tasks(device, precision_of<Real>)) {
        add(std::string(name(device)) + '/' + std::string(name(scheme)) + '/' + std::to_string(order) + '/' +
                std::string(name(precision_of<Real>)) + '/' + task.name,
            [=](benchmark::State& state) { time_task<Space, Real>(state, size_for(device, scheme, order), task); });
      }
    }
  }
}

/// The same work for each thread, so that one process on all cores can be set beside a process on each.
void add_core_tasks() {
  int const threads = host_threads();
  int const side = static_cast<int>(1200 * std::sqrt(threads)), edge = static_cast<int>(115 * std::cbrt(threads));
  std::pair<char const*, SurveySize> const sizes[] = {
      {"one shot in 2D", {Scheme::tm, 2, {side, 1, side}, 21, 1, 97, 256}},
      {"one shot in 3D", {Scheme::em3d, 2, {edge, edge, edge}, 11, 1, 33, 256}},
      {"many shots", {Scheme::tm, 4, {243, 1, 543}, 22, 4 * threads, 201}}};
  for (auto const& [label, size] : sizes) {
    for (Task const& task : {forward, gradient}) {
      add(std::string("cpu/cores/") + label + '/' + task.name,
          [task, size = size](benchmark::State& state) { time_task<CpuSpace, float>(state, size, task); });
    }
  }
}

}  // namespace

void add_pass_benchmarks(Device device) {
  on_device(device, [&](auto space) {
    add(std::string(name(device)) + "/copy", time_copy<decltype(space)>);
    add_tasks<decltype(space), float>();
    add_tasks<decltype(space), double>();
  });
  if (device == Device::cpu) add_core_tasks();
}

}  // namespace undertow::perf
