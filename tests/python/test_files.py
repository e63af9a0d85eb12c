"""Model files and radar files."""

import json
import pathlib

import numpy as np
import pytest
import undertow
from problems import EXAMPLES
from undertow import Error, InputWarning

KEPT = pathlib.Path(__file__).parents[1] / "formats" / "kept"
JOB = {
    "size": [1.2, 0.4, 0.01],
    "spacing": [0.01, 0.01, 0.01],
    "time_window": 6e-9,
    "waveforms": [{"name": "pulse", "type": "ricker", "frequency": 800e6}],
    "sources": [{"polarisation": "z", "position": [0.2, 0.2, 0], "waveform": "pulse"}],
    "receivers": [{"position": [0.4, 0.2, 0]}],
    "receiver_step": [0.3, 0, 0],
    "traces": 3,
}


def write_job(folder, **changes):
    (folder / "job.json").write_text(json.dumps(JOB | changes))
    return folder / "job.json"


def test_a_scan_has_its_traces_where_light_puts_them(tmp_path):
    shares = []
    scan = undertow.simulate(write_job(tmp_path), progress=shares.append)
    assert set(scan.channels) == {"rx1/Ez", "rx1/Hx", "rx1/Hy"}
    assert scan.positions["rx1"][:, 0] == pytest.approx([0.4, 0.7, 1.0])
    arrivals = abs(scan.channels["rx1/Ez"]).argmax(axis=1) * scan.time_step
    assert np.diff(arrivals) == pytest.approx(0.3 / 299792458, abs=scan.time_step)
    assert shares[-1] == 1


def test_a_written_scan_reads_back(tmp_path):
    scan = undertow.simulate(write_job(tmp_path), traces=2, output=tmp_path / "scan.h5")
    radargram = undertow.read_radargram(tmp_path / "scan.h5", "rx1/Hy")
    assert radargram.time_step == scan.time_step
    assert len(radargram.values) == 2
    assert np.array_equal(radargram.values, scan.channels["rx1/Hy"].astype(np.float32))


def test_scenes_of_a_data_set_differ():
    first, second = (undertow.simulate(EXAMPLES / "dataset.json", traces=1, scene=n).channels["rx1/Ez"] for n in (0, 1))
    assert first.shape == second.shape and not np.array_equal(first, second)


def test_doubts_are_warnings_and_faults_are_errors(tmp_path):
    with pytest.warns(InputWarning, match="wavelength"):
        undertow.simulate(write_job(tmp_path, waveforms=[{"name": "pulse", "type": "ricker", "frequency": 2e9}]))
    job = write_job(tmp_path)
    for message, misuse in {
        "no scene 1": lambda: undertow.simulate(job, scene=1),
        "traces is 0": lambda: undertow.simulate(job, traces=0),
        "job.json": lambda: undertow.simulate(job, output=job),
        "does not exist": lambda: undertow.read_radargram(tmp_path / "absent.dzt"),
    }.items():
        with pytest.raises(Error, match=message):
            misuse()
    assert json.loads(job.read_text()) == JOB


def test_a_radargram_changed_in_place_is_written(tmp_path):
    radargram = undertow.read_radargram(KEPT / "radargram-1.h5")
    original = undertow.read_radargram(KEPT / "radargram-1.h5").values  # outlives its radargram
    radargram.values[:] *= 2
    undertow.write_radargram(tmp_path / "twice.h5", radargram)
    again = undertow.read_radargram(tmp_path / "twice.h5")
    assert original.any() and np.array_equal(again.values, 2 * original)
    assert len(again.positions) == len(original)
