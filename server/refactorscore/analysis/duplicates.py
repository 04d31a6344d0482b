"""Which files take part in Duplicated Across Files. The editor and the command line must agree on that."""

from __future__ import annotations

from refactorscore.analysis.analyse import origin_of
from refactorscore.analysis.settings import FileSettings
from refactorscore.smells.rules.duplicated_across_files import RULE
from refactorscore.smells.shared_runs import FileWindows, file_windows
from refactorscore.syntax.parsed import ParsedFile


def may_take_part(settings: FileSettings) -> bool:
    is_left_out = settings.test or settings.vendored or settings.generated or settings.excluded
    return RULE.id in settings.rules and not is_left_out


def windows_to_compare(parsed: ParsedFile, settings: FileSettings) -> FileWindows:
    return file_windows(parsed) if may_take_part(settings) and origin_of(parsed, settings) == "own" else ()
