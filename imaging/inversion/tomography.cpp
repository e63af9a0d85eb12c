#include "imaging/inversion/tomography.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/constants.hpp"
#include "core/error.hpp"
#include "imaging/inversion/eikonal.hpp"
#include "imaging/inversion/unknowns.hpp"
#include "imaging/signal.hpp"
#include "propagators/solver/survey.hpp"

namespace undertow::imaging {
namespace {

struct Gather {
  Traveltimes::Position source{};
  std::vector<Traveltimes::Position> receivers;
  std::vector<double> picks, residuals;
};

/// Residuals are counted in tenths of a period. Larger ones count less and less, since they are mostly wrong picks.
class TraveltimeObjective final : public Objective {
 public:
  TraveltimeObjective(Setting const& setting, Unknowns const& unknowns, Observations const& observations)
      : setting_(setting), unknowns_(unknowns) {
    auto const turned = [&](scene::Vector const& v) {
      scene::Lattice const& lattice = setting.lattice;
      return Traveltimes::Position{v[lattice.model_axis(0)], v[lattice.model_axis(1)], v[lattice.model_axis(2)]};
    };
    int last = -1;
    for (Trace const& trace : observations.traces) {
      if (!trace.traveltime) continue;
      if (std::exchange(last, trace.gather) != trace.gather) {
        gathers_.emplace_back().source = turned(observations.gathers[trace.gather][0].position);
      }
      gathers_.back().receivers.push_back(turned(trace.receiver.position));
      gathers_.back().picks.push_back(*trace.traveltime);
      ++picks;
    }
  }

  double evaluate(std::span<double const> x, std::span<double> gradient) override {
    std::vector<double> slowness = unknowns_.earth(x).permittivity;
    for (double& value : slowness) value = std::sqrt(value) / light_speed;
    double const unit = 0.1 / setting_.pulse.frequency, share = 1 / static_cast<double>(picks);
    Earth sum{std::vector<double>(slowness.size()), {}};
    std::vector<std::vector<double>> parts(std::min<std::size_t>(host_threads(), gathers_.size()));
    for (std::size_t first = 0; first < gathers_.size(); first += parts.size()) {
      std::size_t const count = std::min(parts.size(), gathers_.size() - first);
      for_each_on_host("undertow::inversion::traveltimes", count, [&](std::size_t n) {
        Gather& gather = gathers_[first + n];
        Traveltimes const times(setting_.grid, slowness, gather.source, gather.receivers);
        std::vector<double> weights;
        gather.residuals.clear();
        for (std::size_t r = 0; r < gather.picks.size(); ++r) {
          double const residual = gather.residuals.emplace_back(times.at(gather.receivers[r]) - gather.picks[r]) / unit;
          weights.push_back(share * residual / (unit * std::hypot(1, residual)));
        }
        parts[n].assign(slowness.size(), 0);
        times.add_gradient(gather.receivers, weights, parts[n]);
      });
      for (std::size_t n = 0; n < count; ++n) {
        std::ranges::transform(sum.permittivity, parts[n], sum.permittivity.begin(), std::plus());
      }
    }
    for (std::size_t i = 0; i < slowness.size(); ++i)
      sum.permittivity[i] /= 2 * light_speed * light_speed * slowness[i];
    unknowns_.pull_back(sum, gradient);
    double value = unknowns_.penalise(x, x, gradient);
    for (float const error : errors()) value += share * (std::hypot(1, error / unit) - 1);
    return value;
  }

  void precondition(std::span<double> vector) override {
    unknowns_.precondition(vector, unknowns_.wavelength() / 2, {});
  }

  /// Of the last evaluation.
  [[nodiscard]] std::vector<float> errors() const {
    std::vector<float> all;
    for (Gather const& gather : gathers_) {
      for (double const residual : gather.residuals) all.push_back(static_cast<float>(std::abs(residual)));
    }
    return all;
  }

  std::size_t picks = 0;

 private:
  Setting const& setting_;
  Unknowns const& unknowns_;
  std::vector<Gather> gathers_;
};

void extend_into_layers(std::vector<double>& permittivity, Setting const& setting) {
  scene::Lattice const& lattice = setting.lattice;
  auto const inside = interior(setting.grid);
  lattice.domain().for_each([&](Cell const& cell) {
    Cell nearest = lattice.engine_cell(cell);
    for (int axis = 0; axis < 3; ++axis)
      nearest[axis] = std::clamp(nearest[axis], inside.low[axis], inside.high[axis] - 1);
    std::size_t const from = lattice.offset(lattice.model_cell(nearest)), to = lattice.offset(cell);
    if (setting.free[from] && !setting.held[to]) permittivity[to] = permittivity[from];
  });
}

}  // namespace

Tomogram fit_traveltimes(Setting const& setting, Observations const& observations, std::function<void()> const& poll) {
  constexpr int iterations = 40;
  require(setting.model.scene.sources.size() == 1, setting.plan.origin, ": traveltimes need a job with one source");
  scene::Unknown smooth, fixed;
  smooth.smoothness = 0.5;
  fixed.free = false;
  Unknowns const unknowns(setting, setting.start, smooth, fixed);
  TraveltimeObjective objective(setting, unknowns, observations);
  require(objective.picks > 0, setting.plan.origin, ": no trace has a first arrival that stands clear of its noise");

  auto const median_error = [&] {
    std::vector<float> errors = objective.errors();
    return median(errors);
  };
  Search search = begin_search(objective, std::vector<double>(unknowns.size()));
  Tomogram tomogram{{}, objective.picks, median_error()};
  for (int n = 0; n < iterations && lbfgs_step(objective, unknowns.bounds(), search); ++n) poll();
  objective.evaluate(search.x, search.gradient);
  tomogram.error_after = median_error();
  tomogram.earth = unknowns.earth(search.x);
  extend_into_layers(tomogram.earth.permittivity, setting);
  return tomogram;
}

}  // namespace undertow::imaging
