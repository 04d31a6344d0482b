"""Every action offered on random programs must compile, and print what the program printed."""

from collections import Counter
from dataclasses import replace

import pytest

from refactorscore.refactor.catalog import REFACTORINGS
from refactorscore.refactor.rename_local.offer import RENAME_VARIABLE
from support.flattening_templates import KINDS
from support.programs import seeds_for_every_statement
from support.variants import failures, variants


@pytest.mark.parametrize("language", ["c", "cpp", "java"])
def test_no_action_changes_what_a_program_prints(language, tmp_path):
    found = [each for seed in seeds_for_every_statement(language) for each in variants(language, seed)]
    problems = failures(language, found, tmp_path)
    assert not problems, f"{len(problems)} of {len(found)} variants fail. The first:\n{problems[0]}"
    counts = Counter(each.kind for each in found)
    expected = {kind for kind in REFACTORINGS.values() if language in kind.languages and kind.id not in KINDS}
    assert {kind for kind in expected if counts[kind] < 3} == set()


def test_a_wrong_edit_is_noticed(tmp_path):
    original = variants("c", 1)[0]
    wrong = [
        replace(original, kind=RENAME_VARIABLE, text=original.text.replace("int x = a + 1", text))
        for text in ("int z = a + 1", "int x = (show(a), a + 1)")
    ]
    unbuilt, changed = failures("c", [original, *wrong], tmp_path)
    assert "undeclared" in unbuilt
    assert "instead of" in changed
