#include "scene/survey.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "propagators/simulation.hpp"
#include "scene/medium.hpp"
#include "scene/port_switch.hpp"
#include "storage/formats/array.hpp"

namespace undertow::scene {
namespace {

/// One run of the fields.
struct Firing {
  std::size_t model;
  std::vector<int> traces;
};

/// Those of this rank.
std::vector<Firing> plan_firings(std::span<Model const> models, std::vector<bool> const& skipped, Ranks const& ranks) {
  Scene const& scene = models.front().scene;
  std::vector<std::vector<int>> groups;
  std::map<std::vector<Vector>, std::size_t> group_at;
  for (int trace = 0; trace < scene.trace_count(); ++trace) {
    if (!skipped.empty() && skipped[trace]) continue;
    std::vector<Vector> positions;
    for (std::size_t n = 0; n < scene.sources.size(); ++n) {
      positions.push_back(source_site(scene, models.front().lattice(), n, trace).position);
    }
    auto const [entry, is_new] = group_at.try_emplace(positions, groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(trace);
  }
  std::vector<Firing> firings;
  for (std::size_t model = 0; model < models.size(); ++model) {
    for (std::vector<int> const& traces : groups) firings.push_back({model, traces});
  }
  Share const share = ranks.share(firings.size());
  firings.resize(share.end);
  firings.erase(firings.begin(), firings.begin() + share.first);
  return firings;
}

/// A batch, with what each of its points is fed from or adds to.
struct Wiring {
  struct Feed {
    std::vector<double> const* samples;
    double gain;
    std::optional<PortSwitch> port_switch;  ///< takes the place of the gain
  };
  struct Sink {
    double* trace;
    double weight;
  };

  Batch batch;  ///< its receivers are those of the sinks, and then the probes of the switches
  std::vector<Feed> feeds;
  std::vector<Sink> sinks;
};

class Survey {
 public:
  Survey(std::span<Model const> models, Grid const& grid, SurveyOptions const& options, Effort& effort,
         Ranks const& ranks)
      : models_(models),
        scene_(models.front().scene),
        lattice_(models.front().lattice()),
        grid_(grid),
        options_(options),
        effort_(effort),
        firings_(plan_firings(models, options.skipped, ranks)),
        steps_(lattice_.samples - 1) {
    Scan empty = channels(scene_, lattice_);
    for (Channel& channel : empty) {
      if (lattice_.has(channel.component))
        channel.values.resize(std::size_t{1} * lattice_.samples * scene_.trace_count());
    }
    scans_.assign(models.size() - 1, empty);
    scans_.push_back(std::move(empty));
    for (Source const& source : scene_.sources) {
      std::vector<double>& drive = drives_.emplace_back(waveform_samples(scene_, lattice_, source));
      drive.insert(drive.begin(), feed_delay(source), 0.);
    }
  }

  std::vector<Scan> run() {
    bool const shared =
        models_.size() == 1 && (firings_.size() == 1 || std::ranges::none_of(scene_.sources, &Source::is_port));
    std::size_t const width = shots_per_batch(lattice_, options_);
    for (std::size_t first = 0; first < firings_.size(); first += width) {
      auto const firings = std::span(firings_).subspan(first, std::min(width, firings_.size() - first));
      std::vector<LoadedModel> media;
      for (Firing const& firing : firings) media.emplace_back(models_[firing.model], firing.traces.front());
      Wiring wiring = wire(firings, media);
      if (!shared || !simulation_) {
        simulation_.reset();
        Medium medium{std::span(media).first(shared ? 1 : media.size())};
        simulation_.emplace(SimulationSetup{
            options_.device, scene_.precision, grid_, medium.map(), {&lattice_.slabs()}, may_be_plain(wiring.batch)});
      }
      run_batch(firings, std::move(wiring));
      std::vector<int> traces;
      for (Firing const& firing : firings) traces.insert(traces.end(), firing.traces.begin(), firing.traces.end());
      if (options_.finished) options_.finished(traces, scans_.front());
    }
    return std::move(scans_);
  }

 private:
  /// Not where the media of a batch could differ, since the rounding would then depend on how shots fall into batches.
  [[nodiscard]] bool may_be_plain(Batch const& batch) const {
    auto const is_of_e = [](Point const& point) { return undertow::is_electric(point.field); };
    return !scene_.dataset && std::ranges::none_of(scene_.sources, &Source::is_port) &&
           std::ranges::all_of(batch.sources, is_of_e) && std::ranges::all_of(batch.receivers, is_of_e);
  }

  [[nodiscard]] Point point(int shot, Tap const& tap) const {
    return {shot, lattice_.field(tap.component), lattice_.engine_cell(tap.node)};
  }

  void wire_sources(int shot, Firing const& firing, LoadedModel const& ground, Wiring& wiring) const {
    for (std::size_t n = 0; n < scene_.sources.size(); ++n) {
      Source const& source = scene_.sources[n];
      for (Tap const& tap : taps(lattice_, source.component(), source_site(scene_, lattice_, n, firing.traces[0]))) {
        double const gain = drive_gain(source, ground.substance(tap.component, tap.node), lattice_);
        wiring.batch.sources.push_back(point(shot, tap));
        wiring.feeds.push_back({&drives_[n], tap.weight * gain, {}});
        if (is_switched(source, lattice_)) wiring.feeds.back().port_switch.emplace(source, ground, tap);
      }
    }
  }

  void wire_receivers(int shot, Firing const& firing, Wiring& wiring) {
    for (Channel& channel : scans_[firing.model]) {
      for (int const trace : firing.traces) {
        for (Tap const& tap : taps(lattice_, channel.component, site_of(channel, models_.front(), trace))) {
          wiring.batch.receivers.push_back(point(shot, tap));
          wiring.sinks.push_back({&channel.values[trace], tap.weight * channel.scale});
        }
      }
    }
  }

  Wiring wire(std::span<Firing const> firings, std::span<LoadedModel const> media) {
    Wiring wiring;
    wiring.batch.shots = static_cast<int>(firings.size());
    if (options_.pauses.empty()) wiring.batch.steps_for_traces = steps_;
    for (int shot = 0; shot < wiring.batch.shots; ++shot) {
      wire_sources(shot, firings[shot], media[shot], wiring);
      wire_receivers(shot, firings[shot], wiring);
    }
    for (std::size_t n = 0; n < wiring.feeds.size(); ++n) {
      std::optional<PortSwitch> const& port_switch = wiring.feeds[n].port_switch;
      if (!port_switch) continue;
      for (Tap const& tap : port_switch->probes()) {
        wiring.batch.receivers.push_back(point(wiring.batch.sources[n].shot, tap));
      }
    }
    return wiring;
  }

  /// Long enough to run at full speed, and short enough to report progress and to keep the buffers small.
  [[nodiscard]] int steps_per_call(Wiring const& wiring, int step) const {
    constexpr double whole_blocks = 96, most_buffered = 1 << 23;
    double const work = options_.device == Device::cpu ? 1e9 : 2e10;
    double const cells = static_cast<double>(grid_.cells()) * wiring.batch.shots;
    double const points = static_cast<double>(wiring.feeds.size() + wiring.batch.receivers.size() + 1);
    int steps =
        static_cast<int>(whole_blocks * std::ceil(std::min(work / cells, most_buffered / points) / whole_blocks));
    for (Wiring::Feed const& feed : wiring.feeds) {
      if (feed.port_switch) steps = std::min(steps, feed.port_switch->free_steps(step));
    }
    return steps;
  }

  void run_batch(std::span<Firing const> firings, Wiring wiring) {
    simulation_->start(wiring.batch);
    injected_ = 0;

    auto pause = options_.pauses.begin();
    for (int step = 0;;) {
      for (; pause != options_.pauses.end() && *pause == step; ++pause) observe(firings, step);
      if (step == steps_) return;
      int const end =
          std::min({step + steps_per_call(wiring, step), steps_, pause == options_.pauses.end() ? steps_ : *pause});
      advance(firings, wiring, step, end - step);
      done_ += static_cast<double>(firings.size()) * (end - step);
      if (options_.progress) options_.progress(done_ / steps_ / static_cast<double>(firings_.size()));
      step = end;
    }
  }

  void advance(std::span<Firing const> firings, Wiring& wiring, int first, int steps) {
    sources_.clear();
    for (int step = first; step < first + steps; ++step) {
      for (Wiring::Feed const& feed : wiring.feeds) {
        double const sample = (*feed.samples)[step];
        sources_.push_back(feed.port_switch ? feed.port_switch->amount(step, sample) : feed.gain * sample);
        injected_ += std::abs(sources_.back());
      }
    }
    injected_ = lattice_.slabs().most(injected_);
    std::size_t const points = wiring.batch.receivers.size();
    receivers_.resize(steps * points);

    auto const began = std::chrono::steady_clock::now();
    simulation_->advance(steps, sources_, receivers_);
    effort_.seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
    effort_.cell_steps += static_cast<double>(lattice_.own().count()) * wiring.batch.shots * steps;

    for (int step = 0; step < steps; ++step) {
      record(firings, wiring, first + step + 1, std::span(receivers_).subspan(step * points, points));
    }
  }

  void record(std::span<Firing const> firings, Wiring& wiring, std::size_t sample, std::span<double const> readings) {
    for (std::size_t n = 0; n < wiring.sinks.size(); ++n) {
      // Passive ground cannot amplify; the margin is for contrasts and for the units of H.
      bool const bounded = std::isfinite(readings[n]) && std::abs(readings[n]) <= 1e12 * injected_;
      if (!bounded) stop_unstable(firings, wiring, wiring.batch.receivers[n], sample);
      wiring.sinks[n].trace[sample * scene_.trace_count()] += wiring.sinks[n].weight * readings[n];
    }
    readings = readings.subspan(wiring.sinks.size());
    for (Wiring::Feed& feed : wiring.feeds) {
      if (!feed.port_switch) continue;
      feed.port_switch->observe(readings);
      readings = readings.subspan(feed.port_switch->probes().size());
    }
  }

  [[nodiscard]] FieldReader field_reader(int shot) const {
    return [this, shot](Component component) { return simulation_->field(shot, lattice_.field(component)); };
  }

  void observe(std::span<Firing const> firings, int sample) const {
    for (int shot = 0; shot < std::ssize(firings); ++shot) {
      for (int const trace : firings[shot].traces) options_.observe(sample, trace, field_reader(shot));
    }
  }

  /// Takes the batch's first steps again, but for its switches.
  void replay(Wiring const& wiring, std::size_t steps) {
    constexpr std::size_t run = 96;
    simulation_->start(wiring.batch);
    for (std::size_t first = 0; first < steps; first += run) {
      std::size_t const end = std::min(first + run, steps);
      std::vector<double> amounts, readings((end - first) * wiring.batch.receivers.size());
      for (std::size_t step = first; step < end; ++step) {
        for (Wiring::Feed const& feed : wiring.feeds) amounts.push_back(feed.gain * (*feed.samples)[step]);
      }
      simulation_->advance(static_cast<int>(end - first), amounts, readings);
    }
  }

  [[noreturn]] void stop_unstable(std::span<Firing const> firings, Wiring const& wiring, Point const& receiver,
                                  std::size_t sample) {
    int const shot = receiver.shot;
    Model const& model = models_[firings[shot].model];
    std::vector<double> field;
    auto const read_finite_field = [&] {
      field = field_reader(shot)(electric(lattice_.model_axis(lattice_.scheme == Scheme::te ? 0 : 1)));
      return !lattice_.slabs().any(!all_finite(field));
    };
    // The steps since that sample may have overflowed, and hidden where the growth began.
    if (!read_finite_field()) replay(wiring, sample);
    std::string where =
        fmt::format(", as seen at ({:g}) m", fmt::join(lattice_.position(lattice_.model_cell(receiver.cell)), ", "));
    double peak = 0;
    if (read_finite_field()) {
      auto const largest = std::ranges::max_element(field, {}, [](double value) { return std::abs(value); });
      Cell const cell = lattice_.own_cell_at(largest - field.begin());
      peak = std::abs(*largest);
      where =
          fmt::format(", most of all at ({:g}) m in '{}'{}", fmt::join(lattice_.position(cell), ", "),
                      model.voxels.name(model.voxels.matter(cell)), lattice_.in_pml(cell) ? ", within the PML" : "");
    }
    where = lattice_.slabs().text_of_most(peak, where);
    fail(
        fmt::format("{}: trace {} went unstable: by {:.4g} ns its fields had grown without bound{}. The causes are a "
                    "time step too long for a material, poles or PML settings that add energy, or an amplitude too "
                    "large for {} precision",
                    model.scene.origin, firings[shot].traces[0] + 1, double(sample) * lattice_.time_step * 1e9, where,
                    name(scene_.precision)));
  }

  std::span<Model const> models_;
  Scene const& scene_;
  Lattice const& lattice_;
  Grid const& grid_;
  SurveyOptions const& options_;
  Effort& effort_;
  std::vector<Firing> firings_;
  int steps_;

  std::vector<std::vector<double>> drives_;
  std::vector<Scan> scans_;
  std::optional<Simulation> simulation_;
  std::vector<double> sources_, receivers_;
  double injected_ = 0, done_ = 0;
};

}  // namespace

Scan channels(Scene const& scene, Lattice const& lattice) {
  Scan scan;
  for (std::size_t n = 0; n < scene.receivers.size(); ++n) {
    for (Component const output : scene.receivers[n].outputs) {
      scan.push_back({fmt::format("rxs/rx{}", n + 1), std::string(spell(output)), n, false, output, 1, {}});
    }
  }
  for (std::size_t n = 0, lines = 0; n < scene.sources.size(); ++n) {
    if (scene.sources[n].type != SourceType::transmission_line) continue;
    std::string const group = fmt::format("tls/tl{}", ++lines);
    int const axis = axis_of(scene.sources[n].polarisation);
    scan.push_back({group, "Vtotal", n, true, electric(axis), -lattice.spacing[axis], {}});
    scan.push_back({group, "Itotal", n, true, current(axis), 1, {}});
  }
  return scan;
}

Site site_of(Channel const& channel, Model const& model, int trace) {
  return (channel.on_line ? source_site : receiver_site)(model.scene, model.lattice(), channel.antenna, trace);
}

std::size_t shots_per_batch(Lattice const& lattice, SurveyOptions const& options) {
  constexpr std::size_t most_shots = 4096;
  if (lattice.slabs().size() > 1) return 1;
  bool const on_cpu = options.device == Device::cpu;
  std::size_t const lanes = on_cpu ? host_threads() : 1;
  std::size_t const cells = std::size_t{1} << (on_cpu ? 20 : 27);
  std::size_t const wanted = std::min(cells / lattice.domain().count(), most_shots / lanes) * lanes;
  std::size_t const room = available_memory(options.device) / 2 / std::max<std::size_t>(options.bytes_per_shot, 1);
  return std::max<std::size_t>(1, std::min(wanted, room));
}

std::vector<Scan> run_survey(std::span<Model const> models, Grid const& grid, SurveyOptions const& options,
                             Effort& effort, Ranks const& ranks) {
  std::vector<Scan> scans = Survey(models, grid, options, effort, ranks).run();
  // A trace is zero on all ranks but one, so these sums are exact.
  for (Scan& scan : scans) {
    for (Channel& channel : scan) ranks.sum(channel.values);
  }
  return scans;
}

}  // namespace undertow::scene
