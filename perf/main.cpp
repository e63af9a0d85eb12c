// The benchmark program. Choose among its cases with --benchmark_filter, and keep the results with --benchmark_out.
#include <benchmark/benchmark.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>

#include "core/kokkos.hpp"
#include "perf/benchmarks.hpp"

namespace undertow::perf {
namespace {

std::string processor() {
  std::ifstream facts("/proc/cpuinfo");
  for (std::string line; std::getline(facts, line);) {
    if (line.starts_with("model name")) return line.substr(line.find(':') + 2);
  }
  return "unknown";
}

void run(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  setenv("UNDERTOW_EVERY_CELL", "1", 1);  // or short runs would skip most cells
  Runtime const runtime;
#ifdef UNDERTOW_TOOLS
  if (argc == 3 && argv[1] == std::string("--interfaces")) return serve_interfaces(argv[2]);
#endif
  require(!benchmark::ReportUnrecognizedArguments(argc, argv), "see --help");
  benchmark::AddCustomContext("commit", UNDERTOW_COMMIT);
  benchmark::AddCustomContext("cpu", processor());
  benchmark::AddCustomContext("threads", std::to_string(host_threads()));
#ifdef KOKKOS_ENABLE_CUDA
  benchmark::AddCustomContext("gpu", Kokkos::Cuda().cuda_device_prop().name);
#endif
  for (Device const device : {Device::cpu, Device::cuda}) {
    if (!is_built(device)) continue;
    add_pass_benchmarks(device);
    add_solver_benchmarks(device);
    add_fft_benchmarks(device);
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
