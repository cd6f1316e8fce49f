"""Read every source of one check into a corpus."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from toolhone.checks.corpus import Corpus, Server
from toolhone.checks.files import FileReader
from toolhone.core.clients import ConfiguredServer
from toolhone.core.documents import Document, depth_exceeds, too_deep
from toolhone.core.errors import ToolhoneError
from toolhone.core.text import listing, plural
from toolhone.core.toolfiles import no_tools, tools_of
from toolhone.core.tools import ToolSource, ToolSpec

if TYPE_CHECKING:
    from toolhone.sources import SourceLike


@dataclass
class Gatherer:
    files: FileReader
    env: Mapping[str, str] | None = None
    headers: Mapping[str, str] | None = None
    timeout: float | None = None
    labels: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def corpus(self) -> Corpus:
        return self.files.corpus

    def add(self, source: Any) -> None:
        if source == "-":
            self.files.add_stdin()
            self.labels.append("stdin")
        elif _is_path(source):
            self.files.add(_path_of(source))
            self.labels.append(str(source))
        elif _is_data(source):
            self.corpus.tools += _tools_of_data(source)
            self.labels.append("definitions")
        else:
            from toolhone.core.aio import run_sync

            self.labels.append(self._keep(*run_sync(self._list(source))))

    def finish(self, *, connect: bool) -> None:
        """Start the servers of clients' configurations if asked, and refuse an empty corpus."""
        corpus, configured = self.corpus, self.files.configured
        if configured and connect:
            from toolhone.core.aio import run_sync

            run_sync(self._connect(configured))
        elif configured:
            files = listing(dict.fromkeys(str(server.file) for server in configured))
            names = listing(dict.fromkeys(server.name for server in configured))
            state = f"Not started, so not checked: {plural(len(configured), 'server')} in {files}"
            fix = "Add --connect to run their commands and audit them together."
            if not (corpus.tools or corpus.skills or corpus.instructions):
                raise ToolhoneError("NOT_CONNECTED", f"{state} ({names}).", fix)
            self.notes.append(f"{state}. {fix}")
        if corpus.tools or corpus.skills or corpus.instructions:
            return
        if corpus.unread:
            first = corpus.unread[0][1]
            message = "\n".join(error.message for _, error in corpus.unread)
            raise ToolhoneError(first.code, message, first.fix)
        if not corpus.config.data.get("budget", {}).get("corpus"):
            raise no_tools(f"No tools, skills or instruction files are in {listing(self.labels)}.")

    async def _connect(self, configured: Sequence[ConfiguredServer]) -> None:
        import asyncio

        async def listed(server: ConfiguredServer) -> tuple[Server, list[ToolSpec]] | ToolhoneError:
            try:
                about, tools = await self._list(server.launch(), server.name)
            except ToolhoneError as error:
                return error
            return about, [tool for tool in tools if server.offers(tool.name)]

        # One server is often entered in several clients' files.
        servers = list({server.name: server for server in configured}.values())
        for server, found in zip(servers, await asyncio.gather(*map(listed, servers)), strict=True):
            if isinstance(found, ToolhoneError):
                self.corpus.unread.append((server.name, found))
            else:
                self._keep(*found)

    async def _list(self, source: "SourceLike", name: str = "") -> tuple[Server, list[ToolSpec]]:
        from toolhone.sources import open_source, parse_source

        if isinstance(source, ToolSource):
            label = str(getattr(source, "name", "") or type(source).__name__)
        else:
            source = parse_source(source, env=self.env, headers=self.headers, timeout=self.timeout)
            label = name or source.label
        async with open_source(source) as opened:
            tools = await opened.list_tools()
            about = Server(
                label,
                getattr(opened, "instructions", "") or "",
                getattr(opened, "protocol_version", ""),
                getattr(opened, "noise", ()),
            )
        if not tools and not name:
            fix = "Check its options and credentials; some servers hide their tools without them."
            raise ToolhoneError("NO_TOOLS", f"{label} lists no tools.", fix)
        origins = (replace(tool.origin, label=label, server=name) for tool in tools)
        return about, [ToolSpec(t.definition, o) for t, o in zip(tools, origins, strict=True)]

    def _keep(self, server: Server, tools: list[ToolSpec]) -> str:
        self.corpus.servers.append(server)
        self.corpus.tools += tools
        return server.label


def _is_path(source: Any) -> bool:
    if isinstance(source, str):  # every other kind of text has a colon
        return ":" not in source or os.path.exists(source)  # noqa: PTH110
    return isinstance(source, os.PathLike)


def _path_of(source: str | os.PathLike[str]) -> Path:
    path = Path(source).expanduser()
    if not path.exists():
        from toolhone.sources.opening import refuse_program

        refuse_program(str(source), path)
    return path


def _is_data(source: Any) -> bool:
    if isinstance(source, Mapping):
        return "command" not in source and "url" not in source
    return isinstance(source, list | tuple) and all(isinstance(s, dict | ToolSpec) for s in source)


def _tools_of_data(data: Any) -> list[ToolSpec]:
    if not isinstance(data, Mapping):
        data = [entry.definition if isinstance(entry, ToolSpec) else entry for entry in data]
    if depth_exceeds(data):
        raise too_deep("A definition")
    return tools_of([Document("definitions", data, lambda pointer: 0)])
