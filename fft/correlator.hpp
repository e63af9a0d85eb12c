// Cross-correlation or convolution of many small templates with one large image.
#pragma once

#include <memory>
#include <string>

#include "fft/space.hpp"

namespace undertow::fft {

/// Fill image() and call transform_image() once. Then, as often as needed, fill templates() and call match().
/// The templates are the Spec's input. Neither call allocates or waits for the device.
template <class Real, class Space = Kokkos::DefaultExecutionSpace, Mapping mapping = natural_mapping<Space>>
class Correlator {
 public:
  Correlator(Space const& space, Spec const& spec, Search const& search = {});
  ~Correlator();
  Correlator(Correlator&&) noexcept;
  Correlator& operator=(Correlator&&) noexcept;

  /// `Scalar` is the Spec's input precision.
  template <class Scalar = Real>
  [[nodiscard]] ArrayView<Scalar, Space> image() const {
    return as_scalars<Scalar>(image_bytes(precision_of<Scalar>));
  }
  template <class Scalar = Real>
  [[nodiscard]] ArrayView<Scalar, Space> templates() const {
    return as_scalars<Scalar>(template_bytes(precision_of<Scalar>));
  }

  /// Also starts the running maximum afresh.
  void transform_image(Space const& space);

  /// Matches the first `count` templates of the batch.
  void match(Space const& space, int count);
  void match(Space const& space) { match(space, spec().batch); }

  /// With Keep::all, a result for each template of the batch.
  [[nodiscard]] ArrayView<Real, Space> output() const;

  /// With Keep::maximum, the largest result at each point and the number of its template, counted over all batches.
  [[nodiscard]] ArrayView<Real, Space> maximum() const;
  [[nodiscard]] ArrayView<int, Space> winners() const;
  void restart_maximum() { matched_ = 0; }

  [[nodiscard]] Spec const& spec() const;
  [[nodiscard]] std::string describe() const;

 private:
  [[nodiscard]] ArrayView<char, Space> image_bytes(Precision precision) const;
  [[nodiscard]] ArrayView<char, Space> template_bytes(Precision precision) const;

  std::unique_ptr<Engine<Real, Space, mapping>> engine_;
  Keep keep_;
  bool has_image_ = false;
  int matched_ = 0;
};

}  // namespace undertow::fft
