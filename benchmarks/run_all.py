"""Run every benchmark, or the named ones, one at a time. Use a quiet machine.

python benchmarks/run_all.py [NAME...]
"""

import subprocess
import sys
import time
from pathlib import Path

HERE = Path(__file__).parent
NEEDS_MODEL = ("planner", "bfcl", "tune")  # these take most of the time, so they go last

known = sorted({path.stem for path in HERE.glob("*.py")} - {"harness", "run_all", "precision"})
names = sys.argv[1:] or sorted(known, key=lambda name: name in NEEDS_MODEL)
if unknown := set(names) - set(known):
    sys.exit(f"No benchmark {', '.join(sorted(unknown))}. There are: {', '.join(known)}.")

missed = []
for name in names:
    print(f"\n== {name}", flush=True)
    start = time.perf_counter()
    if subprocess.run([sys.executable, HERE / f"{name}.py"]).returncode:
        missed.append(name)
    print(f"({time.perf_counter() - start:.0f} s)", flush=True)
print(f"\nMissed a target or failed: {', '.join(missed)}" if missed else "\nEvery target holds.")
sys.exit(bool(missed))
