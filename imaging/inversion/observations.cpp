#include "imaging/inversion/observations.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>

#include "core/constants.hpp"
#include "core/error.hpp"
#include "imaging/inversion/picking.hpp"
#include "imaging/inversion/recordings.hpp"
#include "imaging/signal.hpp"
#include "imaging/trace_filter.hpp"

namespace undertow::imaging {
namespace {

using namespace scene;

/// Traces whose sources are in the same places are one gather.
void form_gathers(Recordings& recordings, Observations& observations) {
  std::map<std::vector<Vector>, int> gather_at;
  for (std::size_t n = 0; n < recordings.traces.size(); ++n) {
    std::vector<Vector> positions;
    for (Site const& site : recordings.sources[n]) positions.push_back(site.position);
    auto const [entry, is_new] = gather_at.try_emplace(positions, gather_at.size());
    if (is_new) observations.gathers.push_back(recordings.sources[n]);
    Trace& trace = recordings.traces[n];
    Vector const &from = positions[0], &to = trace.receiver.position;
    trace.number = static_cast<int>(n);
    trace.gather = entry->second;
    trace.offset = std::hypot(to[0] - from[0], to[1] - from[1], to[2] - from[2]);
  }
}

/// Marks, picks and drops traces as the plan says. `departure` is when the pulse begins on the radargram's clock.
std::vector<Trace> select_traces(Recordings const& recordings, Setting const& setting, double departure) {
  InversionPlan const& plan = setting.plan;
  Radargram const& radargram = recordings.radargram;
  double const period = 1 / (setting.pulse.frequency * radargram.dt);
  std::vector<Trace> traces = recordings.traces;
  for_each_on_host("undertow::inversion::pick", traces.size(), [&](std::size_t n) {
    Trace& trace = traces[n];
    double const traveltime = first_break(radargram.trace(n), period) * radargram.dt - departure;
    // What comes faster than light is a glitch, and what comes after the time window is of no use.
    bool const possible = traveltime > trace.offset / light_speed - period * radargram.dt / 2 &&
                          traveltime < setting.steps() * setting.lattice.time_step - setting.pulse.onset;
    double const signal = signal_to_noise(radargram.trace(n), period);
    bool const in_range = !plan.offsets || (trace.offset >= (*plan.offsets)[0] && trace.offset <= (*plan.offsets)[1]);
    if (!in_range || signal == 0 || (possible ? signal : 0) < plan.least_signal) trace.weight = 0;
    if (possible && signal >= least_signal_to_pick) trace.traveltime = traveltime;
    trace.held_out = plan.hold_out > 0 && (trace.gather + 1) % plan.hold_out == 0;
  });
  std::erase_if(traces, [](Trace const& trace) { return trace.weight == 0; });
  std::ranges::stable_sort(traces, {}, &Trace::gather);
  require(!std::ranges::all_of(traces, &Trace::held_out), plan.origin, ": none of the ", recordings.traces.size(),
          " traces is left to fit; silent ones, and those that offsets, least_signal and hold_out name, are set aside");
  return traces;
}

/// Step n of the simulation is at (n + 1) dt + `shift` on the radargram's clock.
void resample(Radargram const& radargram, double dt, double shift, Observations& observations) {
  constexpr double lobes = 6;
  double const width = std::max(1., dt / radargram.dt), last = static_cast<double>(radargram.samples) - 1;
  std::size_t const steps = observations.steps;
  std::vector<std::pair<std::size_t, std::vector<float>>> stencils(steps);
  for (std::size_t step = 0; step < steps; ++step) {
    double const at = (static_cast<double>(step + 1) * dt + shift) / radargram.dt;
    auto& [first, weights] = stencils[step];
    first = static_cast<std::size_t>(std::clamp(std::ceil(at - lobes * width), 0., last + 1));
    for (std::size_t old = first; static_cast<double>(old) <= std::min(last, at + lobes * width); ++old) {
      weights.push_back(static_cast<float>(windowed_sinc((static_cast<double>(old) - at) / width, lobes) / width));
    }
  }
  require_room(static_cast<double>(observations.traces.size()), 8. * static_cast<double>(steps));
  observations.values.resize(observations.traces.size() * steps);
  for_each_on_host("undertow::inversion::resample", observations.traces.size(), [&](std::size_t n) {
    float const* const samples = radargram.trace(observations.traces[n].number).data();
    std::ranges::transform(stencils, &observations.values[n * steps], [&](auto const& stencil) {
      return std::inner_product(stencil.second.begin(), stencil.second.end(), samples + stencil.first, 0.F);
    });
  });
  observations.recorded_until = last * radargram.dt - shift;
}

}  // namespace

Observations Observations::only(std::function<bool(Trace const&)> const& wanted) const {
  Observations some{gathers, {}, steps, {}, recorded_until, total, time_zero, from_instrument, warnings};
  some.values.reserve(std::ranges::count_if(traces, wanted) * steps);
  for (std::size_t n = 0; n < traces.size(); ++n) {
    if (!wanted(traces[n])) continue;
    some.traces.push_back(traces[n]);
    some.values.insert(some.values.end(), samples(n).begin(), samples(n).end());
  }
  return some;
}

Observations observe(Setting const& setting, Device device) {
  Recordings recordings = take_recordings(setting, device);
  Observations observations;
  observations.steps = setting.steps();
  observations.total = recordings.traces.size();
  observations.time_zero = recordings.time_zero;
  observations.from_instrument = recordings.from_instrument;
  observations.warnings = recordings.radargram.warnings;
  double const departure = recordings.time_zero.value_or(setting.pulse.onset);
  form_gathers(recordings, observations);
  observations.traces = select_traces(recordings, setting, departure);
  resample(recordings.radargram, setting.lattice.time_step, departure - setting.pulse.onset, observations);
  return observations;
}

void correct_to_2d(Observations& observations, Setting const& setting, double velocity) {
  using std::numbers::pi;
  require(setting.lattice.flat_axis >= 0, setting.plan.origin, ": to_2d is for a 2D model");
  double const dt = setting.lattice.time_step, length = setting.lattice.spacing[setting.lattice.flat_axis];
  // Far below the pulse's band there is only the instrument's drift, which the integration would raise.
  double const lowest = setting.pulse.frequency / 4;
  TraceFilter<float> filter(observations.steps, dt, observations.traces.size());
  filter.apply(filter.tabulate([&](double f) {
    return f == 0 ? 0 : band_response(f, lowest, HUGE_VAL) / std::sqrt(std::complex<double>(0, 2 * pi * f));
  }),
               observations.values);
  // The whole of the direct pulse has come by the direct path, and later ones by paths as long as their time says.
  for (std::size_t n = 0; n < observations.traces.size(); ++n) {
    for (std::size_t step = 0; step < observations.steps; ++step) {
      double const by_time = velocity * (static_cast<double>(step + 1) * dt - setting.pulse.end);
      double const path = std::max(observations.traces[n].offset, by_time);
      observations.values[n * observations.steps + step] *=
          static_cast<float>(std::sqrt(2 * pi * velocity * path) / length);
    }
  }
}

}  // namespace undertow::imaging
