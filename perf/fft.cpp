// Pruned correlation against the padded one on FFTW and cuFFT, timed in turns within one run.
//
// Usage: fft_benchmark [--benchmark_filter=^cuda] [--tuning=TILE_POINTS,POINTS_PER_THREAD,BLOCK,GROUP_MIB]...
// Times are microseconds for one template. Each --tuning adds a column with the speed-up under those overrides.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <functional>
#include <map>
#include <memory>

#include "fft/correlator.hpp"
#include "perf/fft_rivals.hpp"

namespace undertow::perf {
namespace {

std::vector<fft::Tuning> tunings{{}};
std::map<std::string, std::vector<double>> speedups;

/// Times a job in spells long enough to hide the wait for the device.
class Stopwatch {
 public:
  explicit Stopwatch(std::function<void()> job) : job_(std::move(job)) {
    spell();
    repeats_ = std::clamp(static_cast<int>(2e-3 / spell()), 1, 200);
  }

  void sample() { seconds_.push_back(spell()); }

  [[nodiscard]] double median() {
    std::sort(seconds_.begin(), seconds_.end());
    return seconds_[seconds_.size() / 2];
  }

 private:
  double spell() {
    Kokkos::fence();
    auto const start = std::chrono::steady_clock::now();
    for (int i = 0; i < repeats_; ++i) job_();
    Kokkos::fence();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / repeats_;
  }

  std::function<void()> job_;
  int repeats_ = 1;
  std::vector<double> seconds_;
};

struct Noise {
  float* values;
  unsigned seed;

  KOKKOS_FUNCTION void operator()(int i) const {
    unsigned bits = i + seed;
    for (int round = 0; round < 3; ++round) bits = (bits ^ bits >> 15) * 2654435761U;
    values[i] = static_cast<int>(bits) * 0x1p-31F;
  }
};

struct SquaredDifference {
  float const *a, *b;
  float weight_of_b;

  KOKKOS_FUNCTION void operator()(int i, double& sum) const {
    double const difference = a[i] - weight_of_b * b[i];
    sum += difference * difference;
  }
};

template <class Space>
double relative_difference(float const* a, float const* b, int count) {
  double difference = 0;
  double norm = 0;
  Kokkos::parallel_reduce(Kokkos::RangePolicy<Space>(0, count), SquaredDifference{a, b, 1}, difference);
  Kokkos::parallel_reduce(Kokkos::RangePolicy<Space>(0, count), SquaredDifference{a, b, 0}, norm);
  return std::sqrt(difference / norm);
}

template <class Space>
void compare(benchmark::State& state, fft::Spec spec) {
  Space const space;
  std::vector<std::shared_ptr<fft::Correlator<float, Space>>> plans;
  std::vector<Stopwatch> ours;
  for (fft::Tuning const& tuning : tunings) {
    spec.tuning = tuning;
    auto const plan = plans.emplace_back(std::make_shared<fft::Correlator<float, Space>>(space, spec));
    Kokkos::parallel_for(Kokkos::RangePolicy<Space>(0, plan->image().size()), Noise{plan->image().data(), 1U << 30});
    Kokkos::parallel_for(Kokkos::RangePolicy<Space>(0, plan->templates().size()), Noise{plan->templates().data(), 1});
    plan->transform_image(space);
    ours.emplace_back([=] { plan->match(space); });
  }

  // The rival is timed with each way of grouping the batch, and its best counts.
  int const outputs = static_cast<int>(plans[0]->output().size());
  Kokkos::View<float*, typename Space::memory_space> const expected("expected", outputs);
  std::vector<Stopwatch> rivals;
  int last_group = 0;
  for (std::int64_t const group_points : Library<Space>::group_points(points(spec.size))) {
    auto const fitting =
        static_cast<unsigned>(std::clamp<std::int64_t>(group_points / points(spec.size), 1, spec.batch));
    int const group = static_cast<int>(std::bit_floor(fitting));
    if (std::exchange(last_group, group) == group) continue;
    auto const rival = std::make_shared<PaddedCorrelation<Space>>(spec, group, plans[0]->image().data(),
                                                                  plans[0]->templates().data(), expected.data());
    rivals.emplace_back([=] { rival->run(); });
  }

  for ([[maybe_unused]] auto const iteration : state) {
    for (Stopwatch& watch : ours) watch.sample();
    for (Stopwatch& watch : rivals) watch.sample();
  }

  for (auto const& plan : plans) {
    double const difference = relative_difference<Space>(expected.data(), plan->output().data(), outputs);
    require(difference < 2e-6, "the results differ by ", difference, " for\n", plan->describe());
  }
  double rival = rivals[0].median();
  for (Stopwatch& watch : rivals) rival = std::min(rival, watch.median());
  state.counters["ours"] = 1e6 * ours[0].median() / spec.batch;
  state.counters[Library<Space>::name] = 1e6 * rival / spec.batch;
  for (std::size_t i = 0; i < ours.size(); ++i) {
    std::string const column = i == 0 ? "speedup" : std::string("t").append(std::to_string(i));
    state.counters[column] = rival / ours[i].median();
    speedups[std::string(Library<Space>::name) + " " + column].push_back(rival / ours[i].median());
  }
}

template <class Space>
void register_cases() {
  std::int64_t const bank_points = is_gpu<Space> ? 1 << 26 : 1 << 24;
  auto const add = [&](int rank, int size, int input) {
    fft::Spec spec{.size = std::vector(rank, size), .input = std::vector(rank, input)};
    int const bank = static_cast<int>(std::bit_floor<std::uint64_t>(bank_points / points(spec.size)));
    for (int const batch : {1, bank}) {
      // A single line is too small a job to time.
      if (batch == 1 && rank == 1) continue;
      spec.batch = batch;
      std::ostringstream name;
      name << undertow::name(device_of<Space>) << '/' << rank << "d/" << size << '/' << input << "/x" << batch;
      benchmark::RegisterBenchmark(name.str().c_str(), compare<Space>, spec)
          ->Iterations(7)
          ->Unit(benchmark::kMillisecond);
      if (bank == 1) break;
    }
  };
  for (int const size : {512, 1024, 2048, 4096}) {
    for (int const input : {32, 128, std::min(512, size / 2)}) add(2, size, input);
  }
  add(2, 1920, 100);
  add(1, 1024, 32);
  add(1, 8192, 256);
  add(3, 128, 16);
  add(3, 256, 32);
}

bool parse_tuning(char const* argument) {
  fft::Tuning& tuning = tunings.emplace_back();
  int const fields = std::sscanf(argument, "--tuning=%d,%d,%d,%zu", &tuning.tile_points, &tuning.points_per_thread,
                                 &tuning.block, &tuning.group_bytes);
  tuning.group_bytes <<= 20;
  return fields == 4;
}

void run(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  for (int i = 1; i < argc; ++i) require(parse_tuning(argv[i]), "cannot understand ", argv[i]);
  Runtime const runtime;
  benchmark::AddCustomContext("undertow", UNDERTOW_VERSION);
  benchmark::AddCustomContext("threads", std::to_string(host_threads()));
  benchmark::AddCustomContext("fftw", fftwf_version);
  register_cases<CpuSpace>();
#ifdef KOKKOS_ENABLE_CUDA
  benchmark::AddCustomContext("gpu", Kokkos::Cuda().cuda_device_prop().name);
  register_cases<Kokkos::Cuda>();
#endif
  benchmark::RunSpecifiedBenchmarks();

  for (auto const& [column, ratios] : speedups) {
    double logarithms = 0;
    for (double const ratio : ratios) logarithms += std::log(ratio);
    std::printf("%s: geometric mean %.2f, least %.2f, over %zu rows\n", column.c_str(),
                std::exp(logarithms / ratios.size()), *std::min_element(ratios.begin(), ratios.end()), ratios.size());
  }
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
