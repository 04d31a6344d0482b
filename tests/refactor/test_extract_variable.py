import pytest

from refactorscore.refactor.catalog import actions_for
from refactorscore.refactor.extract_variable.offer import EXTRACT_VARIABLE
from support.refactoring import marked, refactored, refusal

VARIABLE = EXTRACT_VARIABLE
PRELUDES = {
    "c": "int next(void); int total; struct p { int x; char name[8]; struct p *link; };\n",
    "cpp": """int next(); int total; void fill(int&); struct P { int x; int id(); ~P(); }; P make();
        std::string name(); const char* view(const std::string&);\n""",
    "java": "import java.util.*; class A { int total; final List<String> log; int next() { return 1; }\n",
}


def source(language, text):
    return PRELUDES[language] + text + "}" * (language == "java")


@pytest.mark.parametrize(
    ("language", "head", "before", "after"),
    [
        ("c", "int f(int a, long b)", "return («a + b») * 2;", "long v = a + b; return v * 2;"),
        (
            "c",
            "int f(int a)",
            "if («a > 1» && next()) return 1;",
            "int v = a > 1; if (v && next()) return 1;",
        ),
        ("c", "int f(int a)", "if («a > 1») return 1;", "int v = a > 1; if (v) return 1;"),
        ("c", "int f(int a)", "g(next(), «a * 2»);", "int v = a * 2; g(next(), v);"),
        ("c", "int f(int *a, int i)", "a[i++] = «next()»;", "int v = next(); a[i++] = v;"),
        ("c", "int f(struct p *p)", "g(«p->name»);", "char *v = p->name; g(v);"),
        ("c", "int f(int a)", "g(«a /* twice */ * 2»);", "int v = a /* twice */ * 2; g(v);"),
        ("cpp", "int f(int a)", "std::cout << a << «a * 2»;", "const int v = a * 2; std::cout << a << v;"),
        ("cpp", "int f(P *p)", "fill(«p->x»);", "int &v = p->x; fill(v);"),
        ("cpp", "int f(P *p)", "return «p->x» + 1;", "const int v = p->x; return v + 1;"),
        ("cpp", "int f(P *p)", "«p[1]».id();", "P &v = p[1]; v.id();"),
        ("cpp", "int f()", 'g(«name() + "x"»);', 'const std::string v = name() + "x"; g(v);'),
        ("java", "void f(int n)", 'log.add(«"n" + next()»);', 'String v = "n" + next(); log.add(v);'),
        ("java", "void f(int[] a)", "a[0] = «next()»;", "int v = next(); a[0] = v;"),
        ("java", "void f()", "byte b = «1 + 2»;", "final int v = 1 + 2; byte b = v;"),
        (
            "java",
            "void f(String s)",
            'for (String w : «s.split(" ")») g(w);',
            'String[] v = s.split(" "); for (String w : v) g(w);',
        ),
    ],
)
def test_extractions(language, head, before, after):
    result = refactored(VARIABLE, source(language, f"{head} {{ {before} }}"), language, "v")
    assert result == source(language, f"{head} {{ {after} }}")


def test_layout_and_line_ends_follow_the_file():
    text = "class A {\r\n\tvoid f(String line) {\r\n\t\t// Why.\r\n\t\tg(«line.length()»);\r\n\t}\r\n}\r\n"
    assert refactored(VARIABLE, text, "java") == text.replace(
        "g(«line.length()»)", "int length = line.length();\r\n\t\tg(length)"
    )


def test_a_function_in_the_manner_of_c89_stays_so():
    text = "int f(int a)\n{\n  int i; /* index */\n\n  i = 2;\n  return g(«a * i»);\n}\n"
    assert refactored(VARIABLE, text, "c") == (
        "int f(int a)\n{\n  int i; /* index */\n  int product;\n\n  i = 2;\n  product = a * i;\n"
        "  return g(product);\n}\n"
    )


def test_no_declaration_follows_a_case_label():
    text = "int f(int a) { switch (a) { case 1: return «a + 2»; } }"
    assert (
        refactored(VARIABLE, text, "c", "v")
        == "int f(int a) { int v; switch (a) { case 1: v = a + 2; return v; } }"
    )


def test_a_long_statement_gives_up_its_largest_part():
    text = "int f(int alpha, int beta) { «return (alpha * beta + alpha) / (beta - 1);» }"
    parsed, span, workspace = marked(text, "c")
    [action] = actions_for(parsed, "long-statement", span, None, workspace)
    assert action.title == "Extract alpha * beta + alpha into variable sum"


@pytest.mark.parametrize(
    ("language", "text", "reason"),
    [
        pytest.param(
            "java",
            "int any(int[] a) { return a != null && «a.length» > 0 ? 1 : 0; }",
            "left side of `&&`",
            id="C1",
        ),
        pytest.param(
            "java",
            "boolean f(int[] a) { return a == null || «a.length» > 0; }",
            "left side of `||`",
            id="C1-or",
        ),
        pytest.param("java", "int f(int[] a) { return a == null ? 0 : «a.length»; }", "one arm", id="C1-arm"),
        pytest.param(
            "java",
            "int drain(Deque<Integer> q) { int s = 0; while («q.size()» > 0) s += q.pop(); return s; }",
            "each pass",
            id="C2",
        ),
        pytest.param(
            "java", 'String size(int w, int h) { return w + «h + "px"»; }', "not a whole expression", id="C3"
        ),
        pytest.param(
            "c",
            "#define WHEN(c, e) ((c) ? (e) : 0)\nint g(void) { return WHEN(0, «next()»); }",
            "macro `WHEN` decides",
            id="C9",
        ),
        ("c", "void f(int n) { for (int i = 0; i < 3; i += «n + 1») g(i); }", "each pass"),
        ("c", "void f(int n) { if (n) g(1); else if («next()») g(2); }", "earlier condition"),
        ("c", "void f(int n) { if (n) g(«next()»); }", "not directly in a block"),
        ("c", "void f(int n) { g(sizeof(«next()»)); }", "may not be evaluated"),
        ("c", "void f(int n) { static int k = «1 + 2»; }", "only once"),
        ("c", "void f(int n) { int a[«1 + 2»]; }", "No declaration can go"),
        ("c", "void f(int n) { g(({ «n + 1» + 2; })); }", "statement expression"),
        ("c", "void f(int n) { g(«({ n; }) + 1»); }", "holds statements"),
        ("c", "void f(int n) { g((«n++, n»)); }", "sequence"),
        ("c", "void f(int n) { int a = n, b = «a + 1»; }", "same statement"),
        ("c", "void f(int *a) { «a[0]» = 1; }", "the place itself"),
        ("c", "void f(int *a) { g(&«a[0]»); }", "the place itself"),
        ("c", "void f(struct p *a) { «a[0]».x = 1; }", "the object itself"),
        ("c", "void f(volatile int *a) { g(«a[0]»); }", "volatile"),
        ("c", "void f(void) { g(«0»); }", "null pointer"),
        ("c", 'void f(void) { char s[] = «"a"»; }', "string literal"),
        ("c", "void f(char *a, char *b) { g(«a - b»); }", "`ptrdiff_t`"),
        ("c", "void f(void) { g(«unknown()»); }", "cannot be determined"),
        ("c", "void f(void) { g(total, «next()»); }", "order may matter"),
        ("c", "void f(int n) { int *p = &n; g(«n + 1», h(p)); }", "order may matter"),
        ("c", "void f(int n) { g((n++, «n + 1»)); }", "order may matter"),
        ("c", "#define N 1 + 2\nvoid f(int n) { g(«(int)N» * 3); }", "not in parentheses"),
        ("c", "#define TRY(x) ({ if (!x) return; 1; })\nvoid f(int n) { g(TRY(n), «n + 1»); }", "may jump"),
        ("c", "void f(int n) { g(«n + __LINE__»); }", "where it stands"),
        ("c", "void f(int n) {\n#pragma omp atomic\n total += «n + 1»; }", "directive"),
        ("c", "void f(int n) { g(«n + 1»); int = = 3; }", "syntax error"),
        ("c", "struct p h(); void f(int n) { switch (n) { case 1: g(«h()»); } }", "`case` label"),
        ("cpp", "void f(int n) { switch (n) { case 1: g(«n + 1»); case 2: g(0); } }", "later label"),
        ("cpp", "void f(int n) { if (n) goto out; g(«n + 1»); out: return; }", "later label"),
        ("cpp", "void f(int n) { g(typeid(«next()»)); }", "not evaluated"),
        ("cpp", "void f() { g(«view(name())»); }", "destroyed earlier"),
        ("cpp", "void f() { g(«make().id()»); }", "destroyed earlier"),
        ("cpp", "void f() { g(«make().x»); }", "whether the expression is a temporary"),
        ("cpp", "void f() { «name()».append(1); }", "live longer"),
        ("cpp", "void f(int (*a)[2]) { g(«a[0]»); }", "an array"),
        ("cpp", "void f() { std::cout << 1 << «next()»; }", "order may matter"),
        ("java", "void f() { total += «next()»; }", "order may matter"),
        ("java", "void f(int i) { g(i++, «i + 1»); }", "order may matter"),
        ("java", "void f(int[] a, int n) { g(next(), «1 / n»); }", "order may matter"),
        ("java", "void f(int n) { run(() -> «n + 1»); }", "lambda"),
        ("java", "void f(int n) { assert «next()» > 0; }", "may not be evaluated"),
        ("java", "A(int n) { this(«n + 1», 2); }", "No declaration can go"),
        ("java", "void f(int n) { int x; if («n > 0 && (x = n) > 1») g(x); }", "assigns"),
        ("java", "void f(Object o) { if («o instanceof String s») g(s); }", "same statement"),
    ],
)
def test_refusals(language, text, reason):
    assert reason in refusal(VARIABLE, source(language, text), language, "v")


def test_a_name_must_not_capture_a_later_use():
    text = source("c", "int f(int n) { g(«n + 1»); return total; }")
    assert "already means something else" in refusal(VARIABLE, text, "c", "total")
