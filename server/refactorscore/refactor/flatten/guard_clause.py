"""Guard Clause."""

from __future__ import annotations

import re

from tree_sitter import Node

from refactorscore.refactor.action import Example, RefactoringKind, RefusedError
from refactorscore.refactor.flatten.branches import Branch, If, check_in_plain_sight
from refactorscore.refactor.flatten.conditions import negated
from refactorscore.refactor.flatten.lifting import check_can_lift, stands_in_block
from refactorscore.refactor.flatten.places import Change, Flattening
from refactorscore.refactor.layout.placement import ends_line
from refactorscore.refactor.layout.style import file_style, guard_habit, indent_at, starts_line
from refactorscore.refactor.uses.noreturn import never_returns
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.semantic.flow.completion import JUMPS, completes
from refactorscore.semantic.types.written import return_type
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.units import FunctionKind, span_of
from refactorscore.text.snapshot import Edit, Span

_SIMPLE_JUMP = re.compile(r"\w+\s*(?:-?[\w.:]+|\(-?\w+\))?;")


def _rewrite(body: AnalysedBody, statement: If) -> Change | None:
    if not stands_in_block(body.parsed, statement):
        return None
    if statement.otherwise:
        return _from_shorter_branch(body, statement, statement.otherwise)
    if not _is_worth_lifting(statement.then):
        return None
    following = statement.node.next_named_sibling
    if following is not None and following.type in JUMPS and following.type != "yield_statement":
        return _from_following_jump(body, statement, following)
    jump = _jump_at_end(body, statement.node)
    if jump is None:
        return None
    _check(body, statement, statement.then, runs_on=False)
    guard = _one_jump(body.parsed, statement, jump)
    return _inverted(body, statement, guard, jump, statement.then.end)


def _from_following_jump(body: AnalysedBody, statement: If, jump: Node) -> Change | None:
    """`if (c) { … } return x;`. The jump moves into the guard, or is copied if the branch runs into it."""
    parsed, then = body.parsed, statement.then
    text, runs_on = parsed.text(jump), completes(body, then.node)
    if runs_on is not False and not _SIMPLE_JUMP.fullmatch(text):
        return None
    if runs_on is False and (then.size < 3 and not _has_control(then)):
        return None
    if parsed.repairs_in(Span(statement.node.end_byte, jump.end_byte)):
        raise RefusedError("A macro or a directive follows the `if`")
    _check_certain(body, runs_on)
    reads_nothing = not parsed.nodes(jump, ("identifier", "qualified_identifier", "field_identifier"))
    _check(body, statement, then, runs_on=runs_on is not False and not reads_nothing)
    if runs_on is not False:
        return _inverted(body, statement, _one_jump(parsed, statement, text), text, then.end)
    moved = Branch(parsed, jump, then.end)
    if not ends_line(parsed, moved.end) or jump.next_named_sibling:
        return None
    lines = moved.lines(_inner_indent(parsed, statement))
    guard = _one_jump(parsed, statement, text) if lines.strip() == text else _block(parsed, statement, lines)
    return _inverted(body, statement, guard, text, moved.end)


def _from_shorter_branch(body: AnalysedBody, statement: If, otherwise: Branch) -> Change | None:
    parsed, node = body.parsed, statement.node
    if otherwise.node.type == "if_statement":
        return None
    is_inverted = otherwise.size < statement.then.size
    short, long = (otherwise, statement.then) if is_inverted else (statement.then, otherwise)
    runs_on = completes(body, short.node)
    jump = "" if runs_on is False else _jump_at_end(body, node)
    # A first branch that leaves already is a case for Remove Else After Return.
    if jump is None or not _is_worth_lifting(long) or not (is_inverted or jump) or 2 * short.size > long.size:
        return None
    _check_certain(body, runs_on)
    _check(body, statement, long, runs_on=node.next_named_sibling is not None)
    inner = _inner_indent(parsed, statement)
    lines = statement.else_lines(inner) if is_inverted else short.lines(inner)
    lines += parsed.snapshot.newline + inner + jump if jump else ""
    only = parsed.text(short.statements[0]) if short.statements else jump
    is_one_jump = lines.strip() == only and (not short.statements or short.statements[0].type in JUMPS)
    guard = _one_jump(parsed, statement, only) if is_one_jump else _block(parsed, statement, lines)
    if is_inverted:
        return _inverted(body, statement, guard, jump, otherwise.end)
    text = guard + statement.else_lines(indent_at(parsed, node.start_byte))
    return Change(_title(jump), long.inside, [Edit(Span(statement.head.end_byte, otherwise.end), text)])


def _inverted(body: AnalysedBody, statement: If, guard: str, jump: str, end: int) -> Change:
    lifted = statement.then.lines(indent_at(body.parsed, statement.node.start_byte))
    edits = [
        Edit(span_of(statement.condition), negated(body, statement.condition)),
        Edit(Span(statement.head.end_byte, end), guard + lifted),
    ]
    return Change(_title(jump), statement.then.inside, edits)


def _title(jump: str) -> str:
    keyword = re.split(r"\W", jump)[0]
    return f"Leave early with a guard clause ({keyword})" if keyword else "Leave early with a guard clause"


def _check(body: AnalysedBody, statement: If, lifted: Branch, *, runs_on: bool) -> None:
    check_in_plain_sight(body, statement)
    check_can_lift(body, statement, lifted, runs_on=runs_on)


def _check_certain(body: AnalysedBody, runs_on: bool | None) -> None:
    if runs_on is None and body.language is Language.JAVA:
        raise RefusedError("The end of the branch may be unreachable, and Java allows no statement there")


def _is_worth_lifting(branch: Branch) -> bool:
    return len(branch.statements) > 1 or _has_control(branch)


def _has_control(branch: Branch) -> bool:
    return any(each.type in branch.parsed.grammar.nesting for each in branch.statements)


def _jump_at_end(body: AnalysedBody, node: Node) -> str | None:
    """The statement that does what running off the end of `node` does, if there is one."""
    parsed = body.parsed
    while (parent := node.parent) is not None:
        is_block = parent.type in parsed.grammar.blocks
        if is_block and node.next_named_sibling:
            return None
        before = Span((parent.prev_sibling or parent).end_byte, parent.start_byte + 1)
        if parsed.repairs_in(Span(node.end_byte, parent.end_byte)) and is_block:
            raise RefusedError("A macro or a directive follows the `if`")
        if parent == body.function.node:
            return "return;" if _may_return_nothing(body) else None
        is_loop = parent.type in parsed.grammar.loops and parent.child_by_field_name("body") == node
        if not (is_loop or is_block or parent.type in ("if_statement", "else_clause")):
            return None
        hidden = Span(parent.start_byte, parent.start_byte + 1) if is_loop else before
        if parent != body.function.body and parsed.repairs_in(hidden):
            raise RefusedError("A macro or a directive heads the code around the `if`")
        if is_loop:
            return "continue;"
        node = parent
    return None


def _may_return_nothing(body: AnalysedBody) -> bool:
    parsed, function = body.parsed, body.function
    if never_returns(body):
        return False
    if function.kind in (FunctionKind.CONSTRUCTOR, FunctionKind.DESTRUCTOR):
        return function.node.type != "compact_constructor_declaration"
    if function.kind not in (FunctionKind.FUNCTION, FunctionKind.METHOD):
        return False
    result = return_type(parsed, function.node)
    return result is not None and result.is_void


def _inner_indent(parsed: ParsedFile, statement: If) -> str:
    first = next(iter(statement.then.statements), None)
    if first and starts_line(parsed, first.start_byte) and first.type != "labeled_statement":
        return indent_at(parsed, first.start_byte)
    return indent_at(parsed, statement.node.start_byte) + file_style(parsed).indent


def _block(parsed: ParsedFile, statement: If, lines: str) -> str:
    """The braces stand as those of the `if` did."""
    then, newline = statement.then, parsed.snapshot.newline
    own_line = (
        starts_line(parsed, then.node.start_byte)
        if then.is_braced
        else file_style(parsed).block_brace_on_own_line
    )
    indent = indent_at(parsed, (then.node if own_line and then.is_braced else statement.node).start_byte)
    is_tight = then.is_braced and then.start == then.node.start_byte
    gap = newline + indent if own_line else "" if is_tight else " "
    return f"{gap}{{{lines}{newline}{indent}}}"


def _one_jump(parsed: ParsedFile, statement: If, jump: str) -> str:
    line = parsed.snapshot.newline + _inner_indent(parsed, statement) + jump
    habit = guard_habit(parsed) or "braces"
    if habit == "braces" or "\n" in jump:
        return _block(parsed, statement, line)
    if habit == "next line" or "\n" in parsed.text(statement.head):
        return (
            parsed.snapshot.newline
            + indent_at(parsed, statement.node.start_byte)
            + file_style(parsed).indent
            + jump
        )
    return " " + jump


GUARDS: Flattening = Flattening(_rewrite, lambda: GUARD_CLAUSE)
GUARD_CLAUSE: RefactoringKind = RefactoringKind(
    id="guard-clause",
    lsp_kind="refactor.rewrite.guardClause",
    offer=GUARDS.offer,
    search=GUARDS.search,
    takes_name=False,
    fixes=("deep-nesting", "complex-method"),
    what="""
        Leaves early with `return` or `continue`, so that the main branch of an `if` needs no nesting. It
        is offered on an `if` that ends a loop or a function without a result, that a jump follows, or whose
        short `else` leaves. A comparison is turned round only if its types rule out NaN and overloads;
        otherwise it becomes `!(…)`. In C++, `!`, `&&` and `||` count as built in unless the workspace
        overloads them.
    """,
    refuses="""
        a variable of the branch would clash with another name, be destroyed later, be passed by a jump, or
        follow a statement in a C89 file; the `if` declares a variable or is `constexpr`; a macro or `#if`
        hides part of it; or a Java statement might become unreachable.
    """,
    example=Example(
        Language.C,
        before="""
            void flush(struct job *job, int limit) {
                «if (job && limit > 0) {
                    send(job, limit);
                    release(job);
                }»
            }
        """,
        after="""
            void flush(struct job *job, int limit) {
                if (!job || limit <= 0) {
                    return;
                }
                send(job, limit);
                release(job);
            }
        """,
    ),
)
