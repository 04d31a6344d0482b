"""Every action offered on random programs must compile with no new warning, and print the same."""

from collections import Counter
from dataclasses import replace

import pytest

from refactorscore.refactor.catalog import REFACTORINGS
from refactorscore.refactor.rename_local.offer import RENAME_VARIABLE
from support.flattening_templates import KINDS
from support.programs import seeds_for_every_statement
from support.variant_runs import failures
from support.variants import variants


@pytest.mark.parametrize("language", ["c", "cpp", "java"])
def test_no_action_changes_what_a_program_prints(language, tmp_path):
    seeds = seeds_for_every_statement(language)
    found = [each for seed in seeds for each in variants(language, seed, most=6)]
    problems = failures(language, found, tmp_path)
    assert not problems, f"{len(problems)} of {len(found)} variants fail. The first:\n{problems[0]}"
    counts = Counter(each.kind for each in found)
    elsewhere = (*KINDS, "share-duplicates", "split-branches")
    expected = {
        kind for kind in REFACTORINGS.values() if language in kind.languages and kind.id not in elsewhere
    }
    assert {kind for kind in expected if counts[kind] < 3} == set()


def test_a_wrong_edit_is_noticed(tmp_path):
    original = variants("c", 1, most=1)[0]
    wrong = {
        "int z = a + 1": "undeclared",
        "int x = (show(a), a + 1)": "instead of",
        "int spare, x = a + 1": "unused variable",
        "int *p = kit_new(a); free(p); int x = *p + 1": "AddressSanitizer",
        "int x = a + 1 + (1 << (32 + a)) * 0": "runtime error",
    }
    edited = [
        replace(original, kind=RENAME_VARIABLE, title=text, text=original.text.replace("int x = a + 1", text))
        for text in wrong
    ]
    problems = {each.title: problem for each, problem in failures("c", [original, *edited], tmp_path)}
    assert {text: said in problems[text] for text, said in wrong.items()} == dict.fromkeys(wrong, True)
