// A scan, run into its file so that it can go on after it was stopped.
#pragma once

#include "scene/survey.hpp"

namespace undertow::scene {

struct ScanRun {
  int resumed = 0;  ///< traces that an earlier run had finished
  Effort effort;    ///< of this rank
  Scan scan;        ///< on the rank that wrote the file
};

/// Between batches, and at most once in `keep_seconds`, each rank adds its finished traces to the folder
/// partial_file(file). The result does not depend on where a run stopped, nor on its ranks.
ScanRun run_scan(Model const& model, std::filesystem::path const& file, SurveyOptions options, double keep_seconds,
                 Ranks const& ranks = Ranks::alone());

}  // namespace undertow::scene
