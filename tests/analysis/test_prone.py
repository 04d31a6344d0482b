"""The `refactor-prone` rule, and how it and the rules about size keep quiet."""

import re
from dataclasses import replace

import pytest

from refactorscore.analysis.analyse import analyse
from refactorscore.model.bundle import DEFAULT_BUNDLE, Limits, load_bundle
from refactorscore.model.ranges.ranker import Ranker
from refactorscore.model.scorer import Scorer
from refactorscore.refactor.catalog import actions_for
from refactorscore.syntax.parse import parse
from refactorscore.text.snapshot import Snapshot
from support.checking import one_step
from support.refactoring import marked
from support.samples import CHECKOUT, EXAMPLES, report_of

BUNDLE = load_bundle(DEFAULT_BUNDLE)
SCORER = Scorer(BUNDLE)
HIGH = "sensitivity = 'high'\n"
STOCK = EXAMPLES["inventory.c"]


def prone(report):
    return [each for each in report.findings if each.rule == "refactor-prone"]


def test_the_message_names_the_lines_their_variables_and_the_gain():
    report = report_of(one_step(8), config=HIGH, scorer=SCORER)
    (finding,) = prone(report)
    first, last = (line + 1 for line in report.lines_of(finding.span))
    inputs = "`v`(, `n` and `i`| and `n`)"
    facts = f"Lines {first}–{last} are a step of their own: they read {inputs}. Extracting them takes `run`"
    assert re.fullmatch(
        rf"{facts} from {report.grade_of(report.parsed.functions[0]).letter}\b.*", finding.message
    )


def test_with_the_papers_grade_the_gain_is_in_lines(strict_model):
    report = report_of(
        one_step(30), config="grade = 'paper'", scorer=Scorer(load_bundle(CHECKOUT / strict_model))
    )
    assert re.search(r"from \d+ lines of code to \d+\.$", prone(report)[0].message)


@pytest.mark.parametrize("folder", [DEFAULT_BUNDLE, CHECKOUT / "tests/model/version-1"])
def test_the_underline_is_the_first_fix_with_any_bundle(folder):
    report = report_of(STOCK, config=HIGH, scorer=Scorer(load_bundle(folder)))
    (finding,) = prone(report)
    workspace = marked("«»" + STOCK, "c")[2]
    fixes = actions_for(report.parsed, finding.rule, finding.span, None, workspace, report.ranking)
    assert fixes[0].span.trimmed(report.parsed.code) == finding.span


@pytest.mark.parametrize(("name", "text"), [("tests/a.c", one_step(8)), ("a.c", one_step(2))])
def test_tests_and_functions_graded_a_have_no_underline(name, text):
    assert not prone(report_of(text, name, HIGH, SCORER))


def with_limits(medium):
    ranker = replace(BUNDLE.manifest.ranker, limits=Limits(low=1e9, medium=medium, high=0))
    return Scorer(replace(BUNDLE, manifest=replace(BUNDLE.manifest, ranker=ranker)))


def test_a_mild_function_is_underlined_only_at_high_sensitivity():
    scorer = with_limits(0.1)
    reports = [report_of(one_step(size), scorer=scorer) for size in range(3, 22)]
    by_score = {each.grade_of(each.parsed.functions[0]).score: each for each in reports}
    mildest = min(score for score, report in by_score.items() if prone(report))
    assert 65 <= mildest < 121
    mild = by_score[max(score for score in by_score if score < 65)]
    assert prone(report_of(mild.parsed.snapshot.data.decode(), config=HIGH, scorer=scorer))


def test_a_range_that_takes_all_the_trouble_along_is_not_underlined():
    alone = re.sub(r"(?s)    if \(rest0.*", "    done(v);\n    done(n);\n}\n", one_step(16))
    report = report_of(alone, config=HIGH, scorer=SCORER)
    assert report.grade_of(report.parsed.functions[0]).rank
    assert not prone(report)


def test_a_variable_that_is_read_and_set_is_called_updated():
    text = one_step(8).replace("skip(i)", "n--").replace("rest0()", "n")
    (finding,) = prone(report_of(text, config=HIGH, scorer=SCORER))
    assert re.search(r"they read `v`( and `i`)?, and update `n`\.", finding.message)


def test_sensitivity_chooses_the_limit():
    scorer = with_limits(1e9)
    assert [len(prone(report_of(STOCK, config=each, scorer=scorer))) for each in ("", HIGH)] == [0, 1]


def test_an_edit_elsewhere_moves_the_underline_without_ranking_again(monkeypatch):
    before = report_of(STOCK, config=HIGH, scorer=SCORER)
    monkeypatch.setattr(Ranker, "rank", None)
    parsed = parse(Snapshot.of("int more;\n" + STOCK), before.parsed.language, before.parsed)
    (old,), (new,) = prone(before), prone(analyse(parsed, before.settings, SCORER))
    assert parsed.text(new.span) == before.parsed.text(old.span)
    assert new.span.start > old.span.start


@pytest.mark.parametrize(
    ("config", "adviser"),
    [
        ("", "complex-method"),
        ("rules = { complex-method = false }", "long-method"),
        ("rules = { complex-method = false, long-method = { max-minor-lines = 500 } }", "deep-nesting"),
    ],
)
def test_one_rule_of_three_advises_extraction(config, adviser):
    findings = report_of(STOCK, config=config).findings
    assert {"long-method", "deep-nesting"} <= {each.rule for each in findings}
    advisers = {each.rule for each in findings if "Extract Function" in each.message}
    assert advisers - {"duplicated-code"} == {adviser}
