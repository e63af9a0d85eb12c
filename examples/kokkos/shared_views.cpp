// A program that owns Kokkos, and lets Undertow work on its Views.
#include <Kokkos_Core.hpp>

#include <cmath>
#include <cstdio>
#include <undertow/fft/plan.hpp>
#include <undertow/solver.hpp>

using Space = Kokkos::DefaultExecutionSpace;
using Array = Kokkos::View<float**, Kokkos::LayoutRight, Space>;
using Range = Kokkos::RangePolicy<Space>;

constexpr int cells = 64, steps = 256, shots = 3;
constexpr double frequency = 800e6;

undertow::Survey crosshole() {
  undertow::Survey survey;
  survey.grid.scheme = undertow::Scheme::tm;
  survey.grid.axes[0].cells = survey.grid.axes[2].cells = cells;
  for (undertow::Axis& axis : survey.grid.axes) axis.spacing = 0.01;
  survey.time_step = 0.9 * undertow::stability_limit(survey.grid, 4);
  survey.steps = steps;
  undertow::add_absorbing_layers(survey.grid, survey.time_step, 8, 4);
  for (int shot = 0; shot < shots; ++shot) {
    double const depth = 0.2 + 0.12 * shot;
    survey.sources.push_back(undertow::dipole(survey.grid, shot, undertow::Field::e1, {depth, 0, 0.15}));
    survey.receivers.push_back(undertow::dipole(survey.grid, shot, undertow::Field::e1, {depth, 0, 0.49}));
  }
  return survey;
}

Array ricker(Space const& space, double time_step) {
  Array wavelets("wavelets", shots, steps);
  Kokkos::parallel_for(
      Range(space, 0, wavelets.size()), KOKKOS_LAMBDA(int i) {
        double const angle = M_PI * (frequency * (i % steps + 0.5) * time_step - 1.5);
        wavelets.data()[i] = 1e-4 * (1 - 2 * angle * angle) * exp(-angle * angle);
      });
  return wavelets;
}

Array block(Space const& space, float outside, float inside) {
  Array values("block", cells, cells);
  Kokkos::deep_copy(space, values, outside);
  Kokkos::deep_copy(space, Kokkos::subview(values, std::pair(28, 36), std::pair(28, 36)), inside);
  return values;
}

void subtract(Space const& space, Array const& from, Array const& values, undertow::ReceiverRange receivers) {
  Kokkos::parallel_for(
      Range(space, receivers.first * steps, receivers.end * steps),
      KOKKOS_LAMBDA(int i) { from.data()[i] -= values.data()[i]; });
}

double dot(Space const& space, Array const& a, Array const& b) {
  double sum = 0;
  Kokkos::parallel_reduce(
      Range(space, 0, a.size()), KOKKOS_LAMBDA(int i, double& part) { part += a.data()[i] * b.data()[i]; }, sum);
  return sum;
}

bool agree(char const* what, double a, double b) {
  std::printf("%s: %.6g and %.6g\n", what, a, b);
  return std::abs(a - b) < 1e-4 * std::abs(b);
}

bool run(Space const& space) {
  undertow::Survey const survey = crosshole();
  Array const wavelets = ricker(space, survey.time_step), truth = block(space, 4, 5), guess = block(space, 4, 4);
  Array const observed("observed", shots, steps), residuals("residuals", shots, steps);
  Array const gradient("gradient", cells, cells);

  undertow::Solver<float> solver(space, survey, {.memory_budget = 64 << 20});
  solver.forward({.permittivity = truth, .wavelets = wavelets}, observed);

  undertow::Solver<float>::Model const model{.permittivity = guess, .wavelets = wavelets};
  undertow::Misfit<float> const least_squares{
      .traces = residuals,
      .weigh = [&](undertow::ReceiverRange receivers) { subtract(space, residuals, observed, receivers); },
      .weights = residuals};
  solver.gradient(model, least_squares, {.permittivity = gradient});

  Array const direction = block(space, 0, 1), tangents("tangents", shots, steps);
  solver.tangent(model, {.permittivity = direction}, {}, tangents);
  bool const same_slope = agree("The misfit's slope, by the gradient and by the tangent",
                                dot(space, gradient, direction), dot(space, residuals, tangents));

  Array const field("field", cells, cells);
  solver.start({.permittivity = truth, .wavelets = wavelets}, 0);
  solver.step(150);
  solver.read(undertow::Field::e1, field);
  auto const on_host = [](Array const& array) {
    return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), array);
  };
  bool const same_sample =
      agree("The field at a receiver, and its trace", on_host(field)(20, 49), on_host(observed)(0, 149));

  undertow::fft::Plan<float> plan(space, {.size = {steps}, .batch = shots});
  Array const input(plan.input().data(), shots, steps), output(plan.output().data(), shots, steps);
  Kokkos::deep_copy(space, input, observed);
  plan.forward(space);
  plan.inverse(space);
  bool const same_energy = agree("The traces' energy, after and before two transforms", dot(space, output, observed),
                                 dot(space, observed, observed));
  return same_slope && same_sample && same_energy;
}

int main(int argc, char** argv) try {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  return run(Space()) ? 0 : 1;
} catch (std::exception const& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
