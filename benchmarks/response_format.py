"""Tokens of planner v2's listing in its concise and its detailed form, on the seeded store.

Neither is padded: both are compact JSON of the same rows, and `detailed` is the row as stored.
"""

import asyncio
import tempfile
from pathlib import Path

from harness import ROOT

from toolhone.core.tokens import count_tokens
from toolhone.sources import open_source


async def main(folder):
    async with open_source(f"{ROOT}/examples/planner/v2.py:toolset", workdir=folder) as planner:
        tokens = {}
        for form in ("concise", "detailed"):
            result = await planner.call("list_todos", {"status": "all", "response_format": form})
            todos, tokens[form] = result.data["todos"], count_tokens(result.text)
            print(f"{form}: {tokens[form]} tokens for {len(todos)} rows of {', '.join(todos[0])}")
    print(f"concise / detailed: {tokens['concise'] / tokens['detailed']:.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(Path(scratch)))
