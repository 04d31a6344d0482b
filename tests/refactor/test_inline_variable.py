import pytest

from refactorscore.refactor.inline_variable import INLINE_VARIABLE
from support.refactoring import refactored, refusal

C_HEAD = "struct s { unsigned bits : 3; int n; };\nint next(void);\nint total;\n#define PLUS_X(e) (x + e)\n"


def function(code, language):
    if language == "java":
        return (
            f"class A {{\nint total;\nint next() {{ return 1; }}\nint f(int a, int b) {{\n  {code}\n}}\n}}\n"
        )
    return f"{C_HEAD}int f(int a, int b, struct s *p) {{\n  {code}\n}}\n"


@pytest.mark.parametrize("language", ["c", "cpp", "java"])
@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (
            "int «x» = a - b; // Gap.\n  next();\n  return x * x;",
            "// Gap.\n  next();\n  return (a - b) * (a - b);",
        ),
        ("int x = next();\n  return «x» + a;", "return next() + a;"),
        ("«int x = -a;»\n  a = b -x;\n  return a;", "a = b -(-a);\n  return a;"),
    ],
)
def test_inlines(language, code, expected):
    assert refactored(INLINE_VARIABLE, function(code, language), language) == function(expected, language)


@pytest.mark.parametrize(
    ("language", "code", "reason"),
    [
        ("c", "int «x» = a; x++; return x;", "assigned again"),
        ("c", "int «x» = a; a++; return x;", "`a` may change"),
        ("c", "int «x» = a; while (b--) a = x + 1; return a;", "`a` may change"),
        ("c", "int «x» = a; { int a = 2; return x + a; }", "means something else"),
        ("c", "int «x» = total; next(); return x;", "not its only use"),
        ("c", "int «x» = next(); return a && x;", "not its only use"),
        ("c", "int «x» = next(); return total + x;", "order may matter"),
        ("c", "char «x» = a; return x;", "converts"),
        ("c", "unsigned «x» = p->bits; return x - 1 > 0;", "cannot be determined"),
        ("c", "int «x» = a; return PLUS_X(x);", "macro"),
        ("c", "int «x» = next(); return sizeof(x + 1);", "another time"),
        ("c", "static int «x» = 3; return x;", "static"),
        ("c", "int «x» = 0; return a / x;", "constant"),
        ("cpp", "int &«x» = a; return x;", "more than a name|address"),
        ("cpp", "int «x» = a; return [=] { return x; }();", "another time|address"),
        ("java", "int «x» = a / b; next(); return x;", "not its only use"),
        ("java", "boolean «x» = true; while (x) next(); return 0;", "constant"),
        ("java", "Integer «x» = a; return x;", "converts"),
        ("java", "int[] «x» = new int[a]; x[0] = 1; return x[0];", "not its only use"),
    ],
)
def test_refusals(language, code, reason):
    message = refusal(INLINE_VARIABLE, function(code, language), language)
    assert any(each in message for each in reason.split("|"))
