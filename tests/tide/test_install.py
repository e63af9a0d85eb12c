"""scripts/tide_library.py, on a copy of the installed package."""

import os
import pathlib
import shutil
import subprocess
import sys

import pytest
import tide

ROOT = pathlib.Path(__file__).parents[2]
WHO = "from tide import backend_utils as b; print(hasattr(b.get_dll(), 'undertow_last_error'))"


@pytest.fixture
def site(tmp_path):
    package = pathlib.Path(tide.__file__).parent
    shutil.copytree(package, tmp_path / "tide")
    (tmp_path / "tide_gpr.libs").symlink_to(package.with_name("tide_gpr.libs"))
    return tmp_path


def python(site, *arguments):
    environment = os.environ | {"PYTHONPATH": str(site)}
    return subprocess.run([sys.executable, *arguments], env=environment, capture_output=True, text=True)


def script(site, action):
    return python(site, ROOT / "scripts" / "tide_library.py", action, "--cpu-only")


def libraries(site):
    return {path.name: path.read_bytes() for path in (site / "tide").rglob("libtide_C*")}


def test_installing_twice_and_restoring_gives_the_original_back(site):
    before = libraries(site)
    for _ in range(2):
        assert script(site, "install").returncode == 0
    loaded = python(site, "-c", WHO)
    assert (loaded.returncode, loaded.stdout, loaded.stderr) == (0, "True\n", "")
    assert script(site, "restore").returncode == 0
    assert libraries(site) == before


def test_another_interface_is_refused(site):
    before = libraries(site)
    with (site / "tide" / "native_execution.py").open("a") as module:
        module.write("\nNATIVE_ABI_VERSION = 6\n")
    refused = script(site, "install")
    assert refused.returncode == 1
    assert "version 6" in refused.stderr
    assert libraries(site) == before
