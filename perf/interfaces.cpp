// The columns of C++, C and libtide_C.so in interfaces.py, which says what the survey is.
#include <algorithm>
#include <cmath>
#include <ctime>
#include <filesystem>
#include <iostream>
#include <map>
#include <memory>
#include <numeric>

#include "core/constants.hpp"
#include "perf/benchmarks.hpp"
#include "propagators/c_api/tide_c.h"
#include "propagators/solver/solver.hpp"
#include "propagators/solver_c/solver_c.h"
#include "storage/formats/npy.hpp"

namespace undertow::perf {
namespace {

using Values = std::vector<float>;
constexpr int layer = 10;

struct Work {
  explicit Work(std::filesystem::path const& folder) {
    auto const read = [&](char const* name) {
      std::vector<double> const values = read_npy(folder / name).values;
      return Values(values.begin(), values.end());
    };
    std::vector<double> const sizes = read_npy(folder / "sizes.npy").values;
    rows = static_cast<int>(sizes.at(0));
    columns = static_cast<int>(sizes.at(1));
    shots = static_cast<int>(sizes.at(2));
    permittivity = read("permittivity.npy");
    conductivity = read("conductivity.npy");
    wavelets = read("wavelets.npy");
    survey.steps = static_cast<int>(sizes.at(3));
    survey.time_step = sizes.at(5);
    survey.grid.scheme = Scheme::tm;
    for (Axis& axis : survey.grid.axes) axis.spacing = sizes.at(4);
    survey.grid.axes[0].cells = rows;
    survey.grid.axes[2].cells = columns;
    add_absorbing_layers(survey.grid, survey.time_step, layer, 4);
    auto const place = [&](char const* name, bool is_shared, std::vector<Antenna>& antennas) {
      Values const cells = read(name);
      for (int shot = 0; shot < shots; ++shot) {
        for (int n = is_shared ? 0 : shot; n < (is_shared ? std::ssize(cells) / 2 : shot + 1); ++n) {
          antennas.push_back({shot, {{Field::e1, {int(cells[2L * n]), 0, int(cells[2L * n + 1])}}}});
        }
      }
    };
    place("sources.npy", false, survey.sources);
    place("receivers.npy", true, survey.receivers);
    traces.resize(survey.receivers.size() * survey.steps);
  }

  int rows, columns, shots;
  Survey survey;
  Values permittivity, conductivity, wavelets, traces;
};

class ThroughC {
 public:
  explicit ThroughC(Work& work)
      : model_{described(work.permittivity), described(work.conductivity), {}, {}, described(work.wavelets)},
        misfit_{described(work.traces), {}, described(work.traces), {}, nullptr, nullptr} {
    std::vector const sources = described(work.survey.sources), receivers = described(work.survey.receivers);
    double const spacing = work.survey.grid.axes[0].spacing;
    undertow_survey survey{};
    survey.grid = {UNDERTOW_TM, 2, {work.rows, 1, work.columns}, {spacing, spacing, spacing}, layer, 4, 0};
    survey.time_step = work.survey.time_step;
    survey.steps = work.survey.steps;
    survey.source_count = static_cast<int>(sources.size());
    survey.receiver_count = static_cast<int>(receivers.size());
    survey.sources = sources.data();
    survey.receivers = receivers.data();
    undertow_options options{};
    options.no_gradient_in_layers = 1;
    undertow_solver* solver = nullptr;
    check(undertow_solver_create(&survey, &options, &solver));
    solver_.reset(solver);
    // As a real misfit would, it has the solver call back.
    misfit_.weigh = [](void*, std::int64_t, std::int64_t) { return 0; };
  }

  void forward() const { check(undertow_solver_forward(solver_.get(), &model_, misfit_.traces)); }

  void gradient(Values& by_permittivity, Values& by_conductivity) const {
    undertow_parameters const wanted{described(by_permittivity), described(by_conductivity), {}, {}, {}};
    check(undertow_solver_gradient(solver_.get(), &model_, &misfit_, &wanted, nullptr));
  }

 private:
  static void check(int status) { require(status == UNDERTOW_OK, undertow_message()); }
  static undertow_array described(Values const& values) { return undertow_floats(values.data(), std::ssize(values)); }

  static std::vector<undertow_antenna> described(std::vector<Antenna> const& antennas) {
    std::vector<undertow_antenna> all;
    for (Antenna const& antenna : antennas) {
      Cell const& cell = antenna.couplings[0].cell;
      all.push_back({antenna.shot, UNDERTOW_E1, {}, UNDERTOW_IN_CELL, {cell[0], cell[1], cell[2]}});
    }
    return all;
  }

  undertow_parameters model_;
  undertow_misfit misfit_;
  std::unique_ptr<undertow_solver, decltype(&undertow_solver_destroy)> solver_{nullptr, undertow_solver_destroy};
};

/// What a caller of libtide_C.so has: the coefficients of the update, and all arrays of one shot. Its grid also holds
/// a halo and the far walls.
class ThroughTide {
 public:
  explicit ThroughTide(Work& work)
      : work_(work),
        survey_(work.survey),
        row_(work.columns + 2),
        cells_(row_ * (work.rows + 2)),
        receivers_(std::ssize(survey_.receivers) / work.shots),
        ca_(cells_, 1),
        cb_(cells_),
        cq_(cells_, static_cast<float>(survey_.time_step / vacuum_permeability)),
        state_(7 * cells_),
        gradients_(4 * cells_),
        scratch_(4 * cells_),
        history_(std::make_unique_for_overwrite<float[]>(2 * cells_ * survey_.steps)) {
    for (std::int64_t i = work.columns; i < survey_.grid.cells(); ++i) {
      if (i % work.columns == 0) continue;
      std::int64_t const node = offset({int(i / work.columns), 0, int(i % work.columns)});
      auto const mean = [&](Values const& v) {
        return (v[i] + v[i - 1] + v[i - work.columns] + v[i - work.columns - 1]) / 4;
      };
      double const storage = vacuum_permittivity / survey_.time_step * mean(work.permittivity);
      double const loss = mean(work.conductivity) / 2;
      ca_[node] = static_cast<float>((storage - loss) / (storage + loss));
      cb_[node] = static_cast<float>(1 / (storage + loss));
    }
    for (int n = 0; n < 4; ++n) {
      Axis const& axis = survey_.grid.axes[n < 2 ? 0 : 2];
      Layers const& layers = n % 2 == 0 ? axis.electric : axis.magnetic;
      std::vector<Absorber> filters(axis.cells + 2);
      std::ranges::copy(layers.low, filters.begin() + 1);
      std::ranges::copy_backward(layers.high, filters.end() - 1);
      for (Absorber const& filter : filters) {
        a_[n].push_back(static_cast<float>(filter.a));
        b_[n].push_back(static_cast<float>(filter.b));
        kappa_[n].push_back(static_cast<float>(1 / filter.inverse_kappa));
      }
    }
  }

  void run(bool with_gradient) {
    for (int shot = 0; shot < work_.shots; ++shot) run(shot, with_gradient);
    require(undertow_last_error() == nullptr, "a call of libtide_C.so failed");
  }

 private:
  [[nodiscard]] std::int64_t offset(Cell const& cell) const { return (cell[0] + 1) * row_ + cell[2] + 1; }

  void run(int shot, bool with_gradient) {
    std::int64_t const steps = survey_.steps, source = offset(survey_.sources[shot].couplings[0].cell),
                       bytes = cells_ * 4;
    double const spacing = survey_.grid.axes[0].spacing;
    std::vector<std::int64_t> receivers;
    for (std::int64_t n = 0; n < receivers_; ++n) receivers.push_back(offset(survey_.receivers[n].couplings[0].cell));
    Values drive(&work_.wavelets[shot * steps], &work_.wavelets[shot * steps] + steps);
    for (float& value : drive) value *= static_cast<float>(-cb_[source] / std::pow(spacing, 3));
    float* const traces = &work_.traces[shot * receivers_ * steps];
    auto const part = [&](Values& all, std::int64_t n) { return &all[n * cells_]; };
    auto const per_metre = static_cast<float>(1 / spacing), dt = static_cast<float>(survey_.time_step);

    // clang-format off
#define STATE part(state_, 0), part(state_, 1), part(state_, 2), part(state_, 3), part(state_, 4), part(state_, 5), part(state_, 6)
#define STORES &history_[0], nullptr, nullptr, &history_[steps * cells_], nullptr, nullptr
#define GRID a_[0].data(), b_[0].data(), a_[1].data(), b_[1].data(), a_[2].data(), b_[2].data(), a_[3].data(), b_[3].data(), \
    kappa_[0].data(), kappa_[1].data(), kappa_[2].data(), kappa_[3].data(), &source, receivers.data(), \
    per_metre, per_metre, dt, steps, 1, work_.rows + 2, row_, 1, receivers_, 1
#define END(start) false, false, false, start, layer + 1, layer + 1, work_.rows + 2 - layer, row_ - layer, 1, 0, nullptr
    std::ranges::fill(state_, 0);
    if (!with_gradient) {
      return maxwell_tm_2_float_forward_cpu(ca_.data(), cb_.data(), cq_.data(), drive.data(), STATE,
          nullptr, nullptr, nullptr, nullptr, nullptr, traces, 0, GRID, false, END(0));
    }
    maxwell_tm_2_float_forward_with_storage_cpu(ca_.data(), cb_.data(), cq_.data(), drive.data(), STATE, traces, STORES,
        GRID, 0, 0, bytes, true, true, END(0), nullptr);
    std::ranges::fill(state_, 0);
    maxwell_tm_2_float_backward_cpu(ca_.data(), cb_.data(), cq_.data(), traces, STATE, scratch_.data(), STORES,
        nullptr, part(gradients_, 0), part(gradients_, 1), part(gradients_, 2), part(gradients_, 3),
        GRID, 0, 0, bytes, true, true, END(steps), nullptr);
    // clang-format on
  }

  Work& work_;
  Survey const& survey_;
  std::int64_t row_, cells_, receivers_;
  Values ca_, cb_, cq_, state_, gradients_, scratch_;
  std::unique_ptr<float[]> history_;  ///< much of it is never touched
  std::array<Values, 4> a_, b_, kappa_;
};

}  // namespace

void serve_interfaces(std::filesystem::path const& folder) {
  Work work(folder);
  Solver<float> solver(Device::cpu, work.survey, {.gradient_in_layers = false});
  Parameters<float const> const model{work.permittivity, work.conductivity, {}, {}, work.wavelets};
  Misfit<float> const misfit{.traces = work.traces, .weights = work.traces};
  Values by_permittivity = work.permittivity, by_conductivity = work.conductivity;
  ThroughC const through_c(work);
  ThroughTide through_tide(work);
  std::map<std::string, std::function<void()>> const calls{
      {"C++ survey", [&] { solver.forward(model, work.traces); }},
      {"C++ gradient",
       [&] {
         solver.gradient(model, misfit, {by_permittivity, by_conductivity});
       }},
      {"C survey", [&] { through_c.forward(); }},
      {"C gradient", [&] { through_c.gradient(by_permittivity, by_conductivity); }},
      {"libtide_C.so survey", [&] { through_tide.run(false); }},
      {"libtide_C.so gradient", [&] { through_tide.run(true); }}};

  for (std::string name; std::getline(std::cin, name);) {
    require(calls.contains(name), "there is no call '", name, "'");
    std::ranges::fill(work.traces, 0);
    std::clock_t const began = std::clock();
    calls.at(name)();
    double const seconds = static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC;
    double const square = std::transform_reduce(work.traces.begin(), work.traces.end(), 0., std::plus(),
                                                [](double value) { return value * value; });
    std::cout << seconds << ' ' << std::sqrt(square) << std::endl;
  }
}

}  // namespace undertow::perf
