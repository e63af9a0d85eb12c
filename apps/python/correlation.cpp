#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <limits>

#include "apps/python/arrays.hpp"
#include "apps/python/calls.hpp"
#include "core/error.hpp"
#include "fft/bank.hpp"

namespace undertow::python {
namespace {

using namespace nb::literals;

template <class Real>
using Input = nb::ndarray<Real const, nb::c_contig, nb::device::cpu>;
using Size = std::optional<std::vector<int>>;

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

/// With winners, it keeps the maximum.
template <class Real>
void search(fft::Spec const& spec, bool convolve, fft::Bank<Real> const& bank) {
  fft::Search const search{spec.output, convolve ? fft::Product::convolution : fft::Product::correlation,
                           bank.winners != nullptr ? fft::Keep::maximum : fft::Keep::all};
  auto const hear_ctrl_c = [] { call_back([] {}); };
  compute([&] { fft::match_bank(spec, search, bank, hear_ctrl_c); });
}

template <class Real>
NumPy<Real> correlate(Input<Real> const& image, Input<Real> const& templates, Size const& size, bool convolve) {
  fft::Spec const spec = spec_for(shape_of(image), shape_of(templates), size);
  Shape shape = shape_of(image);
  shape.insert(shape.begin(), templates.shape(0));
  std::vector<Real> values;
  values.reserve(shape[0] * image.size());
  prefer_huge_pages(values.data(), values.capacity() * sizeof(Real));  // small ones cost as much as the transforms
  values.resize(shape[0] * image.size());
  search<Real>(spec, convolve,
               {Device::cpu, nullptr, image.data(), templates.data(), shape[0], values.data(), nullptr});
  return to_numpy(std::move(values), shape);
}

template <class Real>
std::pair<NumPy<Real>, NumPy<int>> best_match(Input<Real> const& image, Input<Real> const& templates,
                                              Size const& size) {
  fft::Spec const spec = spec_for(shape_of(image), shape_of(templates), size);
  std::vector<Real> values(image.size());
  std::vector<int> winners(image.size());
  search<Real>(
      spec, false,
      {Device::cpu, nullptr, image.data(), templates.data(), templates.shape(0), values.data(), winners.data()});
  return {to_numpy(std::move(values), shape_of(image)), to_numpy(std::move(winners), shape_of(image))};
}

template <class T>
using Tensor = nb::ndarray<T, nb::c_contig>;

/// For undertow.torch, which allocates the results on the image's device.
template <class Real>
void search_into(Tensor<Real const> const& image, Tensor<Real const> const& templates, Tensor<Real> const& values,
                 std::optional<Tensor<int>> const& winners, Size const& size, bool convolve, std::uintptr_t stream) {
  fft::Spec const spec = spec_for(shape_of(image), shape_of(templates), size);
  Device const device = device_of(image, "the image");
  require(device_of(templates, "the templates") == device && device_of(values, "the result") == device &&
              values.size() == image.size() * (winners ? 1 : templates.shape(0)) &&
              (!winners || (device_of(*winners, "the winners") == device && winners->size() == image.size())),
          "the templates and the results do not go with the image");
  void* const handle = reinterpret_cast<void*>(stream);  // NOLINT(performance-no-int-to-ptr)
  search<Real>(spec, convolve,
               {device, handle, image.data(), templates.data(), templates.shape(0), values.data(),
                winners ? winners->data() : nullptr});
}

template <class Real>
void bind_precision(nb::module_& module) {
  module.def("correlate", &correlate<Real>, "image"_a, "templates"_a, nb::kw_only(), "size"_a = nb::none(),
             "convolve"_a = false,
             "out[k, n] = sum_m templates[k, m] image[n + m], or image[n - m] to convolve. The image is zero outside "
             "itself, unless it repeats with the period `size`.");
  module.def("best_match", &best_match<Real>, "image"_a, "templates"_a, nb::kw_only(), "size"_a = nb::none(),
             "The largest correlation at each point of the image, and the number of the template that gave it.");
  module.def("search_into", &search_into<Real>, "image"_a.noconvert(), "templates"_a.noconvert(),
             "values"_a.noconvert(), "winners"_a.noconvert().none(), "size"_a.none(), "convolve"_a, "stream"_a);
}

}  // namespace

// Arrays that fit neither precision as they are get converted to the first.
void bind_correlation(nb::module_& module) {
  bind_precision<double>(module);
  bind_precision<float>(module);
}

}  // namespace undertow::python
