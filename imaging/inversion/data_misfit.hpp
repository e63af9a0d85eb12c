// How far simulated traces are from observed ones. Both go through the same mute and band, and then through the same
// map r, so that equal traces have no misfit:
//
//     misfit = sum of weight^2 |r(simulated) - r(observed)|^2, over the same sum of |r(observed)|^2
//
// r is the trace itself, the trace over its norm, or its envelope. Traces that are held out have no weight.
#pragma once

#include "imaging/inversion/observations.hpp"
#include "imaging/trace_filter.hpp"

namespace undertow::imaging {

struct Comparison {
  scene::MisfitKind kind = scene::MisfitKind::least_squares;
  std::optional<std::array<double, 2>> band{};
  scene::Mute mute{};
  bool balance = false;
};

class DataMisfit {
 public:
  DataMisfit(Observations const& observations, Comparison const& comparison, Pulse const& pulse, double dt);

  /// Mute and band, on traces from number `first` on.
  void condition(std::size_t first, std::span<double> traces);

  /// Conditions all simulated traces, and returns their misfit.
  double measure(std::span<double> traces);

  /// Replaces simulated traces by the misfit's derivatives, and notes their share of it.
  template <class Real>
  void weigh(std::size_t first, std::span<Real> traces);

  /// Replaces the tangents of simulated traces by their product with the Gauss-Newton Hessian.
  template <class Real>
  void weigh_tangents(std::size_t first, std::span<Real const> traces, std::span<Real> tangents);

  /// Once each rank has weighed its own traces, gives all ranks the shares of all.
  void join(Ranks const& ranks, Share const& own);

  /// Once all traces have been weighed.
  [[nodiscard]] double value() const;

  /// How many numbers the comparison holds: two in each period of the band's width, for as long as the traces count.
  [[nodiscard]] double independent_samples() const { return independent_samples_; }

  [[nodiscard]] std::span<double const> observed() const { return observed_; }

  /// What a conditioned trace is multiplied by, if traces are to be compared by their difference.
  [[nodiscard]] double linear_weight(std::size_t n, std::span<double const> trace) const;

 private:
  using Samples = std::span<double>;

  void each_trace(Samples traces, std::function<void(std::size_t, Samples)> const& body) const;
  [[nodiscard]] Samples targets() { return mapped_.empty() ? observed_ : mapped_; }
  void mute(std::size_t first, Samples traces) const;

  /// Takes conditioned traces to r, and keeps what the derivative of r needs.
  void map(std::size_t first, Samples traces);
  void subtract_targets(std::size_t first, Samples traces);
  void differentiate(Samples changes);
  void pull_back(std::size_t first, Samples residuals);
  void normalise_changes(Samples changes) const;

  template <class Real, class Body>
  void in_batches(std::size_t first, std::span<Real> results, Body const& body);

  Comparison comparison_;
  std::size_t steps_;
  double dt_, taper_, independent_samples_ = 1;
  TraceFilter<double> filter_;
  TraceFilter<double>::Response band_, hilbert_;
  std::vector<std::array<double, 2>> windows_;                   ///< the times that count fully
  std::vector<double> weights_, floors_, shares_;                ///< of each trace
  std::vector<double> observed_, mapped_;                        ///< conditioned, and r of those where it differs
  std::vector<double> work_, real_, imaginary_, spare_, norms_;  ///< of a batch
};

}  // namespace undertow::imaging
