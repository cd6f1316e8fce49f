"""Which tools are probed, and with which calls. Nothing is called here."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from toolhone.checks.selection import matches
from toolhone.core.effects import says_it_deletes, seems_to_read
from toolhone.core.parameters import Parameter, Schema
from toolhone.core.tools import ToolSpec, compact_json
from toolhone.core.words import words
from toolhone.probe import faults
from toolhone.probe.known import Answers, Places
from toolhone.probe.samples import Samples
from toolhone.probe.values import EXAMPLE, bound, made_up, settled, stated, validator_of

Kind = Literal[
    "valid", "missing", "mistyped", "out-of-range", "non-existent", "unknown", "impossible"
]
Arguments = dict[str, Any]

MOST_OF_A_KIND = 4
MOST_MISSPELT = 2
MOST_ITEMS = 100_000  # a higher `maximum` is that of the number's type, not a choice

_POSITIONS = frozenset({"number", "index", "position", "row", "line"})  # the first may be real


@dataclass(frozen=True, eq=False)
class ProbeCall:
    tool: ToolSpec
    kind: Kind
    arguments: Arguments
    parameter: str = ""  # the one that is wrong


@dataclass(frozen=True)
class ProbePlan:
    calls: dict[ToolSpec, list[ProbeCall]]  # reads first
    skipped: dict[str, str]  # a tool's name, and why

    places: Places
    samples: Samples

    def in_order(self) -> list[ProbeCall]:
        """Every read answers once before the rest, so that a later call can be seen to sway it."""
        first = self.first_reads()
        rest = (call for calls in self.calls.values() for call in calls if call not in first)
        return [*first, *rest]

    def first_reads(self) -> list[ProbeCall]:
        return [calls[0] for tool, calls in self.calls.items() if tool.effect == "read"]

    def informed(self, first: ProbeCall, answers: Answers, *, failed: bool) -> Iterator[ProbeCall]:
        """A read's first call again, with values from other answers in place of guesses."""
        planner, given = _Planner(first.tool, self.places), self.samples.of(first.tool)[0]
        offers = {
            p.name: [v for v in answers.offer(first.tool, p) if planner.fits(p, v)]
            for p in first.tool.parameters()
            if p.required and p.name not in given and planner.is_guess(p, first, failed=failed)
        }
        for rank in range(MOST_OF_A_KIND):
            if known := {name: v[min(rank, len(v) - 1)] for name, v in offers.items() if v}:
                yield ProbeCall(first.tool, "valid", first.arguments | known)

    def start_from(self, call: ProbeCall) -> None:
        """Plan a read's calls anew, around arguments that worked."""
        _, *others = self.samples.of(call.tool)
        _, *rest = _Planner(call.tool, self.places).calls([call.arguments, *others])
        self.calls[call.tool] = [call, *rest]


def plan(
    tools: Sequence[ToolSpec], allow: Sequence[str], samples: Samples, folders: Sequence[Path] = ()
) -> ProbePlan:
    """`folders` are those that the server's command names. Reads are tried on them."""
    skipped = {tool.name: why for tool in tools if (why := _objection(tool, allow))}
    chosen = [tool for tool in tools if tool.name not in skipped]
    # Reads go first, and the plainest of them first of all, to be compared with later on.
    chosen.sort(key=lambda t: (t.effect != "read", sum(p.required for p in t.parameters())))
    places = Places(folders)
    calls = {tool: _Planner(tool, places).calls(samples.of(tool)) for tool in chosen}
    return ProbePlan(calls, skipped, places, samples)


def _objection(tool: ToolSpec, allow: Sequence[str]) -> str:
    if not tool.name:
        return "has no name"
    meta = tool.definition.get("_meta")
    if isinstance(meta, dict) and meta.get("toolhone/readsRest"):
        return "only continues a cut result"
    execution = tool.definition.get("execution")
    if isinstance(execution, dict) and execution.get("taskSupport") == "required":
        return "runs only as a task"
    if matches(tool.name, allow):
        return ""
    if tool.effect != "read":
        return "not marked read-only"
    return "marked read-only, but says that it deletes" if says_it_deletes(tool) else ""


def _is_amount(name: str) -> bool:
    return bool({"limit", "count", "size", "results", "items", "rows", "lines"} & set(words(name)))


class _Planner:
    def __init__(self, tool: ToolSpec, places: Places) -> None:
        self.tool = tool
        self.root = tool.input_schema
        self.places = places
        self.word = faults.unused_name(tool.name)
        self.validator = validator_of(self.root)
        self.parameters = sorted(tool.parameters(), key=lambda parameter: not parameter.required)

    def calls(self, samples: list[Arguments]) -> list[ProbeCall]:
        required = [parameter for parameter in self.parameters if parameter.required]
        valid = [
            {p.name: next(self._values(p)) for p in required if p.name not in given} | given
            for given in samples
        ]
        base = valid[0]
        if self.tool.effect == "read":
            valid += islice(
                self._variants(base, [p for p in required if p.name not in samples[0]]), 1
            )
            valid += islice(self._largest(base), 1)
        calls = [ProbeCall(self.tool, "valid", arguments) for arguments in valid]
        calls += islice(self._non_existent(base), MOST_OF_A_KIND)
        # A write with nothing to aim at might fall back on everything.
        is_safe = self.tool.effect != "destructive" or seems_to_read(self.tool)
        for parameter in required[:MOST_OF_A_KIND] if is_safe else []:
            rest = {name: value for name, value in base.items() if name != parameter.name}
            if not self.validator.accepts(rest):
                calls.append(ProbeCall(self.tool, "missing", rest, parameter.name))
        calls += self._breaking("mistyped", faults.mistyped, base)
        calls += self._breaking("out-of-range", faults.out_of_range, base)
        calls += islice(self._impossible(base), MOST_OF_A_KIND)
        if self.tool.effect == "read":  # a write that lost its filter would act on everything
            calls += islice(self._misspelt(base), 2 * MOST_MISSPELT)
        # Where a made-up identifier makes two calls the same, the one that says so is kept.
        unique = {compact_json(call.arguments): call for call in calls}
        return list(unique.values())

    def _values(self, parameter: Parameter) -> Iterator[Any]:
        """At least one. An example might name something real, so writes get none as a target."""
        schema = self._described(parameter)
        if self.tool.effect != "read":
            made = made_up(self.root, schema, parameter.name, self.word)
            name = "id" if _POSITIONS & set(words(parameter.name)) else parameter.name
            offered = [*faults.absent(self.root, schema, name, None, self.word)]
            offered = offered or [made, *stated(schema)]
        else:
            made = made_up(self.root, schema, parameter.name)
            offered = [*self.places.offer(self.tool, parameter), *stated(schema)]
        yield from (value for value in offered if self.fits(parameter, value))
        yield made

    def _described(self, parameter: Parameter) -> Schema:
        """Its schema, with what the tool's own description says of it, as docstrings do."""
        schema, about = settled(self.root, parameter.schema), self.tool.description[:4000]
        if line := re.search(rf"(?m)^\W*{re.escape(parameter.name)}\b.*", about):
            about = line[0]
        elif sum(p.required for p in self.parameters) > 1:
            about = ""
        else:  # only examples, since a tool's description quotes all sorts of things
            about = " ".join(found[0] for found in EXAMPLE.finditer(about))
        return schema | {"description": f"{schema.get('description', '')}\n{about}"}

    def _variants(self, base: Arguments, parameters: list[Parameter]) -> Iterator[Arguments]:
        """Another choice of the author's, since state shows only when something changes."""
        for parameter in parameters:
            for value in stated(self._described(parameter)):
                if value != base[parameter.name] and self.fits(parameter, value):
                    yield base | {parameter.name: value}

    def _largest(self, base: Arguments) -> Iterator[Arguments]:
        """The most that the schema lets a model ask for."""
        for parameter in self.parameters:
            most = bound(settled(self.root, parameter.schema), "maximum")
            if (
                most
                and most <= MOST_ITEMS
                and _is_amount(parameter.name)
                and self.fits(parameter, most)
            ):
                yield base | {parameter.name: most}

    def _breaking(
        self, kind: Kind, values: Callable[[Schema], Iterator[Any]], base: Arguments
    ) -> Iterator[ProbeCall]:
        calls = (
            ProbeCall(self.tool, kind, base | {parameter.name: value}, parameter.name)
            for parameter in self.parameters
            for value in values(settled(self.root, parameter.schema))
            if value is not None and not self.fits(parameter, value)
        )
        return islice(calls, MOST_OF_A_KIND)

    def _impossible(self, base: Arguments) -> Iterator[ProbeCall]:
        for parameter in self.parameters:
            for value in faults.impossible(self._described(parameter)):
                if self.fits(parameter, value):
                    arguments = base | {parameter.name: value}
                    yield ProbeCall(self.tool, "impossible", arguments, parameter.name)

    def _misspelt(self, base: Arguments) -> Iterator[ProbeCall]:
        """An optional argument as it is spelt, to see what it does, and then misspelt."""
        names = {parameter.name for parameter in self.parameters}
        if self.root.get("additionalProperties", False) is not False:
            return  # it says that it takes other names
        for parameter in sorted(self.parameters, key=lambda p: "default" in p.schema):
            name, wrong = parameter.name, faults.misspelt(parameter.name)
            if name in base or wrong in names or faults.role(name) == "place":
                continue
            values = (v for v in self._values(parameter) if v != parameter.schema.get("default"))
            for value in islice((v for v in values if self.fits(parameter, v)), 1):
                yield ProbeCall(self.tool, "valid", base | {name: value})
                yield ProbeCall(self.tool, "unknown", base | {wrong: value}, name)

    def is_guess(self, parameter: Parameter, call: ProbeCall, *, failed: bool) -> bool:
        """Whether its value in `call` may name nothing. An example is trusted until it fails."""
        schema, value = self._described(parameter), call.arguments[parameter.name]
        if {"enum", "const"} & {*schema} or value in self.places.offer(self.tool, parameter):
            return False
        is_made_up = value == made_up(self.root, schema, parameter.name)
        return failed or (is_made_up and bool(faults.role(parameter.name)))

    def _non_existent(self, base: Arguments) -> Iterator[ProbeCall]:
        for parameter in sorted(self.parameters, key=lambda p: not faults.role(p.name)):
            name = parameter.name
            values = (v for v in self._absent(parameter, base) if self.fits(parameter, v))
            for value in islice(values, 1):
                yield ProbeCall(self.tool, "non-existent", base | {name: value}, name)

    def _absent(self, parameter: Parameter, base: Arguments) -> Iterator[Any]:
        name, schema = parameter.name, settled(self.root, parameter.schema)
        if name in base or faults.role(name) == "key":
            yield from faults.absent(self.root, schema, name, base.get(name), self.word)
        if name not in base or self.tool.effect != "read" or {"enum", "const"} & {*schema}:
            return
        # A read may look up anything, such as a city, and it is safe to find out.
        if isinstance(base[name], str) and base[name] != made_up(self.root, schema, name):
            yield from faults.absent(self.root, schema, "name", base[name], self.word)
        elif words(self.tool.name)[-2:] == ["get", name] and not name.endswith("s"):
            yield from faults.absent(self.root, schema, "id", base[name], self.word)

    def fits(self, parameter: Parameter, value: Any) -> bool:
        violations = self.validator.violations({parameter.name: value})
        return all(wrong.at[:1] != (parameter.name,) for wrong in violations)
