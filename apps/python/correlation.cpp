#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <limits>

#include "apps/python/arrays.hpp"
#include "apps/python/calls.hpp"
#include "core/error.hpp"
#include "fft/host.hpp"

namespace undertow::python {
namespace {

using namespace nb::literals;

template <class Real>
using Input = nb::ndarray<Real const, nb::c_contig, nb::device::cpu>;
using Size = std::optional<std::vector<int>>;

template <class Real>
struct Matches {
  std::vector<Real> values;
  std::vector<int> winners;
};

fft::Spec spec_for(Shape const& image, Shape const& templates, Size const& size) {
  constexpr std::size_t most_at_once = 16, longest = std::numeric_limits<int>::max() / 2;
  auto const in_range = [](std::size_t count) { return count > 0 && count <= longest; };
  if (templates.size() != image.size() + 1 || !std::ranges::all_of(image, in_range) ||
      !std::ranges::all_of(templates, in_range)) {
    fail("the image has the shape ", spell(image), " and the templates ", spell(templates),
         "; they need the same axes after a first one that counts the templates, and none may be empty");
  }
  fft::Spec spec{.size = size.value_or(std::vector<int>()),
                 .input = std::vector<int>(templates.begin() + 1, templates.end()),
                 .output = std::vector<int>(image.begin(), image.end()),
                 .batch = static_cast<int>(std::min(templates[0], most_at_once))};
  for (std::size_t axis = 0; !size && axis < image.size(); ++axis)
    spec.size.push_back(fft::good_size(spec.output[axis] + spec.input[axis] - 1));
  return spec;
}

template <class Real>
Matches<Real> search(Input<Real> const& image, Input<Real> const& templates, Size const& size, bool convolve,
                     fft::Keep keep) {
  fft::Spec const spec = spec_for(shape_of(image), shape_of(templates), size);
  std::size_t const total = templates.shape(0), points = templates.size() / total;
  Matches<Real> matches;
  compute([&] {
    fft::HostCorrelator<Real> correlator(
        spec, {spec.output, convolve ? fft::Product::convolution : fft::Product::correlation, keep});
    std::copy_n(image.data(), image.size(), correlator.image().begin());
    correlator.transform_image();
    if (keep == fft::Keep::all) matches.values.reserve(total * image.size());
    for (std::size_t first = 0; first < total; first += spec.batch) {
      std::size_t const count = std::min<std::size_t>(spec.batch, total - first);
      std::copy_n(templates.data() + first * points, count * points, correlator.templates().begin());
      correlator.match(static_cast<int>(count));
      if (keep == fft::Keep::all) {
        auto const output = correlator.output().first(count * image.size());
        matches.values.insert(matches.values.end(), output.begin(), output.end());
      }
      call_back([] {});  // to hear Ctrl-C
    }
    if (keep == fft::Keep::all) return;
    matches.values.assign(correlator.maximum().begin(), correlator.maximum().end());
    matches.winners.assign(correlator.winners().begin(), correlator.winners().end());
  });
  return matches;
}

template <class Real>
NumPy<Real> correlate(Input<Real> const& image, Input<Real> const& templates, Size const& size, bool convolve) {
  Matches<Real> matches = search(image, templates, size, convolve, fft::Keep::all);
  Shape shape = shape_of(image);
  shape.insert(shape.begin(), templates.shape(0));
  return to_numpy(std::move(matches.values), shape);
}

template <class Real>
std::pair<NumPy<Real>, NumPy<int>> best_match(Input<Real> const& image, Input<Real> const& templates,
                                              Size const& size) {
  Matches<Real> matches = search(image, templates, size, false, fft::Keep::maximum);
  return {to_numpy(std::move(matches.values), shape_of(image)), to_numpy(std::move(matches.winners), shape_of(image))};
}

template <class Real>
void bind_precision(nb::module_& module) {
  module.def("correlate", &correlate<Real>, "image"_a, "templates"_a, nb::kw_only(), "size"_a = nb::none(),
             "convolve"_a = false,
             "out[k, n] = sum_m templates[k, m] image[n + m], or image[n - m] to convolve. The image is zero outside "
             "itself, unless it repeats with the period `size`.");
  module.def("best_match", &best_match<Real>, "image"_a, "templates"_a, nb::kw_only(), "size"_a = nb::none(),
             "The largest correlation at each point of the image, and the number of the template that gave it.");
}

}  // namespace

// Arrays that fit neither precision as they are get converted to the first.
void bind_correlation(nb::module_& module) {
  bind_precision<double>(module);
  bind_precision<float>(module);
}

}  // namespace undertow::python
