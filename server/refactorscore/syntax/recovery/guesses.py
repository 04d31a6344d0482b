"""Repairs worth trying on one declaration or statement that does not parse, the least destructive first.

The text is a skeleton with its blocks emptied. Only tokens and line breaks decide, never indentation.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import combinations

from refactorscore.syntax.languages import Language
from refactorscore.syntax.patterns import pattern
from refactorscore.syntax.recovery.contexts import Content
from refactorscore.syntax.repairs import Repair, RepairKind
from refactorscore.text.snapshot import Span

Guess = list[Repair]

PLACEHOLDER_NAME = "$"
_PLACEHOLDER_HEAD = b"$ $()"

_MACRO = pattern(r"%(MACRO)s")
_ONLY_MACROS = pattern(r"(?>(?:%(MACRO)s\s*+(?>(?:%(PARENS)s\s*+)?))+);?")
_ONLY_A_CALL = pattern(r"%(NAME)s\s*+%(PARENS)s\s*+;")
_WORD = pattern(r"(?<![\w$])(?P<name>%(NAME)s)(?=(?P<call>\s*+(?P<arguments>%(PARENS)s))?)")
_OPERAND_BEFORE = pattern(r"""[\w)\]>*&"}]""")
_OPERAND_AFTER = pattern(r"""\s*+(?:[\w*&~"{(]|::)""")
_TYPE_FOLLOWS = pattern(r"[ \t]++\w++[ \t]*+[\w*]")
_DECORATION = re.compile(
    rb"^__|API|EXPORT|IMPORT|EXTERN|INLINE|ATTR|CALL|DECL|UNUSED|DEPRECATED|NO_?EXCEPT|CONSTEXPR|NODISCARD"
    rb"|NORETURN|RESTRICT|OVERRIDE|GUARDED|LOCK|ALIGN|PUBLIC|PRIVATE|^FAR$"
)
_TYPE_AS_ARGUMENT = pattern(r"""
    [(,]\s*+ (?:(?:struct|union|enum|const|unsigned|signed|long)\s
               | (?:[\w\s]++\*|int|char|double|float)[\s*]*+[,)])
""")
_KEYWORDS = frozenset(
    b"auto bool case catch char class const constexpr default delete do double else enum extern float for "
    b"friend goto if inline int long namespace new operator private protected public return short signed "
    b"sizeof static struct switch template this throw try typedef typename union unsigned using virtual void "
    b"volatile while".split()
)
# Valid code that the grammars lack. Each match is replaced by the bytes beside its pattern.
_GRAMMAR_GAPS = [
    (pattern(source), replacement)
    for source, replacement in (
        (r"=\s*+(?P<gap>\{\})(?=\s*+[,)])", b"0"),  # a default argument
        (r"\bcase\b[^:]*?(?P<gap>\.\.\.[^:]*+)", b""),
        (r"\w\s*+:\s*+\w++\s*+(?P<gap>=[^;,]++|\{\})", b""),  # a bit field's initializer
        (r"(?P<gap>\bextern\s++)template\b", b""),
        (r"\A(?P<gap>(?:extern\s++)?template\s++(?:class|struct)\b[^{}]*;)", b""),
        (r"(?P<gap>->\*|\.\*)", b"+"),
        (r"\bnew\s++(?P<gap>const)\b", b""),
        (r"\b(?P<gap>short|long|unsigned)\s*+\{", b"_"),
        (r"\A[\w\s:<>]++(?P<gap>[*&]++)\s*+\w++\s*+%(PARENS)s\s*+;", b""),  # T *name(value);
        (r"[.>]\s*+(?P<gap>operator\s*+(?:\(\)|[^(]++))\s*+\(", b"_"),
        (r"\bnew\s[\w\s:<>,]++(?P<gap>\*[\s*]*+)", b""),
        (r'"\s*+(?P<gap>\w++(?>(?:\s*+(?:\w++|%(PARENS)s))*))', b""),  # macros behind a string
        (r"\bco_(?:return|yield)\s*+(?P<gap>\{\})", b" _"),
        (r"\)[^()]*?(?P<gap>=\s*+(?:delete|default)\b[^;]*+)", b""),
        (r"(?P<gap>\btry)\s*+\{\}(?!\s*+catch\b)", b""),  # a macro holds the handlers
        (r"[(,]\s*+(?P<gap>[-+*/&|^<>=!~%%]++)(?=\s*+[,)])", b"_"),  # an operator as an argument
        (r"(?P<gap>(?:::\s*+)?(?>(?:\w++(?:<[^<>;]*+>)?::\s*+)+))\*", b""),  # a pointer to a member
        (r"\bdelete\s*+(?P<gap>\[\s*+\])", b""),
        (r"\bgoto\s*+(?P<gap>\*[^;]++)", b" _"),
        (r"[=,({]\s*+(?P<gap>&&)\w", b""),  # the address of a label
        (r"\b(?P<gap>(?:typeof|__typeof__|__typeof|decltype|typeid)\s*+%(PARENS)s)", b"_"),
        (r"\b(?P<gap>(?:asm|__asm__|__asm)\b[\w\s]*+(?:%(PARENS)s|\{\}))", b"_"),
        (r"\b(?P<gap>typename|template)\s++(?=\w)", b""),
        (r"\bfriend\s++(?P<gap>(?:class|struct)\s[^;{}]*+);", b"_"),
        (r"(?P<gap>\[\[[^\]]*+\]\])", b""),
        (r"(?:\A|\})\s*+(?P<gap>;)\Z", b""),
        (r"\A\w++\s*+(?P<gap>:)\Z", b";"),  # a label that ends a block
        (r"(?P<gap>\b(?:int|unsigned|char|short|long)\b\s*+:\s*+\w++\s*+;)", b""),  # an unnamed bit field
    )
]
_MACRO_HEAD = pattern(
    r"(?>(?:(?:static|extern|inline)\s++)*)(?P<head>%(NAME)s\s*+%(PARENS)s)[^(){}]*+\{\}\s*+;?\Z"
)
_FUNCTION_HEAD = pattern(r"""
    (?P<head>(?:[^(){}=;]|%(PARENS)s)*? (?<![\w$])(?!%(HEAD_KEYWORD)s)%(NAME)s \s*+\([^;]*?) \s*+\{\}\s*+;?\Z
""")
_TYPE_HEAD = pattern(
    r"\b(?:class|struct|union|interface|enum|namespace)\s++%(NAME)s(?P<rest>[^;]*?)\{\}[^{}]*+\Z"
)
_CODE_AFTER_BLOCK = re.compile(rb"\{\}\s*+(?=[^\s{][^{]*+\Z)")
_LINE_START = re.compile(rb"\S[^\S\n]*+\n\s*+(?=\S)")
_MOST_OPTIONS = 8
_MOST_LINES = 8


def guesses(text: bytes, content: Content, language: Language) -> Iterator[Guess]:
    is_declaration = content in (Content.DECLARATIONS, Content.MEMBERS)
    if text[-1:].isspace():
        yield [Repair(Span(len(text) - 2, len(text)), RepairKind.UNPARSED, b"};")]
    if language.traits.has_preprocessor:
        yield from _macro_guesses(text, content)
    for line in list(_LINE_START.finditer(text))[:_MOST_LINES]:
        before = Span(0, line.start() + 1)
        is_macro = language.traits.has_preprocessor and _ONLY_MACROS.fullmatch(text, *before)
        yield [Repair(before, RepairKind.MACRO if is_macro else RepairKind.UNPARSED)]
    if is_declaration:
        yield from _head_guesses(text)
    else:
        calls = [word.span("arguments") for word in _WORD.finditer(text) if word["call"]]
        for start, end in sorted(calls, key=lambda span: span[1])[:_MOST_OPTIONS]:
            yield [Repair(Span(start + 1, end - 1), RepairKind.UNPARSED)]


def _macro_guesses(text: bytes, content: Content) -> Iterator[Guess]:
    is_declaration = content in (Content.DECLARATIONS, Content.MEMBERS)
    only_macros = _ONLY_MACROS.fullmatch(text)
    if only_macros and not text.endswith(b";"):
        yield [_macro(0, len(text), b"_;" if content is Content.STATEMENTS else b"")]
    if is_declaration and (macro_head := _MACRO_HEAD.match(text)):
        yield [_macro(*macro_head.span("head"), _PLACEHOLDER_HEAD)]
    gaps = [
        found
        for gap, replacement in _GRAMMAR_GAPS
        if (found := [_macro(*each.span("gap"), replacement) for each in gap.finditer(text)])
    ]
    words, arguments, plain_words = _options(text)
    decorations = [guess for name, guess in words.items() if _DECORATION.search(name)]
    others = [guess for name, guess in words.items() if not _DECORATION.search(name)]
    plain = [[_macro(*span)] for span in plain_words if is_declaration or _TYPE_FOLLOWS.match(text, span.end)]
    options = [*decorations, *gaps, *arguments, *others][:_MOST_OPTIONS]
    yield from options
    if is_declaration and (only_macros or _ONLY_A_CALL.fullmatch(text)):
        yield [_macro(0, len(text))]
    for group in (decorations + gaps, arguments + gaps, decorations + gaps + arguments):
        if len(group) > 1:
            yield [repair for guess in group for repair in guess]
    yield from (first + second for first, second in combinations(options, 2))
    yield [repair for guess in (*gaps, *arguments, *words.values()) for repair in guess]
    yield from (guess[:1] for guess in words.values() if len(guess) > 1)
    yield from plain[:_MOST_OPTIONS]
    yield from (word + option for word in plain[:2] for option in options)


def _macro(start: int, end: int, replacement: bytes = b"") -> Repair:
    return Repair(Span(start, end), RepairKind.MACRO, replacement)


def _options(text: bytes) -> tuple[dict[bytes, Guess], list[Guess], list[Span]]:
    """Macros to blank, by name; arguments to blank, a guess for each name; and other possible macros."""
    words: dict[bytes, Guess] = {}
    arguments: dict[bytes, Guess] = {}
    plain_words = []
    for word in _WORD.finditer(text):
        name, start = word["name"], word.start()
        if name in _KEYWORDS:
            continue
        is_macro = _MACRO.fullmatch(name)
        end = max(word.end(), word.end("call"))
        if word["call"] and (is_macro or _TYPE_AS_ARGUMENT.search(word["arguments"])):
            inside = Span(word.start("arguments") + 1, end - 1)
            if text[slice(*inside)].strip():
                arguments.setdefault(name, []).append(_macro(*inside))
        before = text[max(0, text.rfind(b",", 0, start)) : start].rstrip()[-1:]
        if _OPERAND_BEFORE.match(before) or _OPERAND_AFTER.match(text, end):
            if is_macro:
                words.setdefault(name, []).append(_macro(start, end))
                if word["call"] and _OPERAND_AFTER.match(text, end):
                    # As in `EXPORT(int) f()`, where the name alone can stand for the type.
                    words[name.lower() + b"("] = [_macro(*word.span("arguments"))]
            else:
                plain_words.append(Span(start, end))
    return words, list(arguments.values()), plain_words


def _head_guesses(text: bytes) -> Iterator[Guess]:
    """Gives up on what stands around a definition's body, to save the body."""
    for block in list(_CODE_AFTER_BLOCK.finditer(text))[:_MOST_OPTIONS]:
        yield [Repair(Span(block.end(), len(text)), RepairKind.UNPARSED)]
    if container := _TYPE_HEAD.search(text):
        parts = (Span(0, container.start()), Span(*container.span("rest")))
        before, rest = (Repair(part, RepairKind.UNPARSED) for part in parts)
        yield from ([before], [rest], [before, rest])
    if function := _FUNCTION_HEAD.match(text):
        opening, closing = text.find(b"("), text.rfind(b")", 0, function.end("head"))
        if opening < closing:
            yield [Repair(Span(opening + 1, closing), RepairKind.UNPARSED)]
        yield [Repair(Span(*function.span("head")), RepairKind.UNPARSED, _PLACEHOLDER_HEAD)]
