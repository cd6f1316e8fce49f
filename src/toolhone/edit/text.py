"""Put new text into a string expression, and keep its form."""

import inspect
import re
import textwrap
from collections.abc import Sequence
from itertools import pairwise

from toolhone.edit.changes import changed_span, shared_start
from toolhone.edit.code import CannotEditError, Code, Literal, Splice
from toolhone.edit.definitions import squeeze

_COMPUTED = "the text is computed"
_NARROWEST = 70  # characters in each string of a sum


def rewritten(code: Code, served: str, new: str) -> list[Splice]:
    """`code` is served as `served`. What it computes stays, so it must still be in the new text."""
    inner = code.as_text()
    pieces = inner.own_pieces() or [inner]
    if all(isinstance(piece, Code) for piece in pieces):
        if inner.as_call() and inner.text is not None:  # lines that are joined
            return [inner.replaced(inner.spell(new))]
        raise CannotEditError(_COMPUTED)
    runs: list[list[Literal]] = [[]]  # the literals between two holes
    for piece in pieces:
        if isinstance(piece, Literal):
            runs[-1].append(piece)
        else:
            runs.append([])
    if len(runs) == 1:
        if (value := carried(_value(runs[0]), served, new)) is None:
            if squeeze(_value(runs[0])) != squeeze(served):
                raise CannotEditError("the server adds to the text")
            return [code.resolved().replaced(code.spell(new))]  # without what strips it
        return written(runs[0], value)
    splices = []
    for run, (old_part, new_part) in zip(runs, _split(runs, served, new), strict=True):
        value = carried(_value(run), old_part, new_part)
        if value is None or (value and not run):
            raise CannotEditError(_COMPUTED)
        splices += written(run, value)
    return splices


def carried(raw: str, served: str, new: str) -> str | None:
    """What makes `new` as `raw` makes `served`, by stripping or by dropping a last section."""
    if served in (new, raw):
        return raw if served == new else new
    if new != new.strip() and served == served.strip():
        return None
    start, end, text = changed_span(served, new)
    # White space is what the server alters, so the span takes in any that it touches.
    head, tail = served[:start].rstrip(), served[end:].lstrip()
    text = served[len(head) : start] + text + served[end : len(served) - len(tail)]
    marks = [found.start() for found in re.finditer(r"\S", raw)]
    shared = shared_start(squeeze(raw), squeeze(served))
    first, last = len(squeeze(head)), len(squeeze(served)) - len(squeeze(tail))
    if not marks or last > shared or (tail and last == shared):
        return None
    if "\n" in text or "\t" in text:
        if "\t" in text or "\n" not in served.strip():
            return None
        if raw.strip() != served.strip():
            if not inspect.cleandoc(raw).startswith(served.strip()):
                return None
            margin = min(re.findall(r"\n([ \t]*)\S", raw), key=len, default="")
            text = re.sub(r"\n(?!\n)", f"\n{margin}", text)
    begin = marks[first - 1] + 1 if first else marks[0]
    return raw[:begin] + text + raw[marks[last] if tail else marks[last - 1] + 1 :]


def written(run: Sequence[Literal], value: str) -> list[Splice]:
    """`value` in place of these adjacent literals. Those that it leaves alone are not touched."""
    if _value(run) == value:
        return []
    gaps = [_gap(a, b) for a, b in pairwise(run)]
    width = max(_NARROWEST, *(len(part.value) for part in run))
    while len(run) > 1 and value.startswith(run[0].value):
        run, value = run[1:], value[len(run[0].value) :]
    while len(run) > 1 and value.endswith(run[-1].value):
        run, value = run[:-1], value[: len(value) - len(run[-1].value)]
    first, last = run[0], run[-1]
    if not gaps or any(re.search(r"[^\s+\\]", gap) for gap in gaps):  # a comment lies between
        return [_filled(first, value), *(_filled(other, "") for other in run[1:])]
    chunks = _chunks(value, width) if "\n" in gaps[0] else [value]
    code, mark = first.token, first.quote.lstrip("fFrRuU")
    text = f"{mark}{gaps[0]}{first.quote}".join(
        code.escape(chunk, first.quote, lines=False) for chunk in chunks
    )
    if first.quote == last.quote:
        return [Splice(code.file, first.start, last.end, text)]
    if last.end + len(last.quote.lstrip("fFrRuU")) == last.token.end:
        return [Splice(code.file, first.start, last.token.end, text + mark)]
    return [Splice(code.file, first.start, last.end, f"{text}{mark}{gaps[0]}{last.quote}")]


def _filled(literal: Literal, value: str) -> Splice:
    code, quote, start = literal.token, literal.quote, literal.start
    lines = "\n" in code.source or len(quote) >= 3
    try:
        return Splice(code.file, start, literal.end, code.escape(value, quote, lines=lines))
    except CannotEditError:
        if "f" in quote.lower():
            raise
    plain = quote.lstrip("rR")
    return Splice(
        code.file, code.start, literal.end, plain + code.escape(value, plain, lines=lines)
    )


def _value(run: Sequence[Literal]) -> str:
    return "".join(literal.value for literal in run)


def _gap(first: Literal, second: Literal) -> str:
    between = first.token.file.data[first.token.end : second.token.start]
    return between.decode(errors="replace").replace("\r\n", "\n")


def _chunks(value: str, width: int) -> list[str]:
    wrapper = textwrap.TextWrapper(
        width,
        expand_tabs=False,
        replace_whitespace=False,
        drop_whitespace=False,
        break_long_words=False,
        break_on_hyphens=False,
    )
    lines = re.findall(r"[^\n]*\n+|[^\n]+", value)
    return [chunk for line in lines for chunk in wrapper.wrap(line)] or [""]


def words_pattern(text: str) -> str:
    return r"\s*".join(map(re.escape, text.split()))


def _split(runs: Sequence[Sequence[Literal]], served: str, new: str) -> list[tuple[str, str]]:
    """The old and the new text of each run, either side of the computed parts."""
    parts, old_at, new_at, after = [], 0, 0, 0
    spans = []
    for index, run in enumerate(runs):
        is_last = index == len(runs) - 1
        pattern = words_pattern(_value(run)) + (r"\s*\Z" if is_last else "")
        if not (found := re.compile(pattern).search(served, after)):
            raise CannotEditError(_COMPUTED)
        spans.append(found.span())
        after = found.end()
    for (_, start), (end, _) in pairwise(spans):
        hole = served[start:end].strip()
        same = re.compile(rf"(?<!\w){re.escape(hole)}(?!\w)")
        old, moved = ([found.start() for found in same.finditer(text)] for text in (served, new))
        here = served.find(hole, start)
        if not hole or len(old) != len(moved) or here not in old or moved[old.index(here)] < new_at:
            raise CannotEditError(_COMPUTED)
        there = moved[old.index(here)]
        parts.append((served[old_at:here], new[new_at:there]))
        old_at, new_at = here + len(hole), there + len(hole)
    return [*parts, (served[old_at:], new[new_at:])]
