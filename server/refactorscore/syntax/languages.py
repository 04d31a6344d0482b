"""The supported languages, and how files and editors name them."""

from __future__ import annotations

from enum import StrEnum
from pathlib import PurePath


class Language(StrEnum):
    C = "c"
    CPP = "cpp"
    JAVA = "java"


_SUFFIXES = {
    **dict.fromkeys((".c", ".h"), Language.C),
    **dict.fromkeys((".cc", ".cpp", ".cxx", ".c++", ".hh", ".hpp", ".hxx", ".h++"), Language.CPP),
    **dict.fromkeys((".ipp", ".tpp", ".inl", ".ixx", ".cppm"), Language.CPP),
    ".java": Language.JAVA,
}
SOURCE_SUFFIXES = tuple(_SUFFIXES)
_COMPILED_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".c++", ".java")


def language_of_name(name: str | PurePath) -> Language | None:
    """By suffix alone, in any case. A `.h` or `.C` file counts as C until its content says otherwise."""
    return _SUFFIXES.get(PurePath(name).suffix.lower())


def is_header(path: str) -> bool:
    """Whether other C or C++ files can be expected to include it."""
    return not path.lower().endswith(_COMPILED_SUFFIXES)
