"""Several runs of one suite, side by side."""

from collections.abc import Sequence
from typing import Any

from toolhone.core.text import plural
from toolhone.evals.arms import Arm, differences
from toolhone.evals.results import EvalResults
from toolhone.report.compare import verdict_line
from toolhone.report.eval import harness_error_lines, money, trigger_lines
from toolhone.report.terminal import one_line, table

Runs = Sequence[tuple[Arm, EvalResults]]

_MOST_TASKS = 12


def arms_json(runs: Runs) -> dict[str, Any]:
    return {
        "runs": [{"name": arm.name, **results.to_json()} for arm, results in runs],
        "differences": [each.to_json() for each in differences(runs)],
    }


def arms_text(runs: Runs, colour: bool, resume: str) -> str:
    header = [
        "run",
        "pass rate",
        "95% interval",
        "tasks",
        "calls a trial",
        "tokens a trial",
        "cost",
    ]
    warnings = dict.fromkeys(w for arm, results in runs if arm.has_skills for w in results.warnings)
    ending = [f"Report: {arm.folder / 'report.html'}" for arm, _ in runs]
    if left := sum(results.ungraded for _, results in runs):
        ending += [f"The same --out finishes {plural(left, 'trial')}.", f"Next: {resume}"]
    sections = [
        [line for _, results in runs for line in harness_error_lines(results, colour)],
        _disagreements(runs),
        table(header, [_row(arm, results) for arm, results in runs], "<>>>>>>"),
        [
            one_line(f"{each.name} against {each.against}: ")
            + verdict_line(each.comparison, colour)
            for each in differences(runs)
        ],
        [one_line(f"{arm.name}: {line}") for arm, run in runs for line in trigger_lines(run)],
        [one_line(f"warning: {warning}") for warning in warnings],
        list(map(one_line, ending)),
    ]
    return "\n\n".join("\n".join(lines) for lines in sections if lines)


def _row(arm: Arm, results: EvalResults) -> list[str]:
    total = results.summary
    if not total.interval:
        return [arm.name, "-", "-", "0", "-", "-", "-"]
    return [
        arm.name,
        f"{total.pass_rate:.1%}",
        f"{total.interval[0]:.0%} to {total.interval[1]:.0%}",
        f"{total.tasks:,}",
        f"{total.calls / total.trials:.1f}",
        f"{total.usage.total / total.trials:,.0f}",
        money(total.cost),
    ]


def _disagreements(runs: Runs) -> list[str]:
    rows = []
    for task in runs[0][1].run.tasks:
        figures = [results.tasks.get(task) for _, results in runs]
        if len({each.pass_rate for each in figures if each and each.trials}) > 1:
            cells = (f"{f.passed} of {f.trials}" if f and f.trials else "-" for f in figures)
            rows.append([task, *cells])
    if not rows:
        return []
    header = ["task that differs", *(arm.name for arm, _ in runs)]
    more = [f"... and {len(rows) - _MOST_TASKS:,} more"] if len(rows) > _MOST_TASKS else []
    return table(header, rows[:_MOST_TASKS], "<" + ">" * len(runs)) + more
