"""How often the whole of `tune` says `better`, where edits do nothing but toss the coins again.

python benchmarks/tune_noise.py [ROUNDS]
"""

import asyncio
import sys
import tempfile
from collections import Counter
from pathlib import Path

from harness import ROOT, verdict

sys.path.insert(0, str(ROOT))
from tests.tune.helpers import indifferent, topic_tasks, tune, write_suite

rounds, seen = int(sys.argv[1]) if sys.argv[1:] else 200, Counter()
for seed in range(rounds):
    with tempfile.TemporaryDirectory() as folder:
        suite = write_suite(Path(folder), topic_tasks(30))
        tuned = asyncio.run(tune(suite, indifferent(seed), seed=seed))
    seen.update([tuned.test.verdict] + ["kept edits"] * bool(tuned.found.edits))
print(f"{rounds} runs on 90 tasks: {dict(seen)}")
sys.exit(not verdict("said better, %", 100 * seen["better"] / rounds, at_most=5))
