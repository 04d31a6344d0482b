import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refactorscore.cli.main import main
from refactorscore.syntax import limits
from refactorscore.syntax.detect import detect_language
from refactorscore.syntax.parse import ParseLimitError
from support.parsing import FRAGMENTS, complexities, parsed
from support.samples import EXAMPLES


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
    monkeypatch.setattr(limits, "BASE_SECONDS", -1)
    with pytest.raises(ParseLimitError):
        parsed(EXAMPLES["inventory.c"], "c")


@pytest.mark.parametrize("language", ["c", "cpp", "java"])
@settings(max_examples=settings().max_examples * 3)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join))
def test_any_text_keeps_its_offsets(language, text):
    file = parsed(text, language)
    size = len(file.snapshot.data)
    assert file.code[size:].strip(b"};\n ") == b""
    assert len(file.code) >= size
    assert all(0 <= start < end <= size for start, end in file.unparsed)
    assert all(each.span.start <= each.name_span.start <= size for each in file.functions)
