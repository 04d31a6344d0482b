"""What identifies code after it was renamed, laid out again, moved or edited."""

from __future__ import annotations

import re
import zlib
from dataclasses import dataclass

from refactorscore.project.fingerprints import digest, squeezed
from refactorscore.smells.body import Body, own_lines, words_of
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.syntax.standard_lines import STRING

_NAME = re.compile(
    rb"(?<![\w$\x80-\xff])"
    rb"(?!(?:if|else|for|while|do|switch|case|try|catch|finally|return|goto|break|continue|and|or)\b)"
    rb"[A-Za-z_$\x80-\xff][\w$\x80-\xff]*+"
)
_LAYOUT = b" \t\r\n\f\v"


@dataclass(frozen=True, slots=True)
class Trace:
    """Of one function. Baselines store parts of it."""

    shape: str
    """A digest that ignores names too. Two versions with the same shape differ in nothing measurable."""
    statements: tuple[int, ...]
    """A hash of each statement's words, which outlasts the `*` or `&` that an extraction adds."""
    depths: tuple[int, ...]
    """How deeply each of them is nested."""


def trace_of(body: Body) -> Trace:
    lines = [line for line in own_lines(body) if line.tokens]
    nameless = _NAME.sub(b"x", b"\n".join(b"%d %s" % (line.depth, line.text) for line in lines))
    return Trace(
        digest(b"%d %s" % (len(body.function.signature.parameters), nameless)),
        tuple(zlib.crc32(b" ".join(words_of(line.text))) for line in lines),
        tuple(line.depth for line in lines),
    )


def rest_digests(parsed: ParsedFile) -> tuple[str, str]:
    """Of the code outside functions: as it is written, and without its names and their order."""
    outside, end = [], 0
    for span in sorted(function.span for function in parsed.functions):
        outside.append((end, span.start))
        end = max(end, span.end)
    outside.append((end, len(parsed.lexed.skeleton)))
    written = b" ".join(parsed.lexed.uncommented[start:end] for start, end in outside)
    blanked = b" ".join(parsed.lexed.skeleton[start:end] for start, end in outside)
    nameless = _NAME.sub(b"x", STRING.sub(b'""', blanked))
    declarations = sorted(nameless.translate(None, _LAYOUT).split(b";"))
    return digest(squeezed(written)), digest(b";".join(declarations))
