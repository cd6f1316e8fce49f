"""Review a source: write the briefs, take the answers, and store what is verified."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from toolhone.api.asking import answers_from
from toolhone.checks.engine import audit
from toolhone.checks.report import CheckReport
from toolhone.checks.selection import is_about, matches, require_matches, select_from, split
from toolhone.core.asking import Answer, Asking, Brief
from toolhone.core.config import load_config
from toolhone.core.documents import read_document
from toolhone.core.errors import ToolhoneError
from toolhone.core.findings import Basis
from toolhone.core.secrets import redact
from toolhone.core.text import plural
from toolhone.core.toolfiles import no_tools
from toolhone.review.briefs import Known, Part, parts_of, probed_lines
from toolhone.review.items import scopes_of
from toolhone.review.memory import read_memory, review_path
from toolhone.review.repeat import with_review
from toolhone.review.verify import Verified, judge_name
from toolhone.sources.gather import Inputs, gather


@dataclass(frozen=True)
class ReviewOptions:
    only: Sequence[str] = ()
    again: bool = False
    probed: Path | None = None


class Review:
    """One source, and the parts in which it is asked about."""

    def __init__(self, inputs: Inputs, options: ReviewOptions) -> None:
        config = load_config(inputs.config)
        self._options, self._selection = options, select_from(config)
        self._memory = read_memory(review_path(config))
        self._gathered = gather(inputs, config, self._selection.exclude)
        self._source_dir = inputs.source_dir or (Path.cwd() if self._gathered.live else None)
        self._corpus = corpus = self._gathered.corpus
        corpus.targets = self._selection.targets
        if not (scopes := corpus.derive(scopes_of)):
            raise no_tools(f"No tools or skills are in {self._gathered.title}.")
        self._only = split(options.only)
        require_matches(self._only, [name for s in scopes for name in s.mains], "tool or skill")
        self._found = audit(corpus, self._selection.wants)
        self.parts: list[Part] = []
        for scope in scopes:
            items = [i for i in scope.items if matches(i.owner.name, self._only or ["*"])]
            self.parts += parts_of(scope, items, self._memory.recall(scope), options.again)
        self.verified = Verified()
        if self._memory.had_conflict:
            self._memory.save()

    def brief(self, part: Part) -> Brief:
        return part.brief(Known(self._found, self._corpus.servers, self._probed, self._source_dir))

    def ask(
        self, asking: Asking, parts: Sequence[Part], progress: Callable[[int, int], None]
    ) -> None:
        """Each part is stored as it is answered, so a failure loses nothing that was paid for."""

        def keep(index: int, answers: list[Answer]) -> None:
            self._keep([([parts[index]], a | {"judge": asking.model}) for a in answers])

        answers_from(asking, list(map(self.brief, parts)), keep, progress)

    def take(self, replies: Sequence[Path], parts: Sequence[Part]) -> None:
        """An answer that names no part answers all of `parts`."""
        by_id = {part.id: [part] for part in self.parts}
        answers = parts[0].form.read_files(replies)
        for name in (a["part"] for a in answers if a.get("part", "") not in ("", *by_id)):
            raise ToolhoneError(
                "STALE_REPLY",
                f"The brief has no part `{name[:20]}` now: the text has changed since, or the "
                "source, --only or --again differ. Nothing was kept.",
                "Give the options that the brief was made with, or answer a new --brief.",
            )
        self._keep([(by_id.get(answer.get("part", ""), parts), answer) for answer in answers])

    def report(self) -> CheckReport:
        """The judged findings, as `check` will repeat them."""
        corpus, selection = self._corpus, self._selection
        repeated = with_review(corpus, self._found, selection.wants)
        judged = [f for f in repeated.findings if f.basis is Basis.JUDGED]
        judged = [f for f in judged if is_about(f, self._only or ["*"])]
        kept = selection.unsuppressed(judged)
        verified = self.verified
        summary = (repeated.summary or {}) | {
            "kept": len(verified.kept),
            "dropped": verified.dropped,
            "dropped_edits": verified.dropped_edits,
        }
        return CheckReport(
            kept,
            corpus.tools,
            corpus.skills,
            title=self._gathered.title,
            fail_on=selection.fail_on,
            notes=[*self._gathered.notes, *_what_was_dropped(verified), *repeated.notes],
            suppressed=len(judged) - len(kept),
            corpus=corpus,
            extra={"review": summary},
        )

    def _keep(self, answers: Sequence[tuple[Sequence[Part], Answer]]) -> None:
        checked = []
        for parts, answer in answers:
            verified, judge = Verified(), judge_name(answer)
            for given in answer["findings"]:
                verified.add(given, list(dict.fromkeys(part.scope for part in parts)), judge)
            if verified.dropped and not verified.kept:  # or it would be stored as a clean review
                state = "No finding could be verified, so nothing was kept."
                message = "\n".join([state, *_what_was_dropped(verified)])
                raise ToolhoneError("BAD_REPLY", message, "Correct them, and answer again.")
            checked.append((parts, verified, judge))
        self._memory = read_memory(self._memory.path)  # another part may have been stored meanwhile
        renewed: set[Part] = set()  # a second answer to one part adds to the first
        for parts, verified, judge in checked:
            for scope in dict.fromkeys(part.scope for part in parts):
                fresh = [part for part in parts if part.scope is scope and part not in renewed]
                asked = {item for part in fresh for item in part.asked}
                found = [(item, stored) for own, item, stored in verified.kept if own is scope]
                self._memory.remember(scope, asked, found, judge, afresh=self._options.again)
            renewed.update(parts)
            self.verified.kept += verified.kept
            self.verified.dropped += verified.dropped
            self.verified.dropped_edits += verified.dropped_edits
        self._memory.save()

    @cached_property
    def _probed(self) -> list[tuple[str, str]]:
        if not (path := self._options.probed):
            return []
        try:
            return [(name, redact(seen)) for name, seen in probed_lines(read_document(path).data)]
        except (LookupError, TypeError, AttributeError):
            fix = f"Write it with: toolhone probe --format json SOURCE > {path}"
            raise ToolhoneError("USAGE", f"{path} is not a report of a probe.", fix) from None


def _what_was_dropped(verified: Verified) -> list[str]:
    lines = []
    for noun, dropped in (("finding", verified.dropped), ("edit", verified.dropped_edits)):
        if dropped:
            lines.append(f"Dropped {plural(len(dropped), noun)}:")
            lines += [f"- {d['subject']} ({d['rule']}): {d['reason']}" for d in dropped]
    return lines
