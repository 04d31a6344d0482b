"""Any text given to the small parsers. Code, baselines and LLM answers are fuzzed beside their tests."""

import difflib

from hypothesis import example, given
from hypothesis import strategies as st

from refactorscore.analysis.config_format import ConfigError, parse_config
from refactorscore.analysis.suppression import find_suppressions
from refactorscore.git.diffs import parse_sections
from refactorscore.text.snapshot import Snapshot
from support.parsing import parsed


def mixtures(*pieces):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=2), max_size=30).map("".join)


@given(
    mixtures(
        *(
            "refactorscore: ignore",
            "-file",
            "[",
            "]",
            ",",
            "blob",
            "long-method",
            "//",
            "/*",
            "*/",
            '"',
            "\\",
        ),
        *("\n", "\r", "int f() {", "}", "a();", "#define A "),
    ),
    st.sampled_from(["c", "cpp", "java"]),
)
def test_a_suppression_stands_in_a_comment_and_covers_part_of_the_file(text, language):
    file = parsed(text, language)
    for each in find_suppressions(file):
        assert any(comment.overlaps(each.comment) for comment in file.lexed.comments)
        assert 0 <= each.covers.start <= each.covers.end <= len(file.code)
        assert all(mistake.message.isprintable() for mistake in each.mistakes())


@given(
    mixtures(
        *(
            "\n",
            "\n",
            " = ",
            "[",
            "]",
            "{",
            "}",
            ".",
            ",",
            '"',
            "[rules]\n",
            "[[overrides]]\n",
            "rules",
            "version",
        ),
        *(
            "paths = ",
            "exclude = ",
            "weight = ",
            "preset = ",
            "magic-number",
            "long-method",
            "max-lines",
            "allowed",
        ),
        *(
            "true",
            "1",
            "-1",
            "nan",
            "inf",
            "1e999",
            "2020-01-01",
            '["a/**"]',
            '["["]',
            '["\\\\"]',
            '["!"]',
            "[[]]",
            "{}",
        ),
    )
)
@example("\r:")
def test_a_configuration_loads_or_names_a_line(text):
    try:
        assert parse_config(text).settings_for("a/b.c").weight >= 0
    except ConfigError as error:
        assert 1 <= error.line <= len(Snapshot.of(text).line_starts)


LINES = st.lists(
    st.sampled_from([b"a", b"b", b"", b"@@ -1 +1 @@", b"-- x", b"++ y", b"\\ z", b"c\r", b"diff --git "]),
    max_size=12,
)


@given(LINES, LINES, st.integers(0, 3))
def test_the_hunks_of_a_diff_name_the_lines_that_went(before, after, context):
    patch = b"\n".join(difflib.diff_bytes(difflib.unified_diff, before, after, n=context, lineterm=b""))
    hunks = [hunk for section in parse_sections(patch) for hunk in section.hunks()]
    assert all(before[each.first_line :][: len(each.deleted)] == each.deleted for each in hunks)
    assert sum(len(each.added) - len(each.deleted) for each in hunks) == len(after) - len(before)
