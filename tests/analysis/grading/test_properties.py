"""What must hold of any grade, whatever the weights and the model."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refactorscore.model.bundle import DEFAULT_BUNDLE, load_bundle
from refactorscore.model.scorer import Scorer
from support.decay import plain
from support.samples import EXAMPLES, report_of

SCORER = Scorer(load_bundle(DEFAULT_BUNDLE))
NAMES = sorted(EXAMPLES)
STATEMENTS = st.sampled_from(
    [
        "total += weigh(item, count);",
        "count++;",
        'log_line(out, "step", total);',
        "item = next(item);",
        "buffer[count] = scale * total + offset(item, count, 3);",
    ]
)
BLOCKS = st.recursive(
    STATEMENTS,
    lambda inner: st.builds(
        lambda head, body: f"{head} {{\n" + "\n".join(body) + "\n}",
        st.sampled_from(["if (count > limit)", "while (item)", "for (int i = 0; i < count; i++)"]),
        st.lists(inner, min_size=1, max_size=5),
    ),
    max_leaves=12,
)
FILES = st.lists(st.lists(BLOCKS, min_size=1, max_size=12), min_size=1, max_size=4)


def graded(text, name="a.c"):
    return report_of(text, name, scorer=SCORER)


def scores(report):
    return [report.grade.exact, *(report.grade_of(each).exact for each in report.parsed.functions)]


def program(bodies):
    return "".join(
        f"void f{number}(int count) {{\n" + "\n".join(body) + "\n}\n" for number, body in enumerate(bodies)
    )


def with_member(name, member):
    text = EXAMPLES[name]
    end = text.rindex("}") if name.endswith(".java") else len(text)
    return f"{text[:end]}\n{member}\n{text[end:]}"


@settings(max_examples=40)
@given(FILES, st.data())
def test_one_more_if_never_improves_a_function_or_its_file(bodies, data):
    before = scores(graded(program(bodies)))
    place = data.draw(st.integers(0, len(bodies) - 1))
    body = bodies[place]
    first = data.draw(st.integers(0, len(body) - 1))
    end = data.draw(st.integers(first + 1, len(body)))
    body[first:end] = ["if (ready) {", *body[first:end], "}"]
    after = scores(graded(program(bodies)))
    assert after[place + 1] > before[place + 1]
    assert all(new >= old for old, new in zip(before, after, strict=True))


@settings(max_examples=40)
@given(FILES)
def test_a_pasted_copy_of_the_worst_function_improves_nothing(bodies):
    before = scores(graded(program(bodies)))
    worst = max(range(len(bodies)), key=lambda place: before[place + 1])
    after = scores(graded(program([*bodies, bodies[worst]])))
    assert all(new >= old for old, new in zip(before, after, strict=False))


@pytest.mark.parametrize("name", NAMES)
def test_tables_declarations_and_accessors_change_nothing(name):
    values = ",\n".join(map(str, range(500)))
    additions = (
        [f"static int[] TABLE = {{{values}}};", "int count;", "int count() { return count; }"]
        if name.endswith(".java")
        else [f"static int table[] = {{{values}}};", "int elsewhere(int n);", "int count() { return total; }"]
    )
    before = graded(EXAMPLES[name], name).grade
    assert [graded(with_member(name, each), name).grade for each in additions] == [before] * 3


def test_a_table_inside_a_function_is_one_statement():
    short, long = (
        graded(f"int f(int n) {{ static int t[] = {{{'1, ' * rows}}}; return t[n]; }}") for rows in (20, 2000)
    )
    assert (short.grade, long.grade.letter) == (long.grade, "A")


@pytest.mark.parametrize("name", NAMES)
def test_comments_and_layout_change_no_score(name):
    text, report = EXAMPLES[name], graded(EXAMPLES[name], name)
    bare = "\n".join(line for line in report.parsed.lexed.uncommented.decode().split("\n") if line.strip())
    layouts = [
        bare,
        text.replace(";\n", "; // why\n\n"),
        re.sub(r"\) \{", ")\n{", text).replace(" && ", "\n&& "),
        re.sub(r"([;{}])\n +", r"\1 ", bare),
        text.replace("\n", "\r\n").replace("    ", "\t"),
    ]
    assert [scores(graded(each, name)) for each in layouts] == [scores(report)] * len(layouts)


def test_braces_around_one_statement_change_no_score():
    bare = "for (;;) if (a) if (b) one(); else two(); else do three(); while (c); four();"
    braced = "for (;;) { if (a) { if (b) { one(); } else { two(); } } else { do { three(); } while (c); } }"
    braced += " four();"
    assert scores(graded(program([[bare] * 3]))) == scores(graded(program([[braced] * 3])))


def test_scraps_that_pass_many_parameters_earn_no_a():
    parameters = ", ".join(f"int *{name}" for name in "abcdef")
    scraps = "".join(f"void part{n}({parameters}) {{ *a += {n} * *b; }}\n" for n in range(8))
    calls = "".join(f"part{n}(&a, &b, &c, &d, &e, &f);\n" for n in range(8))
    report = graded(f"{scraps}void whole(void) {{ int a, b, c, d, e, f;\n{calls}}}\n")
    assert "A" not in [report.grade_of(each).letter for each in (None, *report.parsed.functions[:-1])]


def test_a_huge_function_is_an_f_and_still_moves():
    branches = [f"if (code == {n}) {{ total += step{n}(item); count++; }}" for n in range(400)]
    whole, trimmed = (graded(program([body])).grade for body in (branches, branches[4:]))
    assert (whole.letter, trimmed.letter) == ("F", "F")
    assert trimmed.score < whole.score < 512


def test_a_plain_function_is_an_a():
    assert graded(program([[f"configure{n}(server, option{n});" for n in range(14)]])).grade.letter == "A"


def test_a_switch_that_is_a_table_grades_well():
    cases = [f'case KIND_{n}: label(out, "kind", {n}); break;' for n in range(30)]
    assert graded(program([["switch (count) {", *cases, "}"]])).grade.letter in "AB"


def test_like_statements_weigh_less_than_unlike_ones_but_each_still_counts():
    short, long = (
        scores(graded(program([[f"add(list, item{n});" for n in range(rows)]]))) for rows in (60, 64)
    )
    assert short[1] < long[1] < scores(graded(plain("f", 60)))[1] / 2


def test_a_block_that_is_pasted_over_and_over_is_no_table():
    block = ["file = open(path);", "size = measure(file, 1);", "total += size * count;", "close(file);"]
    assert graded(program([block * 15])).grade.letter in "CDF"
