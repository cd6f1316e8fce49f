"""Repeat the offline parts of docs/cases.md: check, probe, the stored review, fix and diff.

python benchmarks/cases.py [git|memory|handoff ...] [--skill FOLDER] [--out FOLDER]

The servers are installed from PyPI and npm on first use, and edited in a copy. --out keeps the
copies: each case's `before` and `after` hold its suite, ready for `toolhone eval`.
"""

import argparse
import json
import re
import shutil
import sys
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path

from harness import TOOLHONE, measure, node_peer, python_peer

INPUTS = Path(__file__).with_name("case_inputs")
NO_SKILL = (
    "This case needs --skill FOLDER: skills/session-handoff in a copy of "
    "github.com/softaworks/agent-toolkit at commit 3027f20."
)


@dataclass
class Figures:
    check: int  # errors and warnings
    probe: int
    review: int  # beyond those of `check`
    changes: int  # that `fix` wrote
    tokens: tuple[int, int]  # on every request, before and after
    bump: str


PUBLISHED = {
    "git": Figures(3, 9, 7, 8, (924, 1047), "minor"),
    "memory": Figures(1, 3, 5, 7, (891, 976), "patch"),
    "handoff": Figures(1, 0, 4, 8, (141, 141), "patch"),
}
PUBLISHED_SCORES = (68, 100)


@dataclass
class Case:
    source: list
    probe: list
    saved: str  # what its suite names


def git(folder, options):
    pins = ("mcp-server-git==2026.10.19", "mcp==2.4.1", "pydantic==2.14.4")
    programs = python_peer("case-git", *pins)
    (package,) = programs.parent.glob("lib/*/site-packages/mcp_server_git")
    shutil.copytree(package, folder / package.name, ignore=shutil.ignore_patterns("__pycache__"))
    identity = ["-c", "user.name=Example", "-c", "user.email=user@example.com"]
    for words in (["init"], ["add", "."], ["commit", "-m", "Copy"]):
        measure(["git", *identity, *words], ok=(0,), cwd=folder)
    measure(["git", *identity, "commit", "--allow-empty", "-m", "Another"], ok=(0,), cwd=folder)
    command = ["--", programs / "python", "-m", "mcp_server_git"]
    return Case(command, [*command, "--repository", "."], "tools.json")


def memory(folder, options):
    name = "@modelcontextprotocol/server-memory"
    pins = (f"{name}@2026.8.31", "@modelcontextprotocol/sdk@1.32.3", "zod@4.6.7")
    modules = node_peer("case-memory", *pins).parent
    # The package holds only the compiled JavaScript, so that is what `fix` edits here.
    shutil.copy(modules / name / "dist/index.js", folder)
    shutil.copy(modules / name / "package.json", folder)
    (folder / "node_modules").symlink_to(modules)
    command = ["--", "node", "index.js"]
    store = f"--env=MEMORY_FILE_PATH={folder / 'probed.jsonl'}"
    return Case(command, ["--allow=*", store, *command], "tools.json")


def handoff(folder, options):
    shutil.copytree(options.skill, folder / "session-handoff")
    probe = ["scripts:session-handoff/scripts", "--allow=*"]
    return Case(["session-handoff"], probe, "session-handoff")


def handoff_score(folder):
    """What the skill's own validator gives its own scaffold, once every blank is filled in."""
    scripts = folder / "session-handoff/scripts"
    with tempfile.TemporaryDirectory() as project:
        measure([sys.executable, scripts / "create_handoff.py"], cwd=project)
        (page,) = Path(project).glob(".claude/handoffs/*.md")
        filler = "A full account of this part of the work, of more than fifty characters."
        page.write_text(re.sub(r"\[TODO:[^\]]*\]", filler, page.read_text()))
        said = measure([sys.executable, scripts / "validate_handoff.py", page]).output
    return int(re.search(r"Quality Score: (\d+)", said)[1])


def repeat(name, before, after, options):
    def run(command, *words):
        done = measure([*TOOLHONE, command, "--format=json", *words], cwd=after)
        return json.loads(done.output)

    def faults(report):
        return sum(found["severity"] != "hint" for found in report["findings"])

    def tokens(report):
        if "context" in report:
            return report["context"]["always"]["tokens"]
        return sum(tool["tokens"] for tool in report["tools"])

    case = {"git": git, "memory": memory, "handoff": handoff}[name](after, options)
    save = ["--save", case.saved] if case.saved.endswith(".json") else []
    checked = run("check", *save, *case.source)
    probed = run("probe", *case.probe)
    copy = shutil.copy if save else shutil.copytree
    copy(after / case.saved, before / case.saved)
    for folder in (before, after):
        shutil.copy(INPUTS / name / "suite.yaml", folder)

    shutil.copy(INPUTS / name / "toolhone-review.json", after)
    reviewed = run("check", "--require-review", *case.source)
    if any(found["rule"] == "not-reviewed" for found in reviewed["findings"]):
        sys.exit(f"This is another version of {name} than the stored review. See docs/cases.md.")
    fixed = run("fix", "--apply", "--yes", *case.source)
    again = run("check", *save, *case.source)
    return Figures(
        faults(checked),
        faults(probed),
        faults(reviewed) - faults(checked),
        sum(change["status"] == "written" for change in fixed["changes"]),
        (tokens(checked), tokens(again)),
        run("diff", before / case.saved, *case.source)["bump"],
    )


def agrees(label, value, published):
    print(f"  {label}: {value}" + ("" if value == published else f"  DIFFERS from {published}"))
    return value == published


def main(options, out):
    results = []
    for name in options.names or PUBLISHED:
        print(name, flush=True)
        if name == "handoff" and not options.skill:
            print(f"  Skipped. {NO_SKILL}")
            results.append(not options.names)
            continue
        before, after = out / name / "before", out / name / "after"
        before.mkdir(parents=True)
        after.mkdir()
        figures, published = asdict(repeat(name, before, after, options)), asdict(PUBLISHED[name])
        results += [agrees(key, figures[key], published[key]) for key in figures]
        if name == "handoff":
            scores = (handoff_score(before), handoff_score(after))
            results.append(agrees("its validator's score", scores, PUBLISHED_SCORES))
    return all(results)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="CASE")
    parser.add_argument("--skill", type=Path, metavar="FOLDER")
    parser.add_argument("--out", type=Path, metavar="FOLDER")
    given = parser.parse_args()
    if unknown := set(given.names) - set(PUBLISHED):
        parser.error(f"No case {', '.join(sorted(unknown))}. There are: {', '.join(PUBLISHED)}.")
    if given.skill and not (given.skill / "scripts/validate_handoff.py").exists():
        parser.error(f"{given.skill} has no scripts/validate_handoff.py. {NO_SKILL}")
    if given.out and given.out.exists():
        parser.error(f"{given.out} exists. Name a new folder.")
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not main(given, (given.out or Path(scratch)).resolve()))
