"""`toolhone tune` with the local model and default options. Each case takes many minutes.

python benchmarks/tune.py [depot|hotel|library|skills|planner|git ...] [--out FOLDER] [OPTIONS]
"""

import argparse
import asyncio
import json
import sys
import time
from pathlib import Path

from harness import ROOT, TOOLHONE, measure, verdict
from tune_inputs import suites

import toolhone


def written(folder, name, suite):
    path = folder / f"{name}.json"
    path.write_text(json.dumps({"version": 1, **suite}), "utf-8")
    return path


async def git_definitions():
    async with toolhone.connect([sys.executable, "-m", "mcp_server_git"]) as server:
        return [tool.definition for tool in await server.list_tools()]


CASES = {
    "depot": lambda folder: ROOT / "examples/tune/depot.yaml",
    "hotel": lambda folder: written(folder, "hotel", suites.hotel()),
    "library": lambda folder: written(folder, "library", suites.library()),
    "skills": lambda folder: ROOT / "examples/tune/desk.yaml",
    "planner": lambda folder: ROOT / "examples/suites/planner.yaml",
    "git": lambda folder: written(folder, "git", suites.git(asyncio.run(git_definitions()))),
}


def holds(name, folder, more):
    command = [*TOOLHONE, "tune", CASES[name](folder), "--out", folder / name, "--format", "json"]
    cost = measure([*command, *more], ok=(0,))
    found = json.loads(cost.output)
    test, kept = found["test"], sum(edit["kept"] for edit in found["edits"])
    low, high = test["interval"]
    print(
        f"{name}: {found['verdict']}, {test['before']:.0%} to {test['after']:.0%} ({low:+.0%} to "
        f"{high:+.0%}) on {test['tasks']} tasks, {len(test['broken'])} broken; {kept} of "
        f"{len(found['edits'])} edits kept; tokens {test['tokens']['before']:.0f} to "
        f"{test['tokens']['after']:.0f}; {found['spent']['trials']} trials, {cost.wall:.0f} s, "
        f"{cost.cpu:.0f} s of CPU",
        flush=True,
    )
    if name in ("depot", "hotel", "library"):
        gains = verdict(f"{name}, points", 100 * test["difference"], at_least=25)
        is_quick = verdict(f"{name}, minutes", cost.wall / 60, at_most=20)
        return gains and is_quick and found["verdict"] == "better"
    return {"skills": test["difference"] > 0, "planner": found["verdict"] != "better"}.get(
        name, True
    )


parser = argparse.ArgumentParser()
parser.add_argument("cases", nargs="*")
parser.add_argument(
    "--out", type=Path, default=ROOT / f".toolhone/benchmarks/tune-{time.time():.0f}"
)
options, more = parser.parse_known_args()
options.out.mkdir(parents=True, exist_ok=True)
missed = [name for name in options.cases or CASES if not holds(name, options.out, more)]
sys.exit(bool(missed))
