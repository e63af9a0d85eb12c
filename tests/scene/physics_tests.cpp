#include <complex>
#include <numbers>
#include <numeric>

#include "core/constants.hpp"
#include "tests/scene/workshop.hpp"

namespace undertow::test {

using namespace scene;
using namespace std::complex_literals;
using std::numbers::pi;

namespace {

using Complex = std::complex<double>;

/// The Fourier transform, with sample 0 at `phase` time steps.
Complex spectrum(Series const& series, double frequency, double time_step, double phase = 0) {
  Complex sum;
  for (std::size_t n = 0; n < series.size(); ++n) {
    sum += std::polar(time_step, -2 * pi * frequency * (static_cast<double>(n) + phase) * time_step) * series[n];
  }
  return sum;
}

/// Hankel's function of the second kind and order 0, for arguments above 3.
Complex hankel(Complex z) {
  return std::sqrt(2. / (pi * z)) * std::exp(-1i * (z - pi / 4)) * (1. + 1i / (8. * z) - 9. / (128. * z * z));
}

Series samples_of(Result const& result) {
  return waveform_samples(result.model.scene, result.model.lattice(), result.model.scene.sources[0]);
}

/// A source in uniform `ground`, and a receiver 0.2 m from it.
Scene line_source(std::string const& ground, std::string const& source, std::string const& cell = "0.004") {
  return Workshop().read("#domain: 0.56 0.36 " + cell + "\n#dx_dy_dz: " + cell + ' ' + cell + ' ' + cell +
                         "\n#time_window: 12e-9\n#waveform: ricker 1 8e8 w\n#rx: 0.38 0.18 0\n#box: 0 0 0 0.56 0.36 " +
                         cell + " ground\n" + source + ": z 0.18 0.18 0 w\n" + ground);
}

constexpr double hertz = 8e8, omega = 2 * pi * hertz;

/// The relative error in Ez of a line of current, at one frequency.
double line_current_error(Scene const& scene, Complex permittivity, Complex permeability) {
  Result const result = run(Model(scene));
  double const dt = result.model.lattice().time_step;
  Complex const k = omega / light_speed * std::sqrt(permittivity) * std::sqrt(permeability);
  Complex const expected = -omega * vacuum_permeability * permeability / 4. * hankel(k * .2);
  return std::abs(spectrum(result.trace(), hertz, dt) / spectrum(samples_of(result), hertz, dt, .5) / expected - 1.);
}

std::string const all_sources[] = {"#hertzian_dipole: z @ w", "#magnetic_dipole: x @ w", "#voltage_source: z @ 50 w",
                                   "#voltage_source: z @ 0 w", "#transmission_line: z @ 75 w"};

std::string const lumpy = "#box: 0 0 0 0.6 0.3 0.01 sand\n#cylinder: 0.3 0.25 0 0.3 0.25 0.01 0.06 clay\n";

}  // namespace

TEST_CASE("a line of current gives the analytic field in every kind of material") {
  double const resonance = 2 * pi * 1.2e9, plasma = 2 * pi * 5e8;
  auto const lorentz = [&](double damping) {
    return 2. + resonance * resonance / (resonance * resonance + 2i * omega * damping - omega * omega);
  };
  std::string const base = "#material: 2 0 1 0 ground\n";
  struct Ground {
    std::string text;
    Complex permittivity, permeability;
  };
  for (Ground const& ground : std::vector<Ground>{
           {"#material: 3 0.02 1 0 ground", 3. + .02 / (1i * omega * vacuum_permittivity), 1},
           {"#material: 1 0 2.5 2000 ground", 1, 2.5 + 2000. / (1i * omega * vacuum_permeability)},
           {base + "#add_dispersion_debye: 2 1 1e-10 0.5 1e-9 ground",
            2. + 1. / (1. + 1e-10i * omega) + .5 / (1. + 1e-9i * omega), 1},
           {base + "#add_dispersion_lorentz: 1 1 1.2e9 1e9 ground", lorentz(1e9), 1},
           {base + "#add_dispersion_lorentz: 1 1 1.2e9 2e10 ground", lorentz(2e10), 1},
           {base + "#add_dispersion_drude: 1 5e8 2e9 ground", 2. - plasma * plasma / (omega * omega - 2e9i * omega), 1},
       }) {
    CAPTURE(ground.text);
    Scene const scene = line_source(ground.text, "#hertzian_dipole");
    CHECK(line_current_error(scene, ground.permittivity, ground.permeability) < 8e-3);
    CHECK(std::abs(relative_permittivity(scene.materials[0], hertz) - ground.permittivity) < 1e-9);
  }
}

TEST_CASE("a higher order is more accurate on coarse cells") {
  if (!has_kernel(Scheme::tm, 4, Precision::float64)) return;
  Scene scene = line_source("#material: 9 0 1 0 ground", "#hertzian_dipole", "0.01");
  double const second = line_current_error(scene, 9, 1);
  scene.order = 4;
  scene.precision = Precision::float64;
  CHECK(line_current_error(scene, 9, 1) < second / 4);
}

TEST_CASE("in TE a magnetic line gives the analytic field") {
  Scene scene = line_source("#material: 3 0 1 0 ground", "#magnetic_dipole");
  scene.mode = Mode::te;
  Result const result = run(build_and_check(scene, Device::cpu).model);
  double const dt = result.model.lattice().time_step;
  Complex const expected =
      -omega * vacuum_permittivity * 3 / 4 * hankel(omega / light_speed * std::sqrt(3) * .2) / .004;
  Complex const found = spectrum(result.trace("rxs/rx1/Hz"), hertz, dt, -.5) / spectrum(samples_of(result), hertz, dt);
  CHECK(std::abs(found / expected - 1.) < 8e-3);
  CHECK(result.trace("rxs/rx1/Ez").empty());
}

TEST_CASE("a 2D model gives the same traces along any flat axis") {
  Workshop const shop;
  Series const along_z = shop.run(plane + plane_antennas + "#box: 0 0 0 0.6 0.3 0.01 clay").trace();
  std::string const y = "#hertzian_dipole: y 0.2 0 0.4 w\n#rx: 0.35 0 0.42\n#box: 0 0 0 0.6 0.01 0.3 clay";
  std::string const x = "#hertzian_dipole: x 0 0.2 0.4 w\n#rx: 0 0.35 0.42\n#box: 0 0 0 0.01 0.6 0.3 clay";
  CHECK(misfit(shop.run(replaced(plane, "0.6 0.6 0.01", "0.6 0.01 0.6") + y).trace("rxs/rx1/Ey"), along_z) < 1e-5);
  CHECK(misfit(shop.run(replaced(plane, "0.6 0.6 0.01", "0.01 0.6 0.6") + x).trace("rxs/rx1/Ex"), along_z) < 1e-5);
}

TEST_CASE("a 3D model gives the same traces whichever of its axes is the longest") {
  std::string const inside =
      "#hertzian_dipole: y 0.1 0.12 0.11 w\n#rx: 0.14 0.1 0.13\n#sphere: 0.12 0.1 0.1 0.04 clay\n";
  // Nothing returns from the far sides within 14 steps.
  auto const scan = [&](char const* size) {
    return Workshop()
        .run(replaced(replaced(replaced(cube, "0.24 0.24 0.24", size), "4e-9", "14"), "ricker", "impulse") + inside)
        .scan;
  };
  Scan const along_x = scan("0.3 0.24 0.24"), along_y = scan("0.24 0.3 0.24"), along_z = scan("0.24 0.24 0.3");
  for (std::size_t n = 0; n < 6; ++n) {
    CHECK(misfit(along_x[n].values, along_z[n].values) < 1e-5);
    CHECK(misfit(along_y[n].values, along_z[n].values) < 1e-5);
  }
}

TEST_CASE("waveforms have their shapes") {
  auto const signal = [](WaveType type) { return Signal({{}, "w", type, 2, 1e9, {}, {}, {}}, 1e-12); };
  auto const slope = [](Signal const& f, double t) { return (f(t + 1e-14) - f(t - 1e-14)) / 2e-14; };
  double const narrow = 1e-9, wide = std::sqrt(2) * 1e-9, t = 0.8e-9;
  CHECK(signal(WaveType::gaussian)(t) == Approx(2 * std::exp(-2 * pi * pi * .04)));
  CHECK(signal(WaveType::gaussiandot)(t) == Approx(slope(signal(WaveType::gaussian), t)));
  CHECK(signal(WaveType::gaussianprime)(t) == signal(WaveType::gaussiandot)(t));
  CHECK(signal(WaveType::gaussiandoubleprime)(t) == Approx(slope(signal(WaveType::gaussianprime), t)));
  CHECK(signal(WaveType::gaussiandotnorm)(narrow - 1e-9 / (2 * pi)) == Approx(2));
  CHECK(signal(WaveType::ricker)(wide) == Approx(2));
  CHECK(signal(WaveType::ricker)(wide + 1e-9 / (pi * std::sqrt(2))) == Approx(0).margin(1e-12));
  CHECK(signal(WaveType::gaussiandotdotnorm)(t) == -signal(WaveType::ricker)(t));
  CHECK(signal(WaveType::gaussiandotdot)(t) == Approx(-2 * pi * pi * 1e18 * signal(WaveType::ricker)(t)));
  CHECK(signal(WaveType::sine)(.25e-9) == Approx(2));
  CHECK(signal(WaveType::sine)(1.25e-9) == 0);
  CHECK(signal(WaveType::contsine)(1.25e-9) == Approx(2 * 1.25 / 4));
  CHECK(signal(WaveType::contsine)(5.25e-9) == Approx(2));
}

TEST_CASE("a start delays a source, and a stop cuts it off") {
  Scene const scene = Workshop().read(plane + "#hertzian_dipole: z 0.2 0.4 0 w 1e-9 3.3e-9\n");
  Lattice const lattice(scene);
  Series const samples = waveform_samples(scene, lattice, scene.sources[0]);
  Signal const wavelet(scene.waveforms[0], lattice.time_step);
  CHECK(samples[41] == 0);
  CHECK(samples[139] == Approx(wavelet(139.5 * lattice.time_step - 1e-9)));
  CHECK(samples[140] == 0);
}

TEST_CASE("an impulse response convolved with the stored wavelet is the direct run") {
  Workshop const shop;
  for (std::string const& source : all_sources) {
    CAPTURE(source);
    std::string const text = plane + lumpy + "#rx: 0.35 0.42 0\n" + replaced(source, "@", "0.2 0.4 0");
    Result const direct = shop.run(text);
    Series const response = shop.run(replaced(text, "ricker", "impulse")).trace(), wavelet = samples_of(direct);
    Series convolved(response.size());
    for (std::size_t n = 0; n < convolved.size(); ++n) {
      for (std::size_t m = 0; m <= n; ++m) convolved[n] += response[n - m] * wavelet[m];
    }
    CHECK(misfit(convolved, direct.trace()) < 1e-4);  // the rounding of floats in a response that is all frequencies
  }
}

TEST_CASE("stepping moves every kind of source") {
  Workshop const shop;
  std::string const stepped = plane + lumpy + "#src_steps: 0.03 -0.05 0\n#rx_steps: 0.01 0 0\n#rx: 0.35 0.42 0\n";
  for (std::string const& source : all_sources) {
    CAPTURE(source);
    Result const scan = shop.run(stepped + replaced(source, "@", "0.2 0.4 0"), 4);
    Result const last = shop.run(plane + lumpy + "#rx: 0.38 0.42 0\n" + replaced(source, "@", "0.29 0.25 0"));
    CHECK(scan.trace("rxs/rx1/Ez", 3) == last.trace());
  }
}

TEST_CASE("traces do not depend on how they are batched, or on sharing a shot") {
  Workshop const shop;
  std::string const text = plane + lumpy + plane_antennas + "#rx_steps: 0.02 0 0\n";
  CHECK(misfit(shop.run(text, 5).trace("rxs/rx1/Hx", 4),
               shop.run(replaced(text, "0.35 0.42", "0.43 0.42")).trace("rxs/rx1/Hx")) < 1e-6);
  std::string const moving = text + "#src_steps: 0.01 0 0\n";
  Result const singly = run(shop.check(moving, 5).model, {.bytes_per_shot = std::size_t{1} << 60});
  CHECK(singly.scan[2].values == shop.run(moving, 5).scan[2].values);
}

TEST_CASE("voltage sources and transmission lines obey their circuits") {
  Workshop const shop;
  std::string const wire = replaced(cube, "4e-9", "8e-9") + R"(#edge: 0.12 0.12 0.06 0.12 0.12 0.11 pec
#edge: 0.12 0.12 0.12 0.12 0.12 0.17 pec
#rx: 0.12 0.12 0.11 gap Ez Iz
)";
  double const resistance = GENERATE(50, 300);
  std::string const port = ": z 0.12 0.12 0.11 " + std::to_string(resistance) + " w";
  Result const hard = shop.run(wire + "#voltage_source: z 0.12 0.12 0.11 0 w");
  double const dt = hard.model.lattice().time_step, f = 6e8;
  auto const volts = [&](Result const& result) { return spectrum(result.trace(), f, dt) * -.01; };
  auto const amperes = [&](Result const& result) { return spectrum(result.trace("rxs/rx1/Iz"), f, dt, -.5); };
  Complex const drive = spectrum(samples_of(hard), f, dt, .5);
  CHECK(hard.trace()[101] == Approx(-samples_of(hard)[100] / .01));

  // The source also charges the gap.
  Result const soft = shop.run(wire + "#voltage_source" + port);
  Complex const charging = 2i * pi * f * vacuum_permittivity * .01 * volts(soft);
  CHECK(std::abs((volts(soft) + resistance * (amperes(soft) + charging)) / drive - 1.) < 2e-3);

  // The total is the incident wave plus one that returns; the current is read half a cell of the line further on.
  Result const fed = shop.run(wire + "#transmission_line" + port);
  IncidentWave const incident = incident_wave(fed.model.scene, fed.model.lattice(), fed.model.scene.sources[0]);
  Complex const returning = spectrum(fed.trace("tls/tl1/Vtotal"), f, dt) - spectrum(incident.voltage, f, dt);
  Complex const expected =
      spectrum(incident.current, f, dt, -.5) -
      returning / resistance * std::polar(1., pi * f * line_cell(fed.model.lattice()) / light_speed);
  CHECK(std::abs((spectrum(fed.trace("tls/tl1/Itotal"), f, dt, -.5) - expected) * resistance / drive) < 1e-2);
}

TEST_CASE("a hard source or a line is there only from its start to its stop") {
  std::string const port = GENERATE("#voltage_source: z 0.2 0.3 0 0 ", "#transmission_line: z 0.2 0.3 0 300 ");
  int const order = GENERATE(2, 4);
  if (!has_kernel(Scheme::tm, order, Precision::float32)) return;
  auto const trace = [&](std::string const& sources) {
    Scene scene = Workshop().read(replaced(plane, "4e-9", "7e-9") + lumpy + R"(#add_dispersion_debye: 1 2 1e-10 sand
#waveform: ricker 0 6e8 silence
#rx: 0.22 0.3 0
)" + sources);
    scene.order = order;
    return run(Model(scene)).trace();
  };
  auto const start_of = [](Series const& series) { return Series(series.begin(), series.begin() + 120); };
  CHECK(misfit(start_of(trace(port + "w 0 3e-9")), start_of(trace(port + "w"))) < 1e-5);

  std::string const dipole = "#hertzian_dipole: z 0.3 0.4 0 w\n";
  Series const undisturbed = trace(dipole);
  CHECK(misfit(trace(dipole + port + "silence 0 2e-10"), undisturbed) < 1e-5);
  CHECK(misfit(start_of(trace(dipole + port + "silence 3e-9 1")), start_of(undisturbed)) < 1e-5);
  CHECK(misfit(trace(dipole + port + "silence 2e-10 1"), trace(dipole + port + "silence")) < 1e-5);
  CHECK(misfit(trace(dipole + port + "silence"), undisturbed) > 1e-2);
}

TEST_CASE("a line of high impedance stays stable in a closed box") {
  Series const volts = Workshop()
                           .run(
                               "#domain: 0.1 0.1 0.01\n#dx_dy_dz: 0.01 0.01 0.01\n#time_window: 40000\n#pml_cells: 0\n"
                               "#waveform: impulse 1 1 w\n#transmission_line: z 0.04 0.05 0 376 w")
                           .trace("tls/tl1/Vtotal");
  CHECK(std::ranges::max(std::span(volts).last(1000)) < 1e-2 * std::ranges::max(volts));
}

TEST_CASE("interpolated antennas can sit anywhere, and are reciprocal") {
  Mode const mode = GENERATE(Mode::tm, Mode::te);
  Direction const direction = mode == Mode::tm ? Direction::z : Direction::y;
  auto const trace = [&](std::string const& ground, Vector const& source, Vector const& receiver) {
    Scene scene = Workshop().read(plane + plane_antennas + ground);
    scene.mode = mode;
    scene.placement = Placement::exact;
    scene.sources[0].polarisation = direction;
    scene.sources[0].position = source;
    scene.receivers[0].position = receiver;
    return run(Model(scene)).trace(mode == Mode::tm ? "rxs/rx1/Ez" : "rxs/rx1/Ey");
  };
  Vector const a{.2037, .3261, 0}, b{.3737, .2861, 0};
  CHECK(misfit(trace("", a, b), trace("", {.2, .32, 0}, {.37, .28, 0})) < 2e-3);
  CHECK(misfit(trace("", {.2, .32, 0}, {.374, .28, 0}), trace("", {.2, .32, 0}, {.37, .28, 0})) > 3e-2);
  CHECK(misfit(trace(lumpy, a, b), trace(lumpy, b, a)) < 1e-5);
}

TEST_CASE("over flat layers, traces 15 cells from the side agree with those from the middle") {
  std::string const layers = R"(#dx_dy_dz: 0.01 0.01 0.01
#time_window: 12e-9
#waveform: ricker 1 4e8 w
#material: 4 0.002 1 0 sand
#material: 9 0.01 1 0 clay
#src_steps: 0.4 0 0
#rx_steps: 0.4 0 0
)";
  std::string const flat = R"(#domain: 1.2 0.7 0.01
#box: 0 0 0 1.2 0.5 0.01 sand
#box: 0 0 0 1.2 0.25 0.01 clay
#hertzian_dipole: z 0.15 0.51 0 w
#rx: 0.25 0.51 0
)";
  std::string const solid = R"(#domain: 1.2 0.7 0.5
#box: 0 0 0 1.2 0.5 0.5 sand
#box: 0 0 0 1.2 0.25 0.5 clay
#hertzian_dipole: z 0.15 0.51 0.25 w
#rx: 0.25 0.51 0.25
)";
  Result const result = Workshop().run(layers + GENERATE_COPY(flat, solid), 2);
  CHECK(misfit(result.trace("rxs/rx1/Ez", 0), result.trace("rxs/rx1/Ez", 1)) < 1e-3);
}

TEST_CASE("a scene that records only E has the traces of one that records H too") {
  std::string const ground = GENERATE("#cylinder: 0.3 0.2 0 0.3 0.2 0.01 0.05 pec\n",
                                      "#material: 2 0 3 0 ferrite\n#box: 0.2 0.1 0 0.4 0.2 0.01 ferrite\n",
                                      "#add_dispersion_debye: 1 3 1e-9 sand\n");
  Scene scene = Workshop().read(plane + plane_antennas + "#box: 0 0 0 0.6 0.28 0.01 sand\n" + ground);
  Series const with_h = run(Model(scene)).trace();
  scene.receivers[0].outputs = {Component::ez};
  CHECK(misfit(run(Model(scene)).trace(), with_h) < 1e-5);
}

TEST_CASE("an unstable run stops, and says so") {
  Scene scene = Workshop().read(replaced(plane, "4e-9", "2000") + plane_antennas);
  scene.time_step = 1.01 * Lattice(scene).vacuum_limit;
  CHECK_THROWS_WITH(run(Model(scene)), mentions("trace 1 went unstable"));
}

}  // namespace undertow::test
