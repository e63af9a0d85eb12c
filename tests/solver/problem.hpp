// Small surveys in random ground, with every kind of parameter.
#pragma once

#include <cmath>
#include <numeric>
#include <random>

#include "propagators/kernels/lookup.hpp"
#include "propagators/solver/solver.hpp"

namespace undertow::test {

using Values = std::vector<double>;

inline constexpr int kind_count = 5;
inline constexpr char const* kind_names[kind_count] = {"permittivity", "conductivity", "permeability", "Debye",
                                                       "wavelets"};

/// Arrays in the order of Parameters.
template <class Real>
struct Arrays : std::array<std::vector<Real>, kind_count> {
  [[nodiscard]] Parameters<Real const> in() const {
    return {(*this)[0], (*this)[1], (*this)[2], (*this)[3], (*this)[4]};
  }
  [[nodiscard]] Parameters<Real> out() { return {(*this)[0], (*this)[1], (*this)[2], (*this)[3], (*this)[4]}; }
};

inline double dot(Values const& a, Values const& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.); }

inline Values sum(Values a, double factor, Values const& b) {
  for (std::size_t i = 0; i < b.size(); ++i) a[i] += factor * b[i];
  return a;
}

inline Arrays<double> sum(Arrays<double> a, double factor, Arrays<double> const& b) {
  for (int kind = 0; kind < kind_count; ++kind) a[kind] = sum(a[kind], factor, b[kind]);
  return a;
}

template <class Real>
double difference(std::vector<Real> const& values, Values const& reference) {
  Values const error = sum({values.begin(), values.end()}, -1, reference);
  return std::sqrt(dot(error, error) / dot(reference, reference));
}

struct Case {
  /// A plain case has only permittivity and conductivity, and antennas of E.
  Case(Scheme scheme, int order, bool plain = false, int steps = 61, int shots = 3, Cell size = {}) {
    Cell const usual = scheme == Scheme::em3d ? Cell{13, 11, 19} : Cell{23, 1, 19};
    survey.grid = {scheme, order, {{{0, .02, {}, {}}, {0, .025, {}, {}}, {0, .03, {}, {}}}}};
    for (int axis = 0; axis < 3; ++axis) survey.grid.axes[axis].cells = size[axis] > 0 ? size[axis] : usual[axis];
    survey.time_step = .9 * stability_limit(survey.grid, 2);
    survey.steps = steps;
    add_absorbing_layers(survey.grid, survey.time_step, layer, 4);
    if (!plain) survey.relaxation_times = {3 * survey.time_step, 20 * survey.time_step};
    for (int shot = 0; shot < shots; ++shot) {
      for (int n = 0; n < 2; ++n) survey.sources.push_back(antenna(shot, plain));
      for (int n = 0; n < 3 + shot % 3; ++n) survey.receivers.push_back(antenna(shot, plain));
    }
    std::size_t const cells = survey.grid.cells();
    model[0] = uniform(cells, 3, 6);
    model[1] = uniform(cells, .01, .03);
    model[2] = uniform(plain ? 0 : cells, 1, 2);
    model[3] = uniform(cells * survey.relaxation_times.size(), .5, 2);
    for (std::size_t source = 0; source < survey.sources.size(); ++source) {
      for (int n = 0; n < steps; ++n) {
        double const t = (n - 24. - static_cast<double>(source % 4)) / 6;
        model[4].push_back(1e-4 * t * std::exp(-t * t));
      }
    }
  }

  Values uniform(std::size_t count, double low, double high) {
    Values values(count);
    for (double& value : values) value = std::uniform_real_distribution(low, high)(random);
    return values;
  }

  /// A change of one kind of parameter in every cell, the layers included.
  Arrays<double> direction(int kind) {
    constexpr double sizes[kind_count] = {1, .01, .3, .3, 1e-5};
    Arrays<double> change;
    change[kind] = uniform(model[kind].size(), -sizes[kind], sizes[kind]);
    return change;
  }

  Arrays<double> direction() {
    Arrays<double> change;
    for (int kind = 0; kind < kind_count; ++kind) change[kind] = direction(kind)[kind];
    return change;
  }

  [[nodiscard]] std::size_t samples() const { return survey.receivers.size() * survey.steps; }

  static constexpr int layer = 3;
  std::mt19937 random{7};
  Survey survey;
  Arrays<double> model;

  /// It mixes all components, with weights that make E and H count alike.
  Antenna antenna(int shot, bool plain) {
    Antenna made{shot, {}};
    Box const range = interior(survey.grid);
    for (Field const field : fields_of(survey.grid.scheme)) {
      if (plain && !is_electric(field)) continue;
      Cell cell{};
      for (int axis = 0; axis < 3; ++axis) {
        cell[axis] = std::uniform_int_distribution(range.low[axis], range.high[axis] - 1)(random);
      }
      made.couplings.push_back({field, cell, uniform(1, .5, 1)[0] * (is_electric(field) ? 1 : 200)});
    }
    return made;
  }
};

/// Half the sum of the squared differences from the data, for a solver. Its weights take the place of the traces.
template <class Real>
struct LeastSquares {
  LeastSquares(Values observed, int steps_per_trace)
      : data(std::move(observed)), traces(data.size()), tangents(data.size()), steps(steps_per_trace) {}

  Misfit<Real> misfit() {
    value = 0;
    auto const weigh = [this](ReceiverRange range) {
      for (std::size_t i = range.first * steps; i < range.end * steps; ++i) {
        traces[i] -= data[i];
        value += traces[i] * traces[i] / 2;
      }
    };
    return {traces, tangents, weigh, traces, tangents};
  }

  Values data;
  std::vector<Real> traces, tangents;
  int steps;
  double value = 0;
};

}  // namespace undertow::test
