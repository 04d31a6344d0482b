"""What works on one Python or system and silently fails on another."""

import re

from support.samples import CHECKOUT


def test_no_pattern_repeats_a_group_possessively():
    """Before Python 3.11.5, `(?:ab?c)*+` can end in the wrong place. `(?>(?:ab?c)*)` means the same."""
    possessive_group = re.compile(r"(?<!\\)\)(?:[*+?]|\{[0-9,]+\})\+")
    sources = [*CHECKOUT.glob("server/**/*.py"), *CHECKOUT.glob("model_export/**/*.py")]
    assert sources
    assert [path for path in sources if possessive_group.search(path.read_text(encoding="utf-8"))] == []
