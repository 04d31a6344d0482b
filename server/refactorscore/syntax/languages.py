"""The supported languages, and how files and editors name them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from pathlib import PurePath


class Language(StrEnum):
    C = "c"
    CPP = "cpp"
    JAVA = "java"

    @cached_property
    def traits(self) -> Traits:
        return _TRAITS[self]


@dataclass(frozen=True)
class Traits:
    """What a language has. Shared code asks for the feature that it depends on, not for the language."""

    has_preprocessor: bool
    has_free_functions: bool
    """Functions and variables stand outside classes, and headers declare them."""
    has_methods: bool
    has_overloads: bool
    has_exceptions: bool
    has_goto: bool
    """Labels are for `goto`. Otherwise they name a statement for `break` and `continue`."""
    has_pointers: bool
    """Code can take a variable's address, and so can share it with another function."""
    has_references: bool
    has_destructors: bool
    """Copying an object, or leaving its scope, may run the user's code."""
    has_bool: bool
    """Comparisons give a Boolean type, which needs no header."""


_C = Traits(
    has_preprocessor=True,
    has_free_functions=True,
    has_methods=False,
    has_overloads=False,
    has_exceptions=False,
    has_goto=True,
    has_pointers=True,
    has_references=False,
    has_destructors=False,
    has_bool=False,
)
_OBJECTS = replace(_C, has_methods=True, has_overloads=True, has_exceptions=True, has_bool=True)
_TRAITS = {
    Language.C: _C,
    Language.CPP: replace(_OBJECTS, has_references=True, has_destructors=True),
    Language.JAVA: replace(
        _OBJECTS, has_preprocessor=False, has_free_functions=False, has_goto=False, has_pointers=False
    ),
}


_SUFFIXES = {
    **dict.fromkeys((".c", ".h"), Language.C),
    **dict.fromkeys((".cc", ".cpp", ".cxx", ".c++", ".hh", ".hpp", ".hxx", ".h++"), Language.CPP),
    **dict.fromkeys((".ipp", ".tpp", ".tcc", ".inl", ".ixx", ".cppm", ".ino", ".cu", ".cuh"), Language.CPP),
    ".java": Language.JAVA,
}
SOURCE_SUFFIXES = tuple(_SUFFIXES)
_COMPILED_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".c++", ".ino", ".cu", ".java")


def language_of_name(name: str | PurePath) -> Language | None:
    """By suffix alone, in any case. A `.h` or `.C` file counts as C until its content says otherwise."""
    return _SUFFIXES.get(PurePath(name).suffix.lower())


def is_header(path: str) -> bool:
    """Whether other C or C++ files can be expected to include it."""
    return not path.lower().endswith(_COMPILED_SUFFIXES)
