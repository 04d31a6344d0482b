import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from refactorscore.model.bundle import DEFAULT_BUNDLE, load_bundle
from refactorscore.model.features import TOP_BUCKETS
from refactorscore.model.outline import BlockKind, find_blocks
from refactorscore.model.readers import Reader
from refactorscore.model.repeats import copies, repeats
from refactorscore.model.windows import WINDOW_ROWS, WINDOW_TOKENS
from refactorscore.syntax.languages import Language
from refactorscore.syntax.lexer import lex
from refactorscore.text.snapshot import Snapshot

READER = Reader(load_bundle(DEFAULT_BUNDLE).tokenizer.decode())
PIECES = [
    "{",
    "}",
    "\n",
    "\r",
    "/*",
    "*/",
    '"',
    "int f() ",
    "#if\n",
    "#else\n",
    "#endif\n",
    "x + " * 200,
    "1,\n" * 90,
    "é\0",
]


def functions_in(text, language=Language.CPP):
    snapshot = Snapshot.of(text)
    blocks = find_blocks(lex(snapshot.data, language).skeleton, snapshot.line_starts)
    return [(b.name.decode(), b.first_line, b.last_line) for b in blocks if b.kind is BlockKind.FUNCTION]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("static int\nf(void)\n{\n for (;;) {\n }\n EACH(i) {\n }\n}", [("f", 0, 7)]),
        ("struct B {\n B() : a{1}, b{2} {\n }\n};", [("B", 1, 2)]),
        ('void f() {\n puts("}"); // }\n auto g = [](int) { };\n}', [("f", 0, 3)]),
        (
            "void f() {\n#if A\n if (a) {\n#else\n if (b) {\n#endif\n }\n}\nvoid g() {}",
            [("f", 0, 7), ("g", 8, 8)],
        ),
        ("void f() {\n if (a) {\n b();\n}\nvoid g() {\n}", [("f", 0, 3), ("g", 4, 5)]),
        ("class A {\n void f() {\n run(new R() {\n void g() {}\n });\n }\n}", [("f", 1, 5), ("g", 3, 3)]),
    ],
)
def test_functions_are_found_from_braces(text, expected):
    assert functions_in(text) == expected


@pytest.mark.parametrize(
    ("language", "source", "skeleton"),
    [
        ("cpp", 'a = R"x(")" //)x"; // b', 'a = R"          ";     '),
        ("cpp", "n = 1'000; c = '\"'; /* ' */", "n = 1'000; c = ' ';        "),
        ("c", "// a \\\nb\nc // d\re", "      \n \nc     \ne"),
        ("java", '// a \\\ns = """\n"/*""";', '      \ns = "  \n     ";'),
    ],
)
def test_comments_and_literals_are_blanked(language, source, skeleton):
    assert lex(source.encode(), Language(language)).skeleton.decode() == skeleton


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_windows_hold_every_subtoken_once_and_fit_the_model(text):
    snapshot = Snapshot.of(text)
    encoded = READER.encode(snapshot, lex(snapshot.data, Language.C))
    assert [each for window in encoded.windows for each in window.token_ids] == list(encoded.lines.token_ids)
    for window in encoded.windows:
        assert 0 < len(window.token_ids) == window.row_lengths.sum() <= WINDOW_TOKENS
        assert len(window.row_lengths) <= WINDOW_ROWS
        assert (window.row_features <= TOP_BUCKETS).all()


def test_repeats_are_counted_and_linked():
    hashes = np.array([7, 2**32 - 1, 7, 3, 7, 2**32 - 1], np.uint32)
    assert [each.tolist() for each in repeats(hashes, np.zeros(6, np.int64))] == [
        [3, 2, 3, 1, 3, 2],
        [0, 1, 0, 3, 2, 1],
        [2, 5, 4, 3, 4, 5],
    ]
    assert copies(hashes, 2, np.zeros(6, np.int64)).tolist() == [2, 2, 1, 1, 2, 2]


STEPS = [
    b"a(b);",
    b"b = f(c, d);",
    b"c(a, b, d);",
    b"f();",
    b"for (;;) {",
    b"}",
    b"void g() {",
    b"x + " * 200,
]


@given(st.lists(st.lists(st.sampled_from(STEPS), max_size=12), max_size=4))
def test_functions_that_are_encoded_together_do_not_affect_each_other(bodies):
    texts = [b"\n".join((b"void f() {", *steps, b"}")) for steps in bodies]
    together, alone = (
        [[array.tolist() for window in each.windows for array in window] for each in encoded]
        for encoded in (READER.encode_functions(texts), map(READER.encode_function, texts))
    )
    assert together == alone
