import re
from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills.library import Bundle, Library
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.skills import Skill
from toolhone.core.text import listing, shorten

_HOMES = ("~/", "$HOME/", "${HOME}/", "/Users/", "/home/", ":\\Users\\")
_PATH = re.compile(
    r"(?<![\w./])(?:~|\$\{?HOME\}?|/Users/[\w.-]+|/home/[\w.-]+|[A-Z]:\\Users\\[\w.-]+)"
    r"[/\\][\w./\\@-]{0,300}\w"
)
_INSTALLED = re.compile(r"(?:~|\$\{?HOME\}?)/\.")  # where some host keeps skills


@rule(Category.PORTABILITY, Severity.WARNING)
def skill_local_path(skill: Skill, corpus: Corpus) -> Iterator[Problem]:
    """A skill reaches its own file through a path that holds only on its author's machine.

    Everyone else has the skill in another folder, so the command fails. A path through one host's
    own folder, such as `~/.claude/skills`, is a hint: it holds for one way of installing.

    Fix: Write the path from the skill's folder.
    """
    bundle = corpus.derive(Library).bundles[skill]
    for text in bundle.pages if bundle.files else ():
        found = _paths(text.content, bundle)
        if local := [each for each in found if not _INSTALLED.match(each[1])] or found:
            paths = {path: own for _, path, own in local}
            is_sure = not _INSTALLED.match(local[0][1])
            old = listing((f"`{shorten(path)}`" for path in paths), most=2)
            new = listing((f"`{own}`" for own in paths.values()), most=2)
            yield Problem(
                message=f"{text.path.name} names {old}, where other users do not have the skill.",
                fix=f"Write {new}, and say that paths start at the skill's folder.",
                edit=text.replacing(local) if is_sure else None,
                at=text.locate(local[0][0]),
                parts=paths,
                severity=None if is_sure else Severity.HINT,
            )


def _paths(content: str, bundle: Bundle) -> list[tuple[int, str, str]]:
    """(line, path, the skill's file that it stands for)."""
    if not any(home in content for home in _HOMES):
        return []
    return [
        (number, path, own)
        for number, line in enumerate(content.split("\n"), 1)
        if "~" in line or "HOME" in line or "Users" in line or "/home/" in line
        for path in _PATH.findall(line)
        if (own := _own_file(path, bundle))
    ]


def _own_file(path: str, bundle: Bundle) -> str:
    """The skill's file that a path ends in, after the skill's name or under `scripts/`."""
    parts = re.split(r"[/\\]", path)
    names = (bundle.skill.name, bundle.skill.folder.absolute().name)
    for at in range(1, len(parts)):
        tail = "/".join(parts[at:])
        if tail in bundle.files and (parts[at - 1] in names or tail.startswith("scripts/")):
            return tail
    return ""
