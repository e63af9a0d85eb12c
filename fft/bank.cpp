#include "fft/bank.hpp"

#include <algorithm>

#include "core/workspace.hpp"
#include "fft/correlator.hpp"

namespace undertow::fft {
namespace {

template <class Space, class T>
void copy(Space const& space, T* to, T const* from, std::size_t count) {
  using Memory = typename Space::memory_space;
  Kokkos::deep_copy(space, Span<T, Memory>(to, count), Span<T const, Memory>(from, count));
}

template <class Space, class Real>
void match_on(Space const& space, Spec const& spec, Search const& search, Bank<Real> const& bank,
              std::function<void()> const& between) {
  Correlator<Real, Space> correlator(space, spec, search);
  copy(space, correlator.image().data(), bank.image, correlator.image().size());
  correlator.transform_image(space);
  std::size_t const batch = spec.batch, points = correlator.templates().size() / batch;
  for (std::size_t first = 0; first < bank.count; first += batch) {
    std::size_t const count = std::min(batch, bank.count - first);
    copy(space, correlator.templates().data(), bank.templates + first * points, count * points);
    correlator.match(space, static_cast<int>(count));
    if (search.keep == Keep::all) {
      std::size_t const each = correlator.output().size() / batch;
      copy(space, bank.values + first * each, correlator.output().data(), count * each);
    }
    between();
  }
  if (search.keep == Keep::maximum) {
    copy(space, bank.values, correlator.maximum().data(), correlator.maximum().size());
    copy(space, bank.winners, correlator.winners().data(), correlator.winners().size());
  }
  space.fence();
}

}  // namespace

template <class Real>
void match_bank(Spec const& spec, Search const& search, Bank<Real> const& bank, std::function<void()> const& between) {
#ifdef KOKKOS_ENABLE_CUDA
  if (bank.device == Device::cuda) {
    return match_on(Kokkos::Cuda(static_cast<cudaStream_t>(bank.stream)), spec, search, bank, between);
  }
#endif
  require(bank.device == Device::cpu, "this build has no CUDA; build with the `cuda` preset (see docs/building.md)");
  match_on(CpuSpace(), spec, search, bank, between);
}

template void match_bank(Spec const&, Search const&, Bank<float> const&, std::function<void()> const&);
template void match_bank(Spec const&, Search const&, Bank<double> const&, std::function<void()> const&);

}  // namespace undertow::fft
