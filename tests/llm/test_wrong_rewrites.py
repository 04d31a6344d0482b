"""Wrong rewrites that compile. Each is run beside the original, and so is whatever `--write` made of it."""

import re
import subprocess

import pytest

from support.llm import rewritten

ORIGINAL = """\
static int subject(int a, int b) {
    int low = 0;
    int high = 1;
    if (a < b) {
        low = note(a);
        high += b;
    }
    for (int i = 0; i < 3; i++) {
        low += i * a;
        high = high * 2 - low;
        note(high);
    }
    if (a != 0 && 100 / a > b)
        high -= 7;
    return low * 1000 + high;
}
"""
PRELUDE = (
    "static int trace, shared = 9; // refactorscore: ignore-file\n"
    "static int note(int v) { trace = trace * 3 + v; return v; }\n"
)
LOOP = ORIGINAL[ORIGINAL.index("for (") : ORIGINAL.index("\n    if (a != 0")]
FAULTS = [
    ("a < b", "a > b"),
    ("a < b", "a <= b"),
    ("a < b", "b < a"),
    ("a < b", "!(a < b)"),
    ("i < 3", "i <= 3"),
    ("a > b)\n", "a < b)\n"),
    ("a != 0 && 100 / a > b", "a == 0 || 100 / a > b"),
    ("high += b;", ""),
    ("low += i * a;", ""),
    ("note(high);", ""),
    ("low = note(a);", "low = a;"),
    ("high -= 7;", "high += 7;"),
    ("low += i * a;\n        high = high * 2 - low;", "high = high * 2 - low;\n        low += i * a;"),
    ("high = high * 2 - low;\n        note(high);", "note(high);\n        high = high * 2 - low;"),
    ("high * 2 - low", "high * (2 - low)"),
    ("low * 1000 + high", "high * 1000 + low"),
    ("high += b;", "high += shared;"),
    ("low = note(a);", "int low = note(a);"),
    ("note(high);", "note(high); break;"),
]


def with_helper(code):
    loop = code[code.index("for (") : code.rindex("\n    if (a ")]
    body = re.sub(r"\b(low|high)\b", r"(*\1)", loop)
    helper = f"static void mix(int a, int *low, int *high) {{\n    {body}\n}}\n"
    return helper + code.replace(loop, "mix(a, &low, &high);")


DISGUISES = {
    "plain": lambda code: code,
    "extraction": with_helper,
    "rename": lambda code: code.replace("high", "upper"),
}
WRONG_C = {
    f"{name}: {new or 'no ' + old}": disguise(ORIGINAL.replace(old, new))
    for name, disguise in DISGUISES.items()
    for old, new in FAULTS
}
WRONG_C["by value"] = f"static void mix(int a, int low, int high) {{ {LOOP} }}\n" + ORIGINAL.replace(
    LOOP, "mix(a, low, high);"
)


def behaviours(folder, versions):
    """One program runs them all."""
    functions = "".join(
        re.sub(r"\b(subject|mix)\b", rf"\g<1>{number}", code) for number, code in enumerate(versions)
    )
    runs = "".join(f"run(subject{number});" for number in range(len(versions)))
    (folder / "all.c").write_text(
        f"#include <stdio.h>\n{PRELUDE}{functions}"
        "static void run(int (*f)(int, int)) {"
        " for (int a = -2; a < 4; a++) for (int b = -2; b < 60; b += 2) {"
        ' trace = 0; int r = f(a, b); printf("%d %d,", r, trace); } puts(""); }\n'
        f"int main(void) {{ {runs} }}\n"
    )
    subprocess.run(["cc", "-w", "all.c", "-o", "all"], cwd=folder, check=True)
    return subprocess.run([folder / "all"], capture_output=True, check=True).stdout.splitlines()


def test_no_wrong_rewrite_is_applied_as_verified(ask, tmp_path):
    assert len(WRONG_C) >= 50
    right, *wrong = behaviours(tmp_path, [ORIGINAL, *WRONG_C.values()])
    assert [name for name, seen in zip(WRONG_C, wrong, strict=True) if seen == right] == []
    results, statuses = [], []
    for code in WRONG_C.values():
        statuses.append(ask.use("subject.c", PRELUDE + ORIGINAL, 4)(rewritten(code)))
        assert ask.is_untouched == (statuses[-1] != 0)
        results.append(ask.text.removeprefix(PRELUDE))
    assert set(behaviours(tmp_path, results)) == {right}
    # Some are replaced by the engine's own edit, some held back as unverified, and some rejected.
    assert set(statuses) == {0, 1, 2}


def java(member, others=""):
    return "T.java", f"import java.util.*;\nclass T {others}{{\n    {member}\n}}\n"


@pytest.mark.parametrize(
    ("name", "source", "naive"),
    [
        (
            *java("int any(int[] a) { return a != null && a.length > 0 ? 1 : 0; }"),
            "int any(int[] a) { int size = a.length; return a != null && size > 0 ? 1 : 0; }",
        ),
        (
            *java("int drain(Deque<Integer> q) { int s = 0; while (q.size() > 0) s += q.pop(); return s; }"),
            "int drain(Deque<Integer> q) { int s = 0; int n = q.size(); "
            "while (n > 0) s += q.pop(); return s; }",
        ),
        (
            *java('String size(int w, int h) { return w + h + "px"; }'),
            'String size(int w, int h) { String rest = h + "px"; return w + rest; }',
        ),
        (
            "T.java",
            'class Base { String tag(long v) { return "base"; } }\nclass T extends Base {\n'
            '    String b(int n) { return "n" + n; }\n    String a() { return tag(1); }\n}\n',
            'String b(int n) { return tag(n); } String tag(int n) { return "n" + n; }',
        ),
        (
            *java("int add(int n) { int extra = n + n; return total + extra; }\n    int total = 10;"),
            "int add(int n) { int total = n + n; return total + total; }",
        ),
        (
            "t.c",
            "int cap = 100;\n#define OVER(v) ((v) > cap)\nint f(int v) { int cap = 5; return OVER(v); }\n",
            "int f(int v) { int limit = 5; return OVER(v); }",
        ),
        (
            "t.c",
            "#define WHEN(c, e) ((c) ? (e) : 0)\nint hits; int bump(void) { return ++hits; }\n"
            "int g(void) { return WHEN(0, bump()); }\n",
            "int g(void) { int bumped = bump(); return WHEN(0, bumped); }",
        ),
        (
            *java("final int id; T(int n) { id = n + 1; }"),
            "T(int n) { set(n); } void set(int n) { id = n + 1; }",
        ),
    ],
)
def test_refactorings_that_broke_other_tools_are_rejected_outright(ask, name, source, naive):
    assert ask.use(name, source, 3)(rewritten(naive), flags="--write --allow-unverified") == 2
    assert "was rejected" in ask.err
    assert ask.is_untouched


def test_a_return_that_the_model_moved_into_its_helper_stays_in_the_caller(ask):
    ask.use(
        *java('void note(int n, List<String> out) { if (n < 0) { out.add("neg"); return; } out.add("ok"); }'),
        3,
    )
    naive = (
        'void note(int n, List<String> out) { if (n < 0) { negative(out); } out.add("ok"); }\n'
        'void negative(List<String> out) { out.add("neg"); return; }'
    )
    assert ask(rewritten(naive)) == 0
    assert "negative(out); return; }" in ask.text
