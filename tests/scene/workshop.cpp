#include "tests/scene/workshop.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>

#include "propagators/capabilities.hpp"
#include "scene/absorber.hpp"
#include "scene/job.hpp"

namespace undertow::test {

using namespace scene;

namespace {

std::string const common = R"(#dx_dy_dz: 0.01 0.01 0.01
#time_window: 4e-9
#waveform: ricker 1 6e8 w
#material: 2 0.001 1 0 sand
#material: 3 0.02 1 0 clay
)";

}  // namespace

std::string const plane = "#domain: 0.6 0.6 0.01\n" + common;
std::string const cube = "#domain: 0.24 0.24 0.24\n" + common + "#pml_cells: 4\n";
std::string const plane_antennas = "#hertzian_dipole: z 0.2 0.4 0 w\n#rx: 0.35 0.42 0\n";

Series Result::trace(std::string const& name, int trace) const {
  auto const channel = std::ranges::find(scan, name, &Channel::path);
  REQUIRE(channel != scan.end());
  Series series;
  for (std::size_t n = trace; n < channel->values.size(); n += model.scene.trace_count()) {
    series.push_back(channel->values[n]);
  }
  return series;
}

std::filesystem::path Workshop::write(std::string const& name, std::string const& text) const {
  std::filesystem::create_directories((folder / name).parent_path());
  std::ofstream(folder / name, std::ios::binary) << text;
  return folder / name;
}

Scene Workshop::read(std::string const& text, std::optional<int> traces) const {
  return read_job(write(text.starts_with('{') ? "job.json" : "model.in", text), traces).draw(0).scene;
}

CheckedModel Workshop::check(std::string const& text, std::optional<int> traces) const {
  return build_and_check(read(text, traces), Device::cpu);
}

Result Workshop::run(std::string const& text, std::optional<int> traces) const {
  return test::run(check(text, traces).model);
}

std::string Workshop::warnings(std::string const& text, std::optional<int> traces) const {
  CheckedModel const checked = check(text, traces);
  std::string lines;
  for (std::string const& warning : checked.model.scene.warnings) lines += warning + '\n';
  return lines;
}

Result run(Model model, SurveyOptions const& options) {
  Effort effort;
  Scan scan = run_survey({&model, 1}, make_grid(model.scene, model.lattice(), &model.voxels), options, effort)[0];
  return {std::move(model), std::move(scan)};
}

double misfit(Series const& found, Series const& reference) {
  REQUIRE(found.size() == reference.size());
  double difference = 0, norm = 0;
  for (std::size_t n = 0; n < found.size(); ++n) {
    difference += std::pow(found[n] - reference[n], 2);
    norm += std::pow(reference[n], 2);
  }
  REQUIRE(norm > 0);
  return std::sqrt(difference / norm);
}

Series scaled(Series series, double factor) {
  for (double& value : series) value *= factor;
  return series;
}

std::string replaced(std::string text, std::string const& from, std::string const& to) {
  REQUIRE_THAT(text, mentions(from));
  return text.replace(text.find(from), from.size(), to);
}

std::size_t count_cells(Model const& model, std::string const& material) {
  std::size_t count = 0;
  model.lattice().domain().for_each(
      [&](Cell const& cell) { count += model.voxels.name(model.voxels.matter(cell)) == material ? 1 : 0; });
  return count;
}

bool has_kernel(Scheme scheme, int order, Precision precision) {
  for (Capability const& built : capabilities()) {
    if (built.scheme == scheme && built.order == order && built.precision == precision) return true;
  }
  WARN("skipped: this build has no " << name(scheme) << " kernel of order " << order << " in " << name(precision));
  return false;
}

}  // namespace undertow::test
