/* The solver for C, in libundertow_c.so: traces from the properties of the ground, and their exact derivatives.
 * docs/library.md shows the use, and solver_c.f90 is the same for Fortran.
 *
 * Units are SI. Indices count from 0, axis 0 is the slowest in memory, and a 2D grid has the axes 0 and 2. A member
 * that is left zero takes its default. Any thread may call: calls take turns, and callbacks run on the caller's thread.
 * Results are complete when a call returns, and no pointer to an array is kept. */
#ifndef UNDERTOW_SOLVER_C_H
#define UNDERTOW_SOLVER_C_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What functions return. A solver can be used again after any. UNDERTOW_STOPPED is a callback's wish. */
enum { UNDERTOW_OK, UNDERTOW_FAILED, UNDERTOW_STOPPED };

enum { UNDERTOW_FLOAT, UNDERTOW_DOUBLE };
enum { UNDERTOW_CPU, UNDERTOW_CUDA };

/* TM has E1, H0 and H2; TE has E0, E2 and H1. */
enum { UNDERTOW_TM, UNDERTOW_TE, UNDERTOW_3D };
enum { UNDERTOW_E0, UNDERTOW_E1, UNDERTOW_E2, UNDERTOW_H0, UNDERTOW_H1, UNDERTOW_H2 };
enum { UNDERTOW_AT_POSITION, UNDERTOW_IN_CELL };

typedef struct undertow_grid {
  int scheme;
  int order;                 /* 2, 4, 6 or 8; by default 2 */
  int cells[3];              /* with the layers; in 2D, by default 1 along axis 1 */
  double spacing[3];         /* likewise, which makes a wavelet a line current */
  int layer_cells;           /* the outer cells of each side that absorb; with none, the walls reflect */
  double layer_permittivity; /* of the ground that they are tuned to; by default 1 */
  double layer_frequency;    /* the sources' main one; by default, a wavelength has 30 cells */
} undertow_grid;

/* A point dipole at a position, or one component of one cell. Neither may reach into an absorbing layer. */
typedef struct undertow_antenna {
  int shot;
  int field;
  double position[3]; /* from the grid's corner; between nodes, a dipole reaches four cells to each side */
  int placed;         /* UNDERTOW_AT_POSITION or UNDERTOW_IN_CELL */
  int cell[3];
} undertow_antenna;

typedef struct undertow_survey {
  undertow_grid grid;
  double time_step;
  int steps;
  int source_count, receiver_count, pole_count;
  undertow_antenna const *sources, *receivers; /* each in rising order of the shot */
  double const* relaxation_times;              /* of the Debye poles */
} undertow_survey;

typedef struct undertow_options {
  int precision;
  int device;
  int sampling;                                 /* gradients sum every so many steps; by default 1, which is exact */
  int no_gradient_in_layers;                    /* saves time where those are held fixed */
  int64_t memory_budget;                        /* bytes on the device; by default three quarters of what is free */
  void* cuda_stream;                            /* a cudaStream_t to work on */
  int (*progress)(void* context, double share); /* any result but 0 stops the call */
  void* context;
} undertow_options;

/* A row-major array of the caller's. Those that are named as results are written, and all others only read. */
typedef struct undertow_array {
  void const* data;
  int64_t size; /* in values; 0 for an absent array */
  int precision;
  int device; /* whose memory it is in */
} undertow_array;

static inline undertow_array undertow_floats(float const* data, int64_t size) {
  undertow_array const array = {data, size, UNDERTOW_FLOAT, UNDERTOW_CPU};
  return array;
}

static inline undertow_array undertow_doubles(double const* data, int64_t size) {
  undertow_array const array = {data, size, UNDERTOW_DOUBLE, UNDERTOW_CPU};
  return array;
}

/* A model, a direction in which it changes, or a gradient. An absent array means the default in a model, no change in a
 * direction, and in a gradient that it is not wanted. */
typedef struct undertow_parameters {
  undertow_array permittivity;   /* [cell], relative; a model must have it */
  undertow_array conductivity;   /* [cell]; by default 0 */
  undertow_array permeability;   /* [cell], relative; by default 1 */
  undertow_array debye_strength; /* [pole][cell]; by default 0 */
  undertow_array wavelets;       /* [source][step]; a model must have them */
} undertow_parameters;

/* How a misfit depends on traces, all [receiver][step]. The solver writes the `traces` of the receivers [first, end),
 * and in a product their `tangents`. It calls weigh(), if there is one, and then reads the same receivers' weights.
 * These may be in the place of the traces, and those of the tangent in the place of the tangents. */
typedef struct undertow_misfit {
  undertow_array traces, tangents;
  undertow_array weights;                                  /* the derivative of the misfit by each sample */
  undertow_array weight_tangents;                          /* how those change with the tangents */
  int (*weigh)(void* context, int64_t first, int64_t end); /* any result but 0 stops the call */
  void* context;
} undertow_misfit;

typedef struct undertow_solver undertow_solver;

/* Why this thread's last call did not return UNDERTOW_OK, and otherwise empty. It lasts until the next call. */
char const* undertow_message(void);

/* Optional, and then before the first solver: the process's CPU threads, or 0 for OpenMP's default, and its GPU. */
int undertow_start(int threads, int gpu);

/* The longest stable time step, where the product of relative permittivity and permeability is at least this. */
int undertow_stability_limit(undertow_grid const* grid, double least_permittivity, double* time_step);

/* The largest sampling that loses nothing of signals below this frequency. */
int undertow_nyquist_sampling(double time_step, double highest_frequency, int* sampling);

/* It copies the survey. The options may be null. After a failure the solver is null, which may be destroyed too. */
int undertow_solver_create(undertow_survey const* survey, undertow_options const* options, undertow_solver** solver);
void undertow_solver_destroy(undertow_solver* solver);

/* The result is the traces, [receiver][step]. */
int undertow_solver_forward(undertow_solver* solver, undertow_parameters const* model, undertow_array traces);

/* The results are the traces, which may be absent, and how they change along the direction: J d. */
int undertow_solver_tangent(undertow_solver* solver, undertow_parameters const* model,
                            undertow_parameters const* direction, undertow_array traces, undertow_array tangents);

/* The result is the gradient of the sum of weights times traces: J' w. */
int undertow_solver_adjoint(undertow_solver* solver, undertow_parameters const* model, undertow_array weights,
                            undertow_parameters const* gradient);

/* The results are the misfit's gradient and, unless it is null, the illumination of each cell. */
int undertow_solver_gradient(undertow_solver* solver, undertow_parameters const* model, undertow_misfit const* misfit,
                             undertow_parameters const* gradient, undertow_array const* illumination);

/* The result is J' w, where w are the misfit's weight tangents. */
int undertow_solver_gauss_newton_product(undertow_solver* solver, undertow_parameters const* model,
                                         undertow_parameters const* direction, undertow_misfit const* misfit,
                                         undertow_parameters const* product);

/* The result is how the misfit's gradient changes along the direction. */
int undertow_solver_hessian_product(undertow_solver* solver, undertow_parameters const* model,
                                    undertow_parameters const* direction, undertow_misfit const* misfit,
                                    undertow_parameters const* product);

/* Begins one shot with its fields at zero, for the two calls below. Any other call of this solver ends it. */
int undertow_solver_start(undertow_solver* solver, undertow_parameters const* model, int shot);
int undertow_solver_step(undertow_solver* solver, int steps);

/* The result is one component's values, [cell]. */
int undertow_solver_read(undertow_solver* solver, int field, undertow_array values);

#ifdef __cplusplus
}
#endif

#endif
