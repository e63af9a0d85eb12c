#include "tests/fft/backends.hpp"

#include <cmath>

#include "core/kokkos.hpp"
#include "fft/correlator.hpp"
#include "fft/plan.hpp"

namespace undertow::test {
namespace {

using fft::Mapping;

/// For zero and the normal numbers that a half holds exactly.
fft::Half to_half(double value) {
  int exponent = 0;
  double const fraction = std::frexp(std::abs(value), &exponent);
  int const size = value == 0 ? 0 : (exponent + 14) * 1024 + static_cast<int>(fraction * 2048) - 1024;
  return {static_cast<std::uint16_t>(size | (value < 0 ? 0x8000 : 0))};
}

template <class To, class From>
void copy_bytes(void* to, void const* from, std::size_t count) {
  Kokkos::deep_copy(Kokkos::View<char*, To, Kokkos::MemoryUnmanaged>(static_cast<char*>(to), count),
                    Kokkos::View<char const*, From, Kokkos::MemoryUnmanaged>(static_cast<char const*>(from), count));
}

template <class View>
void upload(View const& view, double const* values, std::size_t count) {
  using Scalar = typename View::value_type;
  std::vector<Scalar> host(view.size());
  for (std::size_t i = 0; i < count; ++i) {
    if constexpr (std::is_same_v<Scalar, fft::Half>) {
      host.at(i) = to_half(values[i]);
    } else {
      host.at(i) = static_cast<Scalar>(values[i]);
    }
  }
  copy_bytes<typename View::memory_space, Kokkos::HostSpace>(view.data(), host.data(), host.size() * sizeof(Scalar));
}

template <class Scalar, class Result, class View>
void append(std::vector<Result>& result, View const& view) {
  std::vector<Scalar> host(view.size() * sizeof(typename View::value_type) / sizeof(Scalar));
  copy_bytes<Kokkos::HostSpace, typename View::memory_space>(host.data(), view.data(), host.size() * sizeof(Scalar));
  result.insert(result.end(), host.begin(), host.end());
}

template <class Body>
void with_input_type(fft::Spec const& spec, Body const& body) {
  if (spec.input_precision == fft::Precision::float16) return body(fft::Half{});
  if (spec.input_precision == fft::Precision::float32) return body(0.0F);
  body(0.0);
}

template <class Real, class Space, Mapping mapping>
Transformed transform(fft::Spec const& spec, Scalars const& input) {
  Space const space;
  fft::Plan<Real, Space, mapping> plan(space, spec);
  with_input_type(plan.spec(),
                  [&](auto type) { upload(plan.template input<decltype(type)>(), input.data(), input.size()); });
  plan.forward(space);
  plan.inverse(space);
  Transformed result;
  append<Real>(result.spectrum, plan.spectrum());
  append<Real>(result.output, plan.output());
  return result;
}

template <class Real, class Space, Mapping mapping>
Matched search(fft::Spec const& spec, fft::Search const& search, Scalars const& image, Scalars const& templates) {
  Space const space;
  fft::Correlator<Real, Space, mapping> correlator(space, spec, search);
  Matched result;
  with_input_type(correlator.spec(), [&](auto type) {
    upload(correlator.template image<decltype(type)>(), image.data(), image.size());
    correlator.transform_image(space);
    auto const batch = correlator.template templates<decltype(type)>();
    for (std::size_t first = 0; first < templates.size(); first += batch.size()) {
      std::size_t const scalars = std::min<std::size_t>(batch.size(), templates.size() - first);
      int const count = static_cast<int>(scalars * spec.batch / batch.size());
      upload(batch, templates.data() + first, scalars);
      correlator.match(space, count);
      append<Real>(result.output, correlator.output());
      result.output.resize(result.output.size() - correlator.output().size() / spec.batch * (spec.batch - count));
    }
  });
  append<Real>(result.maximum, correlator.maximum());
  append<int>(result.winners, correlator.winners());
  return result;
}

template <class Real, class Space, Mapping mapping = fft::natural_mapping<Space>>
FftBackend backend(std::string const& name) {
  return {name, fft::precision_of<Real>, transform<Real, Space, mapping>, search<Real, Space, mapping>};
}

Observed observed;

}  // namespace

std::vector<FftBackend> fft_backends() {
  return {
      backend<float, CpuSpace>("cpu float"),
      backend<double, CpuSpace>("cpu double"),
      backend<float, CpuSpace, Mapping::threads>("cpu teams float"),
#ifdef KOKKOS_ENABLE_CUDA
      backend<float, Kokkos::Cuda>("cuda float"),
      backend<double, Kokkos::Cuda>("cuda double"),
#endif
  };
}

Observed observe_search(fft::Spec const& spec) {
  namespace tools = Kokkos::Tools::Experimental;
  Kokkos::DefaultExecutionSpace const space;
  fft::Correlator<float> correlator(space, spec);
  observed = {.allocations = 0, .kernels = {}, .description = correlator.describe()};
  tools::set_allocate_data_callback([](auto, char const*, void const*, std::uint64_t) { ++observed.allocations; });
  correlator.transform_image(space);
  tools::set_begin_parallel_for_callback(
      [](char const* label, std::uint32_t, std::uint64_t*) { observed.kernels.emplace_back(label); });
  correlator.match(space);
  tools::set_allocate_data_callback(nullptr);
  tools::set_begin_parallel_for_callback(nullptr);
  return observed;
}

}  // namespace undertow::test
