#!/usr/bin/env python3
"""Writes boxes.in and large.in, two models that take no step, for timing how long a model takes to build."""

import random
from pathlib import Path

COMMON = """\
#dx_dy_dz: 0.002 0.002 0.002
#time_window: 1
#waveform: ricker 1 1e9 pulse
#hertzian_dipole: z 0.2 0.2 0.2 pulse
#rx: 0.22 0.2 0.2
""" + "".join(f"#material: {3 + n} 0.01 1 0 soil{n}\n" for n in range(5))

LARGE = """\
#domain: 1 1 0.8
#box: 0 0 0 1 1 0.66 soil3
#box: 0 0 0 1 1 0.3 soil4
#cylinder: 0 0.4 0.5 1 0.4 0.5 0.05 pec
#sphere: 0.6 0.7 0.4 0.1 free_space
"""


def small_box() -> str:
    low = [random.randrange(195) for _ in range(3)]
    high = [cell + random.randint(1, 5) for cell in low]
    return f"#box: {' '.join(f'{0.002 * cell:.3f}' for cell in low + high)} soil{random.randrange(5)}\n"


random.seed(1)
Path("boxes.in").write_text(COMMON + "#domain: 0.4 0.4 0.4\n" + "".join(small_box() for _ in range(60_000)))
Path("large.in").write_text(COMMON + LARGE)
