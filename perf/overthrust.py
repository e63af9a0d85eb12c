#!/usr/bin/env python3
"""Invert the OverThrust model with tide-GPR, and then with Undertow until it has the same misfit.

Both get the same noisy traces, made on a grid twice as fine, and the same start, bounds, bands and misfit. tide-GPR
runs on its own library with its own L-BFGS, and samples its gradient as coarsely as we do. Only its loop is timed,
after a gradient to warm up; of Undertow the whole process is.
"""

import argparse
import json
import pathlib
import subprocess
import time
from typing import Any

import h5py
import numpy as np
import tide
import torch
from numpy.typing import NDArray

Cells = NDArray[np.float64]

SPACING, STEP, STEPS, FREQUENCY = 0.02, 4e-11, 1750, 400e6
PML, AIR, CONDUCTIVITY, BOUNDS = 10, 4, 1e-3, (2.0, 12.0)
SHOTS, RECEIVERS, LEAST_OFFSET, NOISE, BLUR = 20, 100, 0.3, 0.05, 8
BANDS = (120e6, 300e6, 700e6)


def blurred(cells: Cells) -> Cells:
    kernel = np.exp(-0.5 * (np.arange(-3 * BLUR, 3 * BLUR + 1) / BLUR) ** 2)
    for axis in (0, 1):
        cells = np.apply_along_axis(
            lambda line: np.convolve(np.pad(line, 3 * BLUR, "edge"), kernel / kernel.sum(), "valid"), axis, cells
        )
    return cells


def under_air(ground: Cells, air: float) -> Cells:
    """Both arrays are (depth, x)."""
    return np.pad(ground, ((AIR, 0), (0, 0)), constant_values=air)


def columns(count: int, width: int) -> list[int]:
    return [(2 * n + 1) * width // (2 * count) for n in range(count)]


def job(folder: pathlib.Path, name: str, ground: Cells, refinement: int) -> dict[str, Any]:
    arrays: dict[str, Any] = {"type": "arrays"}
    for key, cells in ("permittivity", under_air(ground, 1)), ("conductivity", under_air(0 * ground + CONDUCTIVITY, 0)):
        padded = np.pad(cells, PML, "edge")
        np.save(folder / f"{name}-{key}.npy", padded.repeat(refinement, 0).repeat(refinement, 1)[::-1].T)
        arrays[key] = {"file": f"{name}-{key}.npy"}
    height, width = ground.shape

    def place(column: int) -> list[float]:
        return [(PML + column) * SPACING, (PML + height - 1) * SPACING, 0]

    return {
        "size": [padded.shape[1] * SPACING, padded.shape[0] * SPACING, SPACING],
        "spacing": [SPACING / refinement, SPACING / refinement, SPACING],
        "time_step": STEP / refinement,
        "samples": STEPS * refinement + 1,
        "order": 4,
        "pml": {"cells": [PML * refinement] * 6},
        "shapes": [arrays],
        "waveforms": [{"name": "pulse", "type": "ricker", "frequency": FREQUENCY}],
        "sources": [{"polarisation": "z", "position": place(0), "waveform": "pulse"}],
        "receivers": [{"position": place(column), "outputs": ["Ez"]} for column in columns(RECEIVERS, width)],
        "shots": [{"sources": [place(column)]} for column in columns(SHOTS, width)],
    }


def undertow(arguments: argparse.Namespace, command: str, name: str, described: dict[str, Any]) -> float:
    file = arguments.folder / f"{name}.json"
    file.write_text(json.dumps(described))
    began = time.perf_counter()
    subprocess.run(
        [arguments.program, command, file, "-o", file.with_suffix(".h5"), "--device", arguments.device], check=True
    )
    return time.perf_counter() - began


def make_data(arguments: argparse.Namespace, truth: Cells) -> Cells:
    """Leaves them in data.h5 on the coarse time steps, and returns them as (step, shot, receiver)."""
    if not (arguments.folder / "true.h5").exists():
        undertow(arguments, "simulate", "true", job(arguments.folder, "true", truth, 2))
    with h5py.File(arguments.folder / "true.h5") as scan:
        traces: Cells = np.stack([scan[f"rxs/rx{n + 1}/Ez"][::2] for n in range(RECEIVERS)], -1)
    used = traces[:, far_enough(truth.shape[1])]
    traces += NOISE * used.std() * np.random.default_rng(1).standard_normal(traces.shape)
    with h5py.File(arguments.folder / "data.h5", "w") as data:
        data.attrs["dt"] = STEP
        for n in range(RECEIVERS):
            data[f"rxs/rx{n + 1}/Ez"] = traces[:, :, n]
    return traces[1:]


def far_enough(width: int) -> NDArray[np.bool_]:
    offsets = np.abs(np.subtract.outer(columns(SHOTS, width), columns(RECEIVERS, width))) * SPACING
    return np.asarray(offsets >= LEAST_OFFSET - 1e-9)


def condition(traces: torch.Tensor, high: float) -> torch.Tensor:
    """Undertow's taper at the end of the traces, and its band."""
    times = STEP * torch.arange(1, STEPS + 1, device=traces.device)
    taper = torch.cos(torch.pi / 2 * (1 - 2 * FREQUENCY * (times[-1] - times)).clamp(0, 1)) ** 2
    octaves = torch.log2(torch.fft.rfftfreq(3600, STEP, device=traces.device) / high).clamp(0, 1)
    spectra = torch.fft.rfft(traces.movedim(0, -1) * taper, 3600) * torch.cos(torch.pi / 2 * octaves) ** 2
    filtered: torch.Tensor = torch.fft.irfft(spectra, 3600)[..., :STEPS]
    return filtered


def invert_with_tide(arguments: argparse.Namespace, start: Cells, data: Cells) -> tuple[Cells, float, float]:
    def tensor(values: Any) -> torch.Tensor:
        return torch.tensor(values, dtype=torch.float32, device=arguments.device)

    def line(count: int) -> torch.Tensor:
        return tensor([[AIR + 1, column] for column in columns(count, start.shape[1])]).long()

    # Its properties lie on the corners of our cells, and its wavelet half a step from our clock.
    air = tensor(np.ones((AIR + 1, start.shape[1])))
    air[-1] = (1 + tensor(start[0])) / 2
    sigma = tensor(np.pad(0 * start + CONDUCTIVITY, ((AIR + 1, 0), (0, 0))))
    sigma[AIR] = CONDUCTIVITY / 2
    wavelet = tide.ricker(FREQUENCY, STEPS, STEP, peak_time=2**0.5 / FREQUENCY - STEP / 2).to(arguments.device)
    experiment = tide.Experiment(
        tide.Acquisition(line(SHOTS)[:, None], line(RECEIVERS).repeat(SHOTS, 1, 1)), wavelet.repeat(SHOTS, 1, 1)
    )
    used = tensor(far_enough(start.shape[1]))

    def objective_for(high: float) -> Any:
        observed = condition(tensor(data) * used, high)
        operator = tide.MaxwellTM(
            tide.Discretization(SPACING, STEP, 4, tide.CPML(PML)),
            experiment,
            model_gradient_sampling_interval=int(1 / ((2.76 * FREQUENCY + 2 * high) * STEP)),
        )

        def objective(ground: torch.Tensor) -> tuple[float, torch.Tensor]:
            ground = ground.detach().requires_grad_()
            epsilon = torch.cat([air, ground])
            traces = operator(tide.EMModel(epsilon, sigma, torch.ones_like(sigma))).receiver_data
            misfit = (condition(traces * used, high) - observed).square().sum() / observed.square().sum()
            return misfit.item(), torch.autograd.grad(misfit, ground)[0]

        return objective

    ground = tensor(start)
    objective_for(BANDS[0])(ground)
    stopping = tide.optim.StoppingCriteria(max_iter=arguments.iterations, gtol=0, ftol=0, xtol=0)
    began = time.perf_counter()
    for high in BANDS:
        result = tide.optim.lbfgs_minimize(
            objective_for(high),
            ground,
            options=tide.optim.LBFGSOptions(stopping=stopping),
            lower_bounds=BOUNDS[0],
            upper_bounds=BOUNDS[1],
        )
        ground = result.x
        print(f"tide-GPR to {high / 1e6:g} MHz: misfit {result.f:.4g}, {result.n_eval} gradients", flush=True)
    return ground.cpu().numpy(), result.f, time.perf_counter() - began


def invert(
    arguments: argparse.Namespace, start: Cells, iterations: list[int], enough: float
) -> tuple[Cells, float, float]:
    described = job(arguments.folder, "start", start, 1)
    # tide-GPR's layer, so that both have the same misfit in the same model.
    described["pml"]["kappa"] = {"power": 4, "min": 1, "max": 5}
    described["pml"]["alpha"] = {"power": 1, "reverse": True, "min": 0.0008, "max": 0.0088}
    described["inversion"] = {
        "data": {"file": "data.h5"},
        "offsets": [LEAST_OFFSET - 1e-9, 100],
        "permittivity": {"bounds": BOUNDS},
        "conductivity": {"free": False},
        "sampling": "nyquist",
        "stages": [{"band": [0, high], "iterations": count} for high, count in zip(BANDS, iterations, strict=True)],
    }
    described["inversion"]["stages"][-1]["enough"] = enough
    seconds = undertow(arguments, "invert", "result", described)
    with h5py.File(arguments.folder / "result.h5") as result:
        return result["epsilon"][:].T[::-1][PML + AIR : -PML, PML:-PML], result["misfit"][-1], seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=pathlib.Path, help="OverThrust.npy, from tide-GPR's examples")
    parser.add_argument("folder", type=pathlib.Path, help="for the jobs and their results")
    parser.add_argument("--program", default="build/undertow")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--iterations", type=int, default=40, help="in each band")
    parser.add_argument("--without-tide", action="store_true")
    arguments = parser.parse_args()
    arguments.folder.mkdir(exist_ok=True)
    truth = np.load(arguments.model).astype(np.float64)
    start = blurred(truth)
    data = make_data(arguments, truth)

    def report(name: str, outcome: tuple[Cells, float, float]) -> None:
        error = np.linalg.norm(outcome[0] - truth) / np.linalg.norm(start - truth)
        print(
            f"{name}: misfit {outcome[1]:.4g} in {outcome[2]:.2f} s, with {error:.3f} of the start's error", flush=True
        )

    if not arguments.without_tide:
        theirs = invert_with_tide(arguments, start, data)
        report("tide-GPR", theirs)
        report("Undertow, to that misfit", invert(arguments, start, [3, 3, 5 * arguments.iterations], theirs[1]))
    report("Undertow, as many iterations", invert(arguments, start, [arguments.iterations] * len(BANDS), 0))


if __name__ == "__main__":
    main()
