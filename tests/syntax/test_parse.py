import json
from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refactorscore.cli.main import main
from refactorscore.model.bundle import DEFAULT_BUNDLE, load_bundle
from refactorscore.model.lines import LineTokenizer
from refactorscore.symbols.extract import file_symbols, symbols_after_edit
from refactorscore.syntax import trees
from refactorscore.syntax.detect import detect_language
from refactorscore.syntax.parse import ParseLimitError
from support.parsing import complexities, parsed
from support.samples import EXAMPLES

FRAGMENTS = [
    *"{}()<>;:,\"'\\\n",
    *("/*", "*/", "//", 'R"(', '"""', "\r\n", "é", "else ", "if (a) ", "class A ", "case 1:", "int f(void) "),
    *(
        "\n#if A\n",
        "\n#if 0\n",
        "\n#else\n",
        "\n#endif\n",
        "\n#define M(x) \\\n",
        "API ",
        "EACH(i) ",
        "public:",
    ),
]


@pytest.mark.parametrize(
    ("name", "text", "language"),
    [
        ("a.h", "struct node { int class; };\n", "c"),
        ("a.h", '#ifdef __cplusplus\nextern "C" {\n#endif\nint f(void);\n', "c"),
        ("a.h", "/* class A { public: */\nint f(void);\n", "c"),
        ("a.h", "namespace geo {\nint f();\n}\n", "cpp"),
        ("a.H", "class GEO_API Box {};\n", "cpp"),
        ("a.h", "template <typename T> T same(T);\n", "cpp"),
        ("A.JAVA", "", "java"),
    ],
)
def test_a_header_goes_by_its_content(name, text, language):
    assert detect_language(name, text.encode()) == language


def test_complexity_counts_decisions_in_code_only():
    body = """
        // if (a && b)
        for (auto &&each : all) { log("while || ?"); }
        do { a = a ? b : c; } while (a && b || c);
        switch (a) { case 1: case 2: break; default: break; }
        try { if (a) {} else if (b) {} else {} } catch (...) {}
    """
    assert complexities(parsed(f"void f() {{{body}}}", "cpp")) == {"f": 11}


@pytest.mark.parametrize("suffix", ["c", "cpp", "java"])
@pytest.mark.parametrize(
    ("body", "complexity"),
    [
        ("return " + "+".join(["n"] * 3000) + ";", 1),
        ("\nelse ".join(f"if (n == {case}) {{ n++; }}" for case in range(601)) + "\nreturn n;", 602),
        ("if (n > 0) {\n" * 1200 + "n++;\n" + "}\n" * 1200 + "return n;", 1201),
    ],
    ids=["terms", "branches", "levels"],
)
def test_depth_is_no_obstacle_to_any_rule(suffix, body, complexity, tmp_path, capsys):
    text, path = f"int f(int n) {{\n{body}\n}}\n", tmp_path / f"deep.{suffix}"
    path.write_text(f"class A {{\n{text}}}\n" if suffix == "java" else text)
    (tmp_path / "refactorscore.toml").write_text('preset = "designite"\n')
    assert main(["check", str(path), "--format", "json", "--no-cache"]) == 0
    output = capsys.readouterr()
    (file,) = json.loads(output.out)["files"]
    assert ([each["complexity"] for each in file["functions"]], output.err) == ([complexity], "")
    assert file["grade"]


def test_a_parse_past_its_budget_is_refused(monkeypatch):
    monkeypatch.setattr(trees, "BASE_SECONDS", -1)
    with pytest.raises(ParseLimitError):
        parsed(EXAMPLES["inventory.c"], "c")


TOKENIZER = LineTokenizer(load_bundle(DEFAULT_BUNDLE).tokenizer.decode())


def outline(file):
    functions = [(each.qualified_name, each.span, each.complexity, each.has_error) for each in file.functions]
    return file.code, str(file.tree.root_node), functions, file.repairs


@pytest.mark.parametrize("name", EXAMPLES)
@settings(max_examples=40)
@given(st.lists(st.tuples(st.floats(0, 1), st.integers(0, 40), st.sampled_from(FRAGMENTS)), max_size=6))
def test_reuse_gives_the_result_of_a_cold_parse(name, edits):
    text, language = EXAMPLES[name], name.rpartition(".")[2]
    file = parsed(text, language)
    symbols = file_symbols(file)
    for place, removed, typed in edits:
        start = int(place * len(text))
        text = text[:start] + typed + text[start + removed :]
        before, file, cold = file, parsed(text, language, file), parsed(text, language)
        assert outline(file) == outline(cold)
        symbols = symbols_after_edit(file, before, symbols)
        assert astuple(symbols) == astuple(file_symbols(cold))
        spliced = TOKENIZER.tokenize(file.lexed, file.snapshot.line_starts)
        whole = TOKENIZER._read(cold.lexed, 0, len(cold.lexed.source))
        assert all(map(np.array_equal, astuple(spliced), astuple(whole)))


@pytest.mark.parametrize("language", ["c", "cpp", "java"])
@settings(max_examples=300)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join))
def test_any_text_keeps_its_offsets(language, text):
    file = parsed(text, language)
    size = len(file.snapshot.data)
    assert file.code[size:].strip(b"};\n ") == b""
    assert len(file.code) >= size
    assert all(0 <= start < end <= size for start, end in file.unparsed)
    assert all(each.span.start <= each.name_span.start <= size for each in file.functions)
