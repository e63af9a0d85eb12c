#include <thread>

#include "propagators/solver_c/solver_c.h"
#include "tests/solver/problem.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/runtime.hpp"

using namespace undertow;
using namespace undertow::test;

namespace {

undertow_array described(std::vector<float> const& values) { return undertow_floats(values.data(), values.size()); }
undertow_array described(Values const& values) { return undertow_doubles(values.data(), values.size()); }

template <class Real>
undertow_parameters described(Arrays<Real> const& all) {
  return {described(all[0]), described(all[1]), described(all[2]), described(all[3]), described(all[4])};
}

template <class Real>
Arrays<Real> rounded(Arrays<double> const& all) {
  Arrays<Real> some;
  for (int kind = 0; kind < kind_count; ++kind) some[kind].assign(all[kind].begin(), all[kind].end());
  return some;
}

/// One survey in both languages, with dipoles for sources, and receivers in cells.
struct Twins : Case {
  explicit Twins(Scheme scheme) : Case(scheme, 2) {
    for (Antenna& source : survey.sources) {
      sources.push_back({source.shot, int(source.couplings[0].field), {}, UNDERTOW_AT_POSITION, {}});
      std::array<double, 3> position{};
      for (int axis = 0; axis < 3; ++axis) {
        Axis const& along = survey.grid.axes[axis];
        int const middle = along.cells / 2;
        double const beside = axis == 2 ? .3 : axis == axis_of(source.couplings[0].field) ? .5 : 0;
        sources.back().position[axis] = position[axis] = (middle + beside) * along.spacing;
      }
      source = dipole(survey.grid, source.shot, source.couplings[0].field, position);
    }
    for (Antenna& receiver : survey.receivers) {
      auto const [field, cell, weight] = receiver.couplings[receivers.size() % receiver.couplings.size()];
      receiver.couplings = {{field, cell}};
      receivers.push_back({receiver.shot, int(field), {}, UNDERTOW_IN_CELL, {cell[0], cell[1], cell[2]}});
    }
    auto const& axes = survey.grid.axes;
    in_c = {{int(scheme), 0, {axes[0].cells, axes[1].cells, axes[2].cells}, {.02, .025, .03}, layer, 4, 0},
            survey.time_step,
            survey.steps,
            int(sources.size()),
            int(receivers.size()),
            int(survey.relaxation_times.size()),
            sources.data(),
            receivers.data(),
            survey.relaxation_times.data()};
  }

  std::vector<undertow_antenna> sources, receivers;
  undertow_survey in_c{};
};

using Handle = std::unique_ptr<undertow_solver, decltype(&undertow_solver_destroy)>;

void succeeds(int status) {
  INFO(undertow_message());
  REQUIRE(status == UNDERTOW_OK);
  CHECK(std::string(undertow_message()).empty());
}

void fails(int status, std::string const& reason, int expected = UNDERTOW_FAILED) {
  CHECK_THAT(undertow_message(), mentions(reason));
  CHECK(status == expected);
}

Handle create(undertow_survey const& survey, undertow_options const& options) {
  undertow_solver* solver = nullptr;
  succeeds(undertow_solver_create(&survey, &options, &solver));
  return {solver, undertow_solver_destroy};
}

template <class Real>
void compare(Scheme scheme, Device device, int sampling, bool in_layers) {
  if (!is_built(scheme, 2, precision_of<Real>)) return;
  Twins problem(scheme);
  Solver<Real> solver(device, problem.survey, {.sampling = sampling, .gradient_in_layers = in_layers});
  Handle const handle =
      create(problem.in_c, {int(precision_of<Real>), int(device), sampling, in_layers ? 0 : 1, 0, {}, {}, {}});
  Arrays<Real> const model = rounded<Real>(problem.model), direction = rounded<Real>(problem.direction());
  Arrays<Real> expected = model, result = model;
  undertow_parameters const c_model = described(model), c_direction = described(direction),
                            c_result = described(result);

  LeastSquares<Real> ours(problem.uniform(problem.samples(), -1, 1), problem.survey.steps), theirs = ours;
  Misfit<Real> bound = theirs.misfit();
  auto const weigh = [](void* context, std::int64_t first, std::int64_t end) {
    static_cast<Misfit<Real>*>(context)->weigh({std::size_t(first), std::size_t(end)});
    return 0;
  };
  undertow_array const traces = described(theirs.traces), tangents = described(theirs.tangents);
  undertow_misfit const misfit{traces, tangents, traces, tangents, weigh, &bound};
  std::vector<Real> cells(problem.survey.grid.cells()), c_cells = cells;
  auto const agree = [&](int status) {
    succeeds(status);
    CHECK((theirs.traces == ours.traces && theirs.tangents == ours.tangents));
    CHECK((result == expected && c_cells == cells));
  };

  solver.forward(model.in(), ours.traces);
  agree(undertow_solver_forward(handle.get(), &c_model, traces));
  CHECK(ours.traces.back() != 0);
  solver.tangent(model.in(), direction.in(), ours.traces, ours.tangents);
  agree(undertow_solver_tangent(handle.get(), &c_model, &c_direction, traces, tangents));
  solver.adjoint(model.in(), ours.tangents, expected.out());
  agree(undertow_solver_adjoint(handle.get(), &c_model, tangents, &c_result));
  solver.gradient(model.in(), ours.misfit(), expected.out(), cells);
  undertow_array const of_cells = described(c_cells);
  agree(undertow_solver_gradient(handle.get(), &c_model, &misfit, &c_result, &of_cells));
  CHECK(theirs.value == ours.value);
  solver.gauss_newton_product(model.in(), direction.in(), ours.misfit(), expected.out());
  agree(undertow_solver_gauss_newton_product(handle.get(), &c_model, &c_direction, &misfit, &c_result));
  solver.hessian_product(model.in(), direction.in(), ours.misfit(), expected.out());
  agree(undertow_solver_hessian_product(handle.get(), &c_model, &c_direction, &misfit, &c_result));

  solver.start(model.in(), 1);
  solver.step(40);
  solver.read(Field::h2, cells);
  succeeds(undertow_solver_start(handle.get(), &c_model, 1));
  succeeds(undertow_solver_step(handle.get(), 40));
  agree(undertow_solver_read(handle.get(), UNDERTOW_H2, of_cells));

  double limit = 0;
  succeeds(undertow_stability_limit(&problem.in_c.grid, 2, &limit));
  CHECK(limit == stability_limit(problem.survey.grid, 2));
  succeeds(undertow_nyquist_sampling(1e-11, 4e9, &sampling));
  CHECK(sampling == 12);
}

}  // namespace

TEST_CASE("C gets the solver's results, bit for bit", "[solver][c]") {
  for (Device const device : devices()) {
    compare<float>(Scheme::tm, device, 1, false);
    compare<double>(Scheme::tm, device, 2, true);
    compare<double>(Scheme::em3d, device, 1, true);
  }
}

TEST_CASE("C is told what is wrong with its survey and options", "[solver][c]") {
  Twins problem(Scheme::tm);
  undertow_solver* solver = nullptr;
  fails(undertow_solver_create(nullptr, nullptr, &solver), "undertow_solver_create: the survey is a null pointer");
  fails(undertow_solver_create(&problem.in_c, nullptr, nullptr), "the place for the solver is a null");
  undertow_options options{};
  auto const refuses = [&](auto& member, auto value, char const* reason) {
    auto const good = std::exchange(member, value);
    fails(undertow_solver_create(&problem.in_c, &options, &solver), reason);
    CHECK(solver == nullptr);
    member = good;
  };
  refuses(problem.in_c.grid.scheme, 3, "the scheme is 3");
  refuses(problem.in_c.grid.order, 3, "the order is 3");
  refuses(problem.in_c.grid.cells[2], 0, "axis 2 has 0 cells");
  refuses(problem.in_c.grid.cells[1], 5, "one cell along axis 1");
  refuses(problem.in_c.grid.layer_cells, -1, "an absorbing layer needs");
  refuses(problem.in_c.steps, 0, "has 0 steps");
  refuses(problem.in_c.sources, nullptr, "the list of sources has a size of 6, but is a null");
  refuses(problem.in_c.pole_count, -1, "relaxation times has a size of -1");
  refuses(problem.sources[1].position[0], 9, "source 1: a dipole at 9 m");
  refuses(problem.receivers[2].field, 6, "receiver 2: its field is 6");
  refuses(problem.receivers[2].cell[0], -7, "receiver 2 reaches the cell (-7");
  refuses(options.precision, 8, "the precision is 8");
  refuses(options.memory_budget, -1, "the memory budget is -1");
  refuses(options.cuda_stream, &options, "the device is the CPU");
  fails(undertow_start(1, 0), "must come before all other work");
}

TEST_CASE("C is told what is wrong with a call, may stop it, and can go on", "[solver][c]") {
  if (!is_built(Scheme::tm, 2, Precision::float64)) return;
  Twins const problem(Scheme::tm);
  undertow_options options{};
  options.precision = UNDERTOW_DOUBLE;
  Handle const handle = create(problem.in_c, options);
  undertow_solver* solver = handle.get();
  Values traces(problem.samples()), again(traces.size()), cells(problem.survey.grid.cells());
  undertow_parameters const model = described(problem.model), gradient{described(cells), {}, {}, {}, {}};
  succeeds(undertow_solver_forward(solver, &model, described(traces)));

  fails(undertow_solver_step(nullptr, 1), "the solver is a null pointer");
  fails(undertow_solver_step(solver, 1), "no shot has been started");
  fails(undertow_solver_read(solver, -1, described(cells)), "the field is -1");
  fails(undertow_solver_forward(solver, nullptr, described(again)), "the model is a null pointer");
  fails(undertow_solver_forward(solver, &model, undertow_doubles(again.data(), 5)), "traces has 5 values");
  fails(undertow_solver_forward(solver, &model, undertow_doubles(nullptr, 5)), "size of 5, but is a null");
  fails(undertow_solver_forward(solver, &model, described(std::vector<float>(5))),
        "of float, and the solver of double");
  fails(undertow_solver_gradient(solver, &model, nullptr, &gradient, nullptr), "the misfit is a null pointer");
  std::string elsewhere = "unread";
  std::thread([&] { elsewhere = undertow_message(); }).join();
  CHECK(elsewhere.empty());

  // Only on the caller's thread is a nested call refused.
  undertow_misfit misfit{described(again), {}, described(again), {}, nullptr, solver};
  misfit.weigh = [](void* context, std::int64_t, std::int64_t) {
    fails(undertow_solver_step(static_cast<undertow_solver*>(context), 1), "a callback cannot start more work");
    return 7;
  };
  fails(undertow_solver_gradient(solver, &model, &misfit, &gradient, nullptr), "weigh() returned 7", UNDERTOW_STOPPED);
  misfit.weigh = [](void*, std::int64_t, std::int64_t) -> int { throw 1; };
  fails(undertow_solver_gradient(solver, &model, &misfit, &gradient, nullptr), "a callback threw");
  succeeds(undertow_solver_forward(solver, &model, described(again)));
  CHECK(again == traces);

  options.progress = [](void*, double share) { return share > 0 ? 3 : 0; };
  fails(undertow_solver_forward(create(problem.in_c, options).get(), &model, described(again)), "progress() returned 3",
        UNDERTOW_STOPPED);
  options.memory_budget = 100;
  fails(undertow_solver_forward(create(problem.in_c, options).get(), &model, described(again)), "budget");
}
