"""How a file is laid out, so that new code looks like the code around it."""

from __future__ import annotations

import re
from collections import Counter
from functools import cached_property, lru_cache
from itertools import islice

from refactorscore.refactor.naming.spelling import Case, commonest_case
from refactorscore.syntax.languages import Language
from refactorscore.syntax.lexer import literal_spans
from refactorscore.syntax.parse import ParsedFile

_SAMPLE_BYTES = 60_000
_SAMPLE_NAMES = 100
_USUAL_CASE = {Language.C: Case.SNAKE, Language.CPP: Case.SNAKE, Language.JAVA: Case.CAMEL}
_INDENT = re.compile(rb"[ \t]*")
_INDENT_STEP = re.compile(rb"^([ \t]*+)[^\n]*\{[ \t\r]*\n(?=\1([ \t]++)(?!case\b|default\b)\w)", re.M)
_BLOCK_BRACE = re.compile(rb"\b(?:if|for|while) ?\([^\n]*\)(\s*)\{")
_KEYWORD_GAP = re.compile(rb"\bif( ?)\(")
_STAR_ON_TYPE = re.compile(rb"\w[*&] \w")
_STAR_ON_NAME = re.compile(rb"\w [*&]\w")
_VARIABLE = re.compile(rb"[\w>*&\]][ *&]+([A-Za-z]\w*) = ")
_LINE = re.compile(rb"[^\r\n]*(?:\r\n?|\n|\Z)")
_GUARD = re.compile(rb"\)(\s*)(\{)?\s*(?:return|continue|break|goto|throw)\b")


class Style:
    """Each habit is measured when it is first asked for, since a listing needs few of them."""

    def __init__(self, parsed: ParsedFile) -> None:
        self._parsed = parsed
        self._code = parsed.lexed.skeleton[:_SAMPLE_BYTES]
        self.newline = parsed.snapshot.newline

    @cached_property
    def indent(self) -> str:
        """The white space of one level of indentation."""
        steps = Counter(step for _, step in _INDENT_STEP.findall(self._code))
        return str(steps.most_common(1)[0][0].decode()) if steps else "    "

    @cached_property
    def function_brace_on_own_line(self) -> bool:
        functions = self._parsed.functions
        return 2 * sum(starts_line(self._parsed, each.body_span.start) for each in functions) > len(functions)

    @cached_property
    def block_brace_on_own_line(self) -> bool:
        braces = [b"\n" in gap for gap in _BLOCK_BRACE.findall(self._code)]
        return 2 * sum(braces) > len(braces)

    @cached_property
    def space_after_keyword(self) -> bool:
        gaps = _KEYWORD_GAP.findall(self._code)
        return 2 * gaps.count(b" ") >= len(gaps)

    @cached_property
    def function_case(self) -> Case:
        return function_case(self._parsed)

    @cached_property
    def variable_case(self) -> Case:
        variables = (name.decode() for name in _VARIABLE.findall(self._code))
        return commonest_case(variables, _USUAL_CASE[self._parsed.language])

    @cached_property
    def pointer_binds_to_type(self) -> bool:
        """`char* p`, not `char *p`."""
        return len(_STAR_ON_TYPE.findall(self._code)) > len(_STAR_ON_NAME.findall(self._code))


@lru_cache(maxsize=4)
def file_style(parsed: ParsedFile) -> Style:
    return Style(parsed)


def function_case(parsed: ParsedFile) -> Case:
    names = (each.name for each in parsed.functions if each.name.lstrip("~") != each.owner)
    return commonest_case(islice(names, _SAMPLE_NAMES), _USUAL_CASE[parsed.language])


def line_start(parsed: ParsedFile, offset: int) -> int:
    return parsed.snapshot.line_starts[parsed.snapshot.line_of(offset)]


def indent_at(parsed: ParsedFile, offset: int) -> str:
    """The indentation of the line that holds `offset`."""
    match = _INDENT.match(parsed.snapshot.data, line_start(parsed, offset))
    return match.group().decode() if match else ""


def starts_line(parsed: ParsedFile, offset: int) -> bool:
    return not parsed.snapshot.data[line_start(parsed, offset) : offset].strip()


@lru_cache(maxsize=4)
def guard_habit(parsed: ParsedFile) -> str | None:
    """How the file writes an `if` that only jumps, if it has one."""
    habits = [
        "braces" if match[2] else "next line" if b"\n" in match[1] else "same line"
        for match in _GUARD.finditer(parsed.lexed.skeleton)
        if not match[2] or _opens_branch(parsed, match.start(2))
    ]
    return max(("braces", "next line", "same line"), key=habits.count) if habits else None


def _opens_branch(parsed: ParsedFile, brace: int) -> bool:
    block = parsed.tree.root_node.named_descendant_for_byte_range(brace, brace + 1)
    return block is not None and block.parent is not None and block.parent.type == "if_statement"


def reindent_text(text: str, language: Language, old_indent: str, new_indent: str) -> str:
    """Lines that continue a literal stay as they are, since their indentation is part of its value."""
    data, old, new = text.encode(), old_indent.encode(), new_indent.encode()
    literals = literal_spans(data, language)
    lines = []
    for match in _LINE.finditer(data):
        line, offset = match.group(), match.start()
        movable = offset and line.strip() and not any(start < offset < end for start, end in literals)
        lines.append(new + line[len(old) :] if movable and line.startswith(old) else line)
    return b"".join(lines).decode()
