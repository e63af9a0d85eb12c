"""Dependencies between the folders point one way."""

import pathlib
import re

import pytest

ROOT = pathlib.Path(__file__).resolve().parents[2]
MAY_INCLUDE = {
    "core": set(),
    "storage": {"core"},
    "fft": {"core"},
    "propagators": {"core", "storage"},
    "scene": {"core", "storage", "fft", "propagators"},
    "imaging": {"core", "storage", "fft", "propagators", "scene"},
    "apps": {"core", "storage", "fft", "propagators", "scene", "imaging"},
}


def includes(folder):
    files = [file for file in (ROOT / folder).rglob("*") if file.suffix in (".hpp", ".cpp", ".h")]
    found = {name for file in files for name in re.findall(r'^#include ["<](.+)[">]', file.read_text(), re.MULTILINE)}
    assert found
    return found


@pytest.mark.parametrize("folder", MAY_INCLUDE)
def test_a_folder_includes_only_those_below_it(folder):
    ours = {name.split("/")[0] for name in includes(folder)} & {*MAY_INCLUDE, "tests", "perf"}
    assert ours <= MAY_INCLUDE[folder] | {folder}


@pytest.mark.parametrize("folder", ["propagators", "fft"])
def test_the_engine_needs_kokkos_alone(folder):
    others = re.compile(r"storage/formats/|fmt/|nlohmann/|hdf5|cairo|mpi")
    assert not [name for name in includes(folder) if others.match(name)]
