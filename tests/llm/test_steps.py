"""Plans of several steps, and the one second try after a refusal."""

import json

import pytest

from support.llm import plain

SWITCH = """\
int apply(int op, int a, int b) {
    switch (op) {
    case 0: {
        a += b;
        a *= a;
        break;
    }
    default:
        a -= b;
        a ^= b;
    }
    return a;
}
"""


def steps(*entries):
    return json.dumps(
        {
            "steps": [
                dict(zip(("refactoring", "lines", "name", "code"), each, strict=False)) for each in entries
            ]
        }
    )


SUM, SHOW = ("Extract Method", "6-10", "sum_positive"), ("Extract Method", "11-12", "show")
HALF_A_LOOP = ("Extract Method", "9-11", "add")


def test_the_steps_of_a_plan_are_one_edit(ask):
    assert ask(steps(SHOW, SUM, ("Rename Variable", "", "total", "t"))) == 0, ask.err
    assert all(each in ask.text for each in ("total = sum_positive(", "show(count, total);"))
    assert ask.out.splitlines()[:3] == [
        "Rename t to total",
        "Extract lines 6–10 into sum_positive",
        "Extract lines 11–12 into show",
    ]
    assert len(ask.server.requests) == 1
    assert '\n11     printf("total' in ask.server.prompt()


@pytest.mark.parametrize("lines", ["3-7", "3-6", "4-7", "8-10", [9, 10], "9-11"])
def test_a_label_or_a_brace_too_many_is_forgiven(ask, lines):
    assert ask.use("apply.c", SWITCH, 1)(steps(("Extract Method", lines, "mix"))) == 0, ask.err
    assert ("a = mix(a, b);" in ask.text, len(ask.server.requests)) == (True, 1)


def test_a_refusal_is_sent_back_with_its_reason_and_the_legal_ranges(ask):
    assert ask(steps(HALF_A_LOOP), steps(SUM)) == 0
    first, second = ask.server.prompt(0), ask.server.prompt(1)
    assert second.startswith(first)
    assert "- Extract Method, lines 9-11: The selection is neither whole statements" in second
    assert "accepts these, among others: Extract Method, lines " in second
    assert "sum_positive(" in ask.text


def test_there_is_no_third_try(ask):
    assert ask(steps(HALF_A_LOOP)) == 2
    assert (len(ask.server.requests), ask.is_untouched, "lines 9-11" in ask.err) == (2, True, True)


@pytest.mark.parametrize("second", ["No idea.", steps(), steps(HALF_A_LOOP), plain(401, "")])
def test_the_good_steps_outlive_a_useless_second_answer(ask, second):
    assert ask(steps(SHOW, ("Extract Method", "16-16", "one")), second) == 0
    assert "show(count, t);" in ask.text
    assert "Lines 16-16 are not in `report`" in ask.err


def test_a_rejected_rewrite_gets_a_second_try_too(ask):
    assert ask(steps(("Rewrite", "", "", "int report(")), steps(SUM)) == 0
    assert "- The rewrite does not parse." in ask.server.prompt(1)
    assert "sum_positive(" in ask.text


@pytest.mark.parametrize("lines", ["2-11", "2"])
def test_a_statement_is_found_by_all_its_lines_or_its_first(ask, lines):
    assert ask.use("apply.c", SWITCH, 1)(steps(("Split Branches", lines, ""))) == 0, ask.err
    assert ask.text.count("static int ") == 2


def test_a_step_on_several_statements_takes_them_all(ask):
    copy = "    a += b * 3;\n    a ^= a >> 4;\n    a -= b;\n"
    source = f"int twice(int a, int b) {{\n{copy}    b = a;\n{copy}    return a;\n}}\n"
    assert ask.use("twice.c", source, 1)(steps(("Share Duplicates", "2-4", "mix"))) == 0, ask.err
    assert (ask.text.count("a = mix(a, b);"), ask.text.count("a -= b;")) == (2, 1)
