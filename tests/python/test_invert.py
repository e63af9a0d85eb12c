import json

import numpy as np
import pytest
import undertow
from problems import EXAMPLES


@pytest.fixture
def job(tmp_path):
    """The crosshole example, cut short."""
    settings = json.loads((EXAMPLES / "crosshole.json").read_text()) | {"traces": 6, "source_step": [0, 0.96, 0]}
    settings["inversion"] |= {"stages": [{"band": [20e6, 100e6], "iterations": 12}], "hold_out": 5}
    (tmp_path / "job.json").write_text(json.dumps(settings))
    return tmp_path / "job.json"


def test_the_bodies_appear_where_they_are(job):
    result = undertow.invert(job)
    permittivity = result.end.permittivity
    assert permittivity.shape == (75, 100) and (result.start.permittivity == 9).all()
    wet, dry = (
        0.08 * np.array(np.unravel_index(at, (75, 100))) for at in (permittivity.argmax(), permittivity.argmin())
    )
    assert np.linalg.norm(wet - (2.5, 5.1)) < 0.55 and np.linalg.norm(dry - (3.5, 2.9)) < 0.55
    assert result.misfits[-1] < 0.1 * result.misfits[0]

    row = result.held_out[0]
    observed, predicted = result.observed[row], result.end.traces[row]
    correlation = observed @ predicted / np.linalg.norm(observed) / np.linalg.norm(predicted)
    assert result.end.correlations[row] == pytest.approx(correlation, 1e-5)


def test_an_interrupted_inversion_goes_on_to_the_same_result(job):
    def interrupt(share):
        if share > 0.4:
            raise KeyboardInterrupt

    output, lines = job.with_name("model.h5"), []
    with pytest.raises(KeyboardInterrupt):
        undertow.invert(job, output=output, progress=interrupt)
    resumed = undertow.invert(job, output=output, log=lines.append)
    assert any(line.startswith("Resumed") for line in lines)
    assert {file.name for file in job.parent.iterdir()} == {"job.json", "model.h5"}
    assert np.array_equal(resumed.end.permittivity, undertow.invert(job).end.permittivity)


def test_misuse_is_named(job):
    with pytest.raises(undertow.Error, match="inversion"):
        undertow.invert(EXAMPLES / "pipes.json")
    with pytest.raises(undertow.Error, match="cannot use files"):
        undertow.invert(job, log=lambda _: undertow.read_radargram("any.h5"))
