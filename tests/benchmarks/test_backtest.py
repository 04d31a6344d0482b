import importlib

import pytest

from support.samples import CHECKOUT


@pytest.fixture
def backtest(monkeypatch):
    monkeypatch.syspath_prepend(CHECKOUT / "benchmarks")
    return importlib.import_module("hotspot_backtest")


def test_lines_are_followed_through_edits_and_renames(repository, backtest):
    lines = [f"int line{number};\n" for number in range(20)]
    base = repository.save({"a.c": "".join(lines)})
    lines[3] = "int edited;\n"
    lines = ["int inserted;\n", *(f"  {line}" for line in lines if line != "int line1;\n")]
    repository.save({"a.c": "".join(lines)}, "Indent and edit")
    repository.save({"a.c": None, "b.c": "".join(lines)}, "Rename")
    kept = [
        line for line in lines if not any(word in line for word in ("inserted", "edited", "line7", "line19"))
    ]
    head = repository.save({"b.c": "".join(kept)}, "Refactor")
    repository.save({"b.c": "".join(kept[1:])}, "Refactor too late")
    assert backtest.refactored_lines(repository.folder, base, head) == {"a.c": [7, 19]}


def test_the_budget_is_in_lines_and_ties_get_no_luck(backtest):
    assert backtest.share_found([3, 2, 1], [5, 10, 85], [2, 4, 4]) == pytest.approx(0.4)
    assert backtest.share_found([0, 0, 0], [5, 10, 85], [5, 5, 0]) == pytest.approx(0.1)
