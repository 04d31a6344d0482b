import pytest

from refactorscore.refactor.catalog import actions_for
from refactorscore.refactor.extract_constant.offer import EXTRACT_CONSTANT
from support.refactoring import marked, refactored, refusal

CONSTANT = EXTRACT_CONSTANT


def test_a3_new_lines_end_in_crlf_and_no_edit_splits_one():
    parsed, span, workspace = marked("int f(int n) {\r\n  return n * «37»;\r\n}\r\n", "c")
    [action] = actions_for(parsed, "magic-number", span, None, workspace)
    [file] = action.edits("RATE")
    assert file.after.data == b"#define RATE 37\r\n\r\nint f(int n) {\r\n  return n * RATE;\r\n}\r\n"
    assert all(parsed.snapshot.data[at - 1 : at + 1] != b"\r\n" for edit in file.edits for at in edit.span)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("c", '#include "a.h"\n#define A 1 // One.[\n#define N 37]\n\nint f(int n) { return n * «37»; }'),
        ("c", '#include "a.h"[\n\n#define N (-37)]\n#if X\n#define A 1\n#endif\nint f() { return «-37»; }'),
        ("c", "[#define N 7\n\n]/* Doc. */\nint f(int size) { return (size)-«7»; }"),
        ("cpp", "namespace a {\n[const double N = 2.5;\n\n]// Doc.\nstruct B { int f() { g(«2.5»); } };\n}"),
        ("cpp", "constexpr int A = 1;[\nconstexpr unsigned long N = 9UL;]\nint f() { g(«9UL»); }"),
        (
            "java",
            "class A {\n  [private static final long N = -5L;\n\n  ]/** Doc. */\n  A() { g(«-5L»); }\n}",
        ),
        (
            "java",
            "enum E { X; static final int A = 1;[ private static final int N = 7;] E() { g(«7»); } }",
        ),
        ("java", "class A { [private static final int N = 7; ]R r = new R() { int f() { return «7»; } }; }"),
    ],
)
def test_the_declaration_joins_its_like(language, text):
    """Brackets mark what is inserted."""
    head, inserted, tail = text.replace("]", "[").split("[")
    expected = head + inserted + tail[: tail.index("«")] + "N" + tail[tail.index("»") + 1 :]
    assert refactored(CONSTANT, head + tail, language, "N") == expected


@pytest.mark.parametrize(
    ("language", "text", "name"),
    [
        ("c", "int f(int retries) { return retries > «5»; }", "RETRIES_LIMIT"),
        ("c", "int price(int n) { return n * «37»; }", "PRICE_FACTOR"),
        ("c", "void wait_for(int millis) { } void f() { wait_for(«50»); }", "WAIT_FOR_MILLIS"),
        ("cpp", "const int kSmall = 1; void f(int flags) { g(flags & «0x70»); }", "kFlagsMask"),
        ("java", "class A { void f() { timeout = «30»; } }", "DEFAULT_TIMEOUT"),
    ],
)
def test_default_names(language, text, name):
    parsed, span, workspace = marked(text, language)
    assert [each.default_name for each in actions_for(parsed, "magic-number", span, None, workspace)] == [
        name
    ]


@pytest.mark.parametrize(
    ("language", "text", "others", "reason"),
    [
        ("c", "#define S(x) #x\nvoid f() { puts(S(«7»)); }", {}, "how `7` is spelled"),
        ("c", "void f(int N) { g(«7»); }", {}, "already in use here"),
        ("c", "void f() { g(«7»); }", {"a.h": "enum { N };"}, "already in use in a.h"),
        ("c", "#if A\nint f(int a)\n#else\nint f(long a)\n#endif\n{ g(«7»); }", {}, "`#if` splits"),
        ("cpp", "void f() { g(«7»_km); }", {}, "longer literal"),
        ("cpp", "void f() { g(«0»); }", {}, "null pointer"),
        ("cpp", "void f() { g(«3000000000»); }", {}, "depends on the platform"),
        ("java", "interface I { default int f() { return «7»; } }", {}, "would be public"),
        ("java", "enum E { X { int f() { return «7»; } } }", {}, "no place for a field"),
        (
            "java",
            "class A extends B { int f() { return «7»; } }",
            {"B.java": "class B { int N; }"},
            "`B` already",
        ),
    ],
)
def test_refusals(language, text, others, reason):
    assert reason in refusal(CONSTANT, text, language, "N", others)
