// Brings a caller's arrays within reach of a device, and results back.
#pragma once

#include "core/executor.hpp"
#include "propagators/solver/array_ref.hpp"

namespace undertow {

template <class Space, class Real>
class Staging {
 public:
  explicit Staging(Executor<Space> executor) : executor_(std::move(executor)) {}

  template <class T>
  [[nodiscard]] static bool copies(ArrayRef<T> const& array) {
    return !array.empty() && array.device() != device_of<Space>;
  }

  /// Null for an empty array.
  [[nodiscard]] Real const* read(std::string const& label, ArrayRef<Real const> const& array) const {
    if (!copies(array)) return array.empty() ? nullptr : array.data();
    Real* const copy = executor_.template take<Real>(label, array.size());
    executor_.upload(copy, array.data(), array.size());
    return copy;
  }

  /// Where to write what deliver() then hands over.
  [[nodiscard]] Real* room(std::string const& label, ArrayRef<Real> const& array) const {
    if (!copies(array)) return array.empty() ? nullptr : array.data();
    return executor_.template take<Real>(label, array.size());
  }

  void deliver(Real const* written, ArrayRef<Real> const& array) const {
    if (!copies(array)) return;
    copy_bytes<Kokkos::HostSpace, typename Space::memory_space>(executor_.space, array.data(), written,
                                                                array.size() * sizeof(Real));
  }

 private:
  Executor<Space> executor_;
};

/// On the CPU, in runs that its threads share.
template <class Real>
struct CopyRuns {
  static constexpr std::size_t run = 1 << 14;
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
    Kokkos::deep_copy(executor.space, Span<Real, Memory>(to, count), Span<Real const, Memory>(from, count));
  } else {
    executor.for_each("solver::copy", ceil_div(count, CopyRuns<Real>::run), CopyRuns<Real>{to, from, count});
  }
}

}  // namespace undertow
