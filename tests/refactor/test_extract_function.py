import pytest

from refactorscore.model.ranges.ranked import RankedRange
from refactorscore.refactor.catalog import actions_for
from refactorscore.refactor.decompose_conditional import DECOMPOSE_CONDITIONAL
from refactorscore.refactor.extract_function.offer import EXTRACT_FUNCTION
from refactorscore.syntax.units import span_of
from support.refactoring import changed_files, flat, marked, refactored, refusal

FUNCTION = EXTRACT_FUNCTION


def test_the_new_function_follows_the_files_layout_and_keeps_comments():
    before = """\
int total(const int *prices, int count)
{
\tint sum = 0;
\t«/* Add up the prices. */
\tfor (int i = 0; i < count; i++)
\t\tsum += prices[i]; // in cents»
\treturn sum / 2;
}
"""
    after = """\
static int add_up_prices(const int *prices, int count)
{
\tint sum = 0;

\t/* Add up the prices. */
\tfor (int i = 0; i < count; i++)
\t\tsum += prices[i]; // in cents
\treturn sum;
}

int total(const int *prices, int count)
{
\tint sum = add_up_prices(prices, count);
\treturn sum / 2;
}
"""
    assert refactored(FUNCTION, before, "c") == after
    assert refactored(FUNCTION, before.replace("\n", "\r\n"), "c") == after.replace("\n", "\r\n")


EXTRACTIONS = {
    "C4 return stays": (
        "java",
        "class A { void note(int n, java.util.List<String> out) { "
        'if (n < 0) { «out.add("neg"); return;» } out.add("ok"); } }',
        "if (n < 0) { part(out); return; }",
    ),
    "C4 inner break": (
        "java",
        "class A { int count(int[][] g) { int n = 0; "
        "for (int[] row : g) { «for (int v : row) { if (v < 0) break; n++; }» } return n; } }",
        "{ n = part(",
    ),
    "C5": (
        "c",
        "int shrink(int lo, int hi) { while («lo < hi && hi > 0») --hi; return hi; }",
        "while (part(lo, hi)) --hi;",
    ),
    "read by the next pass": (
        "c",
        "void show(int); void f(int n) { int last = 0; while (n--) { show(last); «last = n * 2;» } }",
        "last = part(n);",
    ),
    "address taken": (
        "c",
        "int f(int n) { int v = 0; int *p = &v; «v = n + 1;» return *p; }",
        "part(n, &v);",
    ),
    "checked exception": (
        "java",
        "import java.io.*; class A { void f(Reader r) throws IOException { «r.reset(); r.close();» f(r); } }",
        "part(Reader r) throws IOException",
    ),
}


@pytest.mark.parametrize(("language", "text", "expected"), EXTRACTIONS.values(), ids=EXTRACTIONS)
def test_extractions(language, text, expected):
    assert expected in flat(refactored(FUNCTION, text, language, "part"))


REFUSALS = {
    "B1": ("c", "int f(int v) {\n«v++;\n#if A\nv--;»\n#endif\nreturn v; }", "`#if`"),
    "C3": ("java", 'class A { String size(int w, int h) { return w + «h + "px"»; } }', "does not apply"),
    "goto into the code": ("c", "int f(int n) { if (n) goto in; «n++; in: n++;» return n; }", "`goto`"),
    "C6 local type": (
        "cpp",
        "void show(int); void run() { struct Pt { int x; }; «Pt p{1}; show(p.x);» }",
        "`Pt`",
    ),
    "C6 final field": ("java", "class F { final int id; F(int n) { «id = n + 1;» } }", "`id`"),
    "C9": ("c", "#define WHEN(c, e) ((c) ? (e) : 0)\nint g(int n) { return WHEN(0, «n++ + 1»); }", "`WHEN`"),
    "unknown macro": ("c", "int f(int n) { «CHECK(n); n++;» return n; }", "`CHECK`"),
    "lifetime": (
        "cpp",
        "struct Lock { Lock(); ~Lock(); }; void work(); void f() { «Lock held; work();» work(); }",
        "`held`",
    ),
    "dangling": ("c", "int f(void) { int *p; «int v = 1; p = &v;» return *p; }", "`v`"),
    "catch reads": (
        "java",
        "class A { void g() {} int f() { int step = 0; "
        "try { «step = 1; g(); step = 2;» } catch (Error e) { return step; } return 0; } }",
        "`step`",
    ),
    "two results in an inner class": (
        "java",
        "class A { class B { int f(int a, int b) { «a++; b++;» return a + b; } } }",
        "several results",
    ),
    "half typed": ("c", "int f(int n) { «n++; n--;» return (n; }", "syntax error"),
}


@pytest.mark.parametrize(("language", "text", "reason"), REFUSALS.values(), ids=REFUSALS)
def test_refusals(language, text, reason):
    assert reason in refusal(FUNCTION, text, language)


def test_c7_the_name_captures_no_call():
    text = """
        class Base { String tag(long v) { return "base"; } }
        class Kid extends Base { String a() { return tag(1); } String b(int n) { return «"n" + n»; } }
    """
    assert "`tag`" in refusal(FUNCTION, text, "java", "tag")
    assert "return label(n);" in refactored(FUNCTION, text, "java", "label")


def test_a_macro_from_a_header_is_looked_up():
    text = '#include "check.h"\nint f(int n) { «CHECK(n); n++;» return n; }'
    hides_a_return = {"check.h": "#define CHECK(c) do { if (!(c)) return errno; } while (0)\n"}
    harmless = {"check.h": "void abort(void);\n#define CHECK(c) do { if (!(c)) abort(); } while (0)\n"}
    assert "`CHECK`" in refusal(FUNCTION, text, "c", "part", hides_a_return)
    assert "part(" in refactored(FUNCTION, text, "c", "part", harmless)


def test_a_method_is_declared_in_its_header():
    header = "class Box {\npublic:\n    int area() const;\nprivate:\n    int w, h;\n};\n"
    text = (
        '#include "box.h"\n\nint Box::area() const {\n    «int a = w;\n    a *= h;»\n    return a + 1;\n}\n'
    )
    files = changed_files(FUNCTION, text, "cpp", "product", {"box.h": header})
    assert "int Box::product() const {" in files["main.cpp"]
    assert "    int product() const;\n" in files["box.h"].partition("private:")[2]


def test_a_condition_is_decomposed_from_a_cursor_in_it():
    text = "class A { int f(int a, int b) { if (a > 0 &«»& b > 0 || a == b) return 1; return 0; } }"
    after = flat(refactored(DECOMPOSE_CONDITIONAL, text, "java", "fits"))
    assert "if (fits(a, b)) return 1;" in after
    assert "boolean fits(int a, int b) { return a > 0 && b > 0 || a == b; }" in after


def steps(count):
    step = "  for (int i = 0; i < n; i++) {{\n    if (v[i] > {0})\n      show(v[i] - {0});\n  }}\n\n"
    return "void show(int);\nvoid «run»(int *v, int n) {\n" + "".join(map(step.format, range(count))) + "}\n"


def test_a_finding_gets_three_fixes_whose_titles_say_what_happens():
    parsed, name, workspace = marked(steps(6), "c")
    actions = actions_for(parsed, "long-method", name, None, workspace)
    assert len({each.span for each in actions}) == 3
    for action in actions:
        first, last = (parsed.snapshot.line_of(offset) + 1 for offset in action.span)
        assert action.title == f"Extract lines {first}–{last} into {action.default_name}"


def test_fixes_follow_the_ranking_but_put_simple_ranges_first():
    parsed, name, workspace = marked(steps(6), "c")
    loops = [span_of(each) for each in parsed.functions[0].body.named_children]
    ranked = [RankedRange(loops[place], 0.1, (), (), is_simple=place != 4) for place in (4, 5, 0, 2)]
    actions = actions_for(parsed, "long-method", name, None, workspace, lambda *_: ranked)
    assert [each.span for each in actions] == [loops[5], loops[0], loops[2]]


@pytest.mark.parametrize(
    ("use", "parameter"),
    [
        ("View view(text, 1);", "char *text"),
        ("delete new View(text, 1);", "char *text"),
        ("View(text, 1);", "char *text"),
        ("View view(text);", "char *&text"),
        ("delete new View(text);", "char *&text"),
    ],
)
def test_a_pointer_is_shared_only_if_a_constructor_may_have_bound_it(use, parameter):
    view = "struct View { View(char *&kept); View(char *start, int size); };\nvoid g(char *);\n"
    text = f"{view}void f(char *text) {{\n    {use}\n    «g(text); g(text + 1);»\n}}\n"
    assert f"part({parameter})" in refactored(FUNCTION, text, "cpp", "part")


@pytest.mark.parametrize(
    ("callee", "parameter"),
    [("SET(*size);", "int size"), ("KEEP(*size);", "int *size"), ("kept = &SAME(*size);", "int *size")],
)
def test_an_out_parameter_is_copied_unless_a_macro_may_keep_its_address(callee, parameter):
    macros = "#define SET(x) ((x) = 1)\n#define KEEP(x) (kept = &(x))\n#define SAME(x) (x)\n"
    head = f"{macros}int *kept;\nvoid g(int);\nstatic void measure(int *size) {{ {callee} }}\n"
    text = f"{head}void f(void) {{\n    int size = 0;\n    measure(&size);\n    «g(size); g(size + 1);»\n}}\n"
    assert f"part({parameter})" in refactored(FUNCTION, text, "c", "part")
