"""Whatever an analysis takes over from the version before, its result is that of a cold start."""

from dataclasses import astuple, replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refactorscore.analysis.analyse import analyse
from refactorscore.analysis.config import Config
from refactorscore.model.bundle import DEFAULT_BUNDLE, load_bundle
from refactorscore.model.lines import LineTokenizer
from refactorscore.smells.file import SmellMemo
from refactorscore.symbols.edits import symbols_after_edit
from refactorscore.symbols.extract import file_symbols
from refactorscore.syntax import parse
from support.parsing import FRAGMENTS, parsed
from support.samples import EXAMPLES
from support.smells import EVERY_RULE

SETTINGS = replace(Config().settings_for("a.c"), rules={**EVERY_RULE, "duplicated-code": {"max-tokens": 10}})
TOKENIZER = LineTokenizer(load_bundle(DEFAULT_BUNDLE).tokenizer.decode())
RUN = "if (n) a(n); b(n, 1); c(n, 2); d(n, 3); e(n);\n"
TYPED = [*FRAGMENTS, RUN, "n *= 4711;", "{ }", "new A() { int f() { return 37; } };", "struct S { int m; };"]
HARD = {
    "branches.c": f"""
#if A
int f(int n) {{ {RUN} }}
#else
int f(int n) {{ b(n); /* no */ }}
#endif
int g(int n) {{
#ifdef B
  n++;
#else
  n--;
#endif
  {RUN} }}
int h(int n) {{ EACH(n) {{ {RUN} }} }}
""",
    "nested.cpp": f"""namespace n {{
template <class T> struct Box {{ T get(int n) {{ {RUN} }} void set(int n); T m; }};
typedef struct {{ int f() {{ return R"(;\n)"[37]; }} }} Named;
void Far::a(int n) const {{ {RUN} }}
}}
void n::free(int n) {{ struct L {{ int f() {{ return 41; }} }}; }}
void Far::b(int n) const {{ auto l = [&] {{ {RUN} }}; }}
""",
    "Nested.java": f"""class A extends B {{
  Runnable r = () -> {{ {RUN} }}, s = new Runnable() {{ public void run() {{ {RUN} }} }};
  static {{ String t = \"""\n;\n\"""; }}
  enum E {{ X {{ int f() {{ return 37; }} }}, Y; int f() {{ return 41; }} }}
  void f(int n) {{ new B() {{ void g(int n) {{ {RUN} }} }}; }}
}}
class B {{ void f(int n) {{ new A(); }} }}
""",
}
SOURCES = EXAMPLES | HARD


def state(file, symbols, lines, memo):
    units = [
        (each.qualified_name, each.kind, each.span, each.name_span, each.body.byte_range, each.has_error)
        for each in file.units
    ]
    return {
        "text": (astuple(file.lexed), file.code, file.directives, file.repairs, file.unparsed),
        "tree": (str(file.tree.root_node), file.reusable.mended.pieces),
        "units": (units, [(each.complexity, each.nested) for each in file.functions]),
        "symbols": astuple(symbols),
        "lines": [each.tolist() for each in astuple(lines)],
        "findings": analyse(file, SETTINGS, None, memo=memo).findings,
    }


def check_versions(language, texts):
    file, symbols, memo, declarations = None, None, SmellMemo(), {}
    for text in texts:
        before, file, cold = file, parsed(text, language, file), parsed(text, language)
        symbols = symbols_after_edit(file, before, symbols, declarations) if before else file_symbols(file)
        spliced = TOKENIZER.tokenize(file.lexed, file.snapshot.line_starts)
        whole = TOKENIZER._read(cold.lexed, 0, len(cold.lexed.source))
        assert state(file, symbols, spliced, memo) == state(cold, file_symbols(cold), whole, None)


@pytest.mark.parametrize("name", SOURCES)
@settings(max_examples=settings().max_examples // 2)
@given(
    st.lists(
        st.tuples(st.floats(0, 1), st.sampled_from([0, 0, 1, 40]), st.sampled_from(TYPED), st.booleans()),
        max_size=5,
    )
)
@pytest.mark.slow
def test_random_edits(name, edits):
    texts = [SOURCES[name]]
    for place, removed, typed, is_undone in edits:
        text, start = texts[-1], int(place * len(texts[-1]))
        texts += [text[:start] + typed + text[start + removed :], *[text] * is_undone]
    check_versions(name.rpartition(".")[2], texts)


@pytest.mark.parametrize("name", HARD)
@pytest.mark.parametrize("typed", [RUN, "(", "/*", "\\"])
def test_typing_at_the_start_of_each_block(name, typed):
    text = HARD[name]
    starts = [at + 1 for at, each in enumerate(text) if each == "{"]
    check_versions(
        name.rpartition(".")[2], [each for at in starts for each in (text, text[:at] + typed + text[at:])]
    )


@pytest.mark.parametrize("name", HARD)
@pytest.mark.parametrize("typed", ["int v = 1;", "int n(int n) { return n; }", "x", "(", "{ }"])
@pytest.mark.slow
def test_typing_behind_each_block(name, typed):
    text = HARD[name]
    ends = [at + 1 for at, each in enumerate(text) if each == "}"]
    check_versions(
        name.rpartition(".")[2], [each for at in ends for each in (text, text[:at] + typed + text[at:])]
    )


@pytest.mark.parametrize("language", ["c", "cpp", "java"])
@pytest.mark.parametrize("typed", ["int v = 1;", "/* A note. */", "int n(int n) { return n; }"])
@pytest.mark.parametrize("behind", [0, 2])
def test_an_edit_between_functions_leaves_them_alone(language, typed, behind, monkeypatch):
    functions = [f"int f{number}(int n) {{ {RUN} }}\n" for number in range(3)]
    frame = {"c": "%s", "cpp": "namespace n {\n%s}\n", "java": "class A {\n%s}\n"}[language]
    before = parsed(frame % "".join(functions), language)
    functions[behind] += typed + "\n"
    monkeypatch.delattr(parse, "_parse_all")
    after = parsed(frame % "".join(functions), language, before)
    assert [each.shape for each in after.functions if each.name != "n"] == [
        each.shape for each in before.functions
    ]


def test_a_statement_that_only_a_namespace_allows():
    text = "namespace n {\nint f() { return 1; }\n%s\n}\n"
    check_versions("cpp", [text % "", text % "a(b) << 1;"])


@pytest.mark.parametrize("name", SOURCES)
def test_an_edit_in_a_function_leaves_the_others_alone(name, monkeypatch):
    text = SOURCES[name]
    before = parsed(text, name.rpartition(".")[2])
    monkeypatch.delattr(parse, "_parse_all")
    for function in before.functions:
        at = len(text.encode()[: function.body_span.start + 1].decode())
        after = parsed(text[:at] + " work(); " + text[at:], before.language, before)
        changed = [
            old for old, new in zip(before.units, after.units, strict=True) if old.shape is not new.shape
        ]
        assert changed == [each for each in before.units if each.span.contains(function.span)]
