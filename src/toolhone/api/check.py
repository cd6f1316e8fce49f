"""`toolhone.check`."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from toolhone.api.gather import Gatherer
from toolhone.checks.corpus import Corpus
from toolhone.checks.counting import count_ahead
from toolhone.checks.engine import PROBE_RULES, audit
from toolhone.checks.files import FileReader
from toolhone.checks.report import CheckReport
from toolhone.checks.selection import Selection, is_about, matches, select_from, split
from toolhone.core.config import load_config
from toolhone.core.errors import ToolhoneError
from toolhone.core.files import write_atomic
from toolhone.core.rule import rule_ids
from toolhone.core.text import did_you_mean, listing, plural

FilePath = str | os.PathLike[str]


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
) -> CheckReport:
    """Audit tools, skills and instruction files together. No tool is called.

    A source is a path, a URL, `file.py:object`, `kit:NAME`, a server's command as a list of words,
    a `Toolset` or other `ToolSource`, or definitions as dicts. With none, it is the working folder.
    The other arguments are the options of `toolhone check`. Raises `ToolhoneError` if nothing could
    be checked.
    """
    if update_baseline and not baseline:
        raise ToolhoneError("USAGE", "There is no baseline to update.", "Add --baseline FILE.")
    corpus = Corpus(config=load_config(Path(config) if config else None))
    selection = select_from(corpus.config, select, ignore, targets, fail_on)
    corpus.targets = selection.targets
    if selection.select and selection.select <= set(rule_ids(PROBE_RULES)):
        message = f"{listing(sorted(selection.select))} can be found only by calling tools."
        raise ToolhoneError("USAGE", message, "Run `toolhone probe`.")

    gatherer = Gatherer(FileReader(corpus, selection.exclude), env, headers, timeout)
    for source in sources or (".",):
        gatherer.add(source)
    gatherer.finish(connect=connect)
    if overlay:
        from toolhone.toolset.overlay import Overlay

        corpus.tools = list(Overlay.read(Path(overlay)).rewrite(corpus.tools))
    if save:
        _save(corpus, Path(save))
    count = count_ahead([tool.shown for tool in corpus.tools])
    corpus.tools = [replace(tool, count=count) for tool in corpus.tools]

    title = listing(gatherer.labels, most=3)
    report = CheckReport(
        [], corpus.tools, corpus.skills, title, selection.fail_on, gatherer.notes, corpus=corpus
    )
    if baseline:
        report = _against_baseline(report, selection, Path(baseline), update=update_baseline)
    else:
        report = _audited(report, selection)
    return _narrowed(report, split(only))


def _audited(report: CheckReport, selection: Selection) -> CheckReport:
    found = audit(report.corpus, selection.wants)
    kept = [f for f in found if not any(entry.covers(f) for entry in selection.suppressions)]
    return replace(report, findings=kept, suppressed=len(found) - len(kept))


def _against_baseline(
    report: CheckReport, selection: Selection, path: Path, *, update: bool
) -> CheckReport:
    from toolhone.checks.baseline import Baseline, write_baseline
    from toolhone.checks.budgets.ceilings import budget_record

    corpus = report.corpus
    if update:
        report = _audited(report, selection)
        write_baseline(path, corpus, report.findings, budget_record(corpus))
        note = f"Recorded {plural(len(report.findings), 'finding')} in {path}."
        report, baseline = replace(report, notes=[*report.notes, note]), Baseline(path)
    else:
        baseline = Baseline(path)
        corpus.old_budgets = baseline.budgets
        report = _audited(report, selection)
    new = baseline.new_among(report.findings)
    known = len(report.findings) - len(new)
    return replace(report, findings=new, in_baseline=known, changes=baseline.changes(corpus))


def _narrowed(report: CheckReport, only: Sequence[str]) -> CheckReport:
    if not only:
        return report
    names = {*report.corpus.tool_names, *(skill.name for skill in report.skills)}
    names |= {*map(str, report.corpus.instructions), *(found.subject for found in report.findings)}
    for pattern in only:
        if not any(matches(name, [pattern]) for name in names):
            message = f"No tool, skill or file is called `{pattern}`.{did_you_mean(pattern, names)}"
            raise ToolhoneError(
                "USAGE", message, "Give --only a name, or a pattern such as 'get_*'."
            )
    return replace(report, findings=[found for found in report.findings if is_about(found, only)])


def _save(corpus: Corpus, path: Path) -> None:
    if not corpus.tools:
        raise ToolhoneError("NO_TOOLS", "There are no tools to save.", "Leave out --save.")
    document = {"tools": [tool.definition for tool in corpus.tools]}
    write_atomic(path, json.dumps(document, indent=2, ensure_ascii=False) + "\n")
