"""What the planner does, and what it leaves alone."""

import os
import re
from unittest.mock import patch

import pytest

from refactorscore.analysis.analyse import analyse
from refactorscore.analysis.config import Config
from refactorscore.api.cleanup import edits_of, grader_for, plan_clean_up
from refactorscore.cleanup import search
from refactorscore.cleanup.draft import Draft
from refactorscore.model.bundle import load_bundle
from refactorscore.project.checking import scorer_for
from refactorscore.project.user import bundle_folder
from refactorscore.refactor import catalog
from refactorscore.refactor.extract_function.offer import EXTRACT_FUNCTION
from refactorscore.semantic.macros import Macros
from support.branch_templates import dialect
from support.editors import ROOT
from support.program_templates import DIALECTS, OUTSIDE
from support.programs import program
from support.refactoring import flat, marked
from support.variant_runs import failures
from support.variants import Variant


def plans(text, language, others=None, **options):
    parsed, _, workspace = marked(text, language, others)
    scorer = scorer_for(load_bundle(bundle_folder(None)))
    report = analyse(parsed, Config().settings_for("a.c"), scorer, workspace.index)
    for function in parsed.functions:
        if report.grade_of(function):
            yield plan_clean_up(report, function, workspace, grader_for(scorer), **options)


def last_plan(text, language="c", **options):
    return list(plans(text, language, **options))[-1]


def text_after(plan):
    return plan.files[0].after.data.decode()


def dispatcher(arms, head="void run_command(int command, int count)"):
    """Each arm has a loop and a choice, and no two are alike."""
    operators = ("+", "-", "*", "|", "&", "^", "<<", ">>")
    cases = "".join(
        f"""    case {label}:
        for (int i = 0; i < count; i++) {{
            if (get(i {operators[at]} 1) > count)
                put(i {operators[at]} count);
            else
                put(get(count) {operators[at]} i);
        }}
        {extra}put(count {operators[at]} {at});
        break;
"""
        for at, (label, extra) in enumerate(arms.items())
    )
    constants = f"enum {{ {', '.join(arms)} }};\nint get(int);\nvoid put(int);\n"
    return f"#include <stdarg.h>\n{constants}{head} {{\n    switch (command) {{\n{cases}    }}\n}}\n"


ARMS = dict.fromkeys(("CMD_OPEN", "CMD_CLOSE", "CMD_SEEK", "CMD_FLUSH", "CMD_LOCK", "CMD_STAT"), "")


def test_like_arms_are_all_split_and_named_after_their_labels():
    plan = last_plan(dispatcher(ARMS))
    assert [each.name for each in plan.steps] == [f"handle_{each[4:].lower()}" for each in ARMS]
    assert "case CMD_SEEK: handle_seek(count); break;" in flat(text_after(plan))
    assert plan.after.letter == "A"
    assert plan.after.exact < plan.before.grade.exact
    assert not plan.obstacles


def test_the_steps_alone_give_the_same_edit():
    plan = last_plan(dispatcher(ARMS))
    start = plan.subject.start
    assert edits_of(start.current, plan.steps, start.base)[0].after.data.decode() == text_after(plan)


def test_copies_become_one_helper():
    plan = plans((ROOT / "examples/inventory.c").read_text(), "c")
    after = text_after(next(each for each in plan if each.before.name == "import_stock"))
    assert after.count("low stock") == 1
    assert after.count(" update_total(") == 3


def test_it_stops_at_once_when_progress_raises():
    def cancel(function, done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        last_plan(dispatcher(ARMS), progress=cancel)


def test_a_table_of_cases_stays_whole_and_it_says_so():
    cases = "".join(f"    case {n}:\n        put({n * n});\n        break;\n" for n in range(50))
    plan = last_plan(f"void put(int);\nvoid f(int n) {{\n    switch (n) {{\n{cases}    }}\n}}\n")
    assert not plan.steps
    assert "a `switch` with 50 short cases" in str(plan.obstacles[0])


def test_no_helper_takes_a_crowd_of_parameters_and_it_says_so():
    names = "abcdefghj"
    uses = "".join(f"            put(get({each} * i) + {' + '.join(names)});\n" for each in names)
    loops = "".join(
        f"    for (int i = {n}; i < a; i++) {{\n        if (get(i)) {{\n{uses}        }}\n    }}\n"
        for n in range(6)
    )
    plan = last_plan(f"int get(int);\nvoid put(int);\nvoid f(int {', int '.join(names)}) {{\n{loops}}}\n")
    assert all(each.parameters <= 6 for each in plan.results[1:])
    assert any("parameters" in each.reason for each in plan.obstacles)


def test_both_arms_of_a_choice_move_if_they_are_alike():
    (plan,) = (each for each in plans((ROOT / "examples/report.cpp").read_text(), "cpp") if each.steps)
    assert re.search(r"if \(csv\) { print_csv\(out, groups\); } else { \w+\(", flat(text_after(plan)))


def test_a_guard_takes_the_place_of_an_else_that_leaves():
    plan = plans((ROOT / "examples/inventory.c").read_text(), "c")
    assert "if (stock->size >= MAX_ITEMS)" in text_after(next(each for each in plan if each.steps))


@pytest.mark.slow
@pytest.mark.parametrize("language", ["c", "cpp", "java"])
@patch.dict(os.environ, CPATH=OUTSIDE)
def test_no_clean_up_changes_what_a_random_program_prints(language, tmp_path, monkeypatch):
    library = {"Base.java" if language == "java" else "library.h": DIALECTS[language].library}
    # Small gains count too, so that more of the random functions get a plan.
    monkeypatch.setattr(search, "_MOST_LEFT", 1)
    found = []
    for seed in range(12):
        if seed == 6:
            monkeypatch.setitem(DIALECTS, language, dialect(language))
        text = program(language, seed)
        found.append(Variant(seed, text, text))
        for plan in plans(text, language, library):
            assert plan.after.exact <= plan.before.grade.exact
            if plan.steps:
                found.append(Variant(seed, text, text_after(plan), EXTRACT_FUNCTION, plan.title))
    assert sum(bool(each.kind) for each in found) >= 4
    assert not failures(language, found, tmp_path)


def test_later_steps_still_see_a_macro_that_a_header_of_the_project_brings_in(tmp_path, monkeypatch):
    (tmp_path / "kit.h").write_text("#define kit_check(c) do { if (!(c)) return -1; } while (0)\n")
    monkeypatch.setenv("CPATH", str(tmp_path))
    text = '#include "own.h"\nint f(int a) { int b = a + «7»; kit_check(a); show(b); return b; }'
    parsed, selection, workspace = marked(text, "c", {"own.h": "#include <kit.h>"})
    first_step = catalog.plan(parsed, catalog.REFACTORINGS["extract-constant"], selection, workspace)
    draft = Draft(workspace, parsed).after(first_step.edits())
    assert Macros(draft.current, draft).effects("kit_check").returns
