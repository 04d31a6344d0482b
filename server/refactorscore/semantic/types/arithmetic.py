"""The types of numbers and of arithmetic on them. Where platforms differ, there is no answer."""

from __future__ import annotations

import re
from typing import NamedTuple

_INTEGER = re.compile(r"(0x[\da-f]+|0b[01]+|\d+)(u?l{0,2}|l{1,2}u)")
_FLOATING = re.compile(r"(?:[\d.]+(?:e[-+]?\d+)?|0x[\da-f.]+p[-+]?\d+)([fl]?)")
_NARROW = re.compile(r"\b(?:char|short|bool|_Bool|u?int(?:8|16)_t)\b")
_FLOATS = ("long double", "double", "float")
_JAVA_RANKS = ("double", "float", "long", "int")
_JAVA_BOXES = {"Integer": "int", "Character": "char"} | {
    name.capitalize(): name for name in ("boolean", "byte", "short", "long", "float", "double")
}


class _Integer(NamedTuple):
    is_signed: bool
    least_bits: int
    most_bits: int


_INTEGERS = {
    "int": _Integer(True, 32, 32),
    "long": _Integer(True, 32, 64),
    "long long": _Integer(True, 64, 64),
    "unsigned": _Integer(False, 32, 32),
    "unsigned long": _Integer(False, 32, 64),
    "unsigned long long": _Integer(False, 64, 64),
    **{f"{sign}int{bits}_t": _Integer(not sign, bits, bits) for sign in ("", "u") for bits in (32, 64)},
    **dict.fromkeys(("size_t", "uintptr_t"), _Integer(False, 32, 64)),
    **dict.fromkeys(("ssize_t", "ptrdiff_t", "intptr_t", "off_t"), _Integer(True, 32, 64)),
}


def c_literal_type(text: str) -> str | None:
    text = text.lower().replace("'", "").lstrip("+-")
    if integer := _INTEGER.fullmatch(text):
        digits, suffix = integer.groups()
        is_decimal = not digits.startswith("0")
        try:
            value = int(digits, 8 if digits.isdigit() and not is_decimal else 0)
        except ValueError:
            return None
        longs = suffix.count("l")
        bits = 64 if longs == 2 else 32
        is_unsigned = "u" in suffix or (value >> (bits - 1) > 0 and not is_decimal and longs != 1)
        if value >> (bits - (not is_unsigned)):
            return None
        words = ["unsigned"] * is_unsigned + (["long"] * longs or ["int"])
        return " ".join(words)
    floating = _FLOATING.fullmatch(text)
    return {"": "double", "f": "float", "l": "long double"}[floating[1]] if floating else None


def _canonical(name: str) -> str:
    words = [word for word in name.removeprefix("std::").split() if word not in ("int", "signed")]
    return " ".join(sorted(words, key=lambda word: (word != "unsigned", word != "long"))) or "int"


def c_promoted(name: str) -> str | None:
    if _NARROW.search(name):
        return "int"
    return name if _canonical(name) in (*_INTEGERS, *_FLOATS) else None


def c_common(left: str, right: str) -> str | None:
    """One of the two promoted types, by the usual arithmetic conversions."""
    first, second = _canonical(left), _canonical(right)
    if first == second:
        return left
    for floating in _FLOATS:
        if floating in (first, second):
            return left if first == floating else right
    for name, winner, loser in ((left, first, second), (right, second, first)):
        wide, narrow = _INTEGERS[winner], _INTEGERS[loser]
        needs_more_bits = wide.is_signed and not narrow.is_signed
        if loser == "int" or (winner != "int" and wide.least_bits >= narrow.most_bits + needs_more_bits):
            return name
    return None


def java_literal_type(text: str, is_floating: bool) -> str:
    if is_floating:
        return "float" if text[-1] in "fF" else "double"
    return "long" if text[-1] in "lL" else "int"


def java_unboxed(name: str) -> str:
    return _JAVA_BOXES.get(name, name)


def java_common(*names: str) -> str | None:
    """The type to which Java promotes the operands."""
    unboxed = [java_unboxed(name) for name in names]
    promoted = ["int" if name in ("byte", "short", "char") else name for name in unboxed]
    return min(promoted, key=_JAVA_RANKS.index) if set(promoted) <= set(_JAVA_RANKS) else None
