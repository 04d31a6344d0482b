"""Each rule's explanation as a local web page, so that a finding's link works offline."""

from __future__ import annotations

import hashlib
import html
import logging
from functools import cache
from pathlib import Path

from refactorscore.analysis.rules import ALL_RULES
from refactorscore.project.user import cache_folder
from refactorscore.text.files import write_atomically

_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="color-scheme" content="light dark"><title>{title}</title>
<style>
body {{ max-width: 46em; margin: 2em auto; padding: 0 1em; font: 16px/1.5 system-ui, sans-serif; }}
pre {{ padding: 1em; overflow-x: auto; background: #8882; }}
table {{ border-collapse: collapse; }}
th, td {{ padding: 0.3em 0.8em; border: 1px solid #8886; text-align: left; }}
</style>
{body}</html>
"""
_log = logging.getLogger(__name__)


def rule_page(rule: str) -> str | None:
    """The page's URI. Each call writes a missing page, since the user may delete the cache at any time."""
    path = _path(rule)
    try:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, _rendered(rule).encode())
    except OSError as error:
        _warn_once(f"Rules have no link to their explanation: {error.strerror}: {path.parent}")
        return None
    return path.as_uri()


@cache
def _path(rule: str) -> Path:
    """It is named by its content, so another release never shows this one's page."""
    digest = hashlib.sha256(ALL_RULES[rule].documentation.encode()).hexdigest()[:8]
    return (cache_folder() / "rules" / f"{rule}-{digest}.html").absolute()


def _rendered(rule: str) -> str:
    # Imported late, since most sessions find their pages written.
    from markdown_it import MarkdownIt

    body = MarkdownIt("js-default").render(ALL_RULES[rule].documentation)
    return _PAGE.format(title=html.escape(ALL_RULES[rule].title), body=body)


@cache
def _warn_once(message: str) -> None:
    _log.warning(message)
