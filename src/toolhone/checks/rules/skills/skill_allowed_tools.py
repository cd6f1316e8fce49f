import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills.library import Library
from toolhone.checks.skills.markdown import SHELLS, Page
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.skills import Skill
from toolhone.core.text import listing, shorten

# The tools that need a permission.
_USED = re.compile(
    r"\b(?:[Uu]se|[Uu]sing|[Cc]all|[Ww]ith|[Vv]ia) (?:the )?`?"
    r"((?:Bash|Write|Edit)(?=`? tool)|WebFetch|WebSearch|mcp__[\w-]+__[\w-]*[a-z]\b(?![_*]))"
)
_RUNS = re.compile(r"(?:^|[Rr]un:? |!)`((?:python3?|bash|node|uv run) [^`]+)`")
_SHELL_TOOL = re.compile(r"bash|shell|terminal|exec|command", re.I)  # by any host's name for it


@rule(Category.SKILL, Severity.WARNING)
def skill_allowed_tools(skill: Skill, corpus: Corpus) -> Iterator[Problem]:
    """A skill's `allowed-tools` leaves out a tool that its steps use.

    The user is asked for permission at that step, and where nobody can be asked, as in CI, the
    step is refused.

    Fix: Add the tool to `allowed-tools`.
    """
    listed = skill.fields.get("allowed-tools")
    if not listed or not isinstance(listed, str | list):
        return
    allowed = re.findall(r"[\w*-]+", re.sub(r"\([^)]*\)", "", str(listed)))
    page = corpus.derive(Library).bundles[skill].main.page
    if "*" in allowed:
        return
    if not any(map(_SHELL_TOOL.search, allowed)) and (run := next(_commands(page), None)):
        command, line = run
        yield Problem(
            message=f"Line {line} runs `{shorten(command, 50)}`, but `allowed-tools` has no Bash.",
            fix=f"Add `Bash({shorten(command.split()[0], 50)} *)` to `allowed-tools`, and likewise "
            "for other commands.",
            at=("allowed-tools",),
            parts=["Bash"],
        )
        allowed.append("Bash")
    used = (
        name for block in page.blocks if block.kind != "code" for name in _USED.findall(block.text)
    )
    missing = [
        name
        for name in dict.fromkeys(used)
        if not any(fnmatchcase(name, each) or name.startswith(f"{each}__") for each in allowed)
    ]
    if missing:
        named = listing(f"`{shorten(name)}`" for name in missing)
        yield Problem(
            message=f"The steps use {named}, which `allowed-tools` leaves out.",
            fix=f"Add {named} to `allowed-tools`.",
            at=("allowed-tools",),
            parts=missing,
        )


def _commands(page: Page) -> Iterator[tuple[str, int]]:
    for block in page.blocks:
        if block.language in SHELLS[1:]:
            found = re.search(r"(?m)^[ $]*((?:[a-z]|\./)[\w./-]* .*)", block.text)
        else:
            found = _RUNS.search(block.text) if block.kind != "code" else None
        if found:
            yield found[1], block.line_at(found.start(1))
