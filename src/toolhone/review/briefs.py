"""Split what is to be judged into parts, and write the brief of each."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from toolhone.checks.corpus import Server
from toolhone.checks.engine import SKILL_RULES, TOOL_RULES
from toolhone.core.asking import Brief, Form, fingerprint
from toolhone.core.findings import Basis, Finding, Severity
from toolhone.core.parameters import Schema
from toolhone.core.rule import Rule, load_rules
from toolhone.core.skills import Skill
from toolhone.core.text import listing, plural, shorten
from toolhone.review import excerpts
from toolhone.review.items import Item, Scope
from toolhone.review.memory import Recalled, Stored

PART_SIZE = 80_000  # characters, or about 20,000 tokens

_FEW = 3  # changed items, up to which a change is small
_TEXT: Schema = {"type": "string"}
_SAID: Schema = {"type": "string", "minLength": 1}
_FINDING: Schema = {
    "type": "object",
    "required": ["rule", "subject", "quote", "message", "fix"],
    "properties": {
        "rule": {**_TEXT, "description": "the id of one of the questions."},
        "subject": {**_TEXT, "description": "the name of one tool or skill."},
        "related": {"type": ["array", "string", "null"], "items": _TEXT},
        "quote": {**_TEXT, "description": "a few words copied from the subject."},
        "message": {**_SAID, "description": "what is wrong, in one sentence."},
        "fix": {**_SAID, "description": "the change to make."},
    },
}
ANSWER: Schema = {
    "required": ["findings"],
    "properties": {
        "findings": {"type": "array", "items": _FINDING, "maxItems": 2000},
        "part": _TEXT,
        "judge": _TEXT,
    },
}

_TASK = """\
Review these {noun}s as an agent that must {use} them from this text alone. Go through them one by
one, and report each fault that would make it {harm}, and that the maintainer would fix on seeing
it. Leave out matters of style, what any capable model would infer, and what is already known. Many
{noun}s have no fault.

Give each fault once, under the one rule that fits best. A fault of several {noun}s together is one
finding, with the others in `related`; a fault that each has alone is one finding for each.
`quote` is 3 to 15 words copied exactly from the subject, or its name where text is missing; a
finding whose quote is not there is dropped. `message` says in one sentence what goes wrong, and
`fix` what to change. Do not guess what the code does. {edit}"""
_OF_TOOLS = {
    "noun": "tool",
    "use": "choose and call",
    "harm": "pick the wrong tool, choose among needless ones, send wrong arguments, waste calls "
    "or do harm",
    "edit": "A needless warning costs more trust than a miss. So before you answer, strike out "
    "each finding unless an ordinary request would probably go wrong because of it, or would leave "
    "a model guessing between tools. That a detail is unsaid, or that clearly named tools could be "
    "fewer, is not enough, unless one tool would replace four or more.\n\n"
    'Where you are sure of the new text, add it as `edit`:\n{"description": "...", '
    '"parameters": {"NAME": {"description": "...", "enum": [...]}}}, with only the keys that '
    "change. It changes the subject alone. Give each text at most one edit, for all its faults.",
}
_OF_SKILLS = {
    "noun": "skill",
    "use": "choose and follow",
    "harm": "load the wrong skill, fail at a step, never stop or do harm",
    "edit": "A skill that is only reference needs no steps. `subject` is the skill's name, "
    "whichever of its files you quote, and `related` may name another of its files. Where you are "
    'sure of the new text, add it as `edit`:\n{"replace": [{"file": "SKILL.md", "old": "...", '
    '"new": "..."}]}',
}


@dataclass(frozen=True)
class Known:
    """What toolhone can tell the reviewer."""

    findings: Sequence[Finding] = ()  # facts and leads
    servers: Sequence[Server] = ()
    probed: Sequence[tuple[str, str]] = ()  # a tool's name, and what a call showed
    source_dir: Path | None = None  # where the tools' code is, if it is here


@dataclass(frozen=True, eq=False)
class Part:
    """As much as one question holds. Its items and id do not depend on what has been reviewed."""

    scope: Scope
    items: list[Item]
    recalled: Recalled
    afresh: bool

    @cached_property
    def id(self) -> str:
        return fingerprint(repr([self.afresh, *(item.mark for item in self.items)]))[:6]

    @cached_property
    def asked(self) -> list[Item]:
        unreviewed = set(self.recalled.unreviewed)
        return [item for item in self.items if self.afresh or item in unreviewed]

    @cached_property
    def names(self) -> dict[str, None]:
        return dict.fromkeys(item.owner.name for item in self.asked)

    @property
    def form(self) -> Form:
        finding = '"rule": "ID", "subject": "NAME", "related": [], "quote": "", "message": ""'
        start = f'"part": "{self.id}", "judge": "your model\'s name"'
        return Form(ANSWER, f'{{{start}, "findings": [{{{finding}, "fix": ""}}]}}')

    def brief(self, known: Known) -> Brief:
        about = [f for f in known.findings if f.subject in self.names and self.scope.has(f)]
        rules = questions(self.scope)
        leads = [f for f in about if f.basis is Basis.LEAD and f.rule in rules]
        outdated = self._on_asked(self.recalled.outdated)
        current = [] if self.afresh else self._on_asked(self.recalled.current)
        sections = {
            "The server says of itself": self._instructions(known.servers),
            "To review": [excerpts.full(item) + "\n" for item in self.asked],
            "Beside them, for comparison only": self._context(),
            "What real calls showed": [
                f"- {name}: {seen}" for name, seen in known.probed if name in self.names
            ],
            "Already known, so do not report": [*_facts(about), *map(_earlier, current)],
            "Guesses by a program, often wrong. Report those that are right": map(_lead, leads),
            "Found before the text changed. Report those that still hold": map(_earlier, outdated),
        }
        task = _TASK.format_map(_OF_SKILLS if self.scope.has_skills else _OF_TOOLS)
        task = re.sub(r"(?<=[^\n:])\n(?!\n)", " ", task)  # one line for each paragraph
        raised = {f.rule for f in leads} | {stored["rule"] for stored in outdated}
        paragraphs = [task, self._where(known.source_dir), self._questions(raised)]
        return Brief("\n\n".join(filter(None, paragraphs)), _under_titles(sections), self.form)

    def _on_asked(self, findings: Sequence[tuple[Item, Stored]]) -> list[Stored]:
        return [stored for item, stored in findings if item in self.asked]

    def _questions(self, raised: set[str]) -> str:
        """For a small change to reviewed text, only the rules in doubt are spelt out."""
        is_small = len(self.asked) <= _FEW and set(self.asked).isdisjoint(self.recalled.new)
        rules = questions(self.scope)
        short = [name for name in rules if is_small and not self.afresh and name not in raised]
        lines = [f"- {name}: {rule.question}" for name, rule in rules.items() if name not in short]
        if short:
            lines.append(f"- These, each named for its fault: {', '.join(short)}")
        return "\n".join(["The rules:", *lines])

    def _where(self, source_dir: Path | None) -> str:
        owners = {item.owner.name: item.owner for item in self.asked}.values()
        places = [str(owner.folder) for owner in owners if isinstance(owner, Skill)]
        if not places and source_dir:
            places = [str(source_dir)]
        if not places:
            return ""
        return (
            "If you can read files, check each finding and its fix against the source, and change "
            f"nothing. It is in {listing(places, most=60)}."
        )

    def _instructions(self, servers: Sequence[Server]) -> list[str]:
        labels = {i.owner.origin.label for i in self.asked if not isinstance(i.owner, Skill)}
        return [server.instructions for server in servers if server.label in labels]

    def _context(self) -> list[str]:
        """What the items are likely to be confused with, and what they name or are named by."""
        scope, close = self.scope, dict[str, None]()
        for item in (item for item in self.asked if item.is_main):
            close |= dict.fromkeys(scope.nearest(item.owner.name)[:4])
        for stored in self._on_asked(self.recalled.outdated):
            close |= dict.fromkeys(stored.get("related", ()))
        others = [name for name in scope.mains if name not in self.names]
        lines = [excerpts.outline(scope.mains[name], 300) for name in others if name in close]
        if far := [name for name in others if name not in close]:
            lines.append(f"Also offered: {listing(far, most=300)}.")
        return [*lines, *(self._linked_files() if scope.has_skills else ())]

    def _linked_files(self) -> Iterator[str]:
        room = PART_SIZE // 4
        for source in dict.fromkeys(item.source for item in self.asked):
            asked = [item for item in self.asked if item.source == source]
            rest = [item for item in self.scope.sources[source] if item not in asked]
            for other in rest:
                is_linked = any(_is_checked_against(item, other) for item in asked)
                if is_linked and len(text := excerpts.full(other)) <= room:
                    room -= len(text)
                    yield f"\n{text}"


def parts_of(scope: Scope, items: Sequence[Item], recalled: Recalled, afresh: bool) -> list[Part]:
    sizes = {item: len(excerpts.full(item)) for item in items}
    is_split = sum(sizes.values()) > PART_SIZE
    groups: list[list[Item]] = []
    room = 0
    for family in in_neighbourly_order(scope, items) if is_split else [list(items)]:
        if room < sum(sizes[item] for item in family) <= PART_SIZE:
            room = 0  # a skill is split only if no part could hold it
        for item in family:
            if sizes[item] > room:
                groups.append([])
                room = PART_SIZE
            groups[-1].append(item)
            room -= sizes[item]
    return [Part(scope, group, recalled, afresh) for group in groups]


def questions(scope: Scope) -> dict[str, Rule]:
    rules = load_rules(SKILL_RULES if scope.has_skills else TOOL_RULES)
    return {rule.id: rule for rule in rules if rule.question}


def count_of(items: Iterable[Item]) -> str:
    """`3 tools and 1 skill`."""
    owners = {id(item.owner): item.owner for item in items}.values()
    skills = sum(isinstance(owner, Skill) for owner in owners)
    counts = ((len(owners) - skills, "tool"), (skills, "skill"))
    return listing(plural(count, noun) for count, noun in counts if count)


def probed_lines(report: Any) -> list[tuple[str, str]]:
    """From what `toolhone probe --format json` printed."""
    if "error" in report:  # such as having no read-only tool to call
        return []
    seen = [(found["subject"], found["message"]) for found in report["findings"]]
    seen += [(t["name"], f"Never succeeded: {t['answer']}") for t in report["never_succeeded"]]
    return [(name, shorten(text, 300)) for name, text in seen]


def in_neighbourly_order(scope: Scope, items: Sequence[Item]) -> Iterator[list[Item]]:
    """The items of each tool or skill, followed by those of the ones most like it."""
    left: dict[str, list[Item]] = {}
    for item in items:
        left.setdefault(item.owner.name, []).append(item)
    queue: list[str] = []
    while left:
        if (name := queue.pop(0) if queue else next(iter(left))) in left:
            yield left.pop(name)
            queue += scope.nearest(name)[:3]


def _is_checked_against(item: Item, other: Item) -> bool:
    if item.is_script:
        return other.names(item)
    return other.is_main or (other.is_script and item.names(other))


def _under_titles(sections: Mapping[str, Iterable[str]]) -> str:
    blocks = {title: "\n".join(lines).strip() for title, lines in sections.items()}
    return "\n\n".join(f"# {title}\n\n{text}" for title, text in blocks.items() if text)


def _facts(findings: Sequence[Finding]) -> Iterator[str]:
    by_rule: dict[tuple[str, str], list[str]] = {}
    for found in findings:
        if found.severity is Severity.HINT:
            continue
        places = [f"{found.subject}.{part}" for part in found.parts] or [found.subject]
        places += found.related
        by_rule.setdefault((found.rule, found.summary), []).extend(places)
    for (_, summary), places in by_rule.items():
        yield f"- {summary} {listing(dict.fromkeys(places), most=40)}"


def _lead(found: Finding) -> str:
    names = " + ".join((found.subject, *found.related))
    return f"- {found.rule}, {names}: {shorten(found.message, 160)}"


def _earlier(stored: Stored) -> str:
    names = " + ".join((stored["subject"], *stored.get("related", ())))
    return f"- {stored['rule']}, {names}: {stored['message']}"
