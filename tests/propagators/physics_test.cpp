// The engine against solutions of Maxwell's equations, in units where epsilon, mu and c are 1.
#include <numbers>

#include "propagators/kernels/lookup.hpp"
#include "propagators/simulation.hpp"
#include "tests/propagators/cases.hpp"
#include "tests/support/catch.hpp"

namespace undertow::test {
namespace {

using std::numbers::pi;

Grid open_grid(Scheme scheme, int order, int cells, int layer, double dt) {
  Axis axis{cells, 1, {}, {}};
  for (bool const electric : {true, false}) {
    auto const filter = [&](double depth) {
      double const b = std::exp(-4 * std::pow(std::max(depth, 0.) / layer, 4) * dt);
      return Absorber{b - 1, b, 1};
    };
    Layers& layers = electric ? axis.electric : axis.magnetic;
    for (int i = 0; i < layer; ++i) {
      layers.low.push_back(filter(layer - i - (electric ? 0 : 0.5)));
      layers.high.push_back(filter(i + (electric ? 0 : 0.5)));
    }
  }
  return {scheme, order, {axis, scheme == Scheme::em3d ? axis : Axis{}, axis}};
}

/// A Gaussian pulse and its derivatives.
double pulse(double t, int derivative, double width) {
  double const u = t / width - 4.5;
  double const factors[] = {1, -2 * u / width, (4 * u * u - 2) / (width * width)};
  return factors[derivative] * std::exp(-u * u);
}

/// E along axis 1 after each step, `distance` cells along axis 2 from a dipole whose moment is the pulse.
std::vector<double> trace(Device device, Precision precision, Grid const& grid, double dt, int steps, double width,
                          int distance) {
  MaterialMap const vacuum{1, [](int, Field, int, int, std::span<std::uint32_t> ids) { std::ranges::fill(ids, 0); },
                           [dt](Field, std::uint32_t) {
                             return Material{1, dt, {}};
                           }};
  Simulation simulation({device, precision, grid, vacuum});
  Cell const source{grid.axes[0].cells / 2, grid.axes[1].cells / 2, (grid.axes[2].cells - distance) / 2};
  simulation.start({1, {{0, Field::e1, source}}, {{0, Field::e1, {source[0], source[1], source[2] + distance}}}});
  std::vector<double> amounts(steps);
  for (int t = 0; t < steps; ++t) amounts[t] = -dt * pulse((t + 0.5) * dt, 1, width);
  std::vector<double> samples(steps);
  simulation.advance(steps, amounts, samples);
  return samples;
}

TEST_CASE("a dipole's field is the analytic one", "[physics]") {
  Scheme const scheme = GENERATE(Scheme::tm, Scheme::em3d);
  int const order = GENERATE(2, 4, 6, 8);
  if (!is_built(scheme, order, Precision::float32)) return;
  double const dt = 0.4;
  double const width = 10;
  double const r = 20;
  std::vector<double> exact(300);
  for (std::size_t step = 0; step < exact.size(); ++step) {
    double const t = (step + 1) * dt;
    if (scheme == Scheme::em3d) {
      exact[step] =
          -(pulse(t - r, 0, width) / r / r + pulse(t - r, 1, width) / r + pulse(t - r, 2, width)) / (4 * pi * r);
    } else {
      // The line's Green function, with the delay r cosh(s).
      for (int i = 0; i < 400; ++i) exact[step] -= pulse(t - r * std::cosh((i + 0.5) / 100), 2, width) / 100 / (2 * pi);
    }
  }
  for (Device const device : devices()) {
    INFO(name(scheme) << " at order " << order << " on " << name(device));
    Grid const grid = open_grid(scheme, order, 52, 10, dt);
    CHECK(distance(trace(device, Precision::float32, grid, dt, 300, width, 20), exact) < (order == 2 ? 2e-2 : 5e-3));
  }
}

TEST_CASE("a CPML of 12 cells reflects less than a ten-thousandth", "[physics]") {
  Scheme const scheme = GENERATE(Scheme::tm, Scheme::em3d);
  int const order = GENERATE(2, 4, 8);
  if (!is_built(scheme, order, Precision::float32)) return;
  for (Device const device : devices()) {
    auto const within = [&](int cells, int layer) {
      return trace(device, Precision::float32, open_grid(scheme, order, cells, layer, 0.4), 0.4, 180, 4, 8);
    };
    INFO(name(scheme) << " at order " << order << " on " << name(device));
    std::vector<double> const without_echo = within(84, 0);
    CHECK(distance(within(44, 12), without_echo) < 1e-4);
    CHECK(distance(within(40, 0), without_echo) > 1e-2);
  }
}

TEST_CASE("the error falls with the power of each order", "[physics]") {
  Scheme const scheme = GENERATE(Scheme::tm, Scheme::em3d);
  int const order = GENERATE(2, 4, 6, 8);
  // One step from H = 0 gives E' - E = dt^2 times the Laplacian of E, so the time step adds no error.
  auto const error = [&](Backend backend, double wavenumber) {
    Random random;
    Case<double> problem(scheme, order, {{17, 17, 17}, 0, 1, 1}, random);
    StateArrays<double> state(problem, random, 0);
    for (auto* const array : {&problem.decay, &problem.gain, &problem.magnetic_gain}) std::ranges::fill(*array, 1);
    Array<double>& field = state.fields[1];
    for (std::size_t i = 0; i < field.size(); ++i) {
      auto const plane = static_cast<int>(i / (field.size() / 17));
      field[i] = std::cos(wavenumber * (plane - 8)) *
                 std::cos(wavenumber * (static_cast<int>(i % 17) - 8) * problem.grid.axes[2].spacing);
    }
    Run<double> run = problem.run(Pass::forward);
    run.inputs = {};
    state.attach(run);
    run_on(backend, run);
    return std::abs((1 - field[field.size() / 2]) / (2 * wavenumber * wavenumber) - 1);
  };
  for (Backend const backend : backends({scheme, order, {}}, Precision::float64)) {
    INFO(name(scheme) << " on " << name(backend));
    CHECK(std::log2(error(backend, 0.4) / error(backend, 0.2)) == Approx(order).margin(0.1));
  }
}

}  // namespace
}  // namespace undertow::test
