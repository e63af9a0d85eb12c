// Copies within the memory of one device, in the order of its work.
#pragma once

#include "core/executor.hpp"

namespace undertow {

/// On the CPU, in runs that its threads share.
template <class Real>
struct CopyRuns {
  static constexpr std::size_t run = (1 << 16) / sizeof(Real);
  Real* to;
  Real const* from;
  std::size_t count;

  void operator()(std::size_t i) const {
    std::copy(from + i * run, from + std::min(count, (i + 1) * run), to + i * run);
  }
};

template <class Space, class Real>
void copy_on(Executor<Space> const& executor, Real* to, Real const* from, std::size_t count) {
  if constexpr (is_gpu<Space>) {
    using Memory = typename Space::memory_space;
    begin_copy<Memory, Memory>(executor.space, to, from, count * sizeof(Real));
  } else {
    executor.for_each("copy", ceil_div(count, CopyRuns<Real>::run), CopyRuns<Real>{to, from, count});
  }
}

}  // namespace undertow
