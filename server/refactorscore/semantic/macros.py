"""What a macro can do to the code around it, judged from the tokens of its definitions."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath

from tree_sitter import Node

from refactorscore.semantic.names import standard_names
from refactorscore.semantic.types.written import spelled_type
from refactorscore.semantic.workspace import Workspace
from refactorscore.symbols.declarations import MacroSymbol
from refactorscore.symbols.headers.included import IncludedHeaders, included_headers
from refactorscore.syntax.languages import Language, is_header
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.tokens import PREPROCESSOR_TOKENS

_NAME = re.compile(r"(?!\d)[\w$]+")
_MACRO_LIKE = re.compile(r"(?:[A-Za-z][a-z]{0,3}_)?_*[A-Z][A-Z\d_]+|\w*(?:_return|return_|_goto|goto_)\w*")
_ASSERTION = re.compile(r"assert|panic", re.I)
_ASSIGNMENTS = frozenset(("=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "++", "--"))
_LOOPS = ("do", "for", "while", "switch")
_KEYWORDS = standard_names.KEYWORDS[Language.CPP]
_STANDARD = _KEYWORDS.union(
    *(standard_names.C_FUNCTIONS, standard_names.PLAIN_MACROS, standard_names.OBJECT_MACROS),
    *(standard_names.FRAME_NAMES, standard_names.PLACE_NAMES),
)
"""What these mean is known, however the system's headers define them."""
_NAME_GOES_ON = ("(", "##", "__attribute__")
_DEEPEST = 40
_TESTS = ("if", "while", "switch", "__builtin_expect")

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
    handed_on: set[Operand] = field(default_factory=set)
    """Stand where C++ may bind a reference to them."""
    declared: set[Operand] = field(default_factory=set)
    """The variables that it leaves behind, or that the statement which it heads can see."""
    dropped: set[int] = field(default_factory=set)
    """The arguments that some definition leaves out of the code, as a disabled logging macro does."""
    variadic_from: int | None = None
    returns: bool = False
    branches: bool = False
    """It holds a label, a jump within the function, or half a block."""
    placed: bool = False
    """It uses `__LINE__`, `__func__` or the stack frame. The message of a failed assertion does not count."""
    is_tied: bool = False
    """It uses the stack frame or `__COUNTER__`."""
    reports_place: bool = False
    """It passes `__LINE__` or `__func__` to a call, as logging does."""
    yields_place: bool = False
    """It uses one of them in another way, or leaves that to its user."""
    makes_literal: bool = False
    """It holds a compound literal, which lives to the end of the enclosing block."""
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

    @property
    def parsed(self) -> ParsedFile:
        return self._parsed

    def effects(self, name: str) -> MacroEffects | None:
        """None if no macro has this name."""
        if name not in self._known:
            self._known[name] = None  # A macro is not expanded inside itself.
            if definitions := self.definitions(name):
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

    def takes_copies(self, name: str) -> bool:
        """Whether no function of this name can bind a reference to a number or a pointer."""
        functions = self._workspace.index.functions(name)
        written = {text for _, each in functions for text in each.parameter_types}
        types = (spelled_type(each, Language.CPP) for each in written if "..." not in each or len(each) > 3)
        return (bool(functions) or name in standard_names.C_FUNCTIONS) and all(
            each and (each.is_pointer or each.is_arithmetic) for each in types
        )

    def is_function(self, name: str) -> bool:
        return bool(self._workspace.index.functions(name))

    def is_declared(self, name: str) -> bool:
        index = self._workspace.index
        own = index.functions(name) or index.types(name) or index.typedefs(name) or index.globals(name)
        return bool(own) or (self._parsed.language.traits.has_preprocessor and self._headers.declares(name))

    @cached_property
    def _headers(self) -> IncludedHeaders:
        return included_headers(self._workspace.index, self._workspace.path)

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

    def definitions(self, name: str) -> list[MacroSymbol]:
        """Those of the workspace, or else of the headers that the file includes from outside it."""
        if not self._parsed.language.traits.has_preprocessor:
            return []
        own = [macro for path, macro in self._workspace.index.macros(name) if self._can_see(path)]
        if own or name in _STANDARD:
            return own
        outside = [macro for _, macro in self._headers.macros(name)]
        # A library's macro that is also a function is only a faster way to call it.
        return [] if outside and self._headers.functions(name) else outside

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
            effects.reports_place |= effects.yields_place
            effects.dropped = set()
            effects.placed = effects.yields_place = effects.is_tied = False
            effects.spelled = effects.spelled if effects.pastes else set()
        return effects


class _Definition:
    """Adds the effects of one definition to those of the macro."""

    def __init__(self, macros: Macros, macro: MacroSymbol, effects: MacroEffects) -> None:
        self._macros = macros
        self._effects = effects
        self._is_alias = macro.parameters is None and _NAME.fullmatch(macro.body) is not None
        # Padding spares every look at a neighbour a bounds check.
        self._tokens = ["", *_tokens_of(macro), ""]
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
        unused = set(self._positions.values())
        for at, calls, braces in self._walk():
            if tokens[at] in self._positions and tokens[at - 1] != "#" and not self._is_dropped(calls):
                unused.discard(self._positions[tokens[at]])
            if tokens[at] in ("break", "continue"):
                effects.branches |= tokens[1] not in _LOOPS or (tokens[1], tokens[at]) == (
                    "switch",
                    "continue",
                )
                effects.branches |= not braces and tokens[1] != "while"
            elif tokens[at] in _ASSIGNMENTS or tokens[at] in (";", "{"):
                effects.is_constant = False
                effects.makes_literal |= not braces and tokens[at] == "{" and self._follows_cast(at)
            elif _NAME.fullmatch(tokens[at]):
                if not braces and self._is_declared_at(at, bool(calls)):
                    effects.declares = True
                    effects.declared.add(self._positions.get(tokens[at], tokens[at]))
                self._read_name(at, calls)
        effects.dropped |= head.dropped if head and self._is_alias else unused

    def _is_dropped(self, calls: Sequence[tuple[str, int]]) -> bool:
        inner = ((self._macros.effects(callee), position) for callee, position in calls)
        return any(each and each.operand(position) in each.dropped for each, position in inner)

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

    def _follows_cast(self, at: int) -> bool:
        tokens, depth = self._tokens, 0
        for left in range(at - 1, 0, -1) if tokens[at - 1] == ")" else ():
            depth += (tokens[left] == ")") - (tokens[left] == "(")
            if depth == 0:
                return not _NAME.fullmatch(tokens[left - 1]) and tokens[left - 1] != "]"
        return False

    def _is_declared_at(self, at: int, in_parentheses: bool) -> bool:
        tokens = self._tokens
        start = at - 1
        while tokens[start] in ("*", "&"):
            start -= 1
        if tokens[start] == "," and self._effects.declares and not in_parentheses:
            return tokens[at + 1] in ("=", ",", ";", "[", "")
        follows_type = tokens[start] == ">" or (
            _NAME.fullmatch(tokens[start]) is not None
            and (tokens[start] in standard_names.C_TYPE_KEYWORDS or tokens[start] not in _KEYWORDS)
        )
        if not follows_type or tokens[at] in _KEYWORDS:
            return False
        # As in `lock_guard<mutex> hold(m)`, and in `int *UNIQUE(hold) = lock(m)`.
        is_built = (tokens[start] == ">" and "<" in tokens[:start]) or self._after_name(at) == "="
        if tokens[at + 1] in (*_NAME_GOES_ON, "{") and not in_parentheses and is_built:
            return True
        if tokens[at + 1] in ("=", ":") or (start == at - 1 and tokens[start] != ">" and not in_parentheses):
            return tokens[at + 1] in ("=", ":", ";", "[", "(", "{", "##", ",", "") and "?" not in tokens[:at]
        return not in_parentheses and tokens[at + 1] in (";", "") and (start == 1 or tokens[start - 1] == ";")

    def _after_name(self, at: int) -> str:
        """The token after a declared name, which may be pasted, built by a macro or have attributes."""
        tokens, depth = self._tokens, 0
        for right in range(at + 1, len(tokens)):
            if depth == 0 and tokens[right] not in _NAME_GOES_ON and tokens[right - 1] != "##":
                return tokens[right]
            depth += (tokens[right] == "(") - (tokens[right] == ")")
        return ""

    def _read_name(self, at: int, calls: Sequence[tuple[str, int]]) -> None:
        tokens, effects = self._tokens, self._effects
        name = tokens[at]
        operand: Operand = self._positions.get(name, name)
        effects.placed |= name in standard_names.PLACE_NAMES or name in standard_names.FRAME_NAMES
        effects.is_tied |= name in standard_names.FRAME_NAMES or name == "__COUNTER__"
        if name in standard_names.PLACE_NAMES:
            self._note_place(at, calls)
        if tokens[at - 1] in (".", "->", "::", "#", "##") or tokens[at + 1] in ("##", "::"):
            if isinstance(operand, int):
                effects.spelled.add(operand)
            return
        if isinstance(operand, str):
            if name in _KEYWORDS:
                return
            effects.names.add(name)
            self._inherit(name, is_called=tokens[at + 1] == "(")
            if (inner := self._macros.effects(name)) and inner.yields_place:
                self._note_place(at, calls)
        self._read_operand(operand, at, calls)

    def _note_place(self, at: int, calls: Sequence[tuple[str, int]]) -> None:
        """A stream takes it as a call does, and so does the record that describes a logging site."""
        before, after = self._tokens[at - 1], self._tokens[at + 1]
        is_listed = "{" in self._tokens[:at] and before in ("{", ",", "=") and after in (",", "}")
        if before == "<<" or is_listed or any(self._is_callee(callee) for callee, _ in calls):
            self._effects.reports_place = True
        else:
            self._effects.yields_place = True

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
        effects.is_tied |= inner.is_tied
        effects.reports_place |= inner.reports_place
        is_enclosed = self._tokens[1] in ("do", "{")
        effects.makes_literal |= inner.makes_literal and not is_enclosed
        if inner.declares and not is_enclosed:
            effects.declares = True
            effects.declared |= {each for each in inner.declared if isinstance(each, str)}
            if any(isinstance(each, int) for each in inner.declared):
                words = filter(_NAME.fullmatch, self._tokens)
                effects.declared |= {self._positions.get(each, each) for each in words}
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
        if before in ("=", ":", "?", ">>", "&", "{", "return") or (before == "," and depth <= 0):
            effects.handed_on.add(operand)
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
            if callee not in _TESTS and not self._macros.takes_copies(callee):
                self._effects.handed_on.add(operand)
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


def _tokens_of(macro: MacroSymbol) -> Iterator[str]:
    """Without `__VA_OPT__` and the `##` after a comma, which only deal with an empty list of arguments."""
    tokens = [each.decode() for each in PREPROCESSOR_TOKENS.findall(macro.body.encode())]
    is_optional: list[bool] = []
    for before, token in zip(["", *tokens], tokens, strict=False):
        if token == "(":
            is_optional.append(before == "__VA_OPT__")
        is_dropped = bool(is_optional) and (
            is_optional.pop() if token == ")" else token == "(" and is_optional[-1]
        )
        if not is_dropped and token != "__VA_OPT__" and (before, token) != (",", "##"):
            yield token


def _operand_sets(effects: MacroEffects) -> tuple[set[Operand], ...]:
    return (
        *(effects.assigned, effects.addressed, effects.measured),
        *(effects.spelled, effects.yielded, effects.handed_on),
    )


def is_in_force(parsed: ParsedFile, start: int, end: int) -> bool:
    """Whether what stands at `start` is compiled whenever the code at `end` is."""
    depth = 0
    for directive in parsed.directives:
        if start <= directive.span.start < end:
            if depth == 0 and directive.name.startswith(("el", "endif")):
                return False
            depth += directive.name.startswith("if") - (directive.name == "endif")
    return True
