// A small model for the tests of `simulate`.
#pragma once

#include "storage/formats/files.hpp"
#include "storage/formats/hdf5.hpp"
#include "tests/cli/program.hpp"

namespace undertow::test {

using Names = std::set<std::string>;

inline std::string const model = R"(#title: A pipe
#domain: 0.6 0.5 0.01
#dx_dy_dz: 0.01 0.01 0.01
#time_window: 5e-9
#material: 3 0.01 1 0 sand
#waveform: ricker 1 6e8 w
#hertzian_dipole: z 0.15 0.35 0 w
#rx: 0.2 0.35 0
#src_steps: 0.02 0 0
#rx_steps: 0.02 0 0
#box: 0 0 0 0.6 0.33 0.01 sand
#cylinder: 0.3 0.18 0 0.3 0.18 0.01 0.03 pec
)";

struct WithModel : Program {
  explicit WithModel(std::string const& more = "") { write("m.in", model + more); }

  [[nodiscard]] Array<float> traces(std::string const& file) const {
    return hdf5::Group::open(folder / file).read<float>("rxs/rx1/Ez");
  }
  [[nodiscard]] bool is_png(std::string const& file) const { return read_bytes(folder / file).starts_with("\x89PNG"); }

  /// A data set in which the pipe's radius varies. It leaves job.json, the model as a job.
  void write_dataset(std::string const& file, int scenes, int traces) const {
    REQUIRE(run("convert m.in job.json -n " + std::to_string(traces)).status == 0);
    std::string job = read_text(folder / "job.json");
    job.replace(job.find("\"radius\":0.03"), 13, R"("radius":"$r")");
    job.insert(1, R"("dataset": {"count": )" + std::to_string(scenes) +
                      R"(, "parameters": [{"name": "r", "range": [0.02, 0.06]}]},)");
    write(file, job);
  }
};

}  // namespace undertow::test
