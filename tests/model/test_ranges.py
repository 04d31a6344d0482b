"""Which runs of statements are candidates, and what is known of each."""

import pytest

from refactorscore.model.ranges.ranked import rank_without_model
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parse import parse
from refactorscore.text.snapshot import Snapshot

PADDING = "    rest();\n" * 4


def ranked(body, language="c", head="int f(int a, int b)"):
    """By their text, on one line."""
    text = f"{head} {{\n{body}\n{PADDING}}}\n"
    parsed = parse(Snapshot.of(f"class C {{ {text} }}" if language == "java" else text), Language(language))
    return {
        " ".join(parsed.text(each.span).split()): each
        for each in rank_without_model(parsed, parsed.functions[0])
    }


def lines(text):
    return text.replace("; ", ";\n").replace("{ ", "{\n")


@pytest.mark.parametrize(
    ("language", "opening", "closing"),
    [
        ("c", "pthread_mutex_lock(&m);", "pthread_mutex_unlock(&m);"),
        ("c", "FILE *in = fopen(p, q);", "fclose(in);"),
        ("c", "va_start(v, a);", "va_end(v);"),
        ("java", "guard.lock();", "guard.unlock();"),
        ("cpp", "db.beginTransaction();", "db.endTransaction();"),
    ],
)
def test_an_open_is_never_parted_from_its_close(language, opening, closing):
    found = ranked(lines(f"one(); two(); {opening} x(); y(); z(); {closing}"), language)
    assert {(opening in text, closing in text) for text in found} == {(True, True), (False, False)}


@pytest.mark.parametrize(
    ("declaration", "is_guard"),
    [
        ("std::lock_guard<std::mutex> held(m);", True),
        ("ScopedTimer timer{a};", True),
        ("Block one(3);", False),
    ],
)
def test_a_guard_stays_with_the_rest_of_its_block(declaration, is_guard):
    found = ranked(lines(f"if (a) {{ x(); {declaration} y(); z(); }}"), "cpp")
    assert f"x(); {declaration} y(); z();" in found
    assert (f"x(); {declaration} y();" not in found) == is_guard


def test_an_early_unlock_stays_with_its_lock():
    found = ranked(lines("lock(m); x(); if (a) { y(); unlock(m); return 1; } unlock(m);"))
    assert found
    assert all(text.startswith("lock") for text in found if "unlock" in text)


def test_iterators_and_other_locks_are_no_pair():
    found = ranked(lines("lock(m); use(v.begin()); lock(n); unlock(n); use(v.end()); unlock(m);"), "cpp")
    assert "use(v.begin()); lock(n); unlock(n);" in found


def test_a_range_stays_within_one_branch_of_a_conditional_directive():
    found = ranked("one();\ntwo();\n#ifdef A\nx();\ny();\nz();\n#endif")
    assert {("#ifdef" in text, "#endif" in text) for text in found} == {(True, True), (False, False)}


def test_one_or_two_statements_are_no_step_however_long():
    call = "call(a,\nb,\na,\nb);"
    assert min(text.count(";") for text in ranked(f"{call}\n{call}")) == 3


def test_a_long_branch_is_a_candidate_whole():
    branch = [f"step{number}(a);" for number in range(120)]
    assert " ".join(branch) in ranked("if (a) {\n" + "\n".join(branch) + "\n}\n" + PADDING * 10)


@pytest.mark.parametrize(
    ("before", "step", "after", "inputs", "outputs"),
    [
        ("", "int t = a; t += b; show(t);", "use(t);", "a b", "t"),
        ("", "int t = a; show(t); show(t);", "use(b);", "a", ""),
        ("int t;", "t = a; show(t); show(t);", "t = 0; use(t);", "a", ""),
        ("int t = 0;", "t = t + 1; x(); y();", "use(t);", "t", "t"),
        ("int t;", "fill(&t); x(); y();", "use(t);", "", "t"),
        ("int t = 0; while (more(t)) {", "x(); y(); t++;", "}", "t", "t"),
        ("", "s.a = 1; { int b = 2; use(b); }", "use(b);", "", ""),
    ],
)
def test_inputs_and_outputs(before, step, after, inputs, outputs):
    found = ranked(lines(f"{before} {step} {after}"))[step]
    assert (found.inputs, found.outputs) == (tuple(inputs.split()), tuple(outputs.split()))


@pytest.mark.parametrize(
    ("step", "is_simple"),
    [
        ("x(); if (a) return 1; y();", True),
        ("x(); if (a) goto out; y();", False),
        ("int c = a; int d = b; y();", False),
    ],
)
def test_a_range_is_simple_if_a_plain_call_could_replace_it(step, is_simple):
    assert ranked(lines(f"{step} use(c, d); out: done();"))[step].is_simple == is_simple


def test_a_commented_paragraph_with_its_own_variables_comes_first():
    step = (
        "int total = 0; for (int i = 0; i < a; i++) { total += price(i); total -= rebate(i); } report(total);"
    )
    body = f"greet(b);\n\n/* Add up the order. */\n{lines(step)}\n\nif (b) leave(b);"
    assert next(iter(ranked(body))) == step
