"""Fuzz one of our parsers with atheris: `python -m tests.fuzz PARSER SECONDS`.

Any exception but `ToolhoneError` is a crash. Its input is saved in the working folder.
"""

import json
import random
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from tests.support import EXAMPLES, ROOT, tool

RELEASED = ROOT / "tests/released/v1"
ODD = [None, True, 0, -1, 1e308, "", "\ud800", "\x00", "a" * 300, [], {}, [[]], [None], {"": None}]


def check(path, **options):
    from toolhone.api.check import check
    from toolhone.report.check import render

    report = check(path, **options)
    return render(report, detailed=True), report.to_json()


def config(path):
    return check(EXAMPLES / "planner.json", config=path)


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


def client(path):
    from toolhone.core.clients import configured_servers
    from toolhone.core.documents import read_document

    return [server.launch() for server in configured_servers(read_document(path).data, path) or ()]


def baseline(path):
    return check(EXAMPLES / "planner.json", baseline=path)


def samples(path):
    from toolhone.core.tools import ToolSpec
    from toolhone.probe.samples import read_samples

    price = ToolSpec(tool("get_price", item="The item."))
    return read_samples(path, [price]).of(price)


def svg(path):
    from toolhone.kits.deck.project import page_findings
    from toolhone.kits.root import Root
    from toolhone.kits.svg.page import Dimensions, SvgPage

    return page_findings(SvgPage.read(Root(path.parent), path, Dimensions(1280, 720)))


def svg_seeds():
    from tests.kits.test_svg_rules import FAULTS, TOP, WHOLE

    return [text if text.startswith(WHOLE) else f"{TOP}{text}</svg>" for _, text in FAULTS]


def docstring(path):
    from toolhone.toolset.functions import parameter_descriptions, tool_description

    text = path.read_text("utf-8", "replace")
    return tool_description(text), parameter_descriptions(text)


CLIENT = """{"servers": {
  "a": {"command": "sh", "args": ["${workspaceFolder}"], "env": {"A": "${B:-c}"}, "cwd": "."},
  "b": {"type": "http", "url": "${HOME}", "headers": {"A": "b"}, "enabled_tools": ["c"]},
  "c": {"command": "sh", "envFile": "mcp.json"}}}"""
DOCSTRINGS = [
    "Buy.\n\nArgs:\n    item (str): What.\n        More.\n\nRaises:\n    KeyError: No.",
    "Buy.\n\nParameters\n----------\nitem : str, optional\n    What.",
    "Buy.\n\n:param item: What.\n:type item: str\n:returns: It.",
]

# For each parser: what reads it, the file's name, and the seeds: files or texts.
PARSERS = {
    "tools": (check, "tools.json", [EXAMPLES / "planner.json", EXAMPLES / "skills/tools.json"]),
    "skill": (check, "skill/SKILL.md", list(EXAMPLES.rglob("SKILL.md"))),
    "config": (
        config,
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
    "client": (client, "mcp.json", [CLIENT]),
    "baseline": (baseline, "baseline.json", [RELEASED / "baseline.json"]),
    "samples": (samples, "samples.yaml", [RELEASED / "samples.yaml"]),
    "svg": (svg, "01-title.svg", svg_seeds),
    "docstring": (docstring, "docstring.txt", DOCSTRINGS),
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
        seeds = seeds() if callable(seeds) else seeds  # late, so that its imports are instrumented
        for index, seed in enumerate([*seeds, *map(Path, more_seeds)]):
            data = seed.read_bytes() if isinstance(seed, Path) else seed.encode()
            (corpus / str(index)).write_bytes(data)

        def try_one(data):
            file.write_bytes(data)
            with suppress(ToolhoneError):
                read(file)

        def mutate(data, most, seed):
            if seed % 4 and file.suffix in (".json", ".jsonl", ".yaml"):
                with suppress(ToolhoneError):
                    return with_one_odd_value(data, random.Random(seed))[:most]
            return atheris.Mutate(data, most)

        limits = [f"-max_total_time={seconds}", "-max_len=30000", "-timeout=30", "-verbosity=0"]
        limits.append("-print_final_stats=1")
        atheris.Setup([sys.argv[0], *limits, str(corpus)], try_one, custom_mutator=mutate)
        atheris.Fuzz()


if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[1] not in PARSERS:
        sys.exit(f"{__doc__}\nParsers: {', '.join(PARSERS)}. Further arguments are more seeds.")
    main(*sys.argv[1:])
