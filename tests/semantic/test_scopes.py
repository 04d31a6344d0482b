"""In each text, `@` marks a declaration and `^` every use of it."""

import pytest

from refactorscore.semantic.names.scopes import scopes_of
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parse import parse
from refactorscore.text.snapshot import Snapshot

C = [
    "int f(int @n) { { int n = 1; g(n); } return ^n + s.n + p->n; n: goto n; }",
    "int f(void) { g(n); int @n = sizeof(^n); int a[^n]; return ^n; }",
    "int f(int i) { for (int @i = 0; ^i < 3; ^i++) g(^i); return i; }",
    "int f(void) { struct stat @stat; struct stat other; return ^stat.size; }",
    "int f(int @x) { struct p q = {.x = ^x}; void (*cb)(int x); return ({ int x = 1; x; }); }",
    "int f(void) { enum { @A, B = ^A + 1 }; return ^A; }",
    "int f(void) { typedef int @T; ^T a; return (^T)a; }",
    "int f(int k) { switch (k) { case 1:; int @a; case 2: ^a = 1; } return a; }",
]
CPP = [
    "int f(int @a) { auto g = [^a, b = ^a](int c) { return ^a + b; }; auto h = [a = 1] { return a; }; }",
    "void f(Mutex& @m) { Lock guard(^m); ns::m(); other.m = 1; }",
    "void f() { const int @n = 2; std::array<int, ^n> a; g<^n>(); }",
    "void f(V v) { for (auto& @v : v) use(^v); use(v); }",
    "void f() { if (auto* @p = next()) use(^p); else drop(^p); use(p); }",
    "void f() { auto [a, @b] = pair(); try { use(^b); } catch (const E& b) { use(b); } }",
    "A::A(int @x) : x(^x), y{^x} { this->x = ^x; }",
    "void f(int @m) { struct P { int g() { return m; } int m; }; use(^m); }",
]
JAVA = [
    "void f(int @a) { a(^a); this.a = ^a; run(^a::b); a: while (true) break a; }",
    "void f() { for (int @v : v) use(^v); use(v); }",
    "void f() { run(@x -> ^x + 1); run((x, y) -> x); }",
    "void f() { try (R @r = open()) { use(^r); } finally { use(r); } }",
    "void f(Object o) { if (o instanceof S @s && ^s.ok()) use(^s); else use(s); use(s); }",
    "void f(Object o) { if (!(o instanceof S @s) || ^s.bad()) { use(s); return; } use(^s); }",
    "int f(Object o) { return o instanceof S @s ? ^s.n : s.n; }",
    "void f(int @n) { new R() { int g(int n) { return n; } int h() { return ^n; } }; }",
    "void f(int @n) { new R() { int g() { return n; } int n; }; }",
    "void f(String... @rest) { use(^rest.length); }",
]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        *((Language.C, text) for text in C),
        *((Language.CPP, text) for text in CPP),
        *((Language.JAVA, f"class A {{ {text} }}") for text in JAVA),
    ],
)
def test_each_use_resolves_to_its_declaration(language, text):
    plain, marks = "", {"@": [], "^": []}
    for character in text:
        if character in marks:
            marks[character].append(len(plain))
        else:
            plain += character
    parsed = parse(Snapshot.of(plain), language)
    scopes = scopes_of(parsed, parsed.functions[0].node)
    [variable] = [each for each in scopes.variables if [each.name_node.start_byte] == marks["@"]]
    assert [use.start_byte for use in variable.uses] == marks["^"]
