#include "imaging/trace_filter.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/runtime.hpp"

namespace undertow::imaging {
namespace {

int padded_size(std::size_t samples) {
  require(samples <= fft::max_length, "traces of ", samples, " samples are too long to filter; the limit is ",
          fft::max_length, ", so resample them first");
  return fft::good_size(2 * static_cast<int>(samples));
}

}  // namespace

template <class Real>
TraceFilter<Real>::TraceFilter(std::size_t samples, double dt, std::size_t traces)
    : samples_(samples),
      size_(padded_size(samples)),
      batch_(std::min<std::size_t>(traces, std::max(16, (1 << 16) / size_) * host_threads())),
      frequency_step_(1 / (dt * size_)),
      plan_({.size = {size_}, .input = {int(samples)}, .output = {int(samples)}, .batch = static_cast<int>(batch_)}) {}

template <class Real>
auto TraceFilter<Real>::tabulate(std::function<std::complex<double>(double)> const& response) const -> Response {
  Response factors(bins());
  for (std::size_t bin = 0; bin < factors.size(); ++bin) factors[bin] = response(frequency(bin));
  return factors;
}

template <class Real>
std::span<std::complex<Real>> TraceFilter<Real>::spectra(std::span<Real const> traces) {
  std::size_t const count = traces.size() / samples_;
  for_each_on_host("undertow::imaging::load_traces", count,
                   [&](std::size_t n) { std::copy_n(&traces[n * samples_], samples_, &plan_.input()[n * samples_]); });
  plan_.forward();
  return plan_.spectrum().first(count * bins());
}

template <class Real>
void TraceFilter<Real>::apply(Response const& response, std::span<Real> traces) {
  for (std::size_t first = 0; first < traces.size(); first += batch_ * samples_) {
    std::span<Real> const some = traces.subspan(first, std::min(batch_ * samples_, traces.size() - first));
    std::span<std::complex<Real>> const all = spectra(some);
    for_each_on_host("undertow::imaging::filter", some.size() / samples_, [&](std::size_t n) {
      std::ranges::transform(all.subspan(n * bins(), bins()), response, &all[n * bins()], std::multiplies());
    });
    plan_.inverse();
    for_each_on_host("undertow::imaging::store_traces", some.size() / samples_,
                     [&](std::size_t n) { std::copy_n(&plan_.output()[n * samples_], samples_, &some[n * samples_]); });
  }
}

template class TraceFilter<float>;
template class TraceFilter<double>;

}  // namespace undertow::imaging
