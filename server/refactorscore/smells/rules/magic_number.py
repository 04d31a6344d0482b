"""Magic Number."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, takewhile

from tree_sitter import Node

from refactorscore.smells.body import Body, words_of
from refactorscore.smells.finding import Finding, Related
from refactorscore.smells.rule import Example, Option, Options, Rule
from refactorscore.syntax.languages import Language
from refactorscore.syntax.tokens import WORD
from refactorscore.text.snapshot import Span

_NUMBER = re.compile(rb"[\d.](?<!%s.)(?<!\..)(?:(?<=\d)|(?=\d))(?:[eEpP][+-]|[\w.'])*" % WORD)
_INTEGER = re.compile(r"(0x[\da-f]+|0b[01]+|\d+)[ulz]*")
_REAL = re.compile(r"([\d.]+(?:e[+-]?\d+)?)[fld]?")
_BYTE_OR_FILE_MODE = re.compile(rb"0[xX][\da-fA-F]{1,2}[uU]?|0[0-7]{3}")
_MOST_RELATED = 5
_MOST_NODES_VISITED = 20_000
"""Per function: a generated expression can be thousands of levels deep, with a number at each."""

_ARITHMETIC = ("binary_expression", "unary_expression", "parenthesized_expression", "cast_expression")
_TABLES = frozenset((
    *("initializer_list", "array_initializer", "enumerator_list", "annotation_argument_list"),
    "static_assert_declaration",
))  # fmt: skip
_DECLARATIONS = ("declaration", "local_variable_declaration")
_NAMING = ("init_declarator", "variable_declarator", "assignment_expression")
_POSITIONS = frozenset((
    *("array_declarator", "dimensions_expr", "new_declarator", "template_argument_list", "bitfield_clause"),
    *("subscript_expression", "subscript_argument_list", "array_access"),
))  # fmt: skip
_CASES = ("case_statement", "switch_label", "switch_rule", "switch_block_statement_group")
_BIT_OPERATORS = frozenset(("<<", ">>", ">>>", "&", "|", "^", "<<=", ">>=", ">>>=", "&=", "|=", "^="))
_VARIABLE = re.compile(rb"(?<![\w.])(?!(?:sizeof|unsigned|int|long|double|float|size_t)\b)[a-z_]")
_CONSTANT_NAME = re.compile(rb"[A-Z][A-Z\d_]+|k[A-Z]\w*")
_UNIT = re.compile(
    rb"(?i:(?:nano|micro|milli)?seconds?|nanos|micros|millis|minutes?|hours?|days?|weeks?|months?|years?)\b"
)
_NAMES_ITS_ARGUMENT = re.compile(rb"(?:[sS]et|[wW]ith)\w*$")
_STRING = re.compile(rb'"((?:[^"\\]|\\.)*)"')
_HASHING = re.compile(r"hash(?:_?code|_?value)?$", re.I)


@lru_cache(maxsize=1024)
def _value_of(literal: bytes) -> float | None:
    """None for a literal with a unit of its own, such as `45ms`."""
    text = literal.decode().lower().replace("_", "").replace("'", "")
    try:
        if integer := _INTEGER.fullmatch(text):
            digits = integer[1]
            return int(digits, 8 if digits.isdigit() and digits.startswith("0") else 0)
        return float(real[1]) if (real := _REAL.fullmatch(text)) else None
    except ValueError:
        return None


def _ancestors(body: Body, literal: Node) -> list[Node]:
    """Innermost first. Found from the top, since each `Node.parent` walks down from the root again."""
    path = []
    node: Node | None = body.function.body
    while node is not None and node != literal:
        path.append(node)
        node = node.child_with_descendant(literal)
    return path[::-1]


def _enclosing_constant(ancestors: list[Node]) -> Node | None:
    """The table or the definition of a constant that holds a literal."""
    for node in ancestors:
        if node.type in _TABLES or (node.type in _DECLARATIONS and _defines_constant(node)):
            return node
        if node.type in _DECLARATIONS or node.type.endswith("_statement"):
            break
    return None


def _defines_constant(declaration: Node) -> bool:
    head, _, value = (declaration.text or b"").partition(b"=")
    words = words_of(head)
    if b"constexpr" in words:
        return True
    is_fixed = (
        b"static" in words or any(map(_CONSTANT_NAME.fullmatch, words[-1:])) or not _VARIABLE.search(value)
    )
    return (b"const" in words or b"final" in words) and bool(is_fixed)


def _is_explained(literal: Node, ancestors: list[Node], value: float) -> bool:
    """Whether the code around a number says what it is."""
    arithmetic = list(takewhile(lambda node: node.type in _ARITHMETIC, ancestors))
    if len(arithmetic) == len(ancestors):
        return False
    expression, holder = [literal, *arithmetic][-1], ancestors[len(arithmetic)]
    if holder.type in _POSITIONS or any(_operator(each) in _BIT_OPERATORS for each in (*arithmetic, holder)):
        return True
    if _VARIABLE.search(expression.text or b""):
        return _counts_characters(expression, value)
    if holder.type in _NAMING:
        return _operator(holder) in ("=", None)
    if holder.type == "argument_list":
        return _call_explains(holder, value)
    return holder.type in _CASES or _is_result_of_case(holder)


def _is_result_of_case(statement: Node) -> bool:
    """As in `case HIGH: return 75;`, a row of a table."""
    previous = statement.prev_named_sibling
    is_alone = previous is not None and not previous.type.endswith(("_statement", "declaration"))
    return is_alone and statement.parent is not None and statement.parent.type in _CASES


def _operator(node: Node) -> str | None:
    operator = node.child_by_field_name("operator")
    return operator.type if operator else None


def _counts_characters(node: Node, value: float) -> bool:
    """As in `strncmp(line, "abc", 3)`."""
    return any(len(re.sub(rb"\\.", b"_", text)) == value for text in _STRING.findall(node.text or b""))


def _call_explains(arguments: Node, value: float) -> bool:
    call = arguments.parent or arguments
    text = call.text or b""
    callee = text[: arguments.start_byte - call.start_byte].rstrip()
    values = arguments.named_children
    is_table_row = (
        sum(not _VARIABLE.search(each.text or b"") and b'"' not in (each.text or b"") for each in values) >= 3
    )
    is_named = len(values) == 1 and (call.type == "init_declarator" or _NAMES_ITS_ARGUMENT.search(callee))
    return bool(is_table_row or is_named or _UNIT.search(text) or _counts_characters(arguments, value))


def _magic_numbers(body: Body, options: Options) -> Iterator[Span]:
    lenient = options["allow-explained"]
    if lenient and _HASHING.search(body.function.name):
        return
    numbers = ((each, _value_of(each[0])) for each in _NUMBER.finditer(body.own))
    done = visited = 0
    for number, value in numbers:
        span = Span(body.start + number.start(), body.start + number.end())
        if value is None or value in options["allowed"] or span.start < done:
            continue
        literal = body.node_at(number.start())
        ancestors = _ancestors(body, literal)
        if (visited := visited + len(ancestors)) > _MOST_NODES_VISITED:
            return
        if constant := _enclosing_constant(ancestors):
            done = constant.end_byte
        elif not lenient or not (
            _BYTE_OR_FILE_MODE.fullmatch(number[0]) or _is_explained(literal, ancestors, value)
        ):
            yield span


def _check(body: Body, options: Options) -> Iterator[Finding]:
    spans = list(islice(_magic_numbers(body, options), 1 + _MOST_RELATED))
    if spans:
        yield Finding(
            RULE.id,
            spans[0],
            f"Nothing says what {body.parsed.text(spans[0])} stands for (limit: 0 unnamed numbers). "
            "Name it with Extract Constant.",
            related=tuple(
                Related(span, f"{body.parsed.text(span)} has no name either") for span in spans[1:]
            ),
        )


RULE = Rule(
    id="magic-number",
    title="Magic Number",
    what="""
        A number in a function that nothing explains. A function is reported once, at the first such
        number, with the next few as related information. Tables and named constants are never reported.

        A number counts as explained when it is all that a variable, a field or a setter is given; when it
        comes with a unit (`seconds(45)`, `45ms`); as a shift, a mask, a byte in hexadecimal, a file mode
        in octal, an index, an array size or a template argument; as the length of a string beside it; as a
        `case` label or all that a `case` yields; in a call with three or more constants, which is a row of
        a table; and in a hash function.
    """,
    why="Readers must guess what it means, and which equal numbers have to change with it.",
    example=Example(
        Language.C,
        before="""
            int is_stale(long age) {
                return age > 86400;
            }
        """,
        after="""
            enum { SECONDS_PER_DAY = 86400 };

            int is_stale(long age) {
                return age > SECONDS_PER_DAY;
            }
        """,
    ),
    settings=(
        Option(
            "allowed",
            (0, 1, 2, 3, 4, 5, 6, 8, 10, 16, 100, 255, 256, 1000, 1024),
            "Numbers that need no name, with either sign.",
        ),
        Option("allow-explained", True, "Accept a number that the code around it explains."),
    ),
    in_tests=False,
    designite={"allowed": (0, 1), "allow-explained": False},
    check_function=_check,
)
