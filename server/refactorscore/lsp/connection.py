"""Messages in and out. Every request gets an answer, and the process ends with its editor."""

from __future__ import annotations

import asyncio
import json
import logging
import os
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO, NamedTuple, NoReturn, TypeVar

import msgspec
import psutil
from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcMethodNotFound
from pygls.io_ import StdoutWriter
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol

from refactorscore import __version__
from refactorscore.text.quotes import with_plain_quotes

Handler = Callable[[Any], Any]
Json = dict[str, Any]
_Type = TypeVar("_Type")

_SECONDS_BETWEEN_EDITOR_CHECKS = 2
_log = logging.getLogger(__name__)


class RequestFailedError(JsonRpcException):
    """An answer for the user to read, not a fault."""

    CODE = types.LSPErrorCodes.RequestFailed.value

    def __init__(self, message: str) -> None:
        super().__init__(with_plain_quotes(message))


class Plain(NamedTuple):
    """A handler's result that is sent as it is."""

    result: Json


class _Protocol(LanguageServerProtocol):
    """Replaces all built-in handlers: pygls's document store breaks lines where LSP does not."""

    handlers: dict[str, Handler]

    def _get_handler(self, feature_name: str) -> Handler:
        if feature_name not in self.handlers:
            raise JsonRpcMethodNotFound.of(feature_name)
        return self.handlers[feature_name]

    def _send_response(self, msg_id: Any, result: Any = None, error: Any = None) -> None:
        # pygls forgets a request's type only when it sends a result.
        if isinstance(result, Plain) or error:
            self._result_types.pop(msg_id, None)
        if isinstance(result, Plain):
            self._send_plainly({"id": msg_id, "result": result.result})
        else:
            super()._send_response(msg_id, result, error)

    def notify_plainly(self, method: str, params: Json) -> None:
        self._send_plainly({"method": method, "params": params})

    def reject(self, request_id: Any, code: types.ErrorCodes, message: str) -> None:
        self._send_plainly({"id": request_id, "error": {"code": code.value, "message": message}})

    def structured(self, data: Json, kind: type[_Type]) -> _Type:
        result: _Type = self._converter.structure(data, kind)
        return result

    def _send_plainly(self, content: Json) -> None:
        message = {"jsonrpc": "2.0", **content}
        try:
            body = msgspec.json.encode(message)
        except UnicodeEncodeError:
            # A client's own text, such as a URI, can hold a lone surrogate.
            body = json.dumps(message).encode()
        if self.writer:
            self.writer.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))


class Connection(LanguageServer):
    protocol: _Protocol

    def __init__(self, output: BinaryIO) -> None:
        super().__init__("refactorscore", __version__, protocol_cls=_Protocol)
        self.protocol.set_writer(StdoutWriter(output))
        self.handlers: dict[str, Handler] = {types.SHUTDOWN: self._shut_down}
        self.protocol.handlers = self.handlers
        self._is_initialized = self._is_shut_down = False

    def report_server_error(self, error: Exception, source: Any) -> None:
        """To the log, where pygls would show a pop-up for each."""
        if not isinstance(error, RequestFailedError | JsonRpcMethodNotFound):
            _log.error("%s %s", error, getattr(error, "data", None) or "")

    async def listen(self, source: BinaryIO) -> NoReturn:
        loop = asyncio.get_running_loop()
        bodies: asyncio.Queue[bytes | None] = asyncio.Queue()

        def read() -> None:
            try:
                for body in _frames(source):
                    loop.call_soon_threadsafe(bodies.put_nowait, body)
            finally:
                loop.call_soon_threadsafe(bodies.put_nowait, None)

        threading.Thread(target=read, name="stdin", daemon=True).start()
        while (body := await bodies.get()) is not None:
            self._receive(body)
            # Lets an async handler start, and see the documents as they were when it was asked.
            await asyncio.sleep(0)
        end_process(0)

    def _receive(self, body: bytes) -> None:
        codes = types.ErrorCodes
        try:
            data = json.loads(body.decode(errors="replace"))
        except (ValueError, RecursionError) as error:
            return self.protocol.reject(None, codes.ParseError, f"The message is not JSON: {error}")
        if not isinstance(data, dict):
            return self.protocol.reject(None, codes.InvalidRequest, "The message is not a JSON object")
        method, is_response = data.get("method"), "result" in data or "error" in data
        if method == types.EXIT:
            end_process(0 if self._is_shut_down else 1)
        if data.get("jsonrpc") != "2.0" or not (is_response or isinstance(method, str)):
            problem = codes.InvalidRequest, "The message is not JSON-RPC 2.0"
        elif self._is_shut_down or (self._is_initialized and method == types.INITIALIZE):
            problem = (
                codes.InvalidRequest,
                f"The server is already {'shut down' if self._is_shut_down else 'initialized'}",
            )
        elif not self._is_initialized and method != types.INITIALIZE:
            problem = codes.ServerNotInitialized, "The server is not initialized yet"
        elif not is_response and method not in self.handlers and method != types.CANCEL_REQUEST:
            problem = codes.MethodNotFound, f"The server does not offer {method}"
        else:
            try:
                message = self.protocol.structure_message(data)
            except JsonRpcException:
                problem = codes.InvalidParams, f"The parameters of {method} are invalid"
                _log.warning(problem[1])
            else:
                self._is_initialized = True
                self.protocol.handle_message(message)
                return None
        if "id" in data and not is_response:
            self.protocol.reject(data["id"], *problem)
        return None

    def _shut_down(self, _: None) -> None:
        self._is_shut_down = True


def _frames(source: BinaryIO) -> Iterator[bytes]:
    length = None
    for line in source:
        name, _, value = line.partition(b":")
        # After a frame with a wrong length, the next header has the rest of that frame before it.
        if name.lower().endswith(b"content-length") and value.strip().isdigit():
            length = int(value)
        elif length is not None and not line.strip():
            yield source.read(length)
            length = None


async def end_with_editor(process_id: int) -> NoReturn:
    """An editor that crashes can leave our stdin open in another of its children."""
    try:
        editor = psutil.Process(process_id)
        while editor.is_running() and editor.status() != psutil.STATUS_ZOMBIE:
            await asyncio.sleep(_SECONDS_BETWEEN_EDITOR_CHECKS)
    except psutil.NoSuchProcess:
        pass
    end_process(1)


def end_process(status: int) -> NoReturn:
    """At once: a normal exit would wait for the worker threads."""
    sys.stderr.flush()
    os._exit(status)
