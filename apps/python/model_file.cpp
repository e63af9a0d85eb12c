#include "apps/python/model_file.hpp"

#include "apps/python/calls.hpp"
#include "core/error.hpp"
#include "scene/job.hpp"

namespace undertow::python {

scene::CheckedModel load_model(std::filesystem::path const& file, std::optional<int> traces, int number,
                               Device device) {
  require(traces.value_or(1) >= 1, "traces is ", traces.value_or(1), "; it must be at least 1");
  std::optional<scene::CheckedModel> checked;
  compute([&] {
    FileLock const lock;
    scene::Job const job = scene::read_job(file, traces);
    auto const dataset = job.draw(0).scene.dataset;
    int const count = dataset ? dataset->count : 1;
    require(number >= 0 && number < count, file.string(), ": has no scene ", number, ", only 0 to ", count - 1);
    checked.emplace(scene::build_and_check(job.draw(number).scene, device));
  });
  warn(checked->model.scene.warnings);
  return std::move(*checked);
}

}  // namespace undertow::python
