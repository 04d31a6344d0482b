"""Keeping buffers in step with the editor."""

import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from support.lsp import Editor, between
from support.samples import EXAMPLES

LANGUAGES = {"inventory.c": "c", "report.cpp": "cpp", "Orders.java": "java"}
EMPTY_CATCH = "void f() { try { g(); } catch (int e) {} }"
TYPED = [
    "",
    "x",
    " ",
    "\n",
    "\r\n",
    "\r",
    "{",
    "}",
    "(",
    ";",
    '"',
    "/*",
    "*/",
    "🚀",
    "/* 漢 */",
    "\f",
    "\u2028",
    "\n#if 0\n",
    "if (a && b) { c(37); }\n",
]


def width(text, encoding):
    return (
        len(text.encode({"utf-8": "utf-8", "utf-16": "utf-16-le", "utf-32": "utf-32-le"}[encoding]))
        * 8
        // int(encoding[4:])
    )


def position(text, index, encoding):
    lines = re.split(r"\r\n|\r|\n", text[:index])
    return len(lines) - 1, width(lines[-1], encoding)


@pytest.fixture(scope="module", params=["utf-8", "utf-16", "utf-32"])
def editors(request):
    """One to edit in, and one that only ever opens the result."""
    pair = [
        Editor().initialize(capabilities={"general": {"positionEncodings": [request.param]}})
        for _ in range(2)
    ]
    assert pair[0].capabilities["positionEncoding"] == request.param
    yield request.param, *pair
    for editor in pair:
        editor.stop()


@pytest.fixture(scope="module")
def editor():
    editor = Editor().initialize()
    yield editor
    editor.stop()


@settings(max_examples=12, suppress_health_check=list(HealthCheck))
@given(
    name=st.sampled_from(sorted(EXAMPLES)), chance=st.randoms(use_true_random=False), edits=st.integers(1, 10)
)
@pytest.mark.slow
def test_any_edits_end_in_the_diagnostics_of_a_cold_open(editors, name, chance, edits):
    encoding, live, cold = editors
    text = EXAMPLES[name].replace("    if", "    /*é🚀*/ if")
    uri = live.open("untitled:edited", text, LANGUAGES[name])
    assert live.diagnostics(uri)
    for _ in range(edits):
        start = chance.randrange(len(text))
        end = start + chance.choice([0, 0, 1, 5, 80])
        # No position lies between a CR and its LF.
        start, end = (index - (text[index - 1 : index + 1] == "\r\n") for index in (start, end))
        typed = chance.choice(TYPED)
        live.change(uri, typed, between(position(text, start, encoding), position(text, end, encoding)))
        text = text[:start] + typed + text[end:]
        if chance.random() < 0.4:
            live.diagnostics(uri)
    cold.open(uri, text, LANGUAGES[name])
    assert [each for each in live.diagnostics(uri) if "data" not in each] == cold.diagnostics(uri)
    assert live.command("fileReport", uri) | {"version": 0} == cold.command("fileReport", uri) | {
        "version": 0
    }
    assert live.stderr() == cold.stderr() == ""


def test_columns_after_emoji_and_cjk(editors):
    encoding, editor, _ = editors
    before = 'void f() { try { log("🚀漢"); } '
    uri = editor.open("untitled:columns", before + "catch (int e) {} } /*🚀*/ int g() {}", "cpp")
    (found,) = editor.diagnostics(uri)
    assert found["range"]["start"] == {"line": 0, "character": width(before, encoding)}
    assert " for g:" in editor.hover(uri, 0, width(before + "catch (int e) {} } /*🚀*/ int ", encoding))


@pytest.mark.parametrize(
    ("text", "line"),
    [("int a;\n\f\nint b() {}\n", 2), ("/* x\u2028y */\nint b() {}\n", 1), ("// note\rint b() {}\r", 1)],
)
def test_lines_end_where_lsp_says(editor, text, line):
    uri = editor.open("untitled:lines", text)
    editor.change(uri, "z", between((line, 4), (line, 5)))
    (function,) = editor.command("fileReport", uri)["functions"]
    assert (function["name"], function["range"]) == ("z", between((line, 4), (line, 5)))


def test_spellings_of_a_uri_are_one_document(editor):
    opened = editor.open("file:///c%3A/My%20Proj/a%2B%2B/m.cpp", EMPTY_CATCH, "cpp")
    assert editor.codes(opened) == ["empty-catch-clause"]
    for spelling in ("file:///c:/My%20Proj/a++/m.cpp", "file:///C:/My%20Proj/a++/m.cpp"):
        assert editor.command("fileReport", spelling)["uri"] == opened


@pytest.mark.parametrize(
    "uri", ["untitled:Untitled-3", "file://", "file:///no/such/dir/n.c", "file:///%FF%00.c", "git:/a.c?x"]
)
def test_a_buffer_needs_no_file(editor, uri):
    assert editor.codes(editor.open(uri, EMPTY_CATCH, "cpp")) == ["empty-catch-clause"]


def test_a_closed_document_stays_clear(editor):
    old = editor.open("untitled:old", EMPTY_CATCH, "cpp")
    editor.change(old, EMPTY_CATCH + "\n")
    editor.close(old)
    assert editor.codes(editor.open("untitled:new", EMPTY_CATCH, "cpp")) == ["empty-catch-clause"]
    published = [each for each in editor.params_of("textDocument/publishDiagnostics") if each["uri"] == old]
    assert published[-1]["diagnostics"] == []


@pytest.mark.parametrize(
    ("text", "language", "reason"),
    [
        ("int\0a;", "c", "binary"),
        ("x" * 17_000_000, "c", "limit of 16 MiB"),
        ("a = 1", "python", "not C, C++ or Java"),
    ],
    ids=["binary", "huge", "python"],
)
@pytest.mark.slow
def test_what_cannot_be_analysed_has_a_reason_and_no_grade(editor, text, language, reason):
    report = editor.command("fileReport", editor.open("untitled:odd", text, language))
    assert (report["grade"], report["label"]) == (None, "Not analysed")
    assert reason in report["reason"]


@pytest.mark.parametrize("whole_text", [False, True])
def test_findings_stay_while_their_function_does_not_parse(editor, whole_text):
    def places():
        return sorted((each["code"], each["range"]["start"]["line"]) for each in editor.diagnostics(uri))

    def type_line(typed, replaced_lines):
        edited = "".join([*lines[:row], typed, *lines[row:]])
        editor.change(
            uri, *([edited] if whole_text else [typed, between((row, 0), (row + replaced_lines, 0))])
        )

    lines, row = EXAMPLES["Orders.java"].splitlines(keepends=True), 23
    uri = editor.open("untitled:paused", "".join(lines), "java")
    before = places()
    moved = sorted((rule, line + (line >= row)) for rule, line in before)
    type_line("int x = (text.\n", 0)
    assert any("data" in each for each in editor.diagnostics(uri))
    assert {each for each in moved if each[0] != "refactor-prone"} <= set(places())
    type_line("int x = (text.length\n", 1)
    assert {each for each in moved if each[0] != "refactor-prone"} <= set(places())
    type_line("", 1)
    assert places() == before
    assert not any("data" in each for each in editor.diagnostics(uri))
