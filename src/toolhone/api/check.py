"""`toolhone.check`."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from toolhone.checks.corpus import Corpus
from toolhone.checks.counting import count_ahead
from toolhone.checks.engine import PROBE_RULES, audit
from toolhone.checks.report import CheckReport
from toolhone.checks.selection import (
    Selection,
    is_about,
    require_matches,
    select_from,
    split,
)
from toolhone.core.config import REVIEW_FILE, load_config
from toolhone.core.errors import ToolhoneError
from toolhone.core.files import require_replaceable, write_atomic
from toolhone.core.findings import Severity
from toolhone.core.rule import load_rules, rule_ids
from toolhone.core.text import listing, plural
from toolhone.sources.gather import Gathered, Inputs, gather, unplaced

if TYPE_CHECKING:
    from toolhone.checks.baseline import Baseline

FilePath = str | os.PathLike[str]


@dataclass(frozen=True)
class CheckOptions:
    targets: Iterable[str] = ()
    select: Iterable[str] = ()
    ignore: Iterable[str] = ()
    only: Iterable[str] = ()
    fail_on: str | None = None
    baseline: Path | None = None
    update_baseline: bool = False
    save: Path | None = None
    require_review: bool = False


def check(
    *sources: Any,
    targets: Iterable[str] = (),
    select: Iterable[str] = (),
    ignore: Iterable[str] = (),
    only: Iterable[str] = (),
    fail_on: str | None = None,
    config: FilePath | None = None,
    baseline: FilePath | None = None,
    update_baseline: bool = False,
    overlay: FilePath | None = None,
    save: FilePath | None = None,
    connect: bool = False,
    env: Mapping[str, str] | None = None,
    headers: Mapping[str, str] | None = None,
    timeout: float | None = None,
    source_dir: FilePath | None = None,
    require_review: bool = False,
) -> CheckReport:
    """Audit tools, skills and instruction files together. No tool is called.

    A source is a path, a URL, `file.py:object`, `kit:NAME`, a server's command as a list of words,
    a `Toolset` or other `ToolSource`, or definitions as dicts. With none, it is the working folder.
    The other arguments are the options of `toolhone check`. Raises `ToolhoneError` if nothing could
    be checked.
    """
    inputs = Inputs(
        sources,
        connect,
        env or {},
        headers or {},
        timeout,
        _path(config),
        _path(overlay),
        _path(source_dir),
    )
    options = CheckOptions(
        targets,
        select,
        ignore,
        only,
        fail_on,
        _path(baseline),
        update_baseline,
        _path(save),
        require_review,
    )
    return run_check(inputs, options)[0]


def run_check(inputs: Inputs, options: CheckOptions) -> tuple[CheckReport, Gathered]:
    if options.update_baseline and not options.baseline:
        raise ToolhoneError("USAGE", "There is no baseline to update.", "Add --baseline FILE.")
    config = load_config(inputs.config)
    selection = select_from(
        config, options.select, options.ignore, options.targets, options.fail_on
    )
    if selection.select and selection.select <= set(rule_ids(PROBE_RULES)):
        message = f"{listing(sorted(selection.select))} can be found only by calling tools."
        raise ToolhoneError("USAGE", message, "Run `toolhone probe`.")

    found = gather(inputs, config, selection.exclude)
    corpus = found.corpus
    corpus.targets = selection.targets
    if options.save:
        _save(found, options.save)
    count = count_ahead([tool.shown for tool in corpus.tools])
    corpus.tools = [replace(tool, count=count) for tool in corpus.tools]

    report = CheckReport(
        [], corpus.tools, corpus.skills, found.title, selection.fail_on, found.notes, corpus=corpus
    )
    baseline = _open_baseline(options, corpus)
    findings = audit(corpus, selection.wants)
    required = options.require_review or config.data.get("check", {}).get("require_review", False)
    if required or (config.root / REVIEW_FILE).exists():
        from toolhone.review.repeat import with_review

        repeated = with_review(corpus, findings, selection.wants, required=required)
        extra = {"review": repeated.summary} if repeated.summary else {}
        findings = repeated.findings
        report = replace(report, notes=[*report.notes, *repeated.notes], extra=extra)
    kept = selection.unsuppressed(findings)
    notes = [*report.notes, *unplaced(kept, corpus.tools, inputs)]
    report = replace(report, findings=kept, suppressed=len(findings) - len(kept), notes=notes)
    if options.baseline:
        report = _against_baseline(report, selection, options.baseline, baseline)
    return _narrowed(report, split(options.only)), found


def _path(given: FilePath | None) -> Path | None:
    return Path(given) if given else None


def _open_baseline(options: CheckOptions, corpus: Corpus) -> "Baseline | None":
    """The one to check against. Budgets' rules need it before they run."""
    if not options.baseline or options.update_baseline:
        return None
    from toolhone.checks.baseline import Baseline

    baseline = Baseline(options.baseline)
    corpus.old_budgets = baseline.budgets
    return baseline


def _against_baseline(
    report: CheckReport, selection: Selection, path: Path, baseline: "Baseline | None"
) -> CheckReport:
    """With no `baseline`, one is written first."""
    from toolhone.api.diff import reason_to_accept
    from toolhone.checks.baseline import Baseline, write_baseline
    from toolhone.checks.budgets.ceilings import budget_record
    from toolhone.contract.pairs import RULES as DIFF_RULES

    corpus, notes = report.corpus, list(report.notes)
    if not baseline:
        # A review that is required is required every time.
        recorded = [found for found in report.findings if found.rule != "not-reviewed"]
        write_baseline(path, corpus, recorded, budget_record(corpus))
        notes.append(f"Recorded {plural(len(recorded), 'finding')} in {path}.")
        baseline = Baseline(path)
    new = baseline.new_among(report.findings)
    known = len(report.findings) - len(new)
    changes, compared = baseline.compare(corpus)
    wanted = {rule.id for rule in load_rules(DIFF_RULES) if selection.wants(rule)}
    shown = [f for f in compared if f.rule in wanted and f.severity is not Severity.HINT]
    breaks = [found for found in shown if not reason_to_accept(found, selection)]
    if not baseline.has_definitions:
        notes.append(f"{path} is too old to show what breaks callers. Run --update-baseline.")
    return replace(
        report,
        findings=sorted([*breaks, *new], key=lambda found: found.severity.rank),
        suppressed=report.suppressed + len(shown) - len(breaks),
        in_baseline=known,
        changes=changes,
        notes=notes,
    )


def _narrowed(report: CheckReport, only: Sequence[str]) -> CheckReport:
    if not only:
        return report
    names = {*report.corpus.tool_names, *(skill.name for skill in report.skills)}
    names |= {*map(str, report.corpus.instructions), *(found.subject for found in report.findings)}
    require_matches(only, names, "tool, skill or file")
    return replace(report, findings=[found for found in report.findings if is_about(found, only)])


def _save(found: Gathered, path: Path) -> None:
    tools = found.corpus.tools
    if not tools:
        raise ToolhoneError("NO_TOOLS", "There are no tools to save.", "Leave out --save.")
    require_replaceable(path, "a tool list that --save wrote", _is_saved_list)
    if path.exists() and any(named.exists() and path.samefile(named) for named in found.files):
        message = f"{path} is being checked, so it was left as it is."
        raise ToolhoneError("WOULD_OVERWRITE", message, "Give --save another file.")
    document = {"tools": [tool.definition for tool in tools]}
    write_atomic(path, json.dumps(document, indent=2, ensure_ascii=False) + "\n")


def _is_saved_list(text: str) -> bool:
    match json.loads(text):
        case {"tools": list(tools), **rest} if not rest:
            return any(isinstance(tool, dict) and "inputSchema" in tool for tool in tools)
    return False
