"""The findings that a project has accepted, and the file that holds them."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from refactorscore.errors import UsageError
from refactorscore.git.process import work_tree
from refactorscore.project.fingerprints import Fingerprint
from refactorscore.project.paths import absolute, relative_path
from refactorscore.project.results import Analysis, FileResult
from refactorscore.project.workspace.roots import CONFIG_NAME, root_folder
from refactorscore.syntax.languages import language_of_name
from refactorscore.text.files import write_atomically

FORMAT_VERSION = 1
_REMEDY = "write it again with --write-baseline"


@dataclass(frozen=True, slots=True)
class FileRecord:
    findings: tuple[Fingerprint, ...]
    functions: str
    """A digest of every function, between spaces. Another model may flag one that this model does not."""

    @classmethod
    def of(cls, analysis: Analysis) -> FileRecord:
        functions = analysis.functions if analysis.origin == "own" else ()
        return cls(
            tuple(sorted(each for finding in analysis.findings for each in finding.fingerprints)),
            " ".join(sorted({function.digest for function in functions})),
        )


@dataclass(frozen=True, eq=False)
class Baseline:
    model: str | None
    """The digest of the bundle whose strengths it holds."""
    files: dict[str, FileRecord]
    """Each file's record, keyed by its path from the base folder."""

    @classmethod
    def of(cls, files: Iterable[FileResult], base: Path, model: str | None) -> Baseline:
        records = {relative_path(file.source.path, base): FileRecord.of(file.analysis) for file in files}
        return cls(model, {path: each for path, each in records.items() if each.findings or each.functions})


def base_folder(folder: Path, fallback: Path | None = None) -> Path:
    """What the paths in a baseline start from: the top of the checkout, else the project's root."""
    return work_tree(folder) or root_folder(folder, fallback)


def check_destination(path: Path) -> None:
    """`--write-baseline a.c` is a forgotten file name, and must not cost the user a.c."""
    if language_of_name(path) or path.name == CONFIG_NAME or (path.exists() and not path.is_file()):
        raise UsageError(f"--write-baseline needs a file name of its own, such as baseline.json, not {path}")
    if not path.parent.is_dir():
        raise UsageError(f"the baseline {path} cannot be written: there is no folder {path.parent}")


def update_baseline(path: Path, fresh: Baseline, base: Path, checked: Sequence[Path]) -> None:
    """What the file already holds for files outside the `checked` paths stays."""
    kept = {}
    with suppress(UsageError):
        kept = {
            name: record
            for name, record in read_baseline(path).files.items()
            if os.path.lexists(base / name) and not any(map(absolute(base / name).is_relative_to, checked))
        }
    _write(path, Baseline(fresh.model, kept | fresh.files))


def _write(path: Path, baseline: Baseline) -> None:
    """One line a finding, so that a diff shows exactly what was accepted or fixed."""
    files = []
    for name, record in sorted(baseline.files.items()):
        findings = ",".join(f"\n      {_line(finding)}" for finding in record.findings)
        files.append(
            f'\n  {_line(name)}: {{\n    "findings": [{findings}\n    ],\n'
            f'    "functions": "{record.functions}"\n  }}'
        )
    head = f'"version": {FORMAT_VERSION}, "model": {_line(baseline.model)}'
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
