"""The released tide-GPR on our library, against automatic differentiation of its own PyTorch stepper."""

import ctypes
import os
import pathlib

import pytest
import tide
import torch
from tide import backend_utils
from tide.maxwell import _kernel_api as api
from tide.native_execution import NativeExecutionPlan

LIBRARY = os.environ.get("UNDERTOW_LIBRARY", pathlib.Path(__file__).parents[2] / "build" / "libtide_C.so")
DEVICE = os.environ.get("UNDERTOW_DEVICE", "cpu")
DT = 3e-11
MODEL = ("epsilon", "sigma")


@pytest.fixture(autouse=True)
def executed(monkeypatch):
    """Loads our library in place of the package's, and lists the passes that ran on it."""
    if not hasattr(backend_utils._runtime.dll, "undertow_last_error"):
        backend_utils._runtime.dll, backend_utils._runtime.probed = ctypes.CDLL(str(LIBRARY)), True
    calls = []
    run = NativeExecutionPlan.execute_forward
    monkeypatch.setattr(NativeExecutionPlan, "execute_forward", lambda *a, **k: calls.append(a) or run(*a, **k))
    torch.manual_seed(0)
    return calls


def survey(dims, order, models=()):
    shape = (19, 27) if dims == 2 else (7, 9, 8)
    steps = 80 if dims == 2 else 36
    real = {"dtype": torch.float64}

    def points(count):
        return torch.stack([torch.stack([torch.randperm(n)[:count] for n in shape], -1) for _ in range(2)])

    return {
        "epsilon": 4 + 5 * torch.rand(*models, *shape, **real),
        "sigma": 1e-2 * torch.rand(*models, *shape, **real),
        "mu": 1 + 0.3 * torch.rand(*models, *shape, **real),
        "grid_spacing": [0.02, 0.025, 0.022][:dims],
        "dt": DT,
        "max_vel": 1.5e8,
        "stencil": order,
        "pml_width": [4, 3, 0, 5, 3, 2][: 2 * dims],
        "source_amplitude": tide.ricker(1.5e9, steps, DT, peak_time=6e-10, **real) * torch.randn(2, 2, 1, **real),
        "source_location": points(2),
        "receiver_location": points(3),
    }


def results(case, wanted, device="cpu", **options):
    inputs = {name: value.to(device).clone() if torch.is_tensor(value) else value for name, value in case.items()}
    variables = [inputs[name].requires_grad_() for name in wanted]
    plain, born = (api.maxwelltm, api.borntm) if len(case["grid_spacing"]) == 2 else (api.maxwell3d, api.born3d)
    traces = (born if "depsilon" in case else plain)(**inputs, **options)[-1]
    gradients = torch.autograd.grad(traces.square().sum(), variables) if wanted else ()
    return [result.detach().cpu() for result in (traces, *gradients)]


def check(executed, case, wanted, **options):
    expected = results(case, wanted, python_backend=True)
    executed.clear()
    for ours, theirs in zip(results(case, wanted, DEVICE, **options), expected, strict=True):
        assert (ours - theirs).norm() < 1e-10 * theirs.norm()
    assert executed


@pytest.mark.parametrize("order", [2, 4, 6, 8])
@pytest.mark.parametrize("dims", [2, 3])
def test_traces_and_gradients(executed, dims, order):
    check(executed, survey(dims, order), (*MODEL, "source_amplitude"))


@pytest.mark.parametrize("wanted", [(), ("epsilon",), ("sigma",), ("source_amplitude",)])
@pytest.mark.parametrize("dims", [2, 3])
def test_each_gradient_alone(executed, dims, wanted):
    check(executed, survey(dims, 2), wanted)


@pytest.mark.parametrize("dims", [2, 3])
def test_a_model_for_each_shot(executed, dims):
    check(executed, survey(dims, 2, (2,)), MODEL)


@pytest.mark.parametrize("dims", [2, 3])
def test_callbacks_cut_the_run(executed, dims):
    callbacks = {"forward_callback": lambda _: None, "backward_callback": lambda _: None, "callback_frequency": 7}
    check(executed, survey(dims, 4), MODEL, **callbacks)


@pytest.mark.parametrize("wanted", [(), ("depsilon", "dsigma"), (*MODEL, "depsilon")])
@pytest.mark.parametrize("dims", [2, 3])
def test_tangents_and_second_derivatives(executed, dims, wanted):
    case = survey(dims, 4)
    case |= {"depsilon": torch.randn_like(case["epsilon"]), "dsigma": 1e-3 * torch.randn_like(case["sigma"])}
    check(executed, case, wanted)


def test_debye_media(executed):
    case = survey(2, 2)
    case["dispersion"] = tide.DebyeDispersion(delta_epsilon=2.0, tau=5e-10)
    check(executed, case, ())


def test_a_failure_raises_with_its_reason(monkeypatch):
    create = NativeExecutionPlan.__init__

    def with_negative_threads(plan, config):
        config.n_threads = -3
        create(plan, config)

    monkeypatch.setattr(NativeExecutionPlan, "__init__", with_negative_threads)
    with pytest.raises(RuntimeError, match="n_threads is -3"):
        results(survey(2, 2), (), DEVICE)
