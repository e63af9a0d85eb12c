#include "core/slab.hpp"

#include <cmath>

namespace undertow {
namespace {

Layers cut(Layers const& layers, int cells, Planes const& planes) {
  Layers some;
  int const high = cells - static_cast<int>(layers.high.size());
  for (int plane = planes.first; plane < planes.end; ++plane) {
    if (plane < std::ssize(layers.low)) some.low.push_back(layers.low[plane]);
    if (plane >= high) some.high.push_back(layers.high[plane - high]);
  }
  return some;
}

/// Longer blocks step more planes twice, and shorter ones fetch the slab from memory more often.
int steps_in_block(int planes, int lag, bool overlaps) {
  constexpr int longest = 8;
  int const steps = std::min(static_cast<int>(std::sqrt(planes / ((overlaps ? 32. : 2.) * lag))), longest);
  return std::max(steps - steps % 2, planes > 2 * lag ? 2 : 1);
}

}  // namespace

Grid cut(Grid const& grid, Planes const& planes) {
  Grid some = grid;
  Axis& axis = some.axes[0];
  for (Layers* const layers : {&axis.electric, &axis.magnetic, &axis.second_electric, &axis.second_magnetic}) {
    *layers = cut(*layers, axis.cells, planes);
  }
  axis.cells = planes.size();
  // Neighbours must keep the same memories, and a filter that does nothing makes them.
  if (grid.has_second_filters() && !some.has_second_filters()) {
    auto const side = axis.electric.high.empty() ? &Layers::low : &Layers::high;
    if ((axis.electric.*side).empty()) (axis.electric.*side).emplace_back();
    (axis.second_electric.*side).emplace_back();
  }
  return some;
}

Slab::Slab(Grid const& whole, Slabs const& slabs, Device device)
    : ranks(slabs.ranks), all{0, whole.axes[0].cells}, own(all), held(all), grid(whole) {
  require(ranks != nullptr, "the slabs have no ranks");
  if (is_whole()) return;
  Axis const& axis = whole.axes[0];
  int const lag = whole.order - 1, thinnest = axis.cells / ranks->size();
  require(whole.scheme == Scheme::em3d, "only a 3D grid can be cut into slabs");
  require(thinnest > lag, axis.cells, " planes are too few for ", ranks->size(), " slabs: at order ", whole.order,
          ", each needs ", lag + 1);
  overlaps = slabs.overlap.value_or(device == Device::cuda || ranks->spans_machines());
  block_steps = steps_in_block(thinnest, lag, overlaps);
  halo = block_steps * lag + 1;  // a cell's gradient takes the edges of the next plane too

  Share const share = ranks->share(axis.cells);
  own = {static_cast<int>(share.first), static_cast<int>(share.end)};
  held = all.within({own.first - halo, own.end + halo});
  auto const depth = [&](auto side) {
    return static_cast<int>(std::max((axis.electric.*side).size(), (axis.magnetic.*side).size()));
  };
  absorbing = {{{0, depth(&Layers::low)}, {axis.cells - depth(&Layers::high), axis.cells}}};
  grid = cut(whole, held);
}

Planes Slab::received(int side) const { return side == 0 ? Planes{held.first, own.first} : Planes{own.end, held.end}; }

Planes Slab::sent(int side) const {
  return side == 0 ? Planes{own.first, own.first + halo} : Planes{own.end - halo, own.end};
}

Planes Slab::seam(int side) const { return held.within({sent(side).first - halo, sent(side).end + halo}); }

std::size_t Slab::overhead(std::size_t state, int copies) const {
  std::size_t planes = 0;
  for (int side = 0; side < 2; ++side) {
    if (has_neighbour(side)) planes += 2 * halo + (overlaps ? copies * (seam(side).size() + grid.order) : 0);
  }
  return state * planes / held.size();
}

}  // namespace undertow
