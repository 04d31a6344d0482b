"""Moves members of a Java class into a private nested class."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tree_sitter import Node

from refactorscore.refactor.action import FileEdits, RefusedError
from refactorscore.refactor.extract_class.java_parts import is_instance_initialiser
from refactorscore.refactor.extract_class.moving import MemberLayout, delegation, removals, with_comments
from refactorscore.refactor.extract_class.parts import Part
from refactorscore.refactor.layout.edits import edited_text, insertion
from refactorscore.refactor.layout.placement import with_trailing_comments
from refactorscore.refactor.uses.members import Member, MemberUses
from refactorscore.refactor.uses.occurrences import check_no_string_names, open_file
from refactorscore.semantic.workspace import Workspace
from refactorscore.symbols.declarations import TypeSymbol
from refactorscore.symbols.index import Found
from refactorscore.syntax.declarators import text_of
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.units import Class, Field, Method, span_of
from refactorscore.text.snapshot import Edit, Span

_ACCESS = ("public", "protected", "private")


@dataclass
class JavaMove:
    """A method that is not private stays behind as a one-line delegate, with its documentation."""

    _parsed: ParsedFile
    _workspace: Workspace
    _owner: Class
    _found: Found[TypeSymbol]
    _group: Sequence[Part]

    def __post_init__(self) -> None:
        self._moved = [each.span for part in self._group for each in part.declarations]

    def edits(self, class_name: str, field_name: str) -> list[FileEdits]:
        parsed, layout = self._parsed, MemberLayout(self._parsed, self._owner)
        prefixes = {part: (class_name if part.is_static else field_name) + "." for part in self._group}
        redirects = {
            part: list(self._redirects(part, prefixes[part])) for part in self._group if part.is_private
        }
        rewrites = [edit for edits in redirects.values() for edit in edits]
        members, cut, edits = [], [], [each for each in rewrites if not self._is_moved(each.span.start)]
        declarations = [(each, part) for part in self._group for each in part.declarations]
        for declaration, part in sorted(declarations, key=lambda each: (not each[1].fields, each[0].span)):
            is_shared = not part.is_private or any(
                not self._is_moved(each.span.start) for each in redirects[part]
            )
            span = with_comments(parsed, declaration.span) if part.is_private else declaration.span
            text = edited_text(parsed, span, [*rewrites, *self._dropped_modifiers(declaration, is_shared)])
            members.append((text, bool(part.fields)))
            if part.is_private:
                cut.append(span)
            elif isinstance(declaration, Method) and declaration.function:
                body = declaration.function.body_span
                edits.append(
                    Edit(
                        body,
                        delegation(parsed, declaration, body, declaration.name_span.start, prefixes[part]),
                    )
                )
        nested = layout.nested_class(f"private static final class {class_name}", members)
        last = self._owner.body.children[0]
        if not all(part.is_static for part in self._group):
            first = self._first_of_the_instance()
            field = f"private final {class_name} {field_name} = new {class_name}();"
            edits.append(
                layout.put_before(span_of(first), field, cut, is_spaced=first.type != "field_declaration")
            )
        for member in self._owner.body.children[1:-1]:
            last = last if any(span.contains(span_of(member)) for span in cut) else member
        at = with_trailing_comments(parsed, last.end_byte)
        edits += (insertion(at, layout.newline * 2 + layout.indent + nested), *removals(parsed, cut))
        return [FileEdits(self._workspace.path, parsed, tuple(sorted(edits)))]

    def _is_moved(self, offset: int) -> bool:
        return any(span.start <= offset < span.end for span in self._moved)

    def _redirects(self, part: Part, prefix: str) -> Iterator[Edit]:
        for path, symbols in self._workspace.index.files():
            if symbols.mentions(part.name) and symbols.mentions(self._owner.name):
                check_no_string_names(open_file(self._parsed, self._workspace, path)[0], path, part.name)
        member = Member(self._found, part.name, is_method=bool(part.methods), is_hidden=True)
        names = {each.name_span for each in part.declarations}
        for use in MemberUses(self._parsed, self._workspace, member).find():
            receiver = _receiver(use)
            is_own = receiver is None or receiver.type == "this"
            if span_of(use) in names or (is_own and self._is_moved(use.start_byte)):
                continue
            parent = use.parent or use
            is_indirect = parent.type in ("method_reference", "scoped_identifier")
            if is_indirect or (part.is_static and receiver and text_of(receiver) != self._owner.name):
                raise RefusedError(f"`{part.name}` is used in a way that cannot follow it")
            yield insertion(use.start_byte, prefix)

    def _dropped_modifiers(self, declaration: Field | Method, is_shared: bool) -> Iterator[Edit]:
        node = self._parsed.tree.root_node.descendant_for_byte_range(*declaration.span)
        modifiers = node.children[0] if node else None
        for each in modifiers.children if modifiers and modifiers.type == "modifiers" else ():
            if (is_shared and each.type in _ACCESS) or text_of(each) in ("@Override", "@Deprecated"):
                rest = self._parsed.snapshot.data[each.end_byte : declaration.span.end]
                yield Edit(Span(each.start_byte, declaration.span.end - len(rest.lstrip())), "")

    def _first_of_the_instance(self) -> Node:
        """The new field goes before it, since other initialisers may use that field."""
        members = self._owner.body.named_children
        routines = (
            each for each in members if each.type in ("constructor_declaration", "method_declaration")
        )
        return next(filter(is_instance_initialiser, members), None) or next(routines)


def _receiver(use: Node) -> Node | None:
    parent = use.parent or use
    receiver = parent.child_by_field_name("object")
    return (
        receiver
        if receiver != use
        and use in (parent.child_by_field_name("name"), parent.child_by_field_name("field"))
        else None
    )
