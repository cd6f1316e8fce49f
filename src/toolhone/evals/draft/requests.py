"""Have a model write what users would type, and keep only what can be used."""

import json
import re
from collections.abc import Callable
from difflib import SequenceMatcher

from toolhone.core.words import words
from toolhone.models.base import Model, ask

_ATTEMPTS = 3
_SYSTEM = (
    "You write what a user types to an assistant to get a job done. Use everyday words and "
    "concrete, made-up details. Never name a tool or a parameter. Write one message on each line."
)
# Told what to do, a small model repeats the description. Shown it as earlier turns, it writes.
_SHOWN = (
    "Job: List all the cards on the board.\nWrite 3 different messages.",
    "- What's on my board right now?\n- Show me every card we have.\n"
    "- Give me an overview of the board.",
    "Not this job: Cancel a reservation.\nJob: Book a table at a restaurant.\n"
    "Details: restaurant, party size, time\nWrite 3 different messages.",
    "- Can you get four of us into Luigi's at 7 tonight?\n"
    "- I need a table for two at The Anchor, Friday 8pm.\n"
    "- Reserve Sakura for six people tomorrow at noon.",
    "Job: Returns the status of a shipment by its tracking code.\nDetails: tracking code\n"
    "Write 3 different messages.",
    "- Where is my parcel ZX-48213?\n- Has shipment 7731-AB arrived yet?\n"
    "- Tell me when QK-90417 will get here.",
)
_LIST_MARK = re.compile(r"^\s*(?:[-*•]|\d+[.)、](?!\d))?\s*(?:(?i:user|message)\s*\d*:)?\s*")
_NO_REQUEST = re.compile(
    r"(?i)^(?:job|details|not this job):|\b(?:i am|i'm|as) an (?:ai|assistant)\b"
    r"|\bi can (?:help|assist)\b|[:：]$"
)


async def write_requests(
    model: Model, job: str, count: int, is_fair: Callable[[str], bool]
) -> list[str]:
    """Up to `count`. `job` is laid out as those of `_SHOWN` are."""
    found: dict[str, str] = {}
    for attempt in range(_ATTEMPTS):
        # A greedy model would repeat itself, and some hosted ones take no temperature.
        warmer = {"temperature": 0.8, "seed": attempt} if attempt and model.defaults else {}
        question = f"{job}\nWrite {count} different messages."
        reply = await ask(model, question, system=_SYSTEM, shown=_SHOWN, **warmer)
        for line in _lines(reply.text)[: -1 if reply.cut_short else None]:
            if is_fair(line) and not any(_copies(line, text) for text in (job, *_SHOWN)):
                found.setdefault(" ".join(words(line)), line)
        if len(found) >= count:
            break
    return list(found.values())[:count]


def _lines(reply: str) -> list[str]:
    try:
        listed = json.loads(reply.strip().removeprefix("```json").strip("`"))
    except (ValueError, RecursionError):
        listed = None
    lines = listed if isinstance(listed, list) else reply.splitlines()
    bare = [_LIST_MARK.sub("", line).strip(' \t*"“”') for line in lines if isinstance(line, str)]
    return [line for line in bare if 8 <= len(line) <= 400 and not _NO_REQUEST.search(line)]


def _copies(line: str, text: str) -> bool:
    """Whether most of it is one stretch of `text`, or it is a single word such as a heading."""
    said = words(line)
    shared = SequenceMatcher(None, said, words(text), autojunk=False).find_longest_match().size
    return shared >= 0.75 * len(said) or (line.isascii() and len(said) < 2)
