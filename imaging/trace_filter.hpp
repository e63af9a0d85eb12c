#pragma once

#include <complex>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "fft/host.hpp"

namespace undertow::imaging {

/// Filters traces of one length through their spectra, a batch at a time. A trace is padded with as many zeros as it
/// has samples, so that its ends do not meet. The transpose of a filter is that with the conjugate response.
template <class Real>
class TraceFilter {
 public:
  using Response = std::vector<std::complex<Real>>;

  /// `traces` is the most that a call will bring.
  TraceFilter(std::size_t samples, double dt, std::size_t traces);

  [[nodiscard]] std::size_t batch() const { return batch_; }
  [[nodiscard]] std::size_t bins() const { return size_ / 2 + 1; }
  [[nodiscard]] double frequency(std::size_t bin) const { return frequency_step_ * static_cast<double>(bin); }
  [[nodiscard]] Response tabulate(std::function<std::complex<double>(double)> const& response) const;

  /// Of at most batch() traces, as [trace][bin]. The next call overwrites them.
  std::span<std::complex<Real>> spectra(std::span<Real const> traces);

  void apply(Response const& response, std::span<Real> traces);

 private:
  [[nodiscard]] fft::Spec spec() const;
  fft::HostCorrelator<Real>& convolver_with(Response const& response);

  std::size_t samples_;
  int size_;
  std::size_t batch_;
  double frequency_step_;
  std::optional<fft::HostPlan<Real>> plan_, of_response_;
  std::optional<fft::HostCorrelator<Real>> convolver_;  ///< never stores a spectrum, which is half the work
  Response response_;                                   ///< the one that the convolver has
};

}  // namespace undertow::imaging
