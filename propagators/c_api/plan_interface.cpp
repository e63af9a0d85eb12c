#include "propagators/c_api/plan_interface.hpp"

#include <algorithm>
#include <new>
#include <string_view>

#include "core/error.hpp"
#include "propagators/c_api/call.hpp"
#include "propagators/c_api/tide_c.h"

namespace undertow::c_api {
namespace {

// The slots in their order, under the names of tide_c.h. A dash is a slot that the library has no use for.
constexpr std::string_view tm_slots =
    "ca cb cq f grad_r ey hx hz m_ey_x m_ey_z m_hx_z m_hz_x debye_a debye_b debye_cp pol_ey - r "
    "ay by ayh byh ax bx axh bxh ky kyh kx kxh sources_i receivers_i "
    "lambda_ey lambda_hx lambda_hz lambda_m_ey_x lambda_m_ey_z lambda_m_hx_z lambda_m_hz_x grad_f grad_ca grad_cb "
    "dca dcb df dey dhx dhz dm_ey_x dm_ey_z dm_hx_z dm_hz_x dr background_r grad_background_r grad_background_f "
    "grad_dca grad_dcb";
constexpr std::string_view em3d_slots =
    "ca cb cq f grad_r ex ey ez hx hy hz "
    "m_hz_y m_hy_z m_hx_z m_hz_x m_hy_x m_hx_y m_ey_z m_ez_y m_ez_x m_ex_z m_ex_y m_ey_x "
    "debye_a debye_b debye_cp pol_ex pol_ey pol_ez - - - r "
    "az bz azh bzh ay by ayh byh ax bx axh bxh kz kzh ky kyh kx kxh sources_i receivers_i "
    "lambda_ex lambda_ey lambda_ez lambda_hx lambda_hy lambda_hz "
    "lambda_m_ey_z lambda_m_ez_y lambda_m_ez_x lambda_m_ex_z lambda_m_ex_y lambda_m_ey_x "
    "lambda_m_hz_y lambda_m_hy_z lambda_m_hx_z lambda_m_hz_x lambda_m_hy_x lambda_m_hx_y grad_f grad_ca grad_cb "
    "dca dcb df dex dey dez dhx dhy dhz "
    "dm_hz_y dm_hy_z dm_hx_z dm_hz_x dm_hy_x dm_hx_y dm_ey_z dm_ez_y dm_ez_x dm_ex_z dm_ex_y dm_ey_x "
    "dr background_r grad_background_f grad_df grad_dca grad_dcb";
constexpr std::string_view preparation_slots =
    "epsilon sigma mu ca cb cq depsilon dsigma dca dcb wavelet sources_i f grad_f grad_wavelet grad_epsilon grad_sigma";
constexpr std::string_view tm_stores = "ey_store curly_store dey_store dcurly_store";
constexpr std::string_view em3d_stores =
    "ex_store ey_store ez_store curlx_store curly_store curlz_store "
    "dex_store dey_store dez_store dcurlx_store dcurly_store dcurlz_store";
constexpr std::string_view scratch_slots = "- grad_ca_shot grad_cb_shot";
constexpr std::string_view flag_bits =
    "ca_batched cb_batched cq_batched has_dispersion - - physical_snapshots zero_grad_on_entry - - - - "
    "reuse_background";

/// Gives value_at(i) the i-th of the names.
template <class ValueAt>
void name_each(Call& call, std::string_view names, ValueAt const& value_at) {
  for (int i = 0; !names.empty(); ++i) {
    std::size_t const length = std::min(names.find(' '), names.size());
    call.arguments.emplace_back(names.substr(0, length), Value(value_at(i)));
    names.remove_prefix(std::min(length + 1, names.size()));
  }
}

/// For a slot whose meaning depends on the operation. The name `from` is left null.
void rename(Call& call, std::string_view from, std::string_view to) {
  call.arguments.emplace_back(to, Value(call.pointer(from)));
  call.arguments.emplace_back(from, Value(0));
}

Operation forward_operation(Plan const& plan, Call& call) {
  switch (plan.operation) {
    case PlanOperation::forward:
    case PlanOperation::vjp:
      return call.integer("has_dispersion") != 0 ? Operation::forward : Operation::forward_with_storage;
    case PlanOperation::jvp:
    case PlanOperation::second_vjp:
      rename(call, "background_r", "r");
      return call.integer("reuse_background") != 0 ? Operation::born_tangent_forward_with_storage
                                                   : Operation::born_forward_with_storage;
    case PlanOperation::prepare_material:
    case PlanOperation::prepare_born_material: return Operation::prepare_material;
    case PlanOperation::prepare_source: return Operation::prepare_source;
    case PlanOperation::source_vjp: return Operation::source_vjp;
  }
  fail("there is no operation ", static_cast<int>(plan.operation));
}

Operation reverse_operation(Plan const& plan, Call& call) {
  if (plan.operation == PlanOperation::vjp) {
    if (call.integer("reuse_background") == 0) return Operation::backward;
    rename(call, "grad_background_r", "grad_r");
    rename(call, "grad_background_f", "grad_f");
    return Operation::background_vjp_reuse;
  }
  if (call.scheme == Scheme::tm) rename(call, "grad_f", "grad_df");
  if (plan.operation == PlanOperation::jvp) {
    rename(call, "grad_df", "grad_f");
    rename(call, "grad_dca", "grad_ca");
    rename(call, "grad_dcb", "grad_cb");
    return Operation::born_backward;
  }
  require(plan.operation == PlanOperation::second_vjp, "operation ", static_cast<int>(plan.operation),
          " has no reverse pass");
  rename(call, "grad_r", "grad_dr");
  rename(call, "grad_background_r", "grad_r");
  rename(call, "grad_background_f", "grad_f");
  return Operation::born_backward_bggrad;
}

template <class Struct>
bool is_current(Struct const* given) {
  return given != nullptr && given->stamp.version == plan_version && given->stamp.size == sizeof(Struct);
}

Call call_of(Plan const& plan, Buffers const& buffers, Storage const* storage, Scratch const* scratch) {
  require(plan.dimension == 2 || plan.dimension == 3, "the dimension is ", plan.dimension);
  bool const is_3d = plan.dimension == 3;
  Call call{is_3d ? Scheme::em3d : Scheme::tm,
            plan.order,
            plan.is_double != 0 ? Precision::float64 : Precision::float32,
            plan.is_cuda != 0 ? Device::cuda : Device::cpu,
            Operation::forward,
            {}};
  require(is_order(plan.order), "the order is ", plan.order);
  require(is_built(call.device), "this build has no CUDA");

  Value const numbers[] = {plan.nt,
                           plan.n_shots,
                           plan.nz,
                           plan.ny,
                           plan.nx,
                           plan.n_sources_per_shot,
                           plan.n_receivers_per_shot,
                           plan.step_ratio,
                           plan.start_t,
                           plan.n_poles,
                           plan.background_n_shots,
                           plan.n_threads,
                           plan.device,
                           plan.source_component,
                           plan.receiver_component,
                           plan.dt,
                           plan.model_numel,
                           plan.source_scale};
  name_each(call,
            "nt n_shots nz ny nx n_sources_per_shot n_receivers_per_shot step_ratio start_t n_poles background_n_shots "
            "n_threads device source_component receiver_component dt model_numel source_scale",
            [&](int i) { return numbers[i]; });
  name_each(call, is_3d ? "pml_z0 pml_y0 pml_x0 pml_z1 pml_y1 pml_x1" : "pml_y0 pml_x0 pml_y1 pml_x1",
            [&](int i) { return plan.pml[i]; });
  name_each(call, is_3d ? "rdz rdy rdx" : "rdy rdx", [&](int i) { return plan.inverse_spacing[i]; });
  name_each(call, flag_bits, [&](int i) { return plan.flags >> i & 1U; });
  name_each(call,
            plan.operation >= PlanOperation::prepare_material ? preparation_slots
            : is_3d                                           ? em3d_slots
                                                              : tm_slots,
            [&](int i) { return buffers.slots[i]; });
  if (storage != nullptr) {
    name_each(call, is_3d ? em3d_stores : tm_stores, [&](int i) { return storage->slots[i]; });
    call.arguments.emplace_back("storage_format", storage->format);
  }
  if (scratch != nullptr) {
    name_each(call, scratch_slots, [&](int i) { return scratch->slots[i]; });
    call.arguments.emplace_back("compute_stream", scratch->stream);
  }
  return call;
}

Status execute_plan(char const* entry, Operation (*operation_of)(Plan const&, Call&), Plan const* plan,
                    Buffers const* buffers, Storage const* storage, Scratch const* scratch) noexcept {
  try {
    require(is_current(plan) && is_current(buffers) && (storage == nullptr || is_current(storage)) &&
                (scratch == nullptr || is_current(scratch)),
            "an argument is null, or not of version ", plan_version, " of the interface");
    Call call = call_of(*plan, *buffers, storage, scratch);
    call.operation = operation_of(*plan, call);
    if (execute(entry, call)) return Status::ok;
  } catch (std::exception const& failure) {
    report_failure(entry, failure.what());
  }
  return Status::invalid_argument;
}

}  // namespace

std::uint32_t tide_native_abi_version() { return plan_version; }
std::size_t tide_native_plan_config_size() { return sizeof(Plan); }
std::size_t tide_native_buffer_set_size() { return sizeof(Buffers); }
std::size_t tide_native_storage_size() { return sizeof(Storage); }
std::size_t tide_native_workspace_size() { return sizeof(Scratch); }
std::size_t tide_native_workspace_requirements_size() { return sizeof(ScratchNeeds); }

Status tide_native_plan_create(Plan const* config, Plan** plan) {
  if (plan == nullptr || !is_current(config)) return Status::mismatch;
  *plan = new (std::nothrow) Plan(*config);
  return Status::ok;
}

void tide_native_plan_destroy(Plan* plan) { delete plan; }

Status tide_native_plan_get_config(Plan const* plan, Plan* config) {
  if (!is_current(plan) || !is_current(config)) return Status::mismatch;
  *config = *plan;
  return Status::ok;
}

// The library brings its own work arrays.
Status tide_native_workspace_requirements(Plan const* plan, ScratchNeeds* needs) {
  if (!is_current(plan) || !is_current(needs)) return Status::mismatch;
  *needs = {needs->stamp, 0, 64, {}};
  return Status::ok;
}

Status tide_native_execute_forward(Plan const* plan, Buffers const* buffers, Storage const* storage,
                                   Scratch const* scratch) {
  return execute_plan(__func__, forward_operation, plan, buffers, storage, scratch);
}

Status tide_native_execute_vjp(Plan const* plan, Buffers const* buffers, Storage const* storage,
                               Scratch const* scratch) {
  return execute_plan(__func__, reverse_operation, plan, buffers, storage, scratch);
}

char const* tide_native_status_string(Status status) {
  if (status == Status::ok) return "ok";
  if (status == Status::mismatch) return "the structure is not of version 5 of the interface";
  return undertow_last_error() != nullptr ? undertow_last_error() : "invalid argument";
}

}  // namespace undertow::c_api
