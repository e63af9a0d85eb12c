"""Runs every command in the `sh` blocks of the README and the manual, page by page, in a folder of the page's own.

The tables below are all the exceptions: commands that are changed before they run, those that CI runs as steps of its
own, and those that are not run at all.
"""

import functools
import math
import os
import pathlib
import re
import shutil
import struct
import subprocess
import sys

import pytest
import tide

ROOT = pathlib.Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PANEL = pathlib.Path(os.environ.get("UNDERTOW_TEST_DATA", ROOT.parent / "shared/data")) / "field/bhtomo-crosshole"

CHANGED = {
    r"--device cuda": "--device cpu",
    r"^srun .*? undertow": "mpirun -n 2 undertow",
    r"^(cmake --preset)": rf"cd {ROOT} && \1",
    r"^scripts/": f"{ROOT}/scripts/",
}
RUN_BY_CI = r"scripts/(test|lint)\S*$"
NOT_RUN = {
    r"--preset cuda|build-cuda": "needs a CUDA build and a GPU",
    r"perf/|UNDERTOW_BENCHMARKS": "is a benchmark, which needs a build of its own and a quiet machine",
    r"^pip install": "compiles everything again; scripts/test-install installs a wheel and a git URL with pip",
    r"^python -m gprMax": "is another program's",
    r"^scripts/fuzz": "takes long; scripts/test-sanitizers runs it for a second",
    r"^\.ci/run": "runs this test",
}

MODEL = """#domain: 0.6 0.3 0.005
#dx_dy_dz: 0.005 0.005 0.005
#time_window: 3e-9
#waveform: ricker 1 1e9 pulse
#hertzian_dipole: z 0.1 0.15 0 pulse
#rx: 0.15 0.15 0
#src_steps: 0.005 0 0
#rx_steps: 0.005 0 0
"""


def commands(page):
    for block in re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.M | re.S):
        for line in block.replace("\\\n", "").splitlines():
            if command := re.sub(r"(^| +)#.*", "", line):
                yield command


def profile():
    """A DZT file of a direct wave and one hyperbola, at 500 MHz."""
    header = bytearray(1024)
    struct.pack_into("<3H6xf8xf22xH", header, 2, 1024, 256, 16, 50, 25.6, 1)

    def sample(x, time):
        phases = [(math.pi * 0.5 * (time - 3 - delay)) ** 2 for delay in (0, 20 * math.hypot(x - 1, 0.5))]
        return round(32768 + sum(9000 * (1 - 2 * phase) * math.exp(-phase) for phase in phases))

    return header + b"".join(struct.pack("<H", sample(x / 50, t / 10)) for x in range(100) for t in range(256))


@pytest.fixture(scope="module")
def folder_of(tmp_path_factory):
    """The examples, a copy of tide-GPR to install under, and files that stand for the reader's own."""

    @functools.cache
    def make(page):
        folder = tmp_path_factory.mktemp(page.stem)
        shutil.copytree(ROOT / "examples", folder / "examples")
        for name in "build", "scripts":
            (folder / name).symlink_to(ROOT / name)
        if "tide_library.py" in page.read_text():
            package = pathlib.Path(tide.__file__).parent
            shutil.copytree(package, folder / "tide")
            (folder / "tide_gpr.libs").symlink_to(package.with_name("tide_gpr.libs"))
        for name in "model.in", "MODEL_processed.in":
            (folder / name).write_text(MODEL)
        (folder / "line.DZT").write_bytes(profile())
        dataset = (ROOT / "examples/dataset.json").read_text()
        (folder / "dataset.json").write_text(dataset.replace('"count": 200', '"count": 4'))
        shutil.copy(ROOT / "examples/borehole-panel.json", folder)
        for file in PANEL.glob("*0102.*"):
            (folder / file.name).symlink_to(file)
        return folder

    return make


@pytest.mark.parametrize(
    ("page", "command"),
    [pytest.param(page, command, id=f"{page.name}: {command}") for page in PAGES for command in commands(page)],
)
def test_a_command_runs(page, command, folder_of):
    if re.match(RUN_BY_CI, command):
        assert command in (ROOT / ".ci/run").read_text().splitlines()
        return
    for pattern, reason in NOT_RUN.items():
        if re.search(pattern, command):
            pytest.skip(f"`{command}` {reason}")
    if page.stem == "borehole-panel" and not PANEL.exists():
        pytest.skip(f"{PANEL} is absent")
    for pattern, replacement in CHANGED.items():
        command = re.sub(pattern, replacement, command)

    folder = folder_of(page)
    environment = os.environ | {
        "PATH": f"{ROOT / 'build'}:{pathlib.Path(sys.executable).parent}:{os.environ['PATH']}",
        "PYTHONPATH": f"{folder}:{ROOT / 'build/python'}",
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
    }
    script = command.replace("~/", f"{folder}/")
    done = subprocess.run(["bash", "-ec", script], cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    for output in re.findall(r"(?:-o|--plot) (\S+)", command):
        assert (folder / output).stat().st_size > 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_synopses_and_prose_name_only_real_commands_and_options(page):
    for name, rest in re.findall(r"(?:^|`)undertow ([a-z]+)([^`#\n]*)", page.read_text(), re.M):
        usage = subprocess.run([ROOT / "build/undertow", name, "--help"], capture_output=True, text=True).stdout
        assert f"undertow {name}" in usage
        assert set(re.findall(r"--[a-z-]+", rest)) <= set(re.findall(r"--[a-z-]+", usage))
