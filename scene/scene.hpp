// A survey as its author described it, before anything is laid on a grid. gprMax models and JSON jobs both become a
// Scene. keys.hpp says what each member means and which values it may take.
#pragma once

#include <filesystem>
#include <vector>

#include "propagators/absorber.hpp"
#include "scene/description.hpp"
#include "scene/inversion_plan.hpp"
#include "scene/shapes.hpp"
#include "scene/substance.hpp"
#include "scene/waveform.hpp"

namespace undertow::scene {

enum class Mode { tm, te };
constexpr auto spellings(Mode) { return words("tm", "te"); }

enum class Placement { nearest, exact };
constexpr auto spellings(Placement) { return words("nearest", "exact"); }

enum class SourceType { voltage_source, hertzian_dipole, magnetic_dipole, transmission_line };
constexpr auto spellings(SourceType) {
  return words("voltage_source", "hertzian_dipole", "magnetic_dipole", "transmission_line");
}

struct Source : Located {
  SourceType type = SourceType::hertzian_dipole;
  Direction polarisation = Direction::z;
  Vector position{};
  std::string waveform;
  double resistance = 0;
  double start = 0;
  std::optional<double> stop;

  /// Whether it is part of the edge that it drives, as a dipole is not.
  [[nodiscard]] bool is_port() const {
    return type == SourceType::voltage_source || type == SourceType::transmission_line;
  }
  [[nodiscard]] Component component() const {
    return (type == SourceType::magnetic_dipole ? magnetic : electric)(axis_of(polarisation));
  }
};

struct Receiver : Located {
  Vector position{};
  std::string name;
  std::vector<Component> outputs = {Component::ex, Component::ey, Component::ez,
                                    Component::hx, Component::hy, Component::hz};
};

/// Where the antennas are for one trace. An empty list leaves them where they were declared.
struct Shot : Located {
  std::vector<Vector> sources, receivers;
};

struct AbsorbingLayer : Located, LayerProfile {
  std::array<int, 6> cells{10, 10, 10, 10, 10, 10};
  std::optional<double> frequency;

  [[nodiscard]] bool has_own_profile() const { return static_cast<LayerProfile const&>(*this) != LayerProfile{}; }
};

/// A part of the domain that is written to a file.
struct Excerpt : Located {
  std::string name;
  Vector from{};
  std::optional<Vector> to, step;
};

struct Snapshot : Excerpt {
  std::optional<double> time, interval;
  std::optional<int> sample;
};

struct GeometryView : Excerpt {
  bool edges = false;
};

enum class Distribution { uniform, log_uniform, integer };
constexpr auto spellings(Distribution) { return words("uniform", "log_uniform", "integer"); }

struct Parameter : Located {
  std::string name;
  std::optional<std::array<double, 2>> range;
  Distribution distribution = Distribution::uniform;
  std::vector<std::string> choices;
};

/// How the scenes of a data set differ.
struct Variation : Located {
  int count = 1;
  std::vector<Parameter> parameters;
};

struct Scene : Located {
  std::string title;
  Vector size{}, spacing{};
  std::optional<double> time_window, time_step;
  std::optional<int> samples;
  double stability_factor = 1;
  int order = 2;
  Precision precision = Precision::float32;
  Mode mode = Mode::tm;
  AbsorbingLayer pml;
  int seed = 0;

  std::vector<Substance> materials;
  std::vector<Soil> soils;
  std::vector<Shape> shapes;

  std::vector<Waveform> waveforms;
  std::vector<Source> sources;
  std::vector<Receiver> receivers;
  Placement placement = Placement::nearest;
  std::optional<int> traces;
  Vector source_step{}, receiver_step{};
  std::vector<Shot> shots;

  std::vector<Snapshot> snapshots;
  std::vector<GeometryView> geometry_views;
  std::vector<Excerpt> voxel_exports;
  std::optional<Variation> dataset;
  std::optional<InversionPlan> inversion;

  std::filesystem::path output_folder;
  int threads = 0;
  bool messages = true;

  std::vector<std::filesystem::path> inputs;  ///< the files that the description was read from
  std::vector<std::string> warnings;          ///< about those files

  [[nodiscard]] int trace_count() const { return traces.value_or(shots.empty() ? 1 : static_cast<int>(shots.size())); }
};

/// Refuses values out of range, names that are unknown or repeated, and settings that contradict each other.
void validate(Scene const& scene);
void validate(std::vector<Substance> const& materials);
void validate(Variation const& variation);

/// Every file that the scene was read from or refers to.
std::vector<std::filesystem::path> input_files(Scene const& scene);

}  // namespace undertow::scene
