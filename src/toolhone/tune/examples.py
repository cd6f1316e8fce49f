"""What training tasks show: requests, the arguments that they map to, and the words behind them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from toolhone.core.personal import Anonymiser
from toolhone.core.secrets import MASK
from toolhone.core.tools import compact_json
from toolhone.core.words import has_cjk, stem, terms, words
from toolhone.evals.matchers import ABSENT, is_matcher
from toolhone.evals.tasks import Task
from toolhone.trace.vocabulary import COMMON

_SECRET_NAME = re.compile(
    r"pass(?:w|code|phrase)|secret|credential|(?:api|access|private) ?key|token$"
    r"|\b(?:pwd|pin|otp|cv[cv]|authorization)\b"
)


@dataclass(frozen=True)
class Example:
    """A request, and the tool or skill that it needs. It holds nothing personal or secret."""

    task: str
    request: str
    subject: str
    arguments: dict[str, Any]

    @cached_property
    def own_words(self) -> list[str]:
        """The words that say what is wanted: all but the values that are copied into the call."""
        found = (
            w for word in words(self.wording) for w in (terms(word) if has_cjk(word) else [word])
        )
        return [word for word in found if word[1:] and not word.isdigit()]

    @cached_property
    def wording(self) -> str:
        text = self.request
        for value in leaves(self.arguments):
            text = _mention(value).sub(" ", text)
        return text

    @cached_property
    def derived(self) -> set[str]:
        """The arguments that cannot be copied from the request, such as codes."""
        return {f"{k}={value}" for k, value in self.arguments.items() if not self.quotes(value)}

    def quotes(self, value: Any) -> bool:
        return all(_mention(leaf).search(self.request) for leaf in leaves(value))


def example_of(task: Task, vocabulary: str = "") -> Example | None:
    """From the skill that a task expects, or else from its first call."""
    if isinstance(task.expect.skill, str):
        return make_example(task, task.expect.skill, {}, vocabulary)
    if not task.expect.calls:
        return None
    call = task.expect.calls[0][0]
    arguments = {key: _literal(value) for key, value in call.args.items()}
    return make_example(task, call.tool, arguments, vocabulary)


def make_example(
    task: Task, subject: str, arguments: dict[str, Any], vocabulary: str = ""
) -> Example:
    """A description is served to every client, so made-up values stand in for personal ones."""
    given = {
        name: value
        for name, value in arguments.items()
        if value is not ABSENT and not any(_secrets({name: value}))
    }
    request = _without_secrets(" ".join(task.prompt.split()), task)
    clean: dict[str, Any] = Anonymiser(vocabulary)({"request": request, "arguments": given})
    shown = {k: v for k, v in clean["arguments"].items() if MASK not in compact_json(v)}
    return Example(task.id, clean["request"], subject, shown)


def masked(text: str, task: Task, anonymise: Anonymiser | None = None) -> str:
    return (anonymise or Anonymiser())(_without_secrets(text, task))


def _without_secrets(text: str, task: Task) -> str:
    """Less whatever the task passes to a parameter that is named as secret."""
    calls = [pattern.args for entry in task.expect.calls or () for pattern in entry]
    calls += [call.args for call in task.setup]
    for secret in sorted(_secrets(list(map(_literal, calls))), key=len, reverse=True):
        text = _mention(secret).sub(MASK, text)
    return text


def leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from leaves(inner)
    else:
        yield value


def telling_words(these: Sequence[Example], others: Sequence[Example]) -> list[str]:
    """The words that set some requests apart from others, the most telling first."""
    here, there = (Counter(t for e in side for t in _stems(e)) for side in (these, others))
    spelt = {stem(word): word for e in reversed(these) for word in e.own_words}
    scores = {term: count * count / (count + 2 * there[term]) for term, count in here.items()}
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    return [spelt[term] for term in ranked if here[term] > there[term]]


def varied(examples: Sequence[Example], most: int) -> list[Example]:
    """Each next one has a value that must be worked out and is new, or else the newest words."""
    chosen: list[Example] = []
    left, seen = list(examples), set[str]()

    def novelty(example: Example) -> tuple[int, float]:
        stems = set(_stems(example))
        return len(example.derived - seen), len(stems - seen) / (len(stems) + 1) if chosen else 0

    while left and len(chosen) < most:
        chosen.append(best := max(left, key=novelty))
        left.remove(best)
        seen.update(_stems(best), best.derived)
    return chosen


def _secrets(value: Any) -> Iterator[str]:
    for name, inner in value.items() if isinstance(value, dict) else ():
        if _SECRET_NAME.search(" ".join(words(name))):
            yield from (str(leaf) for leaf in leaves(inner) if not isinstance(leaf, bool))
        else:
            yield from _secrets(inner)
    for inner in value if isinstance(value, list) else ():
        yield from _secrets(inner)


def _stems(example: Example) -> list[str]:
    return list(dict.fromkeys(stem(word) for word in example.own_words if word not in COMMON))


def _mention(value: Any) -> re.Pattern[str]:
    text = f"{value:g}" if isinstance(value, float) else str(value)
    # A short code, such as IT or NO, is not the word that is spelt like it.
    flags = re.ASCII | (re.IGNORECASE if len(text) > 2 else 0)
    edge = r"\d" if isinstance(value, int | float) else r"\w"
    return re.compile(rf"(?<!{edge}){re.escape(text) or '(?!)'}(?!{edge})", flags)


def _literal(expected: Any) -> Any:
    """A value that meets an expectation, or ABSENT where the expectation names none."""
    if is_matcher(expected):
        if "equals" in expected:
            return expected["equals"]
        if options := expected.get("one_of"):
            return _literal(options[0])
        text = expected.get("like", expected.get("contains"))
        return text if isinstance(text, str) else ABSENT
    if isinstance(expected, dict):
        return {k: v for k, inner in expected.items() if (v := _literal(inner)) is not ABSENT}
    if isinstance(expected, list):
        items = list(map(_literal, expected))
        return ABSENT if any(item is ABSENT for item in items) else items
    return expected
