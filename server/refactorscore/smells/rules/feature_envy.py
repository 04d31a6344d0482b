"""Feature Envy, fitted to reviewers' labels."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from refactorscore.smells.body import Body
from refactorscore.smells.classes import ClassView
from refactorscore.smells.file import FileView
from refactorscore.smells.finding import Finding
from refactorscore.smells.fitted import MODELS, Features
from refactorscore.smells.rule import OBJECT_ORIENTED, Example, Option, Options, Rule
from refactorscore.smells.type_lookup import class_name_in
from refactorscore.symbols.index import simple_name
from refactorscore.syntax.declarators import text_of
from refactorscore.syntax.languages import Language
from refactorscore.syntax.tokens import WORD
from refactorscore.syntax.units import Function
from refactorscore.text.plurals import counted

_MODEL = MODELS["feature-envy"]
_ACCESS = re.compile(
    rb"(?<![.>:])(?<!%s)(?:this\s*+(?:\.|->)\s*+)?((?!\d)%s++)\s*+(?:(?:\.|->)\s*+(%s++)|(\())?"
    % (WORD, WORD, WORD)
)
_CALL = re.compile(rb"(?<!%s)(%s++)\s*+\(" % (WORD, WORD))
_NOT_CALLS = frozenset(b"if for while switch catch return synchronized try sizeof super this".split())
_CREATED = re.compile(r"= ?new ([\w.]+)")
_JAVA_LIBRARY = re.compile(
    r"javax?\..*|.*\]|[A-Z]|String(?:Buffer)?|Object|Class|Thread|Process|Integer|Long|Double|Boolean|Number"
    r"|CharSequence|Throwable|\w*Exception|Iterable|Iterator|Collection|Optional|File|Path"
    r"|(?:Array|Linked|Hash|Tree|Sorted|LinkedHash|ConcurrentHash)?(?:List|Map|Set|Queue|Deque)"
)
"""Names that mean the JDK unless the project defines them."""
_INHERITED_FIELD = re.compile(r"(?!super$|javax?$|org$|com$|.*[bB]uilder$)[a-z_].*")
_LEAST_MEMBERS = 3
_OWN_CALLS_PER_USE = 2
MAX_MEMBERS = 4


class _Accesses(NamedTuple):
    members: dict[str, Counter[bytes]]
    """By the variable that they are reached through."""
    local_types: dict[str, str]
    calls: int
    own_calls: int


def _accesses(body: Body) -> _Accesses:
    members: dict[str, Counter[bytes]] = defaultdict(Counter)
    own_calls = 0
    is_java = body.parsed.language is Language.JAVA
    for name, member, call in _ACCESS.findall(body.own):
        if member:
            members[name.decode(errors="replace")][member] += 1
        # In Java, a capital marks `new Type(`.
        own_calls += bool(call) and name not in _NOT_CALLS and not (is_java and name[:1].isupper())
    types = {each.name: each.type for each in body.function.signature.parameters}
    for name in members.keys() - types.keys():
        if declared := body.declaration_of(name.encode()):
            types[name] = _declared_type(declared[1])
    calls = sum(name not in _NOT_CALLS for name in _CALL.findall(body.own))
    return _Accesses(dict(members), types, calls, own_calls)


def _declared_type(declaration: Node) -> str:
    """Empty if the code does not say."""
    written = text_of(declaration.child_by_field_name("type"))
    if written not in ("var", "auto"):
        return written
    created = _CREATED.search(text_of(declaration))
    return created[1] if created else ""


def _could_take_a_method(written_type: str, view: ClassView, file: FileView) -> bool:
    """Whether this is another class of the project, and not a builder or a plain struct."""
    name = class_name_in(written_type)
    if not name or name.endswith("Builder") or simple_name(name) == view.name:
        return False
    if target := file.types.resolve(name):
        return not target.is_plain_struct and target not in file.types.ancestors(view)
    if file.parsed.language is not Language.JAVA or _JAVA_LIBRARY.fullmatch(name):
        return False
    package, imports = file.types.resolver.own.package, file.types.resolver.own.imports
    first = name.partition(".")[0]
    origins = [name] if first.islower() else [each for each in imports if simple_name(each) == first]
    origins = origins or [each for each in imports if each.endswith("*") and not each.startswith("static")]
    return all(each.split(".")[:2] == package.split(".")[:2] for each in origins)


def _envied(accesses: _Accesses, view: ClassView, file: FileView) -> str | None:
    """The variable of whose class the method uses the most members."""
    types = {each.name: each.type for each in view.fields} | accesses.local_types
    for name in sorted(accesses.members, key=lambda each: -len(accesses.members[each])):
        if len(accesses.members[name]) < _LEAST_MEMBERS:
            break
        if name in types:
            if _could_take_a_method(types[name], view, file):
                return name
        elif file.parsed.language is Language.JAVA and _INHERITED_FIELD.fullmatch(name):
            return name
    return None


def _measure(function: Function, view: ClassView, file: FileView) -> tuple[str, Features] | None:
    if view.is_builder:
        return None
    accesses = file.fact(function, _accesses)
    envied = _envied(accesses, view, file)
    if envied is None:
        return None
    members = accesses.members[envied]
    if accesses.own_calls >= _OWN_CALLS_PER_USE * members.total():
        return None
    return envied, {
        "members": len(members),
        "uses": members.total(),
        "calls": accesses.calls,
        "own_calls": accesses.own_calls,
    }


def features(function: Function, view: ClassView, file: FileView) -> Features | None:
    """None for a method that the rule never reports."""
    measured = _measure(function, view, file)
    return measured[1] if measured else None


def is_single_minded(measured: Features, max_members: int = MAX_MEMBERS) -> bool:
    """The textbook case, which is too rare in the labels for the model to learn."""
    is_main_subject = 3 * measured["uses"] >= 2 * measured["calls"]
    return measured["members"] > max_members and not measured["own_calls"] and is_main_subject


def _check(view: ClassView, file: FileView, options: Options) -> Iterator[Finding]:
    for function in (each.function for each in view.routines if each.function):
        if found := _measure(function, view, file):
            envied, measured = found
            members, score = int(measured["members"]), _MODEL.score(measured)
            if score > options["max-score"]:
                own_calls = counted(int(measured["own_calls"]), "call")
                reason = (
                    f"and makes {own_calls} of its own, for a score of {score} (limit {options['max-score']})"
                )
            elif is_single_minded(measured, options["max-members"]):
                reason = f"(limit {options['max-members']}) and no method of its own class"
            else:
                continue
            yield Finding(
                RULE.id,
                function.name_span,
                f"`{function.name}` uses {members} members of `{envied}` {reason}. "
                f"Hand that work to `{envied}`.",
                members,
            )


RULE = Rule(
    id="feature-envy",
    title="Feature Envy",
    what="""
        A method that works with the members of another object more than with its own class. Its score is
        the chance, in percent, that professional reviewers would say so, fitted to their labels. A method
        that does little but use one other object is reported whatever its score. The other object must be
        of a class that could take the method: never a builder, a plain struct or a library's type.
    """,
    why="Data and the logic that uses it change together, so they belong in one class.",
    example=Example(
        Language.JAVA,
        before="""
            class Mailer {
                String label(Address to) {
                    return to.getTitle() + " " + to.getName() + "\\n" + to.getStreet() + " " + to.getNumber()
                        + "\\n" + to.getZip() + " " + to.getCity() + "\\n" + to.getCountry();
                }
            }
        """,
        after="""
            class Address {
                String label() {
                    return title + " " + name + "\\n" + street + " " + number
                        + "\\n" + zip + " " + city + "\\n" + country;
                }
            }
        """,
    ),
    settings=(
        Option("max-score", _MODEL.limit, "The highest score allowed, from 0 to 100."),
        Option(
            "max-members", MAX_MEMBERS, "The most members of one object for a method that does little else."
        ),
    ),
    languages=OBJECT_ORIENTED,
    off_because="reviewers agree with fewer than half of its findings.",
    in_tests=False,
    check_class=_check,
)
