"""Writes the new type, with the documentation of the parameters that it takes over."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from refactorscore.refactor.layout.placement import with_leading_comments
from refactorscore.refactor.layout.style import file_style, indent_at
from refactorscore.refactor.parameter_object.group import Member
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.units import ClassKind
from refactorscore.text.snapshot import Edit, Span

_TAG = re.compile(
    rb"(?P<lead>\r?\n[ \t]*\*[ \t]*[@\\]param(?:\[[\w, ]+\])?[ \t]+)(?P<name>\w+)"
    rb"(?P<text>[^\r\n]*?(?:\r?\n[ \t]*\*[ \t]+[^@\\\s][^\r\n]*?)*)(?=\r?\n)"
)
_CONTINUATION = re.compile(r"\s*\n\s*\*\s*")
_WIDEST_LINE = 100


def moved_documentation(
    parsed: ParsedFile, start: int, group: Sequence[Member], replacement: str
) -> tuple[dict[str, str], list[Edit]]:
    """Each member's `@param` text above the declaration at `start`, and the edits that take those out."""
    names = {each.variable.name for each in group}
    texts: dict[str, str] = {}
    edits: list[Edit] = []
    for tag in _TAG.finditer(parsed.snapshot.data, with_leading_comments(parsed, start), start):
        if tag["name"].decode() in names and b"*/" not in tag["text"]:
            texts[tag["name"].decode()] = _CONTINUATION.sub(" ", tag["text"].decode()).strip()
            edits.append(Edit(Span(*tag.span()), "" if edits else tag["lead"].decode() + replacement))
    return texts, edits


def has_records(body: AnalysedBody) -> bool:
    """Whether the project shows that its Java has them."""
    return any(each.kind is ClassKind.RECORD for _, file in body.index.files() for each in file.types)


def type_text(
    body: AnalysedBody,
    home: ParsedFile,
    at: int,
    name: str,
    group: Sequence[Member],
    notes: Mapping[str, str],
) -> str:
    """To be inserted at `at` in `home`, in front of the function's first declaration."""
    style, indent = file_style(home), indent_at(home, at)
    step = style.indent
    declared = [each.type.declare(each.variable.name, style.pointer_binds_to_type) for each in group]
    is_java = body.language is Language.JAVA
    access = "".join(
        f"{each} " for each in ("public", "protected", "private") if each in body.function.modifiers
    )
    fields = []
    for member, text in zip(group, declared, strict=True):
        fields += [f"{step}/** {note} */"] if (note := notes.get(member.variable.name)) else []
        fields.append(f"{step}final {text};" if is_java else f"{step}{text};")

    def opened(head: str, depth: str = "") -> list[str]:
        return [depth + head, depth + "{"] if style.block_brace_on_own_line else [f"{depth}{head} {{"]

    def listed(head: str, depth: str) -> list[str]:
        if len(line := f"{head}({', '.join(declared)})") + len(indent + depth) < _WIDEST_LINE:
            return opened(line, depth)
        *first, last = (f"{depth}{step * 2}{each}" for each in declared)
        return [f"{depth}{head}(", *(f"{each}," for each in first), f"{last}) {{"]

    if not is_java:
        lines = [*opened(f"struct {name}"), *fields, "};"]
    elif has_records(body):
        tags = [f" * @param {parameter} {note}" for parameter, note in notes.items()]
        lines = [*(["/**", *tags, " */"] if tags else []), *listed(f"{access}record {name}", ""), "}"]
    else:
        assignments = [f"{step * 2}this.{each.variable.name} = {each.variable.name};" for each in group]
        constructor = [
            *listed(f"{access.replace('private ', '').replace('protected', 'public')}{name}", step)
        ]
        lines = [*opened(f"{access}static final class {name}"), *fields, ""]
        lines += [*constructor, *assignments, step + "}", "}"]
    text = "".join((indent + line if line else "") + style.newline for line in (*lines, ""))
    return text.removeprefix(indent) + indent
