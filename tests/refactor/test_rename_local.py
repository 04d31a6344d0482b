import pytest

from refactorscore.refactor.catalog import actions_at, actions_for
from refactorscore.refactor.rename_local.offer import RENAME_PARAMETER, RENAME_VARIABLE
from support.refactoring import changed_files, marked, refactored, refusal

VARIABLE, PARAMETER = RENAME_VARIABLE, RENAME_PARAMETER


def test_only_the_variables_own_uses_change():
    text = "int f(struct s *p) { int «n» = p->n; { int n = 2; g(n); } return n + p->size; /* n */ }"
    assert (
        refactored(VARIABLE, text, "c", "size")
        == "int f(struct s *p) { int size = p->n; { int n = 2; g(n); } return size + p->size; /* n */ }"
    )


def test_a_cursor_behind_a_use_is_enough():
    text = "int f() { int a = 1; auto g = [a] { return a«»; }; Lock lock(a); return a; }"
    assert (
        refactored(VARIABLE, text, "cpp", "b")
        == "int f() { int b = 1; auto g = [b] { return b; }; Lock lock(b); return b; }"
    )


def test_a_parameter_changes_in_the_header_and_its_documentation():
    header = "/** \\param w the w\n */\nint area(int w, int h);\nint side(int w);\n"
    files = changed_files(
        PARAMETER, "int area(int «w», int h) { return w * h; }", "c", "width", {"a.h": header}
    )
    assert files == {
        "main.c": "int area(int width, int h) { return width * h; }",
        "a.h": "/** \\param width the w\n */\nint area(int width, int h);\nint side(int w);\n",
    }


def test_a_methods_parameter_changes_in_the_matching_overload_only():
    header = "struct A { void set(int v); void set(char v); }; struct B { void set(int v); };"
    files = changed_files(PARAMETER, "void A::set(char «v») { use(v); }", "cpp", "mark", {"a.h": header})
    assert files["a.h"] == header.replace("char v", "char mark")


def test_javadoc_follows_and_a_qualified_field_may_share_the_name():
    text = "class A { int size;\n/** @param n {@code n} or no */\nvoid set(int «n») { this.size = n; } }"
    assert refactored(PARAMETER, text, "java", "size") == (
        "class A { int size;\n/** @param size {@code size} or no */\n"
        "void set(int size) { this.size = size; } }"
    )


def test_an_assertion_and_a_plain_anonymous_class_do_not_stand_in_the_way():
    text = "#define my_assert(e) ((e) ? 0 : die(#e))\nvoid f(int «n») { my_assert(n); }"
    assert refactored(PARAMETER, text, "c", "k").endswith("(int k) { my_assert(k); }")
    text = "class A { void f(int «n») { new Runnable() { public void run() { g(n); } }; } }"
    assert "g(k)" in refactored(PARAMETER, text, "java", "k")


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("void f() { int «x» = user.getAge(); }", "Rename x to age"),
        ("int age; void f() { int «x» = user.getAge(); }", "Rename x to userAge"),
        ("void f(HttpRequest «r») { }", "Rename r to httpRequest"),
        ("void f(int «numberOfAllTheOpenClientSockets») { }", "to numberOpenClientSockets"),
    ],
)
def test_default_names(text, title):
    parsed, span, workspace = marked(f"class A {{ {text} }}", "java")
    [action] = actions_for(parsed, "long-identifier", span, None, workspace)
    assert action.title.endswith(title)


def test_fields_and_globals_are_not_offered():
    assert actions_at(*marked("int total; int f(void) { return «total»; }", "c")) == []


@pytest.mark.parametrize(
    ("language", "text", "name", "reason"),
    [
        pytest.param(
            "java",
            "class Cart { int total = 10; int add(int n) { int «extra» = n + n; return total + extra; } }",
            "total",
            "already means something else",
            id="C8",
        ),
        pytest.param(
            "c",
            "int cap = 100;\n#define OVER(v) ((v) > cap)\nint f(int v) { int «cap» = 5; return OVER(v); }",
            "limit",
            "`OVER` uses the name `cap`",
            id="C9",
        ),
        ("c", "int cap;\n#define TOP cap\nint f() { int «n» = 5; return TOP + n; }", "cap", "`TOP` uses"),
        ("c", "int f(int a) { { int «b» = 1; return b; } }", "a", "already declared"),
        ("c", "int f() { int «b» = 1; { int a = 2; return b; } }", "a", "already means"),
        ("c", "int f() { int «b» = 1; return b; }", "b", "its name already"),
        ("cpp", "int f() { int «b» = 1; return b; }", "class", "keyword"),
        ("c", "int f() { extern int «b»; return b; }", "a", "declared outside"),
        ("c", "#define SHOW(x) puts(#x)\nvoid f() { int «b»; SHOW(b); }", "a", "how `b` is spelled"),
        ("c", "#define LEN(x) x##_len\nint f(int s) { int «s_len» = 1; return LEN(s); }", "a", "from parts"),
        ("c", "void f() { int «b» = 1; CHECK_ALL(1); }", "a", "cannot be followed, and may use"),
        ("c", "void f() { int «b» = 1; CHECK_ALL(b); }", "a", "is passed to `CHECK_ALL`"),
        ("c", "void f() { int «b» = 1;\n#if 0\n g(b);\n#endif\n}", "a", "not analysed, at main.c:3"),
        ("c", "void f() { int «b»;\n#pragma omp parallel private(b)\n g(b); }", "a", "not analysed"),
        ("c", "void f() {\n#if A\n int «b»;\n#else\n long b;\n#endif\n g(b); }", "a", "one branch"),
        ("c", "void f() { int «b» = 1; g(b); int = = 3; }", "a", "syntax error"),
        ("cpp", "void f() { int «b» = 1; struct S : T { int g() { return b; } }; }", "a", "not certain"),
        (
            "java",
            "class A { void f() { int «in» = 1; new S() { int g() { return in; } }; } }",
            "a",
            "inherit",
        ),
        ("java", "class A { void f(E e) { int «K» = 1; switch (e) { case K: } } }", "a", "enum constant"),
    ],
)
def test_variable_refusals(language, text, name, reason):
    assert reason in refusal(VARIABLE, text, language, name)


@pytest.mark.parametrize(
    ("language", "text", "name", "reason"),
    [
        ("java", "class A { void f(@PathVariable int «id») { } }", "a", "`@PathVariable`"),
        ("java", "record R(int x) { R(int «x») { this.x = x; } }", "a", "components"),
        ("c", "int f(int «n») { return n; }", "new", "keyword where C++"),
    ],
)
def test_parameter_refusals(language, text, name, reason):
    assert reason in refusal(
        PARAMETER, text, language, name, {"a.h": "int f(int n);"} if language == "c" else {}
    )
