"""As test_behaviour.py, for Extract Function over several exits and several results."""

import pytest

from refactorscore.refactor import catalog
from refactorscore.refactor.extract_function.offer import EXTRACT_FUNCTION
from support.exit_templates import dialect
from support.program_templates import DIALECTS
from support.programs import seeds_for_every_statement
from support.variant_runs import failures
from support.variants import variants

FORMS = {
    "c": ("_outcome outcome", "*result = ", "_out = ", "goto"),
    "cpp": ("Outcome outcome", "&result", "template <typename"),
    "java": ("private enum", "private static final class", "Integer result"),
}


@pytest.mark.slow
@pytest.mark.parametrize("language", FORMS)
def test_no_extraction_changes_what_a_program_prints(language, tmp_path, monkeypatch):
    monkeypatch.setitem(DIALECTS, language, dialect(language))
    monkeypatch.setattr(catalog, "REFACTORINGS", {EXTRACT_FUNCTION.id: EXTRACT_FUNCTION})
    found = [
        each for seed in seeds_for_every_statement(language) for each in variants(language, seed, most=40)
    ]
    problems = failures(language, found, tmp_path)
    assert not problems, f"{len(problems)} of {len(found)} variants fail. The first:\n{problems[0]}"
    assert [form for form in FORMS[language] if not any(form in each.text for each in found)] == []
