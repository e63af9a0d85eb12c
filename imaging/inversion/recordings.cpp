#include "imaging/inversion/recordings.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/constants.hpp"
#include "core/error.hpp"
#include "imaging/inversion/geometry_table.hpp"
#include "imaging/inversion/picking.hpp"
#include "imaging/signal.hpp"
#include "scene/check.hpp"
#include "scene/random.hpp"
#include "scene/survey.hpp"
#include "storage/formats/array.hpp"
#include "storage/formats/hdf5.hpp"

namespace undertow::imaging {
namespace {

using namespace scene;

Scan recorded_channels(Setting const& setting) {
  Scan scan = channels(setting.model.scene, setting.lattice);
  std::erase_if(scan, [&](Channel const& channel) { return !setting.lattice.has(channel.component); });
  require(!scan.empty(), setting.model.scene.origin, ": has no receiver that records a field of its mode");
  return scan;
}

std::string receiver_of(Channel const& channel) { return channel.group.substr(channel.group.find('/') + 1); }

/// Places the antennas as the job does. Each of its traces has all channels in turn.
Recordings job_layout(Setting const& setting, Scan const& scan) {
  Scene const& scene = setting.model.scene;
  Recordings recordings;
  for (int trace = 0; trace < scene.trace_count(); ++trace) {
    std::vector<Site> sources;
    for (std::size_t n = 0; n < scene.sources.size(); ++n)
      sources.push_back(source_site(scene, setting.lattice, n, trace));
    for (Channel const& channel : scan) {
      recordings.sources.push_back(sources);
      recordings.traces.push_back({.receiver = site_of(channel, setting.model, trace), .component = channel.component});
    }
  }
  recordings.radargram.traces = recordings.traces.size();
  return recordings;
}

/// Takes channel n of a scan, as [sample][trace of the job], to its traces among those of job_layout().
void place_channel(auto const& values, std::size_t n, std::size_t channels, Radargram& all) {
  std::size_t const positions = all.traces / channels;
  for (std::size_t position = 0; position < positions; ++position) {
    std::span<float> const trace = all.trace(position * channels + n);
    for (std::size_t sample = 0; sample < trace.size(); ++sample) {
      trace[sample] = static_cast<float>(values[sample * positions + position]);
    }
  }
}

Recordings simulate(Setting const& setting, SyntheticData const& data, Device device) {
  Scene truth = setting.model.scene;
  truth.shapes.insert(truth.shapes.end(), data.shapes.begin(), data.shapes.end());
  CheckedModel const checked = build_and_check(std::move(truth), device, setting.slabs);
  Effort effort;
  SurveyOptions const options{device, checked.memory.per_shot * ranks_on_device(setting.ranks, device)};
  Scan scan = run_survey({&checked.model, 1}, setting.grid, options, effort, setting.ranks)[0];
  std::erase_if(scan, [](Channel const& channel) { return channel.values.empty(); });

  Recordings recordings = job_layout(setting, recorded_channels(setting));
  Radargram& radargram = recordings.radargram;
  radargram.samples = setting.lattice.samples;
  radargram.dt = setting.lattice.time_step;
  radargram.values.resize(radargram.traces * radargram.samples);
  for (std::size_t n = 0; n < scan.size(); ++n) place_channel(scan[n].values, n, scan.size(), radargram);
  double const energy = std::transform_reduce(radargram.values.begin(), radargram.values.end(), 0., std::plus(),
                                              [](double value) { return value * value; });
  double const noise = data.noise * std::sqrt(energy / static_cast<double>(radargram.values.size()));
  Random random(setting.model.scene.seed);
  for (float& value : radargram.values) value += static_cast<float>(noise * random.normal_pair().real());
  return recordings;
}

/// Takes off what the instrument adds to each trace: its marks, and a constant.
Radargram without_offsets(Radargram radargram) {
  radargram.clear_markers();
  for (std::size_t n = 0; n < radargram.traces; ++n) {
    std::vector<float> samples(radargram.trace(n).begin(), radargram.trace(n).end());
    float const offset = median(samples);
    for (float& value : radargram.trace(n)) value -= offset;
  }
  return radargram;
}

double time_zero_from(AirShots const& shots, double frequency) {
  Radargram const air = without_offsets(read_radargram(shots.file));
  require(shots.distances.size() == 1 || shots.distances.size() == air.traces, shots.origin, ": has ",
          shots.distances.size(), " distances for ", air.traces, " traces");
  std::vector<float> zeros;
  for (std::size_t n = 0; n < air.traces; ++n) {
    double const period = 1 / (frequency * air.dt);
    if (signal_to_noise(air.trace(n), period) < least_signal_to_pick) continue;
    double const arrival = first_break(air.trace(n), period) * air.dt;
    zeros.push_back(static_cast<float>(arrival - shots.distances[n % shots.distances.size()] / light_speed));
  }
  require(!zeros.empty(), shots.file.string(), ": has no arrival that stands clear of its noise");
  return median(zeros);
}

Recordings read_by_table(Setting const& setting, MeasuredData const& data, Radargram radargram) {
  Scene const& scene = setting.model.scene;
  auto const site = [&](Vector const& position) { return site_at(scene, setting.lattice, position); };
  Component const component = recorded_channels(setting)[0].component;
  Recordings recordings;
  for (Station const& station :
       read_geometry(data, {scene.sources[0].position, scene.receivers[0].position}, radargram.traces)) {
    recordings.sources.push_back({site(station.source)});
    recordings.traces.push_back({.receiver = site(station.receiver), .component = component, .weight = station.weight});
  }
  recordings.radargram = std::move(radargram);
  return recordings;
}

Recordings read_by_job(Setting const& setting, MeasuredData const& data, Radargram first, bool is_scan) {
  Scan const scan = recorded_channels(setting);
  require(is_scan || scan.size() == 1, data.origin, ": without a geometry table, ", data.file.string(),
          " needs a job with one receiver of one output");
  Recordings recordings = job_layout(setting, scan);
  Radargram& all = recordings.radargram;
  require(first.traces * scan.size() == all.traces, data.file.string(), ": has ", first.traces, " traces, and the job ",
          all.traces / scan.size());
  all = std::move(first);
  if (!is_scan) return recordings;

  hdf5::Group const root = hdf5::Group::open(data.file);
  Extents const extents = root.extents("rxs/" + all.channel);
  for (Channel const& channel : scan) {
    require(root.has(channel.path()), data.file.string(), ": has no ", channel.path(), ", which the job records");
    require(root.extents(channel.path()) == extents, data.file.string(), ": ", channel.path(), " and rxs/", all.channel,
            " differ in size");
  }
  all.traces *= scan.size();
  require_room(static_cast<double>(all.traces), static_cast<double>(all.samples));
  all.values.resize(all.traces * all.samples);
  for (std::size_t n = 0; n < scan.size(); ++n) {
    place_channel(root.read<float>(scan[n].path()).values, n, scan.size(), all);
  }
  require(all_finite(all.values), data.file.string(), ": holds samples that are not finite numbers");
  return recordings;
}

/// Simulated traces would have to go through the same steps.
void require_raw(Radargram const& radargram, std::filesystem::path const& file) {
  for (std::string const& step : radargram.steps) {
    for (char const* const word : {"background", "gain", "envelope"}) {
      require(step.find(word) == std::string::npos, file.string(), ": was processed (", step,
              "), and no model explains such traces; give the raw file");
    }
  }
}

/// The domains may differ, so antennas are compared by where they are from the first source.
void require_same_antennas(Setting const& setting, std::filesystem::path const& file, Scan const& scan) {
  hdf5::Group const root = hdf5::Group::open(file);
  if (!root.has("positions/src1")) return;
  Scene const& scene = setting.model.scene;
  std::vector<double> const their_origin = root.read<double>("positions/src1").values;
  require(their_origin.size() >= 3, file.string(), ": positions/src1 holds no position");
  Vector const origin = source_site(scene, setting.lattice, 0, 0).position;
  auto const compare = [&](std::string const& antenna, auto const& site_in) {
    std::vector<double> const theirs = root.read<double>("positions/" + antenna).values;
    for (int n = 0; n < std::min<std::ptrdiff_t>(3L * scene.trace_count(), std::ssize(theirs)); ++n) {
      double const apart = theirs[n] - their_origin[n % 3] - (site_in(n / 3).position[n % 3] - origin[n % 3]);
      require(n % 3 == setting.lattice.flat_axis || std::abs(apart) <= 1.001 * setting.lattice.spacing[n % 3],
              file.string(), ": in trace ", n / 3 + 1, ", ", antenna, " is ", apart, " m along ", axis_letter(n % 3),
              " from where the job has it");
    }
  };
  compare("src1", [&](int trace) { return source_site(scene, setting.lattice, 0, trace); });
  for (Channel const& channel : scan) {
    compare(receiver_of(channel), [&](int trace) { return site_of(channel, setting.model, trace); });
  }
}

Recordings read(Setting const& setting, MeasuredData const& data) {
  Radargram radargram = read_radargram(data.file, data.channel);
  require_raw(radargram, data.file);
  bool const is_scan = radargram.channel.find('/') != std::string::npos;
  require(is_scan || data.time_zero || data.air_shots, data.origin, ": needs time_zero or air_shots, since ",
          data.file.string(), " does not run on the simulation's clock");
  if (!is_scan) radargram = without_offsets(std::move(radargram));
  Recordings recordings = data.geometry.empty() ? read_by_job(setting, data, std::move(radargram), is_scan)
                                                : read_by_table(setting, data, std::move(radargram));
  recordings.time_zero = data.air_shots ? time_zero_from(*data.air_shots, setting.pulse.frequency) : data.time_zero;
  if (is_scan && data.geometry.empty()) require_same_antennas(setting, data.file, recorded_channels(setting));
  double const length = static_cast<double>(recordings.radargram.samples) * recordings.radargram.dt;
  require(std::abs(recordings.time_zero.value_or(0)) < length, data.origin, ": the time zero is ",
          recordings.time_zero.value_or(0), " s, and the traces last ", length, " s",
          data.air_shots ? "; the air shots' distances are in metres" : "");
  recordings.from_instrument = !is_scan;
  return recordings;
}

}  // namespace

Recordings take_recordings(Setting const& setting, Device device) {
  return setting.plan.data ? read(setting, *setting.plan.data)
                           : simulate(setting, setting.plan.synthetic.value(), device);
}

}  // namespace undertow::imaging
