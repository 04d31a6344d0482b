import pytest

from refactorscore.analysis.suppression import find_suppressions, suppression_edit
from refactorscore.model.bundle import DEFAULT_BUNDLE, load_bundle
from refactorscore.model.scorer import Scorer
from refactorscore.smells.finding import Finding
from support.samples import EXAMPLES, report_of

BUNDLE = load_bundle(DEFAULT_BUNDLE)
SCORER = Scorer(BUNDLE)
HIGH = "sensitivity = 'high'"

CATCHES = """\
<file>
class A { <class>
    <method>
    void f() {
        <statement>
        try { g(); } catch (Error e) {} <trailing>
        try { g(); } catch (Error e) {}
    }
    void g() {
        try { f("refactorscore: ignore-file"); } catch (Error e) {}
    }
}
"""


def catches(place, comment):
    text = CATCHES
    for each in ("file", "class", "method", "statement", "trailing"):
        text = text.replace(f"<{each}>", comment if each == place else "")
    return report_of(text, "A.java")


def lines_of(report, rule):
    return [report.lines_of(each.span)[0] for each in report.findings if each.rule == rule]


@pytest.mark.parametrize(
    ("place", "comment", "remaining"),
    [
        ("statement", "// refactorscore: ignore[blob]", [5, 6, 9]),
        ("statement", "// refactorscore: ignore[blob, empty-catch-clause] known", [6, 9]),
        ("trailing", "/* refactorscore:ignore */", [6, 9]),
        ("method", "/** refactorscore: ignore[empty-catch-clause] */", [9]),
        ("class", "// refactorscore: ignore[empty-catch-clause]", []),
        ("statement", "// refactorscore: ignore-file[empty-catch-clause]", []),
        ("file", "// refactorscore: ignore-file[blob]", [5, 6, 9]),
        ("file", "// refactorscore: ignored", [5, 6, 9]),
    ],
)
def test_a_comment_covers_its_statement_function_class_or_file(place, comment, remaining):
    assert lines_of(catches(place, comment), "empty-catch-clause") == remaining


@pytest.mark.parametrize(
    ("rules", "message"),
    [("[empty-catch]", "did you mean 'empty-catch-clause'?"), ("[blob", "hides nothing")],
)
def test_a_mistyped_comment_hides_nothing_and_says_so(rules, message):
    report = catches("method", f"// refactorscore: ignore{rules}")
    assert lines_of(report, "empty-catch-clause") == [5, 6, 9]
    assert [message in each.message for each in report.mistakes] == [True]


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_quick_fix_hides_its_finding_and_changes_no_score(name):
    before = report_of(EXAMPLES[name].replace("\n", "\r\n"), name, HIGH, SCORER)
    assert name == "Orders.java" or lines_of(before, "refactor-prone")
    for finding in before.findings:
        text = before.parsed.snapshot.apply([suppression_edit(before.parsed, finding)]).data.decode()
        after = report_of(text, name, HIGH, SCORER)
        assert len(lines_of(after, finding.rule)) < len(lines_of(before, finding.rule))
        assert text.count("\n") == text.count("\r\n")
        assert (
            after.scores.refactor[after.scores.refactor > 0].tolist()
            == before.scores.refactor[before.scores.refactor > 0].tolist()
        )


@pytest.mark.parametrize("doc", ["  /**\n   * Doc.\n   */\n", "  // Doc,\n  // in two lines.\n", ""])
def test_ignoring_two_rules_leaves_one_comment_above_the_doc_comment(doc):
    start, function = "class A {\n  int n; // A count.\n", "  @Deprecated\n  void f() {}\n}\n"
    text = start + doc + function
    for rule in ("long-method", "complex-method"):
        parsed = report_of(text, "A.java").parsed
        finding = Finding(rule, parsed.functions[0].name_span, "")
        text = parsed.snapshot.apply([suppression_edit(parsed, finding)]).data.decode()
    assert text == f"{start}  // refactorscore: ignore[long-method, complex-method]\n{doc}{function}"
    (suppression,) = find_suppressions(parsed := report_of(text, "A.java").parsed)
    assert suppression.covers.contains(parsed.functions[0].span)


def test_a_small_clean_file_shows_nothing():
    report = report_of("int add(int a, int b)\n{\n    return a + b;\n}\n", scorer=SCORER)
    assert (report.findings, report.grade.letter) == ((), "A")


@pytest.mark.parametrize(
    ("name", "head", "origin"), [("vendor/a.c", "", "vendored"), ("a.c", "// @generated\n", "generated")]
)
def test_other_peoples_code_is_graded_but_quiet(name, head, origin):
    text = head + EXAMPLES["inventory.c"]
    report = report_of(text, name, scorer=SCORER)
    assert (report.origin, report.findings, report.grade is not None) == (origin, (), True)
    assert report_of(text, name, f"[[overrides]]\npaths = ['*']\n{origin} = false").findings


def test_without_a_model_there_is_no_grade():
    report = report_of(EXAMPLES["inventory.c"])
    assert report.grade is report.grade_of(report.parsed.functions[0]) is None
