import os
import re
from importlib.resources import files
from pathlib import Path

import click

from toolhone.cli import options
from toolhone.cli.output import emit, emit_json
from toolhone.core.asking import fingerprint
from toolhone.core.errors import ToolhoneError
from toolhone.core.files import read_text, write_atomic
from toolhone.core.text import printable

# Claude Code has a folder of its own. The others all read `.agents/skills`.
_AGENTS = ("claude", "codex", "copilot", "cursor", "gemini", "opencode")
_STAMP = "\n<!-- Written by `toolhone install`: {} -->\n"
_STAMPED = re.compile(r"(?s)(.*)" + _STAMP.format(r"(\w+)"))


@click.command("install")
@click.argument("agents", nargs=-1, type=click.Choice(_AGENTS), metavar="[AGENT]...")
@click.option("--project", is_flag=True, help="Install it in the working folder, to be committed.")
@click.option("--to", type=options.PATH, metavar="DIR", help="Install it in this folder of skills.")
@click.option("--force", is_flag=True, help="Replace a copy that has been edited.")
@options.format_option()
def command(
    agents: tuple[str, ...], project: bool, to: Path | None, force: bool, output_format: str
) -> int:
    """Give toolhone's skill to your coding agent. Run it again after an upgrade.

    AGENT is claude, codex, copilot, cursor, gemini or opencode. With none, it is for them all.
    It writes toolhone/SKILL.md in ~/.claude/skills or ~/.agents/skills, and nothing else.

    \b
    Example:
      toolhone install claude
    """
    if to and (agents or project):
        raise click.UsageError("--to names the folder, so it takes no AGENT and no --project.")
    skill = (files("toolhone") / "skill/toolhone/SKILL.md").read_text("utf-8")
    folders = [to] if to else [_skills_folder(agent, project) for agent in agents or _AGENTS]
    paths = [folder / "toolhone" / "SKILL.md" for folder in dict.fromkeys(folders)]
    for path in paths:
        if path.exists() and not force and not _is_untouched(read_text(path), skill):
            message = f"{path} is not as toolhone wrote it, so nothing was installed."
            raise ToolhoneError("WOULD_OVERWRITE", message, "Add --force to replace it.")
    for path in paths:
        write_atomic(path, skill + _STAMP.format(fingerprint(skill)))
    if output_format == "json":
        emit_json({"installed": list(map(str, paths))})
    else:
        emit(printable("".join(f"Installed {path}\n" for path in paths)))
        emit('Next: in your project, tell your agent "review my server with toolhone".')
    return 0


def _skills_folder(agent: str, project: bool) -> Path:
    if agent == "claude" and not project and (moved := os.environ.get("CLAUDE_CONFIG_DIR")):
        return Path(moved, "skills")
    start = Path() if project else Path.home()
    return start / (".claude" if agent == "claude" else ".agents") / "skills"


def _is_untouched(text: str, skill: str) -> bool:
    stamped = _STAMPED.fullmatch(text)
    return text == skill or bool(stamped and fingerprint(stamped[1]) == stamped[2])
