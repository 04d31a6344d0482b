import pytest

from refactorscore.refactor.action import Refusal
from refactorscore.refactor.catalog import plan
from refactorscore.refactor.rename_method.offer import RENAME_METHOD
from support.refactoring import changed_files, marked, refactored, refusal

METHOD = RENAME_METHOD


def renamed(text, language, others=None):
    """`^calc` marks the names that must change, and no other may."""
    texts = {f"main.{language}": text, **(others or {})}
    plain = {path: each.replace("^", "") for path, each in texts.items()}
    files = changed_files(METHOD, plain.pop(f"main.{language}"), language, "total", plain)
    expected = {path: each.replace("«calc»", "^calc") for path, each in texts.items()}
    assert files == {path: each.replace("^calc", "total") for path, each in expected.items() if "^" in each}


def test_a_static_function_changes_in_its_own_file_only():
    renamed(
        """static int ^calc(int);
        struct op { int (*calc)(int calc); } table = { .calc = ^calc };
        /* See ^calc(). */
        static int «calc»(int n) { return n ? ^calc(n - 1) : table.calc(0); }
        int other(int calc) { return calc; }""",
        "c",
        {"b.c": "static int calc(void) { return 1; } int g(void) { return calc(); }"},
    )


def test_a_public_function_changes_in_its_header_and_its_callers():
    renamed(
        "int «calc»(int n) { return n; }",
        "c",
        {
            "a.h": "int ^calc(int n);",
            "b.c": "int g(void) { return ^calc(1); }",
            "c.c": "static int calc(void) { return 1; }",
        },
    )


def test_a_cpp_method_is_told_from_its_namesakes():
    renamed(
        "int A::«calc»(int n) { return n ? this->^calc(0) + A::^calc(0) : B().size; }",
        "cpp",
        {
            "a.h": """class A { public: int ^calc(int n); int calc(int, int); };
                struct B { int calc(int); int g() { return calc(1); } }; struct C : A { };""",
            "b.cpp": """int g(A& a, B* b, std::unique_ptr<C> c) {
                return a.^calc(1) + a.calc(1, 2) + b->calc(1) + c->^calc(2); }""",
        },
    )


def test_a_private_java_method_changes_with_its_references_and_links():
    renamed(
        """class A { int calc;
            /** Uses {@link #^calc}. */
            int f(A other, B b) { run(this::^calc); return other.^calc(calc) + b.calc(1); }
            Runnable r = new Runnable() { public void run() { ^calc(1); A.this.^calc(2); } };
            private int «calc»(int n) { return n; }
            static class B { int calc(int n) { return calc(n); } } }""",
        "java",
    )


def test_a_static_java_method_changes_in_imports():
    renamed(
        "package p; public class A { public static int «calc»(int n) { return n; } }",
        "java",
        {
            "B.java": "import static p.A.^calc; class B { int f() { return ^calc(1); } }",
            "C.java": "package p; class C { int f() { return A.^calc(1); } }",
        },
    )


def test_the_default_name_comes_from_the_comment():
    text = "/* Reads the header from a file. */\nstatic int «rh»(void) { return 1; }"
    assert "read_header(void)" in refactored(METHOD, text, "c")


def test_only_a_confined_function_is_renamed_before_the_index_is_complete():
    for text, is_refused in (("int «f»(void) { return 1; }", True), ("static int «f»(void) { }", False)):
        parsed, span, workspace = marked(text, "c")
        workspace.index.complete = False
        assert isinstance(plan(parsed, METHOD, span, workspace), Refusal) is is_refused


def test_a_file_that_cannot_be_read_stops_every_edit():
    parsed, span, workspace = marked("int «f»(void) { }", "c", {"b.c": "int g(void) { return f(); }"})
    del workspace.files["b.c"]
    with pytest.raises(Exception, match=r"b\.c is affected too"):
        plan(parsed, METHOD, span, workspace).edits("h")


CALLER = "int g(void) { return f(); }"


@pytest.mark.parametrize(
    ("language", "text", "others", "reason"),
    [
        ("c", "int «main»(void) { }", {}, "calls `main` by that name"),
        ("c", "int «f»(void) { }", {}, "Nothing in the workspace calls"),
        ("c", "void *«malloc»(long n) { }", {}, "standard library"),
        ("c", "int «f»(void) { }", {"b.c": "int f(void) { }"}, "defined in 2 files"),
        ("c", "int «f»(void) { }", {"b.c": "int f;"}, "also names a variable"),
        ("c", "int «f»(void) { }", {"a.h": "#define f g\n"}, "also a macro"),
        ("c", "int «f»(void) { }", {"a.h": "#define GO f()\n"}, "in a macro or in code"),
        ("c", "int «f»(void) { }", {"b.c": 'void g(void) { dlsym(0, "f"); f(); }'}, "A string at b.c:1"),
        ("c", "int «f»(void) { }", {"a.h": "MY_API int f(void);", "b.c": CALLER}, "exported"),
        ("c", "int «f»(void) { }", {"b.c": "int g(int total) { return f(); }"}, "already in use"),
        ("c", "static int «f»(void) { puts(__func__); }", {}, "uses its own name"),
        ("c", "#define LOG() puts(__func__)\nstatic int «f»(void) { LOG(); }", {}, "through `LOG`"),
        ("c", "#define ADD(x) add(#x, x)\nstatic int «f»() { }\nvoid g() { ADD(f); }", {}, "is spelled"),
        ("c", "#define DO(x) do_##x()\nstatic int «do_a»() { }\nvoid g() { DO(a); }", {}, "from parts"),
        ("cpp", "static int «f»(int) { } static int f(char) { }", {}, "overloads or namesakes"),
        ("cpp", "static int «f»() { } struct A : X { int g() { return f(); } };", {}, "not certain which"),
        ("cpp", "struct A { int* «begin»(); };", {}, "calls `begin` by that name"),
        ("cpp", "struct A { virtual int «f»(); };", {}, "marked `virtual`"),
        ("cpp", "struct B { virtual int f(); }; struct A : B { int «f»(); };", {}, "`B` has a method"),
        ("cpp", "struct A { int «f»(); }; template <class T> int g(T t) { t.f(); }", {}, "not certain which"),
        ("cpp", "int A::«f»() { }", {}, "class of `f` is not in the workspace"),
        ("java", "class A { @Test void «f»() { } }", {}, "annotation `@Test`"),
        ("java", "class A { private void «readObject»(In in) { } }", {}, "serialization calls"),
        ("java", "class A { public int «getAge»() { } }", {}, "names a property"),
        (
            "java",
            "class A { private void «f»(int a) { } private void f(long a) { } }",
            {},
            "as many arguments",
        ),
        ("java", "class A { private void «f»() { r(this::f); } void f(int a) { } }", {}, "which overload"),
        ("java", "class A extends X { private void «f»() { } }", {}, "`X` is not in the workspace"),
        ("java", "class A { void «f»() { } }", {"B.java": "class B extends A { void f() { } }"}, "`B` has"),
        ("java", "class A { private void «f»() { unknown().f(); } }", {}, "not certain which `f`"),
        ("java", "class A { private void «f»() { } }", {"T.java": 'class T { M m = get("f"); }'}, "A string"),
    ],
)
def test_refusals(language, text, others, reason):
    assert reason in refusal(METHOD, text, language, "total", others)


def test_a_name_that_a_base_has_is_refused():
    others = {"Base.java": "class Base { String tag(long v) { } }"}
    text = "class Kid extends Base { private String «label»(int n) { } }"
    assert "already has a member `tag`" in refusal(METHOD, text, "java", "tag", others)
