// JSON jobs. keys.hpp lists what they may say.
#pragma once

#include <functional>

#include "scene/scene.hpp"

namespace undertow::scene {

struct Draw {
  Scene scene;
  std::vector<double> parameters;  ///< in the order of the job's; a choice is given by its place in the list
};

/// An input file of either kind.
struct Job {
  /// The scene, or any one of a data set's. Each follows from the seed and its own number alone.
  std::function<Draw(int)> draw;
  std::string text;  ///< of a data set, in a canonical form
};

/// A file that ends in .json is a JSON job, one in .h5 a result that holds its job, and any other a gprMax model.
/// `traces` overrides the file's count.
Job read_job(std::filesystem::path const& file, std::optional<int> traces = {});

/// The scene as a JSON job of the present format, whose paths are relative to the folder.
std::string job_text(Scene const& scene, std::filesystem::path const& folder);

/// Format 1 had gprMax's absorbing layer by default, and no damping.
constexpr int job_format_version = 2;

/// The same in a file, which also gets the version of the program.
void write_job(std::filesystem::path const& file, Scene const& scene);

/// The JSON Schema of jobs.
std::string job_schema();

/// The parts of a job that a data set's parameters may appear in.
constexpr auto variable_keys = words("materials", "soils", "shapes");

}  // namespace undertow::scene
