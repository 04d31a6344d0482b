"""Reads an `if` statement, and lays its branches out at another indentation."""

from __future__ import annotations

from dataclasses import dataclass

from tree_sitter import Node

from refactorscore.refactor.action import RefusedError
from refactorscore.refactor.layout.placement import ends_line, with_trailing_comments
from refactorscore.refactor.layout.style import file_style, indent_at, reindent_text, starts_line
from refactorscore.refactor.uses.occurrences import words_in
from refactorscore.semantic.flow.body import AnalysedBody, analysed_body
from refactorscore.semantic.macros import is_in_force
from refactorscore.semantic.workspace import Workspace
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.repairs import RepairKind
from refactorscore.syntax.units import span_of
from refactorscore.text.snapshot import Span


@dataclass(frozen=True)
class Branch:
    parsed: ParsedFile
    node: Node
    start: int
    """Just behind the condition or the `else`, so that the comments there belong to the branch."""

    @property
    def is_braced(self) -> bool:
        return self.node.type in self.parsed.grammar.blocks

    @property
    def statements(self) -> list[Node]:
        return self.node.named_children if self.is_braced else [self.node]

    @property
    def end(self) -> int:
        return with_trailing_comments(self.parsed, self.node.end_byte)

    @property
    def inside(self) -> Span:
        start, end = span_of(self.node)
        return Span(start + 1, end - 1) if self.is_braced else Span(self.start, self.end)

    @property
    def size(self) -> int:
        """In statements, at any depth."""
        return self.parsed.lexed.skeleton.count(b";", *span_of(self.node))

    def lines(self, indent: str) -> str:
        """Its statements and comments without the braces. Each line follows a line break."""
        parsed = self.parsed
        first = next((each for each in self.statements if each.type != "labeled_statement"), self.node)
        old = indent_at(parsed, first.start_byte)
        if self.is_braced and not starts_line(parsed, first.start_byte):
            old += file_style(parsed).indent
        inside = relaid(parsed, self.inside, old, indent)
        if not self.is_braced:
            return inside
        before, after = Span(self.start, self.node.start_byte), Span(self.node.end_byte, self.end)
        return comment_lines(parsed, before, indent) + inside + comment_lines(parsed, after, indent)


@dataclass(frozen=True)
class If:
    node: Node
    head: Node
    """The condition with its parentheses."""
    then: Branch
    otherwise: Branch | None
    else_start: int

    @classmethod
    def of(cls, parsed: ParsedFile, node: Node) -> If | None:
        head, then = node.child_by_field_name("condition"), node.child_by_field_name("consequence")
        if node.type != "if_statement" or node.has_error or head is None or then is None:
            return None
        otherwise, else_start = None, node.end_byte
        if rest := node.child_by_field_name("alternative"):
            keyword, rest = rest.children if rest.type == "else_clause" else node.children[-2:]
            otherwise, else_start = Branch(parsed, rest, keyword.end_byte), keyword.start_byte
        return cls(node, head, Branch(parsed, then, head.end_byte), otherwise, else_start)

    @property
    def condition(self) -> Node:
        return self.head.named_children[-1]

    @property
    def last(self) -> Branch:
        return self.otherwise or self.then

    def else_lines(self, indent: str) -> str:
        """The `else` branch, with the comments above the keyword."""
        above = comment_lines(self.then.parsed, Span(self.then.end, self.else_start), indent)
        return above + self.otherwise.lines(indent) if self.otherwise else ""


def if_at(parsed: ParsedFile, selection: Span, workspace: Workspace) -> tuple[If, AnalysedBody] | None:
    """The `if` that is selected whole, or whose head or `else` has the cursor."""
    function = parsed.function_at(selection.start)
    node = parsed.tree.root_node.named_descendant_for_byte_range(selection.start, selection.start + 1)
    while node is not None and not node.type.endswith("_statement"):
        node = node.parent
    if function is None or node is None or not (found := If.of(parsed, node)):
        return None
    keywords = [Span(node.start_byte, found.head.end_byte), Span(found.else_start, found.else_start + 4)]
    is_cursor = selection.start == selection.end and any(each.touches(selection.start) for each in keywords)
    is_whole = selection.start == node.start_byte and node.end_byte <= selection.end <= found.last.end
    return (found, analysed_body(parsed, function, workspace)) if is_cursor or is_whole else None


def check_in_plain_sight(body: AnalysedBody, statement: If) -> None:
    """Refuses unless the compiler sees the same condition and branches as the syntax tree shows."""
    parsed, node, head = body.parsed, statement.node, statement.head
    if body.function.has_error or body.hazards.barrier.offset == 0:
        raise RefusedError(body.hazards.barrier.reason or "The function has a syntax error")
    if head.named_child_count > 1 or statement.condition.type == "declaration":
        raise RefusedError("The `if` declares a variable or has an initialiser, which ends with it")
    if node.children[1] != head:
        raise RefusedError("`if constexpr` decides which code is compiled")
    braced = [each for each in (statement.then, statement.otherwise) if each and each.is_braced]
    insides = [each.inside for each in braced]
    if statement.otherwise and statement.otherwise.node.type == "if_statement":
        insides.append(span_of(statement.otherwise.node))
    around = Span((node.prev_sibling or node).end_byte, (node.next_sibling or node).start_byte)
    for repair in parsed.repairs_in(Span(min(around.start, node.start_byte), max(around.end, node.end_byte))):
        is_harmless = repair.kind is RepairKind.CONDITIONAL and not repair.span.overlaps(span_of(node))
        if not is_harmless and not any(each.contains(repair.span) for each in insides):
            raise RefusedError("A macro or a directive is part of the `if`")
    if not all(_closes_its_conditionals(parsed, each) for each in insides):
        raise RefusedError("An `#if` crosses a brace of the `if`")
    for word in sorted(words_in(parsed, span_of(node))) if body.language.traits.has_preprocessor else ():
        if any(_is_fragment(each.symbol.body) for each in body.index.macros(word)):
            raise RefusedError(f"The macro `{word}` holds part of a statement")
    for branch in (statement.then, statement.otherwise):
        if branch and branch.node.type == "expression_statement" and may_hide_statements(body, branch.node):
            raise RefusedError("A branch without braces is a macro, which may be several statements")
    if not ends_line(parsed, statement.last.end):
        raise RefusedError("More code follows the `if` on its last line")


def may_hide_statements(body: AnalysedBody, statement: Node) -> bool:
    """Whether it is the use of a macro that is unknown, or that is not one expression or `do` loop."""
    first = statement.children[0]
    name = body.parsed.text(first.children[0] if first.type == "call_expression" else first)
    if not body.macros.effects(name):
        return body.macros.is_unresolved(name)
    texts = (each.symbol.body for each in body.index.macros(name))
    return any((";" in text or text.startswith("if")) and not text.startswith("do") for text in texts)


def _is_fragment(macro: str) -> bool:
    return macro.count("{") != macro.count("}") or macro.startswith("}") or "else" in macro.split()[:1]


def _closes_its_conditionals(parsed: ParsedFile, span: Span) -> bool:
    names = [each.name for each in parsed.directives if span.contains(each.span)]
    opened = sum(name.startswith("if") for name in names)
    return not names or (opened == names.count("endif") and is_in_force(parsed, *span))


def relaid(parsed: ParsedFile, span: Span, old_indent: str, indent: str) -> str:
    """The text on lines of its own, each after a line break."""
    text, newline = parsed.text(span).rstrip(), parsed.snapshot.newline
    if not text:
        return ""
    gap = text[: len(text) - len(text.lstrip())]
    lead = gap.rpartition(newline[-1])[2] if newline[-1] in gap else old_indent
    return reindent_text(newline + lead + text.lstrip(), parsed.language, old_indent, indent)


def comment_lines(parsed: ParsedFile, gap: Span, indent: str) -> str:
    """`gap` holds only white space and comments."""
    comments = gap.trimmed(parsed.snapshot.data)
    return relaid(parsed, comments, indent_at(parsed, comments.start), indent)
