"""What all tools share: a worker thread, the engine's messages, cancelling, and a compact answer with no secret."""

import functools
import inspect
import json
import os
import re
import signal
import threading
from collections.abc import Callable
from enum import Enum
from itertools import accumulate, islice, takewhile
from pathlib import Path
from typing import Any, ClassVar

import anyio.to_thread
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, ToolAnnotations

from truelift.cancelling import cancelled_by
from truelift.console import overheard
from truelift.errors import TrueliftError, explained, quoted, suggestion
from truelift.files import expanded

Answer = dict[str, Any]

_NAMES_A_SECRET = re.compile(
    r"TOKEN(?!S)|SECRET|PASSWORD|PASSPHRASE|PASSWD|CREDENTIAL|_KEY(_PWD)?$|_JWT$", re.IGNORECASE
)
_PASSWORD_IN_AN_ADDRESS = re.compile(r"://[^\s:/@]*:([^\s/]+)@")
_SHORTEST_SECRET = 6  # a shorter value, such as `true`, would blot out ordinary text
_DIGITS = 6
_MOST_BYTES = 50_000  # Claude Code takes 25,000 tokens from a tool, and figures or Chinese come near two bytes a token
_BYTES_A_PAGE = 30_000
_MOST_KEYS = 100  # more than any record has, so only a table of names is ever cut
_SECONDS_TO_WIND_UP = 15


class Effect(Enum):
    """What a tool does besides answering."""

    READS = ToolAnnotations(read_only_hint=True)
    WRITES = ToolAnnotations(destructive_hint=False)
    RUNS_COMMANDS = ToolAnnotations(destructive_hint=True)
    POSTS = ToolAnnotations(destructive_hint=True, open_world_hint=True)


class _Call:
    """One tool's work, on a thread of its own."""

    under_way: ClassVar[set["_Call"]] = set()

    def __init__(self) -> None:
        self._cancel, self._running = threading.Event(), threading.RLock()

    async def make(self, work: Callable[[], CallToolResult]) -> CallToolResult:
        def run() -> CallToolResult:
            with self._running, cancelled_by(self._cancel):
                return work()

        self.under_way.add(self)
        try:
            return await anyio.to_thread.run_sync(run, abandon_on_cancel=True)
        finally:
            self._cancel.set()
            with anyio.CancelScope(shield=True):  # and off the event loop, which has other calls to serve
                await anyio.to_thread.run_sync(self.end)

    def end(self) -> None:
        """Return once its queries and processes have ended."""
        self._cancel.set()
        if self._running.acquire(timeout=_SECONDS_TO_WIND_UP):
            self._running.release()
        self.under_way.discard(self)


class Server(MCPServer[Any]):
    def serve(self) -> None:
        def leave(number: int, _: object) -> None:
            for call in _Call.under_way.copy():
                call.end()
            os._exit(128 + number)  # an orderly exit would wait for the thread that reads stdin

        for name in ("SIGINT", "SIGTERM", "SIGHUP"):
            if hasattr(signal, name):
                signal.signal(getattr(signal, name), leave)
        self.run()

    def offer(self, function: Callable[..., Answer], effect: Effect) -> None:
        @functools.wraps(function)
        async def tool(**arguments: Any) -> CallToolResult:
            return await _Call().make(functools.partial(_answer, function, arguments))

        description = inspect.getdoc(function)
        self.add_tool(tool, description=description, annotations=effect.value, structured_output=False)

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        """The library drops an unknown argument, and a misspelt `window` would then give other numbers."""
        known = (self._tool_input_schema(name) or {}).get("properties", arguments)
        for unknown in arguments.keys() - known.keys():
            raise ToolError(f"{name} has no argument {quoted(unknown)}. {suggestion(unknown, known)}")
        return await super().call_tool(name, arguments, context)


def given(**arguments: Any) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if value is not None}


def optional_path(text: str | None) -> Path | None:
    return expanded(text) if text else None


def page(items: list[Any], offset: int) -> tuple[list[Any], Answer]:
    """As many of the items as fit, and how to get the rest."""
    sizes = accumulate(len(_text(item).encode()) for item in items[offset:])
    end = offset + max(len([*takewhile(lambda size: size <= _BYTES_A_PAGE, sizes)]), 1)
    return items[offset:end], {"left_out": len(items) - end, "next_offset": end} if end < len(items) else {}


def _answer(function: Callable[..., Answer], arguments: dict[str, Any]) -> CallToolResult:
    from truelift.jab.folder.storage import to_json

    secrets = _secrets()
    try:
        with overheard() as said:
            answer = function(**arguments)
    except TrueliftError as error:
        raise ToolError(_without_secrets(str(error), secrets)) from None
    except KeyboardInterrupt:
        raise ToolError("Cancelled.") from None
    except OSError as error:
        raise ToolError(_without_secrets(explained(error), secrets)) from None
    document = json.loads(to_json(answer | ({"said": said} if said else {})))
    for most_items in (None, 100, 30, 10, 3):
        compact = _compact(document, most_items, secrets)
        if len((text := _text(compact)).encode()) <= _MOST_BYTES:
            break
    return CallToolResult(content=[TextContent(type="text", text=text)], structured_content=compact)


def _text(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str)


def _compact(value: Any, most_items: int | None, secrets: list[str]) -> Any:
    if isinstance(value, dict):
        entries = islice(value.items(), most_items and _MOST_KEYS)
        shown = {_without_secrets(key, secrets): _compact(item, most_items, secrets) for key, item in entries}
        return shown | ({"…": _left_out(len(value) - _MOST_KEYS)} if most_items and len(value) > _MOST_KEYS else {})
    if isinstance(value, list):
        kept = [_compact(item, most_items, secrets) for item in value[:most_items]]
        return kept + [_left_out(len(value) - len(kept))] * (len(kept) < len(value))
    if isinstance(value, float) and abs(value) < 10**_DIGITS:
        return float(f"{value:.{_DIGITS}g}")
    return _without_secrets(value, secrets) if isinstance(value, str) else value


def _left_out(count: int) -> str:
    return f"({count:,} more are left out)"


def _secrets() -> list[str]:
    """The engine keeps its own keys out of messages, but a user's stage or checker may print any."""
    values = [value.strip() for name, value in os.environ.items() if _NAMES_A_SECRET.search(name)]
    values += _PASSWORD_IN_AN_ADDRESS.findall("\n".join(os.environ.values()))
    return sorted((value for value in values if len(value) >= _SHORTEST_SECRET), key=len, reverse=True)


def _without_secrets(text: str, secrets: list[str]) -> str:
    for secret in secrets:
        text = text.replace(secret, "[secret]")
    return text
