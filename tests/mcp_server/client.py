"""Call the server's tools as a client would, in this process."""

import json

import anyio
from mcp import Client

from truelift.mcp_server import build_server

SERVER = build_server()


def ask(tool, /, **arguments):
    async def exchange():
        async with Client(SERVER) as client:
            return await client.call_tool(tool, arguments)

    return anyio.run(exchange)


def answer(tool, /, **arguments):
    result = ask(tool, **arguments)
    assert not result.is_error, result.content[0].text
    assert json.loads(result.content[0].text) == result.structured_content
    return result.structured_content


def refusal(tool, /, **arguments):
    result = ask(tool, **arguments)
    assert result.is_error
    return result.content[0].text
