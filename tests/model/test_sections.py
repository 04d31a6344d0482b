import re
from itertools import accumulate

import numpy as np
import pytest

from refactorscore.model import sections
from refactorscore.model.bundle import DEFAULT_BUNDLE, load_bundle
from refactorscore.model.scorer import Scorer
from refactorscore.syntax.languages import Language
from refactorscore.syntax.lexer import lex
from refactorscore.text.snapshot import Snapshot
from support.parsing import parsed
from support.samples import EXAMPLES

BUNDLE = load_bundle(DEFAULT_BUNDLE)
LONG = "".join(
    re.sub(r"\b(stock|item)\b", rf"\g<1>{number}", EXAMPLES["inventory.c"]) for number in range(12)
)


@pytest.fixture(autouse=True)
def _short_sections(monkeypatch):
    monkeypatch.setattr(sections, "SECTION_TOKENS", 2048)


def views(text):
    return (snapshot := Snapshot.of(text)), lex(snapshot.data, Language.C)


def sections_of(scorer, text):
    return scorer.reader.encode_sections(*views(text))[1]


def test_sections_end_between_functions():
    parts, file = sections_of(Scorer(BUNDLE), LONG), parsed(LONG, "c")
    *starts, end = accumulate(len(each.lines.kinds) for each in parts)
    assert end == len(file.snapshot.line_starts)
    assert len(starts) > 3
    assert not any(file.function_at(file.snapshot.line_starts[line]) for line in starts)


@pytest.mark.parametrize(
    "text", [LONG, "int t[] = {\n" + "1, 2,\n" * 3000 + "};", "// c\n" * 3000, "a, " * 9000]
)
def test_each_line_is_in_one_window(text):
    encoded = Scorer(BUNDLE).reader.encode(*views(text))
    lengths = np.concatenate([each.row_lengths for each in encoded.windows])
    counts = np.bincount(encoded.row_lines, lengths, len(encoded.lines.kinds))
    assert np.array_equal(counts, encoded.lines.token_counts)


def test_an_edit_costs_its_own_section_and_equals_a_cold_start():
    scorer, middle = Scorer(BUNDLE), LONG.index("{\n", len(LONG) // 2) + 2
    scorer.score(*views(LONG))
    before, edited = sections_of(scorer, LONG), LONG[:middle] + "count++;\n" + LONG[middle:]
    warm, cold = scorer.score(*views(edited)), Scorer(BUNDLE).score(*views(edited))
    assert len({*sections_of(scorer, edited)} - {*before}) == 1
    assert np.array_equal(warm.refactor, cold.refactor)
    assert warm.window_scores == cold.window_scores


@pytest.mark.parametrize(
    "restyle",
    [
        lambda text: re.sub(r"(?m)^ +", "\t", text).replace("\n", "\r\n"),
        lambda text: text.replace("\nstatic", "\n// refactorscore: ignore\nstatic"),
    ],
)
def test_layout_and_suppressions_move_no_cut(restyle):
    assert restyle(LONG) != LONG
    clean, restyled = (Scorer(BUNDLE).score(*views(text)) for text in (LONG, restyle(LONG)))
    assert np.array_equal(*(each.refactor[each.subtokens > 0] for each in (clean, restyled)))
