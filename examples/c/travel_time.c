/* Measures the speed of a pulse between two receivers, through libtide_C.so. */
#include <math.h>
#include <stddef.h>
#include <stdio.h>
#include <undertow/tide_c.h>

enum { ny = 161, nx = 201, cells = ny * nx, steps = 300, receivers = 2 };

static float ca[cells], cb[cells], cq[cells];
static float ey[cells], hx[cells], hz[cells], memories[4][cells];
static float zeros[nx], ones[nx], wavelet[steps], traces[steps][receivers];

static int peak_step(int receiver) {
  int peak = 0;
  for (int t = 0; t < steps; ++t) peak = fabsf(traces[t][receiver]) > fabsf(traces[peak][receiver]) ? t : peak;
  return peak;
}

int main(void) {
  double const pi = acos(-1), eps = 4 * 8.8541878128e-12, mu = 4e-7 * pi, dx = 0.01, dt = 3e-11;
  for (int i = 0; i < cells; ++i) ca[i] = 1, cb[i] = dt / eps, cq[i] = dt / mu;
  for (int i = 0; i < nx; ++i) ones[i] = 1;
  for (int t = 0; t < steps; ++t) {
    double const phase = pow(pi * 600e6 * (t * dt - 2.5e-9), 2);
    wavelet[t] = (1 - 2 * phase) * exp(-phase);
  }
  int64_t const source_at[] = {80 * nx + 70}, receivers_at[] = {80 * nx + 90, 80 * nx + 140};

  /* clang-format off */
  maxwell_tm_2_float_forward_cpu(
      ca, cb, cq, wavelet, ey, hx, hz, memories[0], memories[1], memories[2], memories[3],
      NULL, NULL, NULL, NULL, NULL, traces[0], 0,              /* no Debye poles */
      zeros, zeros, zeros, zeros, zeros, zeros, zeros, zeros,  /* the CPML's a and b */
      ones, ones, ones, ones,                                  /* and its kappa */
      source_at, receivers_at, 1 / dx, 1 / dx, dt, steps,
      1, ny, nx, 1, receivers, 1,                              /* one shot, with one source */
      false, false, false, false, 0,                           /* one model, from step 0 */
      1, 1, ny, nx,                                            /* the model fills all but the halo */
      0, 0, NULL);                                             /* all threads */
  if (undertow_last_error() != NULL) return 1;
  /* clang-format on */

  double const speed = 50 * dx / ((peak_step(1) - peak_step(0)) * dt), expected = 1 / sqrt(eps * mu);
  printf("The pulse travels at %.4f m/ns; light in this ground does %.4f\n", speed * 1e-9, expected * 1e-9);
  return fabs(speed / expected - 1) < 0.02 ? 0 : 1;
}
