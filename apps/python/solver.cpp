// Solver on arrays that the caller has allocated. undertow/_solver.py is its public face.
#include "propagators/solver/solver.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>

#include "apps/python/arrays.hpp"
#include "apps/python/calls.hpp"

namespace undertow::python {
namespace {

using namespace nb::literals;

/// The members of Parameters, or those of Misfit. Each is an array or None.
using Arrays = nb::typed<nb::sequence, nb::object>;
using Listener = std::optional<Progress>;

std::array<Shape, 5> parameter_shapes(Survey const& survey) {
  Shape const cells = shape_of(survey.grid);
  Shape poles = cells;
  poles.insert(poles.begin(), survey.relaxation_times.size());
  return {cells, cells, cells, poles, {survey.sources.size(), static_cast<std::size_t>(survey.steps)}};
}

Shape trace_shape(Survey const& survey) { return {survey.receivers.size(), static_cast<std::size_t>(survey.steps)}; }

/// Checks the arrays of one call, and holds on to them until it ends.
template <class Real>
class Loan {
 public:
  Loan(Survey const& survey, Device device) : survey_(survey), device_(device) {}

  template <class T>
  ArrayRef<T> array(nb::handle object, std::string const& what, Shape const& shape) {
    if (object.is_none()) return {};
    nb::ndarray<T, nb::c_contig> array;
    require(nb::try_cast(object, array, false), what, " must be a contiguous", std::is_const_v<T> ? "" : ", writable",
            " array of ", name(precision_of<Real>));
    if (shape_of(array) != shape) fail(what, " has the shape ", spell(shape_of(array)), ", not ", spell(shape));
    Device const device = device_of(array, what);
    require(device == Device::cpu || device == device_, what, " is on a device that this solver cannot reach");
    held_.emplace_back(array);
    return {array.data(), array.size(), device};
  }

  template <class T>
  Parameters<T> parameters(Arrays const& arrays, std::string const& whose) {
    auto const shapes = parameter_shapes(survey_);
    auto const member = [&](int n, char const* what) { return array<T>(arrays[n], whose + what, shapes[n]); };
    return {member(0, "permittivity"), member(1, "conductivity"), member(2, "permeability"),
            member(3, "debye_strength"), member(4, "wavelets")};
  }

  auto model(Arrays const& arrays) { return parameters<Real const>(arrays, "the model's "); }
  auto direction(Arrays const& arrays) { return parameters<Real const>(arrays, "the direction's "); }
  auto gradient(Arrays const& arrays) { return parameters<Real>(arrays, "the gradient's "); }
  auto traces(nb::handle object) { return array<Real>(object, "the array of traces", trace_shape(survey_)); }
  auto weights(nb::handle object) { return array<Real const>(object, "the array of weights", trace_shape(survey_)); }
  auto cells(nb::handle object) { return array<Real>(object, "the array of cells", shape_of(survey_.grid)); }

  Misfit<Real> misfit(Arrays const& members) {
    nb::handle const weigh = members[2];
    return {traces(members[0]), traces(members[1]),
            [weigh](ReceiverRange range) { call_back([&] { weigh(nb::slice(range.first, range.end)); }); },
            weights(members[3]), weights(members[4])};
  }

 private:
  Survey const& survey_;
  Device device_;
  std::vector<nb::ndarray<nb::ro>> held_;
};

template <class Real>
class BoundSolver {
 public:
  BoundSolver(Survey const& survey, Device device, std::optional<std::uintptr_t> stream, std::size_t memory_budget,
              int sampling, bool gradient_in_layers)
      : device_(device) {
    compute([&] {
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      Execution const execution = stream ? Execution::on_cuda_stream(reinterpret_cast<void*>(*stream)) : device;
      solver_.reset(
          new Solver<Real>(execution, survey, {memory_budget, sampling, gradient_in_layers, report_progress}));
    });
  }

  void forward(Arrays const& model, nb::handle traces, Listener const& progress) {
    Loan<Real> loan = lend();
    run(progress, &Solver<Real>::forward, loan.model(model), loan.traces(traces));
  }

  void tangent(Arrays const& model, Arrays const& direction, nb::handle traces, nb::handle tangents,
               Listener const& progress) {
    Loan<Real> loan = lend();
    run(progress, &Solver<Real>::tangent, loan.model(model), loan.direction(direction), loan.traces(traces),
        loan.traces(tangents));
  }

  std::uint64_t forward_and_keep(Arrays const& model, nb::handle traces, Arrays const& gradient,
                                 Listener const& progress) {
    Loan<Real> loan = lend();
    Kept kept{};
    auto const call = [&](Solver<Real>& solver, auto const&... arrays) { kept = solver.forward_and_keep(arrays...); };
    run(progress, call, loan.model(model), loan.traces(traces), loan.gradient(gradient));
    return static_cast<std::uint64_t>(kept);
  }

  void adjoint(Arrays const& model, nb::handle weights, Arrays const& gradient, std::uint64_t kept,
               Listener const& progress) {
    Loan<Real> loan = lend();
    run(progress, &Solver<Real>::adjoint, loan.model(model), loan.weights(weights), loan.gradient(gradient),
        Kept{kept});
  }

  void gradient(Arrays const& model, Arrays const& misfit, Arrays const& gradient, nb::handle illumination,
                Listener const& progress) {
    Loan<Real> loan = lend();
    run(progress, &Solver<Real>::gradient, loan.model(model), loan.misfit(misfit), loan.gradient(gradient),
        loan.cells(illumination));
  }

  void product(bool exact, Arrays const& model, Arrays const& direction, Arrays const& misfit, Arrays const& product,
               Listener const& progress) {
    Loan<Real> loan = lend();
    run(progress, exact ? &Solver<Real>::hessian_product : &Solver<Real>::gauss_newton_product, loan.model(model),
        loan.direction(direction), loan.misfit(misfit), loan.gradient(product));
  }

  void start(Arrays const& model, int shot) {
    Loan<Real> loan = lend();
    run({}, &Solver<Real>::start, loan.model(model), shot);
  }

  void step(int steps, Listener const& progress) { run(progress, &Solver<Real>::step, steps); }

  void read(Field field, nb::handle values) {
    Loan<Real> loan = lend();
    run({}, &Solver<Real>::read, field, loan.cells(values));
  }

  [[nodiscard]] SolverPlan plan() const {
    SolverPlan plan;
    compute([&] { plan = solver_->plan(); });
    return plan;
  }

 private:
  [[nodiscard]] Loan<Real> lend() const { return {solver_->survey(), device_}; }

  void run(Listener const& progress, auto method, auto const&... arguments) {
    compute([&] { std::invoke(method, *solver_, arguments...); }, progress);
  }

  Device device_;
  engine::Owned<Solver<Real>> solver_;
};

template <class Real>
void bind_precision(nb::module_& module, char const* name) {
  using Bound = BoundSolver<Real>;
  auto const progress = "progress"_a.none();
  nb::class_<Bound>(module, name)
      .def(nb::init<Survey const&, Device, std::optional<std::uintptr_t>, std::size_t, int, bool>(), "survey"_a,
           "device"_a, "stream"_a.none(), "memory_budget"_a, "sampling"_a, "gradient_in_layers"_a)
      .def("forward", &Bound::forward, "model"_a, "traces"_a, progress)
      .def("tangent", &Bound::tangent, "model"_a, "direction"_a, "traces"_a, "tangents"_a, progress)
      .def("forward_and_keep", &Bound::forward_and_keep, "model"_a, "traces"_a, "gradient"_a, progress)
      .def("adjoint", &Bound::adjoint, "model"_a, "weights"_a, "gradient"_a, "kept"_a, progress)
      .def("gradient", &Bound::gradient, "model"_a, "misfit"_a, "gradient"_a, "illumination"_a.none(), progress)
      .def("product", &Bound::product, "exact"_a, "model"_a, "direction"_a, "misfit"_a, "product"_a, progress)
      .def("start", &Bound::start, "model"_a, "shot"_a)
      .def("step", &Bound::step, "steps"_a, progress)
      .def("read", &Bound::read, "field"_a, "values"_a)
      .def("plan", &Bound::plan);
}

}  // namespace

void bind_solver(nb::module_& module) {
  nb::class_<SolverPlan>(module, "SolverPlan", "What the memory budget led to in a call.")
      .def_ro("shots_in_flight", &SolverPlan::shots_in_flight)
      .def_ro("segments", &SolverPlan::segments, "Into which checkpoints cut the steps; 1 if all fields were stored.")
      .def_ro("recomputed_steps", &SolverPlan::recomputed_steps)
      .def_ro("bytes", &SolverPlan::bytes)
      .def_ro("kept_shots", &SolverPlan::kept_shots, "Those whose forward run a later adjoint does not repeat.");
  module.def("parameter_shape", [](Survey const& survey, int n) { return as_tuple(parameter_shapes(survey).at(n)); });
  module.def("trace_shape", [](Survey const& survey) { return as_tuple(trace_shape(survey)); });
  bind_precision<float>(module, "FloatSolver");
  bind_precision<double>(module, "DoubleSolver");
}

}  // namespace undertow::python
