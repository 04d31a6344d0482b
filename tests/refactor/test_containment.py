"""A fault in one refactoring must not take the others along."""

from refactorscore.refactor import catalog
from refactorscore.refactor.action import Action, Kind
from support.refactoring import marked


def test_a_refactoring_that_crashes_loses_only_its_own_offer(monkeypatch, caplog):
    monkeypatch.setitem(catalog._OFFERS, Kind.EXTRACT_FUNCTION, lambda *_: 1 / 0)
    offers = {
        each.kind: each for each in catalog.actions_at(*marked("int f(int n) { return n * («n + 2»); }", "c"))
    }
    assert isinstance(offers[Kind.EXTRACT_VARIABLE], Action)
    assert "internal error (ZeroDivisionError)" in offers[Kind.EXTRACT_FUNCTION].reason
    assert "Extract function failed" in caplog.text
    caplog.clear()
