import pytest

from refactorscore.refactor.catalog import actions_at, actions_for, plan
from refactorscore.refactor.share_duplicates.offer import SHARE_DUPLICATES
from support.refactoring import changed_files, flat, marked, refactored, refusal
from support.smells import findings

PRELUDE = "void show(int); void say(const char *); void note(const char *, ...); void edit(char *);\n"
SUM = "for (int i = 0; i < n; i++) { show(i * n); %s }"


def pair(first, second, head="void %s(int n)", between=""):
    """Two functions, with the selection in the first."""
    return f"{head % 'f'} {{\n{first}\n}}\n{between}{head % 'g'} {{\n{second}\n}}\n"


def loops(first, second, **layout):
    return PRELUDE + pair(f"«{SUM % first}»", SUM % second, **layout)


def java(first, second, heads=("void f(int n)", "void g(int n)")):
    return f"class A {{ byte b; {heads[0]} {{ «{SUM % first}» }} {heads[1]} {{ {SUM % second} }} }}"


SHARED = {
    "a text": ("c", loops('say("a b");', 'say("c d");'), ["const char *message", 'part(n, "c d");']),
    "one value in two places": (
        "c",
        loops("show(3); show(3);", "show(4); show(4);"),
        ["part(int n, int value)", "part(n, 4);"],
    ),
    "a C project's own true and false": (
        "c",
        "#define true 1\n#define false 0\n" + loops("show(true);", "show(false);"),
        ["part(int n, int "],
    ),
    "an enumerator": (
        "c",
        "enum { LEFT, RIGHT };" + loops("show(LEFT);", "show(RIGHT);"),
        ["part(n, LEFT);", "part(n, RIGHT);"],
    ),
    "an unsigned limit": (
        "c",
        loops("if (n > 3) break;", "if (n > 4) break;", head="void %s(size_t n)"),
        ["part(size_t n, size_t limit)"],
    ),
    "parameters in another order": (
        "c",
        "void f(int *a, int b) { «while (b--) a[b] = a[b + 1] * b;» }\n"
        "void g(int n, int *v) { while (n--) v[n] = v[n + 1] * n; }",
        ["part(a, b);", "part(v, n);"],
    ),
    "a result that one caller needs": (
        "c",
        PRELUDE + pair("«while (n > 9) { show(n); n /= 2; }»", "while (n > 9) { show(n); n /= 2; } show(n);"),
        ["f(int n) { part(n); }", "{ n = part(n); show(n); }"],
    ),
    "a counter that no one needs any more": (
        "c",
        PRELUDE
        + "void f(int n) {\nint i;\n«for (i = 0; i < n; i++) show(i);»\nfor (i = 0; i < n; i++) show(i);\n}",
        ["void f(int n) { part(n); part(n); }"],
    ),
    "each caller returns its own code": (
        "c",
        loops("if (i > n / 2) return -1;", "if (i > n / 2) return -2;", head="int %s(int n)").replace(
            "\n}", "\nreturn 0; }"
        ),
        ["part(int n) {", "return -1;", "return -2;"],
    ),
    "a pointer to const": (
        "c",
        "int f(char *s) { «int n = 0; while (s[n] > 32) n++;» return n; }\n"
        "int g(const char *s) { int n = 0; while (s[n] > 32) n++; return n; }",
        ["part(const char *s)"],
    ),
    "comments": (
        "c",
        loops("/* Both. */", "/* Both. */ /* Only here. */"),
        ["show(i * n); /* Both. */ }", "g(int n) { /* Only here. */ part(n); }"],
    ),
    "a static caller": (
        "java",
        java("", "", ("void f(int n)", "static void g(int n)")),
        ["static void part"],
    ),
    "the narrowest throws clause": (
        "java",
        java("", "", ("void f(int n) throws Exception", "void g(int n) throws IOException")),
        ["part(int n) throws IOException"],
    ),
    "a Java text": ("java", java('log("a" + i);', 'log("b" + i);'), ['part(n, "b");', "log(name + i);"]),
}


@pytest.mark.parametrize(("language", "text", "expected"), SHARED.values(), ids=SHARED)
def test_shared(language, text, expected):
    after = flat(refactored(SHARE_DUPLICATES, text, language, "part"))
    assert [each for each in expected if each not in after] == [], after


REFUSED = {
    "a format": ("c", loops('note("a");', 'note("b");'), "no parameter can stand"),
    "a text that may be changed": ("c", loops('edit("a");', 'edit("b");'), "no parameter can stand"),
    "a case": ("c", loops("switch (i) { case 1: n--; }", "switch (i) { case 2: n--; }"), "`1` and `2`"),
    "a size": ("c", loops("int v[2] = {0};", "int v[3] = {0};"), "`2` and `3`"),
    "a macro's argument": (
        "c",
        "#define SIZED(k) show(sizeof(int[k]))\n" + loops("SIZED(1);", "SIZED(2);"),
        "`1`",
    ),
    "a static": ("c", loops("static int k; show(k++);", "static int k; show(k++);"), "static `k`"),
    "types": ("c", loops("", "").replace("g(int", "g(long"), "different types"),
    "a macro in between": (
        "c",
        "#define K 1\n" + loops("show(K);", "show(K);", between="#undef K\n#define K 2\n"),
        "`#undef`",
    ),
    "an optional first copy": ("c", "#if A\n" + loops("", "", between="#endif\n"), "`#if`"),
    "an overload in between": (
        "cpp",
        "void put(long);\n" + loops("put(i);", "put(i);", between="void put(int);\n"),
        "overload of `put`",
    ),
    "namespaces": ("cpp", loops("", "", between="namespace other {\n") + "}", "namespaces"),
    "a reference": (
        "cpp",
        "void bind(int &); void bind(const int &);" + loops("bind(1);", "bind(2);"),
        "`1`",
    ),
    "a narrowed constant": ("java", java("b = 1;", "b = 2;"), "no parameter can stand"),
    "a folded string": ("java", java('log(s == "a" + 1);', 'log(s == "a" + 2);'), "no parameter can stand"),
    "classes": ("java", java("", "").replace("void g", "} class B { void g"), "different classes"),
}


@pytest.mark.parametrize(("language", "text", "reason"), REFUSED.values(), ids=REFUSED)
def test_refused(language, text, reason):
    assert reason in refusal(SHARE_DUPLICATES, text, language)


@pytest.mark.parametrize(
    "text",
    [
        loops("show(i);", "show(n);"),
        "int k;" + loops("show(n);", "show(k);"),
        "#define NAMED(v) say(#v)\nvoid f(int a) { «while (a > 0) { NAMED(a); a -= 2; }» }\n"
        "void g(int b) { while (b > 0) { NAMED(b); b -= 2; } }",
    ],
    ids=["other variable", "global", "printed name"],
)
def test_lookalikes_are_no_copies(text):
    assert SHARE_DUPLICATES not in [each.kind for each in actions_at(*marked(text, "c"))]


def test_a_copy_that_cannot_join_stays_and_the_title_says_so():
    parsed, selection, workspace = marked(loops("", "") + f"void h(long n) {{ {SUM % ''} }}", "c")
    title = plan(parsed, SHARE_DUPLICATES, selection, workspace).full_title("part")
    assert title == "Share the 2 copies of lines 3–3 as part (the copy at line 8 stays)"


def test_a_method_is_declared_once_in_its_header():
    header = "class Box {\npublic:\n    void f(int n);\n    void g(int n);\nprivate:\n    int w;\n};\n"
    text = '#include "box.h"\n' + loops("w++;", "w++;", head="void Box::%s(int n)")
    files = changed_files(SHARE_DUPLICATES, text, "cpp", "part", {"box.h": header})
    assert (files["box.h"].count("void part(int n);"), files["main.cpp"].count("    w++") <= 1) == (1, True)
    assert files["main.cpp"].count("part(n);") == 2


def test_the_fix_clears_a_finding_that_ends_within_a_statement():
    body = """
        int total = 0, best = 0;
        for (int i = 0; i < n; i++) {
            if (v[i] > best && v[i] % 2 == 0) best = v[i];
            if (v[i] < 0) total -= v[i] * 2; else total += v[i];
        }
        say("%s");
        show(total + best * n);
        if (n > 1) { show(n); %s(0); }
    """.replace("% 2", "%% 2")
    text = PRELUDE + pair(body % ("a", "show"), body % ("b", "say"), head="void %s(const int *v, int n)")
    parsed, _, workspace = marked(text, "c")
    [finding] = findings("duplicated-code", text, parsed.language)
    [action] = actions_for(parsed, finding.rule, finding.span, None, workspace)
    after = action.edits("part")[0].after.data.decode()
    assert 'part(v, n, "b");' in after
    assert findings("duplicated-code", after, parsed.language) == []
