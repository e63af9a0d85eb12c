// How a job wants its scene inverted. keys.hpp says what each member means.
#pragma once

#include "scene/shapes.hpp"

namespace undertow::scene {

enum class MisfitKind { least_squares, correlation, envelope };
constexpr auto spellings(MisfitKind) { return words("least_squares", "correlation", "envelope"); }

enum class Optimiser { lbfgs, gauss_newton, linear };
constexpr auto spellings(Optimiser) { return words("lbfgs", "gauss_newton", "linear"); }

enum class GradientSampling { exact, nyquist };
constexpr auto spellings(GradientSampling) { return words("exact", "nyquist"); }

struct AirShots : Located {
  std::filesystem::path file;
  std::vector<double> distances;
};

struct MeasuredData : Located {
  std::filesystem::path file, geometry;
  std::string channel;
  std::optional<Span> source_line, receiver_line;
  std::optional<double> time_zero;
  std::optional<AirShots> air_shots;
  bool to_2d = false;
};

struct SyntheticData {
  std::vector<Shape> shapes;
  double noise = 0;
};

struct Unknown : Located {
  bool free = true;
  std::optional<std::array<double, 2>> bounds;
  double scale = 1, smoothness = 0, total_variation = 0;
};

struct Mute : Located {
  std::optional<double> velocity, before, after;
};

struct Stage : Located {
  int iterations = 20;
  double enough = 0;
  std::optional<std::array<double, 2>> band;
  std::optional<MisfitKind> misfit;
  std::optional<double> smoothing;
};

struct InversionPlan : Located {
  std::optional<MeasuredData> data;
  std::optional<SyntheticData> synthetic;

  std::optional<std::array<double, 2>> offsets;
  double least_signal = 0;
  int hold_out = 0;
  Mute mute;
  bool balance = false;
  MisfitKind misfit = MisfitKind::least_squares;

  Unknown permittivity, conductivity;
  std::vector<Span> fixed;
  std::optional<ArrayFile> mask;
  bool traveltime_start = false;
  std::optional<bool> estimate_wavelet;

  std::vector<Stage> stages{Stage{}};
  double damping = 1;
  Optimiser optimiser = Optimiser::lbfgs;
  bool illumination = true;
  GradientSampling sampling = GradientSampling::exact;
  std::optional<double> memory;
};

}  // namespace undertow::scene
