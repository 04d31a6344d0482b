"""The public Python API."""

import re
import shutil
from pathlib import Path

import pytest

from refactorscore import api
from support.editors import ROOT

MANUAL = (ROOT / "docs/python.md").read_text(encoding="utf-8")
SOURCE = """\
int mix(int a, int b) {
    a += b * b;
    b -= a / 5;
    a ^= b;
    b |= a;
    return a + b;
}
"""


def test_the_manuals_example_runs(project, capsys):
    shutil.copytree(ROOT / "examples", "examples")
    exec(re.search(r"```python\n(.*?)```", MANUAL, re.S)[1], {})
    printed = capsys.readouterr().out
    before, after = map(int, re.search(r"\((\d+)\) -> [A-F] \((\d+)\)", printed).groups())
    assert (after < before, "apply_entry(" in printed) == (True, True)
    assert Path("examples/inventory.c").read_bytes() == (ROOT / "examples/inventory.c").read_bytes()


def test_each_public_name_exists_and_is_in_the_manual():
    assert [name for name in api.__all__ if not getattr(api, name) or f"`{name}" not in MANUAL] == []


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_steps_give_the_same_file_in_any_order(project, newline):
    steps = [
        api.Step("2-3", "extract-function", "stir"),
        api.Step("4-5", "extract-function", "fold"),
        api.Step("3", "extract-constant", "PARTS", select="5"),
        api.Step("6", name="first", select="a"),
    ]
    project.write({"a.c": SOURCE.replace("\n", newline).encode()})
    forwards, backwards = api.refactor("a.c", steps), api.refactor("a.c", steps[::-1], write=True)
    assert forwards.diff == backwards.diff
    assert [each.title for each in forwards.steps][-2:] == [
        "Extract lines 2–3 into stir",
        "Extract lines 4–5 into fold",
    ]
    assert "*first / PARTS" in Path("a.c").read_text()


def test_ranges_that_cross_are_refused(project):
    project.write({"a.c": SOURCE})
    with pytest.raises(api.RefusedRequestError, match="Step 2: The range overlaps"):
        api.refactor("a.c", [api.Step("2-4"), api.Step("4-5")], write=True)
    assert Path("a.c").read_text() == SOURCE
