"""Runs one smell rule on a small text."""

import logging
from unittest import mock

from refactorscore.smells.detect import find_smells
from refactorscore.smells.registry import PRESETS, RULES
from refactorscore.smells.shared_runs import WindowIndex, file_windows
from refactorscore.symbols.extract import file_symbols
from refactorscore.symbols.index import WorkspaceIndex
from refactorscore.syntax.detect import detect_language
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parse import parse
from refactorscore.text.snapshot import Snapshot

C, CPP, JAVA = Language.C, Language.CPP, Language.JAVA
EVERY_RULE = {rule.id: rule.options for rule in RULES.values()}
DESIGNITE = {rule: {**RULES[rule].options, **changes} for rule, changes in PRESETS["designite"].items()}


def parsed(text, language, previous=None):
    return parse(Snapshot.of(text), language, previous)


def indexed(files):
    index = WorkspaceIndex()
    for name, text in files.items():
        index.update(name, file_symbols(parsed(text, detect_language(name, text.encode()))))
    return index


def shared_with(text, other, language):
    index = WindowIndex()
    index.update("other", file_windows(parsed(other, language)))
    return index.runs("main", file_windows(parsed(text, language)))


def run(file, options, *, index=None, is_test=False, memo=None, shared=()):
    """A rule that crashes would otherwise pass for one that found nothing."""
    logger = logging.getLogger("refactorscore.smells.detect")
    with mock.patch.object(logger, "exception", side_effect=AssertionError("a rule crashed")):
        return find_smells(file, options, index=index, is_test=is_test, memo=memo, shared=shared)


def findings(rule, text, language, options=None, *, others=None, is_test=False, shared=()):
    chosen = {rule: {**RULES[rule].options, **(options or {})}}
    return run(
        parsed(text, language), chosen, index=others and indexed(others), is_test=is_test, shared=shared
    )


def underlined(rule, text, language, options=None, **context):
    snapshot = Snapshot.of(text)
    return [snapshot.text(each.span) for each in findings(rule, text, language, options, **context)]
