#include "propagators/taps.hpp"

#include <algorithm>
#include <utility>

#include "core/error.hpp"

namespace undertow {

template <class Real>
TapTable<Real> sort_taps(Geometry const& geometry, int shots, std::vector<Tie<Real>> const& ties) {
  Layout const layout = geometry.layout();
  Box const box = geometry.box();
  std::vector<std::pair<std::int64_t, int>> order;  // granule and tie, so that repeats add up in the caller's order
  order.reserve(ties.size());
  for (Tie<Real> const& tie : ties) {
    auto const& [shot, field, cell] = tie.point;
    bool inside = shot >= 0 && shot < shots;
    for (int axis = 0; axis < 3; ++axis) inside = inside && cell[axis] >= 0 && cell[axis] < box.high[axis];
    require(inside, "the point (", cell[0], ", ", cell[1], ", ", cell[2], ") of shot ", shot, " is outside the ", shots,
            " shots of ", box.high[0], " x ", box.high[1], " x ", box.high[2], " cells");
    require(has_field(geometry.grid().scheme, field), "the scheme ", name(geometry.grid().scheme), " has no field ",
            is_electric(field) ? 'E' : 'H', " along axis ", axis_of(field));
    order.emplace_back(granule_index(geometry.block(), layout.block(shot, cell[0], cell[1]), cell[2]), order.size());
  }
  std::ranges::sort(order);

  TapTable<Real> table{{Tap<Real>{}}, {}};
  for (std::size_t i = 0; i < order.size(); ++i) {
    auto const [granule, index] = order[i];
    Tie<Real> const& tie = ties[index];
    if (i == 0 || order[i - 1].first != granule) table.granules.push_back({granule, static_cast<int>(i + 1)});
    bool const last = i + 1 == order.size() || order[i + 1].first != granule;
    table.taps.push_back({tie.series, tie.stride, static_cast<std::uint8_t>(tie.point.cell[2] % geometry.block()),
                          static_cast<std::uint8_t>(tie.point.field), tie.role, tie.part != 0, last});
  }
  return table;
}

template <class Real>
std::vector<Endpoints> endpoints_of(Geometry const& geometry, int shots, std::vector<Tie<Real>> const& ties,
                                    bool only_traces) {
  Box const all = geometry.box(), none{all.high, all.low};
  std::vector<Endpoints> endpoints(shots, {none, only_traces ? none : all});
  for (Tie<Real> const& tie : ties) {
    Box& box = tie.role == TapRole::add ? endpoints[tie.point.shot].sources : endpoints[tie.point.shot].receivers;
    for (int axis = 0; axis < 3; ++axis) {
      box.low[axis] = std::min(box.low[axis], tie.point.cell[axis]);
      box.high[axis] = std::max(box.high[axis], tie.point.cell[axis] + 1);
    }
  }
  return endpoints;
}

template std::vector<Endpoints> endpoints_of(Geometry const&, int, std::vector<Tie<float>> const&, bool);
template std::vector<Endpoints> endpoints_of(Geometry const&, int, std::vector<Tie<double>> const&, bool);
template TapTable<float> sort_taps(Geometry const&, int, std::vector<Tie<float>> const&);
template TapTable<double> sort_taps(Geometry const&, int, std::vector<Tie<double>> const&);

}  // namespace undertow
