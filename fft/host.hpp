// Plans on the CPU, for code that does not include Kokkos. They work as fft::Plan and fft::Correlator do, with input
// of the compute precision. They need an undertow::Runtime, and use its threads: call them outside parallel loops.
//
//   fft::HostPlan<double> plan({.size = {ny, nx}});
//   std::ranges::copy(field, plan.input().begin());
//   plan.forward();   // plan.spectrum() is ny x (nx / 2 + 1)
//   plan.inverse();   // plan.output() is the field again
#pragma once

#include <complex>
#include <memory>
#include <span>

#include "fft/spec.hpp"

namespace undertow::fft {

/// The input or output of a complex transform, as complex numbers.
template <class Real>
std::span<std::complex<Real>> as_complex(std::span<Real> scalars) {
  return {reinterpret_cast<std::complex<Real>*>(scalars.data()), scalars.size() / 2};
}

template <class Real>
class HostPlan {
 public:
  explicit HostPlan(Spec const& spec);
  ~HostPlan();

  std::span<Real> input();
  std::span<std::complex<Real>> spectrum();
  std::span<Real> output();

  void forward();
  void inverse();

 private:
  struct Implementation;
  std::unique_ptr<Implementation> plan_;
};

template <class Real>
class HostCorrelator {
 public:
  explicit HostCorrelator(Spec const& spec, Search const& search = {});
  ~HostCorrelator();

  std::span<Real> image();
  std::span<Real> templates();
  std::span<Real> output();
  std::span<Real> maximum();
  std::span<int> winners();

  void transform_image();
  void match(int count);

 private:
  struct Implementation;
  std::unique_ptr<Implementation> correlator_;
};

}  // namespace undertow::fft
