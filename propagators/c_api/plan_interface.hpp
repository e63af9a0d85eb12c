// The interface that tide-GPR calls from release 0.1.2 on, its version 5: the same passes, with their arguments in
// numbered slots. The layouts here are binding.
#pragma once

#include <cstddef>
#include <cstdint>

namespace undertow::c_api {

inline constexpr std::uint32_t plan_version = 5;

enum class Status : int { ok = 0, invalid_argument = 1, mismatch = 2 };

enum class PlanOperation : std::int32_t {
  forward,
  vjp,
  jvp,
  second_vjp,
  prepare_material,
  prepare_born_material,
  prepare_source,
  source_vjp,
};

struct Stamp {
  std::uint32_t version, size;
};

struct Plan {
  Stamp stamp;
  std::int32_t dimension;
  PlanOperation operation;
  std::int32_t is_cuda, is_double, order;
  std::uint32_t flags;
  std::int64_t nt, n_shots, nz, ny, nx, n_sources_per_shot, n_receivers_per_shot, step_ratio, start_t, n_poles,
      background_n_shots, n_threads, device, source_component, receiver_component;
  std::int64_t pml[6];
  double inverse_spacing[3], dt;
  std::int64_t model_numel;
  double source_scale;
};

struct Buffers {
  Stamp stamp;
  void* slots[128];
};

struct Storage {
  Stamp stamp;
  std::int32_t format;
  std::uint32_t count;
  std::int64_t shot_bytes;
  void* slots[16];
};

struct Scratch {
  Stamp stamp;
  std::uint32_t count, reserved;
  void* stream;
  void* slots[32];
  std::uint64_t bytes[32];
};

struct ScratchNeeds {
  Stamp stamp;
  std::uint32_t count, alignment;
  std::uint64_t bytes[32];
};

extern "C" {
std::uint32_t tide_native_abi_version();
std::size_t tide_native_plan_config_size();
std::size_t tide_native_buffer_set_size();
std::size_t tide_native_storage_size();
std::size_t tide_native_workspace_size();
std::size_t tide_native_workspace_requirements_size();
Status tide_native_plan_create(Plan const* config, Plan** plan);
void tide_native_plan_destroy(Plan* plan);
Status tide_native_plan_get_config(Plan const* plan, Plan* config);
Status tide_native_workspace_requirements(Plan const* plan, ScratchNeeds* needs);
Status tide_native_execute_forward(Plan const* plan, Buffers const* buffers, Storage const* storage,
                                   Scratch const* scratch);
Status tide_native_execute_vjp(Plan const* plan, Buffers const* buffers, Storage const* storage,
                               Scratch const* scratch);

/// After a failure, its reason, which tide-GPR puts in the exception that it raises.
char const* tide_native_status_string(Status status);
}

}  // namespace undertow::c_api
