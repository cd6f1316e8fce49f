"""`toolhone fix`: gather the edits, decide which may be made, and make them."""

import os
import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from toolhone.api.check import CheckOptions, run_check
from toolhone.checks.report import CheckReport
from toolhone.checks.selection import matches, split
from toolhone.core import processes
from toolhone.core.aio import run_sync
from toolhone.core.config import load_config
from toolhone.core.errors import ToolhoneError
from toolhone.core.files import read_bytes
from toolhone.core.findings import Basis, Finding, Location
from toolhone.core.secrets import Masker
from toolhone.core.skills import Skill
from toolhone.core.text import plural
from toolhone.core.toolfiles import read_tools
from toolhone.core.tools import ToolSpec
from toolhone.core.validation import Validator
from toolhone.edit.changes import OVERLAY, Change, changes_of, combined
from toolhone.edit.checkout import DATA, Checkout
from toolhone.edit.code import File
from toolhone.edit.plan import Plan, plan_checkout, plan_file
from toolhone.edit.policy import Outcome, Repairs, Status, screen
from toolhone.edit.proof import Target, make_executable, write_proven, writing
from toolhone.edit.skills import plan_skill, skill_changes
from toolhone.edit.typescript import Json
from toolhone.sources import Source, open_source
from toolhone.sources.configured import ProjectServer, project_server
from toolhone.sources.gather import Inputs
from toolhone.toolset.overlay import Overlay
from toolhone.toolset.overlay.editing import misfits
from toolhone.toolset.overlay.form import TOOL_ENTRY

BUILD_SECONDS = 900


@dataclass(frozen=True)
class FixOptions:
    apply: bool = False
    unsafe: bool = False
    build: str = ""
    select: Iterable[str] = ()
    ignore: Iterable[str] = ()
    only: Iterable[str] = ()
    approve: Callable[[Change], bool] = lambda change: False  # of what a model wrote


def run_fix(inputs: Inputs, options: FixOptions) -> Repairs:
    overlay = Overlay.read(inputs.overlay) if inputs.overlay else None
    config = load_config(inputs.config)
    server = project_server(config)
    folder, rebuild = _checkout(inputs, options, server)
    rebuild()  # a stale copy would list what the source no longer says

    selection = CheckOptions(select=options.select, ignore=options.ignore, only=options.only)
    report, found = run_check(replace(inputs, overlay=None), selection)
    if overlay:
        overlay.rewrite(report.tools)  # refuses one that does not fit
    live = _server(found.live, options)

    others = {source.label for source in found.live if source != live}
    repairs = Repairs(options.apply, list(report.notes))
    groups: dict[str, list[ToolSpec]] = {}
    for tool in report.tools:
        groups.setdefault(tool.origin.label, []).append(tool)
    for label, tools in groups.items():
        changes = list(_tool_changes(tools, report, overlay, split(options.only)))
        if not changes:
            continue
        if live and tools[0].origin.line is None and label not in others:
            plan = partial(plan_checkout, Checkout(folder, live.label), tools)
            listed = partial(_listed, live, rebuild)
            target = Target(tools, plan, listed, rebuild)
        elif server and Path(label).resolve() == server.saved.resolve():
            state, fix = f"{label} is the server's saved list.", "Add --connect to fix the server."
            if overlay:
                raise ToolhoneError("NOT_CONNECTED", state, fix)
            repairs.notes.append(f"{state} {fix}")
            continue
        else:
            target = _file_target(Path(label), tools)
        _fix_tools(target, changes, options, repairs)
    _fix_skills(report, options, repairs)
    if unedited := sum(not f.edit and f.severity.rank < 2 for f in report.findings):
        count = plural(unedited, "error or warning", "errors and warnings")
        repairs.notes.append(
            f"{count} came with no repair. Afterwards, `toolhone check` shows what remains."
        )
    return repairs


def _checkout(
    inputs: Inputs, options: FixOptions, server: ProjectServer | None
) -> tuple[Path, Callable[[], None]]:
    """Where the source is, and how to build it."""
    folder, build = Path(), partial(_build, _in_shell(options.build), Path())
    if server and inputs.connect and tuple(inputs.sources) in ((), (".",)):
        folder = server.config.root
        if not options.build:
            build = partial(_build, _in_shell(server.build), folder)
    return inputs.source_dir or folder, build


def _server(started: Sequence[Source], options: FixOptions) -> Source | None:
    servers = [source for source in started if source.kind not in ("scripts", "kit")]
    first = next(iter(servers), None)
    if len(servers) > 1:
        message = f"`fix` proves its writes on one server, and {len(servers)} were given."
        raise ToolhoneError("USAGE", message, "Run it once for each, in that server's checkout.")
    if options.apply and first and first.kind == "url":
        message = "A server at a URL cannot be started again, so no write could be proved."
        fix = "End the line with `-- COMMAND` to start it, or leave out --apply for a patch."
        raise ToolhoneError("USAGE", message, fix)
    return first


def _tool_changes(
    tools: Sequence[ToolSpec], report: CheckReport, overlay: Overlay | None, only: Sequence[str]
) -> Iterator[list[Change]]:
    """The changes of each edit. The overlay's come first, as the user chose them."""
    by_name = {tool.name: tool for tool in tools}
    for name, tool in by_name.items():
        if overlay and name in overlay.tools and (not only or matches(name, only)):
            yield changes_of(tool, overlay.tools[name], OVERLAY)
    for name, entry in overlay.merges.items() if overlay else ():
        first = next(iter(entry["actions"].values()))
        if first in by_name and (not only or matches(first, only)):
            yield [Change(first, "", ("merge",), None, {"name": name, **entry})]
    for found in report.findings:
        own = by_name.get(found.subject)
        if found.edit and own and _fits(found, own):
            yield changes_of(own, found.edit, found.rule, found.basis is Basis.JUDGED)


def _fits(found: Finding, tool: ToolSpec) -> bool:
    """Two files may use one name, and anyone can edit a stored review."""
    edit = dict(found.edit or {})
    if tool.origin.line and found.location.path != tool.origin.label:
        return False
    return not Validator(TOOL_ENTRY).violations(edit) and not any(misfits(tool, edit))


def _file_target(path: Path, tools: Sequence[ToolSpec]) -> Target:
    def plan(changes: Sequence[Change]) -> Plan:
        if not os.path.isfile(path) or not tools[0].origin.line:  # noqa: PTH113
            return Plan(left=dict.fromkeys(changes, "only a server or a file of tools is edited"))
        file = File(path.resolve(), read_bytes(path), DATA.get(path.suffix.lower(), Json))
        return plan_file(file, tools, changes)

    return Target(tools, plan, partial(read_tools, path))


def _fix_tools(
    target: Target, edits: Sequence[Sequence[Change]], options: FixOptions, repairs: Repairs
) -> None:
    tools = {tool.name: tool for tool in target.tools}
    allowed: list[Change] = []
    refused: dict[Change, tuple[Status, str]] = {}
    for edit in filter(None, edits):
        verdicts = screen(edit, tools[edit[0].subject], unsafe=options.unsafe)
        allowed += [change for change in edit if change not in verdicts]
        refused |= verdicts
    plan = _approved(target.plan, combined(allowed), options, refused)
    undone: dict[Change, str] = {}
    if options.apply:
        plan, undone = write_proven(target, plan)
    refused |= {change: (Status.UNDONE, why) for change, why in undone.items()}

    def place(change: Change) -> Location:
        tool, path = tools[change.subject], change.parameter.removesuffix("[]")
        pointers = (p.pointer for p in tool.parameters(nested=True) if p.path == path)
        return tool.locate(next(pointers, change.at))

    _report(plan, refused, place, repairs)


def _fix_skills(report: CheckReport, options: FixOptions, repairs: Repairs) -> None:
    skills: dict[Change, Skill] = {}
    places: dict[Change, Location] = {}
    for skill in report.skills:
        for found in report.findings:
            if found.edit and found.subject == skill.name and _is_in(found, skill):
                own = skill_changes(skill, found.edit, found.rule, found.basis is Basis.JUDGED)
                taken = {change.at for change, other in skills.items() if other is skill}
                skills |= {change: skill for change in own if change.at not in taken}
                places |= dict.fromkeys(own, found.location)

    def planned(changes: Sequence[Change]) -> Plan:
        plan = Plan()
        for skill in dict.fromkeys(map(skills.__getitem__, changes)):
            plan_skill(skill, [change for change in changes if skills[change] is skill], plan)
        return plan

    refused: dict[Change, tuple[Status, str]] = {}
    plan = _approved(planned, list(skills), options, refused)
    if options.apply:
        with writing(plan):
            for path in plan.executable:
                make_executable(path)
    _report(plan, refused, places.__getitem__, repairs)


def _is_in(found: Finding, skill: Skill) -> bool:
    return Path(found.location.path).absolute().is_relative_to(skill.folder.absolute())


def _approved(
    planned: Callable[[Sequence[Change]], Plan],
    changes: Sequence[Change],
    options: FixOptions,
    refused: dict[Change, tuple[Status, str]],
) -> Plan:
    """Nobody is asked about a change that could not be made anyway."""
    plan = planned(changes)
    unseen = [c for c in plan.made if options.apply and c.by_model and not options.approve(c)]
    why = "a model proposed it. Read it, then add --yes"
    refused |= dict.fromkeys(unseen, (Status.HELD, why))
    return planned([change for change in changes if change not in refused]) if unseen else plan


def _report(
    plan: Plan,
    refused: dict[Change, tuple[Status, str]],
    place: Callable[[Change], Location],
    repairs: Repairs,
) -> None:
    made = (Status.WRITTEN if repairs.applied else Status.READY, "")
    verdicts = dict.fromkeys(plan.made, made)
    verdicts |= {change: (Status.LEFT, why) for change, why in plan.left.items()} | refused
    repairs.outcomes += [Outcome(c, *verdict, place(c)) for c, verdict in verdicts.items()]
    repairs.patch += plan.patch()


def _listed(source: Source, rebuild: Callable[[], None]) -> Sequence[ToolSpec]:
    async def listed() -> Sequence[ToolSpec]:
        async with open_source(source, isolated=True) as opened:  # this process has the old module
            return source.masked(await opened.list_tools())

    rebuild()
    return run_sync(listed())


def _in_shell(command: str | list[str]) -> list[str]:
    if isinstance(command, list):
        return command
    shell = [os.environ.get("COMSPEC", "cmd"), "/c"] if os.name == "nt" else ["sh", "-c"]
    return [*shell, command] if command else []


def _build(command: Sequence[str], folder: Path) -> None:
    if not command:
        return
    fix = "Run the build by itself to see why."
    try:
        done = run_sync(
            processes.run(command, cwd=folder, timeout=BUILD_SECONDS, merge_stderr=True)
        )
    except OSError as error:
        message = f"`{shlex.join(command)}` could not be started: {error.strerror}."
        raise ToolhoneError("BUILD_FAILED", message, fix) from None
    if done.status != 0:
        state = "timed out" if done.status is None else f"ended with status {done.status}"
        last = Masker()(done.stdout[-20_000:]).strip().splitlines()[-8:]
        message = "\n  ".join([f"The build {state}.", *(line[:300] for line in last)])
        raise ToolhoneError("BUILD_FAILED", message, fix)
