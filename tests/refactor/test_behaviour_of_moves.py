"""As test_behaviour.py, for the refactorings that need statements of a particular shape."""

from collections import Counter

import pytest

from refactorscore.refactor import catalog
from support.flattening_templates import KINDS, dialect
from support.program_templates import DIALECTS
from support.programs import seeds_for_every_statement
from support.variant_runs import failures
from support.variants import variants


@pytest.mark.parametrize("language", ["c", "cpp", "java"])
def test_no_action_changes_what_a_program_prints(language, tmp_path, monkeypatch):
    monkeypatch.setitem(DIALECTS, language, dialect(language))
    monkeypatch.setattr(catalog, "REFACTORINGS", {kind: catalog.REFACTORINGS[kind] for kind in KINDS})
    found = [each for seed in seeds_for_every_statement(language) for each in variants(language, seed)]
    problems = failures(language, found, tmp_path)
    assert not problems, f"{len(problems)} of {len(found)} variants fail. The first:\n{problems[0]}"
    counts = Counter(each.kind.id for each in found if each.kind)
    assert {kind for kind in KINDS if counts[kind] < 3} == set()
