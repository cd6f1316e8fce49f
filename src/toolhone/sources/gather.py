"""Read every source of one command into a corpus."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from toolhone.checks.corpus import Corpus, Server
from toolhone.core.clients import ConfiguredServer
from toolhone.core.config import Config
from toolhone.core.documents import Document, depth_exceeds, too_deep
from toolhone.core.errors import ToolhoneError
from toolhone.core.findings import Finding
from toolhone.core.text import listing, plural
from toolhone.core.toolfiles import no_tools, tools_of
from toolhone.core.tools import ToolSource, ToolSpec, server_info
from toolhone.sources.configured import project_server, require_project_server
from toolhone.sources.files import FileReader
from toolhone.sources.opening import open_source
from toolhone.sources.parsing import Source, one_source, parse_source, refuse_program


@dataclass(frozen=True)
class Inputs:
    """What a command is to read, and how to reach it."""

    sources: Sequence[Any] = ()  # with none, the working folder
    connect: bool = False
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    timeout: float | None = None
    config: Path | None = None
    overlay: Path | None = None
    source_dir: Path | None = None  # where a live server's tools are defined

    def parse(self, source: Any) -> Source:
        return parse_source(source, env=self.env, headers=self.headers, timeout=self.timeout)

    def only_source(self, config: Config) -> Source:
        """For a command that takes exactly one."""
        if self.connect and not self.sources:
            return self.parse(require_project_server(config).source())
        texts = [source for source in self.sources if isinstance(source, str)]
        command = next((source for source in self.sources if isinstance(source, list)), [])
        text = texts[0] if len(texts) == 1 else None
        return one_source(text, command, env=self.env, headers=self.headers, timeout=self.timeout)


@dataclass
class Gathered:
    corpus: Corpus
    labels: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what was not read
    live: list[Source] = field(default_factory=list)  # what was started, loaded or called
    files: list[Path] = field(default_factory=list)  # the paths that were named

    @property
    def title(self) -> str:
        return listing(self.labels, most=3)


def gather(inputs: Inputs, config: Config, exclude: Sequence[str] = ()) -> Gathered:
    """Raises `ToolhoneError` where there is nothing to look at."""
    found = _Gatherer(inputs, Corpus(config=config), exclude).run()
    if inputs.overlay:
        from toolhone.toolset.overlay import Overlay

        found.corpus.tools = list(Overlay.read(inputs.overlay).rewrite(found.corpus.tools))
    return found


def placed(tools: Sequence[ToolSpec], source: Source, inputs: Inputs) -> list[ToolSpec]:
    """A live source's tools, each knowing where it is defined."""
    from toolhone.edit.locate import located

    tools = _labelled(tools, source.label)
    folder = inputs.source_dir or source.cwd or Path()
    return tools if source.kind in ("kit", "scripts") else located(tools, folder)


def unplaced(findings: Sequence[Finding], tools: Sequence[ToolSpec], inputs: Inputs) -> list[str]:
    """A note on the findings that name no line, if the server's source seems to be at hand."""
    live = {tool.name for tool in tools if tool.origin.place}
    lines = {found.subject: found.location.line for found in findings if found.subject in live}
    names = [name for name, line in lines.items() if not line]
    if not names or (len(names) == len(lines) and not inputs.source_dir):
        return []
    return [
        f"No line is given for {listing(names, most=4)}: no one place in the source says what the "
        "server lists. If the source is elsewhere, add --source-dir; if it changed, build it."
    ]


def _labelled(tools: Sequence[ToolSpec], label: str, server: str = "") -> list[ToolSpec]:
    return [ToolSpec(t.definition, replace(t.origin, label=label, server=server)) for t in tools]


class _Gatherer:
    def __init__(self, inputs: Inputs, corpus: Corpus, exclude: Sequence[str]) -> None:
        self.inputs, self.corpus = inputs, corpus
        self.found = Gathered(corpus)
        self.files = FileReader(corpus, exclude)

    def run(self) -> Gathered:
        inputs, config = self.inputs, self.corpus.config
        is_project = tuple(inputs.sources) in ((), (".",))
        server = project_server(config) if is_project else None
        if server and inputs.connect:
            self._add(server.source())
            # Definitions in the folder are the server's saved copy, or its tests' data.
            self.files.finds_tools = False
            self.files.add(Path())
            return self.found
        for source in inputs.sources or (".",):
            self._add(source)
        if server:
            self._not_started(f"the server in {os.path.relpath(config.path or '.')}")
        if (
            inputs.connect
            and not inputs.sources
            and not (self.files.configured or self.corpus.unread)
        ):
            require_project_server(config)  # or a stale list would pass in the server's place
        self._add_configured()
        self._require_something()
        return self.found

    def _add(self, given: Any) -> None:
        if given == "-":
            self.files.add_stdin()
            label = "stdin"
        elif _is_data(given):
            self.corpus.tools += _tools_of_data(given)
            label = "definitions"
        elif not isinstance(given, ToolSource) and self.inputs.parse(given).kind == "file":
            refuse_program(source := self.inputs.parse(given))
            self.found.files.append(Path(source.label))
            self.files.add(Path(source.label))
            label = source.label
        else:
            from toolhone.core.aio import run_sync

            label = self._keep(*run_sync(self._list(given)))
        self.found.labels.append(label)

    def _add_configured(self) -> None:
        """The servers of clients' configurations start only when asked."""
        if not (configured := self.files.configured):
            return
        if self.inputs.connect:
            from toolhone.core.aio import run_sync

            run_sync(self._connect(configured))
        else:
            files = listing(dict.fromkeys(str(server.file) for server in configured))
            names = listing(dict.fromkeys(server.name for server in configured))
            self._not_started(f"{plural(len(configured), 'server')} in {files} ({names})")

    def _not_started(self, what: str) -> None:
        state, fix = f"Not started, so not checked: {what}.", "Add --connect to start and read it."
        if self._is_empty():
            raise ToolhoneError("NOT_CONNECTED", state, fix)
        self.found.notes.append(f"{state} {fix}")

    def _is_empty(self) -> bool:
        return not (self.corpus.tools or self.corpus.skills or self.corpus.instructions)

    def _require_something(self) -> None:
        corpus = self.corpus
        if self._is_empty() and corpus.unread:
            first = corpus.unread[0][1]
            message = "\n".join(error.message for _, error in corpus.unread)
            raise ToolhoneError(first.code, message, first.fix)
        if self._is_empty() and not corpus.config.data.get("budget", {}).get("corpus"):
            labels = listing(["this folder" if at == "." else at for at in self.found.labels])
            raise no_tools(f"No tools, skills or instruction files are in {labels}.")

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

    async def _list(self, source: Any, name: str = "") -> tuple[Server, list[ToolSpec]]:
        if isinstance(source, ToolSource):
            label = server_info(source).name or type(source).__name__
        else:
            source = self.inputs.parse(source)
            self.found.live.append(source)
            label = name or source.label
        async with open_source(source) as opened:
            tools = await opened.list_tools()
            info = server_info(opened)
        instructions = info.instructions
        if isinstance(source, Source):
            tools, instructions = source.masked(tools), source.mask(instructions)
        about = Server(label, instructions, info.protocol_version, info.noise)
        if not tools and not name:
            fix = "Check its options and credentials; some servers hide their tools without them."
            raise ToolhoneError("NO_TOOLS", f"{label} lists no tools.", fix)
        if isinstance(source, Source) and not name:
            return about, placed(tools, source, self.inputs)
        return about, _labelled(tools, label, name)

    def _keep(self, server: Server, tools: list[ToolSpec]) -> str:
        self.corpus.servers.append(server)
        self.corpus.tools += tools
        return server.label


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
