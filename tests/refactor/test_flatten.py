"""Guard Clause, Merge Nested Ifs and Remove Else After Return."""

from inspect import cleandoc

import pytest

from refactorscore.refactor.catalog import actions_for
from refactorscore.refactor.flatten.guard_clause import GUARD_CLAUSE
from refactorscore.refactor.flatten.merge_ifs import MERGE_NESTED_IFS
from refactorscore.refactor.flatten.remove_else import REMOVE_ELSE
from support.refactoring import marked, refactored, refusal

WORK = "{\n    one();\n    two();\n  }"
TYPES = "struct Key { bool operator==(Key) const; };\nstruct Lock { ~Lock(); };\n#define BOTH n || p\n"


def function(code, language, result="void"):
    """`code` starts a line, with the cursor at its first `if` unless it has a mark."""
    code = code if "«" in code else code.replace("if", "«»if", 1)
    if language == "java":
        return f"class A {{\n{result} f(int n, double d, Object p) {{\n  {code}\n}}\n}}\n"
    head, extra = (TYPES, ", Key k") if language == "cpp" else ("#define BOTH n || p\n", "")
    return f"{head}{result} f(int n, double d, char *p{extra}) {{\n  {code}\n}}\n"


@pytest.mark.parametrize(
    ("language", "condition", "expected"),
    [
        ("c", "n < 3", "n >= 3"),
        ("c", "d < 3", "!(d < 3)"),
        ("c", "d == 3", "d != 3"),
        ("c", "unknown < n", "!(unknown < n)"),
        ("c", "!(n & 1)", "n & 1"),
        ("c", "!(p = next())", "(p = next())"),
        ("c", "n || p && !d", "!n && (!p || d)"),
        ("c", "n /* why */ && (p || d)", "!n /* why */ || (!p && !d)"),
        ("c", "BOTH", "!(BOTH)"),
        ("c", "n == UNKNOWN", "!(n == UNKNOWN)"),
        ("c", "p != NULL", "p == NULL"),
        ("cpp", "k == k", "!(k == k)"),
        ("cpp", "p != nullptr", "p == nullptr"),
        ("java", "p instanceof String s", "!(p instanceof String s)"),
        ("java", "d >= 0 && n >= 0", "!(d >= 0) || n < 0"),
    ],
)
def test_negation(language, condition, expected):
    assert f"if ({expected}) {{" in refactored(
        GUARD_CLAUSE, function(f"if ({condition}) {WORK}", language), language
    )


def test_an_overloaded_not_is_not_called():
    others = {"odd.h": "struct Odd { explicit operator bool() const; bool operator!() const; };"}
    result = refactored(GUARD_CLAUSE, function(f"if (odd()) {WORK}", "cpp"), "cpp", others=others)
    assert "if (!static_cast<bool>(odd()))" in result


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_guard_keeps_comments_and_follows_the_file(newline):
    before = """
        void f(int n)
        {
        \tif (n < 0)
        \t\treturn;
        \twhile (next())
        \t{
        \t\t«»if (n) /* odd */
        \t\t{
        \t\t\tone(); // first
        #ifdef X
        \t\t\ttwo();
        #endif
        \t\t} // done
        \t}
        }
    """
    after = """
        void f(int n)
        {
        \tif (n < 0)
        \t\treturn;
        \twhile (next())
        \t{
        \t\tif (!n)
        \t\t\tcontinue;
        \t\t/* odd */
        \t\tone(); // first
        #ifdef X
        \t\ttwo();
        #endif
        \t\t// done
        \t}
        }
    """
    before, after = (each.replace("\n        ", newline).strip() for each in (before, after))
    assert refactored(GUARD_CLAUSE, before, "c") == after


def test_a_following_return_is_copied_or_moved():
    copied = refactored(GUARD_CLAUSE, function(f"if (n) {WORK}\n  return -1;", "c", "int"), "c")
    assert "if (!n) {\n    return -1;\n  }\n  one();\n  two();\n  return -1;" in copied
    code = "if (n > 0) {\n    one();\n    two();\n    return 1;\n  }\n  // None.\n  return fail(n);"
    moved = refactored(GUARD_CLAUSE, function(code, "java", "int"), "java")
    assert "{\n    // None.\n    return fail(n);\n  }\n  one();\n  two();\n  return 1;\n}" in moved


def test_a_chain_loses_each_else():
    code = "if (n)\n    return;\n  else if (d)\n    return;\n  // Rest.\n  else\n    one();"
    assert "return;\n  if (d)\n    return;\n  // Rest.\n  one();\n}" in refactored(
        REMOVE_ELSE, function(code, "c"), "c"
    )


def test_merging_keeps_the_outer_braces_and_the_comments():
    code = "if (n || d) {\n    // Why.\n    if (p)\n      one();\n  }"
    assert "  // Why.\n  if ((n || d) && p) {\n    one();\n  }\n}" in refactored(
        MERGE_NESTED_IFS, function(code, "c"), "c"
    )


def after_return(statements, rest="two();"):
    return f"if (n) {{\n    return;\n  }} else {{\n    {statements}\n  }}\n  {rest}"


@pytest.mark.parametrize(
    ("kind", "language", "code", "reason"),
    [
        (REMOVE_ELSE, "cpp", after_return("Lock lock;"), "would live longer"),
        (REMOVE_ELSE, "cpp", after_return("auto held = unknown();"), "would live longer"),
        (
            REMOVE_ELSE,
            "c",
            after_return("int x __attribute__((cleanup(end))) = 1;"),
            "would live longer|macro",
        ),
        (REMOVE_ELSE, "c", after_return("g_autofree char *x = get();"), "would live longer|macro"),
        (REMOVE_ELSE, "c", after_return("g_autoptr(GFile) x = get();"), "would live longer|macro"),
        (REMOVE_ELSE, "c", after_return("HOLD(lock);"), "may declare"),
        (REMOVE_ELSE, "c", after_return("int x = 1;"), "after a statement"),
        (REMOVE_ELSE, "cpp", after_return("int d = 1;"), "clash"),
        (REMOVE_ELSE, "java", after_return("int x = 1;", "use(x);"), "clash"),
        (REMOVE_ELSE, "cpp", after_return("int x = 1;", "end: two();"), "later label"),
        (REMOVE_ELSE, "cpp", after_return("using namespace std;"), "using"),
        (REMOVE_ELSE, "cpp", "if (int x = get())\n    return;\n  else\n    use(x);", "declares a variable"),
        (
            REMOVE_ELSE,
            "cpp",
            "if (int x = get(); x)\n    return;\n  else\n    use(x);",
            "declares a variable",
        ),
        (REMOVE_ELSE, "cpp", "if constexpr (true)\n    return;\n  else\n    one();", "constexpr"),
        (REMOVE_ELSE, "c", "if (n)\n    return;\n#if X\n  else\n    one();\n#endif", "directive"),
        (REMOVE_ELSE, "c", "if (n) {\n#if X\n    return;\n#endif\n  } else\n    one();", "does not apply"),
        (REMOVE_ELSE, "c", "if (d) one();\n  else «»if (n) return;\n  else two();", "does not apply"),
        (GUARD_CLAUSE, "c", f"if (n) {WORK}\n#if 0\n  three();\n#endif", "directive"),
        (GUARD_CLAUSE, "c", f"if (n) {WORK}\n  three();", "does not apply"),
        (GUARD_CLAUSE, "c", f"EACH(p) {{\n  if (n) {WORK}\n  }}", "macro"),
        (GUARD_CLAUSE, "cpp", f"run([&] {{\n  if (n) {WORK}\n  }});", "does not apply"),
        (GUARD_CLAUSE, "java", "if (n > 0) {\n    while (ON) one();\n  }\n  return;", "unreachable"),
        (MERGE_NESTED_IFS, "cpp", "if (hold().ok()) {\n    if (n) one();\n  }", "temporary"),
        (MERGE_NESTED_IFS, "c", "if (d) {\n#if X\n    if (n) one();\n#endif\n  }", "directive"),
        (MERGE_NESTED_IFS, "c", "if (d) {\n    if (n) SEVERAL(n);\n  }", "several statements"),
        (MERGE_NESTED_IFS, "c", "if (d)\n    if (n) one();\n    else two();", "does not apply"),
    ],
)
def test_refusals(kind, language, code, reason):
    message = refusal(kind, function(code, language), language)
    assert any(each in message for each in reason.split("|"))


def test_a_function_that_must_not_return_gets_no_return():
    assert "does not apply" in refusal(GUARD_CLAUSE, function(f"if (n) {WORK}", "c", "_Noreturn void"), "c")


def test_deep_nesting_gets_the_fixes_that_lift_its_deepest_statement():
    parsed, span, workspace = marked(
        cleandoc("""
            void f(int n) {
              while (next()) {
                if (n) {
                  one();
                  two();
                }
              }
              if (n) {
                if (n > 2) {
                  «while» (next()) one();
                }
              }
            }
        """),
        "c",
    )
    found = actions_for(parsed, "deep-nesting", span, None, workspace)
    lines = [
        (each.kind, parsed.snapshot.line_of(each.span.start)) for each in found if not each.kind.takes_name
    ]
    assert lines == [(GUARD_CLAUSE, 7), (GUARD_CLAUSE, 8), (MERGE_NESTED_IFS, 7)]
