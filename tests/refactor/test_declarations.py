"""What each refactoring declares about itself is true, and its page is current."""

import re
from dataclasses import replace
from inspect import cleandoc
from pathlib import Path

import pytest

from refactorscore.analysis.rules import ALL_RULES
from refactorscore.refactor.action import Action, FileEdits, RefusedError
from refactorscore.refactor.catalog import BY_LSP_KIND, REFACTORINGS, actions_at, actions_for
from refactorscore.refactor.reference import reference_page
from refactorscore.text.snapshot import Edit
from support.refactoring import marked

each_kind = pytest.mark.parametrize("kind", REFACTORINGS.values(), ids=REFACTORINGS)


@each_kind
def test_example_is_offered_and_gives_its_result(kind):
    example = kind.example
    offers = actions_at(*marked(cleandoc(example.before) + "\n", example.language))
    (action,) = (each for each in offers if each.kind is kind)
    assert bool(action.default_name) == kind.takes_name
    (file,) = action.edits(example.name)
    assert file.after.data.decode() == cleandoc(example.after) + "\n"


@each_kind
def test_id_is_kebab_case_and_the_fixed_rules_exist(kind):
    assert re.fullmatch(r"[a-z]+(-[a-z]+)*", kind.id)
    assert set(kind.fixes) <= set(ALL_RULES)
    assert BY_LSP_KIND[kind.lsp_kind] is kind


def test_released_code_action_kinds_stay():
    extract = {
        f"refactor.extract.{each}" for each in ("function", "conditional", "variable", "constant", "class")
    }
    rename = {f"refactor.rewrite.rename.{each}" for each in ("variable", "parameter", "method")}
    assert extract | rename <= set(BY_LSP_KIND)


def test_a_declaration_without_a_name_is_offered_for_its_rule_and_language(monkeypatch):
    def offer(parsed, span, workspace):
        return Action(
            kind, "Zero", span, "", lambda _: [FileEdits(workspace.path, parsed, (Edit(span, "0"),))]
        )

    kind = replace(
        REFACTORINGS["extract-class"], id="zero", offer=offer, takes_name=False, fixes=("new-rule",)
    )
    monkeypatch.setitem(REFACTORINGS, kind.id, kind)

    def fixes(language):
        parsed, span, workspace = marked("int n = «1»;", language)
        return actions_for(parsed, "new-rule", span, None, workspace)

    assert fixes("c") == []
    (action,) = fixes("cpp")
    assert action.edits()[0].after.data == b"int n = 0;"
    with pytest.raises(RefusedError, match="Zero takes no name"):
        action.edits("nothing")


def test_reference_page_is_current():
    page = Path(__file__).parents[2] / "docs" / "refactorings.md"
    assert page.read_text("utf-8") == reference_page(), (
        "run: python -m refactorscore.refactor.reference > docs/refactorings.md"
    )
