// A program that runs MPI itself, and cuts a 3D grid among its ranks. It checks a gradient against a tangent.
#include <cmath>
#include <cstdio>
#include <numeric>
#include <undertow/mpi_ranks.hpp>
#include <undertow/solver.hpp>
#include <vector>

namespace {

constexpr int planes = 64, rows = 24, steps = 120;

undertow::Survey make_survey() {
  undertow::Survey survey;
  for (undertow::Axis& axis : survey.grid.axes) axis = {rows, 0.02, {}, {}};
  survey.grid.axes[0].cells = planes;
  survey.time_step = 0.9 * undertow::stability_limit(survey.grid, 4);
  survey.steps = steps;
  undertow::add_absorbing_layers(survey.grid, survey.time_step, 6, 4);
  survey.sources = {undertow::dipole(survey.grid, 0, undertow::Field::e2, {0.41, 0.24, 0.25})};
  survey.receivers = {undertow::dipole(survey.grid, 0, undertow::Field::e2, {0.86, 0.24, 0.25})};
  return survey;
}

double mismatch(undertow::Ranks const& ranks) {
  undertow::Survey const survey = make_survey();
  std::vector<double> wavelet(steps), traces(steps), tangents(steps);
  for (int n = 0; n < steps; ++n) wavelet[n] = (n - 30) * std::exp(-std::pow((n - 30) / 9., 2));

  undertow::Runtime const runtime = undertow::start_runtime(ranks);
  undertow::Solver<double> solver(undertow::Device::cpu, survey, {.slabs = {&ranks}});
  std::size_t const cells = ranks.share(planes).size() * rows * rows;
  std::vector<double> permittivity(cells, 4), gradient(cells);
  undertow::Parameters<double const> const model{.permittivity = permittivity, .wavelets = wavelet};
  solver.gradient(model, {.traces = traces, .weights = traces}, {.permittivity = gradient});

  solver.tangent(model, {.permittivity = permittivity}, traces, tangents);
  double const slope = ranks.total(std::inner_product(gradient.begin(), gradient.end(), permittivity.begin(), 0.));
  return std::abs(slope / std::inner_product(traces.begin(), traces.end(), tangents.begin(), 0.) - 1);
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  double error = 1;
  {
    undertow::MpiRanks const ranks(MPI_COMM_WORLD);
    try {
      error = mismatch(ranks);
    } catch (std::exception const& failure) {
      ranks.fail_all(failure.what());
    }
    if (ranks.is_first()) std::printf("On %d slabs, gradient and tangent agree to %.1e\n", ranks.size(), error);
  }
  MPI_Finalize();
  return error < 1e-10 ? 0 : 1;
}
