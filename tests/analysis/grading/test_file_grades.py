import math
from dataclasses import replace

import pytest

from refactorscore.analysis.analyse import analyse
from refactorscore.analysis.grading.advice import best_step
from refactorscore.analysis.grading.formula import FORMULA, Cause, Signals
from refactorscore.analysis.grading.grade import Grade, combine
from refactorscore.model.bundle import DEFAULT_BUNDLE, PAPER_CUTOFFS, load_bundle
from refactorscore.model.scorer import Scorer
from support.decay import unlike_calls
from support.samples import EXAMPLES, report_of

BUNDLE = load_bundle(DEFAULT_BUNDLE)
SCORER = Scorer(BUNDLE)
SOURCE = EXAMPLES["inventory.c"]


def graded(text, name="a.c", config=""):
    return report_of(text, name, config, SCORER)


def worst(report):
    return max(report.parsed.functions, key=lambda each: report.grade_of(each).score)


def calls(count, prefix="step"):
    return " ".join(unlike_calls(count, prefix))


@pytest.mark.parametrize(
    ("flagged", "subtokens", "shown", "band"),
    [
        (24, 30, "A (24)", "0–24"),
        (25, 512, "B (25)", "25–56"),
        (4999, 102400, "A (24)", "0–24"),
        (128, 1024, "C (64)", "57–86"),
        (120, 512, "D (120)", "87–120"),
        (121, 200, "F (121)", "121–512"),
    ],
)
def test_the_papers_density(flagged, subtokens, shown, band):
    grade = Grade.of_density(flagged, subtokens, PAPER_CUTOFFS)
    assert (str(grade), grade.band) == (shown, band)


def test_grades_combine_by_their_code():
    densities = [Grade.of_density(100, 100, PAPER_CUTOFFS), None, Grade.of_density(0, 924, PAPER_CUTOFFS)]
    assert combine(densities).score == 50
    assert combine(Grade(*each, PAPER_CUTOFFS) for each in ((100, 1), (20, 3), (400, 0))).score == 40
    assert combine([None]) is None


def test_points_add_up_and_the_model_has_a_real_share():
    report = graded(SOURCE)
    function = worst(report)
    points = report.grades.points_of(function)
    assert math.fsum(points.values()) == report.grade_of(function).exact
    assert points[Cause.MODEL] > 0.1 * report.grade_of(function).score
    assert points[Cause.COMPLEXITY] > points[Cause.NESTING] > 0 == points[Cause.PARAMETERS]


def test_the_model_never_adds_more_than_what_is_measured():
    flat = Signals(length=20, complexity=0, nesting=0, parameters=0, repeated=0, expected=200)
    points = FORMULA.function_points(flat)
    assert 0 < points[Cause.MODEL] <= points[Cause.LENGTH]


def test_code_with_a_goto_is_not_advised_to_move():
    loop = f"int f(int item) {{ {calls(20)} while (item) {{ {calls(30, 'inner')} LEAVE; }} out: return 0; }}"
    advice = {}
    for leave in ("break", "goto out"):
        report = graded(loop.replace("LEAVE", leave))
        advice[leave] = best_step(report.parsed, report.grades, report.parsed.functions[0], [])
    assert (advice["break"].text.startswith("Give the loop"), advice["goto out"]) == (True, None)


def test_another_bundle_reads_the_same_parse_again():
    report = graded(SOURCE)
    thresholds = replace(BUNDLE.manifest.thresholds, extract=1.0)
    calm = Scorer(replace(BUNDLE, manifest=replace(BUNDLE.manifest, thresholds=thresholds)))
    assert analyse(report.parsed, report.settings, calm).grade.score < report.grade.score


def test_a_slow_model_grades_in_steps_and_ends_with_the_same_grade():
    text = "".join(f"void f{number}() {{ {calls(20, f'call{number}_')} }}\n" for number in range(4))
    fresh, scorer = report_of(text), Scorer(BUNDLE)
    reports = [analyse(fresh.parsed, fresh.settings, scorer, model_seconds=0) for _ in range(12)]
    assert (reports[0].is_partial, reports[0].grade, reports[0].has_nothing_to_grade()) == (True, None, False)
    assert reports[-1].grade == graded(text).grade


def test_a_file_of_declarations_has_nothing_to_grade():
    report = graded("struct point { int x, y; };\nint norm(struct point *p);\n" * 50, "a.h")
    assert (report.grade, report.has_nothing_to_grade()) == (None, True)
    assert not graded("Dear all, ) this ] is no = = code } at all ( ( (\n" * 5).has_nothing_to_grade()


def test_a_class_is_graded_from_its_methods_wherever_they_stand_with_its_size_and_blob():
    def parts(methods):
        outside = "".join(f"void Big::m{n}() {{ {calls(12, f'job{n}_')} }}\n" for n in range(methods))
        report = graded(
            f"class Big {{ int total; }};\nclass Small {{ void f() {{ g(); }} }};\n{outside}", "a.cpp"
        )
        big, small = report.parsed.classes
        assert report.grade_of(small).score == 0
        return report.grades.points_of(big)

    few, many = parts(2), parts(60)
    assert many[Cause.SIZE] > few[Cause.SIZE] > 0
    assert many[Cause.BLOB] > few[Cause.BLOB] == 0


def test_the_configuration_can_bring_back_the_papers_grade():
    standard, paper = graded(SOURCE), graded(SOURCE, config='grade = "paper"')
    for place in (None, 2):
        units = [None if place is None else each.parsed.functions[place] for each in (standard, paper)]
        assert paper.grade_of(units[1]) == standard.paper_grade_of(units[0]) != standard.grade_of(units[0])


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        (
            f"void f() {{ {calls(25)}\nwhile (item) {{\n{calls(25, 'inner')}\n}}\n}}",
            "Give the loop at lines 2–4",
        ),
        (
            "void f() { switch (kind) {"
            + "".join(f"case {n}: {calls(12, f'on{n}_')} break;" for n in range(6))
            + "} }",
            "Give the 6 longer cases of the switch at line 1",
        ),
        (f"void f({', '.join(f'int p{n}' for n in range(9))}) {{ g(p1); }}", "Group the parameters"),
        (
            f"void f() {{ {calls(20)} }}\nvoid g() {{ {calls(20)} }}",
            "Move the statements that this file repeats",
        ),
    ],
    ids=["loop", "switch", "parameters", "copy"],
)
def test_the_step_that_gains_most(text, advice):
    report = graded(text)
    function = report.parsed.functions[0]
    step = best_step(report.parsed, report.grades, function, [])
    assert step.text.startswith(advice)
    assert step.grade.rank < report.grade_of(function).rank
