"""The solver's face in Python, which allocates the results in the caller's kind of array."""

import abc
from collections.abc import Callable, Collection
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from undertow import _native
from undertow._native import Device, Error, Field, SolverPlan, Survey

Array = TypeVar("Array", bound=Any)
Shape = tuple[int, ...]
Wanted = Collection[str] | None
Native = _native.FloatSolver | _native.DoubleSolver


class Parameters(NamedTuple, Generic[Array]):
    """A model, a direction in which it changes, or a gradient. Properties have the grid's shape.

    None means the default in a model, no change in a direction, and in a gradient that it was not wanted.
    """

    permittivity: Array | None = None
    """Relative, and with poles at infinite frequency. A model must have it."""
    conductivity: Array | None = None
    """In S/m; by default 0."""
    permeability: Array | None = None
    """Relative; by default 1."""
    debye_strength: Array | None = None
    """[pole, cells...]; by default 0."""
    wavelets: Array | None = None
    """[source, step]. A model must have them."""


class Placement(NamedTuple):
    native: type[Native]
    device: Device
    stream: int | None = None


class SolverBase(abc.ABC, Generic[Array]):
    """Traces are [receiver, step]. `wanted` names the members of a gradient; by default, those of the model."""

    def __init__(
        self,
        survey: Survey,
        *,
        memory_budget: int = 0,
        sampling: int = 1,
        gradient_in_layers: bool = True,
        progress: Callable[[float], object] | None = None,
    ) -> None:
        """
        memory_budget: the bytes of the device that a call may hold; 0 for three quarters of what is free.
        sampling: gradients sum every so many steps. Above 1 they are much cheaper, and no longer exact.
        gradient_in_layers: if false, gradients are zero in the absorbing layers.
        progress: hears the share of a call that is done. What it raises ends the call.
        """
        if memory_budget < 0:
            raise Error(f"the memory budget is {memory_budget}; it must be positive, or 0 for the default")
        self.progress = progress
        self._survey = survey
        self._options = (int(memory_budget), sampling, gradient_in_layers)
        self._last: tuple[Placement, Native] | None = None
        self._started: Parameters[Array] | None = None

    @property
    def survey(self) -> Survey:
        return self._survey

    @property
    def plan(self) -> SolverPlan | None:
        """What the budget led to in the last call."""
        return self._last[1].plan() if self._last else None

    def forward(self, model: Parameters[Array]) -> Array:
        native, model = self._prepare(model)
        traces = self._new_traces(model)
        native.forward(model, traces, self.progress)
        return traces

    def tangent(self, model: Parameters[Array], direction: Parameters[Array]) -> tuple[Array, Array]:
        """The traces, and how they change along the direction: J d."""
        native, model = self._prepare(model)
        traces, tangents = self._new_traces(model), self._new_traces(model)
        native.tangent(model, self._conform(direction, model.permittivity), traces, tangents, self.progress)
        return traces, tangents

    def forward_and_keep(self, model: Parameters[Array], wanted: Wanted = None) -> tuple[Array, int]:
        """The traces, and a name for the fields that stay in the solver, within its budget, for adjoint()."""
        native, model = self._prepare(model)
        traces = self._new_traces(model)
        return traces, native.forward_and_keep(model, traces, self._new_gradient(model, wanted), self.progress)

    def adjoint(
        self, model: Parameters[Array], weights: Array, wanted: Wanted = None, *, kept: int = 0
    ) -> Parameters[Array]:
        """The gradient of the sum of weights times traces: J' w.

        It repeats the forward run, but for what the last call has `kept` of the same model.
        """
        native, model = self._prepare(model)
        gradient = self._new_gradient(model, wanted)
        native.adjoint(model, self._convert(weights, model.permittivity), gradient, kept, self.progress)
        return gradient

    def gradient(
        self,
        model: Parameters[Array],
        weigh: Callable[[Array, slice], Array],
        wanted: Wanted = None,
        *,
        illumination: Array | None = None,
    ) -> tuple[Array, Parameters[Array]]:
        """The traces and the gradient of a misfit, from one forward and one backward run.

        weigh(traces, receivers) gets the traces of some whole shots, and returns the misfit's derivative by them.
        `illumination` is filled with the squared change of E in a step, summed over all shots and steps.
        """
        native, model = self._prepare(model)
        traces, weights, gradient = self._new_traces(model), self._new_traces(model), self._new_gradient(model, wanted)

        def fill(receivers: slice) -> None:
            _fill(weights, receivers, weigh(traces[receivers], receivers))

        native.gradient(model, (traces, None, fill, weights, None), gradient, illumination, self.progress)
        return traces, gradient

    def gauss_newton_product(
        self,
        model: Parameters[Array],
        direction: Parameters[Array],
        weigh: Callable[[Array, Array, slice], Array] = lambda traces, tangents, receivers: tangents,
        wanted: Wanted = None,
    ) -> tuple[Array, Parameters[Array]]:
        """J d and J' w, where w is weigh(traces, tangents, receivers). The default is that of least squares."""
        native, model = self._prepare(model)
        traces, tangents, changes = (self._new_traces(model) for _ in range(3))
        direction, product = self._conform(direction, model.permittivity), self._new_gradient(model, wanted)

        def fill(receivers: slice) -> None:
            _fill(changes, receivers, weigh(traces[receivers], tangents[receivers], receivers))

        native.product(False, model, direction, (traces, tangents, fill, None, changes), product, self.progress)
        return tangents, product

    def hessian_product(
        self,
        model: Parameters[Array],
        direction: Parameters[Array],
        weigh: Callable[[Array, Array, slice], tuple[Array, Array]] | Array,
        wanted: Wanted = None,
    ) -> tuple[Array, Parameters[Array]]:
        """J d, and how the gradient of a misfit changes along the direction.

        weigh(traces, tangents, receivers) returns the misfit's derivative by the traces, and how that changes with the
        tangents. An array stands for a derivative that does not change.
        """
        native, model = self._prepare(model)
        traces, tangents = self._new_traces(model), self._new_traces(model)
        direction, product = self._conform(direction, model.permittivity), self._new_gradient(model, wanted)
        weights = self._new_traces(model) if callable(weigh) else self._convert(weigh, model.permittivity)
        changes = self._new_traces(model) if callable(weigh) else None

        def fill(receivers: slice) -> None:
            if callable(weigh):
                parts = weigh(traces[receivers], tangents[receivers], receivers)
                for whole, part in zip((weights, changes), parts, strict=True):
                    _fill(whole, receivers, part)

        native.product(True, model, direction, (traces, tangents, fill, weights, changes), product, self.progress)
        return tangents, product

    def start(self, model: Parameters[Array], shot: int) -> None:
        """Begins one shot with its fields at zero, for step() and read(). Any other call ends it."""
        native, model = self._prepare(model)
        native.start(model, shot)
        self._started = model

    def step(self, steps: int = 1) -> None:
        self._stepping()[0].step(steps, self.progress)

    def read(self, field: Field) -> Array:
        native, model = self._stepping()
        values = self._empty(self._survey.grid.shape, model.permittivity)
        native.read(field, values)
        return values

    @abc.abstractmethod
    def _leader(self, permittivity: Array) -> tuple[Array, Placement]:
        """The permittivity as the other arrays must be, and the native solver that suits it."""

    @abc.abstractmethod
    def _convert(self, array: Array, like: Any) -> Array: ...

    @abc.abstractmethod
    def _empty(self, shape: Shape, like: Any) -> Array: ...

    def _conform(self, parameters: Parameters[Array], like: Any) -> Parameters[Array]:
        return Parameters(*(None if array is None else self._convert(array, like) for array in parameters))

    def _prepare(self, model: Parameters[Array]) -> tuple[Native, Parameters[Array]]:
        if model.permittivity is None:
            raise Error("the model has no permittivity")
        leader, place = self._leader(model.permittivity)
        last, self._started = self._last, None
        if last is None or last[0] != place:
            last = self._last = place, place.native(self._survey, place.device, place.stream, *self._options)
        return last[1], self._conform(model._replace(permittivity=leader), leader)

    def _stepping(self) -> tuple[Native, Parameters[Array]]:
        if self._last is None or self._started is None:
            raise Error("step() and read() need start() first")
        return self._last[1], self._started

    def _new_traces(self, model: Parameters[Array]) -> Array:
        return self._empty(_native.trace_shape(self._survey), model.permittivity)

    def _new_gradient(self, model: Parameters[Array], wanted: Wanted) -> Parameters[Array]:
        names = Parameters._fields
        if wanted is None:
            wanted = [name for name, array in zip(names, model, strict=True) if array is not None]
        if not set(wanted) <= set(names):
            raise Error(f"wanted is {wanted!r}; it must be a list of names from {names}")
        shapes = {name: _native.parameter_shape(self._survey, names.index(name)) for name in wanted}
        return Parameters(**{name: self._empty(shape, model.permittivity) for name, shape in shapes.items()})


def _fill(whole: Any, receivers: slice, part: Any) -> None:
    # Assignment alone would broadcast, and NumPy would take None for NaN.
    if (shape := getattr(part, "shape", None)) != whole[receivers].shape:
        raise Error(f"weigh() returned the shape {shape} for traces of {whole[receivers].shape}")
    whole[receivers] = part


class Solver(SolverBase[NDArray[Any]]):
    """Traces and their exact derivatives on NumPy arrays: in float32 if the permittivity is, and else in float64."""

    def __init__(
        self,
        survey: Survey,
        *,
        device: Device = Device.cpu,
        memory_budget: int = 0,
        sampling: int = 1,
        gradient_in_layers: bool = True,
        progress: Callable[[float], object] | None = None,
    ) -> None:
        super().__init__(
            survey,
            memory_budget=memory_budget,
            sampling=sampling,
            gradient_in_layers=gradient_in_layers,
            progress=progress,
        )
        self._device = device

    def _leader(self, permittivity: NDArray[Any]) -> tuple[NDArray[Any], Placement]:
        array = np.asarray(permittivity)
        if array.dtype == np.float32:
            return array, Placement(_native.FloatSolver, self._device)
        return array.astype(np.float64, casting="same_kind", copy=False), Placement(_native.DoubleSolver, self._device)

    def _convert(self, array: NDArray[Any], like: Any) -> NDArray[Any]:
        return np.asarray(array).astype(like.dtype, order="C", casting="same_kind", copy=False)

    def _empty(self, shape: Shape, like: Any) -> NDArray[Any]:
        return np.empty(shape, like.dtype)
