// The scenes of a data set, run into one HDF5 file.
#pragma once

#include "scene/job.hpp"
#include "scene/resume.hpp"
#include "scene/survey.hpp"

namespace undertow::scene {

/// Builds and checks every scene. Returns the warnings of the first that has any, and a count of such scenes.
std::vector<std::string> check_dataset(Job const& job, Device device, Ranks const& ranks = Ranks::alone());

struct DatasetRun {
  int resumed = 0;  ///< scenes that an earlier run had finished
  Effort effort;    ///< of this rank
};

/// Goes on from the partial file of the same job, if there is one. The result does not depend on where it stopped,
/// nor on the ranks. These share the scenes, and the first alone opens the file.
DatasetRun run_dataset(Job const& job, std::filesystem::path const& file, SurveyOptions const& options,
                       Ranks const& ranks = Ranks::alone());

}  // namespace undertow::scene
