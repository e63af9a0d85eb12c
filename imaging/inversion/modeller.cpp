#include "imaging/inversion/modeller.hpp"

#include <fmt/format.h>

#include <tuple>
#include <utility>

namespace undertow::imaging {
namespace {

using namespace scene;

Antenna antenna_at(Setting const& setting, int shot, Component component, Site const& site, char const* kind,
                   int number) {
  Lattice const& lattice = setting.lattice;
  Antenna antenna{shot, {}};
  bool clear = true;
  for (Tap const& tap : taps(lattice, component, site)) {
    antenna.couplings.push_back({lattice.field(tap.component), lattice.engine_cell(tap.node), tap.weight});
    clear &= is_clear(setting.grid, antenna.couplings.back());
  }
  if (clear && !antenna.couplings.empty()) return antenna;
  fail(fmt::format("{}: the {} of trace {}, at ({:g}) m, is outside the domain or reaches into its PML{}",
                   setting.plan.origin, kind, number + 1, fmt::join(site.position, ", "),
                   site.interpolated ? "; one between grid points reaches 4 cells" : ""));
}

/// The traces of this rank's gathers.
Share own_traces(std::vector<Trace> const& traces, Ranks const& ranks) {
  std::vector<std::size_t> starts;
  for (std::size_t n = 0; n < traces.size(); ++n) {
    if (n == 0 || traces[n].gather != traces[n - 1].gather) starts.push_back(n);
  }
  Share const gathers = ranks.share(starts.size());
  starts.push_back(traces.size());
  return {starts[gathers.first], starts[gathers.end]};
}

Survey survey_of(Setting const& setting, Observations const& observations, Share const& own) {
  Survey survey{setting.grid, setting.lattice.time_step, setting.steps(), {}, {}, setting.relaxation_times};
  std::vector<Source> const& sources = setting.model.scene.sources;
  int shot = -1, gather = -1;
  for (Trace const& trace : std::span(observations.traces).subspan(own.first, own.size())) {
    if (std::exchange(gather, trace.gather) != trace.gather) {
      ++shot;
      for (std::size_t n = 0; n < sources.size(); ++n) {
        survey.sources.push_back(
            antenna_at(setting, shot, sources[n].component(), observations.gathers[gather][n], "source", trace.number));
      }
    }
    survey.receivers.push_back(antenna_at(setting, shot, trace.component, trace.receiver, "receiver", trace.number));
  }
  return survey;
}

template <class To, class From>
std::vector<To> converted(std::vector<From> const& values) {
  return {values.begin(), values.end()};
}

template <class Real>
class ModellerIn final : public Modeller {
 public:
  ModellerIn(Setting const& setting, Observations const& observations, Device device, SolverOptions const& options)
      : ranks_(setting.ranks),
        own_(own_traces(observations.traces, ranks_)),
        all_traces_(observations.traces.size()),
        steps_(setting.steps()),
        permeability_(converted<Real>(setting.permeability)),
        debye_strength_(converted<Real>(setting.debye_strength)),
        traces_(own_.size() * steps_),
        result_{std::vector<Real>(setting.cells()), std::vector<Real>(setting.cells())} {
    if (own_.size() > 0) solver_.emplace(device, survey_of(setting, observations, own_), options);
  }

  void set_wavelets(std::vector<double> const& wavelets) override {
    wavelets_.clear();
    while (solver_ && wavelets_.size() < solver_->survey().sources.size() * steps_) {
      wavelets_.insert(wavelets_.end(), wavelets.begin(), wavelets.end());
    }
  }

  std::vector<double> traces(Earth const& earth) override {
    if (solver_) solver_->forward(model(earth), traces_);
    std::vector<double> all(all_traces_ * steps_);
    std::ranges::copy(traces_, all.begin() + own_.first * steps_);
    ranks_.sum(all);
    return all;
  }

  Earth gradient(Earth const& earth, DataMisfit& misfit, std::vector<double>* illumination) override {
    std::vector<Real> lit(illumination != nullptr ? earth.permittivity.size() : 0);
    auto const weigh = [&](ReceiverRange range) { misfit.weigh(own_.first + range.first, part(traces_, range)); };
    if (solver_) {
      solver_->gradient(model(earth), {.traces = traces_, .weigh = weigh, .weights = traces_}, {result_[0], result_[1]},
                        lit);
    }
    misfit.join(ranks_, own_);
    if (illumination != nullptr) *illumination = summed(lit);
    return {summed(result_[0]), summed(result_[1])};
  }

  Earth gauss_newton_product(Earth const& earth, Earth const& direction, DataMisfit& misfit) override {
    tangents_.resize(traces_.size());
    std::array const along{converted<Real>(direction.permittivity), converted<Real>(direction.conductivity)};
    auto const weigh = [&](ReceiverRange range) {
      misfit.weigh_tangents<Real>(own_.first + range.first, part(traces_, range), part(tangents_, range));
    };
    if (solver_) {
      solver_->gauss_newton_product(model(earth), {along[0], along[1]}, {traces_, tangents_, weigh, {}, tangents_},
                                    {result_[0], result_[1]});
    }
    return {summed(result_[0]), summed(result_[1])};
  }

  [[nodiscard]] SolverPlan plan() const override { return solver_ ? solver_->plan() : SolverPlan(); }

 private:
  [[nodiscard]] std::vector<double> summed(std::vector<Real> const& own) const {
    std::vector<double> all = converted<double>(own);
    ranks_.sum(all);
    return all;
  }

  Parameters<Real const> model(Earth const& earth) {
    earth_ = {converted<Real>(earth.permittivity), converted<Real>(earth.conductivity)};
    return {earth_[0], earth_[1], permeability_, debye_strength_, wavelets_};
  }

  std::span<Real> part(std::vector<Real>& all, ReceiverRange range) const {
    return std::span(all).subspan(range.first * steps_, (range.end - range.first) * steps_);
  }

  Ranks const& ranks_;
  Share own_;
  std::optional<Solver<Real>> solver_;  ///< none on a rank without gathers
  std::size_t all_traces_, steps_;
  std::vector<Real> permeability_, debye_strength_, wavelets_, traces_, tangents_;
  std::array<std::vector<Real>, 2> earth_, result_;
};

}  // namespace

void check_survey(Setting const& setting, Observations const& observations) {
  require(!setting.grid.has_second_filters(), setting.plan.origin, ": an inversion needs a PML of first order");
  std::ignore = survey_of(setting, observations, {0, observations.traces.size()});
}

std::unique_ptr<Modeller> make_modeller(Setting const& setting, Observations const& observations, Device device,
                                        SolverOptions const& options) {
  if (setting.model.scene.precision == Precision::float32) {
    return std::make_unique<ModellerIn<float>>(setting, observations, device, options);
  }
  return std::make_unique<ModellerIn<double>>(setting, observations, device, options);
}

}  // namespace undertow::imaging
