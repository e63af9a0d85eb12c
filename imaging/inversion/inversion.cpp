#include "imaging/inversion/inversion.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "imaging/inversion/illumination.hpp"
#include "imaging/inversion/slab_state.hpp"
#include "imaging/inversion/tomography.hpp"
#include "imaging/inversion/waveform_objective.hpp"
#include "imaging/inversion/wavelet.hpp"
#include "scene/check.hpp"
#include "scene/job.hpp"
#include "scene/resume.hpp"

namespace undertow::imaging {
namespace {

using namespace scene;

bool is_fitted(Trace const& trace) { return !trace.held_out; }

double correlation(std::span<double const> a, std::span<double const> b) {
  auto const inner = [](auto x, auto y) { return std::transform_reduce(x.begin(), x.end(), y.begin(), 0.); };
  double const norms = std::sqrt(inner(a, a)) * std::sqrt(inner(b, b));
  return norms > 0 ? inner(a, b) / norms : 0;
}

/// Of one rank; 0 leaves it to the solver, which knows nothing of other ranks on its device.
std::size_t memory_budget(Setting const& setting, Device device) {
  if (setting.plan.memory) return static_cast<std::size_t>(std::ceil(*setting.plan.memory * (1 << 30)));
  int const sharers = ranks_on_device(setting.ranks, device);
  return sharers > 1 ? available_memory(device) / 4 * 3 / sharers : 0;
}

/// The budget changes no result, and is what one lowers after a kill for want of memory.
std::string fingerprint_of(Scene scene, std::filesystem::path const& state_file) {
  if (scene.inversion) scene.inversion->memory.reset();
  return fingerprint(job_text(scene, state_file.parent_path()), scene);
}

class Inverter {
 public:
  Inverter(Model const& model, InversionOptions const& options, Ranks const& ranks)
      : setting_(model, ranks),
        plan_(setting_.plan),
        options_(options),
        file_(options.state_file, fingerprint_of(model.scene, options.state_file), setting_),
        budget_(memory_budget(setting_, options.device)),
        all_(observe(setting_, options.device)) {}

  InversionResult run() {
    describe_data();
    check_survey(setting_, all_);
    begin();
    if (plan_.data && plan_.data->to_2d) correct_to_2d(all_, setting_, setting_.velocity(state_.start));
    fitted_ = all_.only(is_fitted);
    Unknowns const unknowns(setting_, state_.start, plan_.permittivity, plan_.conductivity);
    state_.search.x.resize(unknowns.size());
    for (int stage = state_.stages.empty() ? 0 : state_.stages.back(); stage < std::ssize(plan_.stages); ++stage) {
      run_stage(stage, unknowns);
    }
    InversionResult result = conclude(unknowns);
    file_.wait();
    return result;
  }

 private:
  template <class... Parts>
  void say(fmt::format_string<Parts...> text, Parts&&... parts) const {
    if (options_.say) options_.say(fmt::format(text, std::forward<Parts>(parts)...));
  }
  void poll() const {
    if (options_.progress) options_.progress(done_);
  }

  [[nodiscard]] bool estimates_wavelet() const { return plan_.estimate_wavelet.value_or(all_.from_instrument); }

  void describe_data() const {
    if (options_.warn) std::ranges::for_each(all_.warnings, options_.warn);
    auto const held_out = std::ranges::count_if(all_.traces, &Trace::held_out);
    say("Data        {} of {} traces in {} gathers{}", all_.traces.size(), all_.total, all_.gathers.size(),
        held_out > 0 ? fmt::format(", with {} of them held out", held_out) : "");
    if (all_.time_zero) say("Time zero   {:.2f} ns", *all_.time_zero * 1e9);
  }

  void begin() {
    if (std::optional<InversionState> saved = file_.load()) {
      state_ = std::move(*saved);
      return say("Resumed     after {} iterations", state_.misfits.size() - state_.stages.back() - 1);
    }
    state_.start = setting_.start;
    state_.wavelets = setting_.pulse.wavelets;
    if (!plan_.traveltime_start) return;
    Tomogram tomogram = fit_traveltimes(setting_, all_.only(is_fitted), [&] { poll(); });
    state_.start = std::move(tomogram.earth);
    say("Traveltimes {} picks; their median error went from {:.2f} to {:.2f} ns", tomogram.picks,
        tomogram.error_before * 1e9, tomogram.error_after * 1e9);
  }

  [[nodiscard]] Comparison comparison(Stage const& stage) const {
    Comparison result{stage.misfit.value_or(plan_.misfit), stage.band, plan_.mute, plan_.balance};
    // Noise above the pulse's band would alias into a sampled gradient.
    if (plan_.sampling == GradientSampling::nyquist && !result.band)
      result.band = {0, .7 * setting_.pulse.highest_frequency};
    return result;
  }

  [[nodiscard]] DataMisfit misfit_of(Observations const& observations, Stage const& stage) const {
    return {observations, comparison(stage), setting_.pulse, setting_.lattice.time_step};
  }

  /// A forward wave reaches the pulse's highest frequency, and a backward one an octave above the band.
  [[nodiscard]] int sampling(Stage const& stage) const {
    if (plan_.sampling == GradientSampling::exact) return 1;
    double const both = setting_.pulse.highest_frequency + 2 * comparison(stage).band.value()[1];
    return std::min(nyquist_sampling(setting_.lattice.time_step, both / 2), setting_.steps());
  }

  [[nodiscard]] std::unique_ptr<Modeller> modeller_of(Observations const& observations, int sampling) const {
    return make_modeller(setting_, observations, options_.device,
                         {budget_, sampling, false, [this](double) { poll(); }, {&setting_.slabs}});
  }

  void note_iteration(int stage) {
    state_.misfits.push_back(state_.search.value);
    state_.stages.push_back(stage);
    require(std::isfinite(state_.search.value), plan_.origin, ": the misfit is not a finite number; the traces or the ",
            "wavelet are too large for ", name(setting_.model.scene.precision), " precision");
    file_.save(state_);
  }

  /// Replaces the wavelets, here and in the modeller, if an estimate fits better. Returns the traces of the better.
  std::vector<double> improve_wavelets(std::vector<double>& wavelets, Modeller& modeller,
                                       Observations const& observations, Earth const& earth, Stage const& stage) const {
    Comparison unmuted = comparison(stage);
    unmuted.mute = {};
    DataMisfit misfit(observations, unmuted, setting_.pulse, setting_.lattice.time_step);
    std::vector<double> traces = modeller.traces(earth), conditioned = traces, estimate = wavelets;
    double const before = misfit.measure(conditioned);
    estimate_wavelets(estimate, conditioned, misfit, setting_);
    modeller.set_wavelets(estimate);
    std::vector<double> tried = modeller.traces(earth);
    conditioned = tried;
    if (misfit.measure(conditioned) < before) {
      wavelets = std::move(estimate);
      return tried;
    }
    modeller.set_wavelets(wavelets);
    return traces;
  }

  void begin_stage(int stage, Unknowns const& unknowns, Modeller& modeller, WaveformObjective& objective) {
    // The linear optimiser stays with the start, and each of its stages begins anew.
    if (plan_.optimiser == Optimiser::linear) std::ranges::fill(state_.search.x, 0);
    if (estimates_wavelet()) {
      improve_wavelets(state_.wavelets, modeller, fitted_, unknowns.earth(state_.search.x), plan_.stages[stage]);
    }
    std::vector<double> illumination;
    if (plan_.illumination) objective.illumination = &illumination;
    state_.search = begin_search(objective, std::move(state_.search.x));
    objective.illumination = nullptr;
    if (plan_.illumination) {
      state_.factors = illumination_factors(setting_, fitted_, std::move(illumination), unknowns.wavelength());
    }
    note_iteration(stage);
    if (stage > 0) return;
    SolverPlan const plan = modeller.plan();
    say("Gradients   {} shots at once in {}; fields are {}", plan.shots_in_flight,
        spell_bytes(static_cast<double>(plan.bytes)),
        plan.segments > 1 ? fmt::format("recomputed in {} segments", plan.segments) : "stored");
  }

  bool iterate(WaveformObjective& objective, Bounds const& bounds) {
    if (plan_.optimiser == Optimiser::linear) return linear_step(objective, bounds, state_.search);
    auto const step = plan_.optimiser == Optimiser::lbfgs ? lbfgs_step : gauss_newton_step;
    return objective.damped(state_.search, [&] { return step(objective, bounds, state_.search, {}); });
  }

  void run_stage(int number, Unknowns const& unknowns) {
    Stage const& stage = plan_.stages[number];
    DataMisfit misfit = misfit_of(fitted_, stage);
    std::unique_ptr<Modeller> const modeller = modeller_of(fitted_, sampling(stage));
    modeller->set_wavelets(state_.wavelets);
    double const frequency = std::min(setting_.pulse.frequency, stage.band ? (*stage.band)[1] : HUGE_VAL);
    WaveformObjective objective(unknowns, *modeller, misfit,
                                stage.smoothing.value_or(setting_.velocity(state_.start) / frequency / 30),
                                plan_.damping);
    if (state_.stages.empty() || state_.stages.back() != number) {
      begin_stage(number, unknowns, *modeller, objective);
    }
    objective.factors = state_.factors;

    auto const planned = [&](std::size_t stages) {
      return std::transform_reduce(plan_.stages.begin(), plan_.stages.begin() + stages, 0., std::plus(),
                                   [](Stage const& each) { return each.iterations + 1; });
    };
    auto const first = std::ranges::find(state_.stages, number) - state_.stages.begin();
    auto const iterations = [&] { return std::ssize(state_.stages) - 1 - first; };
    while (iterations() < stage.iterations && state_.search.value > stage.enough &&
           iterate(objective, unknowns.bounds())) {
      note_iteration(number);
      done_ = (planned(number) + static_cast<double>(iterations())) / planned(plan_.stages.size());
      poll();
    }
    say("Stage {:<5} {}{}: misfit {:.4g} to {:.4g} in {} iterations", number + 1, spell(comparison(stage).kind),
        stage.band ? fmt::format(", {:g} to {:g} MHz", (*stage.band)[0] / 1e6, (*stage.band)[1] / 1e6) : "",
        state_.misfits[first], state_.misfits.back(), iterations());
  }

  /// The start, too, gets the wavelets that suit it best.
  [[nodiscard]] InversionResult conclude(Unknowns const& unknowns) {
    InversionResult result{
        state_.start, unknowns.earth(state_.search.x), {}, state_.misfits, state_.stages, {}, {}, {}};
    if (plan_.optimiser == Optimiser::linear) result.image = unknowns.change(state_.search.x).permittivity;
    Stage const& stage = plan_.stages.back();
    DataMisfit misfit = misfit_of(all_, stage);
    std::unique_ptr<Modeller> const modeller = modeller_of(all_, 1);
    auto const fit = [&](Earth const& earth, bool estimate) {
      Fit made{state_.wavelets, {}, std::vector<double>(all_.traces.size())};
      modeller->set_wavelets(made.wavelets);
      std::vector<double> traces =
          estimate ? improve_wavelets(made.wavelets, *modeller, all_, earth, stage) : modeller->traces(earth);
      made.misfit = misfit.measure(traces);
      made.traces.assign(traces.begin(), traces.end());
      for_each_on_host("undertow::inversion::correlate", all_.traces.size(), [&](std::size_t n) {
        made.correlations[n] = correlation(misfit.observed().subspan(n * all_.steps, all_.steps),
                                           std::span(traces).subspan(n * all_.steps, all_.steps));
      });
      return made;
    };
    result.before = fit(result.start, estimates_wavelet());
    result.after = fit(result.earth, false);
    result.observations = std::move(all_);
    std::ranges::copy(misfit.observed(), result.observations.values.begin());
    return result;
  }

  Setting setting_;
  InversionPlan const& plan_;
  InversionOptions const& options_;
  SlabState file_;
  std::size_t budget_;
  Observations all_, fitted_;
  InversionState state_;
  double done_ = 0;
};

}  // namespace

std::optional<double> InversionResult::mean_correlation(Fit const& fit, bool held_out) const {
  double sum = 0, count = 0;
  for (std::size_t n = 0; n < observations.traces.size(); ++n) {
    if (observations.traces[n].held_out == held_out) sum += fit.correlations[n], ++count;
  }
  return count > 0 ? std::optional(sum / count) : std::nullopt;
}

InversionResult invert(Model const& model, InversionOptions const& options, Ranks const& ranks) {
  require(ranks.from_first(host_threads()) == host_threads(),
          "the ranks have different numbers of threads, so their searches would round differently; give --threads");
  return Inverter(model, options, ranks).run();
}

}  // namespace undertow::imaging
