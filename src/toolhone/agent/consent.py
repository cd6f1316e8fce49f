"""Which calls may run. One rule for every source: what may write needs the user's consent."""

import asyncio
import os
import sys
import threading
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from typing import Any

from toolhone.core.effects import only_reads
from toolhone.core.files import has_terminal
from toolhone.core.text import printable
from toolhone.core.tools import ToolResult, ToolSource, ToolSpec, Wrapper, compact_json

NOT_CONFIRMED, FORBIDDEN = "NOT_CONFIRMED", "FORBIDDEN_CALL"  # codes of calls that were not run
SHELL = "run_shell"

Person = Callable[[str], Awaitable[str | None]]
"""Puts a question to someone. None means that nobody answered."""


@dataclass(frozen=True)
class Consent:
    """What may run beside the tools that are known to only read."""

    everything: bool = False
    tools: frozenset[str] = frozenset()
    confined: bool = False  # a kit in a trial's folder, where only its shell can do lasting harm

    def allows(self, tool: ToolSpec) -> bool:
        if self.confined and tool.name != SHELL:
            return True
        return self.everything or tool.name in self.tools or only_reads(tool)

    def to(self, tools: Iterable[str]) -> "Consent":
        """With these tools as well."""
        return replace(self, tools=self.tools.union(tools))


class User:
    """A script of answers, then a person, if there is one."""

    def __init__(self, answers: Sequence[str] = (), person: Person | None = None) -> None:
        self._script = iter(answers)
        self._person = person
        self._turn = asyncio.Lock()  # calls that run side by side ask one after the other

    async def ask(self, question: str) -> str | None:
        async with self._turn:
            scripted = next(self._script, None)
            return await self._person(question) if scripted is None and self._person else scripted


class Gate(Wrapper):
    """Answers a call that may not run with an error, in place of the source.

    It goes beneath any overlay, so that it judges the tool that would really run.
    """

    def __init__(
        self,
        source: ToolSource,
        consent: Consent,
        user: User | None = None,
        forbids: Callable[[str, Mapping[str, Any]], bool] = lambda name, arguments: False,
    ) -> None:
        super().__init__(source)
        self._consent, self._user, self._forbids = consent, user, forbids
        self._allowed: set[str] = set()
        self._listed: tuple[int, Sequence[ToolSpec]] | None = None

    async def list_tools(self) -> Sequence[ToolSpec]:
        """The source is asked again only once it has said that its list changed."""
        changes = self.info.list_changes
        if not self._listed or self._listed[0] != changes:
            tools = await self._source.list_tools()
            refused = {tool.name for tool in tools if not self._consent.allows(tool)}
            self._allowed = {tool.name for tool in tools} - refused  # two may share a name
            self._listed = changes, tools
        return self._listed[1]

    async def call(self, name: str, arguments: Mapping[str, Any], /) -> ToolResult:
        if self._forbids(name, arguments):
            return _refusal(FORBIDDEN, "This call is not allowed here")
        if name not in self._allowed:
            question = f"{name} {compact_json(arguments)} may change data. Allow it? [y/N]"
            answer = await self._user.ask(question) if self._user else None
            if answer is None:
                cause = "This call needs the user's approval, and nobody is here to give it"
                return _refusal(NOT_CONFIRMED, cause)
            if answer.strip().lower() not in ("y", "yes"):
                cause = f"The user declined this call, and said {compact_json(answer or 'no')}"
                return _refusal(NOT_CONFIRMED, cause)
        return await self._source.call(name, arguments)


def _refusal(code: str, cause: str) -> ToolResult:
    return ToolResult.of_error(code, f"{cause}. Nothing was done. Do not repeat it; tell the user.")


async def at_terminal(question: str) -> str | None:
    """Ask on the terminal. With none, or at the end of its input, nobody answers."""
    if not has_terminal():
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
