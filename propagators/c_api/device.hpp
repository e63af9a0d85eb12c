// The side of the C interface that touches devices.
#pragma once

#include "propagators/c_api/call.hpp"
#include "propagators/c_api/translate.hpp"

namespace undertow::c_api {

/// On the caller's thread: waits for the work that it has queued on its stream.
void await_caller(Call const& call);

/// On the caller's thread.
void fill_with_nan(Call const& call, Extent const& extent) noexcept;

/// Kokkos's threads belong to the one that started it. Any thread can drive a GPU, which saves waking another.
bool needs_engine_thread(Call const& call);

/// One call at a time, of which the first starts Kokkos. All work is finished when it returns.
void compute(Call const& call);

/// On the engine's thread. Frees the work arrays and ends Kokkos; later calls fail.
void shut_down();

/// On the engine's thread, once Kokkos has started: arranges for shut_down() when the process ends.
void shut_down_at_exit();

}  // namespace undertow::c_api
