#include <benchmark/benchmark.h>

#include <cmath>
#include <numeric>
#include <random>

#include "perf/benchmarks.hpp"
#include "propagators/kernels/lookup.hpp"
#include "propagators/solver/solver.hpp"

namespace undertow::perf {
namespace {

using Values = std::vector<float>;

Values uniform(std::size_t count, float low, float high) {
  std::minstd_rand random(count);
  Values values(count);
  for (float& value : values) value = std::uniform_real_distribution(low, high)(random);
  return values;
}

struct Size {
  Scheme scheme;
  int order;
  Cell cells;
  int shots, steps;
};

/// Random ground, with sources all over it so that no time is taken on zeros, and 64 receivers to a shot.
Survey survey_of(Size const& size) {
  constexpr int layer = 10;
  Survey survey{{size.scheme, size.order, {}}, 0, size.steps, {}, {}};
  for (int axis = 0; axis < 3; ++axis) survey.grid.axes[axis] = {size.cells[axis], 0.02, {}, {}};
  survey.time_step = stability_limit(survey.grid, 3.9);
  add_absorbing_layers(survey.grid, survey.time_step, layer, 6);
  Box const inside = interior(survey.grid);
  std::minstd_rand random;
  auto const antenna = [&](int shot) {
    Cell cell{};
    for (int axis = 0; axis < 3; ++axis)
      cell[axis] = std::uniform_int_distribution(inside.low[axis], inside.high[axis] - 1)(random);
    return Antenna{shot, {{size.scheme == Scheme::te ? Field::e0 : Field::e1, cell}}};
  };
  for (int shot = 0; shot < size.shots; ++shot) {
    for (int n = 0; n < 16; ++n) survey.sources.push_back(antenna(shot));
    for (int n = 0; n < 64; ++n) survey.receivers.push_back(antenna(shot));
  }
  return survey;
}

struct Work {
  Work(Device device, Size const& size, SolverOptions const& options)
      : solver(device, survey_of(size), options),
        permittivity(uniform(solver.survey().grid.cells(), 4, 9)),
        conductivity(uniform(permittivity.size(), 0, 5e-3)),
        direction(uniform(permittivity.size(), -1, 1)),
        wavelets(uniform(solver.survey().sources.size() * size.steps, -1e-6, 1e-6)),
        traces(solver.survey().receivers.size() * size.steps),
        tangents(traces),
        results{permittivity, permittivity} {}

  [[nodiscard]] Parameters<float const> model() const { return {permittivity, conductivity, {}, {}, wavelets}; }
  [[nodiscard]] Misfit<float> misfit() { return {traces, tangents, {}, traces, tangents}; }

  void forward() { solver.forward(model(), traces); }
  void tangent() { solver.tangent(model(), {direction}, traces, tangents); }
  void gradient() { solver.gradient(model(), misfit(), {results[0], results[1]}); }
  void hessian() { solver.hessian_product(model(), {direction}, misfit(), {results[0], results[1]}); }

  /// How far the last gradient is from the tangent, in a dot-product test.
  double adjoint_error() {
    auto const dot = [](Values const& a, Values const& b) {
      return std::transform_reduce(a.begin(), a.end(), b.begin(), 0., std::plus(), std::multiplies<double>());
    };
    direction = results[0];
    tangent();
    return std::abs(dot(traces, tangents) / dot(results[0], direction) - 1);
  }

  Solver<float> solver;
  Values permittivity, conductivity, direction, wavelets, traces, tangents;
  std::array<Values, 2> results;
};

void add(Device device, Size const& size, std::string const& what, void (Work::*call)(), SolverOptions const& options) {
  if (!is_built(size.scheme, size.order, Precision::float32)) return;
  auto const time = [=](benchmark::State& state) {
    Work work(device, size, options);
    (work.*call)();
    while (state.KeepRunning()) (work.*call)();
    double const updates = 1. * size.shots * size.steps * static_cast<double>(work.permittivity.size());
    state.counters["Gcell/s"] = {updates / 1e9, benchmark::Counter::kIsIterationInvariantRate};
    if (options.memory_budget == 0) return;
    state.counters["GiB"] = static_cast<double>(work.solver.plan().bytes) / (1 << 30);
    state.counters["segments"] = work.solver.plan().segments;
    state.counters["adjoint error"] = work.adjoint_error();
  };
  std::string const label = std::string(name(device)) + "/solver " + std::string(name(size.scheme)) + '/' +
                            std::to_string(size.order) + "/float/" + what;
  benchmark::RegisterBenchmark(label.c_str(), time)->UseRealTime()->Unit(benchmark::kMillisecond);
}

}  // namespace

void add_solver_benchmarks(Device device) {
  int const shots = device == Device::cuda ? 32 : host_threads();
  for (Size const& size :
       {Size{Scheme::tm, 4, {243, 1, 543}, shots, 300}, Size{Scheme::te, 4, {243, 1, 543}, shots, 300},
        Size{Scheme::em3d, 2, {103, 163, 163}, device == Device::cuda ? 2 : 1, 60}}) {
    add(device, size, "forward", &Work::forward, {});
    add(device, size, "tangent", &Work::tangent, {});
    add(device, size, "gradient", &Work::gradient, {});
    add(device, size, "hessian", &Work::hessian, {});
    add(device, size, "gradient, without the layers", &Work::gradient, {.gradient_in_layers = false});
    add(device, size, "gradient, every 8th step", &Work::gradient, {.sampling = 8});
  }
  if (device != Device::cuda) return;
  constexpr std::size_t gibibyte = 1 << 30;
  add(device, {Scheme::em3d, 2, {200, 200, 200}, 1, 500}, "gradient, 200^3, 500 steps stored", &Work::gradient,
      {64 * gibibyte});
  add(device, {Scheme::em3d, 2, {200, 200, 200}, 1, 2000}, "gradient, 200^3, 2000 steps in 16 GiB", &Work::gradient,
      {16 * gibibyte});
}

}  // namespace undertow::perf
