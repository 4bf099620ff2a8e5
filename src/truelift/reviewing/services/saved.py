"""Replies that were saved to files, from an API or from a team's own MCP server."""

import json
from pathlib import Path
from typing import Any

from truelift.documents import MAX_JSON_BYTES, parse_json
from truelift.files import read_text
from truelift.reviewing.services.keys import without_keys


def read_reply(path: Path) -> Any:
    return unwrapped(parse_json(without_keys(read_text(path, max_bytes=MAX_JSON_BYTES)), path))


def unwrapped(reply: Any) -> Any:
    """What an MCP tool returned, without the protocol's wrapping. Anything else is left as it is."""
    if isinstance(reply, dict):
        if "jsonrpc" in reply:
            return unwrapped(reply.get("result"))
        if reply.get("structuredContent"):
            return reply["structuredContent"]
        if _is_content(reply.get("content")):
            return unwrapped(reply["content"])
    if _is_content(reply):
        parts = [_json_or_text(part["text"]) for part in reply]
        return parts[0] if len(parts) == 1 else parts
    return reply


def _is_content(parts: Any) -> bool:
    return (
        isinstance(parts, list)
        and bool(parts)
        and all(isinstance(part, dict) and part.get("type") == "text" and "text" in part for part in parts)
    )


def _json_or_text(text: Any) -> Any:
    try:
        return json.loads(text)
    except (ValueError, TypeError):
        return text
