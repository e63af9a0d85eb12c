// The judge of both schedules: the equations, cell by cell, sharing no code with the kernels.
#pragma once

#include <functional>
#include <vector>

#include "core/grid.hpp"
#include "propagators/material.hpp"

namespace undertow::test {

/// One shot.
class NaiveStepper {
 public:
  NaiveStepper(Grid grid, std::function<Material(Field, std::size_t cell)> const& material);

  /// Updates all components of E, or of H.
  void update(bool electric);

  [[nodiscard]] std::size_t index(Cell const& cell) const;

  std::vector<double> fields[6];
  std::vector<double> memories[6][3];  ///< [target][axis]

 private:
  [[nodiscard]] double stretched_derivative(int target, int operand, int axis, Cell const& cell);

  Grid grid_;
  std::vector<Material> materials_[6];
  std::vector<std::vector<std::complex<double>>> poles_[6];
  std::vector<double> second_memories_[6][3];
};

}  // namespace undertow::test
