#pragma once

#include <cstddef>
#include <ranges>
#include <string_view>
#include <type_traits>

#include "core/error.hpp"
#include "core/runtime.hpp"

namespace undertow {

template <class Range, class T>
concept RangeOf = std::ranges::contiguous_range<Range> &&
    std::is_convertible_v<decltype(std::ranges::data(std::declval<Range&>())), T*>;

/// A row-major array of the caller's, in the memory of either device. It converts from vectors, spans and Kokkos
/// Views, and owns nothing.
template <class T>
class ArrayRef {
 public:
  ArrayRef() = default;
  ArrayRef(T* data, std::size_t size, Device device = Device::cpu) : data_(data), size_(size), device_(device) {}

  template <RangeOf<T> Range>
  ArrayRef(Range& range) : ArrayRef(std::ranges::data(range), std::ranges::size(range)) {}

  template <class Changeable, class = std::enable_if_t<std::is_same_v<Changeable const, T>>>
  ArrayRef(ArrayRef<Changeable> const& other) : ArrayRef(other.data(), other.size(), other.device()) {}

  template <class View, class Memory = typename View::memory_space>
  ArrayRef(View const& view) : ArrayRef(view.data(), view.size()) {
    std::string_view const memory = Memory::name();
    device_ = memory == "Cuda" || memory == "CudaUVM" ? Device::cuda : Device::cpu;
    std::size_t stride = 1;
    for (int axis = static_cast<int>(View::rank) - 1; axis >= 0 && size_ > 0; stride *= view.extent(axis--)) {
      require(view.extent(axis) == 1 || view.stride(axis) == stride, "the view '", view.label(),
              "' is not contiguous and row-major; give it Kokkos::LayoutRight");
    }
  }

  [[nodiscard]] T* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] Device device() const { return device_; }

  [[nodiscard]] ArrayRef slice(std::size_t first, std::size_t count) const { return {data_ + first, count, device_}; }

 private:
  T* data_ = nullptr;
  std::size_t size_ = 0;
  Device device_ = Device::cpu;
};

}  // namespace undertow
