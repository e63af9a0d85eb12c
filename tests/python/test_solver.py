"""The solver on NumPy arrays, against its own finite differences."""

import numpy as np
import pytest
import undertow
from problems import random_model, small_survey
from undertow import Error, Field, Grid, Parameters, Scheme, Solver, Survey

STEP = 1e-5


@pytest.fixture(params=[(Scheme.tm, (9, 11)), (Scheme.te, (9, 11)), (Scheme.em3d, (7, 8, 9))], ids=["tm", "te", "3d"])
def problem(request):
    survey = small_survey(*request.param)
    return Solver(survey), random_model(survey), random_model(survey, 1)


def difference(function, model, direction):
    ahead, behind = (
        function(Parameters(*(a + step * b for a, b in zip(model, direction, strict=True)))) for step in (STEP, -STEP)
    )
    return (ahead - behind) / (2 * STEP)


def flat(parameters):
    return np.concatenate([array.ravel() for array in parameters])


def assert_close(ours, expected, tolerance):
    assert np.linalg.norm(ours - expected) < tolerance * np.linalg.norm(expected)


def test_a_pulse_travels_at_the_speed_of_light_along_either_axis():
    grid = Grid((140, 180), (0.01, 0.008), order=4)
    time_step = 0.5 * grid.stability_limit(4)
    grid.add_absorbing_layers(time_step, permittivity=4)
    source, *receivers = (undertow.dipole(grid, 0, at) for at in [(0.2, 0.2), (0.5, 0.2), (1.1, 0.2), (0.2, 1.1)])
    survey = Survey(grid, time_step, 700, [source], receivers)
    traces = Solver(survey).forward(Parameters(np.full(grid.shape, 4), wavelets=survey.ricker(6e8)))
    near, *far = abs(traces).argmax(axis=1) * time_step
    assert 0.6 / (np.array(far) - near) == pytest.approx(299792458 / 2, rel=0.01)


def test_the_tangent_is_the_slope_and_the_adjoint_its_transpose(problem):
    solver, model, direction = problem
    traces, tangents = solver.tangent(model, direction)
    assert_close(traces, solver.forward(model), 1e-13)
    assert_close(tangents, difference(solver.forward, model, direction), 1e-7)
    weights = np.random.default_rng(2).normal(size=traces.shape)
    assert flat(solver.adjoint(model, weights)) @ flat(direction) == pytest.approx(np.vdot(weights, tangents), 1e-11)


def test_a_misfit_has_its_gradient_and_curvature(problem):
    solver, model, direction = problem
    observed = solver.forward(direction)

    def gradient(model):
        return flat(solver.gradient(model, lambda traces, receivers: (traces - observed[receivers]) ** 3)[1])

    def weigh(traces, tangents, receivers):
        residuals = traces - observed[receivers]
        return residuals**3, 3 * residuals**2 * tangents

    slope = difference(lambda model: ((solver.forward(model) - observed) ** 4).sum() / 4, model, direction)
    assert gradient(model) @ flat(direction) == pytest.approx(slope, 1e-6)
    assert_close(flat(solver.hessian_product(model, direction, weigh)[1]), difference(gradient, model, direction), 1e-6)
    tangents, product = solver.gauss_newton_product(model, direction)
    assert_close(flat(product), flat(solver.adjoint(model, tangents)), 1e-12)


def test_only_what_is_wanted_comes_back():
    survey = small_survey()
    solver, full = Solver(survey), random_model(survey)
    model, weights = Parameters(full.permittivity, wavelets=full.wavelets), solver.forward(full)
    assert [part is not None for part in solver.adjoint(model, weights)] == [True, False, False, False, True]
    gradient = solver.adjoint(model, weights, ["conductivity"])
    assert gradient.permittivity is None
    with_zeros = model._replace(conductivity=np.zeros(survey.grid.shape))
    assert_close(gradient.conductivity, solver.adjoint(with_zeros, weights).conductivity, 1e-12)


def test_the_permittivity_sets_the_precision_and_any_layout_will_do():
    survey = small_survey()
    solver, model = Solver(survey), random_model(survey)
    exact = solver.forward(model)
    rough = solver.forward(model._replace(permittivity=np.asfortranarray(model.permittivity, np.float32)))
    assert (exact.dtype, rough.dtype) == (np.float64, np.float32)
    assert_close(rough, exact, 1e-5)


def test_stepping_shows_what_the_receivers_record():
    survey = small_survey()
    solver, model = Solver(survey), random_model(survey)
    traces = solver.forward(model)
    solver.start(model, 1)
    solver.step(10)
    assert solver.read(Field.e1)[4, 4:6] == pytest.approx(traces[2:, 9], 1e-12)
    solver.forward(model)
    with pytest.raises(Error, match="need start"):
        solver.step()


def test_illumination_is_brightest_at_the_source():
    survey = small_survey(shots=1)
    illumination = np.zeros(survey.grid.shape)
    Solver(survey).gradient(random_model(survey), lambda traces, _: traces, illumination=illumination)
    assert illumination[3:5, 2:4].max() == illumination.max() > 0


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"permittivity": None}, "no permittivity"),
        ({"wavelets": None}, "wavelets"),
        ({"conductivity": np.zeros((11, 9))}, r"conductivity has the shape \(11, 9\), not \(9, 11\)"),
        ({"permittivity": np.full((9, 11), np.nan)}, "permittivity"),
        ({"permittivity": np.full((9, 11), 0.5)}, "time step"),
    ],
)
def test_a_bad_model_is_named(change, message):
    survey = small_survey()
    with pytest.raises(Error, match=message):
        Solver(survey).forward(random_model(survey)._replace(**change))


def test_other_misuse_is_named():
    survey = small_survey()
    solver, model = Solver(survey), random_model(survey)
    for message, misuse in {
        "list of names": lambda: solver.adjoint(model, solver.forward(model), "permittivity"),
        "returned the shape None": lambda: solver.gradient(model, lambda *_: None),
        "writable": lambda: solver.gradient(model, lambda t, _: t, illumination=np.zeros((9, 11), np.float32)),
        "budget": lambda: Solver(survey, memory_budget=100).forward(model),
        "shape has 3 values; it needs 2": lambda: Grid((4, 4, 4), 0.1, scheme=Scheme.tm),
        "above 0": lambda: Grid((4, 4), float("nan")),
        "position has 3 values": lambda: undertow.dipole(survey.grid, 0, (0, 0, 0)),
    }.items():
        with pytest.raises(Error, match=message):
            misuse()
