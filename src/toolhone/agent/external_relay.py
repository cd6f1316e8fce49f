"""A stdio server that passes messages to toolhone's loopback one, for agents with no HTTP."""

import asyncio
import os
import sys
from typing import Any

import httpx2
from mcp.client.streamable_http import streamable_http_client
from mcp.server.stdio import stdio_server

from toolhone.clients.base import TOKEN_VARIABLE


async def main(url: str) -> None:
    headers = {"Authorization": f"Bearer {os.environ[TOKEN_VARIABLE]}"}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=None, trust_env=False) as http,
        streamable_http_client(url, http_client=http) as (answers, to_server),
        stdio_server() as (requests, to_agent),
    ):
        answering = asyncio.create_task(_pass_on(answers, to_agent))
        await _pass_on(requests, to_server)
        answering.cancel()
        await to_agent.aclose()


async def _pass_on(incoming: Any, outgoing: Any) -> None:
    async for message in incoming:
        if not isinstance(message, Exception):
            await outgoing.send(message)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
