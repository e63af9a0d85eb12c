#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace undertow {

/// Numbers distinct keys from 0, in the order in which they come. It is a flat table, because the nodes of a
/// std::unordered_map cost several times as much for the millions of keys of a rough medium.
template <class Key>
class Numbering {
 public:
  std::uint32_t number_of(Key const& key, std::uint64_t hash) {
    if (2 * keys_.size() >= slots_.size()) grow();
    auto const mixed = static_cast<std::uint32_t>(hash * 0x9e3779b97f4a7c15 >> 32);
    for (std::size_t place = home(mixed);; place = next(place)) {
      Slot& slot = slots_[place];
      if (slot.number == vacant) {
        slot = {mixed, static_cast<std::uint32_t>(keys_.size())};
        keys_.push_back(key);
        return slot.number;
      }
      if (slot.hash == mixed && keys_[slot.number] == key) return slot.number;
    }
  }

  [[nodiscard]] std::vector<Key> const& keys() const { return keys_; }

 private:
  static constexpr std::uint32_t vacant = ~std::uint32_t{0};

  struct Slot {
    std::uint32_t hash = 0, number = vacant;
  };

  [[nodiscard]] std::size_t home(std::uint32_t hash) const { return hash * slots_.size() >> 32; }
  [[nodiscard]] std::size_t next(std::size_t place) const { return (place + 1) & (slots_.size() - 1); }

  void grow() {
    for (Slot const slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (slot.number == vacant) continue;
      std::size_t place = home(slot.hash);
      while (slots_[place].number != vacant) place = next(place);
      slots_[place] = slot;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(64);
  std::vector<Key> keys_;
};

}  // namespace undertow
