// A 2D TM medium that three numbers for each cell describe. On a CPU it steps faster than a table of materials.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "core/runtime.hpp"
#include "propagators/material.hpp"

namespace undertow {

/// The decay and the gain of E, and the gain of H, each as [axis 0][axis 2].
using PlainMedium = std::array<std::vector<double>, 3>;

/// Nothing if there are several media, poles, any magnetic contrast or loss, or so many cells that its memory
/// would count.
inline std::optional<PlainMedium> plain_medium(Grid const& grid, MaterialMap const& map) {
  constexpr std::int64_t most_cells = 1 << 22;
  if (grid.scheme != Scheme::tm || grid.has_second_filters() || map.media != 1 || grid.cells() > most_cells)
    return std::nullopt;
  std::size_t const row = grid.axes[2].cells, cells = grid.cells();
  std::array const fields{Field::e1, Field::h0, Field::h2};
  std::array<std::vector<std::uint32_t>, 3> ids;
  ids.fill(std::vector<std::uint32_t>(cells));
  for_each_on_host("undertow::read_materials", grid.axes[0].cells, [&](std::size_t i) {
    for (int f = 0; f < 3; ++f) map.row(0, fields[f], static_cast<int>(i), 0, {&ids[f][i * row], row});
  });

  double const magnetic_gain = map.material(Field::h0, ids[1][0]).gain;
  for (int f = 1; f < 3; ++f) {
    Material const material = map.material(fields[f], ids[f][0]);
    bool const is_uniform = std::ranges::count(ids[f], ids[f][0]) == std::ssize(ids[f]);
    if (!is_uniform || material.decay != 1 || material.gain != magnetic_gain) return std::nullopt;
  }
  PlainMedium medium{std::vector<double>(cells), std::vector<double>(cells), std::vector(cells, magnetic_gain)};
  for (std::size_t i = 0; i < cells; ++i) {
    std::size_t const twin = i > 0 && ids[0][i] == ids[0][i - 1]        ? i - 1
                             : i >= row && ids[0][i] == ids[0][i - row] ? i - row
                                                                        : i;
    Material const material =
        twin == i ? map.material(Field::e1, ids[0][i]) : Material{medium[0][twin], medium[1][twin], {}};
    if (!material.poles.empty()) return std::nullopt;
    medium[0][i] = material.decay;
    medium[1][i] = material.gain;
  }
  return medium;
}

}  // namespace undertow
