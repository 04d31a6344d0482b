"""What Extract Function does not understand gets the form that is safe whatever it is, or a refusal."""

import pytest

from refactorscore.fixes import Proposal
from refactorscore.refactor.catalog import plan
from refactorscore.refactor.extract_function.offer import EXTRACT_FUNCTION
from support.refactoring import flat, marked, refactored, refusal

CLEANUP = "#define SCOPED __attribute__((cleanup(shut)))\n#define _with_(f) __attribute__((cleanup(f)))\n"
LOG = '#define LOG(f, ...) printf("%s:%d " f, __func__, __LINE__, ##__VA_ARGS__)\n'

REFUSED = {
    "cleanup after the name": (
        "c",
        "void f(void) { «int fd __attribute__((cleanup(shut))) = start();» work(); }",
        "`fd` would be destroyed earlier",
    ),
    "cleanup in a macro": ("c", CLEANUP + "void f(void) {\n«SCOPED int fd = start();»\nwork(); }", "macro"),
    "cleanup in the type": (
        "c",
        "#define Handle __attribute__((cleanup(shut))) int\nvoid f(void) { «Handle fd = start();» work(); }",
        "`fd` would be destroyed earlier",
    ),
    "unknown macro as a type": ("c", "void f(void) { «owned(Text) t = make();» work(); }", "`t`"),
    "unknown macro before a type": ("c", "void f(void) {\nowned char *t = 0;\n«t = make();»\n}", "`t`"),
    "declaration read as a loop": (
        "c",
        CLEANUP + "int *t;\nvoid f(void) {\n_with_(shut) int *t = 0;\n«t = make();»\nwork(); }",
        "declared `t`",
    ),
    "guard": ("c", "void f(void) { «guard(mutex)(&big);» work(); }", "`guard`"),
    "parameter in a macro": (
        "c",
        "#define CONTEXT int *depth\nint *depth;\nvoid f(CONTEXT) { «++*depth;» work(); }",
        "declared `depth`",
    ),
    "parameter in an unknown macro": ("c", "int n;\nvoid f(ARGUMENTS) { «n++;» work(); }", "declared `n`"),
    "local in a macro": (
        "c",
        "#define START int n = 0\n#define STEP n++\nint n;\nvoid f(void) { START; «STEP; work();» work(); }",
        "declared `n`",
    ),
    "half a block": ("c", "void f(void) { pthread_cleanup_push(g, 0); «pthread_cleanup_pop(1);» }", "tied"),
    "compound literal": ("c", "int f(int k) { int *p = «k ? (int[]){k} : &k»; return *p; }", ""),
    "compound literal in a macro": (
        "c",
        "#define BOX(v) (&(int){v})\nint f(int k) { int *p; «p = BOX(k);» return *p; }",
        "compound literal",
    ),
    "unknown function attribute": ("c", "[[odd::mode]] void f(int k) { «work(k);» work(0); }", "odd::mode"),
    "line as a value": ("c", "int f(int n) { «n += __LINE__;» return n; }", "`__LINE__`"),
    "line in a macro": ("c", "#define ID __LINE__\nint f(int n) { «n += ID;» return n; }", "`ID`"),
    "interned string": (
        "java",
        'class A { void f(String s) { final String a = "a"; «g(s == a + "c");» g(a); } }',
        "constant",
    ),
    "narrowed constant": (
        "java",
        "class A { byte b; int f() { final int one = 1; «b = one + 1;» return one; } }",
        "constant",
    ),
    "annotated local": ("java", "class A { void f() { «@Closing B b = new B();» g(); } }", "`b`"),
    "Java 8 interface": ("java", "interface A { default void f() { «g(1);» g(2); } }", "Java 9"),
    "declared in each branch": (
        "c",
        "int f(void) {\n#if A\n«int v = 1;\nv++;»\n#else\nlong v = 2;\n#endif\nreturn v; }",
        "`#if`",
    ),
    "macro of its own": ("c", "int f(int n) {\n#define TWO 2\n«n += TWO;»\nreturn n; }", "`TWO`"),
}


@pytest.mark.parametrize(("language", "text", "reason"), REFUSED.values(), ids=REFUSED)
def test_refused(language, text, reason):
    assert reason in refusal(EXTRACT_FUNCTION, text, language)


OFFERED = {
    "a store reaches the cleanup": (
        "c",
        CLEANUP + "void f(void) {\nSCOPED int fd = -1;\n«fd = start();»\nwork(); }",
        "SCOPED int fd = -1; part(&fd);",
    ),
    "GLib pointer": (
        "c",
        "void use(void *); void f(void) { g_autoptr(GError) e = make(); «use(e);» work(); }",
        "part(GError *e)",
    ),
    "alignment stays": (
        "c",
        "void f(void) { _Alignas(32) int v[8]; «v[0] = 1; v[1] = v[0];» }",
        "_Alignas(32) int v[8]; part(v);",
    ),
    "possible array": ("c", "int f(void) { key_type k = {0}; «k[0] = 1;» return k[0]; }", "part(&k);"),
    "possible array parameter": ("c", "int f(key_type k) { «k[0] = 1;» return k[0]; }", "{ part(k);"),
    "target": (
        "c",
        '#define FAST __attribute__((target("avx2")))\nFAST void f(int k) { «work(k);» work(0); }',
        "FAST static void part(",
    ),
    "target on a prototype": (
        "c",
        'void f(int) __attribute__((target("avx2")));\nvoid f(int k) { «work(k);» work(0); }',
        '__attribute__((target("avx2"))) static void part(',
    ),
    "converting constructor": (
        "cpp",
        "struct W { W(int &); }; void keep(W); int f(int n) { keep(n); «n++;» return n; }",
        "part(int &n)",
    ),
    "element holds a reference": (
        "cpp",
        "int f(std::vector<Ref> &all, int n) { all.push_back(n); «n++;» return n; }",
        "part(int &n)",
    ),
    "reference from min": (
        "cpp",
        "int f(int a) { auto &m = std::min(a, a); «a++;» return m; }",
        "part(int &a)",
    ),
    "value from min": ("cpp", "int f(int a) { «int m = std::min(a, 3);» return m; }", "int part(int a)"),
    "SneakyThrows": (
        "java",
        "class A { @Override @SneakyThrows public void f(R r) { «r.read();» r.read(); } }",
        "} @SneakyThrows private void part(",
    ),
    "Java 9 interface": (
        "java",
        "interface A { default void f() { var n = 1; «g(1);» g(n); } }",
        "private void part()",
    ),
    "logging": ("c", LOG + 'int f(int n) { «LOG("%d", n); n++;» return n; }', "n = part(n);"),
    "optional arguments": (
        "cpp",
        '#define P(f, ...) std::printf(f __VA_OPT__(,) __VA_ARGS__)\nvoid f(int n) { «P("%d", n);» }',
        "part(int n)",
    ),
    "a name inside a type's name": (
        "cpp",
        "int f(int n) { std::vector<int> v; «for (int i = 0; i < n; i++) { v.push_back(i); }» return v[0]; }",
        "std::vector<int> v = part(n);",
    ),
    "namespace": ("cpp", "void f() { CHECK(util::ok()); «util::run();» g(); }", "part();"),
    "view": (
        "cpp",
        "int f(std::string_view s) { «int n = s.size() + s[0];» return n; }",
        "(std::string_view s)",
    ),
    "string only read": (
        "cpp",
        "int f(std::string s) { «int n = s.size();» return n; }",
        "(const std::string &s)",
    ),
    "no needless variable": ("cpp", "int f(int a) { «int b = a * 2;» return b; }", "{ return a * 2; }"),
    "struct only read": (
        "c",
        "struct p { int x; }; int f(struct p v) { «int n = v.x;» return n; }",
        "(const struct p *v)",
    ),
    "pointer not kept": (
        "c",
        'void get(int *to) { if (to) *to = 1; }\nvoid f(void) { int n = 0; get(&n); «printf("%d", n);» }',
        "part(int n)",
    ),
    "pointer kept": (
        "c",
        'int *p; void get(int *to) { p = to; }\nvoid f(void) { int n = 0; get(&n); «printf("%d", n);» }',
        "part(int *n)",
    ),
    "commented variable moves": (
        "c",
        "void f(void) {\n/* Counters. */\nint i;\n«for (i = 0; i < 3; i++) putchar(i);»\n}",
        "/* Counters. */ part();",
    ),
    "caught inside": (
        "java",
        "class A { void f(R r) throws E { «try { r.read(); } catch (Exception e) { }» r.read(); } }",
        "part(R r) {",
    ),
    "loop macro": (
        "c",
        "#define EACH(i) for (int i = 0; i < 3; i++)\nvoid f(void) {\n«EACH(k) {\ng(k);\n}»\ng(0); }",
        "part();",
    ),
    "hidden return at the end": (
        "c",
        "#define NEED(c) if (!(c)) return -1\nint f(int n) { n++; «NEED(n); return n;» }",
        "return part(n);",
    ),
    "inside a branch": (
        "c",
        "int f(int n) {\n#ifdef A\nn++;\n#else\n«n *= 2;»\n#endif\nreturn n; }",
        "#ifndef A static int part(int n) { n *= 2; return n; } #endif",
    ),
    "inside nested branches": (
        "c",
        "int f(int n) {\n#if A || B\n#if C > 1\n#elif D\n«n *= 2;»\n#endif\n#endif\nreturn n; }",
        "#if (A || B) && !(C > 1) && D static",
    ),
    "used in one build only": (
        "c",
        "int f(int n) {\n«putchar(0);\n#if A\nputchar(n);\n#endif\nputchar(1);»\nreturn n; }",
        "(void)n;",
    ),
}


@pytest.mark.parametrize(("language", "text", "expected"), OFFERED.values(), ids=OFFERED)
def test_offered(language, text, expected):
    assert expected in flat(refactored(EXTRACT_FUNCTION, text, language, "part"))


@pytest.mark.parametrize(
    ("statement", "note"),
    [
        ('LOG("a");', " (messages will name the new function)"),
        ("puts(__func__);", " (messages will name the new function)"),
        ("puts(__FILE__);", ""),
    ],
)
def test_the_title_says_when_messages_change(statement, note):
    parsed, selection, workspace = marked(f"{LOG}void f(void) {{ «{statement}» puts(0); }}", "c")
    action = plan(parsed, EXTRACT_FUNCTION, selection, workspace)
    assert Proposal.of(action, "part").title == "Extract line 2 into part" + note


def test_a_macro_in_a_header_outside_the_workspace_is_read(tmp_path, monkeypatch):
    (tmp_path / "vendor.h").write_text("#define need(c) do { if (!(c)) return errno; } while (0)\n")
    monkeypatch.setenv("CPATH", str(tmp_path))
    text = "#include <vendor.h>\nint f(int n) { «need(n);» n++; return n; }"
    parsed, selection, workspace = marked(text, "c")
    symbols = workspace.index.file(workspace.path)
    workspace.path = str(tmp_path / "app" / "main.c")  # Include folders are cached by path.
    workspace.index.update(workspace.path, symbols)
    assert "`need` hides a jump" in plan(parsed, EXTRACT_FUNCTION, selection, workspace).reason
