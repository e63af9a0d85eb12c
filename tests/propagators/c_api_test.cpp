// libtide_C.so through its flat entry points.
#include <dlfcn.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cfenv>
#include <filesystem>
#include <fstream>
#include <thread>

#include "propagators/capabilities.hpp"
#include "tests/propagators/tide_call.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"

namespace undertow::test {
namespace {

bool all_nan(Array<double> const& values) {
  return !values.empty() && std::ranges::all_of(values, [](double value) { return std::isnan(value); });
}

void check_failure(std::string const& reason, Array<double> const& output) {
  REQUIRE(undertow_last_error() != nullptr);
  CHECK_THAT(undertow_last_error(), mentions(reason));
  CHECK(all_nan(output));
}

TEST_CASE("the library has each symbol of its devices, and no others", "[c_api]") {
  void* const library = dlopen(UNDERTOW_LIBRARY, RTLD_NOW);
  REQUIRE(library != nullptr);
  int found = 0;
#define COUNT(family, order, real, pass, device) \
  found += dlsym(library, "maxwell_" #family "_" #order "_" #real "_" #pass "_" #device) != nullptr ? 1 : 0;
  TIDE_ENTRY_POINTS(COUNT, cpu)
  CHECK(found == 112);
  TIDE_ENTRY_POINTS(COUNT, cuda)
  CHECK(found == (is_built(Device::cuda) ? 240 : 112));
  CHECK(dlsym(library, "maxwell_tm_2_float_background_vjp_reuse_cpu") == nullptr);
  CHECK(dlsym(library, "maxwell_tm_10_float_forward_cpu") == nullptr);
  CHECK(dlsym(library, "_ZN6Kokkos8finalizeEv") == nullptr);
  CHECK(std::string(tide_cuda_arches()).empty() != is_built(Device::cuda));
  CHECK(undertow_capabilities() == capabilities_json());
}

TEST_CASE("the manual shows the table of capabilities", "[c_api]") {
  if (capabilities().size() % (std::size_t{12} * 8) != 0) return;  // a development build with a subset of the kernels
  std::stringstream manual;
  manual << std::ifstream(UNDERTOW_SOURCE "/docs/tide.md").rdbuf();
  std::istringstream table(capabilities_table());
  for (std::string line; std::getline(table, line);) CHECK_THAT(manual.str(), mentions(line));
}

TEST_CASE("a bad call says why and leaves NaN, and the next one works", "[c_api]") {
  auto const [name, value, reason] = GENERATE(table<char const*, std::int64_t, char const*>({
      {"ny", -4, "ny is -4"},
      {"nx", 1, "nx is 1"},
      {"pml_x0", 999, "pml_x0 is 999"},
      {"step_ratio", 0, "step_ratio is 0"},
      {"n_sources_per_shot", -1, "n_sources_per_shot is -1"},
      {"n_threads", -1, "n_threads is -1"},
      {"storage_mode", 7, "storage_mode is 7"},
      {"cb_batched", 1, "differ"},
      {"storage_format", 1, "in bfloat16"},
      {"cq", 0, "cq is null"},
      {"source", TideCall::cells, "outside the grid"},
      {"source", 0, "in its halo"},
  }));
  for (Device const device : devices()) {
    INFO(name);
    TideCall call(device);
    if (name == std::string("source")) {
      call.sources[1] = value;
    } else {
      call.set(name, value);
    }
    call("forward_with_storage");
    check_failure(reason, call.arrays["r"]);

    TideCall good(device);
    good("forward_with_storage");
    CHECK(undertow_last_error() == nullptr);
    CHECK(dot(good.arrays["r"], good.arrays["r"]) > 0);
  }
}

TEST_CASE("what the table lacks is refused", "[c_api]") {
  TideCall call(Device::cpu);
  call.set("storage_mode", 1);
  call("forward_with_storage");
  check_failure("with storage host", call.arrays["r"]);

  if (!is_built(Device::cuda)) return;
  TideCall elsewhere(Device::cuda);
  elsewhere.set("device", 99);
  elsewhere("forward");
  check_failure("GPU 99", elsewhere.arrays["r"]);
}

TEST_CASE("a snapshot file that fails never passes for data", "[c_api]") {
  for (Device const device : devices()) {
    TemporaryFolder const folder;
    TideCall call(device);
    call.keep_in_files(folder / "e", folder / "k");
    call.set("start_t", TideCall::steps);
    call("backward");
    check_failure("cannot open the snapshot file", call.arrays["grad_ca"]);

    call.set("start_t", 0);
    call("forward_with_storage");
    REQUIRE(undertow_last_error() == nullptr);
    std::filesystem::resize_file(folder / "e", std::filesystem::file_size(folder / "e") - 8);
    call.set("start_t", TideCall::steps);
    call("backward");
    check_failure("too short", call.arrays["grad_f"]);

    TideCall full(device);
    full.keep_in_files("/dev/full", folder / "k");
    full("forward_with_storage");
    check_failure("No space left", full.arrays["r"]);
  }
}

TEST_CASE("snapshots that no forward pass wrote are refused", "[c_api]") {
  TideCall call(Device::cpu);
  call.set("start_t", TideCall::steps);
  call("backward");
  check_failure("was not written", call.arrays["grad_cb"]);
}

TEST_CASE("a lack of memory is a failure like any other", "[c_api]") {
  TideCall warm(Device::cpu);
  warm("forward");  // starts the threads

  // Large enough that the allocator has nothing in reserve for it.
  TideCall call(Device::cpu, 4000, false);
  std::size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  rlimit saved{};
  getrlimit(RLIMIT_AS, &saved);
  rlimit const tight{pages * getpagesize() + (1U << 20), saved.rlim_max};
  setrlimit(RLIMIT_AS, &tight);
  call("forward");
  setrlimit(RLIMIT_AS, &saved);
  check_failure("memory", call.arrays["r"]);
}

TEST_CASE("calls from any thread agree, and leave the caller's settings alone", "[c_api]") {
  for (Device const device : devices()) {
    std::vector<TideCall> calls(4, TideCall(device));
    calls[0]("forward");
    int const threads_before = host_threads();
    bool undisturbed[4] = {};
    {
      std::vector<std::jthread> threads;
      for (int i = 1; i < 4; ++i) {
        threads.emplace_back([&, i] {
          std::fesetround(FE_UPWARD);
          calls[i].set("n_threads", i);
          calls[i]("forward");
          double volatile denormal = 1e-310;
          undisturbed[i] = std::fegetround() == FE_UPWARD && denormal * 0.5 != 0;
        });
      }
    }
    for (int i = 1; i < 4; ++i) {
      CHECK(undisturbed[i]);
      CHECK(calls[i].arrays["r"] == calls[0].arrays["r"]);
    }
    CHECK(host_threads() == threads_before);
  }
}

TEST_CASE("the two passes that reuse a background equal those that compute it", "[c_api]") {
  if (!is_built(Device::cuda)) return;  // the engine's own tests run them on every backend
  TideCall direct(Device::cuda, 4);
  direct("born_forward_with_storage");
  TideCall background(Device::cuda, 2);
  background("born_forward_with_storage");

  TideCall reusing(Device::cuda, 4);
  reusing.arrays["ey_store"] = background.arrays["ey_store"];
  reusing.arrays["curly_store"] = background.arrays["curly_store"];
  reusing.set("background_n_shots", 2);
  reusing("born_tangent_forward_with_storage");
  CHECK(distance(reusing.arrays["dr"], direct.arrays["dr"]) < 1e-12);

  direct.set("start_t", TideCall::steps);
  reusing.set("start_t", TideCall::steps);
  direct("backward");
  reusing("background_vjp_reuse");
  for (char const* const name : {"grad_ca", "grad_cb", "grad_f"}) {
    CHECK(dot(direct.arrays[name], direct.arrays[name]) > 0);
    CHECK(distance(reusing.arrays[name], direct.arrays[name]) < 1e-12);
  }
}

}  // namespace
}  // namespace undertow::test
