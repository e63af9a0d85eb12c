"""How the package lives in a process: signals, threads, forks, other libraries and the exit."""

import concurrent.futures
import json
import os
import pathlib
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
import undertow
from problems import EXAMPLES, long_problem, random_model, small_survey
from undertow import Error, Solver

PRELUDE = """
import os, threading, undertow
from problems import *
survey = small_survey()
solver, model = undertow.Solver(survey), random_model(survey)
"""


def run_python(script):
    paths = [pathlib.Path(__file__).parent, pathlib.Path(undertow.__file__).parents[1]]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, paths))}
    command = [sys.executable, "-c", PRELUDE + script]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=100)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


@pytest.mark.parametrize("work", ["solver", "simulate"])
def test_ctrl_c_ends_a_long_call(work, tmp_path):
    survey, model = long_problem()
    job = json.loads((EXAMPLES / "pipes.json").read_text()) | {"time_window": 1e-6}
    (tmp_path / "long.json").write_text(json.dumps(job))
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job starts with it ignored
    threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
    began = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        if work == "solver":
            Solver(survey).forward(model)
        else:
            undertow.simulate(tmp_path / "long.json")
    assert time.monotonic() - began < 15


def test_python_runs_while_the_solver_does():
    survey, model = long_problem()
    ticks, ticks_at_reports = [], []

    def report(_):
        ticks_at_reports.append(len(ticks))
        if len(ticks_at_reports) == 3:
            raise TimeoutError

    with concurrent.futures.ThreadPoolExecutor() as pool:
        call = pool.submit(Solver(survey, progress=report).forward, model)
        while not call.done():
            ticks.append(time.sleep(0.001))
    assert isinstance(call.exception(), TimeoutError)
    assert min(np.diff(ticks_at_reports)) > 5


def test_callbacks_run_on_the_callers_thread_and_may_raise():
    survey = small_survey()
    threads = set()
    solver, model = Solver(survey, progress=lambda _: threads.add(threading.current_thread())), random_model(survey)
    before = solver.forward(model)
    assert threads == {threading.current_thread()}
    with pytest.raises(ZeroDivisionError):
        solver.gradient(model, lambda *_: 1 / 0)
    with pytest.raises(Error, match="callback cannot start"):
        solver.gradient(model, lambda *_: Solver(survey).forward(model))
    assert np.array_equal(solver.forward(model), before)


def test_threads_may_share_a_solver():
    survey = small_survey()
    solver, models = Solver(survey), [random_model(survey, seed) for seed in range(40)]
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        assert np.array_equal(list(pool.map(solver.forward, models)), [solver.forward(model) for model in models])


def test_start_comes_first_or_is_refused():
    script = """
before = len(os.listdir("/proc/self/task"))
undertow.start(threads=5)
solver.forward(model)
print(len(os.listdir("/proc/self/task")) - before)
try:
    undertow.start(threads=1)
except undertow.Error as error:
    print(error)
"""
    added, refusal = run_python(script).splitlines()
    assert int(added) >= 5
    assert "before all other work" in refusal


def test_a_forked_child_is_refused_and_does_not_hang():
    script = """
import warnings
warnings.simplefilter("ignore", DeprecationWarning)
solver.forward(model)
if os.fork() == 0:
    try:
        solver.forward(model)
    except undertow.Error as error:
        print(error)
else:
    print(os.wait()[1])
"""
    refusal, status = run_python(script).splitlines()
    assert "spawn" in refusal and status == "0"


def test_the_process_ends_beside_a_working_daemon_thread():
    script = """
import sys, time
class SlowToFlush:
    closed = False
    def flush(self, sleep=time.sleep):
        sleep(1)
survey, model = long_problem()
working = threading.Event()
solver = undertow.Solver(survey, progress=lambda _: working.set())
threading.Thread(target=solver.forward, args=[model], daemon=True).start()
print(working.wait(60), flush=True)
sys.stdout = SlowToFlush()
"""
    assert run_python(script) == "True\n"


@pytest.mark.parametrize("torch_first", [False, True])
def test_beside_pytorch_and_tide_on_our_library(torch_first):
    script = """
first = solver.forward(model)
import ctypes, tide, torch
from tide import backend_utils
from tide.maxwell import _kernel_api as api
from undertow.tide_library import DEFAULT_LIBRARY
backend_utils._runtime.dll, backend_utils._runtime.probed = ctypes.CDLL(str(DEFAULT_LIBRARY)), True
ones, at = torch.ones(20, 20), torch.tensor([[[10, 10]]])
wavelet = tide.ricker(1.5e9, 60, 3e-11, peak_time=6e-10).reshape(1, 1, -1)
ours, theirs = (
    api.maxwelltm(epsilon=4 * ones, sigma=0 * ones, mu=ones, grid_spacing=0.02, dt=3e-11, source_amplitude=wavelet,
                  source_location=at, receiver_location=at + 2, python_backend=python)[-1]
    for python in (False, True)
)
print(bool((ours - theirs).norm() < 1e-4 * theirs.norm()), (solver.forward(model) == first).all())
"""
    torch_work = "import torch\ntorch.ones(500, 500).exp().sum()\n"
    assert run_python(torch_work * torch_first + script) == "True True\n"
