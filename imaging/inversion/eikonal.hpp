// First-arrival times by fast marching (Sethian, 1996), and their exact derivatives by the slowness of each cell.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/grid.hpp"

namespace undertow::imaging {

/// Times are at the centres of cells. Positions are in metres along the grid's axes.
class Traveltimes {
 public:
  using Position = std::array<double, 3>;

  /// It marches until the front has passed all receivers.
  Traveltimes(Grid const& grid, std::span<double const> slowness, Position const& source,
              std::span<Position const> receivers);

  [[nodiscard]] double at(Position const& receiver) const;

  /// Adds the gradient of the sum of weights times the receivers' times.
  void add_gradient(std::span<Position const> receivers, std::span<double const> weights,
                    std::span<double> gradient) const;

 private:
  /// How the time of a cell follows from its own slowness and from the earlier neighbour along each axis.
  struct Origin {
    double by_slowness = 0;
    std::array<int, 3> side{};
    std::array<double, 3> by_neighbour{};
  };

  [[nodiscard]] Cell cell_of(Position const& position) const;
  [[nodiscard]] Cell cell_at(std::size_t index) const;
  [[nodiscard]] std::size_t index_of(Cell const& cell) const;
  [[nodiscard]] bool is_passed(Cell const& cell) const;
  [[nodiscard]] double distance(Position const& position) const;
  [[nodiscard]] double distance(Cell const& cell) const;

  /// A receiver takes the time of its cell, in the ratio of their distances.
  [[nodiscard]] double share(Position const& receiver) const;
  [[nodiscard]] double arrival(Cell const& cell, double slowness, Origin& origin) const;

  Grid const& grid_;
  Position source_;
  std::vector<double> times_;
  std::vector<Origin> origins_;
  std::vector<bool> passed_;
  std::vector<std::size_t> order_;
};

}  // namespace undertow::imaging
