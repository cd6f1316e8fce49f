"""Would a maintainer act on each rule's findings on real servers and skills?

    python benchmarks/precision.py                 the table, for every rule
    python benchmarks/precision.py RULE...         each rule's seeded sample, to be judged
    python benchmarks/precision.py RULE --label yyny...   a verdict for each unlabelled finding

Each tool list, and each repository of skills, is checked by itself. A rule that reports at two
severities is sampled at each. The verdicts in labels/RULE.tsv are model-labelled.
"""

import argparse
import hashlib
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from harness import ROOT, data

from toolhone.checks.corpus import Corpus
from toolhone.checks.engine import audit
from toolhone.core.findings import Finding, Severity
from toolhone.core.skills import find_skill_files, read_skill
from toolhone.core.text import shorten, show
from toolhone.core.toolfiles import read_tools

LABELS = ROOT / "benchmarks/labels"
SEED = "toolhone"
SAMPLE = 20
NEEDED = {Severity.ERROR: 1.0, Severity.WARNING: 0.8, Severity.HINT: 0.0}


@dataclass
class Case:
    source: str
    corpus: Corpus
    finding: Finding
    key: str


def corpora():
    for folder in ("servers", "live"):
        for path in sorted(data(folder).glob("*.json")):
            yield f"{folder}/{path.stem}", Corpus(read_tools(path))
    for folder in sorted(filter(Path.is_dir, data("skills").iterdir())):
        skills = [read_skill(path) for path in find_skill_files(folder)]
        yield f"skills/{folder.name}", Corpus(skills=skills)


def gather(rules):
    """The findings by rule and severity, each group in its seeded order, and the tool count."""
    groups, tools = defaultdict(list), 0
    for source, corpus in corpora():
        tools += len(corpus.tools)
        seen = defaultdict(int)
        for finding in audit(corpus, lambda rule: not rules or rule.id in rules):
            key = f"{source}:{finding.subject.removeprefix(str(data('')))}"
            seen[finding.rule, key] += 1
            key += f"#{count}" if (count := seen[finding.rule, key]) > 1 else ""
            groups[finding.rule, finding.severity].append(Case(source, corpus, finding, key))
    # Ordering by a hash keeps most of a sample, and its labels, when a rule changes a little.
    for (rule, _), cases in groups.items():
        cases.sort(key=lambda case: hashlib.sha256(f"{SEED} {rule} {case.key}".encode()).digest())
    return dict(sorted(groups.items(), key=lambda item: (item[0][1].rank, item[0][0]))), tools


def read_labels(rule):
    path = LABELS / f"{rule}.tsv"
    lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    return dict(line.split("\t") for line in lines)


def write_labels(rule, sample, verdicts):
    labels = read_labels(rule)
    new = [case.key for case in sample if case.key not in labels]
    if len(verdicts) != len(new) or set(verdicts) - set("yn"):
        sys.exit(f"{rule} has {len(new)} unlabelled findings. Give one y or n for each, in order.")
    labels |= {key: "yes" if v == "y" else "no" for key, v in zip(new, verdicts, strict=True)}
    lines = sorted(f"{case.key}\t{labels[case.key]}\n" for case in sample)
    (LABELS / f"{rule}.tsv").write_text("".join(lines), encoding="utf-8")


def context(case, width):
    """What a judge needs beside the message: the subject, its faulty parts and its neighbours."""
    finding = case.finding
    for name in (finding.subject, *finding.related[:6]):
        for subject in (*case.corpus.tools, *case.corpus.skills):
            if subject.name == name:
                yield f"{name}: {shorten(subject.description, width)}"
    for tool in (tool for tool in case.corpus.tools if tool.name == finding.subject):
        yield f"takes {show([p.name for p in tool.parameters()], width)}"
        if finding.category == "effects":
            yield f"annotations {show(tool.annotations, width)}"
        for parameter in [p for p in tool.parameters(nested=True) if p.path in finding.parts][:4]:
            yield f"{parameter.path} = {show(parameter.schema, width)}"
    if case.source.startswith("skills/") and finding.location.line:
        lines = Path(finding.location.path).read_text(encoding="utf-8").split("\n")
        yield f"{finding.location}: {shorten(lines[finding.location.line - 1], width)}"


def print_sample(rule, sample, width, only_new):
    labels = read_labels(rule)
    for number, case in enumerate(sample, 1):
        if not (only_new and case.key in labels):
            label, finding = labels.get(case.key, "UNLABELLED"), case.finding
            print(f"{rule} {number} [{label}] {finding.severity} {case.key}\n  > {finding.message}")
            print(*(f"    {line}" for line in context(case, width)), sep="\n")


def print_table(groups, tools):
    """Returns whether each sample is labelled and as right as its severity demands."""
    print("| Rule | Severity | Findings | Sampled | Would act |\n|---|---|--:|--:|--:|")
    faults = []
    for (rule, severity), cases in groups.items():
        labels = read_labels(rule)
        verdicts = [labels.get(case.key) for case in cases[:SAMPLE]]
        right = verdicts.count("yes")
        print(f"| `{rule}` | {severity} | {len(cases)} | {len(verdicts)} | {right} |")
        if None in verdicts:
            faults.append(f"{rule}: {verdicts.count(None)} sampled {severity}s have no label")
        elif right < NEEDED[severity] * len(verdicts):
            faults.append(f"{rule}: MISSED the {NEEDED[severity]:.0%} that {severity}s need")
    loud = [c for (_, level), cases in groups.items() if level != Severity.HINT for c in cases]
    on_tools = sum(bool(case.corpus.tools) for case in loud)
    print(f"\n{on_tools} errors and warnings on {tools} tools: {on_tools / tools:.2f} a tool")
    print(*faults, sep="\n")
    return not faults


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("rules", nargs="*", metavar="RULE")
    parser.add_argument("--label", metavar="yn...", help="verdicts, for one rule")
    parser.add_argument("--new", action="store_true", help="show only unlabelled findings")
    parser.add_argument("--width", type=int, default=300, help="characters of context a line")
    options = parser.parse_args()
    if options.label is not None and len(options.rules) != 1:
        parser.error("--label takes one rule.")
    groups, tools = gather(options.rules)
    for rule in options.rules:
        sample = [c for (name, _), cases in groups.items() if name == rule for c in cases[:SAMPLE]]
        if options.label is None:
            print_sample(rule, sample, options.width, options.new)
        else:
            write_labels(rule, sample, options.label.replace(" ", ""))
    return 0 if print_table(groups, tools) else 1


if __name__ == "__main__":
    sys.exit(main())
