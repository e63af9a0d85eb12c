// What `simulate` and `check` share.
#pragma once

#include "apps/cli/command.hpp"
#include "apps/cli/device_input.hpp"
#include "core/ranks.hpp"
#include "scene/check.hpp"
#include "scene/job.hpp"

namespace undertow::cli {

struct ModelArguments {
  std::filesystem::path file;
  std::optional<int> traces;
  DeviceInput where;
  int threads = 0, slabs = 1;

  std::vector<Option> options();
};

/// A model file that has been read, with Kokkos running for it.
class ModelInput {
 public:
  ModelInput(ModelArguments const& arguments, Ranks const& ranks);

  scene::Job job;
  scene::Scene first_scene;
  Device device;
  Teams teams;

  /// Builds the model, or a data set's first, and prints the warnings. Every scene of a data set is checked.
  [[nodiscard]] scene::CheckedModel check();

 private:
  Ranks const& ranks_;
  Runtime runtime_;
};

/// A few lines on the grid, the memory and the resolution.
std::string summary(scene::CheckedModel const& checked);

}  // namespace undertow::cli
