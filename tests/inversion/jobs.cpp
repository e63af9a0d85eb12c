#include "tests/inversion/jobs.hpp"

#include <fstream>
#include <nlohmann/json.hpp>

#include "scene/check.hpp"
#include "scene/job.hpp"

namespace undertow::test {

void Jobs::write(std::string const& name, std::string const& text) const { std::ofstream(folder / name) << text; }

scene::Model Jobs::build(std::vector<std::string> const& patches) const {
  nlohmann::json job = nlohmann::json::parse(R"({
    "size": [4, 4, 0.1], "spacing": [0.1, 0.1, 0.1], "time_window": 80e-9, "time_step": 0.35e-9, "order": 4,
    "pml": {"cells": [5, 5, 5, 5, 5, 5]},
    "materials": [{"name": "sand", "permittivity": 9, "conductivity": 0.003},
                  {"name": "silt", "permittivity": 11, "conductivity": 0.005}],
    "shapes": [{"type": "box", "from": [0, 0, 0], "to": [4, 4, 0.1], "material": "sand"}],
    "waveforms": [{"name": "pulse", "type": "ricker", "frequency": 70e6}],
    "sources": [{"polarisation": "z", "position": [1, 1.1, 0], "waveform": "pulse"}],
    "traces": 4, "source_step": [0, 0.6, 0],
    "receivers": [{"position": [3, 1.0, 0], "outputs": ["Ez"]}, {"position": [3, 1.5, 0], "outputs": ["Ez"]},
                  {"position": [3, 2.0, 0], "outputs": ["Ez"]}, {"position": [3, 2.5, 0], "outputs": ["Ez"]},
                  {"position": [3, 3.0, 0], "outputs": ["Ez"]}],
    "inversion": {
      "synthetic": {"shapes": [{"type": "box", "from": [1.6, 1.6, 0], "to": [2.4, 2.4, 0.1], "material": "silt"}]},
      "permittivity": {"bounds": [4, 20]}, "stages": [{"iterations": 12}]
    }})");
  for (std::string const& patch : patches) job.merge_patch(nlohmann::json::parse(patch));
  write("job.json", job.dump());
  return scene::build_and_check(scene::read_job(folder / "job.json").draw(0).scene, Device::cpu).model;
}

std::string plan(std::string const& members) { return R"({"inversion": {)" + members + "}}"; }

double in_box(scene::Model const& model, std::vector<double> const& cells) {
  return cells[model.lattice().offset({20, 20, model.lattice().cells[2] / 2})];
}

}  // namespace undertow::test
