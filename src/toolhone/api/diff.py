"""Compare two versions of some tools and skills."""

import re
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from toolhone.checks.promises import findings_of
from toolhone.checks.selection import Selection
from toolhone.contract.pairs import RULES, Contract, ContractDiff, Side, changed
from toolhone.core.config import Config
from toolhone.core.errors import ToolhoneError
from toolhone.core.findings import Finding, Location
from toolhone.core.rule import load_rules
from toolhone.core.skills import Skill
from toolhone.core.toolfiles import no_tools
from toolhone.core.tools import ToolSpec
from toolhone.sources.configured import require_project_server
from toolhone.sources.gather import Inputs, gather
from toolhone.sources.git import export


def diff(inputs: Inputs, config: Config, selection: Selection) -> ContractDiff:
    old, new = (_read(source, inputs, config, selection) for source in _sources(inputs, config))
    wanted = {rule.id for rule in load_rules(RULES) if selection.wants(rule)}
    found = [f for pair in changed(old.definitions, new.definitions) for f in findings_of(pair)]
    findings: list[Finding] = []
    accepted = []
    for each in sorted((f for f in found if f.rule in wanted), key=lambda f: f.severity.rank):
        if reason := reason_to_accept(each, selection):
            accepted.append((each, reason))
        else:
            findings.append(each)
    return ContractDiff(old, new, findings, accepted)


def reason_to_accept(found: Finding, selection: Selection) -> str:
    """Only by the rule's id, since a category was suppressed with other findings in mind."""
    entries = (e for e in selection.suppressions if e.rule == found.rule and e.accepts(found))
    return next((entry.reason for entry in entries), "")


def _sources(inputs: Inputs, config: Config) -> list[Any]:
    given = list(inputs.sources)
    if inputs.connect and len(given) < 2:
        server = require_project_server(config)
        if not given and not server.saved.exists():
            fix = f"Run `toolhone check --connect --save {server.saved}`, and commit that file."
            raise ToolhoneError("NOT_FOUND", f"There is no {server.saved} to compare with.", fix)
        given = [given[0] if given else server.saved, server.source()]
    if len(given) != 2:
        fix = "Give the old one and then the new, or --connect for the configuration's server."
        raise ToolhoneError("USAGE", "diff compares two sources.", fix)
    return given


def _read(source: Any, inputs: Inputs, config: Config, selection: Selection) -> Side:
    if isinstance(source, str) and (stored := re.fullmatch("(scripts:)?(git:.*)", source)):
        with TemporaryDirectory() as folder:
            path = export(stored[2], Path(folder))
            side = _read(f"scripts:{path}" if stored[1] else path, inputs, config, selection)
            placeless = [replace(each, location=Location(source)) for each in side.definitions]
        return Side(source, placeless)
    found = gather(replace(inputs, sources=[source]), config, selection.exclude)
    corpus = found.corpus
    for label, error in corpus.unread:  # what is in it would read as removed, or go unseen
        raise ToolhoneError(error.code, f"{label} was not read. {error.message}", error.fix)
    if not (corpus.tools or corpus.skills):
        raise no_tools(f"No tools or skills are in {found.title}.")
    tools = [*corpus.tools, *(tool for skill in corpus.skills for tool in _scripts_of(skill))]
    return Side(found.title, [*map(Contract.of, tools), *map(Contract.of, corpus.skills)])


def _scripts_of(skill: Skill) -> list[ToolSpec]:
    """Its scripts' command lines are part of what it promises."""
    from toolhone.scripts.source import ScriptFolder

    try:
        tools = ScriptFolder(skill.folder).tools
    except ToolhoneError as error:
        if error.code != "NO_TOOLS":
            raise
        return []
    return [replace(t, definition=t.definition | {"name": f"{skill.name}/{t.name}"}) for t in tools]
