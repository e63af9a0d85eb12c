// Cross-correlation or convolution of many small templates with one large image.
#pragma once

#include "fft/engine.hpp"

namespace undertow::fft {

/// Fill image() and call transform_image() once. Then, as often as needed, fill templates() and call match().
/// The templates are the Spec's input. Neither call allocates or waits for the device.
template <class Real, class Space = Kokkos::DefaultExecutionSpace, Mapping mapping = natural_mapping<Space>>
class Correlator {
 public:
  Correlator(Space const& space, Spec const& spec, Search const& search = {})
      : engine_(space, schedule_search(spec, search, Kernels::limits(space))), keep_(search.keep) {}

  /// `Scalar` is the Spec's input precision.
  template <class Scalar = Real>
  [[nodiscard]] ArrayView<Scalar, Space> image() const {
    return engine_.template input_view<Scalar>(Array::image);
  }
  template <class Scalar = Real>
  [[nodiscard]] ArrayView<Scalar, Space> templates() const {
    return engine_.template input_view<Scalar>(Array::input);
  }

  /// Also starts the running maximum afresh.
  void transform_image(Space const& space) {
    engine_.run(space, 0, 1);
    has_image_ = true;
    restart_maximum();
  }

  /// Matches the first `count` templates of the batch.
  void match(Space const& space, int count) {
    if (!has_image_) fail("match() needs transform_image() first");
    if (count < 1 || count > spec().batch) fail("cannot match ", count, " templates in a batch of ", spec().batch);
    engine_.run(space, 1, count, matched_);
    if (keep_ == Keep::all) return;
    if (spec().size.size() == 1) {
      Kernels::keep_maximum(space, output().data(), spec().output[0], count, matched_, maximum().data(),
                            winners().data());
    }
    matched_ += count;
  }
  void match(Space const& space) { match(space, spec().batch); }

  /// With Keep::all, a result for each template of the batch.
  [[nodiscard]] auto output() const { return engine_.template view<Real>(Array::output); }

  /// With Keep::maximum, the largest result at each point and the number of its template, counted over all batches.
  [[nodiscard]] auto maximum() const { return engine_.template view<Real>(Array::maximum); }
  [[nodiscard]] auto winners() const { return engine_.template view<int>(Array::winners); }
  void restart_maximum() { matched_ = 0; }

  [[nodiscard]] Spec const& spec() const { return engine_.schedule().spec; }
  [[nodiscard]] std::string describe() const { return fft::describe(engine_.schedule()); }

 private:
  using Kernels = Backend<Real, Space, mapping>;

  Engine<Real, Space, mapping> engine_;
  Keep keep_;
  bool has_image_ = false;
  int matched_ = 0;
};

}  // namespace undertow::fft
