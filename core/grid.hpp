// The Yee grid. Axis 0 is the slowest in memory and axis 2 the fastest; a 2D grid has one cell along axis 1.
//
// Field components are numbered by axis, and (0, 1, 2) is right-handed. In cell (i, j, k), E_a lies half a cell
// further along axis a, and H_a half a cell further along the other two. Outside the grid all fields are zero.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace undertow {

enum class Field { e0, e1, e2, h0, h1, h2 };

/// Which components exist. TM has e1, h0 and h2; TE has e0, e2 and h1.
enum class Scheme { tm, te, em3d };

enum class Precision { float32, float64 };

template <class Real>
inline constexpr Precision precision_of = sizeof(Real) == 4 ? Precision::float32 : Precision::float64;

constexpr std::string_view name(Scheme scheme) {
  return scheme == Scheme::tm ? "tm" : scheme == Scheme::te ? "te" : "3d";
}
constexpr std::string_view name(Precision precision) { return precision == Precision::float32 ? "float" : "double"; }

constexpr bool is_electric(Field field) { return field < Field::h0; }
constexpr int axis_of(Field field) { return static_cast<int>(field) % 3; }

constexpr bool has_field(Scheme scheme, Field field) {
  bool const in_tm = is_electric(field) == (axis_of(field) == 1);
  return scheme == Scheme::em3d || in_tm == (scheme == Scheme::tm);
}

/// The CPML filter of one plane. A derivative g across the plane updates a memory, m <- b m + a g, and is then
/// replaced by inverse_kappa g + m. The default leaves g as it is.
struct Absorber {
  double a = 0, b = 0, inverse_kappa = 1;
};

/// The filters of the first and of the last planes of an axis, each in rising order of the index.
struct Layers {
  std::vector<Absorber> low, high;
};

struct Axis {
  int cells = 1;
  double spacing = 1;
  Layers electric;  ///< for the derivatives that update E, which lie at whole positions i
  Layers magnetic;  ///< for those that update H, at i + 1/2

  /// A layer of second order filters each derivative once more. No list is longer than the first.
  Layers second_electric{}, second_magnetic{};
};

struct Grid {
  Scheme scheme = Scheme::em3d;
  int order = 2;  ///< of accuracy in space: 2, 4, 6 or 8
  std::array<Axis, 3> axes;

  [[nodiscard]] bool has_second_filters() const {
    for (Axis const& axis : axes) {
      for (Layers const* layers : {&axis.second_electric, &axis.second_magnetic}) {
        if (!layers->low.empty() || !layers->high.empty()) return true;
      }
    }
    return false;
  }

  [[nodiscard]] std::int64_t cells() const { return std::int64_t{axes[0].cells} * axes[1].cells * axes[2].cells; }
};

using Cell = std::array<int, 3>;

/// Cells [low, high) along each axis.
struct Box {
  Cell low{}, high{};
};

constexpr Box intersection(Box one, Box const& other) {
  for (int axis = 0; axis < 3; ++axis) {
    one.low[axis] = one.low[axis] > other.low[axis] ? one.low[axis] : other.low[axis];
    one.high[axis] = one.high[axis] < other.high[axis] ? one.high[axis] : other.high[axis];
  }
  return one;
}

constexpr bool is_empty(Box const& box) {
  return box.low[0] >= box.high[0] || box.low[1] >= box.high[1] || box.low[2] >= box.high[2];
}

constexpr bool overlap(Box const& one, Box const& other) { return !is_empty(intersection(one, other)); }

/// One component of one cell in one shot: where a source adds, or a receiver reads.
struct Point {
  int shot = 0;
  Field field = Field::e1;
  Cell cell{};
};

inline constexpr int widest_radius = 4;

constexpr bool is_order(int order) { return order >= 2 && order <= 2 * widest_radius && order % 2 == 0; }

/// Weight j (from 1) of the staggered difference of order 2 * radius.
constexpr double difference_weight(int radius, int j) {
  constexpr double weights[widest_radius][widest_radius] = {
      {1}, {9. / 8, -1. / 24}, {75. / 64, -25. / 384, 3. / 640}, {1225. / 1024, -245. / 3072, 49. / 5120, -5. / 7168}};
  return weights[radius - 1][j - 1];
}

}  // namespace undertow
