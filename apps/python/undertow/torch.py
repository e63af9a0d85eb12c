"""The solver on PyTorch's tensors, differentiable twice, and correlation."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from undertow import _native
from undertow._native import Device, Error
from undertow._solver import Parameters, Placement, Shape, SolverBase

__all__ = ["Solver", "best_match", "correlate"]

_NATIVE: dict[torch.dtype, Any] = {torch.float32: _native.FloatSolver, torch.float64: _native.DoubleSolver}


class Solver(SolverBase[Tensor]):
    """Works in the precision and on the device of the permittivity, and on a GPU in the current stream.

    Call it for traces that autograd can differentiate. The methods of `undertow.Solver` are here too, outside autograd.
    """

    def __call__(
        self,
        permittivity: Tensor,
        wavelets: Tensor,
        *,
        conductivity: Tensor | None = None,
        permeability: Tensor | None = None,
        debye_strength: Tensor | None = None,
    ) -> Tensor:
        model = Parameters(permittivity, conductivity, permeability, debye_strength, wavelets)
        parts = [None if part is None else part.to(permittivity) for part in model]
        traces: Tensor = _Traces.apply(self, torch.is_grad_enabled(), *parts)
        return traces

    def _leader(self, permittivity: Tensor) -> tuple[Tensor, Placement]:
        if permittivity.dtype not in _NATIVE:
            raise Error(f"the permittivity is {permittivity.dtype}; it must be float32 or float64")
        native = _NATIVE[permittivity.dtype]
        if not permittivity.is_cuda:
            return permittivity, Placement(native, Device.cpu)
        return permittivity, Placement(native, Device.cuda, torch.cuda.current_stream(permittivity.device).cuda_stream)

    def _convert(self, array: Tensor, like: Any) -> Tensor:
        return _like(array, like)

    def _empty(self, shape: Shape, like: Any) -> Tensor:
        return torch.empty(shape, dtype=like.dtype, device=like.device)


def correlate(image: Tensor, templates: Tensor, *, size: Sequence[int] | None = None, convolve: bool = False) -> Tensor:
    """As `undertow.correlate`, on the image's device and in the current stream. It is not differentiable."""
    values = image.new_empty((*templates.shape[:1], *image.shape))
    _search(image, templates, values, None, size, convolve)
    return values


def best_match(image: Tensor, templates: Tensor, *, size: Sequence[int] | None = None) -> tuple[Tensor, Tensor]:
    """As `undertow.best_match`, in the same way."""
    values, winners = image.new_empty(image.shape), image.new_empty(image.shape, dtype=torch.int32)
    _search(image, templates, values, winners, size, False)
    return values, winners


def _search(image: Tensor, templates: Tensor, values: Any, winners: Any, size: Any, convolve: bool) -> None:
    if image.dtype not in _NATIVE:
        raise Error(f"the image is {image.dtype}; it must be float32 or float64")
    inputs: list[Any] = [_like(each, image) for each in (image, templates)]
    stream = torch.cuda.current_stream(image.device).cuda_stream if image.is_cuda else 0
    _native.search_into(inputs[0], inputs[1], values, winners, size, convolve, stream)


def _like(tensor: Tensor, other: Tensor) -> Tensor:
    return tensor.detach().resolve_neg().to(other).contiguous()


def _names(needed: Sequence[bool]) -> list[str]:
    return [name for name, is_needed in zip(Parameters._fields, needed, strict=True) if is_needed]


class _Traces(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, solver: Solver, has_graph: bool, *model: Tensor | None) -> Tensor:
        context.solver, context.wanted = solver, _names(context.needs_input_grad[2:])
        context.save_for_backward(*model)
        if not (has_graph and context.wanted):
            return solver.forward(Parameters(*model))
        traces, context.kept = solver.forward_and_keep(Parameters(*model), context.wanted)
        return traces

    @staticmethod
    def backward(context: Any, weights: Tensor) -> Any:
        gradient = _Gradient.apply(context.solver, context.wanted, context.kept, weights, *context.saved_tensors)
        return None, None, *gradient


class _Gradient(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, solver: Solver, wanted: list[str], kept: int, weights: Tensor, *model: Tensor | None
    ) -> Any:
        context.solver, context.wanted = solver, wanted
        context.save_for_backward(weights, *model)
        context.set_materialize_grads(False)
        return tuple(solver.adjoint(Parameters(*model), weights, wanted, kept=kept))

    @staticmethod
    def backward(context: Any, *direction: Tensor | None) -> Any:
        product = _HessianProduct.apply(context.solver, context.wanted, *context.saved_tensors, *direction)
        return None, None, None, *product


class _HessianProduct(torch.autograd.Function):
    """A function of its own, so that a third derivative fails instead of counting as zero."""

    @staticmethod
    def forward(context: Any, solver: Solver, wanted: list[str], weights: Tensor, *parts: Tensor | None) -> Any:
        count = len(Parameters._fields)
        model, direction = Parameters(*parts[:count]), Parameters(*parts[count:])
        tangents, product = solver.hessian_product(model, direction, weights, wanted)
        return tangents, *product

    @staticmethod
    def backward(context: Any, *weights: Tensor) -> Any:
        raise Error("traces are differentiable only twice; torch.autograd.functional.hvp needs more, so use vhp")
