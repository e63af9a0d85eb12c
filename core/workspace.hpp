#pragma once

#include <cstring>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "core/kokkos.hpp"

namespace undertow {

template <class T, class Memory>
using Span = Kokkos::View<T*, Memory, Kokkos::MemoryUnmanaged>;

enum class Errand { computing, copying };

/// Owns labelled views. Asking for a label again reuses its view, so that repeated calls pay for no allocation.
template <class Memory>
class Workspace {
 public:
  /// Uninitialised. What was taken under this label before must be out of use.
  unsigned char* take(std::string const& label, std::size_t bytes) {
    Bytes& view = views_[label];
    if (view.size() < bytes) {
      view = {};
      view = allocate("undertow::" + label, bytes);
    }
    return view.data();
  }

  /// One of the streams beside the main one, which are slow to make.
  typename Memory::execution_space const& instance_beside(typename Memory::execution_space const& space,
                                                          Errand errand) {
    auto& beside = beside_[static_cast<int>(errand)];
    if (!beside) beside = second_instance(space);
    return *beside;
  }

  /// A second set of labels.
  Workspace& annex() {
    if (!annex_) annex_ = std::make_unique<Workspace>();
    return *annex_;
  }

  /// Frees everything if more than this is held.
  void trim(std::size_t most_bytes) {
    if (held() <= most_bytes) return;
    views_.clear();
    contents.clear();
    if (annex_) annex_->trim(0);
  }

  std::string contents;  ///< a user's word for what it has left in the views

 private:
  [[nodiscard]] std::size_t held() const {
    std::size_t bytes = annex_ ? annex_->held() : 0;
    for (auto const& entry : views_) bytes += entry.second.size();
    return bytes;
  }

  using Bytes = Kokkos::View<unsigned char*, Memory>;

  static Bytes allocate(std::string const& label, std::size_t bytes) {
    constexpr bool on_host = Kokkos::SpaceAccessibility<CpuSpace, Memory>::accessible;
    constexpr std::size_t mebibyte = 1U << 20;
    // Linux grants memory that it does not have, and kills the process that uses it.
    if (bytes > 64 * mebibyte) {
      std::size_t const free = available_memory(on_host ? Device::cpu : Device::cuda);
      require(bytes <= free, "not enough memory on the ", on_host ? "CPU" : "GPU", ": ", label, " needs ",
              bytes / mebibyte, " MiB, and ", free / mebibyte, " MiB are free");
    }
    Bytes view;
    try {
      view = Bytes(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), bytes);
    } catch (std::exception const&) {
      fail("not enough memory on the ", on_host ? "CPU" : "GPU", ": ", label, " needs ", bytes / mebibyte, " MiB");
    }
    if constexpr (std::is_same_v<Memory, Kokkos::HostSpace>) prefer_huge_pages(view.data(), bytes);
    return view;
  }

  std::map<std::string, Bytes> views_;
  std::unique_ptr<Workspace> annex_;
  std::optional<typename Memory::execution_space> beside_[2];
};

/// Copies between any two memories, in the order of the space's work.
template <class ToMemory, class FromMemory, class Space>
void begin_copy(Space const& space, void* to, void const* from, std::size_t bytes) {
  if (bytes == 0) return;
  if constexpr (is_gpu<Space>) {
    Kokkos::deep_copy(space, Span<char, ToMemory>(static_cast<char*>(to), bytes),
                      Span<char const, FromMemory>(static_cast<char const*>(from), bytes));
  } else {
    std::memcpy(to, from, bytes);
  }
}

/// The same, and waits for it.
template <class ToMemory, class FromMemory, class Space>
void copy_bytes(Space const& space, void* to, void const* from, std::size_t bytes) {
  begin_copy<ToMemory, FromMemory>(space, to, from, bytes);
  if (is_gpu<Space> && bytes > 0) space.fence();
}

}  // namespace undertow
