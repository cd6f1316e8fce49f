"""The person in the loop: a script of answers, then whoever is at the terminal, if anyone."""

import asyncio
import os
import sys
import threading
from concurrent.futures import Future

from toolhone.agent.options import RunOptions
from toolhone.core.events import Call
from toolhone.core.text import printable
from toolhone.core.tools import ToolResult, compact_json


class User:
    def __init__(self, options: RunOptions) -> None:
        self._script = iter(options.answers)
        self._person = options.person

    async def ask(self, question: str) -> str | None:
        scripted = next(self._script, None)
        return await self._person(question) if scripted is None and self._person else scripted

    async def objection_to(self, call: Call) -> ToolResult | None:
        """None if the call is approved, and else what the model is told in place of a result."""
        shown = f"{call.name} {compact_json(call.arguments)}"
        answer = await self.ask(f"{shown} may destroy data. Allow it? [y/N]")
        if answer is None:
            cause = "needs the user's approval, and nobody is here to give it"
        elif answer.strip().lower() in ("y", "yes"):
            return None
        else:
            cause = f"was declined by the user, who said {compact_json(answer or 'no')}"
        return ToolResult.of_error(
            "NOT_CONFIRMED",
            f"`{call.name}` {cause}. Nothing was done. Do not call it again; tell the user.",
        )


async def at_terminal(question: str) -> str | None:
    """Ask on the terminal. With none, or at the end of its input, nobody answers."""
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return None
    print(printable(question), end="\n> ", file=sys.stderr, flush=True)
    line: Future[bytes] = Future()
    line.set_running_or_notify_cancel()

    def read() -> None:
        try:
            line.set_result(os.read(sys.stdin.fileno(), 65536))
        except OSError:
            line.set_result(b"")

    # A daemon on the bare descriptor, so that a time limit or Ctrl-C need not wait for Enter.
    threading.Thread(target=read, daemon=True).start()
    typed = await asyncio.wrap_future(line)
    return typed.decode(sys.stdin.encoding, "replace").strip() if typed else None
