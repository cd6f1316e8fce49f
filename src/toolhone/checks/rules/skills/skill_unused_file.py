import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills.library import Bundle, Library, is_incidental
from toolhone.checks.skills.mentions import BUNDLE_FOLDERS
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.skills import Skill
from toolhone.core.text import listing
from toolhone.core.walk import walk
from toolhone.scripts.shell import ENDINGS

# What tools find by its name.
_BY_CONVENTION = re.compile(
    r"(?:^|/)(?:tests?/|eval(?:s?|uations?)/|test[_-]|__\w+__\.py|requirements|package-lock\.json"
    r"|tsconfig|toolhone\.toml|licen[cs]e|readme)|\.lock$|\.test\.\w+$",
    re.I,
)
# What hosts and build tools read by its name, and which names further files, such as an icon.
_MANIFEST = re.compile(
    r"(?:^|/)(?:agents/[\w-]+\.ya?ml|(?:_?meta\w*|plugin|package)\.json|pyproject\.toml|makefile)$",
    re.I,
)
_GOES_ON = re.compile(r"[\w-]|\.\w")
_WHOLE_FOLDER = re.compile(r"/(?!\w)|[`\"']| (?:folder|director)")


@rule(Category.LINKS, Severity.WARNING)
def skill_unused_file(skill: Skill, corpus: Corpus) -> Iterator[Problem]:
    """A skill brings a file that nothing points to.

    An agent opens only what SKILL.md leads it to, directly or through other files. Naming a folder
    leads to all that is in it. A manifest leads to files too, and so do the agents and commands of
    the skill's plugin. Outside `references/`, `scripts/` and `assets/` a file may be for people,
    and a script may use a file without naming it, so those are hints.

    Fix: Say in SKILL.md when to read or run it, or delete it.
    """
    library = corpus.derive(Library)
    bundle = library.bundles[skill]
    unused = _unreached(bundle)
    for path in _plugin_prompts(skill) if unused else ():
        content = library.text(path).content
        unused = [name for name in unused if name not in content]
    has_code = any(name.endswith(ENDINGS) for name in bundle.files.keys() - unused)
    if unused and (skill.folder / ".git").exists():  # the rest of a repository is not the skill's
        unused = [name for name in unused if name.partition("/")[0] in BUNDLE_FOLDERS]
    sure = [
        name
        for name in unused
        if name.partition("/")[0] in BUNDLE_FOLDERS and (name.endswith(".md") or not has_code)
    ]
    for names, severity in ((sure, None), ([n for n in unused if n not in sure], Severity.HINT)):
        if names:
            yield Problem(
                message=f"Nothing leads to {listing((f'`{n}`' for n in names), 'or', most=4)}.",
                fix=f"Say in SKILL.md when to {_use(names[0])} `{names[0]}`"
                + (" and each of the others, or delete them." if names[1:] else ", or delete it."),
                at=bundle.files[names[0]].locate(),
                parts=names,
                severity=severity,
            )


def _use(name: str) -> str:
    return "run" if name.endswith(ENDINGS) else "use"


def _unreached(bundle: Bundle) -> list[str]:
    left = [n for n in bundle.files if not is_incidental(n) and not _BY_CONVENTION.search(n)]
    manifests = set(filter(_MANIFEST.search, left))
    pending = [bundle.main, *map(bundle.files.__getitem__, sorted(manifests))]
    left = [name for name in left if name not in manifests]
    while pending and left:
        text = pending.pop(0)
        content = text.content.lower().replace("%20", " ")
        is_code = not text.is_markdown
        reached = {name for name in left if _leads_to(content, name.lower(), is_code)}
        pending += [bundle.files[name] for name in left if name in reached]
        left = [name for name in left if name not in reached]
    return left


def _plugin_prompts(skill: Skill) -> Iterator[Path]:
    home = skill.folder.absolute().parent
    for name in ("agents", "commands") if home.name == "skills" else ():
        yield from (path for path in walk(home.with_name(name)) if path.suffix.lower() == ".md")


def _leads_to(content: str, name: str, is_code: bool) -> bool:
    *folders, file = name.split("/")
    if file in content or any(_names_folder(content, folder) for folder in folders):
        return True
    starts = (file[: joint.end()] for joint in re.finditer("[-_]", file))
    if any(start + sign in content for start in starts for sign in "<{[$*"):  # `deploy-<host>.md`
        return True
    # Without its ending, as a module, or as an id that stands for the file.
    stem = file.partition(".")[0] or file
    return any(
        before.endswith(tuple(" `./\"'" if is_code else "`./")) and not _GOES_ON.match(after)
        for before, after in pairwise(content.split(stem))
    )


def _names_folder(content: str, folder: str) -> bool:
    return any(
        _WHOLE_FOLDER.match(after) and not (before[-1:].isascii() and before[-1:].isalnum())
        for before, after in pairwise(content.split(folder))
    )
