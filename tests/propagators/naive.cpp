#include "tests/propagators/naive.hpp"

#include <utility>

namespace undertow::test {

NaiveStepper::NaiveStepper(Grid grid, std::function<Material(Field, std::size_t)> const& material)
    : grid_(std::move(grid)) {
  for (int f = 0; f < 6; ++f) {
    fields[f].resize(grid_.cells());
    for (auto& memory : second_memories_[f]) memory.resize(grid_.cells());
    for (auto& memory : memories[f]) memory.resize(grid_.cells());
    for (std::size_t i = 0; i < fields[f].size() && has_field(grid_.scheme, static_cast<Field>(f)); ++i) {
      materials_[f].push_back(material(static_cast<Field>(f), i));
      poles_[f].emplace_back(materials_[f].back().poles.size());
    }
  }
}

std::size_t NaiveStepper::index(Cell const& cell) const {
  return (static_cast<std::size_t>(cell[0]) * grid_.axes[1].cells + cell[1]) * grid_.axes[2].cells + cell[2];
}

double NaiveStepper::stretched_derivative(int target, int operand, int axis, Cell const& cell) {
  if (axis == 1 && grid_.scheme != Scheme::em3d) return 0;
  Axis const& along = grid_.axes[axis];
  bool const electric = target < 3;
  auto const at = [&](int offset) {
    Cell other = cell;
    other[axis] += offset;
    return other[axis] < 0 || other[axis] >= along.cells ? 0 : fields[operand][index(other)];
  };
  double slope = 0;
  for (int j = 1; j <= grid_.order / 2; ++j) {
    slope +=
        difference_weight(grid_.order / 2, j) * (electric ? at(j - 1) - at(-j) : at(j) - at(1 - j)) / along.spacing;
  }

  auto const pass_through = [&](Layers const& layers, double& memory) {
    int const into_high = cell[axis] - (along.cells - static_cast<int>(layers.high.size()));
    if (into_high < 0 && cell[axis] >= static_cast<int>(layers.low.size())) return;
    Absorber const filter = into_high >= 0 ? layers.high[into_high] : layers.low[cell[axis]];
    memory = filter.b * memory + filter.a * slope;
    slope = filter.inverse_kappa * slope + memory;
  };
  pass_through(electric ? along.electric : along.magnetic, memories[target][axis][index(cell)]);
  pass_through(electric ? along.second_electric : along.second_magnetic, second_memories_[target][axis][index(cell)]);
  return slope;
}

void NaiveStepper::update(bool electric) {
  for (int c = 0; c < 3; ++c) {
    int const target = c + (electric ? 0 : 3);
    int const operands = electric ? 3 : 0;
    for (std::size_t i = 0; i < materials_[target].size(); ++i) {
      int const row = static_cast<int>(i / grid_.axes[2].cells);
      Cell const cell{row / grid_.axes[1].cells, row % grid_.axes[1].cells, static_cast<int>(i % grid_.axes[2].cells)};
      double const curl = stretched_derivative(target, operands + (c + 2) % 3, (c + 1) % 3, cell) -
                          stretched_derivative(target, operands + (c + 1) % 3, (c + 2) % 3, cell);
      Material const& material = materials_[target][i];
      double const old = fields[target][i];
      fields[target][i] = material.decay * old + material.gain * (electric ? curl : -curl);
      for (std::size_t p = 0; p < material.poles.size(); ++p) {
        std::complex<double>& state = poles_[target][i][p];
        fields[target][i] += (material.poles[p].weight * state).real();
        state = material.poles[p].decay * state + material.poles[p].gain * old;
      }
    }
  }
}

}  // namespace undertow::test
