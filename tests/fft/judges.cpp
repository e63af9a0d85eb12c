#include "tests/fft/judges.hpp"

#include <fftw3.h>

#include <array>
#include <limits>
#include <numbers>
#include <random>

namespace undertow::test {
namespace {

using Index = std::array<int, 3>;

Index three(Extents const& extents) {
  Index result{1, 1, 1};
  std::copy(extents.rbegin(), extents.rend(), result.rbegin());
  return result;
}

Index unravel(std::size_t flat, Index const& extents) {
  int const i = static_cast<int>(flat);
  return {i / (extents[1] * extents[2]) % extents[0], i / extents[2] % extents[1], i % extents[2]};
}

std::size_t ravel(Index const& index, Index const& extents) {
  return (index[0] * extents[1] + index[1]) * extents[2] + index[2];
}

}  // namespace

std::size_t points(Extents const& extents) { return three(extents)[0] * three(extents)[1] * three(extents)[2]; }

Scalars random_scalars(std::size_t count, unsigned seed) {
  std::mt19937 generator(seed);
  Scalars values(count);
  for (double& value : values) value = (static_cast<int>(generator() % 2047) - 1023) / 1024.0;
  return values;
}

Exact resized(Exact const& values, Extents const& from, Extents const& to) {
  Index const source = three(from);
  Index const target = three(to);
  std::size_t const before = points(from);
  std::size_t const after = points(to);
  Exact result(values.size() / before * after);
  for (std::size_t i = 0; i < result.size(); ++i) {
    Index const at = unravel(i, target);
    if (at[0] < source[0] && at[1] < source[1] && at[2] < source[2]) {
      result[i] = values[i / after * before + ravel(at, source)];
    }
  }
  return result;
}

Exact to_exact(Scalars const& scalars, fft::Domain domain) {
  if (domain == fft::Domain::real) return {scalars.begin(), scalars.end()};
  Exact values(scalars.size() / 2);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = {scalars[2 * i], scalars[2 * i + 1]};
  return values;
}

Exact direct_dft(Exact values, Extents const& size, int sign) {
  std::size_t stride = points(size);
  for (std::size_t const n : size) {
    stride /= n;
    Exact roots(n);
    for (std::size_t k = 0; k < n; ++k) roots[k] = std::polar(1.0L, sign * 2 * std::numbers::pi_v<long double> * k / n);
    Exact result(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      std::size_t const k = i / stride % n;
      for (std::size_t j = 0; j < n; ++j) result[i] += values[i - k * stride + j * stride] * roots[j * k % n];
    }
    values = result;
  }
  return values;
}

Exact fftw_dft(Exact values, Extents const& size, int sign) {
  auto* const data = reinterpret_cast<fftwl_complex*>(values.data());
  int const item = static_cast<int>(points(size));
  fftwl_plan plan =
      fftwl_plan_many_dft(static_cast<int>(size.size()), size.data(), static_cast<int>(values.size()) / item, data,
                          nullptr, 1, item, data, nullptr, 1, item, sign, FFTW_ESTIMATE);
  fftwl_execute(plan);
  fftwl_destroy_plan(plan);
  return values;
}

Exact direct_search(fft::Spec const& spec, fft::Search const& search, Exact const& image, Exact const& templates) {
  Exact const padded = resized(image, search.image, spec.size);
  Index const size = three(spec.size);
  Index const input = three(spec.input);
  std::size_t const inputs = points(spec.input);
  std::size_t const outputs = points(spec.output);
  bool const correlate = search.product == fft::Product::correlation;
  Exact result(templates.size() / inputs * outputs);
  for (std::size_t i = 0; i < result.size(); ++i) {
    Index const n = unravel(i, three(spec.output));
    for (std::size_t j = 0; j < inputs; ++j) {
      Index at = unravel(j, input);
      for (int axis = 0; axis < 3; ++axis)
        at[axis] = (n[axis] + (correlate ? at[axis] : size[axis] - at[axis])) % size[axis];
      auto const weight = templates[i / outputs * inputs + j];
      result[i] += (correlate ? std::conj(weight) : weight) * padded[ravel(at, size)];
    }
  }
  return result;
}

double relative_error(Exact const& values, Exact const& exact) {
  if (values.size() != exact.size()) return std::numeric_limits<double>::infinity();
  long double error = 0;
  long double norm = 0;
  for (std::size_t i = 0; i < exact.size(); ++i) {
    error += std::norm(values[i] - exact[i]);
    norm += std::norm(exact[i]);
  }
  return static_cast<double>(std::sqrt(error / norm));
}

}  // namespace undertow::test
