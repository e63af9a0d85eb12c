// The files of a model other than its traces: geometry views and snapshots for ParaView, and voxel exports.
#pragma once

#include "scene/survey.hpp"

namespace undertow::scene {

class Views {
 public:
  /// The files go beside the file of traces, and snapshots into folders that are named after it.
  Views(Model const& model, std::filesystem::path const& scan_file);

  /// All that may be written.
  [[nodiscard]] std::vector<std::filesystem::path> geometry_files() const;
  [[nodiscard]] std::vector<std::filesystem::path> snapshot_files() const;

  void write_geometry() const;

  /// Has the survey write the snapshots. This object must outlive it.
  void watch(SurveyOptions& options) const;

 private:
  struct Frame {
    Snapshot const* snapshot;
    int sample;
    std::string name;
  };

  [[nodiscard]] std::filesystem::path file_of(GeometryView const& view) const;
  [[nodiscard]] std::array<std::filesystem::path, 2> files_of(Excerpt const& voxel_export) const;
  [[nodiscard]] std::filesystem::path file_of(Frame const& frame, int trace) const;

  Model const& model_;
  std::filesystem::path folder_;
  std::string stem_;
  std::vector<Frame> frames_;
};

}  // namespace undertow::scene
