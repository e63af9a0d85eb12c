#!/usr/bin/env python3
"""Set one process with a thread on each core beside as many independent processes, each with its share of the work."""

import argparse
import json
import os
import pathlib
import statistics
import subprocess

ROUNDS = 3


def start(program: pathlib.Path, case: str, cores: list[int]) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [program, f"--benchmark_filter=cpu/cores/{case}", "--benchmark_format=json", "--benchmark_min_time=1"],
        stdout=subprocess.PIPE,
        env=os.environ | {"OMP_NUM_THREADS": str(len(cores)), "OMP_PROC_BIND": "close"},
        preexec_fn=lambda: os.sched_setaffinity(0, cores),
    )


def rate(processes: list[subprocess.Popen[bytes]]) -> float:
    return sum(float(json.loads(each.communicate()[0])["benchmarks"][0]["Gcell/s"]) for each in processes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=pathlib.Path, help="the benchmark program")
    program = parser.parse_args().program.resolve()
    cores = sorted(os.sched_getaffinity(0))
    for work in ("one shot in 2D", "one shot in 3D", "many shots"):
        for task in ("forward", "gradient"):
            # In turns, since the speed of a shared machine wanders.
            case = f"{work}/{task}"
            rounds = [
                (rate([start(program, case, [core]) for core in cores]), rate([start(program, case, cores)]))
                for _ in range(ROUNDS)
            ]
            apart, together = map(statistics.median, zip(*rounds, strict=True))
            print(f"{work}, {task}: {together:.3g} against {apart:.3g} Gcell/s, {together / apart:.0%}", flush=True)


if __name__ == "__main__":
    main()
