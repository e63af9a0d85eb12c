#include "scene/scan_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "scene/absorber.hpp"
#include "scene/job.hpp"
#include "scene/resume.hpp"
#include "scene/scan_file.hpp"

namespace undertow::scene {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

/// A folder of files with some traces each. A file is whole or absent, so ranks need not agree on when they write.
class PartialScan {
 public:
  PartialScan(fs::path folder, Scene const& scene)
      : folder_(std::move(folder)),
        traces_(scene.trace_count()),
        fingerprint_(traces_ > 1 ? fingerprint(job_text(scene, folder_.parent_path()), scene) : "") {
    if (!fs::exists(folder_)) return;
    if (!fs::is_directory(folder_)) refuse_partial(folder_);
    for (fs::path const& file : fs::directory_iterator(folder_)) {
      if (file.extension() != ".tmp") files_.push_back(file);
    }
  }

  /// Of each trace, whether it was there at the start.
  [[nodiscard]] std::vector<bool> held() const {
    std::vector<bool> held(traces_);
    for (fs::path const& file : files_) {
      read_partial(file, folder_, fingerprint_, [&](hdf5::Group const& root) {
        for (int const trace : traces_in(root, file)) held[trace] = true;
      });
    }
    return held;
  }

  void add(std::vector<int> const& traces, Scan const& scan) const {
    std::vector<double> values;
    for_each_value(traces, scan, [&](double value) { values.push_back(value); });
    fs::create_directory(folder_);
    write_partial(folder_ / fmt::format("{}-{}.h5", traces.front(), traces.back()), "unfinished scan", fingerprint_,
                  [&](hdf5::Group& root) {
                    root.write("traces", {traces.size()}, traces);
                    root.write("values", {values.size()}, values);
                  });
  }

  /// Puts in the traces that were there at the start.
  void complete(Scan& scan) const {
    for (fs::path const& file : files_) {
      read_partial(file, folder_, fingerprint_, [&](hdf5::Group const& root) {
        std::vector<double> const values = root.read<double>("values").values;
        std::size_t used = 0;
        for_each_value(traces_in(root, file), scan, [&](double& value) {
          require(used < values.size(), file.string(), ": has too few values");
          value = values[used++];
        });
      });
    }
  }

 private:
  [[nodiscard]] std::vector<int> traces_in(hdf5::Group const& root, fs::path const& file) const {
    std::vector<int> traces = root.read<int>("traces").values;
    for (int const trace : traces) require(trace >= 0 && trace < traces_, file.string(), ": lists a trace ", trace);
    return traces;
  }

  void for_each_value(std::vector<int> const& traces, auto& scan, auto const& visit) const {
    for (auto& channel : scan) {
      for (std::size_t row = 0; row < channel.values.size(); row += traces_) {
        for (int const trace : traces) visit(channel.values[row + trace]);
      }
    }
  }

  fs::path folder_;
  int traces_;
  std::string fingerprint_;
  std::vector<fs::path> files_;
};

}  // namespace

ScanRun run_scan(Model const& model, fs::path const& file, SurveyOptions options, double keep_seconds,
                 Ranks const& ranks) {
  Ranks const& slabs = model.lattice().slabs();
  PartialScan const partial(partial_file(file), model.scene);
  options.skipped = partial.held();
  ScanRun run{static_cast<int>(std::ranges::count(options.skipped, true)), {}, {}};
  // This also keeps any rank from writing before all have looked.
  require(ranks.from_first(slabs.from_first(run.resumed)) == run.resumed, partial_file(file).string(),
          ": is not the same for all ranks; the output must be in a folder that they share");

  std::vector<int> fresh;
  Clock::time_point kept_at = Clock::now();
  options.finished = [&](std::vector<int> const& traces, Scan const& scan) {
    fresh.insert(fresh.end(), traces.begin(), traces.end());
    bool const is_all = std::ssize(fresh) == model.scene.trace_count();
    if (is_all || !slabs.is_first() || Clock::now() - kept_at < std::chrono::duration<double>(keep_seconds)) return;
    partial.add(fresh, scan);
    fresh.clear();
    kept_at = Clock::now();
  };
  std::vector<Scan> scans =
      run_survey({&model, 1}, make_grid(model.scene, model.lattice(), &model.voxels), options, run.effort, ranks);
  if (!ranks.is_first() || !slabs.is_first()) return run;

  run.scan = std::move(scans[0]);
  partial.complete(run.scan);
  write_scan(file, model, run.scan);
  fs::remove_all(partial_file(file));
  return run;
}

}  // namespace undertow::scene
