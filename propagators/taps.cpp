#include "propagators/taps.hpp"

#include <algorithm>
#include <numeric>

#include "core/error.hpp"

namespace undertow {

template <class Real>
TapTable<Real> sort_taps(Geometry const& geometry, int shots, std::vector<Tie<Real>> const& ties) {
  Layout const layout = geometry.layout();
  Box const box = geometry.box();
  // Granule and tie in one number, so that repeats add up in the caller's order. Short lists sort faster, so each shot
  // has its own.
  constexpr int tie_bits = 29;
  require(ties.size() < 1U << tie_bits, "there are ", ties.size(), " sources and receivers in one batch");
  std::vector<std::size_t> next(shots + 1);
  for (Tie<Real> const& tie : ties) {
    auto const& [shot, field, cell] = tie.point;
    bool inside = shot >= 0 && shot < shots;
    for (int axis = 0; axis < 3; ++axis) inside = inside && cell[axis] >= 0 && cell[axis] < box.high[axis];
    require(inside, "the point (", cell[0], ", ", cell[1], ", ", cell[2], ") of shot ", shot, " is outside the ", shots,
            " shots of ", box.high[0], " x ", box.high[1], " x ", box.high[2], " cells");
    require(has_field(geometry.grid().scheme, field), "the scheme ", name(geometry.grid().scheme), " has no field ",
            is_electric(field) ? 'E' : 'H', " along axis ", axis_of(field));
    ++next[shot + 1];
  }
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<std::uint64_t> order(ties.size());
  for (std::size_t i = 0; i < ties.size(); ++i) {
    auto const& [shot, field, cell] = ties[i].point;
    std::uint64_t const granule = granule_index(geometry.block(), layout.block(shot, cell[0], cell[1]), cell[2]);
    order[next[shot]++] = granule << tie_bits | i;
  }
  for (int shot = 0; shot < shots; ++shot)
    std::sort(order.data() + (shot > 0 ? next[shot - 1] : 0), order.data() + next[shot]);

  auto const granule_at = [&](std::size_t i) { return static_cast<std::int64_t>(order[i] >> tie_bits); };
  TapTable<Real> table{{Tap<Real>{}}, {}};
  table.taps.reserve(ties.size() + 1);
  table.granules.reserve(ties.size());
  for (std::size_t i = 0; i < order.size(); ++i) {
    std::int64_t const granule = granule_at(i);
    Tie<Real> const& tie = ties[order[i] % (1U << tie_bits)];
    if (i == 0 || granule_at(i - 1) != granule) table.granules.push_back({granule, static_cast<int>(i + 1)});
    bool const last = i + 1 == order.size() || granule_at(i + 1) != granule;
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
