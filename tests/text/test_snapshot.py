import pytest
from hypothesis import given
from hypothesis import strategies as st

from refactorscore.text.snapshot import ColumnUnit, Edit, Snapshot, Span


@pytest.mark.parametrize(("unit", "column"), [("utf-16", 25), ("utf-8", 29), ("utf-32", 24)])
def test_columns_after_emoji_and_cjk(unit, column):
    snapshot = Snapshot.of('void f(void){ log("🚀漢", 4711); }')
    offset = snapshot.data.index(b"4711")
    assert snapshot.position(offset, ColumnUnit(unit)) == (0, column)
    assert snapshot.offset(0, column, ColumnUnit(unit)) == offset


@pytest.mark.parametrize(
    ("text", "starts", "count"),
    [
        ("", [0], 0),
        ("a", [0], 1),
        ("a\n", [0, 2], 1),
        ("a\r\nb\rc\n\n", [0, 3, 5, 7, 8], 4),
        ("a\f\v\x1c\x85\u2028b\nc", [0, 11], 2),
    ],
)
def test_only_lf_crlf_and_cr_end_a_line(text, starts, count):
    snapshot = Snapshot.of(text)
    assert (snapshot.line_starts, snapshot.line_count) == (starts, count)


@pytest.mark.parametrize("unit", ColumnUnit)
def test_positions_past_the_end_are_clamped(unit):
    snapshot = Snapshot.of("ab\r\ncd")
    assert [snapshot.offset(*position, unit) for position in ((0, 3), (1, 99), (7, 0))] == [2, 6, 6]


def test_a_position_inside_a_character_does_not_split_it():
    snapshot = Snapshot.of("a🚀b")
    assert snapshot.offset(0, 2, ColumnUnit.UTF16) == snapshot.offset(0, 3, ColumnUnit.BYTES) == 1


def test_a_lone_surrogate_keeps_its_width():
    assert Snapshot.of("a\ud800b").position(4, ColumnUnit.UTF16) == (0, 2)


@given(st.text("ab é漢🚀\n\f"), st.sampled_from(ColumnUnit), st.data())
def test_positions_round_trip(text, unit, data):
    offset = len(text[: data.draw(st.integers(0, len(text)))].encode())
    snapshot = Snapshot.of(text)
    assert snapshot.offset(*snapshot.position(offset, unit), unit) == offset


def test_edits_refer_to_the_original_text():
    edits = [Edit(Span(4, 5), "E"), Edit(Span(0, 0), "1"), Edit(Span(0, 0), "2"), Edit(Span(0, 2), "")]
    assert Snapshot.of("abcdef").apply(edits).data == b"12cdEf"


def test_overlapping_edits_are_refused():
    with pytest.raises(ValueError, match="overlaps"):
        Snapshot.of("abcdef").apply([Edit(Span(0, 3), ""), Edit(Span(2, 4), "")])


@given(st.text("a\r\n"), st.text("a\r\n"), st.data())
def test_an_edit_keeps_the_line_index_right(text, typed, data):
    span = Span(*sorted(data.draw(st.integers(0, len(text))) for _ in range(2)))
    edited = Snapshot.of(text).edited(Edit(span, typed))
    assert edited.line_starts == Snapshot.of(text[: span.start] + typed + text[span.end :]).line_starts
