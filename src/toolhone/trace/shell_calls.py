"""What a call of an agent's shell tool ran, and which script a failure belongs to."""

import re
import shlex
from functools import lru_cache

import msgspec

from toolhone.core.events import Call
from toolhone.scripts.shell import ScriptCall, base_name, commands, script_call

FILTERS = ("head", "tail", "grep", "egrep", "rg")

_SHELLS = re.compile(r"(?i)(?:^|_)(?:bash|shell|terminal|powershell|(?:exec|execute|run)_command)")
_PRINTERS = ("cat", "head", "tail", "sed", "nl", "less", "bat", "type", "Get-Content")
# Parsing is slow, and most commands have neither a script nor a skill in them.
_WORTH_PARSING = re.compile(r"\.(?:py|[mc]?[jt]s|sh|bash|rb|pl|ps1|md)\b|\./|scripts/|skills/| -m ")
_PROGRAM = re.compile(r"(?:\S*sh -l?c ['\"]?)?(?:cd \S+ *(?:&&|;) *)?(\S+(?: [a-z][\w-]*(?!\S))?)")
_CRASH = re.compile(r"(?m)^Traceback \(most recent call last\)")
_MISUSE = re.compile(r"(?ims)^(?:Output: )?usage: .{0,3000}?^(?:[\w. -]+: )?error: ")
_UNKNOWN = re.compile(
    r"(?i)unrecogni[sz]ed|no such option|(?:unknown|invalid|illegal) (?:opt|fl|arg)"
)


class ShellCall(msgspec.Struct, frozen=True, gc=False):
    purpose: str  # its scripts, or else its first program, such as `git push`
    scripts: tuple[ScriptCall, ...] = ()
    files: tuple[str, ...] = ()  # that it prints
    others: tuple[str, ...] = ()  # the programs that it runs besides scripts
    written: tuple[str, ...] = ()  # the names of files that it fills from a here-document


@lru_cache(maxsize=4096)
def is_shell(tool: str) -> bool:
    return bool(_SHELLS.search(tool))


def shell_call(call: Call) -> ShellCall | None:
    given = call.arguments
    text = (given.get("command") or given.get("cmd")) if isinstance(given, dict) else None
    if isinstance(text, list):
        text = shlex.join(map(str, text))
    if not (isinstance(text, str) and (found := _PROGRAM.search(text))):
        return None
    is_worth_parsing = ("." in text or "/" in text) and _WORTH_PARSING.search(text)
    return _parsed(found[1], text) if is_worth_parsing else ShellCall(found[1])


@lru_cache(maxsize=256)
def _parsed(program: str, text: str) -> ShellCall:
    scripts, files, others = [], [], []
    for command in commands(text):
        if script := script_call(command):
            scripts.append(script)
            continue
        others.append(base_name(command.words[0]))
        if others[-1] in _PRINTERS and not command.has_input and "-i" not in command.words:
            files += [word for word in command.words[1:] if re.search(r"\w\.\w+$", word)]
    written = map(base_name, re.findall(r">\s*([^\s'\"]+)", text) if "<<" in text else ())
    purpose = ", ".join(script.name for script in scripts) or program
    return ShellCall(purpose, tuple(scripts), tuple(files), tuple(others), tuple(written))


def shows_failure(shell: ShellCall, output: str) -> bool:
    """Whether the output gives away a failure whose exit code is hidden, as a pipe hides it."""
    end = output[-4000:]
    may_hide = len(shell.scripts) + len(shell.others) > 1
    return bool(_MISUSE.search(end) or (may_hide and _CRASH.search(end)))


def failed_script(shell: ShellCall, output: str, line: str) -> int | None:
    """The index of the script that failed, unless it was another part of the command line."""
    if line.partition(":")[0] in shell.others:
        return None
    for text in (line, output[-4000:]):
        for index, script in reversed(list(enumerate(shell.scripts))):
            if base_name(script.script) in text:
                return index
    is_piped = shell.scripts[-1].piped_to and not shows_failure(shell, output)
    return None if is_piped else len(shell.scripts) - 1


def unknown_flags(script: ScriptCall, line: str) -> list[str]:
    named = re.findall(r"--?\w[\w.-]*\w|-\w", line) if _UNKNOWN.search(line) else []
    return [flag for flag in script.flags if flag in named]
