"""Edits from evidence, with no model writing. It is given training tasks, and no others."""

from collections.abc import Collection, Iterator, Sequence

from toolhone.checks.wording.filler import says_nothing
from toolhone.core.events import Failure
from toolhone.core.personal import Anonymiser
from toolhone.core.text import listing
from toolhone.core.tokens import count_tokens
from toolhone.evals.tasks import Task
from toolhone.tune.edits import Edit, Kind, Originals, Piece, combined, joined
from toolhone.tune.examples import Example, example_of, make_example, telling_words, varied
from toolhone.tune.faults import Diagnosis, active_skill
from toolhone.tune.gates import lost_constraint
from toolhone.tune.mechanical import confirmed_enum
from toolhone.tune.notes import parameter_note, requests

_EXAMPLES = 4
_EXAMPLES_SHARE = 0.55  # of the token allowance; the parameters need the rest


class TrainingEvidence:
    def __init__(self, originals: Originals, train: Sequence[Task], growth: int) -> None:
        self.originals, self._growth = originals, growth
        self.examples = [e for task in train if (e := example_of(task, originals.vocabulary))]
        self._hard: list[str] = []  # tasks that failed under edits

    def propose(self, faults: Sequence[Diagnosis], tried: Collection[Edit]) -> list[Edit]:
        """For each fault, the smallest remedy that is new."""
        if tried:
            self._hard = [fault.task.id for fault in faults] + self._hard
        remedies = (
            next((new for edits in self.remedies(f, faults) if (new := _new(edits, tried))), [])
            for f in faults
        )
        return combined(*remedies)

    def remedies(self, fault: Diagnosis, faults: Sequence[Diagnosis] = ()) -> Iterator[list[Edit]]:
        cause, tools = fault.cause, self.originals.tools
        if cause.kind == "skill_description" and cause.skill:
            other = cause.other if cause.other in self.originals.skills else None
            yield from self._for_choice("skill_", fault, cause.skill, other)
            return
        if (skill := active_skill(fault)) and fault.failures:
            yield list(self._rule(skill, fault, faults))
        for failure in fault.failures:
            if not failure.tool or failure.tool not in tools:
                continue
            if failure.kind == "wrong_arguments":
                wrong = {f.parameter for f in fault.failures if f.tool == failure.tool}
                notes = [*self._parameters(failure.tool, wrong), *self._enums(fault, failure)]
                examples = list(self._description("", failure.tool, mapped=True))
                is_blank = says_nothing(tools[failure.tool].description)
                yield notes + examples if is_blank else notes
                yield examples
            elif failure.kind in ("missing_call", "unexpected_call", "forbidden_call"):
                other = cause.other if cause.other in tools else None
                yield from self._for_choice("", fault, failure.tool, other)

    def _for_choice(
        self, of: str, fault: Diagnosis, subject: str, other: str | None
    ) -> Iterator[list[Edit]]:
        """`of` is `skill_`, or empty for a tool."""
        kind: Kind = "skill_contrast" if of else "contrast"
        if not any(e.task == fault.task.id and e.subject == subject for e in self.examples):
            if fault.task.expect.calls == [] or fault.task.expect.skill is False:
                text = f"Not for requests like {requests([make_example(fault.task, '', {})])}"
                yield [Edit(Piece(kind, subject), text, drawn_from=(fault.task.id,))]
            return
        yield [edit for name in (subject, other) if name for edit in self._introduction(of, name)]
        if other and (cues := telling_words(self._of(subject), self._of(other))[:3]):
            text = f"For {listing(cues, 'or')}, use `{subject}`."
            yield [Edit(Piece(kind, other, subject), text)]

    def _introduction(self, of: str, subject: str) -> Iterator[Edit]:
        """A tool that was never chosen could not show which of its parameters are unclear."""
        yield from self._description(of, subject)
        if not of:
            parameters = self.originals.tools[subject].parameters()
            blank = {p.name for p in parameters if says_nothing(p.description, p.name)}
            yield from self._parameters(subject, blank)

    def _description(self, of: str, subject: str, *, mapped: bool = False) -> Iterator[Edit]:
        """A small model follows a code in an example better than in a parameter's description."""
        own = self._of(subject)
        usual = varied(own, _EXAMPLES)
        hard = [e for e in own if e.task in self._hard and e not in usual][:2]
        shown = [*usual[:2], *hard, *usual[2:]]
        mapped = mapped or any(example.derived for example in shown)
        room = _EXAMPLES_SHARE * self._growth
        while count_tokens(text := requests(shown, with_arguments=mapped)) > room and shown[1:]:
            shown.pop()
        if shown:
            piece = Piece("skill_description" if of else "description", subject)
            yield self._added(piece, f"Use for requests like: {text}", shown)

    def _parameters(self, tool: str, names: Collection[str | None]) -> Iterator[Edit]:
        own = self._of(tool)
        for parameter in self.originals.tools[tool].parameters():
            name = parameter.name
            if name in names and (note := parameter_note(name, own, self.examples)):
                given = [example for example in own if name in example.arguments]
                yield self._added(Piece("parameter", tool, name), note, given)

    def _enums(self, fault: Diagnosis, failure: Failure) -> Iterator[Edit]:
        tool, name = failure.tool or "", failure.parameter or ""
        return confirmed_enum(fault, tool, name, self.originals, self.examples)

    def _rule(self, skill: str, fault: Diagnosis, faults: Sequence[Diagnosis]) -> Iterator[Edit]:
        """One line for all tasks that fail alike. It is on tools only if the skill names some."""
        failure, text = fault.failures[0], self.originals.skills[skill].body
        key = _likeness(failure)
        alike = [f.task for f in faults if f.failures and _likeness(f.failures[0]) == key]
        shown = varied([make_example(task, "", {}) for task in alike or [fault.task]], _EXAMPLES)
        on_tools = failure.tool in self.originals.tools and any(
            t in text for t in self.originals.tools
        )
        such = f"For requests like {requests(shown)},"
        if failure.kind == "missing_call" and on_tools:
            rule = f"{such} call `{failure.tool}`."
        elif failure.kind == "wrong_arguments" and on_tools and failure.parameter:
            note = parameter_note(failure.parameter, self._of(failure.tool or ""), self.examples)
            rule = note and f"When you call `{failure.tool}`, set `{failure.parameter}`. {note}"
        elif failure.kind == "answer" and len(alike) > 1 and (phrase := _phrase(failure)):
            rule = f'{such} say "{phrase}" in the answer.'
        else:
            return
        piece = Piece("skill_rule", skill, key, self.originals.rule_anchor(skill))
        if rule:
            yield Edit(piece, rule, drawn_from=tuple(example.task for example in shown))

    def _added(self, piece: Piece, sentence: str, sources: Sequence[Example]) -> Edit:
        """The old text stays, unless it says nothing."""
        old = self.originals.text(piece)
        is_empty = says_nothing(old) and not lost_constraint(old, sentence)
        text = sentence if is_empty else joined(old, sentence)
        return Edit(piece, text, drawn_from=tuple(example.task for example in sources))

    def _of(self, subject: str) -> list[Example]:
        return [example for example in self.examples if example.subject == subject]


def _new(edits: Sequence[Edit], tried: Collection[Edit]) -> list[Edit]:
    return [edit for edit in edits if edit not in tried]


def _likeness(failure: Failure) -> str:
    return " ".join(filter(None, (failure.tool, failure.parameter))) or _phrase(failure)


def _phrase(failure: Failure) -> str:
    expected = failure.expected if isinstance(failure.expected, dict) else {}
    phrase = expected.get("contains", expected.get("equals"))
    is_plain = isinstance(phrase, str) and Anonymiser()(phrase) == phrase
    return " ".join(str(phrase).split()) if is_plain else ""
