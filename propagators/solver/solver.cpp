#include "propagators/solver/solver.hpp"

#include <atomic>

#include "propagators/solver/call.hpp"

namespace undertow {

template <class Real>
class Solver<Real>::Engine {
 public:
  virtual ~Engine() = default;
  virtual void run(Request<Real> const& request) = 0;
  virtual void start(Model const& model, int shot) = 0;
  virtual void step(int steps) = 0;
  virtual void read(Field field, ArrayRef<Real> const& values) = 0;
  [[nodiscard]] virtual Survey const& survey() const = 0;

  SolverPlan plan;
  Kept kept{};
  unsigned kept_for = 0;  ///< see arrays_given()
};

namespace {

struct CudaStream {
  void* stream;
};

template <class Space, class Real>
class EngineOn final : public Solver<Real>::Engine {
 public:
  EngineOn(Space const& space, Survey survey, SolverOptions options)
      : equipment_(space, std::move(survey), std::move(options)) {}

  void run(Request<Real> const& request) override {
    ProfilingRegion const region("undertow::solver::run");
    stepping_.reset();
    this->kept = {};
    Call call(equipment_, request, survey().shots());
    this->plan = call.summary();
    call.run();
  }

  void start(Parameters<Real const> const& model, int shot) override {
    stepping_.reset();
    this->kept = {};
    require(shot >= 0 && shot < survey().shots(), "the survey has no shot ", shot);
    auto call = std::make_unique<Call>(equipment_, Request<Real>{model}, 1);
    call->start({shot, 1});
    call->step(0);
    this->plan = call->summary();
    stepping_ = std::move(call);
  }

  void step(int steps) override { started().step(steps); }
  void read(Field field, ArrayRef<Real> const& values) override { started().read(field, values); }
  [[nodiscard]] Survey const& survey() const override { return equipment_.survey; }

 private:
  using Call = SolverCall<ScheduleFor<Space, Real>>;

  Call& started() {
    require(stepping_ != nullptr, "no shot has been started");
    return *stepping_;
  }

  Equipment<ScheduleFor<Space, Real>> equipment_;
  std::unique_ptr<Call> stepping_;
};

/// Requests that agree in this have the same plan.
template <class Real>
unsigned arrays_given(Parameters<Real const> const& model, Parameters<Real> const& gradient) {
  unsigned digits = 0;
  auto const add = [&](auto const& of) {
    std::array const arrays{of.permittivity, of.conductivity, of.permeability, of.debye_strength, of.wavelets};
    for (auto const& array : arrays) {
      digits = 3 * digits + (array.empty() ? 0 : array.device() == Device::cpu ? 1 : 2);
    }
  };
  add(model);
  add(gradient);
  return digits;
}

Kept new_name() {
  static std::atomic<std::uint64_t> last = 0;
  return Kept{++last};
}

void check_settings(Survey const& survey, SolverOptions const& options) {
  require(Kokkos::is_initialized(), "Kokkos is not running; make an undertow::Runtime, or call Kokkos::initialize");
  require(survey.steps > 0 && survey.steps < 1 << 30, "the survey has ", survey.steps, " steps");
  require(std::isfinite(survey.time_step) && survey.time_step > 0, "the time step is ", survey.time_step, " s");
  require(!survey.grid.has_second_filters(), "the solver needs a CPML of first order");
  require(!survey.sources.empty(), "the survey has no source");
  for (double const time : survey.relaxation_times) {
    require(std::isfinite(time) && time > 0, "a relaxation time is ", time, " s");
  }
  require(options.sampling > 0 && options.sampling <= survey.steps, "the sampling is ", options.sampling,
          ", and must be from 1 to the number of steps");
}

template <class Real>
std::unique_ptr<typename Solver<Real>::Engine> make_engine(std::any const& where, Survey& survey,
                                                           SolverOptions& options) {
  check_settings(survey, options);
  auto const make = [&](auto const& space) -> std::unique_ptr<typename Solver<Real>::Engine> {
    return std::make_unique<EngineOn<std::decay_t<decltype(space)>, Real>>(space, std::move(survey),
                                                                           std::move(options));
  };
  if (auto const* const space = std::any_cast<CpuSpace>(&where)) return make(*space);
  if (auto const* const device = std::any_cast<Device>(&where)) return on_device(*device, make);
#ifdef KOKKOS_ENABLE_CUDA
  if (auto const* const space = std::any_cast<Kokkos::Cuda>(&where)) return make(*space);
  if (auto const* const given = std::any_cast<CudaStream>(&where)) {
    return make(Kokkos::Cuda(static_cast<cudaStream_t>(given->stream)));
  }
#endif
  fail("this build runs on Kokkos::", CpuSpace::name(), is_built(Device::cuda) ? " and Kokkos::Cuda" : "",
       ", and on no other execution space");
}

}  // namespace

Execution Execution::on_cuda_stream(void* stream) {
  Execution execution;
  execution.where_ = CudaStream{stream};
  return execution;
}

template <class Real>
Solver<Real>::Solver(Execution const& execution, Survey survey, SolverOptions options)
    : engine_(make_engine<Real>(execution.where(), survey, options)) {}

template <class Real>
Solver<Real>::~Solver() = default;
template <class Real>
Solver<Real>::Solver(Solver&&) noexcept = default;
template <class Real>
Solver<Real>& Solver<Real>::operator=(Solver&&) noexcept = default;

template <class Real>
void Solver<Real>::forward(Model const& model, ArrayRef<Real> traces) {
  engine_->run({.model = model, .misfit = {.traces = traces}});
}

template <class Real>
void Solver<Real>::tangent(Model const& model, Model const& direction, ArrayRef<Real> traces, ArrayRef<Real> tangents) {
  engine_->run({.model = model, .direction = direction, .misfit = {traces, tangents}, .forward_parts = 2});
}

template <class Real>
void Solver<Real>::adjoint(Model const& model, ArrayRef<Real const> weights, Gradient const& gradient, Kept kept) {
  bool const goes_on = kept != Kept{} && kept == engine_->kept && arrays_given(model, gradient) == engine_->kept_for;
  engine_->run({model, {}, {.weights = weights}, gradient, {}, 1, 1, goes_on ? Half::second : Half::both});
}

template <class Real>
Kept Solver<Real>::forward_and_keep(Model const& model, ArrayRef<Real> traces, Gradient const& gradient) {
  engine_->run({model, {}, {.traces = traces}, gradient, {}, 1, 1, Half::first});
  engine_->kept_for = arrays_given(model, gradient);
  return engine_->kept = new_name();
}

template <class Real>
void Solver<Real>::gradient(Model const& model, Misfit<Real> const& misfit, Gradient const& gradient,
                            ArrayRef<Real> illumination) {
  engine_->run({model, {}, misfit, gradient, illumination, 1, 1});
}

template <class Real>
void Solver<Real>::gauss_newton_product(Model const& model, Model const& direction, Misfit<Real> const& misfit,
                                        Gradient const& product) {
  engine_->run({model, direction, misfit, product, {}, 2, 1});
}

template <class Real>
void Solver<Real>::hessian_product(Model const& model, Model const& direction, Misfit<Real> const& misfit,
                                   Gradient const& product) {
  engine_->run({model, direction, misfit, product, {}, 2, 2});
}

template <class Real>
void Solver<Real>::start(Model const& model, int shot) {
  engine_->start(model, shot);
}

template <class Real>
void Solver<Real>::step(int steps) {
  engine_->step(steps);
}

template <class Real>
void Solver<Real>::read(Field field, ArrayRef<Real> values) {
  engine_->read(field, values);
}

template <class Real>
Survey const& Solver<Real>::survey() const {
  return engine_->survey();
}

template <class Real>
SolverPlan const& Solver<Real>::plan() const {
  return engine_->plan;
}

template class Solver<float>;
template class Solver<double>;

}  // namespace undertow
