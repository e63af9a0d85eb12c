// Traces from the properties of the ground, and their exact derivatives. docs/library.md shows the use.
#pragma once

#include <any>
#include <cstdint>
#include <functional>
#include <memory>

#include "core/ranks.hpp"
#include "propagators/solver/array_ref.hpp"
#include "propagators/solver/survey.hpp"

namespace undertow {

/// Where a solver works: on a device's default instance, or on a Kokkos execution space instance of yours.
class Execution {
 public:
  Execution(Device device = Device::cpu) : where_(device) {}

  template <class Space, class = typename Space::execution_space>
  Execution(Space const& space) : where_(space) {}

  /// For callers without Kokkos. `stream` is a cudaStream_t of the GPU that Kokkos runs on.
  static Execution on_cuda_stream(void* stream);

  [[nodiscard]] std::any const& where() const { return where_; }

 private:
  std::any where_;
};

/// All that traces depend on. The same struct holds a model, a direction in which it changes, and a gradient. An empty
/// array means the default in a model, no change in a direction, and in a gradient that it is not wanted.
///
/// Properties have one value for each cell. E takes the mean of the cells around its edge, and H the harmonic mean of
/// the permeability on both sides of its face. The outer walls are perfect conductors.
template <class T>
struct Parameters {
  ArrayRef<T> permittivity{};    ///< relative, and with poles at infinite frequency; a model must have it
  ArrayRef<T> conductivity{};    ///< by default 0
  ArrayRef<T> permeability{};    ///< relative; by default 1
  ArrayRef<T> debye_strength{};  ///< [pole][cell]; by default 0
  ArrayRef<T> wavelets{};        ///< [source][step]; a model must have them. In A m for E, and V m for H
};

struct SolverOptions {
  /// The bytes of the device's memory that a call may hold; 0 for three quarters of what is free. A gradient that
  /// needs more runs fewer shots at once, and then recomputes fields from checkpoints. Its value stays the same.
  std::size_t memory_budget = 0;

  /// Gradients sum every so many steps. Above 1 they are much cheaper, no longer exact, and zero in the layers.
  int sampling = 1;

  /// Off, gradients are zero in the absorbing layers, which saves time where those are held fixed.
  bool gradient_in_layers = true;

  /// Hears the share of a call that is done, several times a second. What it throws ends the call.
  std::function<void(double)> progress{};

  /// With several, arrays of cells have only this rank's planes. Wavelets, traces and weights are whole, and the same
  /// on all. The ranks must outlive the solver, and one that fails must end the others, as Ranks::fail_all does.
  Slabs slabs{};
};

/// The receivers [first, end), which are all those of some shots.
struct ReceiverRange {
  std::size_t first = 0, end = 0;
};

/// How a misfit depends on traces, all [receiver][step]. The solver writes some receivers' `traces`, and in a Hessian
/// product their `tangents`. It calls weigh(), and then reads the same receivers' weights. These may be in the place of
/// the traces, and those of the tangent in the place of the tangents.
template <class Real>
struct Misfit {
  ArrayRef<Real> traces{}, tangents{};
  std::function<void(ReceiverRange)> weigh{};
  ArrayRef<Real const> weights{};          ///< the derivative of the misfit by each sample
  ArrayRef<Real const> weight_tangents{};  ///< how those change with the tangents
};

/// What the budget led to in the last call.
struct SolverPlan {
  int shots_in_flight = 0;
  int segments = 0;          ///< into which checkpoints cut the steps; 1 if all fields were stored
  int recomputed_steps = 0;  ///< for each shot
  std::size_t bytes = 0;
  int kept_shots = 0;  ///< whose forward run serves both forward_and_keep() and the adjoint after it
};

/// Names the fields that a forward run has left in a solver.
enum class Kept : std::uint64_t {};

/// Traces are [receiver][step]. Sample n of a trace of E is at (n + 1) dt, and of its wavelet at (n + 1/2) dt; those of
/// H are half a step earlier. Results are complete when a call returns, and replace what the arrays held. Arrays on the
/// solver's device are used in place, and others are copied. Failures are an undertow::Error. Kokkos must be running,
/// through a Runtime or otherwise, and one thread at a time may call.
template <class Real>
class Solver {
 public:
  using Model = Parameters<Real const>;
  using Gradient = Parameters<Real>;

  Solver(Execution const& execution, Survey survey, SolverOptions options = {});
  ~Solver();
  Solver(Solver&&) noexcept;
  Solver& operator=(Solver&&) noexcept;

  void forward(Model const& model, ArrayRef<Real> traces);

  /// How the traces change along a direction: J d. `traces` may be empty.
  void tangent(Model const& model, Model const& direction, ArrayRef<Real> traces, ArrayRef<Real> tangents);

  /// The gradient of the sum of weights times traces: J' w. It repeats the forward run, but for what is kept.
  void adjoint(Model const& model, ArrayRef<Real const> weights, Gradient const& gradient, Kept kept = {});

  /// For weights that need all traces first. It is forward(), and keeps the fields of as many shots as the budget
  /// allows. They serve the next call alone, if that is an adjoint() of the same model with the result of this one.
  /// `gradient` tells what that will want, and is not written here.
  [[nodiscard]] Kept forward_and_keep(Model const& model, ArrayRef<Real> traces, Gradient const& gradient);

  /// The gradient of a misfit, from one forward and one backward run. `illumination` gets, for each cell, the sum of
  /// the squared change of E in a step, over all shots and steps.
  void gradient(Model const& model, Misfit<Real> const& misfit, Gradient const& gradient,
                ArrayRef<Real> illumination = {});

  /// J' w, where w are the misfit's weight tangents. Its weights are not read.
  void gauss_newton_product(Model const& model, Model const& direction, Misfit<Real> const& misfit,
                            Gradient const& product);

  /// How the gradient of a misfit changes along a direction. Empty weight tangents count as zero.
  void hessian_product(Model const& model, Model const& direction, Misfit<Real> const& misfit, Gradient const& product);

  /// Begins one shot with its fields at zero, for step() and read(). Any other call ends it. The model is read here
  /// and not again.
  void start(Model const& model, int shot);
  void step(int steps = 1);
  void read(Field field, ArrayRef<Real> values);

  [[nodiscard]] Survey const& survey() const;
  [[nodiscard]] SolverPlan const& plan() const;

  class Engine;

 private:
  std::unique_ptr<Engine> engine_;
};

extern template class Solver<float>;
extern template class Solver<double>;

}  // namespace undertow
