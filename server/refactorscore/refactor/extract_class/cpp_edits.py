"""Moves members of a C++ class into a private nested struct, in its header and its sources together."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from tree_sitter import Node

from refactorscore.refactor.action import FileEdits, RefusedError
from refactorscore.refactor.extract_class.cpp_parts import Definition, initialisers, starts_empty
from refactorscore.refactor.extract_class.moving import MemberLayout, delegation, removals, with_comments
from refactorscore.refactor.extract_class.parts import Part
from refactorscore.refactor.layout.edits import edited_text, insertion, list_removals
from refactorscore.refactor.layout.placement import declaration_start, ends_line, with_trailing_comments
from refactorscore.refactor.layout.style import file_style, indent_at
from refactorscore.refactor.uses.members import Member, MemberUses, whole_name
from refactorscore.refactor.uses.occurrences import open_file, words_in
from refactorscore.semantic.names.standard_names import KEYWORDS
from refactorscore.semantic.workspace import Workspace
from refactorscore.symbols.declarations import TypeSymbol
from refactorscore.symbols.index import Found
from refactorscore.syntax.declarators import text_of
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.units import Class, FunctionKind, Method, span_of
from refactorscore.text.snapshot import Edit, Span


class CppMove:
    """The struct takes the first moved field's place. A method that is not private stays as a delegate."""

    def __init__(
        self,
        parsed: ParsedFile,
        workspace: Workspace,
        owner: Class,
        found: Found[TypeSymbol],
        group: Sequence[Part],
        definitions: Mapping[Method, Definition],
    ) -> None:
        self._parsed = parsed
        self._workspace = workspace
        self._owner = owner
        self._found = found
        self._group = group
        self._definitions = definitions
        self._fields = [field for part in group for field in part.fields]
        if not self._fields:
            raise RefusedError("The members hold no data, so they would do better as functions")
        self._moved: dict[str, list[Span]] = defaultdict(list)
        for part in group:
            self._moved[workspace.path] += (each.span for each in part.declarations)
            for definition in (definitions[method] for method in part.methods):
                self._moved[definition.workspace.path].append(definition.function.span)
        self._check_declared_in_time()

    def _check_declared_in_time(self) -> None:
        parsed, at = self._parsed, self._fields[0].span.start
        later = [each for each in self._owner.body.named_children if each.start_byte > at]
        declared = {
            each.name for each in self._owner.fields if "static" in each.modifiers and each.span.start > at
        }
        declared |= {each.name for each in parsed.classes if at < each.span.start < self._owner.span.end}
        for member in later:
            specifier = member.child_by_field_name("type") or member
            if member.type in ("alias_declaration", "type_definition") or (
                specifier.type.endswith("_specifier") and specifier.type != "sized_type_specifier"
            ):
                declared |= words_in(parsed, span_of(member)) - words_in(parsed, Span(0, at))
        for span in self._moved[self._workspace.path]:
            for name in (
                sorted(words_in(parsed, span) & declared - KEYWORDS[parsed.language])
                if self._owner.span.contains(span)
                else ()
            ):
                raise RefusedError(f"`{name}` is declared after the place where the new class would stand")

    def edits(self, class_name: str, field_name: str) -> list[FileEdits]:
        edits: dict[str, list[Edit]] = defaultdict(list)
        for part in self._group:
            for path, use in self._uses(part) if part.is_private else ():
                edits[path].append(insertion(use.start_byte, field_name + "."))
        for method, definition in self._definitions.items():
            if method.kind is FunctionKind.CONSTRUCTOR:
                edits[definition.workspace.path] += self._constructor(definition, field_name)
        self._move_declarations(edits[self._workspace.path], class_name, field_name)
        for part in self._group:
            for method in (each for each in part.methods if each.function is None):
                _, seen, function = self._definitions[method]
                edits[seen.path].append(insertion(function.name_span.start, class_name + "::"))
                if not part.is_private:
                    edits[seen.path].append(_delegate_outside(self._definitions[method], field_name))
        return [
            FileEdits(path, open_file(self._parsed, self._workspace, path)[0], tuple(sorted(each)))
            for path, each in sorted(edits.items())
            if each
        ]

    def _uses(self, part: Part) -> Iterator[tuple[str, Node]]:
        """Those that now have to go through the new field."""
        index = self._workspace.index
        has_friends = "friend" in words_in(self._parsed, self._owner.span)
        member = Member(self._found, part.name, is_method=bool(part.methods), is_hidden=not has_friends)
        for path, symbols in index.files():
            if not symbols.mentions(part.name) or not (
                has_friends or symbols.macros or symbols.mentions(self._owner.name)
            ):
                continue
            for use in MemberUses(*open_file(self._parsed, self._workspace, path), member).find():
                whole = whole_name(use)
                parent = whole.parent or whole
                is_member = parent.type == "field_expression" and parent.children[-1] == whole
                is_declared = not is_member and (
                    use.type == "field_identifier" or parent.type == "function_declarator"
                )
                is_moved = any(span.contains(span_of(use)) for span in self._moved[path])
                if is_declared or (is_moved and (not is_member or parent.children[0].type == "this")):
                    continue
                if whole != use:
                    raise RefusedError(f"`{part.name}` is used in a way that cannot follow it")
                yield path, use

    def _move_declarations(self, edits: list[Edit], class_name: str, field_name: str) -> None:
        parsed, layout = self._parsed, MemberLayout(self._parsed, self._owner)
        members, cut, stubs, emptied = [], [], [], []
        declarations = [(each, part) for part in self._group for each in part.declarations]
        for declaration, part in sorted(declarations, key=lambda each: (bool(each[1].fields), each[0].span)):
            span = with_comments(parsed, declaration.span) if part.is_private else declaration.span
            text = edited_text(parsed, span, edits)
            members.append((text, bool(part.fields)))
            emptied.append(span)
            if part.is_private:
                cut.append(span)
            elif isinstance(declaration, Method) and declaration.function:
                body = declaration.function.body_span
                stubs.append(Edit(body, delegation(parsed, declaration, body, span.start, field_name + ".")))
        edits[:] = [each for each in edits if not any(span.contains(each.span) for span in emptied)]
        struct = layout.nested_class(f"struct {class_name}", members)
        text = f"{struct};{layout.newline}{layout.indent}{class_name} {field_name};"
        edits += (*stubs, layout.put_before(self._fields[0].span, text, cut), *removals(parsed, cut))

    def _constructor(self, definition: Definition, field_name: str) -> Iterator[Edit]:
        parsed, _, function = definition
        items, names = initialisers(function), {each.name: each for each in self._fields}
        moved = [each for each in items if text_of(each.children[0]) in names]
        if not moved:
            return
        if moved == items:
            whole = items[0].parent or items[0]
            yield Edit(Span((whole.prev_sibling or whole).end_byte, whole.end_byte), "")
        else:
            yield from list_removals(items, moved)
        style, indent = file_style(parsed), indent_at(parsed, function.span.start)
        at, line = function.body.start_byte + 1, style.newline + indent + style.indent
        values = ((text_of(each.children[0]), parsed.text(each.children[-1])[1:-1].strip()) for each in moved)
        assignments = [
            f"{field_name}.{name} = {value or '{}'};"
            for name, value in values
            if value or not starts_empty(names[name])
        ]
        if not assignments:
            return
        if ends_line(parsed, with_trailing_comments(parsed, at)):
            yield insertion(with_trailing_comments(parsed, at), "".join(line + each for each in assignments))
        elif not parsed.text(function.body)[1:-1].strip():
            yield Edit(
                Span(at, function.body.end_byte - 1),
                "".join(line + each for each in assignments) + style.newline + indent,
            )
        else:
            yield insertion(at, " " + " ".join(assignments))


def _delegate_outside(definition: Definition, field_name: str) -> Edit:
    parsed, _, function = definition
    start, body = declaration_start(parsed, function.span.start), function.body_span
    head = parsed.lexed.uncommented[start : body.start].decode()
    gap = parsed.snapshot.newline * 2 + indent_at(parsed, start)
    text = head + delegation(parsed, function, body, start, field_name + ".")
    return insertion(with_trailing_comments(parsed, function.span.end), gap + text)
