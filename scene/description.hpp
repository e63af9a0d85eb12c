// The small types that a scene is described with. All values are in SI units, and axes are the model's x, y and z.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "core/grid.hpp"

namespace undertow::scene {

using Vector = std::array<double, 3>;

/// Remembers where an object was written, such as "model.in:12: #box", for messages about it.
struct Located {
  std::string origin;
};

enum class Direction { x, y, z };

/// What a receiver can record: E, H, or the current through the loop of H around an edge.
enum class Component { ex, ey, ez, hx, hy, hz, ix, iy, iz };

constexpr int axis_of(Direction direction) { return static_cast<int>(direction); }
constexpr int axis_of(Component component) { return static_cast<int>(component) % 3; }
constexpr Component electric(int axis) { return static_cast<Component>(axis); }
constexpr Component magnetic(int axis) { return static_cast<Component>(3 + axis); }
constexpr Component current(int axis) { return static_cast<Component>(6 + axis); }
constexpr bool is_electric(Component component) { return component < Component::hx; }
constexpr bool is_current(Component component) { return component >= Component::ix; }
constexpr char axis_letter(int axis) { return static_cast<char>('x' + axis); }

/// The two other axes, in rising order.
constexpr std::array<int, 2> across(int axis) { return {axis == 0 ? 1 : 0, axis == 2 ? 1 : 2}; }

/// Each enumeration that files spell out has an overload of spellings(), in the order of its values.
template <class... Words>
constexpr auto words(Words... spelled) {
  return std::array<std::string_view, sizeof...(Words)>{spelled...};
}

constexpr auto spellings(Direction) { return words("x", "y", "z"); }
constexpr auto spellings(Component) { return words("Ex", "Ey", "Ez", "Hx", "Hy", "Hz", "Ix", "Iy", "Iz"); }
constexpr auto spellings(Precision) { return words(name(Precision::float32), name(Precision::float64)); }

template <class Enum>
constexpr std::string_view spell(Enum value) {
  return spellings(value)[static_cast<std::size_t>(value)];
}

}  // namespace undertow::scene
