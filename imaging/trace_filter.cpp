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

template <class Real>
void copy_traces(std::span<Real const> from, std::size_t samples, std::span<Real> to) {
  for_each_on_host("undertow::imaging::copy_traces", from.size() / samples,
                   [&](std::size_t n) { std::copy_n(&from[n * samples], samples, &to[n * samples]); });
}

}  // namespace

template <class Real>
TraceFilter<Real>::TraceFilter(std::size_t samples, double dt, std::size_t traces)
    : samples_(samples),
      size_(padded_size(samples)),
      batch_(std::min<std::size_t>(traces, std::max(16, (1 << 16) / size_) * host_threads())),
      frequency_step_(1 / (dt * size_)) {}

template <class Real>
fft::Spec TraceFilter<Real>::spec() const {
  return {.size = {size_}, .input = {int(samples_)}, .output = {int(samples_)}, .batch = static_cast<int>(batch_)};
}

template <class Real>
auto TraceFilter<Real>::tabulate(std::function<std::complex<double>(double)> const& response) const -> Response {
  Response factors(bins());
  for (std::size_t bin = 0; bin < factors.size(); ++bin) factors[bin] = response(frequency(bin));
  return factors;
}

template <class Real>
std::span<std::complex<Real>> TraceFilter<Real>::spectra(std::span<Real const> traces) {
  if (!plan_) plan_.emplace(spec());
  copy_traces<Real>(traces, samples_, plan_->input());
  plan_->forward();
  return plan_->spectrum().first(traces.size() / samples_ * bins());
}

template <class Real>
fft::HostCorrelator<Real>& TraceFilter<Real>::convolver_with(Response const& response) {
  if (!convolver_) {
    of_response_.emplace(fft::Spec{.size = {size_}});
    convolver_.emplace(spec(), fft::Search{.product = fft::Product::convolution});
  }
  if (response != response_) {
    response_ = response;
    std::ranges::copy(response, of_response_->spectrum().begin());
    of_response_->inverse();
    std::ranges::copy(of_response_->output(), convolver_->image().begin());
    convolver_->transform_image();
  }
  return *convolver_;
}

template <class Real>
void TraceFilter<Real>::apply(Response const& response, std::span<Real> traces) {
  for (std::size_t first = 0; first < traces.size(); first += batch_ * samples_) {
    fft::HostCorrelator<Real>& convolver = convolver_with(response);
    std::span<Real> const some = traces.subspan(first, std::min(batch_ * samples_, traces.size() - first));
    copy_traces<Real>(some, samples_, convolver.templates());
    convolver.match(static_cast<int>(some.size() / samples_));
    copy_traces<Real>(convolver.output().first(some.size()), samples_, some);
  }
}

template class TraceFilter<float>;
template class TraceFilter<double>;

}  // namespace undertow::imaging
