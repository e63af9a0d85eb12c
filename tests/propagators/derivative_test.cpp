// Tangents and adjoints: against each other, against differences, and across ways of keeping the history.
#include <map>

#include "propagators/kernels/lookup.hpp"
#include "tests/propagators/derivatives.hpp"
#include "tests/support/catch.hpp"

namespace undertow::test {
namespace {

Shape shape_for(Scheme scheme, bool per_shot = false) {
  return scheme == Scheme::tm ? Shape{{19, 1, 53}, 3, 2, 23, per_shot} : Shape{{9, 13, 21}, 2, 2, 11, per_shot};
}

/// Halving the step must quarter what a first-order expansion leaves.
template <class Remainder>
void check_second_order(Remainder const& remainder) {
  double const coarse = remainder(1e-3);
  CHECK(coarse > 1e-12);
  CHECK(coarse / remainder(5e-4) == Approx(4).epsilon(0.02));
}

TEST_CASE("each derivative pass passes its dot-product and Taylor tests", "[derivatives]") {
  Scheme const scheme = GENERATE(Scheme::tm, Scheme::em3d);
  int const order = GENERATE(2, 4, 6, 8);
  Random random;
  Case<double> const problem(scheme, order, shape_for(scheme, order == 4), random, true);
  auto const v = Parameters<double>::random_like(problem, random);
  auto const w = Parameters<double>::random_like(problem, random);
  Array<double> const weights = random.array<double>(problem.data_size());

  for (Backend const backend : backends(problem.grid, Precision::float64)) {
    INFO(describe(problem.grid, problem.shape) << " on " << name(backend));
    Derivatives<double> at(backend, problem);
    Array<double> const data = at.forward();
    Parameters<double> const gradient = at.adjoint(weights);
    Array<double> const change = at.tangent(v);
    auto const [same_gradient, curvature] = at.adjoint_tangent(v, weights);
    CHECK(dot(gradient, v) == Approx(dot(change, weights)).epsilon(1e-12));
    CHECK(distance(same_gradient.all(), gradient.all()) < 1e-12);

    // A Hessian is symmetric, so it is its own adjoint.
    at.tangent(w);
    CHECK(dot(at.adjoint_tangent(w, weights).second, v) == Approx(dot(curvature, w)).epsilon(1e-12));

    std::map<double, std::array<double, 3>> remainders;
    for (double const step : {1e-3, 5e-4}) {
      Derivatives<double> near(backend, v.added_to(problem, step));
      Array<double> const moved = near.forward();
      remainders[step] = {distance(moved, plus(data, step, change)),
                          std::abs(dot(moved, weights) - dot(data, weights) - step * dot(gradient, v)),
                          distance(near.adjoint(weights).all(), plus(gradient.all(), step, curvature.all()))};
    }
    for (int pass = 0; pass < 3; ++pass) check_second_order([&](double step) { return remainders[step][pass]; });
  }
}

TEST_CASE("derivatives in float are those in double", "[derivatives]") {
  Scheme const scheme = GENERATE(Scheme::tm, Scheme::em3d);
  int const order = GENERATE(2, 4, 6, 8);
  if (!is_built(scheme, order, Precision::float64)) return;
  // Wide enough for several of a GPU's tiles.
  Shape const shape = scheme == Scheme::tm ? Shape{{47, 1, 701}, 6, 2, 27} : Shape{{17, 45, 71}, 3, 1, 8};
  auto const results = [&]<class Real>(Backend backend, Real /*real*/) {
    Random random;
    Case<Real> problem(scheme, order, shape, random, true);
    problem.sources = random_points(problem.grid, problem.active, shape.shots, 200, false, random);
    problem.wavelets = random.array<Real>(problem.sources.size() * shape.steps);
    auto const v = Parameters<Real>::random_like(problem, random);
    Array<Real> const weights = random.array<Real>(problem.data_size());
    Derivatives<Real> at(backend, problem);
    at.forward();
    Array<Real> const gradient = at.adjoint(weights).all();
    Array<Real> const change = at.tangent(v);
    return std::array{gradient, change, at.adjoint_tangent(v, weights).second.all()};
  };
  auto const expected = results(Backend::threads, 0.);
  for (Backend const backend : backends({scheme, order, {}}, Precision::float32)) {
    INFO(name(scheme) << " at order " << order << " on " << name(backend));
    auto const in_float = results(backend, 0.F);
    for (int i = 0; i < 3; ++i) CHECK(distance(in_float[i], expected[i]) < rounding<float>);
    CHECK(in_float == results(backend, 0.F));  // bit for bit
    auto const in_double = results(backend, 0.);
    for (int i = 0; i < 3; ++i) CHECK(distance(in_double[i], expected[i]) < rounding<double>);
  }
}

TEST_CASE("shots that a GPU takes in groups give the CPU's gradient", "[derivatives]") {
  if (!is_built(Device::cuda) || !is_built(Scheme::tm, 8, Precision::float64)) return;
  Random random;
  Case<double> const problem(Scheme::tm, 8, {{301, 1, 503}, 6, 15, 12}, random, true);
  StateArrays<double> const start(problem, random, 1);
  Array<double> const weights = random.array<double>(problem.data_size());
  auto const gradient = [&](Backend backend) {
    Derivatives<double> at(backend, problem);
    at.forward(0, &start);
    return at.adjoint(weights).all();
  };
  CHECK(distance(gradient(Backend::cuda), gradient(Backend::threads)) < rounding<double>);
}

TEST_CASE("the gradient is the same however the history is kept and cut", "[derivatives][storage]") {
  Scheme const scheme = GENERATE(Scheme::tm, Scheme::em3d);
  int const ratio = GENERATE(1, 3);
  Random random;
  Case<double> const problem(scheme, 2, shape_for(scheme), random, true);
  Array<double> const weights = random.array<double>(problem.data_size());
  for (Backend const backend : backends(problem.grid, Precision::float64)) {
    auto const gradient = [&](Keeping keeping, int forward_chunk, int reverse_chunk) {
      keeping.ratio = ratio;
      Derivatives<double> at(backend, problem, keeping);
      at.forward(forward_chunk);
      return at.adjoint(weights, reverse_chunk);
    };
    Parameters<double> const expected = gradient({}, 0, 0);
    for (Residence const residence : {Residence::device, Residence::host, Residence::disk}) {
      for (auto const& [forward_chunk, reverse_chunk] : {std::pair{0, 0}, {1, 0}, {7, 4}, {0, 1}}) {
        INFO(name(scheme) << " on " << name(backend) << ", ratio " << ratio << ", residence "
                          << static_cast<int>(residence) << ", chunks of " << forward_chunk << " and "
                          << reverse_chunk);
        if (backend == Backend::fibers && residence != Residence::device) continue;
        CHECK(distance(gradient({.residence = residence}, forward_chunk, reverse_chunk).all(), expected.all()) < 1e-13);
      }
    }
    CHECK(distance(gradient({.alone = false}, 7, 4).all(), expected.all()) < 1e-13);
    CHECK(distance(gradient({.curls = false}, 0, 0).decay, expected.decay) < 1e-13);
    CHECK(distance(gradient({.fields = false}, 0, 0).gain, expected.gain) < 1e-13);
  }
}

TEST_CASE("a history longer than its two windows gives the same gradient", "[derivatives][storage]") {
  Random random;
  Case<double> const problem(Scheme::tm, 2, {{5, 1, 9}, 0, 1, 3700}, random, true);
  Array<double> const weights = random.array<double>(problem.data_size());
  for (Backend const backend : backends(problem.grid, Precision::float64)) {
    if (backend == Backend::fibers) continue;
    std::vector<Array<double>> gradients;
    for (Residence const residence : {Residence::device, Residence::host, Residence::disk}) {
      Derivatives<double> at(backend, problem, {.residence = residence});
      at.forward();
      gradients.push_back(at.adjoint(weights).all());
    }
    CHECK(distance(gradients[1], gradients[0]) < 1e-13);
    CHECK(distance(gradients[2], gradients[0]) < 1e-13);
  }
}

TEST_CASE("a gradient from checkpoints is that from snapshots", "[derivatives][storage]") {
  Scheme const scheme = GENERATE(Scheme::tm, Scheme::em3d);
  Random random;
  Shape const shape = scheme == Scheme::tm ? Shape{{19, 1, 53}, 3, 2, 331, true} : Shape{{9, 13, 29}, 2, 2, 331};
  Case<double> const problem(scheme, 4, shape, random, true);
  StateArrays<double> const start(problem, random, 1);
  Array<double> const weights = random.array<double>(problem.data_size());
  for (Backend const backend : backends(problem.grid, Precision::float64)) {
    if (backend == Backend::fibers) continue;
    Derivatives<double> stored(backend, problem);
    Array<double> const data = stored.forward(0, &start);
    Array<double> const expected = stored.adjoint(weights).all();
    for (Residence const residence : {Residence::host, Residence::disk}) {
      for (auto const& [forward_chunk, reverse_chunk] : {std::pair{0, 0}, {200, 0}, {0, 7}}) {
        INFO(name(scheme) << " on " << name(backend) << ", residence " << static_cast<int>(residence) << ", chunks of "
                          << forward_chunk << " and " << reverse_chunk);
        Derivatives<double> at(backend, problem, {.residence = residence, .replay = true});
        CHECK(distance(at.forward(forward_chunk, &start), data) < 1e-13);
        CHECK(distance(at.adjoint(weights, reverse_chunk).all(), expected) < 1e-12);
        if (residence == Residence::host) CHECK(at.unused_share() > stored.unused_share() + 0.15);
      }
    }
  }
}

TEST_CASE("fresh memory takes checkpoints, which serve every reader", "[derivatives][storage]") {
  if (is_built(Device::cuda)) return;  // the tests' arrays are then pinned
  Random random;
  Case<double> const problem(Scheme::tm, 2, {{19, 1, 53}, 3, 2, 331}, random, true);
  Case<double> const doubled = twice(problem);
  auto const v = Parameters<double>::random_like(doubled, random);
  Array<double> const weights = random.array<double>(doubled.data_size());
  Derivatives<double> direct(Backend::threads, doubled);
  Derivatives<double> background(Backend::threads, problem, {.replay = true});
  background.forward();
  CHECK(background.unused_share() < 0.5);
  background.unmap_snapshots();
  background.forward();
  CHECK(background.unused_share() > 0.75);

  Derivatives<double> reusing(Backend::threads, doubled);
  reusing.borrow(background);
  CHECK(distance(reusing.tangent(v, Pass::scattered), direct.tangent(v)) < 1e-12);
  CHECK(distance(reusing.adjoint(weights).all(), direct.adjoint(weights).all()) < 1e-12);
  CHECK(distance(reusing.adjoint_tangent(v, weights).second.all(), direct.adjoint_tangent(v, weights).second.all()) <
        1e-12);
}

TEST_CASE("sampling sums the steps that the ratio divides", "[derivatives][storage]") {
  // With weights at step 0 alone, a ratio of 2 counts the only step that matters twice.
  Random random;
  Case<double> problem(Scheme::tm, 2, {{9, 1, 11}, 2, 1, 2}, random, true);
  StateArrays<double> const start(problem, random, 1);
  Array<double> weights = random.array<double>(problem.data_size());
  std::fill(weights.begin() + problem.receivers.size(), weights.end(), 0);
  for (Backend const backend : backends(problem.grid, Precision::float64)) {
    Derivatives<double> every(backend, problem);
    Derivatives<double> sampled(backend, problem, {.ratio = 2});
    every.forward(0, &start);
    sampled.forward(0, &start);
    Parameters<double> const once = every.adjoint(weights);
    CHECK(distance(sampled.adjoint(weights).gain, plus(once.gain, 1, once.gain)) < 1e-13);
    CHECK(dot(once.gain, once.gain) > 0);
  }
}

TEST_CASE("bfloat16 snapshots cost the gradient their rounding and no more", "[derivatives][storage]") {
  Scheme const scheme = GENERATE(Scheme::tm, Scheme::em3d);
  Random random;
  Case<float> const problem(scheme, 2, shape_for(scheme), random, true);
  Array<float> const weights = random.array<float>(problem.data_size());
  for (Backend const backend : backends(problem.grid, Precision::float32)) {
    Derivatives<float> full(backend, problem);
    full.forward();
    for (Residence const residence : {Residence::device, Residence::disk}) {
      Derivatives<float> rounded(backend, problem, {.residence = residence, .bfloat16 = true});
      rounded.forward();
      double const error = distance(rounded.adjoint(weights).gain, full.adjoint(weights).gain);
      CHECK(error > 1e-5);
      CHECK(error < 0x1p-8);
    }
  }
}

TEST_CASE("a tangent from a stored background is the tangent, for a multiple of its shots", "[derivatives]") {
  int const order = GENERATE(2, 4, 8);
  bool const frozen = GENERATE(false, true);
  Random random;
  Case<double> const problem(Scheme::tm, order, shape_for(Scheme::tm), random, frozen);
  Case<double> const doubled = twice(problem);
  auto const v = Parameters<double>::random_like(doubled, random);
  Array<double> const weights = random.array<double>(doubled.data_size());
  for (Backend const backend : backends(problem.grid, Precision::float64)) {
    INFO("order " << order << " on " << name(backend));
    Derivatives<double> direct(backend, doubled);
    Derivatives<double> background(backend, problem);
    background.forward();
    Derivatives<double> reusing(backend, doubled);
    reusing.borrow(background);
    CHECK(distance(reusing.tangent(v, Pass::scattered), direct.tangent(v)) < 1e-12);
    CHECK(distance(reusing.adjoint(weights).all(), direct.adjoint(weights).all()) < 1e-12);
    CHECK(distance(reusing.adjoint_tangent(v, weights).second.all(), direct.adjoint_tangent(v, weights).second.all()) <
          1e-12);
  }
}

}  // namespace
}  // namespace undertow::test
