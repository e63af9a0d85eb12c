#include "imaging/inversion/eikonal.hpp"

#include <algorithm>
#include <cmath>
#include <queue>
#include <set>

namespace undertow::imaging {

Traveltimes::Traveltimes(Grid const& grid, std::span<double const> slowness, Position const& source,
                         std::span<Position const> receivers)
    : grid_(grid), source_(source), times_(grid.cells(), HUGE_VAL), origins_(grid.cells()), passed_(grid.cells()) {
  std::set<std::size_t> awaited;
  for (Position const& receiver : receivers) awaited.insert(index_of(cell_of(receiver)));
  std::priority_queue<std::pair<double, std::size_t>, std::vector<std::pair<double, std::size_t>>, std::greater<>>
      front;

  // Differences cannot follow the front where it is tightly curved, so near the source rays are straight.
  double const near = 5 * std::max(grid.axes[0].spacing, grid.axes[2].spacing);
  auto const reach = [&](Cell const& cell) {
    std::size_t const i = index_of(cell);
    Origin origin{distance(cell)};
    double const time =
        origin.by_slowness < near ? origin.by_slowness * slowness[i] : arrival(cell, slowness[i], origin);
    if (time >= times_[i]) return;
    times_[i] = time;
    origins_[i] = origin;
    front.emplace(time, i);
  };
  for (reach(cell_of(source)); !front.empty() && !awaited.empty();) {
    std::size_t const i = front.top().second;
    front.pop();
    if (passed_[i]) continue;
    passed_[i] = true;
    order_.push_back(i);
    awaited.erase(i);
    for (int n = 0; n < 6; ++n) {
      Cell next = cell_at(i);
      next[n / 2] += n % 2 == 0 ? -1 : 1;
      if (next[n / 2] >= 0 && next[n / 2] < grid.axes[n / 2].cells && !is_passed(next)) reach(next);
    }
  }
}

/// Solves the sum over axes of ((time - neighbour's) / spacing)^2 = slowness^2, on the neighbours that are earlier.
double Traveltimes::arrival(Cell const& cell, double slowness, Origin& origin) const {
  std::array<double, 3> earlier{HUGE_VAL, HUGE_VAL, HUGE_VAL};
  for (int n = 0; n < 6; ++n) {
    int const axis = n / 2, side = n % 2 == 0 ? -1 : 1;
    Cell next = cell;
    next[axis] += side;
    if (next[axis] < 0 || next[axis] == grid_.axes[axis].cells || !is_passed(next)) continue;
    if (times_[index_of(next)] < earlier[axis]) earlier[axis] = times_[index_of(next)], origin.side[axis] = side;
  }
  std::array axes{0, 1, 2};
  std::ranges::sort(axes, {}, [&](int axis) { return earlier[axis]; });
  double const base = earlier[axes[0]];
  double time = HUGE_VAL, weights = 0, moments = 0, squares = -slowness * slowness;
  for (int const axis : axes) {
    if (earlier[axis] >= time) break;
    double const weight = 1 / (grid_.axes[axis].spacing * grid_.axes[axis].spacing), lead = earlier[axis] - base;
    weights += weight, moments += weight * lead, squares += weight * lead * lead;
    time = base + (moments + std::sqrt(moments * moments - weights * squares)) / weights;
  }
  double const slope = weights * (time - base) - moments;
  origin.by_slowness = slowness / slope;
  for (int axis = 0; axis < 3; ++axis) {
    double const spacing = grid_.axes[axis].spacing;
    origin.by_neighbour[axis] = std::max(time - earlier[axis], 0.) / (spacing * spacing * slope);
  }
  return time;
}

double Traveltimes::at(Position const& receiver) const { return times_[index_of(cell_of(receiver))] * share(receiver); }

void Traveltimes::add_gradient(std::span<Position const> receivers, std::span<double const> weights,
                               std::span<double> gradient) const {
  std::vector<double> by_time(times_.size());
  for (std::size_t n = 0; n < receivers.size(); ++n)
    by_time[index_of(cell_of(receivers[n]))] += weights[n] * share(receivers[n]);
  for (auto i = order_.rbegin(); i != order_.rend(); ++i) {
    if (by_time[*i] == 0) continue;
    Origin const& origin = origins_[*i];
    gradient[*i] += by_time[*i] * origin.by_slowness;
    for (int axis = 0; axis < 3; ++axis) {
      Cell next = cell_at(*i);
      next[axis] += origin.side[axis];
      by_time[index_of(next)] += by_time[*i] * origin.by_neighbour[axis];
    }
  }
}

double Traveltimes::share(Position const& receiver) const {
  double const of_cell = distance(cell_of(receiver));
  return of_cell > 0 ? distance(receiver) / of_cell : 0;
}

Cell Traveltimes::cell_of(Position const& position) const {
  Cell cell{};
  for (int axis = 0; axis < 3; ++axis) {
    cell[axis] =
        static_cast<int>(std::clamp(position[axis] / grid_.axes[axis].spacing, 0., grid_.axes[axis].cells - 1.));
  }
  return cell;
}

Cell Traveltimes::cell_at(std::size_t index) const {
  std::size_t const row = index / grid_.axes[2].cells;
  return {int(row / grid_.axes[1].cells), int(row % grid_.axes[1].cells), int(index % grid_.axes[2].cells)};
}

std::size_t Traveltimes::index_of(Cell const& cell) const {
  return (std::size_t{1} * cell[0] * grid_.axes[1].cells + cell[1]) * grid_.axes[2].cells + cell[2];
}

bool Traveltimes::is_passed(Cell const& cell) const { return passed_[index_of(cell)]; }

double Traveltimes::distance(Position const& position) const {
  double square = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (grid_.axes[axis].cells > 1) square += (position[axis] - source_[axis]) * (position[axis] - source_[axis]);
  }
  return std::sqrt(square);
}

double Traveltimes::distance(Cell const& cell) const {
  Position centre{};
  for (int axis = 0; axis < 3; ++axis) centre[axis] = (cell[axis] + .5) * grid_.axes[axis].spacing;
  return distance(centre);
}

}  // namespace undertow::imaging
