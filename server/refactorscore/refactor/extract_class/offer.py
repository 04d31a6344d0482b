"""Extract Class."""

from __future__ import annotations

import re
from collections.abc import Sequence

from refactorscore.refactor.action import Action, Example, FileEdits, RefactoringKind, RefusedError
from refactorscore.refactor.extract_class.byte_uses import check_layout_is_unseen
from refactorscore.refactor.extract_class.cpp_edits import CppMove
from refactorscore.refactor.extract_class.cpp_parts import CppParts
from refactorscore.refactor.extract_class.java_edits import JavaMove
from refactorscore.refactor.extract_class.java_parts import JavaParts
from refactorscore.refactor.extract_class.parts import Part, cohesive_group, common_words, selected_group
from refactorscore.refactor.layout.style import file_style
from refactorscore.refactor.naming.checks import check_fresh, first_free
from refactorscore.refactor.naming.spelling import Case, commonest_case, words_of
from refactorscore.refactor.uses.occurrences import open_file
from refactorscore.semantic.names.lookup import Lookup
from refactorscore.semantic.workspace import Workspace
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.units import Class
from refactorscore.text.snapshot import Span

_FIELD_AFFIXES = re.compile(r"(m_|_|).*?(_?)")
_MOST_IN_TITLE = 3
_READERS: dict[Language, type[CppParts | JavaParts]] = {Language.CPP: CppParts, Language.JAVA: JavaParts}


def extract_class(parsed: ParsedFile, selection: Span, workspace: Workspace) -> Action | None:
    """On two or more members, or on a class's name, where it chooses them itself."""
    definition = _class_at(parsed, selection, workspace)
    if definition is None:
        return None
    file, seen, owner = definition
    if file.language not in _READERS:
        return None  # A C++ file can define methods of a struct whose header was read as C.
    members = [each for each in owner.members if file is parsed and selection.contains(each.span)]
    is_selection = file is parsed and owner.body_span.contains(selection)
    found = Lookup(file, seen).own_type(owner)
    if found is None or (is_selection and len(members) < 2):
        return None
    if owner.has_error:
        raise RefusedError("The class has a syntax error")
    if file.language is Language.CPP and not workspace.index.complete:
        raise RefusedError("Other files may use the members, and the workspace is not fully indexed")
    reader = _READERS[file.language](file, seen, owner, found)
    selected = [part for part in reader.parts if any(each in members for each in part.declarations)]
    group = (
        selected_group(reader.parts, selected)
        if is_selection
        else cohesive_group(reader.parts, needs_data=isinstance(reader, CppParts))
    )
    if isinstance(reader, CppParts):
        check_layout_is_unseen(file, seen, found.symbol)
        move: JavaMove | CppMove = CppMove(file, seen, owner, found, group, reader.definitions)
    else:
        move = JavaMove(file, seen, owner, found, group)

    def check(name: str) -> None:
        for each in (name, _field_name(file, owner, name)):
            check_fresh(each, file, seen)
            _check_unknown_to_relatives(Lookup(file, seen), seen, owner, each)
        if name == _field_name(file, owner, name):
            raise RefusedError(f"`{name}` would also be the name of its field")

    def build(name: str) -> Sequence[FileEdits]:
        check(name)
        return move.edits(name, _field_name(file, owner, name))

    words = common_words(group, words_of(owner.name))
    endings = ("state", "data") if any(part.fields for part in group) else ("helper", "support")
    default = first_free((Case.PASCAL.join([*words, ending]) for ending in endings), check)
    return Action(EXTRACT_CLASS, f"Extract {_listed(group)} into class {default}", selection, default, build)


def _class_at(
    parsed: ParsedFile, selection: Span, workspace: Workspace
) -> tuple[ParsedFile, Workspace, Class] | None:
    """A C++ source file stands for a class through the name of its first method there."""
    owner = parsed.class_at(selection.start)
    if owner and owner.name and (owner.name_span.contains(selection) or owner.body_span.contains(selection)):
        return parsed, workspace, owner
    function = parsed.function_at(selection.start)
    if function is None or not function.signature.scope or selection != function.name_span:
        return None
    around = Lookup(parsed, workspace).classes_around(selection.start)
    if (
        not around
        or around[-1] is None
        or function is not next(each for each in parsed.functions if each.owner == function.owner)
    ):
        return None
    path, symbol = around[-1]
    file, seen = open_file(parsed, workspace, path)
    return next(
        ((file, seen, each) for each in file.classes if each.qualified_name == symbol.qualified_name), None
    )


def _field_name(parsed: ParsedFile, owner: Class, class_name: str) -> str:
    """In the manner of the class's other fields."""
    names = [each.name for each in owner.fields if "static" not in each.modifiers]
    affixes = _FIELD_AFFIXES.fullmatch(names[0] if names else "")
    prefix, suffix = affixes.groups() if affixes else ("", "")
    case = commonest_case((name.removeprefix(prefix) for name in names), file_style(parsed).variable_case)
    return prefix + case.join(words_of(class_name) or ["part"]) + suffix


def _check_unknown_to_relatives(lookup: Lookup, workspace: Workspace, owner: Class, name: str) -> None:
    """A new member hides whatever its name meant in the class's methods and in its subclasses."""
    found = lookup.own_type(owner)
    family = lookup.family(found) if found else []
    paths = {each.path for relative in family for each in lookup.lineage(relative)[0]}
    paths |= {
        path
        for relative in family
        for path, _ in workspace.index.methods_defined_outside(relative.symbol.name)
    }
    for path in sorted(paths):
        if lookup.file(path).mentions(name):
            raise RefusedError(f"`{name}` is already in use in {path.rpartition('/')[2]}")


def _listed(group: Sequence[Part]) -> str:
    names = [part.name for part in group]
    if len(names) > _MOST_IN_TITLE + 1:
        names[_MOST_IN_TITLE:] = [f"{len(names) - _MOST_IN_TITLE} more members"]
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))


EXTRACT_CLASS = RefactoringKind(
    id="extract-class",
    lsp_kind="refactor.extract.class",
    offer=extract_class,
    takes_name=True,
    fixes=("blob", "insufficient-modularization", "multifaceted-abstraction"),
    languages=frozenset(_READERS),
    what="""
        Moves the selected members into a new class. On a class's name it chooses the members itself. The
        new class is nested and private, so the old one keeps its interface and no other class changes.
    """,
    refuses="""
        a member is inherited, overridden or serialized; fields would be built in another order; or, in C++,
        the class may be packed, measured or read as bytes.
    """,
    example=Example(
        Language.JAVA,
        name="HitStats",
        before="""
            class Shop {
                «private int hits;

                private void count() { hits++; }»

                void sell() { count(); }
            }
        """,
        after="""
            class Shop {
                private final HitStats hitStats = new HitStats();

                void sell() { hitStats.count(); }

                private static final class HitStats {
                    private int hits;

                    void count() { hits++; }
                }
            }
        """,
    ),
)
