#!/usr/bin/env python3
"""Time one survey and its gradient through C++, C, Python, PyTorch and the command line, on one thread.

The survey is 2D, of order 2 in float, over layers with a few bodies. A figure is the least CPU time of some repeats.
Of the command line it is the difference of two runs, which sets its start-up aside: a survey less one of a single step,
and for a gradient, what one more iteration of an inversion takes. The traces' norm shows that all do the same work.
"""

import argparse
import json
import os
import pathlib
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import h5py
import numpy as np
import torch
import undertow.torch

SPACING, STEP, FREQUENCY, LAYER = 0.01, 4e-11, 4e8, 10
Timings = dict[tuple[str, str], tuple[float, float]]


class Size(NamedTuple):
    rows: int
    columns: int
    shots: int
    steps: int
    repeats: int


SIZES = {"small": Size(80, 156, 4, 400, 9), "large": Size(300, 636, 4, 1200, 3)}


def arrays_of(size: Size) -> dict[str, Any]:
    """Cells are [y, x]. All shots have the same receivers."""
    y, x = np.mgrid[: size.rows, : size.columns] / size.rows
    inside = (y > 0.2) & (y < 0.8) & (x > 0.2) & (x < size.columns / size.rows - 0.2)
    ground = 4 + inside * (1.0 * (y < 0.4) + 2.0 * (np.hypot(y - 0.5, x % 0.7 - 0.35) < 0.1))
    phase = (np.pi * FREQUENCY * ((np.arange(size.steps) + 0.5) * STEP - 2**0.5 / FREQUENCY)) ** 2

    def line(row: int, count: int) -> Any:
        return np.array([(row, column) for column in np.linspace(15, size.columns - 15, count).astype(int)])

    return {
        "permittivity": ground.astype(np.float32),
        "conductivity": (ground / 2000).astype(np.float32),
        "wavelets": np.tile(SPACING * (1 - 2 * phase) * np.exp(-phase), (size.shots, 1)).astype(np.float32),
        "sources": line(size.rows - 15, size.shots),
        "receivers": line(15, 16),
    }


def through_python(size: Size, arrays: dict[str, Any]) -> Timings:
    grid = undertow.Grid((size.rows, size.columns), [SPACING, SPACING])
    grid.add_absorbing_layers(STEP, LAYER, 4)

    def antenna(shot: int, cell: Any) -> undertow.Antenna:
        return undertow.Antenna(shot, [(undertow.Field.e1, cell.tolist(), 1)])

    sources = [antenna(shot, cell) for shot, cell in enumerate(arrays["sources"])]
    receivers = [antenna(shot, cell) for shot in range(size.shots) for cell in arrays["receivers"]]
    survey = undertow.Survey(grid, STEP, size.steps, sources, receivers)
    model = undertow.Parameters(arrays["permittivity"], arrays["conductivity"], wavelets=arrays["wavelets"] / SPACING)
    solver = undertow.Solver(survey, gradient_in_layers=False)
    of_torch = undertow.torch.Solver(survey, gradient_in_layers=False)
    permittivity, conductivity = (torch.tensor(part, requires_grad=True) for part in model[:2])
    wavelets = torch.tensor(model.wavelets)

    def autograd(backward: bool) -> Any:
        with torch.set_grad_enabled(backward):
            traces = of_torch(permittivity, wavelets, conductivity=conductivity)
        if backward:
            torch.autograd.grad(traces.square().sum() / 2, (permittivity, conductivity))
        return traces.detach().numpy()

    def timed(call: Callable[[], Any]) -> tuple[float, float]:
        seconds = []
        for _ in range(size.repeats + 1):
            began = time.process_time()
            traces = call()
            seconds.append(time.process_time() - began)
        return min(seconds), float(np.linalg.norm(traces))

    wanted = ["permittivity", "conductivity"]
    return {
        ("Python", "survey"): timed(lambda: solver.forward(model)),
        ("Python", "gradient"): timed(lambda: solver.gradient(model, lambda traces, _: traces, wanted)[0]),
        ("PyTorch", "survey"): timed(lambda: autograd(False)),
        ("PyTorch", "gradient"): timed(lambda: autograd(True)),
    }


def through_program(build: pathlib.Path, folder: pathlib.Path, size: Size, arrays: dict[str, Any]) -> Timings:
    def position(cell: Any) -> list[float]:
        return [SPACING * int(cell[1]), SPACING * int(cell[0]), 0]

    shape: dict[str, Any] = {"type": "arrays"}
    for name in "permittivity", "conductivity":
        np.save(folder / f"{name}-xy.npy", arrays[name].T)
        shape[name] = {"file": f"{name}-xy.npy"}
    job = {
        "size": [SPACING * size.columns, SPACING * size.rows, SPACING],
        "spacing": [SPACING] * 3,
        "time_step": STEP,
        "samples": size.steps + 1,
        "shapes": [shape],
        "waveforms": [{"name": "pulse", "type": "ricker", "frequency": FREQUENCY}],
        "sources": [{"polarisation": "z", "position": position(arrays["sources"][0]), "waveform": "pulse"}],
        "receivers": [{"position": position(cell), "outputs": ["Ez"]} for cell in arrays["receivers"]],
        "shots": [{"sources": [position(cell)]} for cell in arrays["sources"]],
    }

    def timed(command: str, changes: dict[str, Any], repeats: int) -> float:
        (folder / "job.json").write_text(json.dumps(job | changes))
        line: list[Any] = [build / "undertow", command, folder / "job.json", "-o", folder / f"{command}.h5"]
        totals = [sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])]
        for _ in range(repeats):
            subprocess.run(line, check=True, capture_output=True)
            totals.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]))
        return float(np.diff(totals).min())

    def inversion(iterations: int) -> float:
        middle = [SPACING * size.columns / 2, SPACING * size.rows / 2, 0]
        body = {"type": "cylinder", "from": middle, "to": [*middle[:2], SPACING], "radius": 0.08, "material": "clay"}
        plan = {
            "synthetic": {"shapes": [body]},
            "permittivity": {"bounds": [3, 12]},
            "stages": [{"iterations": iterations}],
        }
        changes = {"materials": [{"name": "clay", "permittivity": 7}], "inversion": plan}
        return timed("invert", changes, size.repeats - 1)

    survey = -timed("simulate", {"samples": 2}, size.repeats) + timed("simulate", {}, size.repeats)
    with h5py.File(folder / "simulate.h5") as scan:
        norm = float(np.linalg.norm([receiver["Ez"][:] for receiver in scan["rxs"].values()]))
    return {
        ("command line", "survey"): (survey, norm),
        ("command line", "gradient"): ((inversion(6) - inversion(2)) / 4, norm),
    }


def through_native(build: pathlib.Path, folder: pathlib.Path, size: Size, arrays: dict[str, Any]) -> Timings:
    for name, values in arrays.items():
        np.save(folder / f"{name}.npy", values)
    line = [build / "perf/interfaces_benchmark", folder, *size[:4], SPACING, STEP, size.repeats]
    output = subprocess.run([str(word) for word in line], check=True, stdout=subprocess.PIPE, text=True).stdout
    return {(way, what): (float(took), float(norm)) for way, what, took, norm in map(str.split, output.splitlines())}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=pathlib.Path, default="build", help="with the benchmarks")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    arguments = parser.parse_args()
    # The C symbols hand back the fields, so they can skip no quiet cell.
    os.environ.update(OMP_NUM_THREADS="1", UNDERTOW_EVERY_CELL="1")
    torch.set_num_threads(1)
    undertow.start(threads=1)
    ways = ["C++", "C", "Python", "PyTorch", "command line"]
    print(f"| | {' | '.join(ways)} |\n{'|---' * (len(ways) + 1)}|")
    for name in arguments.sizes:
        size, arrays = SIZES[name], arrays_of(SIZES[name])
        with tempfile.TemporaryDirectory() as folder:
            timings = through_native(arguments.build, pathlib.Path(folder), size, arrays)
            timings |= through_program(arguments.build, pathlib.Path(folder), size, arrays)
        timings |= through_python(size, arrays)
        for what in "survey", "gradient":
            seconds, norm = timings["C++", what]
            if any(abs(timings[way, what][1] / norm - 1) > 1e-3 for way in ways):
                raise SystemExit(f"the traces differ: {timings}")
            others = " | ".join(f"{timings[way, what][0] / seconds - 1:+.0%}" for way in ways[1:])
            print(f"| {name} {what} | {1e3 * seconds:.1f} ms | {others} |", flush=True)


if __name__ == "__main__":
    main()
