// Brings a caller's arrays within reach of a device, and results back. A slab's caller has only its own planes.
#pragma once

#include "core/copy.hpp"
#include "core/slab.hpp"
#include "propagators/solver/array_ref.hpp"

namespace undertow {

template <class Space, class Real>
class Staging {
 public:
  Staging(Executor<Space> executor, Slab const& slab) : executor_(std::move(executor)), slab_(slab) {}

  template <class T>
  [[nodiscard]] static bool copies(ArrayRef<T> const& array) {
    return !array.empty() && array.device() != device_of<Space>;
  }

  /// Null for an empty array.
  [[nodiscard]] Real const* read(std::string const& label, ArrayRef<Real const> const& array) const {
    if (!copies(array)) return array.empty() ? nullptr : array.data();
    Real* const copy = executor_.template take<Real>(label, array.size());
    executor_.upload(copy, array.data(), array.size());
    return copy;
  }

  /// Where to write what deliver() then hands over.
  [[nodiscard]] Real* room(std::string const& label, ArrayRef<Real> const& array) const {
    if (!copies(array)) return array.empty() ? nullptr : array.data();
    return executor_.template take<Real>(label, array.size());
  }

  void deliver(Real const* written, ArrayRef<Real> const& array) const {
    if (!copies(array)) return;
    copy_bytes<Kokkos::HostSpace, typename Space::memory_space>(executor_.space, array.data(), written,
                                                                array.size() * sizeof(Real));
  }

  /// As read(), room() and deliver(), for [layer][cell].
  [[nodiscard]] Real const* read_cells(std::string const& label, ArrayRef<Real const> const& array) const {
    if (slab_.is_whole() || array.empty()) return read(label, array);
    Real* const copy = take_cells(label, array.size());
    for (std::size_t layer = 0; layer < array.size() / own_cells(); ++layer) {
      Real const* const own = array.data() + layer * own_cells();
      std::vector<Real> held = array.device() == Device::cpu ? std::vector<Real>(own, own + own_cells())
                                                             : executor_.download(own, own_cells());
      held = with_neighbours<Real>(*slab_.ranks, held, slab_.halo * slab_.plane_cells());
      executor_.upload(copy + layer * held.size(), held.data(), held.size());
    }
    return copy;
  }

  [[nodiscard]] Real* room_for_cells(std::string const& label, ArrayRef<Real> const& array) const {
    return slab_.is_whole() || array.empty() ? room(label, array) : take_cells(label, array.size());
  }

  void deliver_cells(Real const* written, ArrayRef<Real> const& array) const {
    if (slab_.is_whole()) return deliver(written, array);
    for (std::size_t layer = 0; layer < array.size() / own_cells(); ++layer) {
      Real const* const own =
          written + (layer * slab_.held.size() + slab_.own.first - slab_.held.first) * slab_.plane_cells();
      ArrayRef<Real> const part = array.slice(layer * own_cells(), own_cells());
      copies(part) ? deliver(own, part) : copy_on(executor_, part.data(), own, part.size());
    }
  }

  /// As deliver(), for signals to which each slab has added the share of its own planes.
  void deliver_sum(Real* written, ArrayRef<Real> const& array) const {
    if (!slab_.is_whole()) {
      std::vector<Real> sums = executor_.download(written, array.size());
      slab_.ranks->sum(std::span<Real>(sums));
      executor_.upload(written, sums.data(), sums.size());
    }
    deliver(written, array);
  }

 private:
  [[nodiscard]] std::size_t own_cells() const { return slab_.own.size() * slab_.plane_cells(); }
  [[nodiscard]] Real* take_cells(std::string const& label, std::size_t given) const {
    return executor_.template take<Real>(label, given / own_cells() * slab_.grid.cells());
  }

  Executor<Space> executor_;
  Slab const& slab_;
};

}  // namespace undertow
