#include "fft/host.hpp"

#include "core/kokkos.hpp"
#include "fft/correlator.hpp"
#include "fft/plan.hpp"

namespace undertow::fft {
namespace {

template <class T>
std::span<T> span_of(ArrayView<T, CpuSpace> const& view) {
  return {view.data(), view.size()};
}

}  // namespace

template <class Real>
struct HostPlan<Real>::Implementation : Plan<Real, CpuSpace> {
  using Plan<Real, CpuSpace>::Plan;
};

template <class Real>
HostPlan<Real>::HostPlan(Spec const& spec) : plan_(std::make_unique<Implementation>(CpuSpace(), spec)) {}

template <class Real>
HostPlan<Real>::~HostPlan() = default;

template <class Real>
std::span<Real> HostPlan<Real>::input() {
  return span_of(plan_->input());
}

template <class Real>
std::span<std::complex<Real>> HostPlan<Real>::spectrum() {
  return {reinterpret_cast<std::complex<Real>*>(plan_->spectrum().data()), plan_->spectrum().size()};
}

template <class Real>
std::span<Real> HostPlan<Real>::output() {
  return span_of(plan_->output());
}

template <class Real>
void HostPlan<Real>::forward() {
  plan_->forward(CpuSpace());
}

template <class Real>
void HostPlan<Real>::inverse() {
  plan_->inverse(CpuSpace());
}

template <class Real>
struct HostCorrelator<Real>::Implementation : Correlator<Real, CpuSpace> {
  using Correlator<Real, CpuSpace>::Correlator;
};

template <class Real>
HostCorrelator<Real>::HostCorrelator(Spec const& spec, Search const& search)
    : correlator_(std::make_unique<Implementation>(CpuSpace(), spec, search)) {}

template <class Real>
HostCorrelator<Real>::~HostCorrelator() = default;

template <class Real>
std::span<Real> HostCorrelator<Real>::image() {
  return span_of(correlator_->image());
}

template <class Real>
std::span<Real> HostCorrelator<Real>::templates() {
  return span_of(correlator_->templates());
}

template <class Real>
std::span<Real> HostCorrelator<Real>::output() {
  return span_of(correlator_->output());
}

template <class Real>
std::span<Real> HostCorrelator<Real>::maximum() {
  return span_of(correlator_->maximum());
}

template <class Real>
std::span<int> HostCorrelator<Real>::winners() {
  return span_of(correlator_->winners());
}

template <class Real>
void HostCorrelator<Real>::transform_image() {
  correlator_->transform_image(CpuSpace());
}

template <class Real>
void HostCorrelator<Real>::match(int count) {
  correlator_->match(CpuSpace(), count);
}

template class HostPlan<float>;
template class HostPlan<double>;
template class HostCorrelator<float>;
template class HostCorrelator<double>;

}  // namespace undertow::fft
