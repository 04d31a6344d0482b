"""What a macro can do to the code around it, judged from the tokens of its definitions."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from tree_sitter import Node

from refactorscore.semantic.names import standard_names
from refactorscore.semantic.workspace import Workspace
from refactorscore.symbols.declarations import MacroSymbol
from refactorscore.syntax.languages import Language, is_header
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.tokens import PREPROCESSOR_TOKENS

_NAME = re.compile(r"(?!\d)[\w$]+")
_MACRO_LIKE = re.compile(r"(?:[A-Za-z][a-z]{0,3}_)?_*[A-Z][A-Z\d_]+|\w*(?:_return|return_|_goto|goto_)\w*")
_ASSERTION = re.compile(r"assert|panic", re.I)
_ASSIGNMENTS = frozenset(("=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "++", "--"))
_LOOPS = ("do", "for", "while", "switch")
_KEYWORDS = standard_names.KEYWORDS[Language.CPP]
_DEEPEST = 40

Operand = str | int
"""A free name, or the position of a parameter."""


@dataclass
class MacroEffects:
    """What a macro may do, summed over all its definitions and over the macros that they use."""

    names: set[str] = field(default_factory=set)
    """Free identifiers, which mean whatever they mean where the macro is used."""
    assigned: set[Operand] = field(default_factory=set)
    addressed: set[Operand] = field(default_factory=set)
    measured: set[Operand] = field(default_factory=set)
    """Operands of `sizeof` or `typeof`."""
    spelled: set[Operand] = field(default_factory=set)
    """Pasted, made a string or used as a member's name, so the spelling matters."""
    yielded: set[Operand] = field(default_factory=set)
    """May be the macro's own value, which its user can assign."""
    variadic_from: int | None = None
    returns: bool = False
    branches: bool = False
    """It holds a label, a jump within the function, or half a block."""
    placed: bool = False
    """It uses `__LINE__`, `__func__` or the stack frame. The message of a failed assertion does not count."""
    declares: bool = False
    pastes: bool = False
    is_constant: bool = True
    is_loop: bool = True
    is_opaque: bool = False
    """It uses a macro that cannot be found."""

    @property
    def jumps(self) -> bool:
        return self.returns or self.branches or self.is_opaque

    def operand(self, position: int) -> int:
        return position if self.variadic_from is None else min(position, self.variadic_from)


class Macros:
    def __init__(self, parsed: ParsedFile, workspace: Workspace) -> None:
        self._parsed = parsed
        self._workspace = workspace
        self._known: dict[str, MacroEffects | None] = {}
        self._depth = 0

    def effects(self, name: str) -> MacroEffects | None:
        """None if no macro has this name."""
        if name not in self._known:
            self._known[name] = None  # A macro is not expanded inside itself.
            if definitions := self._definitions(name):
                self._known[name] = self._summary(name, definitions)
        return self._known[name]

    def effects_of_text(self, text: str) -> MacroEffects:
        """The effects of code that the syntax tree does not show, read as if it were a macro's body."""
        return self._summary("", [MacroSymbol("", None, text)])

    def is_unresolved(self, name: str) -> bool:
        """Whether a call of `name` looks like the use of a macro, although nothing defines one."""
        return (
            self._parsed.language.traits.has_preprocessor
            and _MACRO_LIKE.fullmatch(name) is not None
            and name not in standard_names.PLAIN_MACROS
            and self.effects(name) is None
            and not self.is_declared(name)
        )

    def may_be_unread(self, name: str) -> bool:
        """Whether `name` is unknown while the file includes project headers that are still to be indexed."""
        index = self._workspace.index
        own = None if index.complete else index.file(self._workspace.path)
        return (
            own is not None
            and any(each.startswith('"') for each in own.imports)
            and name not in _KEYWORDS
            and name not in standard_names.C_FUNCTIONS
            and name not in standard_names.PLAIN_MACROS
            and not self.is_declared(name)
        )

    def is_function(self, name: str) -> bool:
        return bool(self._workspace.index.functions(name))

    def is_declared(self, name: str) -> bool:
        index = self._workspace.index
        return bool(index.functions(name) or index.types(name) or index.typedefs(name) or index.globals(name))

    def enclosing_call(self, node: Node) -> str | None:
        """The macro, known or likely, in whose arguments `node` lies."""
        if not self._parsed.language.traits.has_preprocessor:
            return None
        while (parent := node.parent) is not None:
            callee = parent.child_by_field_name("function") if node.type == "argument_list" else None
            if callee is not None and callee.type == "identifier":
                name = self._parsed.text(callee)
                if name in standard_names.PLAIN_MACROS or self.effects(name) or self.is_unresolved(name):
                    return name
            node = parent
        return None

    def _definitions(self, name: str) -> list[MacroSymbol]:
        if not self._parsed.language.traits.has_preprocessor:
            return []
        return [macro for path, macro in self._workspace.index.macros(name) if self._can_see(path)]

    def _can_see(self, path: str) -> bool:
        """Any header may be included by way of another; a source file only where it is named."""
        if path == self._workspace.path or is_header(path):
            return True
        own = self._workspace.index.file(self._workspace.path)
        return own is None or any(PurePath(path).name in each for each in own.imports)

    def _summary(self, name: str, definitions: Sequence[MacroSymbol]) -> MacroEffects:
        if self._depth == _DEEPEST:
            return MacroEffects(is_constant=False, is_loop=False, is_opaque=True)
        effects = MacroEffects()
        self._depth += 1
        for definition in definitions:
            _Definition(self, definition, effects).read()
        self._depth -= 1
        if _ASSERTION.search(name) and not effects.names & standard_names.FRAME_NAMES:
            effects.placed = False
            effects.spelled = effects.spelled if effects.pastes else set()
        return effects


class _Definition:
    """Adds the effects of one definition to those of the macro."""

    def __init__(self, macros: Macros, macro: MacroSymbol, effects: MacroEffects) -> None:
        self._macros = macros
        self._effects = effects
        self._is_alias = macro.parameters is None and _NAME.fullmatch(macro.body) is not None
        # Padding spares every look at a neighbour a bounds check.
        self._tokens = ["", *map(bytes.decode, PREPROCESSOR_TOKENS.findall(macro.body.encode())), ""]
        self._positions: dict[str, int] = {}
        for position, parameter in enumerate(macro.parameters or ()):
            self._positions[parameter.removesuffix("...") or "__VA_ARGS__"] = position
            if parameter.endswith("..."):
                effects.variadic_from = position
        effects.is_constant &= macro.parameters is None and bool(macro.body)

    def read(self) -> None:
        tokens, effects = self._tokens, self._effects
        head = self._macros.effects(tokens[1])
        effects.is_loop &= tokens[1] in ("for", "while") or bool(head and head.is_loop)
        effects.pastes |= "##" in tokens
        effects.returns |= "return" in tokens
        effects.branches |= (
            "goto" in tokens
            or tokens.count("{") != tokens.count("}")
            or tokens[-2] in (":", "else")
            or ("switch" not in tokens and not {"case", "default"}.isdisjoint(tokens))
        )
        for at, calls, braces in self._walk():
            if tokens[at] in ("break", "continue"):
                effects.branches |= tokens[1] not in _LOOPS or (tokens[1], tokens[at]) == (
                    "switch",
                    "continue",
                )
                effects.branches |= not braces and tokens[1] != "while"
            elif tokens[at] in _ASSIGNMENTS or tokens[at] in (";", "{"):
                effects.is_constant = False
            elif _NAME.fullmatch(tokens[at]):
                effects.declares |= not braces and self._is_declared_at(at, bool(calls))
                self._read_name(at, calls)

    def _walk(self) -> Iterator[tuple[int, list[tuple[str, int]], int]]:
        """Each token's place, the (callee, argument position) of the parentheses around it, and its depth."""
        calls: list[tuple[str, int]] = []
        braces = 0
        for at, token in enumerate(self._tokens):
            yield at, calls, braces
            braces += (token == "{") - (token == "}")
            if token == "(":
                calls.append((self._tokens[at - 1], 0))
            elif token == ")" and calls:
                calls.pop()
            elif token == "," and calls:
                calls[-1] = (calls[-1][0], calls[-1][1] + 1)

    def _is_declared_at(self, at: int, in_parentheses: bool) -> bool:
        tokens = self._tokens
        start = at - 1
        while tokens[start] in ("*", "&"):
            start -= 1
        follows_type = tokens[start] == ">" or (
            _NAME.fullmatch(tokens[start]) is not None
            and (tokens[start] in standard_names.C_TYPE_KEYWORDS or tokens[start] not in _KEYWORDS)
        )
        if not follows_type or tokens[at] in _KEYWORDS:
            return False
        if tokens[at + 1] in ("=", ":") or (start == at - 1 and tokens[start] != ">" and not in_parentheses):
            return tokens[at + 1] in ("=", ":", ";", "[", "(", "{", "##", ",", "") and "?" not in tokens[:at]
        return not in_parentheses and tokens[at + 1] in (";", "") and (start == 1 or tokens[start - 1] == ";")

    def _read_name(self, at: int, calls: Sequence[tuple[str, int]]) -> None:
        tokens, effects = self._tokens, self._effects
        name = tokens[at]
        operand: Operand = self._positions.get(name, name)
        effects.placed |= name in standard_names.PLACE_NAMES or name in standard_names.FRAME_NAMES
        if tokens[at - 1] in (".", "->", "::", "#", "##") or tokens[at + 1] == "##":
            if isinstance(operand, int):
                effects.spelled.add(operand)
            return
        if isinstance(operand, str):
            if name in _KEYWORDS:
                return
            effects.names.add(name)
            self._inherit(name, is_called=tokens[at + 1] == "(")
        self._read_operand(operand, at, calls)

    def _inherit(self, name: str, is_called: bool) -> None:
        effects, inner = self._effects, self._macros.effects(name)
        if inner is None:
            effects.is_opaque |= is_called and self._macros.is_unresolved(name)
            effects.is_constant &= name.isupper() and not is_called
            return
        effects.names |= inner.names
        for mine, theirs in zip(_operand_sets(effects), _operand_sets(inner), strict=True):
            mine.update(each for each in theirs if isinstance(each, str) or self._is_alias)
        if self._is_alias and inner.variadic_from is not None:
            effects.variadic_from = inner.variadic_from
        effects.returns |= inner.returns
        effects.branches |= inner.branches
        effects.placed |= inner.placed
        effects.declares |= inner.declares and self._tokens[1] not in ("do", "{")
        effects.pastes |= inner.pastes
        effects.is_opaque |= inner.is_opaque
        effects.is_constant &= inner.is_constant

    def _read_operand(self, operand: Operand, at: int, calls: Sequence[tuple[str, int]]) -> None:
        tokens, effects = self._tokens, self._effects
        if any("sizeof" in callee or "typeof" in callee or callee == "decltype" for callee, _ in calls):
            effects.measured.add(operand)
        left, right, depth = at - 1, at + 1, len(calls)
        while True:
            if tokens[right] == "." and right + 2 < len(tokens):
                right += 2
            elif (tokens[left], tokens[right]) == ("(", ")") and not self._is_callee(tokens[left - 1]):
                left, right, depth = left - 1, right + 1, depth - 1
            else:
                break
        before, after = tokens[left], tokens[right]
        if before == "sizeof":
            effects.measured.add(operand)
        if after in ("->", "[", "("):
            return
        if before in ("++", "--") or after in ("++", "--"):
            effects.assigned.add(operand)
        elif after in _ASSIGNMENTS:
            if before != "*" or _NAME.fullmatch(tokens[left - 1]):
                effects.assigned.add(operand)
        elif before == "&" and not _NAME.fullmatch(tokens[left - 1].removeprefix("return")):
            effects.addressed.add(operand)
        elif before in ("(", ",") and after in (")", ",") and depth > 0:
            self._read_argument(operand, *calls[depth - 1])
        elif before in ("", ",", "?", ":") and after in ("", ")", ":"):
            effects.yielded.add(operand)

    def _read_argument(self, operand: Operand, callee: str, position: int) -> None:
        inner = self._macros.effects(callee)
        if inner is None:
            if callee in self._positions:
                self._effects.assigned.add(operand)
            return
        spreads = operand == self._effects.variadic_from
        for mine, theirs in zip(_operand_sets(self._effects), _operand_sets(inner), strict=True):
            if inner.operand(position) in theirs or (
                spreads and any(isinstance(each, int) for each in theirs)
            ):
                mine.add(operand)

    @staticmethod
    def _is_callee(token: str) -> bool:
        return _NAME.fullmatch(token) is not None and token not in _KEYWORDS


def _operand_sets(effects: MacroEffects) -> tuple[set[Operand], ...]:
    return effects.assigned, effects.addressed, effects.measured, effects.spelled, effects.yielded


def is_in_force(parsed: ParsedFile, start: int, end: int) -> bool:
    """Whether what stands at `start` is compiled whenever the code at `end` is."""
    depth = 0
    for directive in parsed.directives:
        if start <= directive.span.start < end:
            if depth == 0 and directive.name.startswith(("el", "endif")):
                return False
            depth += directive.name.startswith("if") - (directive.name == "endif")
    return True
