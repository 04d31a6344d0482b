"""What a rule reports."""

from __future__ import annotations

from typing import NamedTuple

from refactorscore.syntax.units import shifted
from refactorscore.text.snapshot import Span


class Related(NamedTuple):
    """Another place in the same file that explains a finding."""

    span: Span
    message: str


class Finding(NamedTuple):
    rule: str
    span: Span
    """A name or a statement. Editors underline its first line only."""
    message: str
    """Plain text: the value, the limit and the next step."""
    value: float = 1
    """How bad it is, in the rule's own unit. Higher is worse."""
    related: tuple[Related, ...] = ()
    is_minor: bool = False
    """Shown as a hint, unless the project sets its rule's severity."""

    def shifted(self, distance: int) -> Finding:
        related = self.related and tuple(
            Related(shifted(each.span, distance), each.message) for each in self.related
        )
        return Finding(
            self.rule, shifted(self.span, distance), self.message, self.value, related, self.is_minor
        )
