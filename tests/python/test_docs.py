"""The manual shows only code that is tested."""

import re

import pytest
from problems import EXAMPLES

DOCS = EXAMPLES.parent / "docs"


def blocks(page, languages):
    found = re.findall(rf"^```(?:{languages})\n(.*?)^```", (DOCS / page).read_text(), re.M | re.S)
    assert found
    return found


def unindented(text):
    return re.sub(r"^ +", "", text, flags=re.M)


@pytest.mark.parametrize("block", blocks("library.md", "c|cpp|cmake|fortran"), ids=lambda block: block[:30])
def test_the_librarys_snippets_come_from_the_examples(block):
    assert any(unindented(block) in unindented(file.read_text()) for file in EXAMPLES.glob("*/*.*"))


def test_the_python_page_runs(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(EXAMPLES)
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in blocks("python.md", "python"):
        exec(block, names)
    assert names["gradient"].conductivity.sum() < 0  # the data are damped, and the model is not
    assert names["curvature"].any()
