"""From a file's bytes to its text and back."""

from __future__ import annotations

from dataclasses import dataclass

from refactorscore.text.snapshot import Snapshot

_BOM = "\ufeff"
# Without a short list, a few accented letters get mistaken for rare code pages. Each UTF names its byte
# order, so that a byte order mark stays in the text and the file is written back as it was.
_CANDIDATES = (
    *("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"),
    *("cp1252", "latin-1", "cp1251", "cp932", "gb18030", "cp949", "euc_jis_2004", "big5hkscs"),
)
_CONTROL_CODES = bytes(range(32))
_BYTES_PER_STRAY_NUL = 500
"""Compressed data has one in 256 bytes, and other binary formats have more."""


@dataclass(frozen=True)
class SourceFile:
    raw: bytes
    snapshot: Snapshot
    encoding: str
    has_bom: bool

    @classmethod
    def decode(cls, raw: bytes, encoding: str) -> SourceFile:
        """Raises UnicodeError."""
        text = raw.decode(encoding)
        return cls(raw, Snapshot.of(text.removeprefix(_BOM)), encoding, text.startswith(_BOM))

    def encode(self, snapshot: Snapshot) -> bytes:
        """The bytes of `snapshot`, saved the way this file was. Raises UnicodeError."""
        old, new = (
            (_BOM * self.has_bom + each.data.decode()).encode(self.encoding).splitlines(keepends=True)
            for each in (self.snapshot, snapshot)
        )
        # Some code pages can spell a character in two ways, and an untouched line must keep its own.
        as_saved = dict(zip(old, self.raw.splitlines(keepends=True), strict=False))
        return b"".join(as_saved.get(line, line) for line in new)


def has_many_nuls(data: bytes) -> bool:
    """Compilers accept a NUL in a string or a comment, so a few do not make a file binary."""
    return data.count(0) * _BYTES_PER_STRAY_NUL > len(data)


def detect_encoding(raw: bytes) -> str | None:
    """None for bytes that are no text."""
    sample = raw if has_many_nuls(raw) else _telling_lines(raw)
    if not sample:
        return "utf-8"
    # Imported late, because most projects have no file that needs it.
    import chardet

    found = chardet.detect(sample, include_encodings=_CANDIDATES, max_bytes=len(sample), compat_names=False)
    return found["encoding"]


def _telling_lines(raw: bytes) -> bytes:
    """Lines of plain ASCII say nothing about the code page, and would drown out the few that do."""
    lines = (line.translate(None, _CONTROL_CODES) for line in raw.splitlines() if not line.isascii())
    # The space keeps a line's first letters from passing for the signature of some file format.
    return b"".join(b" %s\n" % line for line in lines)
