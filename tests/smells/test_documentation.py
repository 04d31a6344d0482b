import ast
import inspect
import re
from importlib import import_module
from inspect import cleandoc
from pathlib import Path

import pytest

from refactorscore.cli.main import main
from refactorscore.cli.rule import reference_page
from refactorscore.refactor.catalog import REFACTORINGS
from refactorscore.smells.registry import PRESETS, RULES
from support.smells import findings, parsed, shared_with

each_rule = pytest.mark.parametrize("rule", RULES.values(), ids=RULES)


def example_findings(rule, text):
    example = rule.example
    shared = shared_with(text, cleandoc(example.other_file), example.language)
    return findings(rule.id, text, example.language, example.options, shared=shared)


@each_rule
def test_example_is_reported_on_one_line_with_a_limit(rule):
    example = rule.example
    text = cleandoc(example.before)
    (finding,) = example_findings(rule, text)
    assert finding.rule == rule.id
    assert re.search(r"limit|expected", finding.message)
    assert "{" not in text.encode()[slice(*finding.span)].decode()


@each_rule
def test_mended_example_parses_and_is_not_reported(rule):
    example = rule.example
    text = cleandoc(example.after)
    assert not parsed(text, example.language).unparsed
    assert example_findings(rule, text) == []


def advised_refactorings(text):
    """Names in title case that start with one of the verbs of Fowler's catalogue."""
    verbs = (
        "Change Collapse Combine Decompose Encapsulate Extract Hide Inline Introduce Merge Move Parameterize "
        "Preserve Pull Push Remove Rename Replace Separate Share Slide Split Substitute"
    ).replace(" ", "|")
    return {name.lower() for name in re.findall(rf"\b(?:{verbs})(?: (?:with )?[A-Z][a-z]+)+", text)}


@each_rule
def test_a_rule_names_only_refactorings_that_are_offered(rule):
    """It reads the source, so that a message which no example triggers counts too."""
    source = ast.parse(
        inspect.getsource(import_module(f"refactorscore.smells.rules.{rule.id.replace('-', '_')}"))
    )
    texts = [each.value for each in ast.walk(source) if isinstance(getattr(each, "value", None), str)]
    offered = {kind.label.lower() for kind in REFACTORINGS.values()}
    assert advised_refactorings(" | ".join(texts)) <= offered


def test_advice_of_a_refactoring_is_recognised():
    text = "Use Move Method, or Replace Conditional with Polymorphism. Move a loop out."
    assert advised_refactorings(text) == {"move method", "replace conditional with polymorphism"}


@each_rule
def test_id_is_the_title_and_presets_name_real_options(rule):
    assert rule.id == rule.title.lower().replace(" ", "-")
    for name, value in PRESETS["designite"].get(rule.id, {}).items():
        assert type(value) is type(rule.options[name])


def test_the_fitted_rules_but_feature_envy_are_on():
    assert len(RULES) == 23
    fitted = ("long-method", "blob", "data-class", "feature-envy")
    assert [RULES[each].enabled for each in fitted] == [True, True, True, False]


def test_reference_page_is_current():
    page = Path(__file__).parents[2] / "docs" / "rules.md"
    assert page.read_text("utf-8") == reference_page(), (
        "run: python -m refactorscore.cli.rule > docs/rules.md"
    )


def test_command_lists_every_rule(capsys):
    assert main(["rule"]) == 0
    listed = dict(line.split()[:2] for line in capsys.readouterr().out.splitlines())
    assert listed.keys() == {"refactor-prone", *RULES}
    assert (listed["blob"], listed["feature-envy"]) == ("on", "off")


def test_command_explains_a_rule(capsys):
    assert main(["rule", "deep-nesting"]) == 0
    page = capsys.readouterr().out
    assert re.findall(r"^#+ (.*)", page, re.M) == [
        *("Deep Nesting", "What it finds", "Why it matters", "Example", "Options")
    ]
    assert "| `max-depth` | `4` |" in page


def test_command_suggests_the_nearest_rule(capsys):
    assert main(["rule", "long_method"]) == 2
    assert "did you mean long-method?" in capsys.readouterr().err
