"""Small surveys with random ground, shared by the tests."""

import pathlib

import numpy as np
from undertow import Antenna, Field, Grid, Parameters, Scheme, Survey

EXAMPLES = pathlib.Path(__file__).parents[2] / "examples"


def small_survey(scheme=Scheme.tm, shape=(9, 11), steps=24, shots=2):
    grid = Grid(shape, 0.01, scheme=scheme)
    time_step = 0.9 * grid.stability_limit(2)
    grid.add_absorbing_layers(time_step, 2, 4)
    field = Field.e0 if scheme == Scheme.te else Field.e1

    def antenna(shot, offset, weight):
        return Antenna(shot, [(field, [*(n // 2 for n in shape[:-1]), 3 + offset], weight)])

    sources = [antenna(shot, shot % 2, 1e-4) for shot in range(shots)]
    receivers = [antenna(shot, offset, 1) for shot in range(shots) for offset in (1, 2)]
    return Survey(grid, time_step, steps, sources, receivers, [1e-10])


def random_model(survey, seed=0):
    uniform = np.random.default_rng(seed).uniform
    cells = survey.grid.shape
    return Parameters(
        uniform(3, 5, cells),
        uniform(0.01, 0.1, cells),
        uniform(1, 1.3, cells),
        uniform(0.5, 1, (1, *cells)),
        uniform(-1, 1, (len(survey.sources), survey.steps)),
    )


def long_problem():
    """Takes minutes, unless it is stopped."""
    survey = small_survey(shape=(600, 600), steps=200_000)
    return survey, random_model(survey)
