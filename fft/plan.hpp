// Batched, out-of-place transforms in one to three dimensions. spec.hpp has the definitions and the layouts.
#pragma once

#include "fft/engine.hpp"

namespace undertow::fft {

/// Owns its arrays: fill one, run, and read the next. Running allocates nothing and does not wait for the device.
///
///   input() --forward--> spectrum() --inverse--> output()
template <class Real, class Space = Kokkos::DefaultExecutionSpace, Mapping mapping = natural_mapping<Space>>
class Plan {
 public:
  Plan(Space const& space, Spec const& spec)
      : engine_(space, schedule_transform(spec, Backend<Real, Space, mapping>::limits(space))) {}

  /// `Scalar` is the Spec's input precision.
  template <class Scalar = Real>
  [[nodiscard]] ArrayView<Scalar, Space> input() const {
    return engine_.template input_view<Scalar>(Array::input);
  }
  [[nodiscard]] auto spectrum() const { return engine_.template view<Kokkos::complex<Real>>(Array::spectrum); }
  [[nodiscard]] auto output() const { return engine_.template view<Real>(Array::output); }

  void forward(Space const& space) { engine_.run(space, 0, spec().batch); }
  void inverse(Space const& space) { engine_.run(space, 1, spec().batch); }

  [[nodiscard]] Spec const& spec() const { return engine_.schedule().spec; }
  [[nodiscard]] std::string describe() const { return fft::describe(engine_.schedule()); }

 private:
  Engine<Real, Space, mapping> engine_;
};

}  // namespace undertow::fft
