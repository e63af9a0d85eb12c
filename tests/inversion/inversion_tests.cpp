#include <algorithm>
#include <cmath>

#include "storage/formats/hdf5.hpp"
#include "tests/inversion/jobs.hpp"
#include "tests/support/runtime.hpp"

namespace undertow::test {
namespace {

using namespace imaging;

std::string const in_3d = R"({
  "size": [4, 4, 1.8], "time_step": 0.3e-9,
  "shapes": [{"type": "box", "from": [0, 0, 0], "to": [4, 4, 1.8], "material": "sand"}],
  "sources": [{"polarisation": "z", "position": [1, 1.7, 0.9], "waveform": "pulse"}], "traces": 2,
  "receivers": [{"position": [3, 1, 0.9]}, {"position": [3, 2, 0.9]}, {"position": [3, 3, 0.9]}],
  "inversion": {"stages": [{"iterations": 8}], "synthetic": {"shapes": [
    {"type": "box", "from": [1.6, 1.6, 0.5], "to": [2.4, 2.4, 1.3], "material": "silt"}]}}})";

std::string const in_te = R"({
  "mode": "te", "placement": "exact", "sources": [{"polarisation": "y", "position": [1.03, 1.1, 0], "waveform": "pulse"}],
  "receivers": [{"position": [3, 1.04, 0]}, {"position": [3, 2.01, 0]}, {"position": [3, 2.97, 0]}]})";

TEST_CASE("every optimiser, misfit and scheme finds the box, on every device") {
  std::string const patch =
      GENERATE(std::string("{}"), in_te, in_3d, plan(R"("misfit": "correlation")"), plan(R"("misfit": "envelope")"),
               plan(R"("optimiser": "gauss_newton", "stages": [{"iterations": 4}])"), plan(R"("optimiser": "linear")"),
               plan(R"("sampling": "nyquist", "illumination": false, "conductivity": {"free": false})"));
  scene::Model const model = Jobs().build({patch});
  for (Device const device : devices()) {
    InversionResult const result = invert(model, {.device = device});
    CAPTURE(patch, name(device));
    CHECK(result.misfits.back() < result.misfits[0] / 50);
    // The linear optimiser's history is that of the Born approximation.
    CHECK(result.after.misfit < (result.image.empty() ? 1.001 * result.misfits.back() : result.before.misfit / 10));
    CHECK(in_box(model, result.earth.permittivity) > 9.3);
  }
}

TEST_CASE("more iterations on noisy traces do not spoil the model, as they do without damping") {
  auto const error_after = [](int iterations, std::string const& patch) {
    std::string const count = R"("iterations": )" + std::to_string(iterations);
    scene::Model const model = Jobs().build({patch, plan(R"("synthetic": {"noise": 0.1},
        "stages": [{"band": [0, 25e6], )" + count + "}, {" +
                                                         count + "}]")});
    InversionResult const result = invert(model, {});
    scene::Region const box{{16, 16, 0}, {24, 24, 1}};
    double squares = 0;
    model.lattice().domain().for_each([&](Cell const& cell) {
      squares += std::pow(result.earth.permittivity[model.lattice().offset(cell)] - (box.contains(cell) ? 11 : 9), 2);
    });
    return std::sqrt(squares / static_cast<double>(box.count())) / (11 - 9);  // against that of the start
  };
  CHECK(error_after(10, "{}") < .75);
  CHECK(error_after(120, "{}") < .75);
  CHECK(error_after(120, plan(R"("damping": 0)")) > 2);
}

TEST_CASE("from the true model nothing changes, whatever is done to the traces") {
  std::string const misfit = GENERATE("least_squares", "correlation", "envelope");
  std::string const dispersive = R"({"materials": [{"name": "sand", "permittivity": 9, "permeability": 1.2,
      "debye": [{"strength": 2, "time": 3e-9}]}],
      "shapes": [{"type": "box", "from": [0, 0, 0], "to": [4, 3.2, 0.1], "material": "sand"}], "time_step": null})";
  InversionResult const result = Jobs().invert({in_te, dispersive,
                                                plan(R"(
      "synthetic": {"shapes": []}, "mute": {"velocity": 1e8, "before": 4e-9, "after": 20e-9}, "balance": true,
      "offsets": [0, 2.5], "stages": [{"band": [30e6, 60e6], "iterations": 2}], "misfit": ")" +
                                                     misfit + '"')});
  CHECK(result.misfits[0] < 1e-10);
  CHECK(std::ranges::max(result.earth.permittivity) == Approx(9).epsilon(1e-5));
}

TEST_CASE("the estimate leaves right wavelets as they are, under a mute and for a source that fires late") {
  std::string const two_sources = R"({"sources": [{"polarisation": "z", "position": [1, 1.1, 0], "waveform": "pulse"},
      {"polarisation": "z", "position": [1.4, 1, 0], "waveform": "pulse", "start": 30e-9}]})";
  std::string const patch = GENERATE(true, false) ? two_sources : plan(R"("mute": {"before": 38e-9})");
  CHECK(Jobs()
            .invert({patch, plan(R"("synthetic": {"shapes": []}, "estimate_wavelet": true,
      "stages": [{"iterations": 0}])")})
            .misfits[0] < 1e-10);
}

TEST_CASE("bounds and fixed cells hold, and the memory budget changes nothing") {
  std::vector patches{plan(R"("permittivity": {"bounds": [8.9, 9.5]}, "conductivity": {"bounds": [0.003, 0.004]},
      "fixed": [{"from": [0, 0, 0], "to": [1.5, 4, 0.1]}], "stages": [{"iterations": 5}])")};
  Jobs const jobs;
  scene::Model const model = jobs.build(patches);
  InversionResult const result = invert(model, {});
  CHECK(std::ranges::min(result.earth.permittivity) >= 8.9);
  CHECK(std::ranges::max(result.earth.permittivity) == 9.5);
  CHECK(std::ranges::min(result.earth.conductivity) == 0.003);
  CHECK(result.earth.permittivity[model.lattice().offset({14, 20, 0})] == 9);
  CHECK(result.earth.permittivity[model.lattice().offset({15, 20, 0})] != 9);
  CHECK(result.earth.permittivity[model.lattice().offset({35, 20, 0})] == 9);

  patches.push_back(plan(R"("memory": 0.0006)"));
  std::string said;
  CHECK(jobs.invert(patches, {.say = [&](std::string const& line) { said += line; }}).earth.permittivity ==
        result.earth.permittivity);
  CHECK_THAT(said, mentions("recomputed"));
}

TEST_CASE("an inversion that is stopped again and again ends as one that never was") {
  std::string const optimiser = GENERATE("lbfgs", "gauss_newton", "linear");
  Jobs const jobs;
  std::vector const patches{plan(R"("estimate_wavelet": true, "traveltime_start": true, "optimiser": ")" + optimiser +
                                 R"(", "stages": [{"band": [0, 40e6], "iterations": 3}, {"iterations": 3}])")};
  scene::Model const model = jobs.build(patches);
  InversionResult const whole = invert(model, {});

  InversionOptions options{.state_file = jobs.folder / "state"};
  int stops = 0;
  double reached = 0;
  options.progress = [&](double done) {
    if (done > reached) throw reached = done;
  };
  std::optional<InversionResult> result;
  while (!result) {
    try {
      result = invert(model, options);
    } catch (double) {
      ++stops;
    }
  }
  CHECK(stops == 6);
  CHECK(result->misfits == whole.misfits);
  CHECK(result->earth.permittivity == whole.earth.permittivity);
  CHECK(result->after.traces == whole.after.traces);
  CHECK_THROWS_WITH(jobs.invert({}, options), mentions("another job"));
  CHECK(jobs.invert({patches[0], plan(R"("memory": 1)")}, options).misfits == whole.misfits);

  hdf5::Group::open_for_update(options.state_file).write_rows<double>("x", 900, std::vector{0.5});
  CHECK_THROWS_WITH(invert(model, options), mentions("damaged"));
  std::filesystem::resize_file(options.state_file, 5000);
  CHECK_THROWS_WITH(invert(model, options), mentions("damaged"));
}

TEST_CASE("a result is the start of the next job") {
  Jobs const jobs;
  scene::Model const model = jobs.build({plan(R"("stages": [{"iterations": 50, "enough": 0.001}])")});
  InversionResult const first = invert(model, {});
  CHECK(first.misfits.back() <= 0.001);
  CHECK(first.misfits.end()[-2] > 0.001);
  write_inversion(jobs.folder / "first.h5", model, first);
  InversionResult const second =
      jobs.invert({plan(R"("stages": [{"iterations": 0}])"), R"({"shapes": [{"type": "arrays",
      "permittivity": {"file": "first.h5", "dataset": "epsilon"}, "conductivity": {"file": "first.h5", "dataset": "sigma"}}]})"});
  CHECK(second.earth.permittivity == first.earth.permittivity);
  CHECK(second.earth.conductivity == first.earth.conductivity);
}

TEST_CASE("a job that cannot be inverted is refused with the reason") {
  auto const [patch, reason] = GENERATE(table<std::string, std::string>({
      {R"({"inversion": null})", "has no \"inversion\""},
      {plan(R"("synthetic": null)"), "either data or synthetic"},
      {plan(R"("misfit": "envelop")"), "envelope"},
      {plan(R"("permittivity": {"bounds": [0.5, 20]})"), "at least 1"},
      {plan(R"("permittivity": {"bounds": [1, 20]})"), "would be unstable at the lower bound"},
      {plan(R"("permittivity": {"bounds": [10, 20]})"), "the permittivity starts at 9"},
      {plan(R"("stages": [{"band": [9e7, 2e7]}])"), "stages[0]: the band must rise"},
      {plan(R"("offsets": [30, 40])"), "none of the 20 traces is left"},
      {plan(R"("mute": {"after": 5})"), "5 s is beyond the time window"},
      {plan(R"("mute": {"velocity": 0.1, "after": 5e-9})"), "the velocity is 0.1 m/s"},
      {plan(R"("mute": {"velocity": 2e7, "before": 5e-9})"), "mute: leaves nothing"},
      {plan(R"("stages": [{}, {"band": [20, 90]}])"), "stages[1]: the band of 20 to 90 Hz misses the pulse"},
      {plan(R"("memory": 1e-5)"), "one shot needs"},
      {plan(R"("fixed": [{"from": [0, 0, 0], "to": [4, 4, 0.1]}])"), "no cell is free"},
      {R"({"receivers": [{"position": [3.7, 2, 0]}]})", "the receiver of trace 1, at (3.7, 2, 0) m"},
      {R"({"materials": [{"name": "sand", "permittivity": 9, "magnetic_loss": 1}]})", "holds 'sand'"},
      {R"({"waveforms": [{"name": "pulse", "type": "impulse"}]})", "needs a pulse with a band"},
  }));
  CHECK_THROWS_WITH(Jobs().invert({patch}), mentions(reason));
}

}  // namespace
}  // namespace undertow::test
