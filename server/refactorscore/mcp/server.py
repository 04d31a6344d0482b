"""Serves the tools over stdio."""

from __future__ import annotations

import asyncio
import inspect
from collections.abc import Awaitable, Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, ToolAnnotations

from refactorscore import __version__
from refactorscore.api import RefusedRequestError, UsageError
from refactorscore.mcp.replies import Reply, as_text, refusal_reply
from refactorscore.mcp.tools import Tools

_INSTRUCTIONS = (
    "Grades C, C++ and Java code, and refactors it with edits that are checked to keep behaviour. "
    "Prefer `refactor` and `clean_up` to moving or renaming code by hand, and give new functions good names. "
    "Run `review_changes` before you finish a task."
)


def serve(folder: Path) -> None:
    """`folder` must be the current one."""
    # The loaded model belongs to a thread. With only one, it is loaded once and no two edits overlap.
    with ThreadPoolExecutor(1) as engine:
        build_server(Tools(folder.resolve()), engine).run("stdio")


def build_server(tools: Tools, engine: Executor) -> MCPServer:
    server = MCPServer("refactorscore", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING")
    reading = (tools.review, tools.review_changes, tools.hotspots, tools.list_refactorings)
    for tool in (*reading, tools.refactor, tools.clean_up):
        server.add_tool(
            _handler(tool, engine),
            name=tool.__name__,
            description=" ".join((tool.__doc__ or "").split()),
            annotations=ToolAnnotations(read_only_hint=tool in reading, open_world_hint=False),
        )
    return server


def _handler(tool: Callable[..., Reply], engine: Executor) -> Callable[..., Awaitable[CallToolResult]]:
    async def handle(**arguments: Any) -> CallToolResult:
        try:
            return _result(await asyncio.wrap_future(engine.submit(partial(tool, **arguments))))
        except RefusedRequestError as error:
            return _result(refusal_reply(error.refusals), is_error=True)
        except (UsageError, OSError) as error:
            raise ToolError(str(error)) from error

    # The SDK reads the arguments' schema from the signature.
    signature = inspect.signature(tool, eval_str=True).replace(return_annotation=CallToolResult)
    handle.__name__ = tool.__name__
    handle.__signature__ = signature  # type: ignore[attr-defined]
    return handle


def _result(reply: Reply, is_error: bool = False) -> CallToolResult:
    """Built here because the SDK would indent the text, which costs tokens."""
    text = TextContent(type="text", text=as_text(reply))
    return CallToolResult(content=[text], structured_content=reply, is_error=is_error)
