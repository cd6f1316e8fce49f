"""Fuzz one of our parsers with atheris: `python -m tests.fuzz PARSER SECONDS`.

Any exception but `ToolhoneError` is a crash. Its input is saved in the working folder.
"""

import json
import random
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from tests.support import EXAMPLES, ROOT

RELEASED = ROOT / "tests/released/v1"
ODD = [None, True, 0, -1, 1e308, "", "\ud800", "\x00", "a" * 300, [], {}, [[]], [None], {"": None}]


def check(path):
    from toolhone.api.check import check
    from toolhone.report.check import render

    config = {"config": path} if path.suffix == ".toml" else {}
    report = check(EXAMPLES / "planner.json" if config else path, **config)
    return render(report, detailed=True), report.to_json()


def overlay(path):
    from toolhone.core.toolfiles import read_tools
    from toolhone.toolset.overlay import Overlay

    return Overlay.read(path).rewrite(read_tools(EXAMPLES / "planner.json"))


def suite(path):
    from toolhone.evals.suite import read_suite

    return read_suite(path)


def transcript(path):
    from toolhone.trace.select import blame_run, load_runs

    runs = load_runs([path])
    return [blame_run(run, runs) for run in runs]


# For each parser: what reads it, the file's name, and the seeds.
PARSERS = {
    "tools": (check, "tools.json", [EXAMPLES / "planner.json", EXAMPLES / "skills/tools.json"]),
    "skill": (check, "skill/SKILL.md", list(EXAMPLES.rglob("SKILL.md"))),
    "config": (
        check,
        "toolhone.toml",
        [RELEASED / "toolhone.toml", EXAMPLES / "skills/toolhone.toml"],
    ),
    "overlay": (overlay, "overlay.yaml", [RELEASED / "overlay.yaml"]),
    "suite": (suite, "suite.yaml", [RELEASED / "suite.yaml", EXAMPLES / "suites/assistant.yaml"]),
    "transcript": (
        transcript,
        "log.jsonl",
        [RELEASED / "run.jsonl", *EXAMPLES.glob("transcripts/*.jsonl")],
    ),
}


def with_one_odd_value(data, rng):
    """Changed bytes rarely leave JSON or YAML whole, so also change a value and write it again."""
    from toolhone.core.documents import parse_documents

    values = [
        document.data for document in parse_documents(data.decode("utf-8", "replace"), "seed")
    ]
    places, pending = [], [values]
    while pending:
        node = pending.pop()
        for key in node if isinstance(node, dict) else range(len(node)):
            places.append((node, key))
            pending += [node[key]] * isinstance(node[key], dict | list)
    (node, key), (other, other_key) = rng.choice(places), rng.choice(places)
    node[key] = json.loads(json.dumps(rng.choice(ODD) if rng.random() < 0.7 else other[other_key]))
    return "\n".join(map(json.dumps, values)).encode()


def main(parser, seconds, *more_seeds):
    import atheris

    read, name, seeds = PARSERS[parser]
    with tempfile.TemporaryDirectory() as scratch, atheris.instrument_imports(include=["toolhone"]):
        from toolhone.core.errors import ToolhoneError

        (file := Path(scratch, "input", name)).parent.mkdir(parents=True)
        (corpus := Path(scratch, "corpus")).mkdir()
        for index, seed in enumerate([*seeds, *map(Path, more_seeds)]):
            (corpus / str(index)).write_bytes(seed.read_bytes())

        def try_one(data):
            file.write_bytes(data)
            with suppress(ToolhoneError):
                read(file)

        def mutate(data, most, seed):
            if seed % 4 and parser not in ("skill", "config"):
                with suppress(ToolhoneError):
                    return with_one_odd_value(data, random.Random(seed))[:most]
            return atheris.Mutate(data, most)

        limits = [f"-max_total_time={seconds}", "-max_len=30000", "-timeout=30", "-verbosity=0"]
        atheris.Setup([sys.argv[0], *limits, str(corpus)], try_one, custom_mutator=mutate)
        atheris.Fuzz()


if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[1] not in PARSERS:
        sys.exit(f"{__doc__}\nParsers: {', '.join(PARSERS)}. Further arguments are more seeds.")
    main(*sys.argv[1:])
