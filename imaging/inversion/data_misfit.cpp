#include "imaging/inversion/data_misfit.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "core/error.hpp"
#include "imaging/signal.hpp"

namespace undertow::imaging {
namespace {

using scene::MisfitKind;

double inner(std::span<double const> a, std::span<double const> b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.);
}

double over(double a, double b) { return b > 0 ? a / b : 0; }

}  // namespace

DataMisfit::DataMisfit(Observations const& observations, Comparison const& comparison, Pulse const& pulse, double dt)
    : comparison_(comparison),
      steps_(observations.steps),
      dt_(dt),
      taper_(.5 / pulse.frequency),
      filter_(steps_, dt, observations.traces.size()),
      hilbert_(
          filter_.tabulate([&](double f) { return std::complex<double>(0, f > 0 && f * dt < .4999999 ? -1 : 0); })),
      shares_(observations.traces.size()),
      observed_(observations.values.begin(), observations.values.end()),
      work_(filter_.batch() * steps_),
      real_(work_.size()),
      imaginary_(work_.size()),
      spare_(work_.size()),
      norms_(filter_.batch()) {
  if (auto const& band = comparison.band) {
    band_ = filter_.tabulate([&](double f) { return band_response(f, (*band)[0], (*band)[1]); });
  }
  // A filter would spread the cut at the end of the traces over them.
  double const end = std::min(observations.recorded_until, static_cast<double>(steps_) * dt) - taper_;
  auto const [low, high] = comparison.band.value_or(std::array{0., HUGE_VAL});
  double const width = std::min(high * std::numbers::sqrt2, pulse.highest_frequency) - low / std::numbers::sqrt2;
  for (Trace const& trace : observations.traces) {
    scene::Mute const& mute = comparison.mute;
    double const start = pulse.onset + trace.offset / mute.velocity.value_or(HUGE_VAL);
    windows_.push_back({start + mute.before.value_or(-HUGE_VAL), std::min(end, start + mute.after.value_or(HUGE_VAL))});
    auto const [from, to] = windows_.back();
    if (!trace.held_out) independent_samples_ += 2 * std::max(0., width) * std::max(0., to - std::max(0., from));
  }
  condition(0, observed_);

  if (comparison.kind != MisfitKind::least_squares) {
    floors_.resize(shares_.size());
    each_trace(observed_,
               [&](std::size_t n, Samples trace) { floors_[n] = 1e-4 * inner(trace, trace) / double(steps_); });
    mapped_ = observed_;
    in_batches(0, targets(), [&](std::size_t first, std::size_t /*done*/, Samples batch) { map(first, batch); });
  }
  std::vector<double> energies(shares_.size());
  each_trace(targets(), [&](std::size_t n, Samples target) { energies[n] = inner(target, target); });
  double total = 0;
  for (std::size_t n = 0; n < shares_.size(); ++n) {
    Trace const& trace = observations.traces[n];
    double const energy = energies[n], weight = trace.held_out ? 0 : trace.weight;
    weights_.push_back(weight * weight * (comparison.balance || energy == 0 ? over(1, energy) : 1));
    total += weights_.back() * energy;
  }
  require(total > 0, comparison.mute.origin.empty() ? "the traces are silent within the time window"
                                                    : comparison.mute.origin + ": leaves nothing of the traces");
  for (double& weight : weights_) weight /= total;
}

void DataMisfit::each_trace(Samples traces, std::function<void(std::size_t, Samples)> const& body) const {
  for_each_on_host("undertow::inversion::misfit", traces.size() / steps_,
                   [&](std::size_t n) { body(n, traces.subspan(n * steps_, steps_)); });
}

/// Calls body(first trace, samples done, batch) on copies of the results, and writes those back unless they are
/// constant.
template <class Real, class Body>
void DataMisfit::in_batches(std::size_t first, std::span<Real> results, Body const& body) {
  for (std::size_t done = 0; done < results.size(); done += work_.size()) {
    Samples const batch = Samples(work_).first(std::min(work_.size(), results.size() - done));
    each_trace(batch,
               [&](std::size_t n, Samples trace) { std::copy_n(&results[done + n * steps_], steps_, trace.begin()); });
    body(first + done / steps_, done, batch);
    if constexpr (!std::is_const_v<Real>) {
      each_trace(batch, [&](std::size_t n, Samples trace) { std::ranges::copy(trace, &results[done + n * steps_]); });
    }
  }
}

void DataMisfit::mute(std::size_t first, Samples traces) const {
  each_trace(traces, [&](std::size_t n, Samples trace) {
    std::array<double, 2> const& window = windows_[first + n];
    auto const fade = [&](std::size_t step) {
      double const time = static_cast<double>(step + 1) * dt_, outside = std::max(window[0] - time, time - window[1]);
      if (outside > 0) trace[step] *= outside < taper_ ? (1 + std::cos(std::numbers::pi * outside / taper_)) / 2 : 0;
      return outside > 0;
    };
    std::size_t head = 0;
    while (head < steps_ && fade(head)) ++head;
    for (std::size_t tail = steps_; tail > head && fade(tail - 1);) --tail;
  });
}

void DataMisfit::condition(std::size_t first, Samples traces) {
  mute(first, traces);
  if (!band_.empty()) filter_.apply(band_, traces);
}

void DataMisfit::map(std::size_t first, Samples traces) {
  if (comparison_.kind == MisfitKind::correlation) {
    each_trace(traces, [&](std::size_t n, Samples trace) {
      norms_[n] = std::sqrt(inner(trace, trace));
      for (double& value : trace) value *= over(1, norms_[n]);
      std::ranges::copy(trace, &real_[n * steps_]);
    });
  } else if (comparison_.kind == MisfitKind::envelope) {
    std::ranges::copy(traces, imaginary_.begin());
    filter_.apply(hilbert_, Samples(imaginary_).first(traces.size()));
    each_trace(traces, [&](std::size_t n, Samples /*trace*/) {
      for (std::size_t i = n * steps_; i < (n + 1) * steps_; ++i) {
        double const envelope = std::sqrt(traces[i] * traces[i] + imaginary_[i] * imaginary_[i] + floors_[first + n]);
        real_[i] = over(std::exchange(traces[i], envelope), envelope);
        imaginary_[i] = over(imaginary_[i], envelope);
      }
    });
  }
}

void DataMisfit::normalise_changes(Samples changes) const {
  each_trace(changes, [&](std::size_t n, Samples change) {
    std::span<double const> const unit(&real_[n * steps_], steps_);
    double const along = inner(unit, change), scale = over(1, norms_[n]);
    for (std::size_t step = 0; step < steps_; ++step) change[step] = scale * (change[step] - along * unit[step]);
  });
}

void DataMisfit::differentiate(Samples changes) {
  if (comparison_.kind == MisfitKind::correlation) normalise_changes(changes);
  if (comparison_.kind != MisfitKind::envelope) return;
  std::ranges::copy(changes, spare_.begin());
  filter_.apply(hilbert_, Samples(spare_).first(changes.size()));
  for (std::size_t i = 0; i < changes.size(); ++i) changes[i] = real_[i] * changes[i] + imaginary_[i] * spare_[i];
}

/// Weighs the residuals, and applies the transposes of differentiate() and condition().
void DataMisfit::pull_back(std::size_t first, Samples residuals) {
  each_trace(residuals, [&](std::size_t n, Samples residual) {
    for (double& value : residual) value *= 2 * weights_[first + n];
  });
  if (comparison_.kind == MisfitKind::correlation) normalise_changes(residuals);
  if (comparison_.kind == MisfitKind::envelope) {
    std::ranges::transform(residuals, imaginary_, spare_.begin(), std::multiplies());
    filter_.apply(hilbert_, Samples(spare_).first(residuals.size()));
    for (std::size_t i = 0; i < residuals.size(); ++i) residuals[i] = real_[i] * residuals[i] - spare_[i];
  }
  if (!band_.empty()) filter_.apply(band_, residuals);
  mute(first, residuals);
}

/// Notes the traces' shares of the misfit.
void DataMisfit::subtract_targets(std::size_t first, Samples traces) {
  each_trace(traces, [&](std::size_t n, Samples trace) {
    std::transform(trace.begin(), trace.end(), &targets()[(first + n) * steps_], trace.begin(), std::minus());
    shares_[first + n] = weights_[first + n] * inner(trace, trace);
  });
}

double DataMisfit::measure(Samples traces) {
  condition(0, traces);
  in_batches(0, std::span<double const>(traces), [&](std::size_t first, std::size_t /*done*/, Samples batch) {
    map(first, batch);
    subtract_targets(first, batch);
  });
  return value();
}

template <class Real>
void DataMisfit::weigh(std::size_t first, std::span<Real> traces) {
  in_batches(first, traces, [&](std::size_t from, std::size_t /*done*/, Samples batch) {
    condition(from, batch);
    map(from, batch);
    subtract_targets(from, batch);
    pull_back(from, batch);
  });
}

template <class Real>
void DataMisfit::weigh_tangents(std::size_t first, std::span<Real const> traces, std::span<Real> tangents) {
  std::vector<double> background;
  in_batches(first, tangents, [&](std::size_t from, std::size_t done, Samples batch) {
    if (comparison_.kind != MisfitKind::least_squares) {
      background.assign(&traces[done], &traces[done] + batch.size());
      condition(from, background);
      map(from, background);
    }
    condition(from, batch);
    differentiate(batch);
    pull_back(from, batch);
  });
}

void DataMisfit::join(Ranks const& ranks, Share const& own) {
  std::fill(shares_.begin(), shares_.begin() + own.first, 0);
  std::fill(shares_.begin() + own.end, shares_.end(), 0);
  ranks.sum(shares_);
}

double DataMisfit::value() const { return std::accumulate(shares_.begin(), shares_.end(), 0.); }

double DataMisfit::linear_weight(std::size_t n, std::span<double const> trace) const {
  bool const normalised = comparison_.kind == MisfitKind::correlation;
  return std::sqrt(normalised ? over(weights_[n], inner(trace, trace)) : weights_[n]);
}

template void DataMisfit::weigh(std::size_t, std::span<float>);
template void DataMisfit::weigh(std::size_t, std::span<double>);
template void DataMisfit::weigh_tangents(std::size_t, std::span<float const>, std::span<float>);
template void DataMisfit::weigh_tangents(std::size_t, std::span<double const>, std::span<double>);

}  // namespace undertow::imaging
