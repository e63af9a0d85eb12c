/* The C interface of libtide_C.so. docs/tide.md explains it.
 *
 * The entry points are maxwell_{tm|3d}_{2|4|6|8}_{float|double}_{pass}_{cpu|cuda}. They return nothing: after a
 * failure their outputs hold NaN, and undertow_last_error() says why. The _cuda ones exist in a CUDA build.
 *
 * Each list below gives a pass's parameters after the first, `real const* ca`, as X(type, name). */
#ifndef UNDERTOW_TIDE_C_H
#define UNDERTOW_TIDE_C_H

#include <stdbool.h>
#include <stdint.h>

/* clang-format off */

/* Groups that both families have. */
#define TIDE_MODEL(X, real) X(real const*, cb) X(real const*, cq)
#define TIDE_BORN_MODEL(X, real) TIDE_MODEL(X, real) X(real const*, dca) X(real const*, dcb)
#define TIDE_BORN_SOURCES(X, real) X(real const*, f) X(real const*, df)
#define TIDE_DEBYE(X, real) X(real const*, debye_a) X(real const*, debye_b) X(real const*, debye_cp)
#define TIDE_STORE(X, name) X(void*, name##_store) X(void*, name##_host) X(char const* const*, name##_files)
#define TIDE_PROFILES(X, real, axis) \
  X(real const*, a##axis) X(real const*, b##axis) X(real const*, a##axis##h) X(real const*, b##axis##h)
#define TIDE_KAPPAS(X, real, axis) X(real const*, k##axis) X(real const*, k##axis##h)
#define TIDE_POINTS(X) X(int64_t const*, sources_i) X(int64_t const*, receivers_i)
#define TIDE_COUNTS(X) X(int64_t, n_sources_per_shot) X(int64_t, n_receivers_per_shot) X(int64_t, step_ratio)
#define TIDE_STORAGE(X) X(int64_t, storage_mode) X(int64_t, storage_format) X(int64_t, shot_bytes_uncomp)
#define TIDE_WANTED(X) X(bool, ca_requires_grad) X(bool, cb_requires_grad)
#define TIDE_BATCHING(X) X(bool, ca_batched) X(bool, cb_batched) X(bool, cq_batched) X(int64_t, start_t)
#define TIDE_GRADIENTS(X, real) X(real*, grad_f) X(real*, grad_ca) X(real*, grad_cb)
#define TIDE_SHOT_GRADIENTS(X, real) X(real*, grad_ca_shot) X(real*, grad_cb_shot)
#define TIDE_SECOND_GRADIENTS(X, real) \
  X(real*, grad_f) X(real*, grad_df) X(real*, grad_ca) X(real*, grad_cb) X(real*, grad_dca) X(real*, grad_dcb)
#define TIDE_SECOND_SHOT_GRADIENTS(X, real) TIDE_SHOT_GRADIENTS(X, real) X(real*, grad_dca_shot) X(real*, grad_dcb_shot)

/* 2D TM. The prefix p tells the states apart. */
#define TIDE_TM_FIELDS(X, real, p) X(real*, p##ey) X(real*, p##hx) X(real*, p##hz)
#define TIDE_TM_MEMORIES(X, real, p) \
  X(real*, p##m_ey_x) X(real*, p##m_ey_z) X(real*, p##m_hx_z) X(real*, p##m_hz_x)
#define TIDE_TM_STATE(X, real, p) TIDE_TM_FIELDS(X, real, p) TIDE_TM_MEMORIES(X, real, p)
#define TIDE_TM_STORES(X) TIDE_STORE(X, ey) TIDE_STORE(X, curly)
#define TIDE_TM_TANGENT_STORES(X) X(void*, dey_store) X(void*, dcurly_store)
#define TIDE_TM_GRID(X, real) \
  TIDE_PROFILES(X, real, y) TIDE_PROFILES(X, real, x) TIDE_KAPPAS(X, real, y) TIDE_KAPPAS(X, real, x) TIDE_POINTS(X) \
  X(real, rdy) X(real, rdx) X(real, dt) X(int64_t, nt) X(int64_t, n_shots) X(int64_t, ny) X(int64_t, nx) TIDE_COUNTS(X)
#define TIDE_TM_END(X) \
  TIDE_BATCHING(X) X(int64_t, pml_y0) X(int64_t, pml_x0) X(int64_t, pml_y1) X(int64_t, pml_x1) \
  X(int64_t, n_threads) X(int64_t, device) X(void*, compute_stream)
#define TIDE_TM_STORED_END(X) TIDE_WANTED(X) TIDE_TM_END(X) X(void*, storage_stream)
#define TIDE_TM_BACKWARD_START(X, real) \
  TIDE_MODEL(X, real) X(real const*, grad_r) TIDE_TM_STATE(X, real, lambda_) X(real*, adjoint_memory_scratch) \
  TIDE_TM_STORES(X) TIDE_GRADIENTS(X, real) TIDE_SHOT_GRADIENTS(X, real) TIDE_TM_GRID(X, real) TIDE_STORAGE(X)
#define TIDE_TM_BORN_START(X, real) \
  TIDE_BORN_MODEL(X, real) TIDE_BORN_SOURCES(X, real) TIDE_TM_STATE(X, real, ) TIDE_TM_STATE(X, real, d) \
  X(real*, dr) X(real*, r)

#define TIDE_tm_forward(X, real) \
  TIDE_MODEL(X, real) X(real const*, f) TIDE_TM_STATE(X, real, ) TIDE_DEBYE(X, real) X(real*, pol_ey) X(real*, ey_prev) \
  X(real*, r) X(int64_t, n_poles) TIDE_TM_GRID(X, real) X(bool, has_dispersion) TIDE_TM_END(X)
#define TIDE_tm_forward_with_storage(X, real) \
  TIDE_MODEL(X, real) X(real const*, f) TIDE_TM_STATE(X, real, ) X(real*, r) TIDE_TM_STORES(X) TIDE_TM_GRID(X, real) \
  TIDE_STORAGE(X) TIDE_TM_STORED_END(X)
#define TIDE_tm_backward(X, real) TIDE_TM_BACKWARD_START(X, real) TIDE_TM_STORED_END(X)
#define TIDE_tm_background_vjp_reuse(X, real) \
  TIDE_TM_BACKWARD_START(X, real) X(int64_t, background_n_shots) TIDE_TM_STORED_END(X)
#define TIDE_tm_born_forward(X, real) TIDE_TM_BORN_START(X, real) TIDE_TM_GRID(X, real) TIDE_TM_END(X)
#define TIDE_tm_born_forward_with_storage(X, real) \
  TIDE_TM_BORN_START(X, real) TIDE_TM_STORES(X) TIDE_TM_TANGENT_STORES(X) TIDE_TM_GRID(X, real) TIDE_STORAGE(X) \
  TIDE_TM_STORED_END(X)
#define TIDE_tm_born_tangent_forward_with_storage(X, real) \
  TIDE_BORN_MODEL(X, real) X(real const*, df) TIDE_TM_STATE(X, real, d) X(real*, dr) X(void*, ey_store) \
  X(void*, curly_store) TIDE_TM_TANGENT_STORES(X) TIDE_TM_GRID(X, real) X(int64_t, storage_format) \
  X(int64_t, background_n_shots) TIDE_TM_END(X)
#define TIDE_tm_born_backward(X, real) \
  TIDE_MODEL(X, real) X(real const*, grad_r) TIDE_TM_STATE(X, real, lambda_) TIDE_TM_STORES(X) TIDE_GRADIENTS(X, real) \
  TIDE_SHOT_GRADIENTS(X, real) X(real*, work_x) X(real*, work_z) TIDE_TM_GRID(X, real) TIDE_STORAGE(X) \
  TIDE_TM_STORED_END(X)
#define TIDE_tm_born_backward_bggrad(X, real) \
  TIDE_BORN_MODEL(X, real) TIDE_BORN_SOURCES(X, real) X(real const*, grad_dr) X(real const*, grad_r) TIDE_TM_STORES(X) \
  TIDE_TM_TANGENT_STORES(X) X(void*, lambda_store) X(int64_t, background_n_shots) TIDE_TM_FIELDS(X, real, lambda_) \
  TIDE_TM_FIELDS(X, real, eta_) TIDE_SECOND_GRADIENTS(X, real) TIDE_TM_MEMORIES(X, real, lambda_) \
  TIDE_TM_MEMORIES(X, real, eta_) X(real*, eta_source_old) X(real*, work_eta_x) X(real*, work_eta_z) \
  TIDE_SECOND_SHOT_GRADIENTS(X, real) X(real*, adjoint_memory_scratch) TIDE_TM_GRID(X, real) TIDE_STORAGE(X) \
  TIDE_WANTED(X) X(bool, capture_background_adjoint) X(bool, reuse_background_adjoint) TIDE_TM_END(X) \
  X(void*, storage_stream)

/* 3D. */
#define TIDE_XYZ(X, type, before, after) X(type, before##x##after) X(type, before##y##after) X(type, before##z##after)
#define TIDE_3D_FIELDS(X, real, p) TIDE_XYZ(X, real*, p##e, ) TIDE_XYZ(X, real*, p##h, )
#define TIDE_3D_H_MEMORIES(X, real, p) \
  X(real*, p##m_hz_y) X(real*, p##m_hy_z) X(real*, p##m_hx_z) X(real*, p##m_hz_x) X(real*, p##m_hy_x) X(real*, p##m_hx_y)
#define TIDE_3D_E_MEMORIES(X, real, p) \
  X(real*, p##m_ey_z) X(real*, p##m_ez_y) X(real*, p##m_ez_x) X(real*, p##m_ex_z) X(real*, p##m_ex_y) X(real*, p##m_ey_x)
#define TIDE_3D_STATE(X, real, p) TIDE_3D_FIELDS(X, real, p) TIDE_3D_H_MEMORIES(X, real, p) TIDE_3D_E_MEMORIES(X, real, p)
#define TIDE_3D_ADJOINT(X, real, p) TIDE_3D_FIELDS(X, real, p) TIDE_3D_E_MEMORIES(X, real, p) TIDE_3D_H_MEMORIES(X, real, p)
#define TIDE_3D_STORES(X) \
  TIDE_STORE(X, ex) TIDE_STORE(X, ey) TIDE_STORE(X, ez) TIDE_STORE(X, curlx) TIDE_STORE(X, curly) TIDE_STORE(X, curlz)
#define TIDE_3D_TANGENT_STORES(X) TIDE_XYZ(X, void*, de, _store) TIDE_XYZ(X, void*, dcurl, _store)
#define TIDE_3D_GRID(X, real) \
  TIDE_PROFILES(X, real, z) TIDE_PROFILES(X, real, y) TIDE_PROFILES(X, real, x) TIDE_KAPPAS(X, real, z) \
  TIDE_KAPPAS(X, real, y) TIDE_KAPPAS(X, real, x) TIDE_POINTS(X) X(real, rdz) X(real, rdy) X(real, rdx) X(real, dt) \
  X(int64_t, nt) X(int64_t, n_shots) X(int64_t, nz) X(int64_t, ny) X(int64_t, nx) TIDE_COUNTS(X)
#define TIDE_3D_END(X) \
  TIDE_BATCHING(X) X(int64_t, pml_z0) X(int64_t, pml_y0) X(int64_t, pml_x0) X(int64_t, pml_z1) X(int64_t, pml_y1) \
  X(int64_t, pml_x1) X(int64_t, source_component) X(int64_t, receiver_component) X(int64_t, n_threads) \
  X(int64_t, device) X(int64_t, execution_backend) X(void*, compute_stream)
#define TIDE_3D_STORED_END(X, real) \
  TIDE_3D_GRID(X, real) TIDE_STORAGE(X) TIDE_WANTED(X) TIDE_3D_END(X) X(void*, storage_stream)
#define TIDE_3D_BACKWARD_START(X, real) \
  TIDE_MODEL(X, real) X(real const*, grad_r) TIDE_3D_ADJOINT(X, real, lambda_) X(real*, adjoint_memory_scratch) \
  TIDE_3D_STORES(X) TIDE_GRADIENTS(X, real)
#define TIDE_3D_BORN_START(X, real) \
  TIDE_BORN_MODEL(X, real) TIDE_BORN_SOURCES(X, real) TIDE_3D_STATE(X, real, ) TIDE_3D_STATE(X, real, d) \
  X(real*, dr) X(real*, r)

#define TIDE_3d_forward(X, real) \
  TIDE_MODEL(X, real) X(real const*, f) TIDE_3D_STATE(X, real, ) TIDE_DEBYE(X, real) TIDE_XYZ(X, real*, pol_e, ) \
  TIDE_XYZ(X, real*, e, _prev) X(real*, r) X(int64_t, n_poles) TIDE_3D_GRID(X, real) X(bool, has_dispersion) TIDE_3D_END(X)
#define TIDE_3d_forward_with_storage(X, real) \
  TIDE_MODEL(X, real) X(real const*, f) TIDE_3D_STATE(X, real, ) X(real*, r) TIDE_3D_STORES(X) TIDE_3D_STORED_END(X, real)
#define TIDE_3d_backward(X, real) \
  TIDE_3D_BACKWARD_START(X, real) X(real*, grad_eps) X(real*, grad_sigma) TIDE_SHOT_GRADIENTS(X, real) \
  X(bool, zero_grad_on_entry) TIDE_3D_STORED_END(X, real)
#define TIDE_3d_born_forward(X, real) TIDE_3D_BORN_START(X, real) TIDE_3D_GRID(X, real) TIDE_3D_END(X)
#define TIDE_3d_born_forward_with_storage(X, real) \
  TIDE_3D_BORN_START(X, real) TIDE_3D_STORES(X) TIDE_3D_TANGENT_STORES(X) TIDE_3D_STORED_END(X, real)
#define TIDE_3d_born_backward(X, real) \
  TIDE_3D_BACKWARD_START(X, real) TIDE_SHOT_GRADIENTS(X, real) TIDE_3D_STORED_END(X, real)
#define TIDE_3d_born_backward_bggrad(X, real) \
  TIDE_BORN_MODEL(X, real) TIDE_BORN_SOURCES(X, real) X(real const*, grad_dr) TIDE_3D_ADJOINT(X, real, lambda_) \
  TIDE_3D_ADJOINT(X, real, eta_) X(real*, adjoint_memory_scratch) TIDE_3D_STORES(X) TIDE_3D_TANGENT_STORES(X) \
  TIDE_SECOND_GRADIENTS(X, real) TIDE_SECOND_SHOT_GRADIENTS(X, real) TIDE_XYZ(X, real*, eta_source_e, ) \
  TIDE_3D_GRID(X, real) TIDE_STORAGE(X) TIDE_WANTED(X) X(bool, dca_requires_grad) X(bool, dcb_requires_grad) \
  TIDE_3D_END(X) X(void*, storage_stream)

/* The one list of entry points: Y(family, order, real, pass, device). */
#define TIDE_PASSES(Y, family, order, real, device) \
  Y(family, order, real, forward, device) \
  Y(family, order, real, forward_with_storage, device) \
  Y(family, order, real, backward, device) \
  Y(family, order, real, born_forward, device) \
  Y(family, order, real, born_forward_with_storage, device) \
  Y(family, order, real, born_backward, device) \
  Y(family, order, real, born_backward_bggrad, device)
#define TIDE_cpu(Y, order, real) TIDE_PASSES(Y, tm, order, real, cpu) TIDE_PASSES(Y, 3d, order, real, cpu)
#define TIDE_cuda(Y, order, real) \
  TIDE_PASSES(Y, tm, order, real, cuda) TIDE_PASSES(Y, 3d, order, real, cuda) \
  Y(tm, order, real, born_tangent_forward_with_storage, cuda) \
  Y(tm, order, real, background_vjp_reuse, cuda)
#define TIDE_ORDER(Y, order, device) TIDE_##device(Y, order, float) TIDE_##device(Y, order, double)
#define TIDE_ENTRY_POINTS(Y, device) \
  TIDE_ORDER(Y, 2, device) TIDE_ORDER(Y, 4, device) TIDE_ORDER(Y, 6, device) TIDE_ORDER(Y, 8, device)

#define TIDE_PARAMETER(type, name) , type name
#define TIDE_PROTOTYPE(family, order, real, pass, device) \
  void maxwell_##family##_##order##_##real##_##pass##_##device(real const* ca TIDE_##family##_##pass(TIDE_PARAMETER, real))
#define TIDE_DECLARE(family, order, real, pass, device) TIDE_PROTOTYPE(family, order, real, pass, device);

/* clang-format on */

#ifdef __cplusplus
extern "C" {
#endif

TIDE_ENTRY_POINTS(TIDE_DECLARE, cpu)
TIDE_ENTRY_POINTS(TIDE_DECLARE, cuda)

/* Why the calling thread's last call failed, or null if it did not. Valid until that thread's next call. */
char const* undertow_last_error(void);

/* The table of what this build can run, as JSON. */
char const* undertow_capabilities(void);

/* The GPU architecture that the kernels were built for, or an empty text. */
char const* tide_cuda_arches(void);

#ifdef __cplusplus
}
#endif

#endif
