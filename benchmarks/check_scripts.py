"""How much longer does `toolhone check` take when a large skill has scripts to hold its pages to?

    python benchmarks/check_scripts.py [ROUNDS]

The skill is made up: 200 pages of about 8 kB with three commands each, and 100 scripts of about
400 lines with three subcommands and 15 arguments each. The floor is the same skill with no scripts.
"""

import random
import sys
import tempfile
from pathlib import Path

from harness import TOOLHONE, race, verdict

PAGES, SCRIPTS = 200, 100
VERBS = ("plan", "render", "verify")
FUNCTION = '''
def step_{n}(rows, limit={n}):
    """Keep the rows that fit."""
    kept = []
    for row in rows:
        if row.get("width", 0) > limit and row["kind"] in ("text", "image"):
            kept.append({{**row, "width": min(row["width"], limit * 2)}})
        elif row.get("children"):
            kept.extend(step_{n}(row["children"], limit - 1))
    print(f"{{len(kept)}} of {{len(rows)}} rows fit")
    return sorted(kept, key=lambda row: row["width"])

'''
SUBCOMMAND = """
    {verb} = commands.add_parser("{verb}", help="Do the {verb} step.")
    {verb}.add_argument("project", help="The project's folder.")
    {verb}.add_argument("--format", choices=["svg", "png"], default="svg", help="What to write.")
    {verb}.add_argument("--width", type=int, default=1280, help="In pixels.")
    {verb}.add_argument("--force", action="store_true", help="Replace what is there.")
    add_output({verb})
"""


def script():
    return (
        "import argparse\nfrom common import add_output\n"
        + "".join(FUNCTION.format(n=n) for n in range(28))
        + "def main():\n    parser = argparse.ArgumentParser()\n"
        + "    commands = parser.add_subparsers(required=True)\n"
        + "".join(SUBCOMMAND.format(verb=verb) for verb in VERBS)
        + '    step_0(parser.parse_args())\n\nif __name__ == "__main__":\n    main()\n'
    )


def page(number, chance):
    def prose():
        words = ("".join(chance.choices("etaoinshr", k=chance.randint(2, 8))) for _ in range(45))
        return " ".join(words)

    return "".join(
        f"## {verb}\n\n"
        + "".join(f"{prose()}.\n\n" for _ in range(5))
        + f"```sh\npython3 tools/s{number % SCRIPTS}.py {verb} <project> [--format png]\n```\n\n"
        + "".join(f"- `{flag}`: {prose()}\n" for flag in ("--format", "--width", "--force"))
        + "\n"
        for verb in VERBS
    )


def write_skill(folder, *, scripts):
    chance = random.Random(0)
    head = "---\nname: deck\ndescription: Makes slides. Use when asked for a deck.\n---\n"
    files = {"SKILL.md": head + "The guides are in `references/`, and the tools in `tools/`.\n"}
    files |= {f"references/p{n}.md": page(n, chance) for n in range(PAGES)}
    if scripts:
        files |= {f"tools/s{n}.py": script() for n in range(SCRIPTS)}
        files["tools/common.py"] = 'def add_output(parser):\n    parser.add_argument("--out")\n'
        files["references/p0.md"] += "```sh\npython3 tools/s0.py plan a --depth 2\n```\n"
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return [*TOOLHONE, "check", folder]


def main(rounds=7):
    with tempfile.TemporaryDirectory() as scratch:
        commands = {
            "with scripts": write_skill(Path(scratch, "a/deck"), scripts=True),
            "without": write_skill(Path(scratch, "b/deck"), scripts=False),
        }
        costs = race(commands, rounds)
    for name, cost in costs.items():
        print(f"{name:14}{cost.wall:7.2f} s wall{cost.cpu:7.2f} s CPU{cost.megabytes:7.0f} MB")
    ours, floor = costs.values()
    if "--depth" not in ours.output:
        sys.exit("The planted flag was not found, so the scripts were not checked.")
    return 0 if verdict("time against no scripts", ours.wall / floor.wall, at_most=2) else 1


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:2])))
