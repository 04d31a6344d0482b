import pytest

from refactorscore.refactor.parameter_object.offer import INTRODUCE_PARAMETER_OBJECT as KIND
from support.refactoring import changed_files, refactored, refusal

AREA = "static int «area»(int a, int b, int c, int d) { return a + b + c + d; }\n"
C99 = "void loop(void) { for (int i = 0; i < 2; i++) {} }\n"
JAVA = """class A {
  /**
   * Adds.
   * @param out where to
   * @param a the first,
   *     or zero
   * @param b the second
   */
  static void «add»(StringBuilder out, int a, int b, String c) {
    out.append(a + b + c);
  }
}
"""
JAVA_CALLER = 'class B { void f() { A.add(null, 1, 2, "c"); } }'


def test_a_header_gets_the_struct_and_every_file_changes():
    others = {
        "draw.h": "#ifndef H\n#define H\n/* Draws. */\nvoid draw(char *to, int, int, const int);\n#endif\n",
        "use.c": f'#include "draw.h"\n{C99}void f(int n) {{ draw(0, n, 2, /* wide */ 3); }}\n',
    }
    text = '#include "draw.h"\nvoid «draw»(char *to, int x, int y, const int w) { to[x++] = y + w; }\n'
    files = changed_files(KIND, text, "c", "pen_box", others)
    assert "void draw(char *to, struct pen_box box) { to[box.x++] = box.y + box.w; }" in files["main.c"]
    assert "draw(0, (struct pen_box){.x = n, .y = 2, /* wide */ .w = 3});" in files["use.c"]
    assert "    int w;\n};\n\n/* Draws. */\nvoid draw(char *to, struct pen_box box);" in files["draw.h"]


def test_java_gets_a_class_with_the_documentation():
    files = changed_files(KIND, JAVA, "java", "Sum", {"B.java": JAVA_CALLER})
    assert 'A.add(null, new A.Sum(1, 2, "c"));' in files["B.java"]
    result = files["main.java"]
    assert "  static final class Sum {\n    /** the first, or zero */\n    final int a;\n" in result
    assert "   * @param out where to\n   * @param sum see Sum\n   */" in result
    assert "out.append(sum.a + sum.b + sum.c);" in result


def test_java_gets_a_record_where_the_project_has_one():
    result = refactored(KIND, JAVA, "java", "Sum", {"B.java": JAVA_CALLER + " record R(int n) {}"})
    assert "record Sum(int a, int b, String c) {" in result
    assert "out.append(sum.a() + sum.b() + sum.c());" in result


def test_the_default_is_the_run_that_another_function_shares():
    text = AREA + "static int other(int b, int c, int d) { return area(0, b, c, d); }\n"
    assert "area(int a, AreaParams params)" in refactored(KIND, text, "cpp")


@pytest.mark.parametrize(
    ("language", "text", "reason"),
    [
        ("c", AREA + "void *keep = area;", "without being called"),
        ("c", AREA + "int f(void) { return area(1, 2, 3, 4); }", "C99"),
        ("c", AREA + C99 + "int f(void) { return area(g(), g(), 3, 4); }", "order"),
        ("c", AREA + "#define CALL area(1, 2, 3, 4)\n", "macro"),
        ("c", AREA.removeprefix("static "), "Nothing in the workspace calls"),
        ("c", "#define B b\n" + AREA.replace("+ b", "+ B"), "neighbouring"),
        ("cpp", AREA + "static int area(int);", "overloads"),
        ("cpp", AREA.replace("int b", "int &b"), "neighbouring"),
        ("cpp", "template <class T>\n" + AREA, "plain"),
        ("java", JAVA.replace("out.append", "b++; out.append"), "neighbouring"),
    ],
)
def test_refusals(language, text, reason):
    assert reason in refusal(KIND, text, language)
