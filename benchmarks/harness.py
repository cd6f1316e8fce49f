"""What the benchmarks share. Each reports ratios to a peer or a floor measured in the same run."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PEERS = ROOT / ".peers"
TOOLHONE = [str(Path(sys.executable).with_name("toolhone"))]
# Both sides run with cached bytecode and with telemetry off.
ENV = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"} | {
    "DO_NOT_TRACK": "1",
    "DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
}


def data(path):
    """A path in the third-party data: ../shared/data, or the folder that TOOLHONE_DATA names."""
    found = Path(os.environ.get("TOOLHONE_DATA", ROOT.parent / "shared/data"), path)
    if not found.exists():
        sys.exit(f"No {found}. Set TOOLHONE_DATA; docs/measurements.md names the sources.")
    return found


def python_peer(name, *requirements):
    """The bin folder of a peer's own virtual environment, which is made on first use."""
    home = PEERS / name
    if not (home / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", home], check=True)
        subprocess.run([home / "bin/pip", "install", "-qq", *requirements], check=True, env=ENV)
        (home / "ready").touch()
    return home / "bin"


def node_peer(name, *packages):
    """The bin folder of a peer from npm, which is installed on first use."""
    home = PEERS / name
    if not (home / "ready").exists():
        home.mkdir(parents=True, exist_ok=True)
        install = ["npm", "install", "--silent", "--no-audit", "--no-fund", "--prefix", home]
        subprocess.run([*install, *packages], check=True, env=ENV)
        (home / "ready").touch()
    return home / "node_modules/.bin"


@dataclass
class Cost:
    wall: float  # seconds
    cpu: float  # seconds, children included
    megabytes: float  # peak resident memory
    output: str


def measure(command, ok=(0, 1), env=None, **options):
    """Run a command once. An exit status outside `ok` ends the benchmark."""
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        start = time.perf_counter()
        child = subprocess.Popen(command, stdout=out, stderr=err, env=ENV | (env or {}), **options)
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        if child.returncode not in ok:
            sys.exit(f"{command} exited {child.returncode}:\n{err.read()[-2000:]}")
        megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        return Cost(wall, usage.ru_utime + usage.ru_stime, megabytes, out.read())


def race(commands, rounds=7, **options):
    """The median cost of each named command. They take turns, after one round of warming up."""
    runs = {name: [] for name in commands}
    for _ in range(rounds + 1):
        for name, command in commands.items():
            runs[name].append(measure(command, **options))
    return {
        name: Cost(
            statistics.median(cost.wall for cost in costs[1:]),
            statistics.median(cost.cpu for cost in costs[1:]),
            max(cost.megabytes for cost in costs[1:]),
            costs[-1].output,
        )
        for name, costs in runs.items()
    }


def verdict(label, value, *, at_most=None, at_least=None):
    """Print a figure beside its target, and return whether it holds."""
    holds = (at_most is None or value <= at_most) and (at_least is None or value >= at_least)
    target = f"at most {at_most}" if at_least is None else f"at least {at_least}"
    print(f"{label}: {value:.3g} (target: {target}) {'holds' if holds else 'MISSED'}")
    return holds
