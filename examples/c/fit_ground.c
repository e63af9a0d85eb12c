/* Finds the permittivity of even ground from one trace, by the gradient of its misfit. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <undertow/solver_c.h>

enum { rows = 40, columns = 70, cells = rows * columns, steps = 250 };

static float permittivity[cells], gradient[cells], wavelet[steps], observed[steps], residuals[steps];

static void check(int status) {
  if (status == UNDERTOW_OK) return;
  fprintf(stderr, "%s\n", undertow_message());
  exit(1);
}

static int subtract(void* misfit, int64_t first, int64_t end) {
  for (int64_t i = first * steps; i < end * steps; ++i) {
    residuals[i] -= observed[i];
    *(double*)misfit += residuals[i] * residuals[i] / 2;
  }
  return 0;
}

int main(void) {
  undertow_antenna const source = {.field = UNDERTOW_E1, .position = {0.2, 0, 0.205}};
  undertow_antenna const receiver = {.field = UNDERTOW_E1, .placed = UNDERTOW_IN_CELL, .cell = {20, 0, 50}};
  undertow_survey const survey = {
      .grid = {UNDERTOW_TM, 2, {rows, 1, columns}, {0.01, 1, 0.01}, .layer_cells = 10, .layer_permittivity = 4},
      .time_step = 3e-11,
      .steps = steps,
      .source_count = 1,
      .receiver_count = 1,
      .sources = &source,
      .receivers = &receiver};
  undertow_solver* solver;
  check(undertow_solver_create(&survey, NULL, &solver));

  for (int n = 0; n < steps; ++n) {
    double const phase = pow(acos(-1) * 600e6 * ((n + 0.5) * survey.time_step - 2.5e-9), 2);
    wavelet[n] = (1 - 2 * phase) * exp(-phase);
  }
  for (int i = 0; i < cells; ++i) permittivity[i] = 4;
  undertow_parameters const model = {.permittivity = undertow_floats(permittivity, cells),
                                     .wavelets = undertow_floats(wavelet, steps)};
  check(undertow_solver_forward(solver, &model, undertow_floats(observed, steps)));

  double guess = 5;
  for (int iteration = 0; iteration < 2; ++iteration) {
    for (int i = 0; i < cells; ++i) permittivity[i] = guess;
    double misfit = 0, slope = 0;
    undertow_array const samples = undertow_floats(residuals, steps);
    undertow_misfit const squares = {.traces = samples, .weights = samples, .weigh = subtract, .context = &misfit};
    undertow_parameters const wanted = {.permittivity = undertow_floats(gradient, cells)};
    check(undertow_solver_gradient(solver, &model, &squares, &wanted, NULL));
    for (int i = 0; i < cells; ++i) slope += gradient[i];
    guess -= 2 * misfit / slope; /* the vertex of a parabola that touches zero */
  }
  undertow_solver_destroy(solver);
  printf("The permittivity is 4, and the fit says %.3f\n", guess);
  return fabs(guess - 4) < 0.01 ? 0 : 1;
}
