import pytest

from refactorscore.refactor import catalog
from refactorscore.refactor.action import Refusal
from refactorscore.refactor.catalog import actions_at, plan
from refactorscore.refactor.split_branches import SPLIT_BRANCHES
from support.branch_templates import dialect
from support.program_templates import DIALECTS
from support.programs import seeds_for_every_statement
from support.refactoring import flat, marked, refactored, refusal
from support.variant_runs import failures
from support.variants import variants

CHAIN = """
class Shell {
    void run(String command, int count) {
        if (command.equals("push")) {
            log(count);
            log(count + 1);
        } else «»if (command.equals("pop")) {
            log(count - 1);
            log(count);
        } else {
            log(0);
        }
    }
    void log(int value) {}
}
"""
WITH_VARARGS = """
#include <stdarg.h>
int g(int);
int f(int kind, ...) {
    va_list rest;
    va_start(rest, kind);
    «»switch (kind) {
    case 1: g(va_arg(rest, int)); g(1); break;
    case 2: g(2); g(kind); break;
    %s
    }
    va_end(rest);
    return 0;
}
"""


def test_any_head_of_a_chain_splits_all_of_it_and_a_single_statement_stays():
    assert (
        'if (command.equals("push")) { handlePush(count); } '
        'else if (command.equals("pop")) { handlePop(count); } else { log(0); }'
    ) in flat(refactored(SPLIT_BRANCHES, CHAIN, "java"))


def test_an_arm_that_cannot_move_stays_and_the_title_says_why():
    text = WITH_VARARGS % "case 3: g(3); g(kind); break;"
    parsed, selection, workspace = marked(text, "c")
    title = plan(parsed, SPLIT_BRANCHES, selection, workspace).full_title()
    assert title.startswith("Split 2 branches into ")
    assert "At `case 1`: `va_arg`" in title
    assert "case 1: g(va_arg(rest, int)); g(1); break;" in refactored(SPLIT_BRANCHES, text, "c")


def test_it_is_refused_if_only_one_arm_can_move():
    assert "va_arg" in refusal(SPLIT_BRANCHES, WITH_VARARGS % "", "c")


@pytest.mark.parametrize(
    "body", ["«»if (n) { g(1); g(2); }", "if (n) { «»g(1); g(2); } else { g(3); g(4); }"]
)
def test_it_is_not_listed_without_several_arms_or_inside_one(body):
    parsed, selection, workspace = marked(f"void g(int);\nvoid f(int n) {{ {body} }}", "c")
    assert SPLIT_BRANCHES not in [each.kind for each in actions_at(parsed, selection, workspace)]
    assert isinstance(plan(parsed, SPLIT_BRANCHES, selection, workspace), Refusal)


@pytest.mark.slow
@pytest.mark.parametrize("language", DIALECTS)
def test_no_split_changes_what_a_random_program_prints(language, tmp_path, monkeypatch):
    monkeypatch.setitem(DIALECTS, language, dialect(language))
    monkeypatch.setattr(catalog, "REFACTORINGS", {SPLIT_BRANCHES.id: SPLIT_BRANCHES})
    found = [each for seed in seeds_for_every_statement(language) for each in variants(language, seed)]
    problems = failures(language, found, tmp_path)
    assert not problems, f"{len(problems)} of {len(found)} variants fail. The first:\n{problems[0]}"
    assert sum(bool(each.kind) for each in found) >= 10
