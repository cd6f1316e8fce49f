"""How many siblings the overlap leads flag, and how many duplicates they find.

The pairs in benchmarks/pairs are model-written. Most of their duplicates share no words, and are
left to `review`. Give files of the same form to score others.
"""

import sys
from pathlib import Path

from harness import ROOT, verdict

from toolhone.checks.corpus import Corpus
from toolhone.checks.engine import audit
from toolhone.core.tools import ToolSpec


def spec(text):
    name, description, parameters = (part.strip() for part in text.split("|"))
    schema = {
        "type": "object",
        "properties": {word.rstrip("*"): {"type": "string"} for word in parameters.split()},
        "required": [word[:-1] for word in parameters.split() if word.endswith("*")],
    }
    return ToolSpec({"name": name, "description": description, "inputSchema": schema})


def score(path):
    print(path.name)
    results = {"same": [], "different": []}
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("#"):
            continue
        label, *texts = line.split(" || ")
        tools = [spec(text) for text in texts]
        found = {f.severity for f in audit(Corpus(tools), lambda rule: rule.category == "overlap")}
        results[label].append(found)
        if bool(found) != (label == "same"):
            print("  false alarm" if found else "  missed", *(tool.name for tool in tools))
    same, different = results["same"], results["different"]
    print(f"found {sum(map(bool, same))} of {len(same)} duplicates")
    flagged = sum(map(bool, different))
    return [
        verdict(f"siblings flagged, of {len(different)}", flagged / len(different), at_most=0.1),
    ]


if __name__ == "__main__":
    paths = [*map(Path, sys.argv[1:])] or sorted((ROOT / "benchmarks/pairs").glob("*.txt"))
    verdicts = [holds for path in paths for holds in score(path)]
    sys.exit(not all(verdicts))
