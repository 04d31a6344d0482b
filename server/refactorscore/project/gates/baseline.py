"""The findings that a project has accepted, and the file that holds them."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import msgspec

from refactorscore.errors import UsageError
from refactorscore.git.objects import sparse_files
from refactorscore.git.process import work_tree
from refactorscore.project.fingerprints import Fingerprint
from refactorscore.project.paths import Spellings, absolute, relative_path, shown_path
from refactorscore.project.results import Analysis, FileResult
from refactorscore.project.traces import Trace
from refactorscore.project.workspace.roots import CONFIG_NAME, root_folder
from refactorscore.release import code_digest
from refactorscore.syntax.languages import language_of_name
from refactorscore.text.files import UnreadableSourceError, read_source, write_atomically

FORMAT_VERSION = 1
_SAMPLED_STATEMENTS = 16
_OTHER_KEYS = ("shapes", "rest", "rest_shape", "samples")
_SIGNATURE = re.compile(rb'"version"\s*:\s*\d+\s*,\s*"model"\s*:[^{}]*"files"\s*:\s*\{')
_REMEDY = "write it again with --write-baseline"


@dataclass(frozen=True, slots=True)
class FileRecord:
    findings: tuple[Fingerprint, ...]
    functions: str
    """A digest of every function, between spaces. Another model may flag one that this model does not."""
    shapes: str = ""
    """The shape of every function, between spaces. The first release wrote neither this nor what follows."""
    rest: str = ""
    rest_shape: str = ""
    samples: dict[str, str] = field(default_factory=dict)
    """By the name of each function with a finding: the hashes of some of its statements."""

    @classmethod
    def of(cls, analysis: Analysis) -> FileRecord:
        functions = analysis.functions
        flagged = [functions[each.function] for each in analysis.findings if each.function is not None]
        return cls(
            tuple(sorted(each for finding in analysis.findings for each in finding.fingerprints)),
            " ".join(sorted({function.digest for function in functions})),
            " ".join(sorted(function.trace.shape for function in functions)),
            analysis.rest,
            analysis.rest_shape,
            dict(sorted((each.qualified_name, _sample(each.trace)) for each in flagged)),
        )


def _sample(trace: Trace) -> str:
    return " ".join(sorted(_short_hashes(trace))[:_SAMPLED_STATEMENTS])


def _short_hashes(trace: Trace) -> set[str]:
    return {f"{each:08x}"[:5] for each in trace.statements}


def share_kept(sample: str, trace: Trace) -> float:
    """How much of a recorded function stands in this one."""
    sampled = set(sample.split())
    return len(sampled & _short_hashes(trace)) / (len(sampled) or 1)


@dataclass(frozen=True, eq=False)
class Baseline:
    model: str | None
    """The digest of the bundle whose strengths it holds."""
    files: dict[str, FileRecord]
    """Each file's record, keyed by its path from the base folder."""
    release: str | None = None
    """Identifies the code that wrote it. Other code may have had other rules, or other units."""

    @classmethod
    def of(cls, files: Iterable[FileResult], base: Path, model: str | None) -> Baseline:
        own = (file for file in files if file.analysis.origin == "own")
        records = {relative_path(file.source.path, base): FileRecord.of(file.analysis) for file in own}
        return cls(model, records, _this_release())

    @property
    def is_of_this_release(self) -> bool:
        return self.release == _this_release()


def _this_release() -> str:
    return code_digest()[:16]


def namer(baseline: Baseline, base: Path) -> Callable[[Path], str]:
    """Gives a file's key in the baseline, which may have been written where names are spelled otherwise."""
    names = {base / name: name for name in baseline.files}
    spellings = Spellings(names)
    return lambda path: names.get(spellings.of(path)) or relative_path(path, base)


def base_folder(folder: Path, fallback: Path | None = None) -> Path:
    """What the paths in a baseline start from: the top of the checkout, else the project's root."""
    return work_tree(folder) or root_folder(folder, fallback)


def check_destination(path: Path) -> None:
    """`--write-baseline Makefile a.c` is a forgotten file name, and must not cost the user the Makefile."""
    if language_of_name(path) or path.name == CONFIG_NAME or (path.exists() and not path.is_file()):
        raise UsageError(f"--write-baseline needs a file name of its own, such as baseline.json, not {path}")
    if not path.parent.is_dir():
        raise UsageError(f"the baseline {path} cannot be written: there is no folder {path.parent}")
    if path.exists() and path.stat().st_size and not _is_a_baseline(path):
        raise UsageError(f"{path} is not a baseline, so --write-baseline will not replace it")


def _is_a_baseline(path: Path) -> bool:
    """One that is damaged, or has a merge conflict, still counts."""
    with suppress(UsageError):
        read_baseline(path)
        return True
    try:
        return _SIGNATURE.search(read_source(path).snapshot.data) is not None
    except UnreadableSourceError:
        return False


def existence_test(base: Path) -> Callable[[str], bool]:
    """Tells whether the project has a file. One that a sparse checkout leaves out is not gone."""
    left_out = cache(lambda: {shown_path(name) for name in sparse_files(base)})
    return lambda name: os.path.lexists(base / name) or name in left_out()


def update_baseline(path: Path, fresh: Baseline, base: Path, checked: Sequence[Path]) -> None:
    """What the file already holds for files outside the `checked` paths stays."""
    check_destination(path)
    old, exists = _replaced(path, base, checked), existence_test(base)

    def was_checked(file: Path) -> bool:
        return os.path.lexists(file) and any(map(absolute(file).is_relative_to, checked))

    name_of = namer(old, base)
    written = {name_of(base / name): each for name, each in fresh.files.items()}
    kept = {
        name: each
        for name, each in old.files.items()
        if name not in written and exists(name) and not was_checked(base / name)
    }
    # What stays may be in the units of the release that wrote it.
    _write(path, Baseline(fresh.model, kept | written, old.release if kept else fresh.release))


def _replaced(path: Path, base: Path, checked: Sequence[Path]) -> Baseline:
    """A baseline that cannot be read gives way only to a check of the whole project."""
    try:
        if path.exists() and path.stat().st_size:
            return read_baseline(path)
    except UsageError as error:
        if not any(map(base.is_relative_to, checked)) or sparse_files(base):
            raise UsageError(
                f"{str(error).rsplit('; ', 1)[0]}, so writing it for some files would drop the entries of "
                f"the others; to write it whole, run `refactorscore check {relative_path(base, Path.cwd())} "
                f"--write-baseline {path}` in a full checkout"
            ) from error
    return Baseline(None, {})


def _write(path: Path, baseline: Baseline) -> None:
    """One line a finding, so that a diff shows exactly what was accepted or fixed."""
    files = []
    for name, record in sorted(baseline.files.items()):
        findings = ",".join(f"\n      {_line(finding)}" for finding in record.findings)
        others = (f',\n    "{key}": {_line(value)}' for key in _OTHER_KEYS if (value := getattr(record, key)))
        files.append(
            f'\n  {_line(name)}: {{\n    "findings": [{findings}\n    ],\n'
            f'    "functions": "{record.functions}"{"".join(others)}\n  }}'
        )
    head = f'"version": {FORMAT_VERSION}, "model": {_line(baseline.model)}'
    head += f', "release": {_line(baseline.release)}'
    text = f'{{{head}, "files": {{{",".join(files)}\n}}}}\n'
    try:
        write_atomically(path, text.encode())
    except OSError as error:
        raise UsageError(f"the baseline {path} cannot be written: {error.strerror}") from error


def _line(value: object) -> str:
    return json.dumps(msgspec.to_builtins(value))


def read_baseline(path: Path) -> Baseline:
    try:
        if not path.is_file():
            raise UsageError(f"there is no baseline file {path}; make one with --write-baseline")
        raw = path.read_bytes()
        # As text, NaN fails the check of types below.
        document = json.loads(raw, parse_constant=str)
        keys = document if isinstance(document, dict) else {}
        if keys.get("version", FORMAT_VERSION) != FORMAT_VERSION:
            raise UsageError(
                f"the baseline {path} has format version {document['version']!r}; "
                f"this release reads {FORMAT_VERSION}"
            )
        if "version" not in keys or "model" not in keys:
            raise UsageError(f"{path} is not a refactorscore baseline; make one with --write-baseline")
        return msgspec.convert(document, Baseline)
    except OSError as error:
        raise UsageError(f"the baseline {path} cannot be read: {error.strerror}") from error
    except json.JSONDecodeError as error:
        problem = "has a merge conflict" if b"<<<<<<<" in raw else f"is not valid JSON ({error.msg})"
        raise UsageError(f"{path}:{error.lineno}: the baseline {problem}; mend it, or {_REMEDY}") from error
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise UsageError(f"the baseline {path} is damaged ({error}); {_REMEDY}") from error
