"""toolhone's own read-only commands as tools. They run none of the user's code."""

import os
from pathlib import Path
from typing import Annotated

from pydantic import Field

from toolhone.api.check import check
from toolhone.core.files import confined
from toolhone.core.walk import walk
from toolhone.kits.root import Root
from toolhone.report import rules as reference
from toolhone.report.check import render
from toolhone.report.trace_stats import stats_lines
from toolhone.toolset.toolset import Toolset
from toolhone.trace.stats import Filters, Stats
from toolhone.trace.transcripts import Transcripts

Paths = Annotated[list[str], Field(min_length=1, max_length=100)]


def toolset(root: Path, *, served: bool = False) -> Toolset:
    """Audit the tool definitions, skills and transcripts in one folder."""
    tools, home = Toolset("toolhone"), Root(root)

    def inside(names: list[str]) -> list[Path]:
        """Paths, never text, since text could name a command, a URL or a Python object."""
        paths = [home.existing(name) for name in names]
        for folder in filter(Path.is_dir, paths):
            for file in walk(folder):
                home.target(file)  # a link may lead out
        return paths

    def relative(report: str) -> str:
        return report.replace(f"{home.path}{os.sep}", "")

    @tools.tool(effect="read", use_when="you have written or changed a tool or a skill")
    def check_files(paths: Paths, detailed: bool = False) -> str:
        """Audit tool definitions, skills and instruction files, and return each fault with its fix.

        It reads files only. For a live server, run `toolhone check -- COMMAND` in a shell.

        Args:
            paths: JSON or YAML tool lists, SKILL.md files or folders, such as ["tools.json"].
            detailed: Also show the hints, which are small matters or guesses.
        """
        sources = inside(paths)
        settings = (home.path / name for name in ("toolhone.toml", "pyproject.toml"))
        with confined(home.path):  # a budget or a skill's link may lead out
            report = check(*sources, config=next(filter(Path.is_file, settings), None))
            return relative(render(report, detailed=detailed))

    @tools.tool(effect="read", use_when="a finding's fix is not clear to you")
    def explain_rule(rule: str | None = None) -> str:
        """Return why a rule matters and how to fix it. With no rule, list them all.

        Args:
            rule: The id in a finding's brackets, such as "array-without-items", or a category.
        """
        groups = reference.find_rules(rule)
        found = [each for group in groups.values() for each in group]
        return reference.rule_text(found[0]) if len(found) == 1 else reference.rules_text(groups)

    @tools.tool(
        effect="read", use_when="you must learn which tools fail or waste calls in real runs"
    )
    def trace_stats(paths: Paths, detailed: bool = False) -> str:
        """Count calls, errors and waste by tool in transcripts, and return what to fix first.

        Args:
            paths: Log files or folders of them, such as ["results"].
            detailed: Show every tool and every finding.
        """
        # A log can point to a sub-agent's file anywhere, so such pointers are not followed.
        transcripts = Transcripts(inside(paths), follow=False)
        stats = Stats(transcripts, Filters(), [])
        stats.count(transcripts)
        return relative("\n".join(stats_lines(stats, detailed=detailed, colour=False)))

    return tools
