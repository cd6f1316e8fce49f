"""Planner v1 against v2 on the local model. v1 was written to be bad.

python benchmarks/planner.py [FOLDER]    # resumes from FOLDER
"""

import sys
from pathlib import Path

from harness import ROOT

import toolhone

folder = Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / ".toolhone/benchmarks/planner"
runs = {
    version: toolhone.evaluate(
        ROOT / "examples/suites/planner.yaml",
        tools=f"{ROOT}/examples/planner/{version}.py:toolset",
        max_output_tokens=200,
        out=folder / version,
    )
    for version in ("v1", "v2")
}
for version, results in runs.items():
    for label, each in {"all": results.summary, **results.tags}.items():
        low, high = each.interval
        print(
            f"{version} {label:10}  {each.passed:2} of {each.trials} ({low:.0%} to {high:.0%}), "
            f"{each.calls} calls, {each.errors} failed, {each.usage.total:,} tokens, "
            f"{each.harness_errors} harness errors"
        )
found = toolhone.compare(runs["v1"], runs["v2"])
low, high = found.interval
print(
    f"{found.verdict}: {found.difference:+.1%} ({low:+.1%} to {high:+.1%}); broken: {found.broken}"
)
sys.exit(found.verdict != "better")
