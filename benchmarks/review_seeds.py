"""Edits to real files whose right verdict is known, for review_replay.py."""

from __future__ import annotations

import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random

from refactorscore.project.results import FileResult
from refactorscore.project.workspace.sources import parse_content
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.syntax.units import Function, FunctionKind

Seed = tuple[str, dict[Path, bytes]]
"""Its kind, and the files to write."""

_STYLE = "{BasedOnStyle: LLVM, ColumnLimit: 50, InsertBraces: true, BreakBeforeBraces: Allman}"
_TANGLE = b"""
int settle_orders(int count, int limit, int mode) {
    int total = 0, open = 0;
    for (int i = 0; i < count; i++) {
        if (is_due(i) && !is_held(i)) {
            for (int j = 0; j < parts_of(i); j++) {
                if (mode == 1 || price_of(i, j) > limit) {
                    if (is_taxed(j)) {
                        total += tax_on(i, j);
                    } else if (open > 0) {
                        open--;
                    }
                } else {
                    while (total > limit) {
                        if (refund(i) < 0) break;
                        total -= price_of(i, j);
                    }
                }
            }
        } else if (mode == 2) {
            if (is_late(i)) open++;
        }
    }
    return open > 0 ? -total : total;
}
"""
_VARIABLE = re.compile(rb"\b(?:int|char|long|bool|boolean|size_t|auto|String)\s[\s*&]*([a-z]\w*)\s*[=;,)]")


def seeds_for(file: FileResult, chance: Random, clang_format: str) -> Iterator[Seed]:
    path = file.source.path
    parsed = parse_content(path.suffix, path.read_bytes())
    text = parsed.snapshot.data
    by_grade: dict[str, list[Function]] = {letter: [] for letter in "ABCDF"}
    for function, result in zip(parsed.functions, file.analysis.functions, strict=True):
        if (
            result.grade
            and not function.has_error
            and function.kind in (FunctionKind.FUNCTION, FunctionKind.METHOD)
        ):
            by_grade[result.grade.letter].append(function)
    bad = by_grade["D"] + by_grade["F"]
    if not (bad or by_grade["C"]):
        return
    command = [clang_format, f"--style={_STYLE}", f"--assume-filename={path.name}"]
    yield "reformatted", {path: subprocess.run(command, input=text, capture_output=True, check=True).stdout}
    yield "renamed", {path: _renamed(parsed, bad + by_grade["C"])}
    end = chance.choice(bad + by_grade["C"]).span.end
    yield "new tangle", {path: text[:end] + _TANGLE + text[end:]}
    if bad:
        function = chance.choice(bad)
        start, end = function.span
        copy = text[start : function.name_span.end] + b"_again" + text[function.name_span.end : end]
        yield "copy in its file", {path: text[:end] + b"\n" + copy + text[end:]}
        alone = b"class Pasted {\n%s\n}\n" % copy if parsed.language is Language.JAVA else copy
        yield "copy in a new file", {path.with_stem("Pasted"): alone}
    if by_grade["C"]:
        statements = [
            each for each in chance.choice(by_grade["C"]).body.named_children if "statement" in each.type
        ]
        start, end = chance.choice(statements).byte_range
        nested = b"if (ready) { if (steady) { if (going) {\n%s\n} } }" % text[start:end]
        yield "three more levels", {path: text[:start] + nested + text[end:]}


def _renamed(parsed: ParsedFile, functions: list[Function]) -> bytes:
    """The functions, and the file's ten commonest variables."""
    variables = Counter(_VARIABLE.findall(parsed.lexed.skeleton))
    names = {*(name for name, _ in variables.most_common(10)), *(each.name.encode() for each in functions)}
    words = b"|".join(name for name in names - {b"const", b"int", b"long"} if re.fullmatch(rb"\w+", name))
    return re.sub(rb"\b(%s)\b" % words, rb"the_new_\1", parsed.snapshot.data)
