"""What counts as a secret, and how to mask it.

Mask where something is stored or shown. Models, tools and graders get the real values.
"""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import pairwise
from typing import Any, TypeVar
from urllib.parse import quote, unquote

import msgspec

from toolhone.core.words import words

MASK = "[redacted]"

T = TypeVar("T")

_START = r"(?:\b|(?<=\\[nrt]))"  # in JSON text, a line begins after the letter of `\n`
_KEY_SHAPE = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:[^-]|-(?!----))*+(?:-----END [A-Z ]*-----)?"
    rf"|{_START}(?:(?:sk|pk|rk)[-_][\w-]{{16,}}|(?:AKIA|ASIA)[A-Z0-9]{{16}}\b"
    r"|(?:gh[pousr]_|github_pat_|glpat-|hf_|npm_|gsk_|whsec_|xox[abeprs]-|xapp-|AIza)[\w-]{16,}"
    r"|(?:ya29\.|SG\.|pypi-|xai-)[\w.-]{30,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})"
    r"|(?<=hooks\.slack\.com/services/)[\w/]+"
)
_LABEL = (
    r"(?:(?:api|access|secret|private|account|signing)[-_]?key|secret|credentials?"
    r"|(?<!page)(?<!page_)(?<!next)(?<!next_)token"
    r"|passw(?:or)?d|passphrase|(?<=_)pass|(?-i:(?<=[A-Z]_)KEY|\bpwd))"
)
_VALUE = r"[^\s\"'\\&,;<]"
# A label says that what follows is secret. The label stays.
_LABELLED = re.compile(
    rf"(?i)({_LABEL}\\?[\"']?\s*[:=]\s*\\?[\"'])[^\"'\\\n]{{4,200}}(?=\\?[\"'])"
    r"|(\b(?:cookie|authorization): )[^\"'\\\n]{8,}"
    rf"|(passw(?:or)?d(?:=|>| is (?=\S*\d)))(?!\[redacted){_VALUE}+"
    rf"|(\b(?:bearer|basic)\s+(?=[\w.~+/=-]*\d)|{_LABEL}\\?[\"']?\s*[:=]\s*\\?[\"']?"
    rf"|--{_LABEL} (?!-)|[?&](?:key|sig|signature)="
    rf"|\bcurl\b[^\n]{{0,200}}? (?:-u|--user) [^\s:]{{1,100}}:){_VALUE}{{6,}}"
)
# The labels alone are found ten times as fast, and most text has none.
_ANY_LABEL = re.compile("key|secret|token|cred|pass|pwd|cookie|authoriz|bearer|basic|sig|curl")
_URL_PASSWORD = re.compile(r"(://[^\s/:@]{0,100}:)[^\s/@]{1,200}(?=@)")
_URL = re.compile(r"\w://(?:([^/\s]*)@)?[^/?#\s]*([^?#\s]*)(?:[?#](\S*))?")
_OPAQUE = re.compile(r"(?=.*\d)(?=.*[A-Za-z])(?=.*[A-Za-z\d]{12})[\w+=-]{16,}")
_PLAIN = re.compile(r"(?:[^\W\d_]{1,15}(?:[ _,.-]+|\Z))+|[\d.:,-]{1,15}")
EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}(?:@|%40)(?:[\w-]{1,63}\.){1,8}[^\W\d_]{2,63}\b")

_PASSWORD_NAME = re.compile(r"(?:pass(?:word|wd|phrase)|secret|\bpass|\w pwd)$")
_KEY_NAME = re.compile(
    r"(?:key|token|auth|authorization|credentials?|cookie|bearer|\bdsn|\bpat|\bsig|signature)$"
)
_NOT_A_KEY = re.compile(r"\b(?:page|next|continuation|sort|primary|partition|public) \w+$")
_SETTING_NAME = re.compile(
    r"\b(?:mode|env|level|transport|dir|path|pythonpath|root|home|file|host|port|region|version"
    r"|model|lang|locale|tz|timezone|agent|type|accept|format|repo|repository|branch|name)$"
)
_MOST_REMEMBERED = 1_000  # each costs a pass over every text
_SWITCHES = ("true", "false", "none", "null")
# Fields of our own records that hold ids and fixed words, never users' text.
_STRUCTURE = frozenset(
    {"id", "agent_id", "parent_event_id", "event_id", "tool_call_id", "call_id"}
    | {"kind", "outcome", "skill_placement", "stop_reason", "version", "images"}
)


def is_secret_name(name: str) -> bool:
    """Whether a variable, header, option or field of this name is meant to hold a secret."""
    return bool(_kind_of_name(name))


def is_secret(name: str, value: str) -> bool:
    """By its name and its look. `SORT_KEY=created_at` and `token: USDC` are not."""
    if _kind_of_name(name) == "password":
        return len(value) >= 4 and value.lower() not in _SWITCHES
    return is_secret_name(name) and not _is_plain(value)


def secrets_given(named: Mapping[str, str], target: Iterable[str] = ()) -> set[str]:
    """What the user gave a server: its variables or headers, and its URL or command's words.

    A value given by name is taken for a secret unless it is short or plainly none.
    """
    target = list(target)
    found = {secret for text in target for secret in _in_urls(text)}
    found.update(filter(_OPAQUE.fullmatch, target))
    for name, value in (*named.items(), *_named_in(target)):
        found.update(_in_urls(value))
        if is_secret_name(name):
            found.update(value.split()[-1:])  # `Bearer KEY`
        if is_secret_name(name) or not _is_setting(name, value):
            found.update([value, *_credential(value)])
    found -= {value for name, value in named.items() if _is_stand_in(name, value)}
    return {secret for secret in found if len(secret) >= 4 and secret.lower() not in _SWITCHES}


def _is_stand_in(name: str, value: str) -> bool:
    """`API_KEY=test`. People choose passwords, but no service gives out a short word as a key."""
    return _kind_of_name(name) == "key" and value.isalpha() and value.islower() and len(value) < 8


def _named_in(command: list[str]) -> Iterator[tuple[str, str]]:
    """`--token VALUE`, `NAME=VALUE` and `-H 'Name: value'`."""
    for before, word in pairwise(["", *command]):
        if word.startswith(("--env=", "--header=")):
            before, _, word = word.partition("=")
        if re.fullmatch(r"-[^=]*", before) and is_secret_name(before) and not word.startswith("-"):
            yield before, word
        if pair := re.fullmatch(r"([\w.-]+)\s*(?:=|:(?!//))\s*(\S.*)", word):
            is_setting = before in ("-e", "--env", "-H", "--header") or pair[1].isupper()
            if is_setting or is_secret_name(pair[1]) or _OPAQUE.fullmatch(pair[2]):
                yield pair[1], pair[2]


class Masker:
    """Masks anything that is stored or shown: call it on text, JSON data or events.

    It masks `known` values, the secrets of this process's environment, well-known shapes of keys,
    passwords in URLs and values labelled as secret. What it has found once, it also masks later,
    where nothing labels it or a message has cut it short.
    """

    def __init__(self, known: Iterable[str] = ()) -> None:
        self._known: set[str] = set()
        for secret in (*known, *_in_environment(tuple(os.environ.items()))):
            self._learn(secret)

    def __call__(self, value: T) -> T:
        return map_text(value, self._text)

    def _text(self, text: str, name: str) -> str:
        if len(text) < 4:
            return text
        if name and is_secret(name, text) and MASK not in text:
            masked, found = MASK, (text, *_credential(text))
        else:
            masked, found = _by_look(mask_known(text, self._known))
        for secret in found:
            if len(self._known) < _MOST_REMEMBERED and not _is_plain(secret):
                self._learn(secret)
        return mask_known(masked, self._known) if found else masked

    def _learn(self, secret: str) -> None:
        self._known |= {secret, json.dumps(secret)[1:-1], quote(secret, safe="", errors="replace")}


def map_text(value: T, change: Callable[[str, str], str], name: str = "") -> T:
    """A copy of data or of a record, with `change(text, name of its field)` for each text."""
    given: Any = value
    if isinstance(given, str):
        given = change(given, name)
    elif isinstance(given, dict):
        given = {map_text(k, change): map_text(v, change, str(k)) for k, v in given.items()}
    elif isinstance(given, list | tuple):
        given = type(given)(map_text(item, change, name) for item in given)
    elif isinstance(given, msgspec.Struct):
        fields = ((f, getattr(given, f)) for f in given.__struct_fields__ if f not in _STRUCTURE)
        given = msgspec.structs.replace(given, **{f: map_text(v, change) for f, v in fields if v})
    changed: T = given
    return changed


def mask_known(text: str, secrets: Iterable[str]) -> str:
    """Mask exact values, also where `...` has cut one short. Short ones would garble the text."""
    for secret in sorted((s for s in secrets if len(s) >= 4 and s[:4] in text), key=len)[::-1]:
        text = text.replace(secret, MASK)
        if "..." in text:
            for end in range(min(len(secret), 500), 3, -1):
                text = text.replace(f"{secret[:end]}...", f"{MASK}...")
    return text


def mask_given(value: T, secrets: Iterable[str]) -> T:
    """Mask a server's own secrets in what it said, where that is still to be judged or compared.

    A password such as `postgres` is an ordinary word too, so it goes only from a URL.
    """
    given = set(secrets)
    odd = {secret for secret in given if len(secret) >= 16 or not _is_plain(secret)}
    odd |= {json.dumps(secret)[1:-1] for secret in odd}

    def in_url(match: re.Match[str]) -> str:
        return match[1] + MASK if match[0].removeprefix(match[1]) in given else match[0]

    def mask(text: str, name: str) -> str:
        return _URL_PASSWORD.sub(in_url, mask_known(text, odd))

    return map_text(value, mask) if given else value


def mask_secrets(text: str) -> str:
    """Mask what has the shape of a key, or is labelled as one."""
    return _by_look(text)[0]


def redact(text: str) -> str:
    """Mask secrets and e-mail addresses."""
    return EMAIL.sub("[e-mail]", mask_secrets(text))


def _by_look(text: str) -> tuple[str, tuple[str, ...]]:
    """The masked text, and what was masked. Every trial repeats the same definitions."""
    return _search(text) if len(text) > 2000 else _cached_search(text)


def _search(text: str) -> tuple[str, tuple[str, ...]]:
    found = []

    def mask(match: re.Match[str]) -> str:
        label = match[match.lastindex] if match.lastindex else ""
        secret = match[0][len(label) :]
        # A token is also a coin or a word.
        is_word = re.match(r"(?i)token\W*[:=]", label) and secret.isalpha() and len(secret) < 12
        if is_word or secret in (MASK, "Bearer TOKEN", "TOKEN"):  # as advice spells it
            return match[0]
        found.append(secret)
        return label + MASK

    text = _URL_PASSWORD.sub(mask, _KEY_SHAPE.sub(mask, text))
    if _ANY_LABEL.search(text.lower()):
        text = _LABELLED.sub(mask, text)
    return text, tuple(secret for secret in found if MASK not in secret)


_cached_search = lru_cache(maxsize=8192)(_search)


@lru_cache(maxsize=4096)
def _kind_of_name(name: str) -> str:
    said = " ".join(words(name[-200:]))
    if _PASSWORD_NAME.search(said):
        return "password"
    # A bare `key` is as often an issue's or a dictionary's.
    is_key = _KEY_NAME.search(said) and not _NOT_A_KEY.search(said) and name != "key"
    return "key" if is_key else ""


def _is_plain(value: str) -> bool:
    """Short, a number, or ordinary words."""
    is_mixed = re.search(r"[a-z][A-Z].*[a-z][A-Z].*[a-z][A-Z]", value[:200])
    return len(value) < 8 or (bool(_PLAIN.fullmatch(value)) and not is_mixed)


def _is_setting(name: str, value: str) -> bool:
    if is_secret_name(name):
        return len(value) < 8
    is_place = re.match(r"(?:~|\.{0,2})/|[A-Za-z]:\\|[\w+]+://", value)
    is_word = _is_plain(value) and len(value) < 20
    return bool(is_place or is_word or _SETTING_NAME.search(" ".join(words(name))))


def _credential(value: str) -> Iterator[str]:
    """`Bearer KEY` gives the key, and `sid=KEY; theme=dark` the session."""
    parts = re.split(r"[\s;,\"']+|=(?=[^=])", value)
    return (part for part in parts if not _is_plain(part))


def _in_urls(text: str) -> Iterator[str]:
    for user, path, query in _URL.findall(text):
        pairs = (pair.rpartition("=") for pair in query.split("&"))
        values = [
            value for name, _, value in pairs if name == "key" or not _is_setting(name, value)
        ]
        for secret in (user.split(":", 1)[-1], *values, *filter(_OPAQUE.match, path.split("/"))):
            yield from (secret, unquote(secret))


@lru_cache(maxsize=1)
def _in_environment(variables: tuple[tuple[str, str], ...]) -> frozenset[str]:
    found = set()
    for name, value in variables:
        if is_secret(name, value) and not value.startswith("/"):
            found.update([value, *_credential(value)])
        found.update(match[0][len(match[1]) :] for match in _URL_PASSWORD.finditer(value))
    return frozenset(found)
