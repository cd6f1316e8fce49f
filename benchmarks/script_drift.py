"""How many drifts between a skill's pages and its Python scripts does `check` find?

    python benchmarks/script_drift.py FOLDER [DRIFTS [SEED]]

FOLDER holds skills. Each drift changes one script so that a page is wrong, in a copy, and is found
if that brings a new error or warning. Drifts are chosen by plain text search, with a seed
and two a skill at most, and owe nothing to toolhone's own reading.
"""

import random
import re
import shutil
import sys
import tempfile
from collections import Counter, defaultdict
from itertools import zip_longest
from pathlib import Path

from harness import verdict

import toolhone
from toolhone.scripts.reading import Scripts

_DECLARES = r"(?:add_argument|\.option|Option)\((?:[^()]|\([^()]*\))*\)"
_HAS_PARSER = re.compile(r"ArgumentParser\(|@click\.|typer\.")


def drifts(code, name, pages):
    """(kind, what, the changed code). No code means that the script is renamed."""
    lines = pages.replace("\\\n", " ").split("\n")
    uses = [
        line.partition(name)[2] for line in lines if re.search(rf"(python|uv run).*/{name}", line)
    ]
    words = [re.split(r"[\s=`\[\]]+", re.split(r" [|#&]|`", use)[0].strip("\"' ")) for use in uses]
    for declared in re.findall(_DECLARES, code):
        if not (flag := re.search(r"""["'](--[\w-]+)["']""", declared)):
            continue
        flag = flag[1]
        if given := [[*use, ""][use.index(flag) + 1] for use in words if flag in use]:
            yield (
                "flag renamed",
                flag,
                re.sub(rf"""(?<=["']){flag}(?=["'])""", f"--x{flag[1:]}", code),
            )
        for value in sorted(set(given)) if "choices=[" in declared else ():
            rest = re.sub(
                rf"""(choices=\[[^\]]*["']){re.escape(value)}(?=["'])""", r"\1zz", declared
            )
            if value and rest != declared:
                yield "choice removed", f"{flag} {value}", code.replace(declared, rest)
        if default := re.search(r"default=([1-9]\d*)\b(?!\.)", declared):
            stated = rf"{flag}\b(?!-).*[Dd]efault\W+(to )?{default[1]}\b"
            if any(re.search(stated, line) for line in lines):
                # Its help is changed with it, so that only the page is wrong.
                changed = re.sub(rf"\b{default[1]}\b", str(int(default[1]) + 7), declared)
                yield "default changed", flag, code.replace(declared, changed)
    for found in re.finditer(r"""add_parser\(\s*["']([\w-]+)""", code):
        if any(use[0] == found[1] for use in words):
            yield "subcommand renamed", found[1], f"{code[: found.end()]}-x{code[found.end() :]}"
    first = re.search(r"(?m)^( *)(\w*parser|p|ap)\.add_argument\(", code)
    if first and any(use != [""] and "--help" not in use for use in words):
        added = f'{first[1]}{first[2]}.add_argument("--site", required=True)\n'
        yield "argument required", "--site", code[: first.start()] + added + code[first.start() :]
    if uses:
        yield "script renamed", name, None


def warnings(skill):
    found = toolhone.check(skill).findings
    return {
        (f.rule, f.message) for f in found if f.severity != "hint" and f.rule != "skill-unused-file"
    }


def is_found(skill, script, code):
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(skill, Path(scratch, skill.name), symlinks=True)
        before, path = warnings(copy), copy / script.relative_to(skill)
        if code is None:
            path.rename(path.with_stem(f"{path.stem}_v2"))
        else:
            path.write_text(code, "utf-8")
        return bool(warnings(copy) - before)


def main(folder, count=50, seed=0):
    by_kind, read = defaultdict(list), Counter()
    for skill in sorted(path.parent for path in Path(folder).rglob("SKILL.md")):
        guides = [path for path in sorted(skill.rglob("*.md")) if path.parent != skill]
        pages = "\n".join(p.read_text("utf-8", "replace") for p in [skill / "SKILL.md", *guides])
        names = [path.relative_to(skill).as_posix() for path in sorted(skill.rglob("*.py"))]
        for script in Scripts(skill, names).by_name.values():
            if _HAS_PARSER.search(script.text) and script.path.name in pages:
                parser = script.parser
                read[
                    "not read" if not parser else "read" if parser.is_whole else "read in part"
                ] += 1
                for kind, *rest in drifts(script.text, script.path.name, pages):
                    by_kind[kind].append((kind, skill, script.path, *rest))
    for each in by_kind.values():
        random.Random(int(seed)).shuffle(each)
    planted, found, skills = Counter(), Counter(), Counter()
    in_turns = (drift for row in zip_longest(*by_kind.values()) for drift in row if drift)
    for kind, skill, script, what, code in in_turns:
        if skills[skill] < 2 and planted.total() < int(count):
            skills[skill] += 1
            planted[kind] += 1
            found[kind] += (hit := is_found(skill, script, code))
            if not hit:
                print(f"missed: {kind}, {what}, in {script}")
    print(", ".join(f"{kind} {found[kind]} of {planted[kind]}" for kind in planted))
    print(f"in {len(skills)} skills. Scripts with a parser that a page names: {dict(read)}")
    return 0 if verdict("share found", found.total() / planted.total(), at_least=0.9) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:4]))
