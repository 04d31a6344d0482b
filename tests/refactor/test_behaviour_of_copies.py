"""As test_behaviour.py, for Share Duplicates."""

import pytest

from refactorscore.refactor import catalog
from refactorscore.refactor.share_duplicates.offer import SHARE_DUPLICATES
from support import exit_templates
from support.program_templates import DIALECTS
from support.twins import program_with_twin
from support.variant_runs import failures
from support.variants import variants_of


@pytest.mark.slow
@pytest.mark.parametrize("language", DIALECTS)
def test_no_sharing_changes_what_a_program_prints(language, tmp_path, monkeypatch):
    monkeypatch.setattr(catalog, "REFACTORINGS", {SHARE_DUPLICATES.id: SHARE_DUPLICATES})
    found = []
    for seed in range(10):
        if seed == 6:
            monkeypatch.setitem(DIALECTS, language, exit_templates.dialect(language))
        found += variants_of(language, program_with_twin(language, seed), seed, most=6)
    problems = failures(language, found, tmp_path)
    assert not problems, f"{len(problems)} of {len(found)} variants fail. The first:\n{problems[0]}"
    assert len(found) > 40
