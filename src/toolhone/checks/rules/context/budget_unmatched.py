from collections.abc import Iterator

from toolhone.checks.budgets.load_sets import load_sets
from toolhone.checks.budgets.project import TOOL_FILES, Project
from toolhone.checks.budgets.registries import registries
from toolhone.checks.budgets.settings import BudgetSettings, each_of
from toolhone.checks.corpus import Corpus
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import did_you_mean, nearest, plural


@rule(Category.BUDGET, Severity.ERROR)
def budget_unmatched(corpus: Corpus) -> Iterator[Problem]:
    """The budget names a file or tool that is not there, or has a pattern that matches nothing.

    After a rename such a limit holds nothing, and would pass for ever. A ceiling on a live server
    that this run did not reach is a hint.

    Fix: Correct the path, which starts from the configuration's folder, or remove the entry.
    """
    project = corpus.derive(Project)

    def problem(key: str, name: str, fault: str, severity: Severity | None = None) -> Problem:
        at = project.locate(*key.split("."), name)
        message = f"`{name}` in `budget.{key}` {fault}"
        return Problem(subject=at.path, at=at, message=message, parts=[name], severity=severity)

    corpus.derive(registries)  # so that a list that cannot be parsed has its error
    for key, pattern in _file_patterns(project.settings):
        if not (texts := project.match(pattern)):
            meant = nearest(pattern, project.names, cutoff=0.85)
            advice = f" Did you mean `{meant}`?" if meant else ""
            yield problem(key, pattern, f"matches no file.{advice}")
        elif error := next(filter(None, (text.fault for text in texts)), None):
            yield problem(key, pattern, f"cannot be read. {error.message}")
    for key, pattern in _tool_patterns(project.settings):
        if project.tool_lists(pattern) or (key != "tools" and project.tools(pattern)):
            continue
        if pattern.lower().endswith(TOOL_FILES) or (key != "tools" and project.known_tools):
            cause = next((f" {t.error.message}" for t in project.match(pattern) if t.error), "")
            advice = cause or did_you_mean(pattern, (tool.name for tool in project.known_tools))
            yield problem(key, pattern, f"matches no tools.{advice}")
        else:
            yield problem(key, pattern, "was not measured: this run lacks it.", Severity.HINT)
    for each in corpus.derive(load_sets):
        for count, patterns, options in each.short_choices:
            fault = f"offers {plural(options, 'file')}, and {count} are to be chosen."
            yield problem(f"load_sets.{each.name}", patterns[0], fault)


def _file_patterns(settings: BudgetSettings) -> Iterator[tuple[str, str]]:
    named = {
        "corpus": [*settings.corpus],
        "files": [*settings.files],
        "exempt": [*settings.exempt],
        "defers": [*settings.defers, *(p for v in settings.defers.values() for p in each_of(v))],
        "schemas": [*settings.schemas.values()],
    }
    for name, entry in settings.load_sets.items():
        listed = [
            pattern for key in ("files", "again", "exclude") for pattern in entry.get(key, ())
        ]
        chosen = [pattern for choice in entry.get("choose", ()) for pattern in choice["of"]]
        named[f"load_sets.{name}"] = [*listed, *chosen]
    for name, entry in settings.registries.items():
        places = [entry.get(key) for key in ("ids", "files", "headings")]
        paths = [place.partition("#")[0] for place in places if isinstance(place, str)]
        named[f"registries.{name}"] = [*paths, *entry.get("stated", ())]
    return (
        (key, pattern) for key, patterns in named.items() for pattern in dict.fromkeys(patterns)
    )


def _tool_patterns(settings: BudgetSettings) -> Iterator[tuple[str, str]]:
    yield from (("tools", pattern) for pattern in settings.tools)
    for name, entry in settings.load_sets.items():
        yield from ((f"load_sets.{name}", pattern) for pattern in entry.get("tools", ()))
