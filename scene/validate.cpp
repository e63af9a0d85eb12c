#include <fmt/core.h>

#include <cmath>
#include <set>

#include "core/constants.hpp"
#include "core/error.hpp"
#include "scene/keys.hpp"
#include "scene/text.hpp"

namespace undertow::scene {
namespace {

/// Calls visit(value, name, rule, origin) for everything in `value` that has no members of its own.
template <class T>
void for_each_leaf(T const& value, char const* name, Rule rule, std::string const& origin, auto const& visit) {
  if constexpr (Optional<T>) {
    if (value) for_each_leaf(*value, name, rule, origin, visit);
  } else if constexpr (List<T> || Tuple<T>) {
    for (auto const& item : value) for_each_leaf(item, name, rule, origin, visit);
  } else if constexpr (Is<T, Shape>) {
    std::visit([&](auto const& shape) { for_each_leaf(shape, name, rule, origin, visit); }, value);
  } else if constexpr (Described<T>) {
    std::string const* nearest = &origin;
    if constexpr (std::derived_from<T, Located>) nearest = value.origin.empty() ? nearest : &value.origin;
    keys(value, [&](char const* key, auto const& member, Rule limits, char const*) {
      for_each_leaf(member, key, limits, *nearest, visit);
    });
  } else {
    visit(value, name, rule, origin);
  }
}

void require_in_range(double value, char const* name, Rule rule, std::string const& origin) {
  bool const too_low = rule.above_min ? value <= rule.min : value < rule.min;
  if (!too_low && value <= rule.max) return;
  char const* const bound = !too_low ? "at most" : rule.above_min ? "above" : "at least";
  fail(fmt::format("{}: {} is {}; it must be {} {}", origin, name, value, bound, too_low ? rule.min : rule.max));
}

constexpr auto check_range = []<class T>(T const& value, char const* name, Rule rule, std::string const& origin) {
  if constexpr (std::is_arithmetic_v<T>) require_in_range(value, name, rule, origin);
};

template <class T>
void require_new_names(std::vector<T> const& objects, std::set<std::string>& taken) {
  for (T const& object : objects) {
    require(taken.insert(object.name).second, object.origin, ": the name '", object.name, "' is already taken");
  }
}

void validate(Waveform const& waveform) {
  bool const from_file = waveform.type == WaveType::file;
  require(from_file != waveform.file.empty(), waveform.origin, ": a file goes with the type 'file', and only with it");
  require(from_file || waveform.type == WaveType::impulse || waveform.frequency, waveform.origin,
          ": needs a frequency");
}

void validate(Source const& source, std::set<std::string> const& waveforms) {
  if (!waveforms.contains(source.waveform)) {
    fail(source.origin, ": there is no waveform '", source.waveform, "'",
         suggestion(source.waveform, {waveforms.begin(), waveforms.end()}));
  }
  require(source.is_port() || source.resistance == 0, source.origin, ": a dipole has no resistance");
  require(
      source.type != SourceType::transmission_line || (source.resistance > 0 && source.resistance < vacuum_impedance),
      source.origin, ": the resistance is ", source.resistance, "; a line's must be above 0 and below 376.7 Ohm");
  require(!source.stop || *source.stop > source.start, source.origin, ": it must stop after it starts");
}

void validate(AbsorbingLayer const& pml) {
  require(pml.frequency.value_or(0) == 0 || !pml.has_own_profile(), pml.origin,
          ": give either a frequency or a profile of alpha, kappa and sigma");
  auto const least = [](Grading const& kappa) {
    double const most = kappa.max.value_or(kappa.min);
    return kappa.power == 0 ? most : std::min(kappa.min, most);
  };
  double const first = least(pml.kappa), second = pml.second ? least(pml.second->kappa) : 1;
  bool const added = pml.second && pml.multipole;
  require((added ? first + second : first * second) >= 1, pml.origin, ": kappa must be at least 1",
          !pml.second ? ""
          : added     ? " in the sum of both terms"
                      : " in the product of both terms");
}

void validate_shots(Scene const& scene) {
  if (scene.shots.empty()) return;
  require(scene.source_step == Vector{} && scene.receiver_step == Vector{}, scene.origin,
          ": give either shots or steps, not both");
  require(static_cast<std::size_t>(scene.trace_count()) <= scene.shots.size(), scene.origin, ": ", scene.trace_count(),
          " traces are asked for, but there are only ", scene.shots.size(), " shots");
  for (Shot const& shot : scene.shots) {
    auto const require_count = [&](std::size_t given, std::size_t declared, char const* what) {
      require(given == 0 || given == declared, shot.origin, ": has ", given, " positions for ", declared, what);
    };
    require_count(shot.sources.size(), scene.sources.size(), " sources");
    require_count(shot.receivers.size(), scene.receivers.size(), " receivers");
  }
}

void validate(MeasuredData const& data, Scene const& scene) {
  require(!data.time_zero || !data.air_shots, data.origin, ": give either time_zero or air_shots");
  bool const one_pair = scene.sources.size() == 1 && scene.receivers.size() == 1 &&
                        scene.receivers[0].outputs.size() == 1 && scene.trace_count() == 1;
  require(data.geometry.empty() || one_pair, data.origin,
          ": with a geometry table, the job has one source and one receiver of one output, and no traces or shots");
}

void validate(InversionPlan const& plan, Scene const& scene) {
  auto const require_order = [](auto const& range, std::string const& origin, char const* name) {
    require(!range || (*range)[0] < (*range)[1], origin, ": ", name, " must rise from the first value to the second");
  };
  require(plan.data.has_value() != plan.synthetic.has_value(), plan.origin, ": give either data or synthetic");
  if (plan.data) validate(*plan.data, scene);
  require(!scene.pml.second, plan.origin, ": needs a PML of first order");
  require(!scene.dataset, plan.origin, ": a data set cannot be inverted");
  require(!plan.stages.empty(), plan.origin, ": has no stage");
  require(plan.hold_out != 1, plan.origin, ": a hold_out of 1 leaves nothing to fit");
  require(plan.permittivity.free || plan.conductivity.free, plan.origin, ": has no free property");
  require(plan.permittivity.free || !plan.traveltime_start, plan.origin, ": traveltimes need a free permittivity");
  require(!plan.permittivity.bounds || (*plan.permittivity.bounds)[0] >= 1, plan.permittivity.origin,
          ": the lower bound must be at least 1");
  require(!plan.mute.before || !plan.mute.after || *plan.mute.before < *plan.mute.after, plan.mute.origin,
          ": leaves no time between before and after");
  require_order(plan.offsets, plan.origin, "offsets");
  for (Unknown const* unknown : {&plan.permittivity, &plan.conductivity}) {
    require_order(unknown->bounds, unknown->origin, "bounds");
  }
  for (Stage const& stage : plan.stages) require_order(stage.band, stage.origin, "the band");
}

}  // namespace

void validate(std::vector<Substance> const& materials) { for_each_leaf(materials, "", allowed, "", check_range); }

void validate(Variation const& variation) {
  for_each_leaf(variation, "", allowed, variation.origin, check_range);
  std::set<std::string> names;
  require_new_names(variation.parameters, names);
  for (Parameter const& parameter : variation.parameters) {
    require(!parameter.name.empty() && parameter.name.find_first_of("/.") == std::string::npos, parameter.origin,
            ": the name must be a word without '/' or '.'");
    require(parameter.range.has_value() == parameter.choices.empty(), parameter.origin,
            ": give either range or choices");
    if (!parameter.range) continue;
    auto const [low, high] = *parameter.range;
    require(low <= high, parameter.origin, ": the range runs backwards");
    require(parameter.distribution != Distribution::log_uniform || low > 0, parameter.origin,
            ": a log_uniform range must be above 0");
    require(parameter.distribution != Distribution::integer || (low == std::floor(low) && high == std::floor(high)),
            parameter.origin, ": an integer range must have whole ends");
  }
}

void validate(Scene const& scene) {
  for_each_leaf(scene, "", allowed, scene.origin, check_range);
  require(scene.time_window.has_value() != scene.samples.has_value(), scene.origin,
          ": give either time_window or samples");
  require(!scene.time_step || scene.stability_factor == 1, scene.origin, ": give either time_step or stability_factor");
  require(scene.order % 2 == 0, scene.origin, ": the order is ", scene.order, "; it must be 2, 4, 6 or 8");
  validate(scene.pml);

  std::set<std::string> materials{free_space().name, perfect_conductor().name};
  require_new_names(scene.materials, materials);
  std::set<std::string> soils;
  require_new_names(scene.soils, soils);
  std::set<std::string> waveforms;
  require_new_names(scene.waveforms, waveforms);
  for (Waveform const& waveform : scene.waveforms) validate(waveform);
  for (Source const& source : scene.sources) validate(source, waveforms);
  for (Receiver const& receiver : scene.receivers) {
    std::set const distinct(receiver.outputs.begin(), receiver.outputs.end());
    require(distinct.size() == receiver.outputs.size(), receiver.origin, ": names an output twice");
  }
  validate_shots(scene);
  if (scene.inversion) validate(*scene.inversion, scene);
  require(!scene.dataset || (scene.snapshots.empty() && scene.geometry_views.empty() && scene.voxel_exports.empty()),
          scene.origin, ": a data set has no snapshots, geometry_views or voxel_exports; its models are in its file");
  for (Snapshot const& snapshot : scene.snapshots) {
    require(snapshot.time ? !snapshot.sample : snapshot.sample || snapshot.interval, snapshot.origin,
            ": give a time or a sample, or an interval");
  }
}

std::vector<std::filesystem::path> input_files(Scene const& scene) {
  std::vector<std::filesystem::path> files = scene.inputs;
  auto const collect = [&]<class T>(T const& value, auto&&...) {
    if constexpr (Is<T, std::filesystem::path>) {
      // The columns of one table are waveforms in a row.
      if (!value.empty() && &value != &scene.output_folder && (files.empty() || files.back() != value))
        files.push_back(value);
    }
  };
  for_each_leaf(scene, "", allowed, scene.origin, collect);
  return files;
}

}  // namespace undertow::scene
