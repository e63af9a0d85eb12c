#include "propagators/solver/coupling_table.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "core/error.hpp"

namespace undertow {
namespace {

void check(Grid const& grid, Coupling const& coupling, std::string const& kind, std::size_t number) {
  auto const& [field, cell, weight] = coupling;
  require(has_field(grid.scheme, field), kind, ' ', number, " couples to ", is_electric(field) ? 'E' : 'H',
          " along axis ", axis_of(field), ", which the scheme ", name(grid.scheme), " does not have");
  require(std::isfinite(weight), kind, ' ', number, " has a weight of ", weight);
  require(is_clear(grid, coupling), kind, ' ', number, " reaches the cell (", cell[0], ", ", cell[1], ", ", cell[2],
          "), which is outside the grid or in an absorbing layer");
}

struct Entry {
  Point point;
  int antenna, place;
  double weight;

  [[nodiscard]] auto key() const { return std::tie(point.shot, point.cell, point.field); }
};

}  // namespace

CouplingTable::CouplingTable(Survey const& survey, Slab const& slab, std::vector<Antenna> const& antennas,
                             std::string const& kind) {
  std::vector<Entry> entries;
  for (int n = 0; n < std::ssize(antennas); ++n) {
    require(antennas[n].shot >= (n == 0 ? 0 : antennas[n - 1].shot), kind, ' ', n, " is of shot ", antennas[n].shot,
            "; shots count from 0, and ", kind, "s must come in their order");
    for (Coupling const& coupling : antennas[n].couplings) {
      check(survey.grid, coupling, kind, n);
      is_magnetic |= !is_electric(coupling.field);
      auto const [k, y, x] = coupling.cell;
      if (!slab.held.contains(k)) continue;
      Point const point{antennas[n].shot, coupling.field, {k - slab.held.first, y, x}};
      entries.push_back({point, n, int(entries.size()), coupling.weight});
      by_antenna.weights.push_back(slab.own.contains(k) ? coupling.weight : 0);
    }
    by_antenna.starts.push_back(static_cast<int>(entries.size()));
  }

  std::ranges::stable_sort(entries, {}, &Entry::key);
  by_antenna.columns.resize(entries.size());
  for (std::size_t i = 0; i < entries.size(); ++i) {
    by_antenna.columns[entries[i].place] = static_cast<int>(points.size());
    by_point.columns.push_back(entries[i].antenna);
    by_point.weights.push_back(entries[i].weight);
    if (i + 1 < entries.size() && entries[i + 1].key() == entries[i].key()) continue;
    points.push_back(entries[i].point);
    by_point.starts.push_back(static_cast<int>(i + 1));
  }
  for (int shot = 0; shot <= survey.shots(); ++shot) {
    first_antenna.push_back(std::ranges::lower_bound(antennas, shot, {}, &Antenna::shot) - antennas.begin());
    first_point.push_back(std::ranges::lower_bound(points, shot, {}, &Point::shot) - points.begin());
  }
}

int CouplingTable::widest(std::vector<int> const& firsts, int shots) {
  int most = 0;
  for (std::size_t i = shots; i < firsts.size(); ++i) most = std::max(most, firsts[i] - firsts[i - shots]);
  return most;
}

}  // namespace undertow
