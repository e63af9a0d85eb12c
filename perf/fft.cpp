// Pruned correlation against the padded one on FFTW and cuFFT, timed in turns within one run.
// Times are microseconds for one template.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>
#include <functional>
#include <memory>

#include "fft/correlator.hpp"
#include "perf/benchmarks.hpp"
#include "perf/fft_rivals.hpp"

namespace undertow::perf {
namespace {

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
void compare(benchmark::State& state, fft::Spec const& spec) {
  Space const space;
  fft::Correlator<float, Space> plan(space, spec);
  Kokkos::parallel_for(Kokkos::RangePolicy<Space>(0, plan.image().size()), Noise{plan.image().data(), 1U << 30});
  Kokkos::parallel_for(Kokkos::RangePolicy<Space>(0, plan.templates().size()), Noise{plan.templates().data(), 1});
  plan.transform_image(space);
  Stopwatch ours([&] { plan.match(space); });

  // The rival is timed with each way of grouping the batch, and its best counts.
  int const outputs = static_cast<int>(plan.output().size());
  Kokkos::View<float*, typename Space::memory_space> const expected("expected", outputs);
  std::vector<Stopwatch> rivals;
  int last_group = 0;
  for (std::int64_t const group_points : Library<Space>::group_points(points(spec.size))) {
    auto const fitting =
        static_cast<unsigned>(std::clamp<std::int64_t>(group_points / points(spec.size), 1, spec.batch));
    int const group = static_cast<int>(std::bit_floor(fitting));
    if (std::exchange(last_group, group) == group) continue;
    auto const rival = std::make_shared<PaddedCorrelation<Space>>(spec, group, plan.image().data(),
                                                                  plan.templates().data(), expected.data());
    rivals.emplace_back([=] { rival->run(); });
  }

  for ([[maybe_unused]] auto const iteration : state) {
    ours.sample();
    for (Stopwatch& watch : rivals) watch.sample();
  }

  double const difference = relative_difference<Space>(expected.data(), plan.output().data(), outputs);
  require(difference < 2e-6, "the results differ by ", difference, " for\n", plan.describe());
  double rival = rivals[0].median();
  for (Stopwatch& watch : rivals) rival = std::min(rival, watch.median());
  state.counters["ours"] = 1e6 * ours.median() / spec.batch;
  state.counters[Library<Space>::name] = 1e6 * rival / spec.batch;
  state.counters["speedup"] = rival / ours.median();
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
      name << undertow::name(device_of<Space>) << "/fft/" << rank << "d/" << size << '/' << input << "/x" << batch;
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

}  // namespace

void add_fft_benchmarks(Device device) {
  on_device(device, [](auto space) { register_cases<decltype(space)>(); });
}

}  // namespace undertow::perf
