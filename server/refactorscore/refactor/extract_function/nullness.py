"""The `@Nullable` annotations of a new Java method, without which a nullness checker would complain."""

from __future__ import annotations

import re

from tree_sitter import Node

from refactorscore.refactor.extract_function.exits import Ending
from refactorscore.refactor.extract_function.interface import Interface
from refactorscore.semantic.attributes import annotations_of
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.semantic.names.variables import Variable
from refactorscore.syntax.declarators import text_of
from refactorscore.text.snapshot import Span

_NULLABLE = re.compile(r"@(?:\w+\.)*(?:Nullable|CheckForNull)")


def parameter_nullness(body: AnalysedBody, variable: Variable, span: Span) -> str:
    """A prefix. It is empty where the caller may already have ruled out null, and the code relies on that."""
    annotation = _nullable(variable.declaration)
    if not annotation:
        return ""
    name, code = re.escape(variable.name).encode(), body.parsed.lexed.skeleton
    test = re.compile(
        rb"\b%b\s*(?:[!=]=\s*null\b|instanceof\b|=(?!=))|(?:null\s*[!=]=|No[nt]Null\()\s*%b\b" % (name, name)
    )
    is_settled = test.search(code, variable.declaration.end_byte, span.start) and not test.search(code, *span)
    return "" if is_settled else annotation


def result_nullness(body: AnalysedBody, interface: Interface) -> str:
    """A prefix, for a method whose result is that of the old one."""
    is_passed_on = interface.exits is not None and interface.exits.ending is Ending.RETURNS
    return _nullable(body.function.node) if is_passed_on else ""


def _nullable(declaration: Node) -> str:
    written = map(text_of, annotations_of(declaration))
    return next((each + " " for each in written if _NULLABLE.fullmatch(each)), "")
