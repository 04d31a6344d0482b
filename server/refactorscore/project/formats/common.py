"""What the formats share."""

from __future__ import annotations

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from refactorscore.analysis.settings import Severity
from refactorscore.git.process import work_tree
from refactorscore.project.paths import relative_path
from refactorscore.project.results import FindingResult, ProjectResult
from refactorscore.project.workspace.sources import Source

_LOG_COMMAND = re.compile(r"#(?=#\w*\[)")


@dataclass(frozen=True)
class Annotation:
    """A finding as a code host wants it."""

    source: Source
    path: str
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


def annotate(result: ProjectResult) -> Iterator[Annotation]:
    top = host_folder()
    for file in result.files:
        path = relative_path(file.source.path, top)
        seen: Counter[tuple[str, ...]] = Counter()
        for finding in file.analysis.findings:
            key = (path, finding.rule, finding.fingerprint.scope, finding.fingerprint.subject)
            seen[key] += 1
            identity = hashlib.sha256("\0".join((*key, str(seen[key]))).encode()).hexdigest()[:32]
            yield Annotation(
                file.source, path, finding, file.source.settings.severity(finding.rule), identity
            )
