// The GPU's kernels on a CPU. A team is a set of fibers that take turns at each barrier, so any size of team runs
// on one core, and a missing barrier gives a wrong result every time.
#pragma once

#include "propagators/kernels/problem.hpp"

namespace undertow::test {

using FiberKernel = void (*)(Problem<double>& problem, State<double>& spare, int steps);

constexpr bool has_fiber_kernels(Scheme /*scheme*/, int order) { return order <= 4; }

FiberKernel find_fiber_kernel(Scheme scheme, int order, Pass pass);

}  // namespace undertow::test
