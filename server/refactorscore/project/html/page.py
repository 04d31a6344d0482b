"""Packs the data, the style and the script into one file."""

from __future__ import annotations

import base64
import hashlib
import html
import json
import zlib
from pathlib import Path
from string import Template

from refactorscore.project.hotspots.survey import Survey
from refactorscore.project.html.content import details, overview
from refactorscore.project.html.trend import Trend
from refactorscore.project.paths import shown_path
from refactorscore.project.runner.batches import batches
from refactorscore.project.workspace.tasks import Progress

_ASSETS = Path(__file__).with_name("assets")
_SCRIPTS = ("basics", "summary", "trend", "treemap", "tables", "source", "main")
_LINES_PER_CHUNK = 8000


def render_page(survey: Survey, trend: Trend, with_source: bool, progress: Progress) -> bytes:
    """Files are packed in compressed chunks, and the browser unpacks one only when a file in it is opened."""
    files = survey.result.of_origin("own")
    chunks: list[str] = []
    places: list[int] = []
    for group in batches(files, lambda file: file.analysis.line_count, _LINES_PER_CHUNK):
        progress("Writing the report", len(places), len(files))
        content = {number: details(file, with_source) for number, file in enumerate(group, len(places))}
        places += [len(chunks)] * len(group)
        packed = base64.b64encode(zlib.compress(json.dumps(content).encode())).decode()
        chunks.append(f'<script type="text/plain" id="chunk-{len(chunks)}">{packed}</script>')
    style = _asset("page.css")
    script = "\n".join(_asset(f"{name}.js") for name in _SCRIPTS)
    page = Template(_asset("page.html")).substitute(
        title=html.escape(shown_path(survey.path.name)),
        style_digest=_digest(style),
        script_digest=_digest(script),
        style=style,
        # Without a `<`, no name can end the element that holds it.
        data=json.dumps(overview(survey, trend, files, places), separators=(",", ":")).replace(
            "<", "\\u003c"
        ),
        chunks="\n".join(chunks),
        script=script,
    )
    return page.encode()


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
