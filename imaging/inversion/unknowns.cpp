#include "imaging/inversion/unknowns.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/constants.hpp"
#include "core/runtime.hpp"
#include "core/slab.hpp"

namespace undertow::imaging {
namespace {

void sweep_up(std::span<double> v, std::size_t step, double decay) {
  for (std::size_t i = step; i < v.size(); ++i) v[i] += decay * v[i - step];
}

void sweep_down(std::span<double> v, std::size_t step, double decay) {
  for (std::size_t i = v.size() - step; i-- > 0;) v[i] += decay * v[i + step];
}

/// Up and down several rows together, since in one row each cell must wait for the one before.
void sweep_rows(std::span<double> v, std::size_t row, double decay) {
  for (std::size_t x = 1; x < row; ++x) {
    for (std::size_t i = x; i < v.size(); i += row) v[i] += decay * v[i - 1];
  }
  for (std::size_t x = row - 1; x-- > 0;) {
    for (std::size_t i = x; i < v.size(); i += row) v[i] += decay * v[i + 1];
  }
}

}  // namespace

Unknowns::Unknowns(Setting const& setting, Earth start, scene::Unknown const& permittivity,
                   scene::Unknown const& conductivity)
    : setting_(setting), start_(std::move(start)), wavelength_(setting.velocity(start_) / setting.pulse.frequency) {
  double const usual = setting.mean(start_.permittivity);
  double const as_much = 2 * std::numbers::pi * setting.pulse.frequency * vacuum_permittivity * usual;
  if (permittivity.free)
    properties_.push_back({&Earth::permittivity, permittivity, setting.permittivity_bounds, usual});
  if (conductivity.free)
    properties_.push_back({&Earth::conductivity, conductivity, setting.conductivity_bounds, as_much});
  for (Property const& property : properties_) {
    for (std::size_t i = 0; i < setting.cells(); ++i) {
      double const value = (start_.*property.member)[i];
      bounds_.lower.push_back(setting.free[i] ? (property.bounds[0] - value) / property.unit : 0);
      bounds_.upper.push_back(setting.free[i] ? (property.bounds[1] - value) / property.unit : 0);
    }
  }
}

Earth Unknowns::change(Values direction) const {
  Earth changes;
  for (Property const& property : properties_) {
    std::vector<double>& values = changes.*property.member;
    values.resize(setting_.cells());
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = setting_.free[i] ? property.unit * direction[i] : 0;
    direction = direction.subspan(values.size());
  }
  return changes;
}

Earth Unknowns::earth(Values x) const {
  Earth earth = start_;
  for (Property const& property : properties_) {
    std::vector<double>& values = earth.*property.member;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (setting_.free[i])
        values[i] = std::clamp(values[i] + property.unit * x[i], property.bounds[0], property.bounds[1]);
    }
    x = x.subspan(values.size());
  }
  return earth;
}

void Unknowns::pull_back(Earth const& gradient, std::span<double> result) const {
  for (Property const& property : properties_) {
    std::vector<double> const& values = gradient.*property.member;
    for (std::size_t i = 0; i < values.size(); ++i) result[i] = setting_.free[i] ? property.unit * values[i] : 0;
    result = result.subspan(values.size());
  }
}

std::size_t Unknowns::stride(int axis) const {
  auto const& axes = setting_.grid.axes;
  return axis == 2 ? 1 : std::size_t{1} * axes[2].cells * (axis == 1 ? 1 : axes[1].cells);
}

double Unknowns::penalise(Values x, Values direction, std::span<double> sum) const {
  double value = 0;
  for (std::size_t p = 0; p < properties_.size(); ++p) {
    scene::Unknown const& plan = properties_[p].plan;
    if (plan.smoothness == 0 && plan.total_variation == 0) continue;
    auto const part = [&](auto all) { return all.subspan(p * setting_.cells(), setting_.cells()); };
    value += penalise(plan, part(x), part(direction), part(sum));
  }
  return value;
}

double Unknowns::penalise(scene::Unknown const& plan, Values own_x, Values own_direction, std::span<double> sum) const {
  constexpr double rounding = 0.01;  // of the total variation's corner
  std::vector<char> const own_free(setting_.free.begin(), setting_.free.end());
  std::vector<char> const free = with_neighbours<char>(slabs(), own_free, stride(0));
  std::vector<double> const x = with_neighbours(slabs(), own_x, stride(0));
  std::vector<double> const direction = with_neighbours(slabs(), own_direction, stride(0));
  std::size_t const first = slabs().is_first() ? 0 : stride(0), end = first + sum.size();
  double const share = 1 / slabs().total(static_cast<double>(std::ranges::count(own_free, 1)));
  double value = 0;
  for (std::size_t i = 0; i < end; ++i) {
    if (free[i] == 0) continue;
    // Slopes are per wavelength, and between free cells alone.
    std::array<double, 3> factors{};
    double square = 0;
    for (int axis = 0; axis < 3; ++axis) {
      Axis const& along = setting_.grid.axes[axis];
      std::size_t const next = i + stride(axis);
      bool const is_last = axis == 0 ? next >= free.size() : next / stride(axis) % along.cells == 0;
      if (is_last || free[next] == 0) continue;
      factors[axis] = std::pow(wavelength_ / along.spacing, 2);
      square += factors[axis] * std::pow(x[next] - x[i], 2);
    }
    double const length = std::sqrt(square + rounding * rounding);
    if (i >= first) value += share * (plan.smoothness * square + plan.total_variation * (length - rounding));
    for (int axis = 0; axis < 3; ++axis) {
      if (factors[axis] == 0) continue;
      std::size_t const next = i + stride(axis);
      double const flow = share * (2 * plan.smoothness + plan.total_variation / length) * factors[axis] *
                          (direction[next] - direction[i]);
      if (next >= first && next < end) sum[next - first] += flow;
      if (i >= first) sum[i - first] -= flow;
    }
  }
  return slabs().total(value);
}

double Unknowns::surprise(double weight, Values x, Values direction, std::span<double> sum) const {
  constexpr double usual_change = 0.3;
  for (Axis const& along : setting_.grid.axes) weight *= along.cells > 1 ? 4 * along.spacing / wavelength_ : 1;
  double value = 0;
  for (std::size_t p = 0, i = 0; p < properties_.size(); ++p) {
    double const each = weight / std::pow(usual_change * properties_[p].plan.scale, 2);
    for (std::size_t cell = 0; cell < setting_.cells(); ++cell, ++i) {
      value += each * x[i] * x[i];
      sum[i] += 2 * each * direction[i];
    }
  }
  return slabs().total(value);
}

/// Along axis 0. Each slab takes up the sweep from the last plane of the one before.
void Unknowns::smooth_across_slabs(std::span<double> v, double decay) const {
  std::size_t const plane = stride(0), last = v.size() - plane;
  for (int const from : {0, 1}) {
    std::span<double> const entry = v.subspan(from * last, plane), exit = v.subspan((1 - from) * last, plane);
    std::vector<double> carried(plane);
    std::array<Parcels, 2> receipt, dispatch;
    receipt[from].in = std::as_writable_bytes(std::span(carried));
    dispatch[1 - from].out = std::as_bytes(exit);
    slabs().trade(receipt);
    for (std::size_t i = 0; i < plane; ++i) entry[i] += decay * carried[i];
    (from == 0 ? sweep_up : sweep_down)(v, plane, decay);
    slabs().trade(dispatch);
  }
}

/// A decaying exponential up and down each axis, which is symmetric and positive definite.
void Unknowns::smooth(std::span<double> values, double reach) const {
  for (int axis = 0; axis < 3; ++axis) {
    Axis const& along = setting_.grid.axes[axis];
    if (along.cells == 1) continue;
    double const decay = std::exp(-along.spacing / reach);
    std::size_t const run = axis == 0 ? setting_.cells() : stride(axis) * along.cells;
    if (axis == 0) {
      for (std::size_t first = 0; first < values.size(); first += run)
        smooth_across_slabs(values.subspan(first, run), decay);
      continue;
    }
    std::size_t const share = axis == 2 ? 8 * run : run;
    for_each_on_host("undertow::inversion::smooth", (values.size() + share - 1) / share, [&](std::size_t n) {
      std::span<double> const part = values.subspan(n * share, std::min(share, values.size() - n * share));
      if (axis == 2) return sweep_rows(part, run, decay);
      sweep_up(part, stride(axis), decay);
      sweep_down(part, stride(axis), decay);
    });
  }
}

void Unknowns::precondition(std::span<double> vector, double reach, Values factors) const {
  auto const weigh = [&] {
    for (std::size_t p = 0, i = 0; p < properties_.size(); ++p) {
      for (std::size_t cell = 0; cell < setting_.cells(); ++cell, ++i) {
        vector[i] *= properties_[p].plan.scale * (factors.empty() ? 1 : factors[cell]);
      }
    }
  };
  weigh();
  if (reach > 0) smooth(vector, reach);
  weigh();
}

}  // namespace undertow::imaging
