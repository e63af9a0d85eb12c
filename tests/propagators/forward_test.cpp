// The forward passes against the naive stepper.
#include <span>

#include "propagators/kernels/lookup.hpp"
#include "propagators/simulation.hpp"
#include "tests/propagators/cases.hpp"
#include "tests/propagators/naive.hpp"
#include "tests/support/catch.hpp"

namespace undertow::test {
namespace {

/// One cell; primes; no CPML; layers that meet; rows of many blocks. No depth divides all the step counts.
std::vector<Shape> awkward_shapes(Scheme scheme) {
  if (scheme == Scheme::em3d) {
    return {{{1, 1, 1}, 0, 1, 3}, {{7, 5, 3}, 0, 2, 7}, {{5, 6, 16}, 3, 3, 5, true}, {{23, 29, 67}, 3, 1, 7}};
  }
  return {{{1, 1, 1}, 0, 1, 3},
          {{13, 1, 7}, 0, 2, 13},
          {{6, 1, 32}, 9, 3, 7, true},
          {{131, 1, 83}, 5, 1, 19},
          {{23, 1, 701}, 4, 2, 13}};
}

template <class Real>
struct Outcome {
  StateArrays<Real> state;
  Array<Real> traces;
};

template <class Real>
Outcome<Real> naive_outcome(Case<Real> const& problem, Outcome<Real> outcome) {
  std::size_t const cells = problem.grid.cells();
  for (int shot = 0; shot < problem.shape.shots; ++shot) {
    NaiveStepper naive(problem.grid, [&](Field field, std::size_t cell) {
      std::size_t const i = cell + (problem.shape.per_shot ? shot * cells : 0);
      return is_electric(field) ? Material{problem.decay[i], problem.gain[i], {}}
                                : Material{1, problem.magnetic_gain[i], {}};
    });
    auto const each_array = [&](auto const& copy) {
      for (int f = 0; f < 6; ++f) {
        copy(outcome.state.fields[f], naive.fields[f]);
        for (int axis = 0; axis < 3; ++axis) copy(outcome.state.memories[f][axis], naive.memories[f][axis]);
      }
    };
    each_array(
        [&](auto& all, auto& own) { all.empty() ? own.begin() : std::copy_n(&all[shot * cells], cells, own.begin()); });
    auto const at = [&](Point const& point) -> double& {
      return naive.fields[static_cast<int>(point.field)][naive.index(point.cell)];
    };
    for (int t = 0; t < problem.shape.steps; ++t) {
      naive.update(false);
      naive.update(true);
      for (std::size_t i = 0; i < problem.sources.size(); ++i) {
        if (problem.sources[i].shot == shot) at(problem.sources[i]) += problem.wavelets[t * problem.sources.size() + i];
      }
      for (std::size_t i = 0; i < problem.receivers.size(); ++i) {
        if (problem.receivers[i].shot == shot)
          outcome.traces[t * problem.receivers.size() + i] = at(problem.receivers[i]);
      }
    }
    each_array(
        [&](auto& all, auto& own) { all.empty() ? nullptr : std::copy_n(own.begin(), cells, &all[shot * cells]); });
  }
  return outcome;
}

/// In two calls, so that the second restarts from the state of the first.
template <class Real>
Outcome<Real> outcome_on(Backend backend, Pass pass, Case<Real>& problem, Outcome<Real> outcome, int threads = 0) {
  Run<Real> run = problem.run(pass);
  outcome.state.attach(run);
  run.outputs.series[0] = outcome.traces.get();
  run.steps = 2;
  run_on(backend, run, threads);
  run.first_time = run.steps;
  run.steps = problem.shape.steps - run.first_time;
  run_on(backend, run, threads);
  return outcome;
}

template <class Real>
double worst_distance(Outcome<Real> const& actual, Outcome<Real> const& expected) {
  double sum = distance(actual.traces, expected.traces);
  for (int f = 0; f < 6; ++f) {
    sum += distance(actual.state.fields[f], expected.state.fields[f]);
    for (int axis = 0; axis < 3; ++axis)
      sum += distance(actual.state.memories[f][axis], expected.state.memories[f][axis]);
  }
  return sum;
}

TEMPLATE_TEST_CASE("every schedule matches the naive stepper", "[forward]", float, double) {
  Scheme const scheme = GENERATE(Scheme::tm, Scheme::te, Scheme::em3d);
  int const order = GENERATE(2, 4, 6, 8);
  Random random;
  for (Shape const& shape : awkward_shapes(scheme)) {
    if (!is_built(scheme, order, precision_of<TestType>)) return;
    Case<TestType> problem(scheme, order, shape, random);
    Outcome<TestType> const start{{problem, random, 1}, Array<TestType>(problem.data_size())};
    Outcome<TestType> const expected = naive_outcome(problem, start);
    for (Backend const backend : backends(problem.grid, precision_of<TestType>)) {
      for (Pass const pass : {Pass::forward, Pass::materials}) {
        if (!has_pass(scheme, pass)) continue;
        INFO(describe(problem.grid, shape) << ", " << name(pass) << " on " << name(backend));
        CHECK(worst_distance(outcome_on(backend, pass, problem, start), expected) < rounding<TestType>);
      }
    }
  }
}

TEST_CASE("results do not depend on the number of threads", "[forward]") {
  auto const [scheme, shape] = GENERATE(std::pair{Scheme::tm, Shape{{700, 1, 900}, 9, 1, 37}},
                                        std::pair{Scheme::em3d, Shape{{70, 90, 70}, 4, 1, 11}});
  if (!is_built(scheme, 4, Precision::float32)) return;
  Random random;
  Case<float> problem(scheme, 4, shape, random);
  Outcome<float> const start{{problem, random, 1}, Array<float>(problem.data_size())};
  Outcome<float> const alone = outcome_on(Backend::threads, Pass::forward, problem, start, 1);
  for (int const threads : {2, 3, 7, 0}) {
    CHECK(worst_distance(outcome_on(Backend::threads, Pass::forward, problem, start, threads), alone) == 0);
  }
}

TEST_CASE("kernels, views and regions are labelled", "[forward]") {
  Random random;
  Case<float> problem(Scheme::tm, 2, {{600, 1, 900}, 5, 4, 9}, random);
  for (Backend const backend : backends(problem.grid, Precision::float32)) {
    std::vector<std::string> const labels = labels_during([&] { run_on(backend, problem.run(Pass::forward)); });
    for (std::string const& label : labels) CHECK((label.starts_with("undertow::") || label.starts_with("Kokkos::")));
    for (char const* const wanted :
         {"undertow::state", "undertow::tm::forward::run",
          backend == Backend::cuda ? "undertow::tm::forward::tile" : "undertow::tm::forward::wavefront"}) {
      CHECK(std::ranges::count(labels, wanted) > 0);
    }
  }
}

TEST_CASE("Debye poles follow their recurrence, across a restart", "[forward]") {
  Scheme const scheme = GENERATE(Scheme::tm, Scheme::em3d);
  int const poles = GENERATE(1, 3, 40);  // the last do not fit a GPU's scratch
  Random random;
  Case<double> problem(scheme, 2, {{9, 7, 37}, 2, 2, 11, poles == 3}, random);
  std::size_t const size = problem.decay.size();
  Array<double> decay = random.array<double>(poles * size, 0.5, 0.9);
  Array<double> gain = random.array<double>(poles * size, 0, 0.1);
  Array<double> weight = random.array<double>(poles * size, -0.2 / poles, 0);

  for (Backend const backend : backends(problem.grid, Precision::float64)) {
    Outcome<double> actual{{problem, random, 1}, Array<double>(problem.data_size())};
    Outcome<double> expected = actual;
    std::vector<Array<double>> polarisation(3, random.array<double>(poles * problem.state_size()));
    auto expected_polarisation = polarisation;

    Run<double> run = problem.run(Pass::materials);
    run.inputs = {};
    actual.state.attach(run);
    run.debye = {poles, decay.get(), gain.get(), weight.get(), {}};
    for (int c = 0; c < 3; ++c)
      run.debye.polarisation[c] = has_field(scheme, static_cast<Field>(c)) ? polarisation[c].get() : nullptr;
    for (int const steps : {4, 7}) {
      run.steps = steps;
      run_on(backend, run);
    }

    Case<double> single = problem;
    single.shape.steps = 1;
    single.sources = single.receivers = {};
    std::size_t const cells = problem.grid.cells();
    for (int t = 0; t < 11; ++t) {
      Outcome<double> const before = expected;
      expected = naive_outcome(single, before);
      for (int c = 0; c < 3; ++c) {
        for (std::size_t i = 0; i < expected.state.fields[c].size(); ++i) {
          auto const state = [&](int p) -> double& {
            return expected_polarisation[c][(i / cells * poles + p) * cells + i % cells];
          };
          double& field = expected.state.fields[c][i];
          for (int p = 0; p < poles; ++p) field += weight[p * size + i % size] * state(p);
          for (int p = 0; p < poles; ++p) {
            state(p) =
                decay[p * size + i % size] * state(p) + gain[p * size + i % size] * (field + before.state.fields[c][i]);
          }
        }
      }
    }
    INFO(name(scheme) << " with " << poles << " poles on " << name(backend));
    CHECK(worst_distance(actual, expected) < rounding<double>);
    CHECK(distance(polarisation[1], expected_polarisation[1]) < rounding<double>);
  }
}

TEMPLATE_TEST_CASE("a simulation in dispersive materials, with layers of either order, matches the naive stepper",
                   "[forward]", float, double) {
  Scheme const scheme = GENERATE(Scheme::tm, Scheme::te, Scheme::em3d);
  int const order = GENERATE(2, 4, 8);
  if (!is_built(scheme, order, precision_of<TestType>)) return;
  Random random;
  Shape const shape{{13, 11, 45}, 3, 2, 21};
  Grid grid = random_grid(scheme, order, shape, random);
  if (GENERATE(false, true)) {
    for (Axis& axis : grid.axes) {
      axis.second_electric = axis.electric;
      axis.second_magnetic = axis.magnetic;
      for (Layers* const layers : {&axis.second_electric, &axis.second_magnetic}) {
        std::ranges::reverse(layers->low);
        std::ranges::reverse(layers->high);
      }
    }
  }
  auto const material = [](Field field, std::uint32_t id) {
    Material result{1 - 0.01 * id, 0.3 + 0.02 * id + 0.01 * axis_of(field), {}};
    if (is_electric(field) && id % 2 == 1) result.poles.push_back({{-0.1, 0.05}, {0.7, 0.3}, {0.1, -0.05}});
    if (is_electric(field) && id >= 2) result.poles.push_back({-0.1, 0.8, 0.05});
    return id == 4 ? Material{} : result;
  };
  auto const id_of = [](int medium, Field field, std::size_t cell) {
    return (cell / 7 + medium + static_cast<int>(field)) % 5;
  };
  MaterialMap const map{2,
                        [&](int medium, Field field, int i, int j, std::span<std::uint32_t> ids) {
                          for (std::size_t k = 0; k < ids.size(); ++k)
                            ids[k] = id_of(medium, field, (i * grid.axes[1].cells + j) * ids.size() + k);
                        },
                        material};
  Batch const batch{2, random_points(grid, whole(grid), 2, 9, true, random),
                    random_points(grid, whole(grid), 2, 30, true, random)};
  Array<double> const amounts = random.array<double>(shape.steps * batch.sources.size());

  std::vector<double> expected(shape.steps * batch.receivers.size());
  std::vector<double> last_field;
  for (int shot = 0; shot < 2; ++shot) {
    NaiveStepper naive(grid, [&](Field field, std::size_t cell) { return material(field, id_of(shot, field, cell)); });
    auto const at = [&](Point const& point) -> double& {
      return naive.fields[static_cast<int>(point.field)][naive.index(point.cell)];
    };
    for (int half = 0; half < 2 * shape.steps; ++half) {
      naive.update(half % 2 == 1);
      for (std::size_t i = 0; i < batch.sources.size(); ++i) {
        Point const& source = batch.sources[i];
        if (source.shot == shot && is_electric(source.field) == (half % 2 == 1))
          at(source) += amounts[half / 2 * batch.sources.size() + i];
      }
      for (std::size_t i = 0; i < batch.receivers.size(); ++i) {
        if (batch.receivers[i].shot == shot) expected[half / 2 * batch.receivers.size() + i] = at(batch.receivers[i]);
      }
    }
    last_field = naive.fields[static_cast<int>(fields_of(scheme).back())];
  }

  for (Device const device : devices()) {
    INFO(describe(grid, shape) << " on " << name(device));
    Simulation simulation({device, precision_of<TestType>, grid, map});
    for (int repeat = 0; repeat < 2; ++repeat) {  // a new batch forgets the last
      std::vector<double> traces(expected.size());
      simulation.start(batch);
      simulation.advance(shape.steps, amounts, traces);
      CHECK(distance(traces, expected) < rounding<TestType>);
      CHECK(distance(simulation.field(1, fields_of(scheme).back()), last_field) < rounding<TestType>);
    }
    CHECK_THROWS_WITH(simulation.start({1, {{0, fields_of(scheme)[0], {13, 0, 0}}}, {}}), mentions("outside"));
  }
}

/// A lossy medium of stripes, for grids of any size.
MaterialMap stripes() {
  return {1,
          [](int /*medium*/, Field /*field*/, int i, int /*j*/, std::span<std::uint32_t> ids) {
            std::ranges::fill(ids, i % 2);
          },
          [](Field /*field*/, std::uint32_t id) {
            return Material{0.999, 0.2 + 0.05 * id, {}};
          }};
}

TEST_CASE("skipping quiet cells changes no trace", "[forward]") {
  auto const [scheme, shape] = GENERATE(std::pair{Scheme::tm, Shape{{420, 1, 700}, 6, 3, 150}},
                                        std::pair{Scheme::em3d, Shape{{90, 100, 150}, 4, 3, 41}});
  int const order = GENERATE(2, 4);
  if (!is_built(scheme, order, Precision::float32)) return;
  Random random;
  Grid const grid = random_grid(scheme, order, shape, random);
  Batch batch{shape.shots, {}, {}};
  for (int shot = 0; shot < shape.shots; ++shot) {
    auto const near_source = [&](int distance) {
      return Cell{shot * 30 + 2 + distance, grid.axes[1].cells / 2, shot * 55 + 3 + distance};
    };
    batch.sources.push_back({shot, shot == 1 ? Field::h0 : Field::e1, near_source(0)});
    for (Field const field : {Field::e1, Field::h2}) batch.receivers.push_back({shot, field, near_source(4 + shot)});
  }
  Array<double> const amounts = random.array<double>(shape.steps * batch.sources.size());

  for (Device const device : devices()) {
    INFO(describe(grid, shape) << " on " << name(device));
    Simulation simulation({device, Precision::float32, grid, stripes()});
    auto const run = [&, steps = shape.steps](Batch const& which) {
      std::vector<double> traces(steps * batch.receivers.size());
      simulation.start(which);
      // In two calls, so that the second must go on from the time of the first.
      std::size_t const first = 10, sources = batch.sources.size(), receivers = batch.receivers.size();
      simulation.advance(first, std::span(amounts).first(first * sources), std::span(traces).first(first * receivers));
      simulation.advance(steps - first, std::span(amounts).subspan(first * sources),
                         std::span(traces).subspan(first * receivers));
      return std::pair{traces, simulation.field(0, Field::e1)};
    };
    setenv("UNDERTOW_EVERY_CELL", "1", 1);
    auto const everywhere = run(batch);
    unsetenv("UNDERTOW_EVERY_CELL");
    CHECK(std::ranges::none_of(std::span(everywhere.first).last(batch.receivers.size()),
                               [](double x) { return x == 0; }));
    CHECK((run(batch) == everywhere));

    Batch for_traces = batch;
    for_traces.steps_for_traces = shape.steps;
    auto const left_behind = run(for_traces);
    CHECK((left_behind.first == everywhere.first));
    if (device == Device::cpu) CHECK((left_behind.second != everywhere.second));
  }
}

// Hidden, since it needs 30 GB on a CPU and 60 on a GPU.
TEST_CASE("a grid of more than 2^31 cells has the traces of a small one", "[.large]") {
  Scheme const scheme = GENERATE(Scheme::tm, Scheme::em3d);
  bool const is_3d = scheme == Scheme::em3d;
  auto const traces_in = [&](Device device, int cells) {
    Grid const grid{scheme, 2, {Axis{cells, 1, {}, {}}, Axis{is_3d ? cells : 1, 1, {}, {}}, Axis{cells, 1, {}, {}}}};
    Cell const source{cells - 6, is_3d ? cells - 5 : 0, cells - 7}, receiver{cells - 2, source[1], cells - 3};
    Simulation simulation({device, Precision::float32, grid, stripes()});
    simulation.start({1, {{0, Field::e1, source}}, {{0, Field::e1, receiver}}});
    std::vector<double> traces(20);
    simulation.advance(20, std::vector<double>(20, 1), traces);
    return traces;
  };
  setenv("UNDERTOW_EVERY_CELL", "1", 1);
  for (Device const device : devices()) {
    INFO(name(scheme) << " on " << name(device));
    // In 3D it is the fields' array that has more than 2^31 numbers.
    CHECK(distance(traces_in(device, is_3d ? 720 : 46400), traces_in(device, 64)) < rounding<float>);
  }
  unsetenv("UNDERTOW_EVERY_CELL");
}

}  // namespace
}  // namespace undertow::test
