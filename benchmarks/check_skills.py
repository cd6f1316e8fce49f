"""How long does `toolhone check` take on real skills, beside its peers and at ten times as many?

    python benchmarks/check_skills.py [ROUNDS]

The larger corpus is ten copies in which every skill has its own name and a changed word in each
paragraph, so that the search for duplicates has near copies of every passage to find.
"""

import re
import shutil
import sys
import tempfile
from pathlib import Path

from harness import TOOLHONE, data, node_peer, python_peer, race, verdict

COPIES = 10


def multiply(source, target):
    for copy in range(COPIES):
        root = shutil.copytree(source, target / str(copy), copy_function=shutil.copyfile)
        for path in (root, *root.rglob("*")):
            path.chmod(0o755 if path.is_dir() else 0o644)
        for path in root.rglob("*.md"):
            text = re.sub(r"(?m)^(name: .*)", rf"\1-{copy}", path.read_text("utf-8"), count=1)
            path.write_text(re.sub(r"\.\n\n", f" v{copy}.\n\n", text), "utf-8")
        for path in sorted(root.rglob("SKILL.md"), reverse=True):
            path.parent.rename(f"{path.parent}-{copy}")


def main(rounds=7):
    skills = data("skills")
    skill_check = node_peer("skill-check", "skill-check@1.2.0") / "skill-check"
    agnix = python_peer("agnix", "agnix==0.59.3") / "agnix"
    with tempfile.TemporaryDirectory() as scratch:
        multiply(skills, Path(scratch))
        commands = {
            "toolhone": [*TOOLHONE, "check", skills],
            "skill-check": [skill_check, "check", skills, "--no-security-scan", "--no-installs"],
            "agnix": [agnix, skills],
            f"toolhone x{COPIES}": [*TOOLHONE, "check", scratch],
        }
        costs = race(commands, rounds)
    for name, cost in costs.items():
        print(f"{name:14}{cost.wall:7.2f} s wall{cost.cpu:7.2f} s CPU{cost.megabytes:7.0f} MB")
    ours, peer, rust, larger = costs.values()
    for cost in (ours, larger):
        print(cost.output.partition("\n")[0].partition(": ")[2])
    print(f"time against agnix: {ours.wall / rust.wall:.3g}")
    held = [
        verdict("time against skill-check", ours.wall / peer.wall, at_most=1.2),
        verdict(f"time for {COPIES} times as many", larger.wall / ours.wall, at_most=12),
    ]
    return 0 if all(held) else 1


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:2])))
