// The parts of the benchmark program. Each registers its cases, with names that begin with the device's.
#pragma once

#include <filesystem>

#include "core/runtime.hpp"

namespace undertow::perf {

/// The passes of the C interface, as scheme/order/precision/what, the cases of cores.py, and a plain copy.
void add_pass_benchmarks(Device device);

/// The calls of the public solver, on arrays of the host, as solver scheme/order/float/what.
void add_solver_benchmarks(Device device);

/// Pruned correlations beside their rivals, as fft/rank/size/input/batch.
void add_fft_benchmarks(Device device);

/// For interfaces.py, which has left a survey in the folder, and gives each interface its turn. Makes the call that
/// each line of the input names, and prints its CPU time and the norm of its traces.
void serve_interfaces(std::filesystem::path const& folder);

}  // namespace undertow::perf
