#pragma once

#include <nanobind/ndarray.h>

#include <string>
#include <vector>

#include "apps/python/calls.hpp"
#include "core/error.hpp"
#include "core/grid.hpp"

namespace undertow::python {

using Shape = std::vector<std::size_t>;

template <class T>
using NumPy = nb::ndarray<nb::numpy, T>;

template <class Array>
Shape shape_of(Array const& array) {
  return Shape(array.shape_ptr(), array.shape_ptr() + array.ndim());
}

/// Refuses a device that this process cannot reach.
template <class Array>
Device device_of(Array const& array, std::string const& what) {
  if (array.device_type() == nb::device::cpu::value) return Device::cpu;
  require(array.device_type() == nb::device::cuda::value, what, " is on neither the CPU nor an NVIDIA GPU");
  require(array.device_id() == bound_gpu(), what, " is on GPU ", array.device_id(),
          ", but this process is bound to GPU ", bound_gpu(), "; choose with undertow.start(gpu=...)");
  return Device::cuda;
}

/// A 2D grid's arrays leave out its axis of one cell.
inline Shape shape_of(Grid const& grid) {
  Shape shape;
  for (Axis const& axis : grid.axes) shape.push_back(axis.cells);
  if (grid.scheme != Scheme::em3d) shape.erase(shape.begin() + 1);
  return shape;
}

inline nb::typed<nb::tuple, int, nb::ellipsis> as_tuple(Shape const& shape) {
  nb::list sizes;
  for (std::size_t const size : shape) sizes.append(size);
  return nb::tuple(sizes);
}

inline std::string spell(Shape const& shape) { return nb::repr(as_tuple(shape)).c_str(); }

/// Hands the values over without a copy. Empty strides mean row-major.
template <class T>
NumPy<T> to_numpy(std::vector<T> values, Shape const& shape, std::vector<std::int64_t> const& strides = {}) {
  auto* const kept = new std::vector<T>(std::move(values));
  nb::capsule const owner(kept, [](void* vector) noexcept { delete static_cast<std::vector<T>*>(vector); });
  return {kept->data(), shape.size(), shape.data(), owner, strides.empty() ? nullptr : strides.data()};
}

}  // namespace undertow::python
