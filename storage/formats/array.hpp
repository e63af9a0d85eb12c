#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <numeric>
#include <vector>

namespace undertow {

/// The extents of an array, the slowest first.
using Extents = std::vector<std::size_t>;

inline std::size_t element_count(Extents const& extents) {
  return std::accumulate(extents.begin(), extents.end(), std::size_t{1}, std::multiplies<>());
}

bool all_finite(auto const& values) {
  return std::ranges::all_of(values, [](auto value) { return std::isfinite(value); });
}

/// The slices [first, end) along one axis of an array.
struct Slices {
  std::size_t axis = 0, first = 0, end = 0;
};

/// Hears the extents of an array in a file, and says which part to read. Without one, all is read.
using Selection = std::function<Slices(Extents const&)>;

/// A row-major array, as files hold them.
template <class T>
struct Array {
  Extents extents;
  std::vector<T> values;
};

}  // namespace undertow
