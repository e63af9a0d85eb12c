#!/usr/bin/env python3
"""Measure how well MPI ranks share shots, and the slabs of one grid, with one thread each.

The yardstick is as many independent processes at once, each with one rank's share as a model of its own. They compete
for memory as the ranks do. Efficiency is their time over that of the ranks.
"""

import argparse
import json
import os
import pathlib
import re
import shlex
import subprocess
import tempfile
import time
from collections.abc import Callable
from typing import Any

Job = dict[str, Any]
SPACING, SLAB, ROUNDS = 0.005, (256, 128, 160), 3


def ground(cells: tuple[int, ...], places: list[tuple[int, int, int]], samples: int) -> Job:
    """Soil under air. Antennas in opposite corners leave no cell quiet."""
    size = [SPACING * count for count in cells]
    positions = [[SPACING * index for index in place] for place in places]
    return {
        "size": size,
        "spacing": [SPACING] * 3,
        "samples": samples,
        "materials": [{"name": "soil", "permittivity": 6, "conductivity": 0.005}],
        "shapes": [{"type": "box", "from": [0, 0, 0], "to": [size[0], 0.8 * size[1], size[2]], "material": "soil"}],
        "waveforms": [{"name": "pulse", "type": "ricker", "frequency": 6e8}],
        "sources": [{"polarisation": "z", "position": position, "waveform": "pulse"} for position in positions],
        "receivers": [{"position": position, "outputs": ["Ez"]} for position in positions],
    }


def shots(shares: int, length: float) -> Job:
    job = ground((600, 320, 1), [(14, 14, 0), (580, 305, 0)], 2000)
    places = [[SPACING * (14 + n % 290), SPACING * (14 + n // 290), 0] for n in range(shares * max(round(length), 1))]
    return job | {"shots": [{"sources": [place, job["sources"][1]["position"]]} for place in places]}


def slabs(shares: int, length: float) -> Job:
    """Without a PML along the cut axis, so that a share has the same work alone as among the others."""
    x, y, z = SLAB
    corners = [place for n in range(shares) for place in ((n * x + 1, 14, 14), (n * x + x - 1, y - 14, z - 14))]
    return ground((shares * x, y, z), corners, round(48 * length) + 1) | {"pml": {"cells": [0, 10, 10] * 2}}


def run(program: list[str], job: Job, copies: int) -> tuple[float, float]:
    """The seconds until all have ended, and their joint rate of stepping in Gcell/s, at the pace of the slowest."""
    with tempfile.TemporaryDirectory() as folder:
        file = pathlib.Path(folder, "job.json")
        file.write_text(json.dumps(job))
        began = time.perf_counter()
        commands = [[*program, str(file), "--threads", "1", "-o", f"{folder}/{n}.h5"] for n in range(copies)]
        processes = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for command in commands]
        rates = [re.findall(r"at (\S+) Gcell/s", process.communicate()[0]) for process in processes]
        if not all(rates):
            raise SystemExit(f"{shlex.join(program)} failed")
        return time.perf_counter() - began, copies * min(float(rate[0]) for rate in rates)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="build/undertow")
    parser.add_argument("--mpirun", default="mpirun --bind-to none", help="the launcher, with its options")
    parser.add_argument("--ranks", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--seconds", type=float, default=6.5, help="about what each run steps for")
    arguments = parser.parse_args()
    ranks, alone = arguments.ranks, [arguments.program, "simulate"]
    together = [*shlex.split(arguments.mpirun), "-n", str(ranks), *alone]

    def row(name: str, make: Callable[[int, float], Job], options: list[str]) -> None:
        trial = make(1, 1)
        updates = trial["samples"] * trial["size"][0] * trial["size"][1] * trial["size"][2] / SPACING**3
        length = arguments.seconds * run(alone, trial, ranks)[1] * 1e9 / ranks / updates
        # In turns, since the speed of a shared machine wanders.
        rounds = [
            (run(alone, make(1, length), ranks), run(together + options, make(ranks, length), 1)) for _ in range(ROUNDS)
        ]
        apart, shared = (sorted(runs)[ROUNDS // 2] for runs in zip(*rounds, strict=True))
        figures = [f"{seconds:.2f} s, {rate:.3g} Gcell/s" for seconds, rate in (apart, shared)]
        print(f"| {name} | {' | '.join(figures)} | {apart[0] / shared[0]:.0%} | {shared[1] / apart[1]:.0%} |")

    print(f"| by | {ranks} processes | {ranks} ranks | efficiency | while stepping |\n|---|---|---|---|---|")
    row("shots", shots, [])
    row("slabs", slabs, ["--slabs", str(ranks)])


if __name__ == "__main__":
    main()
