"""Code that means more than it shows: each refactoring takes a form that is safe, or refuses."""

import pytest

from refactorscore.refactor.action import RefusedError
from refactorscore.refactor.catalog import REFACTORINGS
from support.refactoring import flat, marked, refactored, refusal

PASTE = "#define JOIN(a, b) a##b\n"
HOLD = "template <class T> struct Hold { Hold(T &); ~Hold(); };\n"
TIDY_FILE = "".join(
    f"int g{n}(int k) {{ int a = k; int b = a; int c = b; int d = c; return d; }}\n" for n in range(5)
)

REFUSED = {
    "guard under a pasted name": (
        "extract-function",
        "c",
        PASTE + "#define HELD(m) __attribute__((cleanup(drop))) int *JOIN(held, 1) = take(m)\n"
        "void f(int *m) { «HELD(m);» work(); }",
        "declares a variable",
    ),
    "guard with a trailing attribute": (
        "extract-function",
        "c",
        "#define LATER(p) void *z __attribute__((cleanup(drop))) = p\nvoid f(int *m) { «LATER(m);» g(); }",
        "declares a variable",
    ),
    "guard of a template type": (
        "extract-function",
        "cpp",
        HOLD + "#define HELD(m) Hold<int> hold(m)\nvoid f(int &m) { «HELD(m);» work(); }",
        "declares a variable",
    ),
    "guard leaves its branch": (
        "remove-else-after-return",
        "cpp",
        HOLD + "#define HELD(m) Hold<int> hold(m)\n"
        "void f(int m) {\n«if (m) {\nreturn;\n} else {\nHELD(m);\n}»\nwork();\n}",
        "may declare something",
    ),
    "annotated variable leaves its branch": (
        "remove-else-after-return",
        "java",
        "class A { void f(int k) {\n«if (k > 0) {\nreturn;\n} else {\n@Cleanup B b = new B();\n}»\ng();\n} }",
        "would live longer",
    ),
    "second variable of a macro": (
        "extract-function",
        "c",
        "#define BEGIN int first = 0, second = 0\nvoid f(void) { BEGIN; «second++;» work(); }",
        "declared `second`",
    ),
    "address of a variable with an unknown type": (
        "extract-variable",
        "c",
        "void fill(void *);\nvoid f(void) { owned(Text) t = 0; fill(«&t»); }",
        "may change the type of `t`",
    ),
    "product that the grammar reads as a pointer": (
        "extract-function",
        "c",
        "void f(int a, int y) { g(); «show(tick(y * a)); a++;» show(a); }",
        "a call could be a declaration",
    ),
    "factor that the grammar reads as a pointer": (
        "rename-variable",
        "c",
        "void f(int a) { int «y» = 3; show(y); show(tick(a * y)); }",
        "a call could be a declaration",
    ),
    "variable that is only set": (
        "extract-function",
        "c",
        "void f(int a) { int x = a; show(x); «do { x = g(); } while (h());» }",
        "never reads",
    ),
    "declaration above an #if": (
        "extract-variable",
        "c",
        TIDY_FILE + "int f(int a) {\nint y = 2;\ng0(y);\n#ifdef RARE\na = «a * y»;\n#endif\nreturn a;\n}",
        "outside the `#if`",
    ),
    "run-time branch of a constexpr function": (
        "extract-function",
        "cpp",
        "void log(int);\nconstexpr int f(int a) { if (a > 0) return a; «log(a); a++;» return a; }",
        "`log` may not be",
    ),
    "parameter that is only set": (
        "extract-function",
        "c",
        "#define BEGIN() do {\n#define END() } while (0)\n"
        "int f(int a) { int x = a + 1; BEGIN(); show(x); END(); «if (a) { x = g(); } show(a);» return a; }",
        "never reads",
    ),
    "operand of a comma": ("extract-variable", "cpp", "void f(int a, int b) { a++, «b++»; }", "not used"),
    "number with a pasted suffix": (
        "extract-constant",
        "c",
        "long f(void) { return INT64_C(«40»); }",
        "INT64_C",
    ),
    "consteval": ("extract-function", "cpp", "consteval int f(int n) { «n *= n;» return n; }", "consteval"),
    "end of a function that never returns": (
        "extract-function",
        "c",
        "_Noreturn void fail(int code) { report(code); «flush(); leave(code);» }",
        "never completes",
    ),
    "constant that braces narrow": (
        "extract-function",
        "cpp",
        "int f() { const int base = 9; g(base); «char c{base + 1};» return c; }",
        "`base` has to stay",
    ),
    "constant behind a constant": (
        "extract-function",
        "cpp",
        "int f() { const int side = 3; «const int area = side * side;» int a[area]; return g(a, side); }",
        "`area` has to stay",
    ),
    "pointer to a member": (
        "rename-variable",
        "cpp",
        "int f(Box b) { auto «get» = &Box::size; return (b.*get)(); }",
        "pointer to a member",
    ),
    "default argument lives longer": (
        "merge-nested-ifs",
        "cpp",
        "struct Lock { ~Lock(); };\nbool ready(Lock = {});\n"
        "void f(int k) {\n«if (ready()) {\nif (k) {\ng();\n}\n}»\n}",
        "temporary",
    ),
    "endless loop on a constant": (
        "extract-function",
        "java",
        "class A { int f(int k) { «while (FOREVER) { if (k++ > 3) return k; }» } }",
        "may be a constant",
    ),
    "listed sneaky exception": (
        "extract-function",
        "java",
        "class A { @SneakyThrows(IOException.class) void f(R r) { «g();» r.read(); } }",
        "Lombok",
    ),
    "name that an unknown macro builds": (
        "rename-method",
        "c",
        "DEFINE_CLASS(Shape, shape)\nstatic void «shape_init»(Shape *self) { }",
        "builds the name",
    ),
}


@pytest.mark.parametrize(("kind", "language", "text", "reason"), REFUSED.values(), ids=REFUSED)
def test_refused(kind, language, text, reason):
    assert reason in refusal(REFACTORINGS[kind], text, language)


OFFERED = {
    "constant branch of a constexpr function": (
        "extract-function",
        "cpp",
        "constexpr int g(int a) { return a; }\n"
        "constexpr int f(int a) { if (a) { «a = g(a); a++;» } return a; }",
        "constexpr int part(int a)",
    ),
    "element of a constexpr table": (
        "extract-variable",
        "cpp",
        "constexpr static char table[] = {1, 2};\nunsigned f(char c) { return «table[c - 1]»; }",
        "char part = table[c - 1];",
    ),
    "result for a product that the grammar reads as a pointer": (
        "extract-function",
        "c",
        "void f(int a) { int y = 1; g(); «y = tick(2); show(y);» show(tick(a * y)); }",
        "y = part();",
    ),
    "the copy of a GLib pointer frees nothing": (
        "extract-variable",
        "c",
        "void fill(GError **);\nvoid f(void) { g_autoptr(GError) e = NULL; fill(«&e»); }",
        "GError **part = &e;",
    ),
    "an operator keeps a reference": (
        "extract-function",
        "cpp",
        "struct Query { Query &operator<<(const int &); };\n"
        "int f(int id) { Query q; q << id; «id++;» return g(q); }",
        "part(int &id)",
    ),
    "an alias of a reference": (
        "extract-variable",
        "cpp",
        "using Ref = int &;\nvoid keep(int *);\nvoid f(Ref n) { keep(«&n»); }",
        "int *const part = &n;",
    ),
    "a reference through a comma": (
        "extract-function",
        "cpp",
        "int f(int n) { int &same = (g(), n); «n++;» return same; }",
        "part(int &n)",
    ),
    "a pointer to an array is not made const": (
        "extract-function",
        "c",
        "typedef char key[4];\nint f(int n) { key k = {0}; return «k[1] + n» + sizeof k; }",
        "part(int n, key *k)",
    ),
    "a macro drops its argument": (
        "extract-function",
        "c",
        "#define TRACE(...) ((void)0)\nint f(int n) { «TRACE(n); g();» return n; }",
        "(void)n;",
    ),
    "a macro stands for braces": (
        "extract-function",
        "c",
        "struct p { int x; };\n#define ORIGIN {0}\nint f(void) { «struct p at = ORIGIN;» return at.x; }",
        "struct p at = ORIGIN; return at;",
    ),
    "a C99 file that declares first": (
        "extract-variable",
        "c",
        TIDY_FILE + "int f(int k) { for (int i = 0; i < 3; i++) k++; return «k * 2» + 1; }",
        "{ int part; for",
    ),
}


@pytest.mark.parametrize(("kind", "language", "text", "expected"), OFFERED.values(), ids=OFFERED)
def test_offered(kind, language, text, expected):
    assert expected in flat(refactored(REFACTORINGS[kind], text, language, "part"))


def test_a_name_that_a_library_macro_builds_is_kept(tmp_path, monkeypatch):
    (tmp_path / "objects.h").write_text("#define CLASS(prefix) void *prefix##_class = prefix##_init;\n")
    monkeypatch.setenv("CPATH", str(tmp_path))
    text = "#include <objects.h>\nstatic void %s(void) { }\nstatic void %s(void) { }\nCLASS(shape)\n"
    rename = REFACTORINGS["rename-method"]
    with pytest.raises(RefusedError, match="may build the name `shape_init`"):
        _planned(rename, text % ("«shape_init»", "shape_draw"), tmp_path).edits("start")
    assert _planned(rename, text % ("shape_init", "«shape_draw»"), tmp_path).edits("paint")


def _planned(kind, text, folder):
    parsed, selection, workspace = marked(text, "c")
    symbols = workspace.index.file(workspace.path)
    workspace.index.remove(workspace.path)
    workspace.path = str(folder / "app" / "main.c")  # Include folders are cached by path.
    workspace.index.update(workspace.path, symbols)
    return kind.offer(parsed, selection, workspace)


def test_a_variable_cannot_take_the_name_of_a_template_parameter():
    text = "template <class part> struct A { int f() { int «n» = 1; return n; } };"
    with pytest.raises(RefusedError, match="parameter of the template"):
        refactored(REFACTORINGS["rename-variable"], text, "cpp", "part")
