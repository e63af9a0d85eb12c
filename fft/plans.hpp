// The members of Plan and Correlator, apart from their public headers so that those show nothing of the engine.
#pragma once

#include "fft/correlator.hpp"
#include "fft/engine.hpp"
#include "fft/plan.hpp"

namespace undertow::fft {

template <class Real, class Space, Mapping mapping>
Plan<Real, Space, mapping>::Plan(Space const& space, Spec const& spec)
    : engine_(std::make_unique<Engine<Real, Space, mapping>>(
          space, schedule_transform(spec, Backend<Real, Space, mapping>::limits(space)))) {}

template <class Real, class Space, Mapping mapping>
Plan<Real, Space, mapping>::~Plan() = default;

template <class Real, class Space, Mapping mapping>
Plan<Real, Space, mapping>::Plan(Plan&&) noexcept = default;

template <class Real, class Space, Mapping mapping>
Plan<Real, Space, mapping>& Plan<Real, Space, mapping>::operator=(Plan&&) noexcept = default;

template <class Real, class Space, Mapping mapping>
ArrayView<char, Space> Plan<Real, Space, mapping>::input_bytes(Precision precision) const {
  return engine_->input_bytes(Array::input, precision);
}

template <class Real, class Space, Mapping mapping>
ArrayView<Kokkos::complex<Real>, Space> Plan<Real, Space, mapping>::spectrum() const {
  return engine_->template view<Kokkos::complex<Real>>(Array::spectrum);
}

template <class Real, class Space, Mapping mapping>
ArrayView<Real, Space> Plan<Real, Space, mapping>::output() const {
  return engine_->template view<Real>(Array::output);
}

template <class Real, class Space, Mapping mapping>
void Plan<Real, Space, mapping>::forward(Space const& space) {
  engine_->run(space, 0, spec().batch);
}

template <class Real, class Space, Mapping mapping>
void Plan<Real, Space, mapping>::inverse(Space const& space) {
  engine_->run(space, 1, spec().batch);
}

template <class Real, class Space, Mapping mapping>
Spec const& Plan<Real, Space, mapping>::spec() const {
  return engine_->schedule().spec;
}

template <class Real, class Space, Mapping mapping>
std::string Plan<Real, Space, mapping>::describe() const {
  return fft::describe(engine_->schedule());
}

template <class Real, class Space, Mapping mapping>
Correlator<Real, Space, mapping>::Correlator(Space const& space, Spec const& spec, Search const& search)
    : engine_(std::make_unique<Engine<Real, Space, mapping>>(
          space, schedule_search(spec, search, Backend<Real, Space, mapping>::limits(space)))),
      keep_(search.keep) {}

template <class Real, class Space, Mapping mapping>
Correlator<Real, Space, mapping>::~Correlator() = default;

template <class Real, class Space, Mapping mapping>
Correlator<Real, Space, mapping>::Correlator(Correlator&&) noexcept = default;

template <class Real, class Space, Mapping mapping>
Correlator<Real, Space, mapping>& Correlator<Real, Space, mapping>::operator=(Correlator&&) noexcept = default;

template <class Real, class Space, Mapping mapping>
ArrayView<char, Space> Correlator<Real, Space, mapping>::image_bytes(Precision precision) const {
  return engine_->input_bytes(Array::image, precision);
}

template <class Real, class Space, Mapping mapping>
ArrayView<char, Space> Correlator<Real, Space, mapping>::template_bytes(Precision precision) const {
  return engine_->input_bytes(Array::input, precision);
}

template <class Real, class Space, Mapping mapping>
void Correlator<Real, Space, mapping>::transform_image(Space const& space) {
  engine_->run(space, 0, 1);
  has_image_ = true;
  restart_maximum();
}

template <class Real, class Space, Mapping mapping>
void Correlator<Real, Space, mapping>::match(Space const& space, int count) {
  if (!has_image_) fail("match() needs transform_image() first");
  if (count < 1 || count > spec().batch) fail("cannot match ", count, " templates in a batch of ", spec().batch);
  engine_->run(space, 1, count, matched_);
  if (keep_ == Keep::all) return;
  if (spec().size.size() == 1) {
    Backend<Real, Space, mapping>::keep_maximum(space, output().data(), spec().output[0], count, matched_,
                                                maximum().data(), winners().data());
  }
  matched_ += count;
}

template <class Real, class Space, Mapping mapping>
ArrayView<Real, Space> Correlator<Real, Space, mapping>::output() const {
  return engine_->template view<Real>(Array::output);
}

template <class Real, class Space, Mapping mapping>
ArrayView<Real, Space> Correlator<Real, Space, mapping>::maximum() const {
  return engine_->template view<Real>(Array::maximum);
}

template <class Real, class Space, Mapping mapping>
ArrayView<int, Space> Correlator<Real, Space, mapping>::winners() const {
  return engine_->template view<int>(Array::winners);
}

template <class Real, class Space, Mapping mapping>
Spec const& Correlator<Real, Space, mapping>::spec() const {
  return engine_->schedule().spec;
}

template <class Real, class Space, Mapping mapping>
std::string Correlator<Real, Space, mapping>::describe() const {
  return fft::describe(engine_->schedule());
}

}  // namespace undertow::fft
