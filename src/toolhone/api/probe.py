"""Probe a source, and give each finding the command that shows it again."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from pathlib import Path

from toolhone.api.call import call_line, unknown_tool
from toolhone.checks.report import CheckReport
from toolhone.checks.selection import Selection, matches, split
from toolhone.core.effects import seems_to_read
from toolhone.core.errors import ToolhoneError
from toolhone.core.findings import Finding
from toolhone.core.rule import load_rules
from toolhone.core.text import listing, plural
from toolhone.core.toolfiles import no_tools
from toolhone.core.tools import ToolSpec
from toolhone.probe.attempt import ProbeAttempt
from toolhone.probe.plan import ProbePlan, plan
from toolhone.probe.run import RULES, Prober, ProbeReport
from toolhone.probe.samples import Samples, read_samples
from toolhone.sources import Source, not_callable, open_source
from toolhone.sources.gather import Inputs, placed, unplaced
from toolhone.sources.opening import TIMEOUT

_LAUNCHER = re.compile(r"(?:python[\d.]*|py|uvx?|pipx|poetry|node|npx|tsx|bun|deno|go)(?:\.exe)?")


@dataclass(frozen=True)
class ProbeOptions:
    allow: Sequence[str] = ()
    only: Sequence[str] = ()
    samples: Path | None = None
    dry_run: bool = False


async def probe(
    source: Source,
    inputs: Inputs,
    selection: Selection,
    options: ProbeOptions,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> ProbeReport:
    overlay, dry_run = inputs.overlay, options.dry_run
    # Where there is no such file, opening it says what else it may be.
    if source.kind == "file" and not dry_run and os.path.exists(source.label):  # noqa: PTH110
        raise not_callable(source.label)
    limit = source.timeout or TIMEOUT
    # A script that is stopped gets a tidy error, which would hide that it hung.
    patient = replace(source, timeout=limit + 5) if source.kind == "scripts" else source
    async with open_source(patient, overlay, isolated=True) as live:
        tools = placed(await live.list_tools(), source, inputs)
        planned = _plan(source, tools, options)
        checked = CheckReport([], tools, title=source.label, fail_on=selection.fail_on)
        if dry_run:
            report = ProbeReport(checked, planned.in_order(), planned.skipped, dry_run=True)
            return _masked(report, source)
        run = Prober(live, limit)
        await run.follow(planned, on_progress)

    wanted = {rule.id for rule in load_rules(RULES) if selection.wants(rule)}
    found = [_reproducible(f, source, tools, overlay) for f in run.findings() if f.rule in wanted]
    kept = selection.unsuppressed(found)
    kept.sort(key=lambda finding: finding.severity.rank)
    notes = [*([run.stopped.message] if run.stopped else []), *unplaced(kept, tools, inputs)]
    unreached = {tool.name: "not reached" for tool in planned.calls if tool not in run.attempts}
    report = ProbeReport(
        replace(checked, findings=kept, suppressed=len(found) - len(kept), notes=notes),
        run.calls(),
        planned.skipped | unreached,
        {tool.name: made[0].answer for tool, made in run.attempts.items() if not _worked(made)},
    )
    if run.stopped and report.checked.ok:  # half a run is no pass
        raise run.stopped
    return _masked(report, source)


def _masked(report: ProbeReport, source: Source) -> ProbeReport:
    """Only now, since later calls are made from what earlier ones returned."""
    mask = partial(source.mask, names=[tool.name for tool in report.checked.tools])
    findings = [
        replace(f, message=mask(f.message), fix=mask(f.fix), evidence=mask(dict(f.evidence)))
        for f in report.checked.findings
    ]
    return replace(
        report,
        checked=replace(report.checked, findings=findings),
        calls=[replace(call, arguments=mask(call.arguments)) for call in report.calls],
        never_succeeded=mask(report.never_succeeded),
    )


def _plan(source: Source, tools: Sequence[ToolSpec], options: ProbeOptions) -> ProbePlan:
    allow, only, samples = split(options.allow), split(options.only), options.samples
    if not tools:
        raise no_tools(f"{source.label} lists no tools.")
    names = [tool.name for tool in tools]
    for pattern in (*allow, *only):
        if not any(matches(name, [pattern]) for name in names):
            raise unknown_tool(pattern, names, source)
    chosen = [tool for tool in tools if not only or matches(tool.name, only)]
    given = read_samples(samples, tools) if samples else Samples()
    planned = plan(chosen, allow, given, _folders(source))
    if not planned.calls:
        raise _nothing_to_probe(source, chosen)
    return planned


def _nothing_to_probe(source: Source, tools: Sequence[ToolSpec]) -> ToolhoneError:
    fix = "Mark reads with `readOnlyHint: true`, or pass `--allow NAME` for each tool that is safe"
    if reads := [tool.name for tool in tools if tool.effect != "read" and seems_to_read(tool)]:
        line = source.command_line("probe", "--allow", ",".join(reads), "--dry-run")
        fix += f" to call. This shows the calls to those whose names say that they read:\n{line}"
    else:
        fix += f" to call here: {listing((tool.name for tool in tools), 'or')}."
    state = f"Nothing was probed: of {plural(len(tools), 'tool')}, none is known to only read."
    return ToolhoneError("NOTHING_TO_PROBE", state, fix)


def _folders(source: Source) -> list[Path]:
    """The folders that a server is told to work on, and not those that hold its code."""
    if source.kind != "command":
        return []
    base, words = source.cwd or Path.cwd(), source.target
    arguments = words[_server_position(words, base) + 1 :]
    paths = [base / word.rpartition("=")[2] for word in arguments if word]
    return [path for path in paths if os.path.isdir(path)]  # noqa: PTH112


def _server_position(words: Sequence[str], base: Path) -> int:
    """Which word is the server, as `shop` is in `uv --directory code run python -m shop data`."""
    for at, (before, word) in enumerate(pairwise(["", *words])):
        is_launcher = _LAUNCHER.fullmatch(Path(word).name) or word == "run"
        is_value = re.fullmatch(r"--[\w-]+", before) and os.path.isdir(base / word)  # noqa: PTH112
        if not (is_launcher or is_value or word.startswith("-")):
            return at
    return 0


def _worked(attempts: Sequence[ProbeAttempt]) -> bool:
    is_write = attempts[0].call.tool.effect != "read"  # it may create what did not exist
    return any(
        a.succeeded and (a.call.kind == "valid" or (is_write and a is attempts[0]))
        for a in attempts
    )


def _reproducible(
    finding: Finding, source: Source, tools: Sequence[ToolSpec], overlay: Path | None
) -> Finding:
    tool = next(tool for tool in tools if tool.name == finding.subject)
    line = call_line(source, tool, finding.evidence["arguments"], overlay)
    evidence = {**finding.evidence, "reproduce": line}
    return replace(finding, evidence=evidence)
