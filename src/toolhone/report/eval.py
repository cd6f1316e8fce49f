"""The results of a run as text: the failures first, and the rate last, where the eye lands."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from toolhone.core.events import Usage
from toolhone.core.secrets import Masker
from toolhone.core.text import listing, plural, shorten
from toolhone.evals.plan import Plan
from toolhone.evals.results import EvalResults
from toolhone.evals.summary import Figures, cost
from toolhone.report.terminal import one_line, paint, table

_MOST_ROWS = 12
_WRITES = {
    "allowed": "May write, and would be allowed to run",
    "needed": "Needed by a task, and not allowed without --allow-writes or a yes",
    "stopped": "May write, so a call would be recorded and not run",
}


def eval_text(results: EvalResults, colour: bool, resume: str) -> str:
    """`resume` is the command that would finish the run."""
    sections = [
        _failures(results, colour),
        harness_error_lines(results, colour),
        _confusions(results),
        _tags(results),
        _tools(results),
        list(map(one_line, trigger_lines(results))),
        _totals(results, colour),
        [one_line(f"warning: {warning}") for warning in results.warnings],
        list(map(one_line, _next_steps(results, resume))),
    ]
    return "\n\n".join("\n".join(lines) for lines in sections if lines)


def gate_failure(results: EvalResults, min_pass: float) -> str:
    rate = results.summary.pass_rate or 0.0
    if not rate >= min_pass - 1e-9:  # so that `nan` fails
        return f"The pass rate, {rate:.1%}, is below --min-pass {min_pass:g}."
    if results.ungraded:
        return f"--min-pass needs the whole run. Trials with no grade: {results.ungraded:,}."
    return ""


def dry_run_json(plans: Sequence[Plan], trials: int) -> dict[str, Any]:
    """For one plan or for several arms of it. The estimates are totals."""
    first, runs = plans[0], [_estimate(plan, trials) for plan in plans]
    costs = [run["estimated_cost"] for run in runs]
    return {
        "dry_run": {
            "model": first.settings.model,
            "tasks": len(first.suite.tasks),
            "trials": trials,
            "estimated_tokens": sum(run["estimated_tokens"] for run in runs),
            "estimated_cost": None if None in costs else sum(costs),
            "agent_runs": sum(plan.agent_runs(trials) for plan in plans),
            "writes": first.writes._asdict(),
        },
        "warnings": Masker(first.secrets)(first.warnings),
    }


def dry_run_text(plans: Mapping[str, Plan], trials: int) -> str:
    document, lines = dry_run_json(list(plans.values()), trials), []
    for name, plan in plans.items():
        tokens, price = _estimate(plan, trials).values()
        own = ", beside the agent's own prompt" if name.startswith("agent:") else ""
        lines.append(
            f"Would run {plural(len(plan.suite.tasks), 'task')} on {name}, "
            f"{plural(trials, 'trial')} each: about {tokens:,} tokens"
            + (f"{own}." if price is None else f", or {money(price)}{own}.")
        )
    if runs := document["dry_run"]["agent_runs"]:
        lines.append(f"That is {plural(runs, 'agent run')}, on your own plan.")
    writes = document["dry_run"]["writes"].items()
    lines += [f"{_WRITES[group]}: {listing(names, most=12)}." for group, names in writes if names]
    lines.append("The suite is valid. No model was called.")
    lines += [f"warning: {warning}" for warning in document["warnings"]]
    return "\n".join(map(one_line, lines))


def _estimate(plan: Plan, trials: int) -> dict[str, Any]:
    tokens = plan.estimate_tokens() * trials
    price = cost(Usage(tokens), plan.suite.price(plan.settings.model))
    return {"estimated_tokens": tokens, "estimated_cost": price}


def money(amount: float | None) -> str:
    return "-" if amount is None else f"${amount:,.2f}" if amount >= 1 else f"${amount:.4f}"


def _failures(results: EvalResults, colour: bool) -> list[str]:
    reasons, lines = results.reasons("fail"), []
    worst = sorted(reasons, key=lambda task: results.tasks[task].pass_rate or 0)
    for task in worst[:_MOST_ROWS]:
        each = results.tasks[task]
        share = f" ({each.trials - each.passed} of {each.trials} trials)" if each.trials > 1 else ""
        prompt = paint(one_line(shorten(results.run.tasks[task].prompt, 60)), "dim", colour)
        lines.append(f"{paint('FAIL', 'red', colour)}  {one_line(task)}{share}  {prompt}")
        lines += [f"      {one_line(why)}" for why, _ in reasons[task].most_common(3)]
    if len(worst) > _MOST_ROWS:
        lines.append(f"... and {plural(len(worst) - _MOST_ROWS, 'more task')}, in the report.")
    return lines


def harness_error_lines(results: EvalResults, colour: bool) -> list[str]:
    causes: dict[str, Counter[str]] = defaultdict(Counter)
    for task, reasons in results.reasons("error").items():
        for cause, count in reasons.items():
            causes[cause][task] = count
    lines = []
    for cause, tasks in sorted(causes.items(), key=lambda item: -item[1].total())[:5]:
        where = f"{one_line(listing(tasks, most=4))} ({plural(tasks.total(), 'trial')})"
        lines += [f"{paint('ERROR', 'yellow', colour)} {where}", f"      {one_line(cause)}"]
    return lines


def _confusions(results: EvalResults) -> list[str]:
    wrong = [pair for pair in results.confusion if pair.expected != pair.chosen]
    rows = [
        [
            pair.expected or "(no call)",
            pair.chosen or "(no call)",
            f"{pair.count:,}",
            next((shorten(found["message"], 70) for found in results.findings(pair)), ""),
        ]
        for pair in wrong[:5]
    ]
    says = "check says" if any(row[3] for row in rows) else ""
    return table(["expected", "chosen", "times", says], rows, "<<>") if rows else []


def trigger_lines(results: EvalResults) -> list[str]:
    def share(count: int, trials: int) -> str:
        return f"{count:,} of {plural(trials, 'trial')}" + (
            f" ({count / trials:.0%})" if trials else ""
        )

    worst = sorted(results.triggers, key=lambda t: t.triggered - t.wanted - t.false_triggers)
    return [
        f"Skill {each.skill} was loaded in {share(each.triggered, each.wanted)} that need it, "
        f"and in {share(each.false_triggers, each.unwanted)} that do not"
        for each in worst[:_MOST_ROWS]
    ]


def _tags(results: EvalResults) -> list[str]:
    rows = [
        [tag, f"{each.tasks:,}", _rate(each), f"{each.calls:,}", f"{each.usage.total:,}"]
        for tag, each in list(results.tags.items())[:_MOST_ROWS]
    ]
    return table(["tag", "tasks", "pass rate", "calls", "tokens"], rows, "<>>>>") if rows else []


def _tools(results: EvalResults) -> list[str]:
    rows = [
        [name, *(f"{n:,}" for n in (t.calls, t.errors, t.invalid_arguments, t.result_tokens))]
        for name, t in results.tools.items()
        if t.errors or t.invalid_arguments
    ]
    header = ["tool with errors", "calls", "errors", "invalid", "result tokens"]
    return table(header, rows[:5], "<>>>>") if rows else []


def _totals(results: EvalResults, colour: bool) -> list[str]:
    total, lines = results.summary, []
    if total.interval and (steps := results.step_errors):
        rate = paint(f"Pass rate {total.pass_rate:.1%}", "bold", colour)
        lines.append(
            f"{rate} (95% interval {total.interval[0]:.0%} to {total.interval[1]:.0%}): "
            f"{total.passed:,} of {plural(total.trials, 'trial')}, "
            f"{plural(total.tasks, 'task')}, on {one_line(results.run.model)}"
        )
        if len(rates := list(total.pass_hat_k.items())) > 1:
            shown = rates[:7] + rates[7:][-1:]
            lines.append("  ".join(f"pass^{k} {rate:.1%}" for k, rate in shown))
        if steps.p:
            lines.append(
                f"Error rate per step {steps.p:.1%}, which predicts {steps.predicted['5']:.0%} "
                f"for a task of 5 steps and {steps.predicted['10']:.0%} for 10"
            )
        lines.append(_spending(total))
    if results.resumed:
        lines.append(f"{plural(results.resumed, 'trial')} came from an earlier run in this folder")
    if total.harness_errors:
        lines.append(f"{plural(total.harness_errors, 'harness error')}, left out of every rate")
    return lines


def _spending(total: Figures) -> str:
    usage = total.usage
    cached = f", {usage.cache_read_tokens:,} cached" if usage.cache_read_tokens else ""
    return (
        f"{plural(total.calls, 'call')} ({total.errors:,} failed, "
        f"{total.invalid_arguments:,} with invalid arguments); tokens: "
        f"{usage.input_tokens + usage.cache_write_tokens:,} in{cached}, "
        f"{usage.output_tokens:,} out; "
        + ("" if total.cost is None else f"{money(total.cost)}; ")
        + f"{total.seconds / total.trials:.1f} s a trial"
    )


def _next_steps(results: EvalResults, resume: str) -> list[str]:
    folder, total = shlex.quote(str(results.folder)), results.summary
    lines = [f"Report: {results.folder / 'report.html'}"]
    if results.not_run:
        lines.append(f"Stopped with {plural(results.not_run, 'trial')} not run.")
    if left := results.ungraded:
        proviso = ", once the cause of the errors is fixed" if total.harness_errors else ""
        lines += [f"The same --out finishes {plural(left, 'trial')}{proviso}.", f"Next: {resume}"]
    elif total.passed < total.trials:
        lines.append(f"Next: toolhone trace blame {folder}")
    return lines


def _rate(figures: Figures) -> str:
    return "-" if figures.pass_rate is None else f"{figures.pass_rate:.0%}"
