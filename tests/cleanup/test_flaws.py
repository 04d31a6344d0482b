"""The helpers that are safe, and that a reviewer would still turn down."""

import pytest

from refactorscore.cleanup.flaws import flaws_of
from refactorscore.refactor.extract_function.offer import body_around, statements_between
from refactorscore.refactor.extract_function.together import Extraction
from support.refactoring import marked

C = "#include <stdio.h>\nvoid put(int); void keep(char *); void lock(void); void unlock(void);\n"
LOOP = "while (n--) { %s }"


def flaws(text, language):
    parsed, selection, workspace = marked(text, language)
    body = body_around(parsed, selection, workspace)
    extraction = Extraction.of(body, statements_between(body, selection), workspace)
    return flaws_of(extraction.body, extraction.interface)


@pytest.mark.parametrize(
    ("body", "flaw"),
    [
        ("int sum = n; " + LOOP % "«put(n); sum += n;»" + " put(sum);", "only to be handed back"),
        ("int seen = n; «put(n); seen = 1;» put(seen);", "knows beforehand"),
        ('char text[9]; «sprintf(text, "%d", n); keep(text);» put(n);', "scratch variable `text`"),
        ("lock(); «unlock(); put(n); lock();» unlock();", "lock"),
        (LOOP % "«if (n > 3) continue; put(n);» put(-n);", "whether to jump"),
        ("int a = n, b = n; «a *= b; b *= a;» put(a + b);", "through its parameters"),
    ],
)
def test_a_flaw_is_named(body, flaw):
    (found,) = flaws(f"{C}void f(int n) {{ {body} }}", "c")
    assert flaw in found


@pytest.mark.parametrize(
    "body",
    [
        "«lock(); put(n); unlock();» put(n);",
        "«if (n < 0) return -1; put(n);» put(n);",
        "int at = n; «while (at % 7) at++;» put(at);",
    ],
)
def test_what_a_person_would_write_has_none(body):
    assert flaws(f"{C}int f(int n) {{ {body} return n; }}", "c") == []


def test_a_boxed_result_is_a_flaw_and_a_search_that_may_find_nothing_is_none():
    text = "class A { %s f(int n) { «if (n > 0) return %s; f(n);» f(1); return f(n); } }"
    assert "null" in flaws(text % ("int", "n"), "java")[0]
    assert flaws(text % ("A", "new A()"), "java") == []
