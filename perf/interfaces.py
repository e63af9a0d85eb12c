#!/usr/bin/env python3
"""Time one survey and its gradient through C++, C, Python, PyTorch and the command line, on one thread.

The survey is 2D, of order 2 in float, over layers with a few bodies. The interfaces take turns on one core, so that all
meet the same moods of the machine, and a figure is the least CPU time of its calls. The command line's start-up is set
aside: its survey is a run less one of a single step, and its gradient is the mean iteration of an inversion,
after the first gradient. The traces' norm shows that all do the same work. The last column is tide-GPR's interface,
whose gradient is another computation.
"""

import argparse
import collections
import ctypes
import functools
import json
import os
import pathlib
import resource
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable
from subprocess import DEVNULL, PIPE
from typing import Any, NamedTuple

import h5py
import numpy as np
import torch
import undertow.torch

SPACING, STEP, FREQUENCY, LAYER = 0.01, 4e-11, 4e8, 10
WAYS = ["C++", "C", "Python", "PyTorch", "command line", "libtide_C.so"]
NATIVE_WAYS = ["C++", "C", "libtide_C.so"]
JOBS = ["survey", "gradient"]
ITERATIONS = 4

# By the way and what it does. A call returns its CPU time, and the norm of its traces if it has those of the survey.
Timing = tuple[float, float | None]
Calls = dict[tuple[str, str], Callable[[], Timing]]


class Size(NamedTuple):
    rows: int
    columns: int
    shots: int
    steps: int
    turns: int
    calls: int  # in a row, in each turn


SIZES = {"small": Size(80, 156, 4, 400, 40, 4), "large": Size(300, 636, 4, 1200, 12, 1)}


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


def through_python(size: Size, arrays: dict[str, Any]) -> Calls:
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

    def timed(call: Callable[[], Any]) -> Timing:
        began = time.process_time()
        traces = call()
        return time.process_time() - began, float(np.linalg.norm(traces))

    wanted = ["permittivity", "conductivity"]
    return {
        ("Python", "survey"): lambda: timed(lambda: solver.forward(model)),
        ("Python", "gradient"): lambda: timed(lambda: solver.gradient(model, lambda traces, _: traces, wanted)[0]),
        ("PyTorch", "survey"): lambda: timed(lambda: autograd(False)),
        ("PyTorch", "gradient"): lambda: timed(lambda: autograd(True)),
    }


def time_at(program: subprocess.Popen[str], word: str) -> float:
    """The CPU time of a program when it begins a line with the word. Only that of a stopped program is up to date."""
    assert program.stdout is not None
    if not any(line.startswith(word) for line in program.stdout):
        raise SystemExit(f"{program.args!r} did not say '{word}'")
    program.send_signal(signal.SIGSTOP)
    os.waitid(os.P_PID, program.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
    clock = ctypes.c_int()
    if ctypes.CDLL(None).clock_getcpuclockid(program.pid, ctypes.byref(clock)) != 0:
        raise SystemExit(f"{program.args!r} has no clock")
    seconds = time.clock_gettime(clock.value)
    program.send_signal(signal.SIGCONT)
    return seconds


def through_program(build: pathlib.Path, folder: pathlib.Path, size: Size, arrays: dict[str, Any]) -> Calls:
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
        "pml": {"frequency": 299_792_458 / (2 * 30 * SPACING)},  # the layer of add_absorbing_layers
        "shapes": [shape],
        "waveforms": [{"name": "pulse", "type": "ricker", "frequency": FREQUENCY}],
        "sources": [{"polarisation": "z", "position": position(arrays["sources"][0]), "waveform": "pulse"}],
        "receivers": [{"position": position(cell), "outputs": ["Ez"]} for cell in arrays["receivers"]],
        "shots": [{"sources": [position(cell)]} for cell in arrays["sources"]],
    }

    def line(command: str, changes: dict[str, Any]) -> list[Any]:
        (folder / "job.json").write_text(json.dumps(job | changes))
        return [build / "undertow", command, folder / "job.json", "-o", folder / f"{command}.h5"]

    def simulate(changes: dict[str, Any]) -> Timing:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run(line("simulate", changes), check=True, capture_output=True)
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        with h5py.File(folder / "simulate.h5") as scan:
            return seconds, float(np.linalg.norm([receiver["Ez"][:] for receiver in scan["rxs"].values()]))

    def invert() -> Timing:
        middle = [SPACING * size.columns / 2, SPACING * size.rows / 2, 0]
        body = {"type": "cylinder", "from": middle, "to": [*middle[:2], SPACING], "radius": 0.08, "material": "clay"}
        plan = {
            "synthetic": {"shapes": [body]},
            "permittivity": {"bounds": [3, 12]},
            "stages": [{"iterations": ITERATIONS}],
        }
        changes = {"materials": [{"name": "clay", "permittivity": 7}], "inversion": plan}
        with subprocess.Popen(line("invert", changes), stdout=PIPE, stderr=DEVNULL, text=True) as program:
            began = time_at(program, "Gradients")
            seconds = time_at(program, "Stage") - began
            program.communicate()
        return seconds / ITERATIONS, None

    return {
        ("command line", "start-up"): lambda: simulate({"samples": 2}),
        ("command line", "survey"): lambda: simulate({}),
        ("command line", "gradient"): invert,
    }


def through_native(program: subprocess.Popen[str]) -> Calls:
    def call(name: str) -> Timing:
        assert program.stdout is not None
        print(name, file=program.stdin, flush=True)
        seconds, norm = map(float, program.stdout.readline().split())
        return seconds, norm

    return {(way, what): functools.partial(call, f"{way} {what}") for way in NATIVE_WAYS for what in JOBS}


def least_times(build: pathlib.Path, folder: pathlib.Path, size: Size) -> dict[tuple[str, str], float]:
    arrays = arrays_of(size)
    for name, values in (arrays | {"sizes": np.array([*size[:4], SPACING, STEP])}).items():
        np.save(folder / f"{name}.npy", values)
    seconds, norms = collections.defaultdict(list), {}
    line: list[Any] = [build / "perf/benchmarks", "--interfaces", folder]
    with subprocess.Popen(line, stdin=PIPE, stdout=PIPE, text=True) as native:
        calls = through_native(native) | through_python(size, arrays) | through_program(build, folder, size, arrays)
        for turn in range(size.turns):
            for key, call in calls.items():
                # A run of `invert` has several iterations.
                stride = ITERATIONS if key == ("command line", "gradient") else 1
                for number in range(turn * size.calls, (turn + 1) * size.calls):
                    if number % stride == stride // 2:
                        took, norms[key] = call()
                        seconds[key].append(took)
    del norms["command line", "start-up"]
    checked = [norm for norm in norms.values() if norm is not None]
    if not max(checked) < min(checked) * (1 + 1e-3):
        raise SystemExit(f"the traces differ: {norms}")
    least = {key: min(values) for key, values in seconds.items()}
    least["command line", "survey"] -= least["command line", "start-up"]
    return least


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=pathlib.Path, default="build", help="with the benchmarks")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    arguments = parser.parse_args()
    # libtide_C.so hands back the fields, so it can skip no quiet cell.
    os.environ.update(OMP_NUM_THREADS="1", UNDERTOW_EVERY_CELL="1")
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    torch.set_num_threads(1)
    undertow.start(threads=1)
    print(f"| | {' | '.join(WAYS)} |\n{'|---' * (len(WAYS) + 1)}|")
    for name in arguments.sizes:
        with tempfile.TemporaryDirectory() as folder:
            least = least_times(arguments.build, pathlib.Path(folder), SIZES[name])
        for what in JOBS:
            others = " | ".join(f"{least[way, what] / least['C++', what] - 1:+.0%}" for way in WAYS[1:])
            print(f"| {name} {what} | {1e3 * least['C++', what]:.1f} ms | {others} |", flush=True)


if __name__ == "__main__":
    main()
