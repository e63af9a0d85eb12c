#include <algorithm>
#include <cmath>
#include <fstream>
#include <sstream>

#include "core/constants.hpp"
#include "imaging/processing.hpp"
#include "imaging/signal.hpp"
#include "scene/absorber.hpp"
#include "scene/check.hpp"
#include "scene/job.hpp"
#include "scene/scan_file.hpp"
#include "tests/inversion/jobs.hpp"

namespace undertow::test {
namespace {

using namespace imaging;
namespace fs = std::filesystem;

scene::Scan simulate(scene::Model const& model) {
  scene::Effort effort;
  return scene::run_survey({&model, 1}, make_grid(model.scene, model.lattice(), &model.voxels), {}, effort)[0];
}

/// As an instrument would hold it: gather by gather, late by `delay` samples, and about a level of its own.
void record(fs::path const& file, scene::Model const& model, std::size_t delay) {
  scene::Scan const scan = simulate(model);
  Radargram radargram;
  std::size_t const gathers = model.scene.trace_count();
  radargram.traces = gathers * scan.size();
  radargram.samples = model.lattice().samples + delay;
  radargram.dt = model.lattice().time_step;
  radargram.values.assign(radargram.traces * radargram.samples, 3);
  for (std::size_t n = 0; n < radargram.traces; ++n) {
    for (std::size_t sample = delay; sample < radargram.samples; ++sample) {
      radargram.trace(n)[sample] +=
          static_cast<float>(scan[n % scan.size()].values[(sample - delay) * gathers + n / scan.size()]);
    }
  }
  write_radargram(file, radargram);
}

std::string const by_table =
    R"({"traces": null, "source_step": null, "receivers": [{"position": [3, 2, 0], "outputs": ["Ez"]}],
    "inversion": {"synthetic": null, "stages": [{"iterations": 0}], "data": {"file": "line.h5", "geometry": "line.csv"}}})";

std::string table(std::string const& header, char separator, char mark, char const* end) {
  std::ostringstream text;
  for (int n = 0; n < 20; ++n) text << 1.1 + .6 * std::floor(n / 5.) << ' ' << 1 + .5 * (n % 5) << end;
  std::string rows = text.str();
  std::ranges::replace(rows, ' ', separator);
  std::ranges::replace(rows, '.', mark);
  return header + end + rows;
}

TEST_CASE("a scan on a finer grid and other time steps fits its own model") {
  Jobs const jobs;
  scene::Model const fine =
      jobs.build({R"({"spacing": [0.05, 0.05, 0.1], "time_step": 0.11e-9, "pml": {"cells": [10, 10, 0, 10, 10, 0]}})"});
  write_scan(jobs.folder / "scan.h5", fine, simulate(fine));
  std::string const patch = plan(R"("synthetic": null, "data": {"file": "scan.h5"}, "stages": [{"iterations": 0}])");
  CHECK(jobs.invert({patch}).after.misfit < 1e-3);
  CHECK_THROWS_WITH(jobs.invert({patch, R"({"traces": 3})"}), mentions("has 4 traces, and the job 3"));
  CHECK_THROWS_WITH(jobs.invert({patch, R"({"source_step": [0, 0.4, 0]})"}),
                    mentions("in trace 2, src1 is 0.2 m along y"));
  CHECK_THROWS_WITH(jobs.invert({patch, R"({"receivers": [{"position": [3, 1, 0]}]})"}), mentions("has no rxs/rx1/Hx"));
}

TEST_CASE("tables as spreadsheets save them, and a list of gathers, place the traces alike") {
  Jobs const jobs;
  record(jobs.folder / "line.h5", jobs.build(), 20);
  double const zero = 20 * 0.35e-9 + Setting(jobs.build()).pulse.onset;
  std::string const late =
      plan(R"("estimate_wavelet": false, "data": {"time_zero": )" + std::to_string(zero * 1e9) + "e-9}");
  for (std::string const& text :
       {table("source_y receiver_y", ' ', '.', "\n"),
        table("\xEF\xBB\xBF\"Source_Y\",\"Receiver_Y\"", ',', '.', "\r\n"),
        table("sep=;\r\nsource_y;receiver_y", ';', ',', "\r\n"), table("source_y\treceiver_y", '\t', ',', "\r")}) {
    jobs.write("line.csv", text);
    CHECK(jobs.invert({by_table, late}).after.misfit < 1e-6);
  }
  std::string const by_list =
      plan(R"("data": {"geometry": "line.tlf", "source_line": {"from": [1, 1, 0], "to": [1, 9, 0]},
      "receiver_line": {"from": [3, 4, 0], "to": [3, 0, 0]}})");
  jobs.write("line.tlf", "#First trace ...\n0 4 3 1 0.1\n5 9 3 1 0.7\n10 14 3 1 1.3\n15 19 3 1 1.9\n");
  CHECK(jobs.invert({by_table, late, by_list}).after.misfit < 1e-6);

  CHECK_THROWS_WITH(jobs.invert({by_table}), mentions("needs time_zero or air_shots"));
  jobs.write("line.tlf", "0 4 3 1 0.1\n6 9 3 1 0.7\n");
  CHECK_THROWS_WITH(jobs.invert({by_table, late, by_list}), mentions("line.tlf:2: lists traces 6 to 9"));
  jobs.write("line.csv", "source_y reciever_y\n1 1\n");
  CHECK_THROWS_WITH(jobs.invert({by_table, late}), mentions("receiver_y"));
  jobs.write("line.csv", "source_y\n#N/A\n");
  CHECK_THROWS_WITH(jobs.invert({by_table, late}), mentions("line.csv:2: '#N/A'"));
  jobs.write("line.csv", "source_y\n1\n");
  CHECK_THROWS_WITH(jobs.invert({by_table, late}), mentions("places 1 traces"));

  Radargram gained = read_radargram(jobs.folder / "line.h5");
  automatic_gain(gained, 20e-9);
  gained.files.clear();
  write_radargram(jobs.folder / "line.h5", gained);
  CHECK_THROWS_WITH(jobs.invert({by_table, late}), mentions("give the raw file"));
}

TEST_CASE("air shots, first arrivals and deconvolution find the clock, the ground and the wavelet") {
  Jobs const jobs;
  std::string const other_pulse = R"({"time_step": 0.2e-9,
      "waveforms": [{"name": "pulse", "type": "gaussiandot", "frequency": 55e6, "amplitude": -3e-6}]})";
  std::string const slower = R"({"materials": [{"name": "sand", "permittivity": 14, "conductivity": 0.003}]})";
  record(jobs.folder / "line.h5", jobs.build({other_pulse, slower}), 50);
  record(jobs.folder / "air.h5", jobs.build({other_pulse, R"({"shapes": [], "traces": 1, "receivers": [
      {"position": [2, 1.1, 0], "outputs": ["Ez"]}, {"position": [3, 1.1, 0], "outputs": ["Ez"]}]})"}),
         50);
  jobs.write("line.csv", table("source_y receiver_y", ' ', '.', "\n"));
  scene::Model const model =
      jobs.build({by_table, plan(R"("traveltime_start": true, "hold_out": 3, "mute": {"before": 30e-9},
      "data": {"air_shots": {"file": "air.h5", "distances": [1, 2]}})")});
  InversionResult const result = invert(model, {});
  CHECK(in_box(model, result.start.permittivity) == Approx(14).epsilon(.05));
  CHECK(std::ranges::count_if(result.observations.traces, &Trace::held_out) == 5);
  CHECK(result.after.misfit < 0.01);
  CHECK(result.mean_correlation(result.after, true) > 0.99);
}

TEST_CASE("traces of points, turned into those of lines, fit a 2D model") {
  Jobs const jobs;
  scene::Model const solid = jobs.build({R"({"size": [4, 4, 3], "time_step": 0.3e-9, "traces": 1,
      "shapes": [{"type": "box", "from": [0, 0, 0], "to": [4, 4, 3], "material": "sand"}],
      "sources": [{"polarisation": "z", "position": [0.8, 1.1, 1.5], "waveform": "pulse"}],
      "receivers": [{"position": [3.2, 1, 1.5], "outputs": ["Ez"]}, {"position": [3.2, 3, 1.5], "outputs": ["Ez"]}]})"});
  write_scan(jobs.folder / "scan.h5", solid, simulate(solid));
  std::string const flat = R"({"sources": [{"polarisation": "z", "position": [0.8, 1.1, 0], "waveform": "pulse"}],
      "traces": 1, "receivers": [{"position": [3.2, 1, 0], "outputs": ["Ez"]},
      {"position": [3.2, 3, 0], "outputs": ["Ez"]}],
      "inversion": {"synthetic": null, "data": {"file": "scan.h5"}, "stages": [{"iterations": 0}]}})";
  CHECK(jobs.invert({flat}).after.misfit > 1);
  // What is left is the point's near field, a tenth of the amplitude at two wavelengths.
  CHECK(jobs.invert({flat, plan(R"("data": {"to_2d": true})")}).after.misfit < 0.02);
}

/// The example, beside the files that it names.
std::optional<scene::Model> borehole_panel(TemporaryFolder const& folder) {
  std::optional<fs::path> const data = public_data("field/bhtomo-crosshole");
  if (!data) return std::nullopt;
  for (auto const& entry : fs::directory_iterator(*data))
    fs::create_symlink(entry.path(), folder / entry.path().filename());
  fs::copy(UNDERTOW_SOURCE "/examples/borehole-panel.json", folder / "panel.json");
  return scene::build_and_check(scene::read_job(folder / "panel.json").draw(0).scene, Device::cpu).model;
}

TEST_CASE("the first arrivals of a real panel agree with its authors' picks") {
  TemporaryFolder const folder;
  std::optional<scene::Model> const model = borehole_panel(folder);
  if (!model) return;
  Observations const observations = observe(Setting(*model), Device::cpu);
  std::ifstream picks(folder / "t0102_tt.dat");
  std::vector<float> errors;
  for (std::array<double, 9> row{}; std::ranges::all_of(row, [&](double& value) { return bool(picks >> value); });) {
    auto const same = std::ranges::find_if(observations.traces, [&](Trace const& trace) {
      constexpr double collar = 15.535;  // the height of the first hole's in the job
      return std::abs(observations.gathers[trace.gather][0].position[1] - collar - row[2]) < .1 &&
             std::abs(trace.receiver.position[1] - collar - row[5]) < .1;
    });
    if (same == observations.traces.end()) continue;
    errors.push_back(static_cast<float>(std::abs(same->traveltime.value_or(0) * 1e9 - row[6])));
  }
  REQUIRE(errors.size() > 600);
  CHECK(median(errors) < 1.25);  // a sixteenth of a period
}

TEST_CASE("the real panel predicts the gathers that were held out", "[.panel]") {
  TemporaryFolder const folder;
  std::optional<scene::Model> const model = borehole_panel(folder);
  if (!model) return;
  InversionResult const result = invert(*model, {});
  CHECK(result.mean_correlation(result.after, true) > 0.8);
  CHECK(result.mean_correlation(result.before, true) < 0.6);
}

}  // namespace
}  // namespace undertow::test
