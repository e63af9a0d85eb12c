#pragma once

#include "core/executor.hpp"
#include "propagators/passes/run.hpp"

namespace undertow {

/// For the CPU's and the GPU's default execution spaces. The results are complete when the executor's space has been
/// fenced.
template <class Space, class Real>
void run_pass(Executor<Space> const& executor, Run<Real> const& run);

}  // namespace undertow
