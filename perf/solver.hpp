#pragma once

#include "core/runtime.hpp"

namespace undertow::perf {

/// Registers the calls of the public solver, on arrays of the host, as device/solver scheme/order/float/what.
void add_solver_benchmarks(Device device);

}  // namespace undertow::perf
