"""undertow.torch. UNDERTOW_DEVICE=cuda runs it on a GPU, in a stream that is not the default."""

import os
import runpy

import pytest
import torch
import undertow.torch
from problems import EXAMPLES, random_model, small_survey
from undertow import Error, Parameters, Scheme

DEVICE = os.environ.get("UNDERTOW_DEVICE", "cpu")


@pytest.fixture(autouse=True)
def stream():
    torch.manual_seed(0)
    with torch.cuda.stream(torch.cuda.Stream() if DEVICE == "cuda" else None):
        yield


def tensors(survey):
    return Parameters(*(torch.tensor(array, device=DEVICE, requires_grad=True) for array in random_model(survey)))


def traces_of(solver):
    return lambda *model: solver(**Parameters(*model)._asdict())


@pytest.mark.parametrize(("scheme", "shape"), [(Scheme.tm, (7, 9)), (Scheme.te, (7, 9)), (Scheme.em3d, (7, 8, 9))])
def test_first_and_second_derivatives(scheme, shape):
    survey = small_survey(scheme, shape, steps=12)
    function, model = traces_of(undertow.torch.Solver(survey)), tuple(tensors(survey))
    options = {"atol": 1e-7, "rtol": 1e-5, "fast_mode": scheme != Scheme.tm}
    assert function(*model).abs().max() > 0.1
    assert torch.autograd.gradcheck(function, model, **options)
    assert torch.autograd.gradgradcheck(function, model, **options)


def test_autograd_gives_the_hessian_of_a_misfit_and_refuses_a_third_derivative():
    survey = small_survey()
    solver, model = undertow.torch.Solver(survey), tensors(survey)
    direction = torch.randn_like(model.permittivity)

    def misfit(permittivity):
        return traces_of(solver)(*model._replace(permittivity=permittivity)).square().sum() / 2

    _, expected = solver.hessian_product(model, Parameters(direction), lambda traces, tangents, _: (traces, tangents))
    _, product = torch.autograd.functional.vhp(misfit, model.permittivity, direction)
    assert (product - expected.permittivity).norm() < 1e-12 * product.norm()
    with pytest.raises(Error, match="only twice"):
        torch.autograd.functional.hvp(misfit, model.permittivity, direction)


def test_a_small_budget_changes_the_plan_and_not_the_gradient():
    survey = small_survey(shape=(40, 50), steps=600)
    model = tensors(survey)
    ample, tight = undertow.torch.Solver(survey), undertow.torch.Solver(survey, memory_budget=8_000_000)
    gradients = [torch.autograd.grad(traces_of(solver)(*model).square().sum(), model) for solver in (ample, tight)]
    assert ample.plan.segments == 1 < tight.plan.segments
    assert tight.plan.bytes <= 8_000_000
    for one, other in zip(*gradients, strict=True):
        assert (one - other).norm() < 1e-12 * one.norm()


def test_a_backward_pass_takes_the_fields_of_its_own_forward_run_only():
    survey = small_survey()
    solver, model = undertow.torch.Solver(survey), tensors(survey)
    other = model._replace(permittivity=model.permittivity + 1)
    _, expected = solver.gradient(model, lambda traces, _: 2 * traces)
    for between, kept_shots in ([], 2), ([other], 0):
        misfit = traces_of(solver)(*model).square().sum()
        for each in between:
            traces_of(solver)(*each)
        for one, known in zip(torch.autograd.grad(misfit, model), expected, strict=True):
            assert (one - known).norm() < 1e-12 * known.norm()
        assert solver.plan.kept_shots == kept_shots
    with torch.no_grad():
        traces_of(solver)(*model)
    assert solver.plan.segments == 0


def test_tensors_are_used_in_place():
    survey = small_survey(shots=40)
    solver, model = undertow.torch.Solver(survey, memory_budget=1_000_000), tensors(survey)

    def silence_later_shots(traces, receivers):
        model.wavelets.detach()[receivers.stop // 2 :] = 0
        return traces

    traces, _ = solver.gradient(model, silence_later_shots)
    assert traces[0].any() and not traces[-1].any()


def test_views_and_other_precisions_are_converted_and_get_their_gradients():
    survey = small_survey()
    solver, model = undertow.torch.Solver(survey), tensors(survey)
    level = torch.tensor(4.0, device=DEVICE, requires_grad=True)
    solver(level.expand(survey.grid.shape), model.wavelets).square().sum().backward()
    uniform = Parameters(torch.full_like(model.permittivity, 4), wavelets=model.wavelets)
    _, expected = solver.gradient(uniform, lambda traces, _: 2 * traces)
    assert level.grad.item() == pytest.approx(expected.permittivity.sum().item(), 1e-4)
    assert (model.wavelets.grad - expected.wavelets).norm() < 1e-4 * expected.wavelets.norm()
    with pytest.raises(Error, match="float32 or float64"):
        solver(model.permittivity.half(), model.wavelets)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_correlation_stays_on_the_device(dtype):
    image, templates = torch.rand(21, 30, dtype=dtype, device=DEVICE).T, torch.rand(19, 4, 3, device=DEVICE)
    padded = torch.nn.functional.pad(image.cpu().double(), (0, 2, 0, 3))
    expected = torch.nn.functional.conv2d(padded[None], templates.cpu().double()[:, None])
    scores = undertow.torch.correlate(image, templates)
    best, winners = undertow.torch.best_match(image, templates)
    assert scores.dtype == dtype and scores.device == winners.device == image.device
    assert (scores.cpu() - expected).abs().max() < 100 * torch.finfo(dtype).eps
    assert torch.allclose(best, scores.amax(0)) and torch.allclose(best, scores.gather(0, winners[None].long())[0])
    with pytest.raises(Error, match="the same axes"):
        undertow.torch.correlate(image, templates[0])


def test_the_example_finds_its_block():
    assert len((EXAMPLES / "fit.py").read_text().splitlines()) <= 30
    result = runpy.run_path(str(EXAMPLES / "fit.py"))
    error = result["permittivity"].detach() - result["truth"]
    assert result["misfit"] < 1e-3
    assert error.norm() < 0.6 * (6 - result["truth"]).norm()
