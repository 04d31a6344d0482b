"""A fault in one refactoring must not take the others along."""

from dataclasses import replace

from refactorscore.refactor import catalog
from refactorscore.refactor.action import Action
from refactorscore.refactor.extract_function.offer import EXTRACT_FUNCTION
from refactorscore.refactor.extract_variable.offer import EXTRACT_VARIABLE
from support.refactoring import marked


def test_a_refactoring_that_crashes_loses_only_its_own_offer(monkeypatch, caplog):
    broken = replace(EXTRACT_FUNCTION, offer=lambda *_: 1 / 0)
    monkeypatch.setitem(catalog.REFACTORINGS, broken.id, broken)
    offers = {
        each.kind: each for each in catalog.actions_at(*marked("int f(int n) { return n * («n + 2»); }", "c"))
    }
    assert isinstance(offers[EXTRACT_VARIABLE], Action)
    assert "internal error (ZeroDivisionError)" in offers[broken].reason
    assert "Extract function failed" in caplog.text
    caplog.clear()
