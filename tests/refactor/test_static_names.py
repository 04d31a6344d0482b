"""A stated name may repeat that of a static function in another C file, unless the two could meet."""

import pytest

from refactorscore.refactor.extract_function.offer import EXTRACT_FUNCTION
from support.refactoring import refactored, refusal

SOURCE = "int f(int a) {\n    «a += 2;\n    a *= a;»\n    return a;\n}\n"
STATIC = "static int mix(int a) { return a; }\n"


def test_the_name_of_a_static_function_elsewhere_is_free():
    assert "a = mix(a);" in refactored(EXTRACT_FUNCTION, SOURCE, "c", "mix", {"other.c": STATIC})


@pytest.mark.parametrize(
    "others",
    [
        {"other.c": STATIC.removeprefix("static ")},
        {"other.h": STATIC},
        {"other.c": STATIC, "all.c": '#include "src/other.c"\n'},
        {"other.c": '#include "main.c"\n' + STATIC},
    ],
)
def test_one_that_could_meet_the_new_function_is_taken(others):
    assert "already declared in other" in refusal(EXTRACT_FUNCTION, SOURCE, "c", "mix", others)
