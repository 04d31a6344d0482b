"""The signatures and bodies that Extract Function writes are those that a person would."""

import pytest

from refactorscore.refactor.catalog import actions_for
from refactorscore.refactor.extract_function.offer import EXTRACT_FUNCTION
from support.refactoring import changed_files, flat, marked, refactored, refusal

C = """typedef unsigned long size_t; void show(int); void fill(char *, size_t);
void get(int *to) { *to = 1; }
"""
STATUS = "struct Status { static Status OK(); static Status Busy(); bool ok() const; }; Status go();"

WRITTEN = {
    "a case before a fixed result": (
        "java",
        "class A { boolean f(int n) { switch (n) { case 1: «if (n > 0) return f(0); if (n < 0) break; f(2);»"
        " break; case 2: f(3); } return true; } }",
        ["case 1: return part(n); case 2:", "return f(0); if (n < 0) return true; f(2); return true; }"],
    ),
    "a suppression that the code does not need": (
        "java",
        'class A { @SuppressWarnings("fallthrough") void f(int n) {'
        " «switch (n) { case 1: case 2: f(1); break; default: f(2); }» f(3); } }",
        ["f(3); } private void part(int n)"],
    ),
    "a suppression that it needs": (
        "java",
        'class A { @SuppressWarnings("fallthrough") void f(int n) {'
        " «switch (n) { case 1: f(1); default: f(2); }» f(3); } }",
        ['@SuppressWarnings("fallthrough") private void part(int n)'],
    ),
    "the only way to the fixed result": (
        "java",
        "class A { boolean f(int n) { switch (n) { case 1: «if (n > 0) return false; f(2);» break;"
        " default: return f(3); } return true; } }",
        ["return false;", "break; default:"],
    ),
    "an error code": (
        "c",
        "int f(int n) { «if (n < 0) return -1; show(n);» return n; }",
        ["if (n < 0) return -1; show(n); return 0;", "if (part(n) != 0) return -1;"],
    ),
    "clean-up": (
        "c",
        "int f(int n) { int rc = 0; «if (n < 0) { rc = -2; goto done; }» rc = n; done: return rc; }",
        ["if (n < 0) { return -2; } return 0;", "rc = part(n); if (rc != 0) { goto done; }"],
    ),
    "GLib's conventions": (
        "c",
        "gboolean f(int n, GError **error) { int k = n;"
        " «if (!put(k + 1, error)) return FALSE;» return k + TRUE; }",
        [
            "static gboolean part(int k, GError **error)",
            "return TRUE; }",
            "if (!part(k, error)) return FALSE;",
        ],
    ),
    "a macro that returns an error code": (
        "c",
        "#define NEED(c, e) do { if (!(c)) return (e); } while (0)\n"
        "#define TRY(e) do { int rc = (e); if (rc < 0) return rc; } while (0)\n"
        "int f(int n) { «NEED(n, 3); TRY(n - 2);» return n; }",
        ["TRY(n - 2); return 0; }", "int status = part(n); if (status != 0) return status;"],
    ),
    "a macro that returns a status": (
        "cpp",
        STATUS + "\n#define TRY(e) do { Status s = (e); if (!s.ok()) { return s; } } while (0)\n"
        "Status f() { «TRY(go()); TRY(go());» return go(); }",
        ["Status status = part(); if (!status.ok())"],
    ),
    "a held mutex": (
        "cpp",
        "class A { void g() REQUIRES(mu_); int n_ GUARDED_BY(mu_); Mutex mu_;\n"
        "void f() { MutexLock l(&mu_); «n_++;» g(); } };",
        ["void part() REQUIRES(mu_) {"],
    ),
    "a released mutex": (
        "cpp",
        "class A { int n_ GUARDED_BY(mu_); Mutex mu_; void f() REQUIRES(mu_); };\n"
        "void A::f() { mu_.Unlock(); «show(1);» mu_.Lock(); }",
        ["void part();"],
    ),
    "the class's own type": (
        "cpp",
        "struct A { enum class Kind { X }; Kind f(); };\nA::Kind A::f() { «show(1); return Kind::X;» }",
        ["A::Kind part();"],
    ),
    "a match": (
        "java",
        "class A { boolean f(int n) { «if (n < 0) return true; g();» return false; } }",
        ["if (part(n)) return true;", "if (n < 0) return true; g(); return false;"],
    ),
    "a reporter that returns false": (
        "cpp",
        "static bool fail(int n) { show(n); return false; }\n"
        "bool f(int n) { «if (n < 0) return fail(n); show(n);» return n > 1; }",
        ["return fail(n); show(n); return true;", "if (!part(n)) return false;"],
    ),
    "a reporter that may be overridden": (
        "java",
        "class A { boolean fail() { return false; }"
        "boolean f(int n) { «if (n < 0) return fail();» return true; } }",
        ["Boolean result = part(n);"],
    ),
    "a status": (
        "cpp",
        STATUS + "Status f(int n) { «Status s = go(); if (!s.ok()) return s; if (n) return Status::Busy();» "
        "return go(); }",
        ["return Status::OK(); }", "Status status = part(n); if (!status.ok()) return status;"],
    ),
    "a status that may be success": (
        "cpp",
        STATUS + "Status f(int n) { «if (n) return go(); show(n);» return go(); }",
        ["part(int n, Status &result)"],
    ),
    "an optional result": (
        "cpp",
        "#include <optional>\nint f(int n) { «if (n > 2) return n - 3; show(n);» return 0; }",
        ["std::optional<int> part(int n)", "if (auto result = part(n)) return *result;"],
    ),
    "a result from each branch": (
        "c",
        "int f(int n) { int k; «if (n) k = 1; else { show(n); k = 2; }» return k; }",
        ["part(int n) { if (n) return 1; else { show(n); return 2; } }"],
    ),
    "declared where it gets its value": (
        "java",
        "class A { void f(int n) { int i, k; «k = n; for (i = 0; i < k; i++) g(i);» } }",
        ["{ int k = n; for (int i = 0; i < k; i++) g(i); }"],
    ),
    "declarations stay first in C89": (
        "c",
        "void f(int n) { int i, k; «show(n); k = n; for (i = 0; i < k; i++) show(i);» }",
        ["{ int i, k; show(n); k = n; for (i = 0;"],
    ),
    "an array's size": (
        "c",
        "int f(void) { char text[8]; «fill(text, sizeof text);» return text[0]; }",
        ["(char *text, size_t text_size) { fill(text, text_size); }", "part(text, sizeof text);"],
    ),
    "an out-parameter's value": (
        "c",
        "void f(void) { int n; get(&n); «show(n + 1);» show(n); }",
        ["part(int n)"],
    ),
    "one that may never be set": (
        "c",
        "void f(int k) { int n; if (k) get(&n); «if (k) show(n + 1);» get(&n); }",
        ["part(int k, int *n)"],
    ),
    "a local alias": (
        "cpp",
        "long f(long n) {\nusing Id = long;\nusing Key = Id;\nId k = n;\n«show((Key)k + 1);»\nreturn k; }",
        ["part(long k) { using Id = long; using Key = Id; show(", "f(long n) { using Id = long; Id k = n;"],
    ),
    "a result that starts as a literal": (
        "c",
        "int f(int n) { int k = -1; «if (n) k = n;» return k; }",
        ["part(int n) { int k = -1; if (n) k = n; return k; }", "f(int n) { int k = part(n); return k; }"],
    ),
    "a literal that another path needs": (
        "java",
        "class A { int f(int n) { int k = 1; if (n > 0) { «k += n; g(k);» } return k; } }",
        ["int k = 1; if (n > 0) { k = part(n); }", "part(int n) { int k = 1; k += n;"],
    ),
    "a value from the last round": (
        "c",
        "int f(int n) { int k = 0; while (n--) { «if (n) k += n;» } return k; }",
        ["k = part(n, k);"],
    ),
    "a value from before a jump back": (
        "c",
        "int f(int n) { int k = 0; again: show(0); «if (n) k += n;» if (n--) goto again; return k; }",
        ["k = part(n, k);"],
    ),
    "a container that the code fills": (
        "cpp",
        "int f(int n) { «std::vector<int> v; if (n) v.push_back(n);» return v[0]; }",
        ["std::vector<int> part(int n) { std::vector<int> v;", "std::vector<int> v = part(n);"],
    ),
    "a container that a handler reads": (
        "cpp",
        "int f() { std::string s; try { «s += 'a'; go();» } catch (...) { return s.size(); } return 0; }",
        ["part(std::string &s)"],
    ),
    "a span": ("cpp", "void f(std::span<int> s) { «s[0] = s.size();» g(s[1]); }", ["(std::span<int> s)"]),
    "objects that are only read": (
        "cpp",
        "struct P { int x; P *next; }; P last;\n"
        "void f(std::vector<P> v, std::pair<int, int> two, std::set<int>::iterator it, P p) {"
        "«int n = v[0].x + *it; for (const auto &e : v) show(two.first); show(p.next->x); last = p;» }",
        [
            "(const std::vector<P> &v,",
            "const std::pair<int, int> &two",
            "const std::set<int>::",
            "const P &p",
        ],
    ),
    "objects that may change": (
        "cpp",
        "struct P { int x; P &operator=(P &); }; P last;\n"
        "void f(std::vector<int> v, std::vector<bool> b, std::vector<P> w, std::set<int>::iterator it, P p) {"
        "«for (int &e : v) e++; for (auto e : b) e = true; w[0].x = 1; ++it; last = p;» }",
        [
            "part(std::vector<int> &v, std::vector<bool> &b, std::vector<P> &w,",
            "std::set<int>::iterator &it, P &p)",
        ],
    ),
    "known classes behind var": (
        "java",
        "class A { class Item {} void f(Map<String, Item> m) { var text = new StringBuilder();"
        "for (var entry : m.entrySet()) for (var item : m.values()) «g(text, entry, item);» } }",
        ["part(StringBuilder text, Map.Entry<String, Item> entry, Item item)"],
    ),
    "only what a stream throws": (
        "java",
        "class A { void f(Reader r) throws IOException, InterruptedException { «r.read();» g(); } }",
        ["part(Reader r) throws IOException {"],
    ),
    "less than the method may throw": (
        "java",
        "import java.io.IOException; class A { void f(Reader r) throws Exception { «r.read();» g(); } }",
        ["part(Reader r) throws IOException {"],
    ),
    "nothing thrown": (
        "java",
        "class A { void f(StringBuilder s) throws IOException { «s.append(1).append(2);» g(); } }",
        ["part(StringBuilder s) {"],
    ),
    "what may be null": (
        "java",
        "class A { @Nullable String f(@Nullable String a, @Nullable String b) { if (b == null) return null;"
        "«g(a); return b.trim();» } }",
        ["private @Nullable String part(@Nullable String a, String b)"],
    ),
    "a lambda that a method calls": (
        "cpp",
        "struct A { void f(); };\nvoid A::f() { auto twice = [](int n) { return n + n; };«show(twice(1));» }",
        [
            "template <typename TwiceType> void part(TwiceType &twice);",
            "template <typename TwiceType> void A::part(TwiceType &twice) {",
        ],
    ),
    "deduced template arguments": (
        "cpp",
        "template <class T> struct Box { T item; };\n"
        "void f(int n) { Box box{n}; std::pair two{n, n}; «show(box.item + two.first);» }",
        ["template <typename BoxType, typename TwoType> static void part(BoxType &box, TwoType &two)"],
    ),
    "a lambda in a table": (
        "cpp",
        "// Commands.\nconst Command all[] = { {1, [](int n) { «show(n + 1);» show(0); }} };",
        ["static void part(int n) { show(n + 1); } // Commands. const Command all[]", "{ part(n); show(0);"],
    ),
    "a const that is no constant": (
        "cpp",
        "void f(int n) { const int k = n & 1; «run([&] { show(k); });» }",
        ["part(k);"],
    ),
    "code that is switched off": (
        "c",
        "int f(int n, int k) {\n«show(n);\n#if 0\nreturn k;\n#endif\nshow(0);»\nreturn k; }",
        ["part(int n) { show(n); #if 0 return k; #endif show(0); }"],
    ),
    "code after a local class": (
        "cpp",
        "void f(int n) { struct Log : Base { int k; }; Log log; «show(n);» }",
        ["part(n);"],
    ),
}


@pytest.mark.parametrize(("language", "text", "expected"), WRITTEN.values(), ids=WRITTEN)
def test_written(language, text, expected):
    after = flat(refactored(EXTRACT_FUNCTION, C * (language != "java") + text, language, "part"))
    assert [each for each in expected if each not in after] == [], after


@pytest.mark.parametrize("value", ["0", "n", "next()"])
def test_a_macro_that_may_return_the_mark_stops_the_code(value):
    text = f"#define NEED(c) if (!(c)) return {value}\n"
    text += "int f(int n) { «NEED(n); if (n > 2) return 1;» return n; }"
    assert "`NEED` hides a jump" in refusal(EXTRACT_FUNCTION, text, "c")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("void f() { auto j = load(); «show(j.get<int>());» }", "type of `j`"),
        ('extern "C" { void f() { auto j = load(); «show(j.size());» } }', "type of `j`"),
        ("Command A::all = {[](int n) { «show(secret);» }};", "no place"),
        ("Command all = {[](int n) { «all.run(n);» }};", "no place"),
        ("constexpr Command all = {[](int n) { «n *= 2;» return n; }};", "no place"),
    ],
)
def test_what_a_template_or_a_function_before_a_lambda_could_not_do(text, reason):
    assert reason in refusal(EXTRACT_FUNCTION, text, "cpp")


def test_a_header_includes_what_a_new_prototype_needs():
    others = {"box.h": "#pragma once\n#include <map>\nclass Box {\npublic:\n    void pack();\n};\n"}
    text = '#include "box.h"\nvoid Box::pack() { uint32_t n = 1; «n *= n;» keep(n + 1); }\n'
    header = changed_files(EXTRACT_FUNCTION, text, "cpp", "part", others)["box.h"]
    assert header.startswith("#pragma once\n#include <stdint.h>\n#include <map>\n")


def test_an_arrays_size_stays_a_constant_where_it_has_to():
    text = C + "int f(void) { char a[8]; «{ char b[sizeof a]; fill(b, 1); }» return a[0]; }"
    assert "size of the array `a`" in refusal(EXTRACT_FUNCTION, text, "c")


@pytest.mark.parametrize(("include", "declared"), [("", 1), ('#include "all.h"\n', 0)])
def test_a_header_is_told_of_a_class_that_it_does_not_know(include, declared):
    others = {
        "box.h": include + "// A box.\nclass Box {\npublic:\n    void pack();\n};\n",
        "item.h": "struct Item { int size; };\n",
        "all.h": '#include "item.h"\n',
    }
    text = '#include "box.h"\n#include "item.h"\nvoid Box::pack() { Item *it = next(); «it->size++;» }\n'
    header = changed_files(EXTRACT_FUNCTION, text, "cpp", "part", others)["box.h"]
    assert "void part(Item *it);" in header
    assert header.count("struct Item;\n\n// A box.") == declared


def test_a_header_knows_a_nested_type_of_a_class_that_it_includes():
    others = {
        "box.h": '#include "item.h"\nclass Box {\npublic:\n    void pack();\n};\n',
        "item.h": "struct Item { struct Part { int size; }; };\n",
    }
    text = '#include "box.h"\nvoid Box::pack() { Item::Part *it = next(); «it->size++;» }\n'
    assert (
        "void part(Item::Part *it);" in changed_files(EXTRACT_FUNCTION, text, "cpp", "part", others)["box.h"]
    )


def test_a_finding_whose_blocks_are_too_small_to_rank_still_gets_a_fix():
    branch = "if (o instanceof A{0} a) {{\nint n = a.size();\nreturn n * {0};\n}} else "
    text = "class A { int «f»(Object o) {\n" + "".join(map(branch.format, range(6))) + "{ return 0; } } }"
    parsed, name, workspace = marked(text, "java")
    assert len(actions_for(parsed, "long-method", name, None, workspace)) == 1


def test_the_offers_for_one_finding_differ_in_name():
    loop = "for (int i = 0; i < n; i++) {\nif (a[i])\ntotal += a[i];\ntotal *= 2;\n}\n\n"
    parsed, name, workspace = marked(f"int «f»(int *a, int n, int total) {{\n{loop * 5}return total; }}", "c")
    names = [each.default_name for each in actions_for(parsed, "long-method", name, None, workspace)]
    assert len(set(names)) == len(names) == 3
