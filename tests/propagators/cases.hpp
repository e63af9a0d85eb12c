// Seeded random problems.
#pragma once

#include <cmath>
#include <random>
#include <sstream>

#include "tests/propagators/backends.hpp"

namespace undertow::test {

class Random {
 public:
  double between(double low, double high) { return std::uniform_real_distribution(low, high)(engine_); }
  int below(int count) { return std::uniform_int_distribution(0, count - 1)(engine_); }

  /// Values that float holds exactly, so that both precisions get the same problem.
  template <class Real>
  Array<Real> array(std::size_t size, double low = -1, double high = 1) {
    Array<Real> values(size);
    for (Real& value : values) value = static_cast<float>(between(low, high));
    return values;
  }

 private:
  std::mt19937 engine_{1};
};

struct Shape {
  std::array<int, 3> cells;
  int layer;  ///< planes of CPML, as far as they fit
  int shots, steps;
  bool per_shot = false;
};

inline Grid random_grid(Scheme scheme, int order, Shape const& shape, Random& random) {
  Grid grid{scheme, order, {}};
  for (int a = 0; a < 3; ++a) {
    if (!has_axis(scheme, a)) continue;
    Axis& axis = grid.axes[a] = {shape.cells[a], 1 + 0.125 * a, {}, {}};
    for (Layers* const layers : {&axis.electric, &axis.magnetic}) {
      for (auto* const side : {&layers->low, &layers->high}) {
        side->resize(std::min(shape.layer == 0 ? 0 : shape.layer + random.below(2), axis.cells / 2));
        for (Absorber& filter : *side)
          filter = {random.between(-0.3, 0), random.between(0.4, 0.7), random.between(0.7, 1)};
      }
    }
  }
  return grid;
}

inline std::string describe(Grid const& grid, Shape const& shape) {
  std::ostringstream text;
  text << name(grid.scheme) << ", order " << grid.order << ", " << grid.axes[0].cells << " x " << grid.axes[1].cells
       << " x " << grid.axes[2].cells << ", " << shape.shots << " shots, " << shape.steps << " steps";
  return text.str();
}

/// `count` in each shot, of which the last two coincide.
inline std::vector<Point> random_points(Grid const& grid, Box const& box, int shots, int count, bool magnetic,
                                        Random& random) {
  std::vector<Field> const fields = fields_of(grid.scheme);
  std::vector<Point> points;
  for (int shot = 0; shot < shots; ++shot) {
    for (int i = 1; i < count; ++i) {
      Point& point = points.emplace_back(
          Point{shot, fields[random.below(magnetic ? fields.size() : electric_count(grid.scheme))], {}});
      for (int a = 0; a < 3; ++a) point.cell[a] = box.low[a] + random.below(box.high[a] - box.low[a]);
    }
    points.push_back(points.back());
  }
  return points;
}

inline Box whole(Grid const& grid) { return {{}, {grid.axes[0].cells, grid.axes[1].cells, grid.axes[2].cells}}; }

template <class A, class B>
double dot(A const& a, B const& b) {
  long double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += static_cast<long double>(a[i]) * b[i];
  return static_cast<double>(sum);
}

/// In the L2 norm, relative to that of the expected values. NaN if they differ in number.
template <class A, class B>
double distance(A const& actual, B const& expected) {
  if (actual.size() != expected.size()) return NAN;
  std::vector<double> difference(expected.size());
  for (std::size_t i = 0; i < expected.size(); ++i) difference[i] = actual[i] - expected[i];
  double const error = dot(difference, difference);
  return error == 0 ? 0 : std::sqrt(error / dot(expected, expected));
}

template <class Real>
inline constexpr double rounding = sizeof(Real) == 4 ? 2e-5 : 1e-13;

/// A run in a random medium, and the arrays that it points to.
template <class Real>
struct Case {
  Grid grid;
  Shape shape;
  Box active;
  Array<Real> decay, gain, magnetic_gain, wavelets;
  std::vector<Point> sources, receivers;

  /// `frozen` leaves out the first plane, as tide-GPR's halo does. Only then can a history hold E alone.
  Case(Scheme scheme, int order, Shape const& size, Random& random, bool frozen = false)
      : grid(random_grid(scheme, order, size, random)), shape(size), active(whole(grid)) {
    active.low[0] = frozen ? 1 : 0;
    std::size_t const cells = grid.cells() * (shape.per_shot ? shape.shots : 1);
    decay = random.array<Real>(cells, 0.95, 1);
    gain = random.array<Real>(cells, 0.2, 0.4);
    magnetic_gain = random.array<Real>(cells, 0.2, 0.4);
    sources = random_points(grid, active, shape.shots, 4, false, random);
    receivers = random_points(grid, active, shape.shots, 40, false, random);
    wavelets = random.array<Real>(shape.steps * sources.size());
  }

  [[nodiscard]] std::size_t state_size() const { return grid.cells() * shape.shots; }
  [[nodiscard]] std::size_t data_size() const { return receivers.size() * shape.steps; }

  [[nodiscard]] Run<Real> run(Pass pass) {
    Run<Real> result;
    result.grid = grid;
    result.pass = pass;
    result.shots = shape.shots;
    result.steps = shape.steps;
    result.model = {{decay.get()}, {gain.get()}, magnetic_gain.get(), shape.per_shot, active};
    result.inputs.points = is_adjoint(pass) ? receivers : sources;
    result.outputs.points = is_adjoint(pass) ? sources : receivers;
    if (!is_adjoint(pass)) result.inputs.series[0] = wavelets.get();
    return result;
  }
};

/// Fields and CPML memories, for runs that start from a state or are continued.
template <class Real>
struct StateArrays {
  Array<Real> fields[6], memories[6][3];

  StateArrays(Case<Real> const& problem, Random& random, double size) {
    for (Field const field : fields_of(problem.grid.scheme)) {
      int const f = static_cast<int>(field);
      fields[f] = random.array<Real>(problem.state_size(), -size, size);
      for (int axis = 0; axis < 3; ++axis) {
        if (has_term(problem.grid.scheme, field, axis))
          memories[f][axis] = random.array<Real>(problem.state_size(), -size, size);
      }
    }
  }

  void attach(Run<Real>& run) {
    for (int f = 0; f < 6; ++f) {
      run.state.fields[0][f] = fields[f].get();
      for (int axis = 0; axis < 3; ++axis) run.state.memories[0][f][axis] = memories[f][axis].get();
    }
  }
};

}  // namespace undertow::test
