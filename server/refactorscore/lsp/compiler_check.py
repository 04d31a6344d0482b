"""Has the user's compiler check a refactoring before the editor gets it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from lsprotocol import types

from refactorscore.llm.settings import compiler_command
from refactorscore.lsp.connection import RequestFailedError
from refactorscore.lsp.documents import Document
from refactorscore.lsp.session import Session
from refactorscore.refactor.action import FileEdits
from refactorscore.refactor.compiling import CannotCheckError, new_compiler_error
from refactorscore.syntax.parsed import ParsedFile

_SECONDS = 60


async def check_compiles(
    session: Session, document: Document, files: Sequence[FileEdits], opened: Mapping[str, ParsedFile | None]
) -> None:
    """Raises RequestFailedError for a new error. A command that can check nothing only causes a warning."""
    own = opened[document.index_key]
    command = compiler_command(session.settings.llm, own.language) if own else ""
    if not command:
        return
    root = session.projects.of(document).root
    unsaved = {path: parsed.snapshot.data for path, parsed in opened.items() if parsed}
    try:
        error = await new_compiler_error(command, files, root.folder if root else None, _SECONDS, unsaved)
    except CannotCheckError as reason:
        session.client.show(f"The refactoring was not compiled. {reason}", types.MessageType.Warning)
        return
    if error:
        raise RequestFailedError(f"The refactoring was not applied, since it does not compile: {error}")
