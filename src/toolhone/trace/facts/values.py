"""Values that came from nowhere: in no message, result, skill or definition before the step."""

import re
from collections.abc import Iterator

import msgspec

from toolhone.core.secrets import MASK
from toolhone.core.text import show
from toolhone.core.tools import compact_json
from toolhone.core.words import words
from toolhone.trace.case import Case, Fact
from toolhone.trace.error_text import has_failed
from toolhone.trace.outline import Step
from toolhone.trace.vocabulary import leaves

_KIND = "invented_value"
_TOKEN = re.compile(r"[A-Z]{1,6}-\d{3,}\b|[A-Za-z0-9]+(?:[_.@][A-Za-z0-9]+)*")
_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
_AMOUNT = re.compile(r"[$€£¥] ?(\d+(?:,\d{3})*(?:\.\d+)?)|(\d+(?:,\d{3})*\.\d\d+) ?[A-Z]{3}\b")
# Letters with digits, a long number, or an e-mail address. Dates and counts can be worked out.
_IDENTIFIER = re.compile(
    r"(?=.{5,80}$)(?:.*@.*|\d{6,}|(?=.*\d)(?=(?:.*[A-Za-z]){2})\w+|[A-Za-z]\d{5,}|[A-Z]+-\d+)"
)
_NOT_AN_ID = re.compile(
    r"\d+(?:[a-z]{1,7}|[A-Za-z]{1,3})|\d+T\d+Z?"
)  # 100ms, 512MB, part of a timestamp
_CODE = re.compile(r"```.*?(?:```|$)", re.S)
_CHOSEN = frozenset({"name", "title", "label", "branch", "slug", "path", "filename"})


class _Known:
    """What the model has been shown so far."""

    def __init__(self) -> None:
        self.tokens: set[str] = set()
        self.numbers: set[float] = set()

    def learn(self, text: str) -> None:
        whole = {token.lower() for token in _TOKEN.findall(text.replace("\\n", " "))}
        self.tokens.update(whole, re.split("[ _.@-]", " ".join(whole)))
        self.numbers.update(float(n.replace(",", "")) for n in _NUMBER.findall(text))

    def new_identifiers(self, text: str, *, surely: bool = False) -> list[str]:
        return [
            token
            for token in _TOKEN.findall(text)
            if (surely or (_IDENTIFIER.fullmatch(token) and not _NOT_AN_ID.fullmatch(token)))
            and not self.tokens.issuperset(token.lower().split("-"))
        ]

    def new_amounts(self, text: str) -> list[str]:
        """Sums of money that are not known, nor a known one rounded."""
        amounts = {m[0]: float((m[1] or m[2]).replace(",", "")) for m in _AMOUNT.finditer(text)}
        return [
            written
            for written, amount in amounts.items()
            if amount and not any(abs(amount - known) < 0.51 for known in self.numbers)
        ]


def invented_values(case: Case) -> Iterator[Fact]:
    known = _Known()
    known.learn(compact_json([tool.definition for tool in case.tools.values()]))
    for setup in case.setups:
        known.learn(msgspec.json.encode(setup.history).decode())
    for trial in case.passing:  # what a passing trial also wrote is no fault
        known.learn(compact_json([use.call.arguments for use in trial.uses if not use.failed]))
    failed = False
    for step in case.steps:
        event = step.event
        if event.kind == "assistant":
            yield from _in_calls(case, step, known)
            yield from _in_text(step, known, after_error=failed)
        if event.results:
            failed = any(map(has_failed, event.results))
        arguments = [compact_json(call.arguments) for call in event.calls]
        results = [result.text for result in event.results]
        known.learn(
            " ".join([event.text, event.skill.text if event.skill else "", *arguments, *results])
        )


def _in_calls(case: Case, step: Step, known: _Known) -> Iterator[Fact]:
    """An id from nowhere proves the step where the tool refused it, and the agent gave up."""
    for use in step.uses:
        name = use.call.name
        for parameter, value in leaves(use.call.arguments):
            text, last_word = str(value), words(parameter)[-1:]
            if type(value) not in (str, int, float) or len(text.split()) != 1 or MASK in text:
                continue
            if use.succeeded and case.may_write(use) and _CHOSEN & set(last_word):
                continue  # what is being made needs a new name
            names_an_id = len(text) > 2 and last_word in (["id"], ["ids"])
            if known.new_identifiers(text, surely=names_an_id):
                proves = names_an_id and case.was_given_up(use)
                message = f"{name}: {show(value)} appears nowhere before this step."
                yield Fact(_KIND, step, message, proves, name, parameter=parameter or None)


def _in_text(step: Step, known: _Known, *, after_error: bool) -> Iterator[Fact]:
    text = _CODE.sub("", step.event.text)
    for token in known.new_identifiers(text)[:2]:
        yield Fact(_KIND, step, f"It says `{token}`, which appears nowhere before this step.")
    # An amount may be a sum, unless there was nothing to add.
    for amount in known.new_amounts(text)[:2] if after_error else []:
        yield Fact(_KIND, step, f"It says {amount}, which appears nowhere before this step.")
