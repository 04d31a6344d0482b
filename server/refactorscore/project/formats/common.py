"""What the formats share."""

from __future__ import annotations

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from refactorscore.analysis.grading.grade import Grade
from refactorscore.analysis.settings import Severity
from refactorscore.git.process import work_tree
from refactorscore.project.paths import relative_path
from refactorscore.project.results import FindingResult, Note
from refactorscore.project.review.results import NotAnalysed

_LOG_COMMAND = re.compile(r"#(?=#\w*\[)")


@dataclass(frozen=True)
class Annotation:
    """A finding as a code host wants it."""

    file: Path
    path: str
    """From the top of the checkout."""
    finding: FindingResult
    severity: Severity
    identity: str
    """Unique in a run, and the same in the next one wherever the code stands in its file."""


def as_json(document: object) -> str:
    """ASCII on one line. CI runners obey `##[` anywhere in a line of their log, so that is escaped too."""
    return _LOG_COMMAND.sub(r"\\u0023", json.dumps(document)) + "\n"


def host_folder() -> Path:
    """Code hosts want paths from the top of the checkout, wherever the job runs."""
    return work_tree(Path.cwd()) or Path.cwd()


@dataclass(frozen=True)
class HostReport:
    """What a code host is told about a check or a review."""

    annotations: Sequence[Annotation]
    ranked: Sequence[Annotation]
    """The same, with the worst first."""
    not_analysed: Sequence[NotAnalysed]
    failures: Sequence[str]
    headline: str
    grade: Grade | None = None
    mistakes: Sequence[tuple[Path, Note]] = ()
    """Suppression comments that cannot work as written."""


def annotate(findings: Iterable[tuple[Path, FindingResult, Severity]]) -> list[Annotation]:
    top, annotations = host_folder(), []
    seen: Counter[tuple[str, ...]] = Counter()
    for file, finding, severity in findings:
        path = relative_path(file, top)
        key = (path, finding.rule, finding.fingerprint.scope, finding.fingerprint.subject)
        seen[key] += 1
        annotations.append(Annotation(file, path, finding, severity, identity_of(*key, str(seen[key]))))
    return annotations


def identity_of(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:32]
