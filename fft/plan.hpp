// Batched, out-of-place transforms in one to three dimensions. spec.hpp has the definitions and the layouts.
#pragma once

#include <memory>
#include <string>

#include "fft/space.hpp"

namespace undertow::fft {

/// Owns its arrays: fill one, run, and read the next. Running allocates nothing and does not wait for the device.
///
///   input() --forward--> spectrum() --inverse--> output()
template <class Real, class Space = Kokkos::DefaultExecutionSpace, Mapping mapping = natural_mapping<Space>>
class Plan {
 public:
  Plan(Space const& space, Spec const& spec);
  ~Plan();
  Plan(Plan&&) noexcept;
  Plan& operator=(Plan&&) noexcept;

  /// `Scalar` is the Spec's input precision.
  template <class Scalar = Real>
  [[nodiscard]] ArrayView<Scalar, Space> input() const {
    return as_scalars<Scalar>(input_bytes(precision_of<Scalar>));
  }
  [[nodiscard]] ArrayView<Kokkos::complex<Real>, Space> spectrum() const;
  [[nodiscard]] ArrayView<Real, Space> output() const;

  void forward(Space const& space);
  void inverse(Space const& space);

  [[nodiscard]] Spec const& spec() const;
  [[nodiscard]] std::string describe() const;

 private:
  [[nodiscard]] ArrayView<char, Space> input_bytes(Precision precision) const;

  std::unique_ptr<Engine<Real, Space, mapping>> engine_;
};

}  // namespace undertow::fft
