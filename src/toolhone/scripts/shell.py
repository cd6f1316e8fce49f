"""Find the commands in shell text, and the scripts that they run."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Language, Node

ENDINGS = (".py", ".sh", ".bash", ".js", ".mjs", ".cjs", ".ts", ".mts", ".rb", ".pl", ".ps1")
MOST_READ = 100_000  # characters of one text

_ASSIGNMENT = re.compile(r"\w+=")
_INTERPRETER = re.compile(
    r"(?:python[\d.]*|py|bash|sh|zsh|node|tsx|ts-node|ruby|perl|pwsh)(?:\.exe)?|\$\{?PY\w*\}?"
)
# These run the rest of their line, after options of their own.
_LAUNCHERS = frozenset(
    {"env", "sudo", "time", "timeout", "nohup", "nice", "exec", "xargs", "npx", "bun", "bunx"}
)
_RUNNERS = frozenset({"uv", "poetry", "pipenv", "pdm", "pixi", "hatch", "conda", "deno", "pipx"})
_SUBCOMMAND = re.compile(r"[a-z][a-z0-9]*(?:[-_:][a-z0-9]+)*")
_FLAG = re.compile(r"--?[A-Za-z][\w.-]*")


class Command(NamedTuple):
    """A program and its arguments, less quotes and redirections. Expansions stay as written."""

    words: tuple[str, ...]
    line: int  # from 0
    piped_to: tuple[str, ...] = ()  # the programs that its output goes through
    has_input: bool = False  # from a pipe or a redirection
    is_sound: bool = True  # false where the parser had to guess


class ScriptCall(NamedTuple):
    script: str  # its path as written; `a/b.py` for `python -m a.b`
    arguments: tuple[str, ...]
    command: Command

    @property
    def subcommand(self) -> str:
        """A guess, from the form of the first argument."""
        first = self.arguments[0] if self.arguments else ""
        return first if _SUBCOMMAND.fullmatch(first) else ""

    @property
    def name(self) -> str:
        """Such as `loft.py weigh`."""
        return f"{base_name(self.script)} {self.subcommand}".strip()

    @property
    def flags(self) -> tuple[str, ...]:
        return tuple(filter(None, map(flag_of, self.arguments)))

    @property
    def piped_to(self) -> tuple[str, ...]:
        return self.command.piped_to

    @property
    def is_direct(self) -> bool:
        """Whether it is run with no interpreter, and so needs its run bit."""
        return self.command.words[0] == self.script


def base_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]


def flag_of(word: str) -> str:
    """`--rows` for `--rows=4`, and nothing for a word that is no flag."""
    name = word.partition("=")[0]
    return name if _FLAG.fullmatch(name) else ""


def commands(text: str, variables: dict[str, str] | None = None) -> list[Command]:
    """Every simple command, in order, those in substitutions and in `bash -c` included.

    A word that is one variable gets the value that the text gave it. `variables` carries such
    values from one text to the next.
    """
    variables = {} if variables is None else variables
    found: list[Command] = []
    for node in nodes(text[:MOST_READ], "command", "variable_assignment"):
        if node.type == "variable_assignment":
            name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
            variables[text_of(name)] = _word(value) if value else ""
        elif (command := _command(node, variables)).words:
            found += _inner(command) or [command]
    return found


def script_call(command: Command) -> ScriptCall | None:
    """The script that a command runs, behind any interpreter, `uv run`, `env` and the like."""
    words, launched = command.words, False
    for at, word in enumerate(words):
        name, rest = base_name(word), words[at + 1 :]
        if _ASSIGNMENT.match(word):
            continue
        if _INTERPRETER.fullmatch(name):
            return _interpreted(rest, command)
        if name in _LAUNCHERS or (name in _RUNNERS and "run" in rest[:3]):
            launched = True
        elif name.endswith(ENDINGS) or (not at and re.search(r"^\./|(?:^|/)scripts/", word)):
            return ScriptCall(word, rest, command) if name else None
        elif not (launched and _is_launchers(word, words[at - 1])):
            return None
    return None


def nodes(text: str, *kinds: str) -> Iterator["Node"]:
    """The nodes of some kinds, in the order of the text."""
    from tree_sitter import Parser

    pending = [Parser(_bash()).parse(text.encode("utf-8", "replace")).root_node]
    while pending:
        node = pending.pop()
        if node.type in kinds:
            yield node
        pending += reversed(node.named_children)


def text_of(node: "Node | None") -> str:
    return node.text.decode("utf-8", "replace") if node and node.text else ""


@cache
def _bash() -> "Language":
    import tree_sitter_bash
    from tree_sitter import Language

    return Language(tree_sitter_bash.language())


def _is_launchers(word: str, before: str) -> bool:
    """Whether a word is a launcher's option, the value of one, or its time limit."""
    return word == "run" or word.startswith("-") or before.startswith("-") or word[:1].isdigit()


def _interpreted(words: tuple[str, ...], command: Command) -> ScriptCall | None:
    for at, word in enumerate(words):
        if word in ("-c", "-e", "-n", "-", "--check", "--eval"):
            return None
        if word == "-m" and words[at + 1 :]:
            module = words[at + 1]  # one with no dot is likelier installed, as pip is
            path = module.replace(".", "/") + ".py"
            return ScriptCall(path, words[at + 2 :], command) if "." in module else None
        if not word.startswith("-") and (word.endswith(ENDINGS) or "/" in word):
            return ScriptCall(word, words[at + 1 :], command)
    return None


def _inner(command: Command) -> list[Command]:
    """What `bash -c` is given."""
    program, *rest = command.words
    is_shell = base_name(program) in ("bash", "sh", "zsh")
    if not (is_shell and len(rest) > 1 and re.fullmatch(r"-[a-z]*c", rest[0])):
        return []
    return [
        each._replace(line=command.line, piped_to=each.piped_to + command.piped_to)
        for each in commands(rest[1])
    ]


def _command(node: "Node", variables: dict[str, str]) -> Command:
    parts = [*node.children_by_field_name("name"), *node.children_by_field_name("argument")]
    redirects = node.children_by_field_name("redirect")
    outer = node
    # The grammar hangs a last command's redirections on the whole list or pipeline.
    while (parent := outer.parent) and parent.type in ("list", "pipeline", "redirected_statement"):
        if parent.type == "redirected_statement":
            redirects += parent.children_by_field_name("redirect")
        elif outer.next_named_sibling:
            break
        outer = parent
    for redirect in redirects:  # it also takes arguments after a redirection for destinations
        parts += redirect.children_by_field_name("destination")[1:]
    words: list[str] = []
    for word in map(_word, parts):
        value = variables.get(word[1:].strip("{}"), "") if word.startswith("$") else ""
        names_script = any(part.endswith(ENDINGS) for part in value.split())
        words += value.split() if names_script and len(words) < 4 else [word]
    piped_to, is_fed = _pipe(node, redirects)
    has_input = is_fed or any(text_of(redirect).startswith("<") for redirect in redirects)
    is_sound = not (node.parent or node).has_error
    return Command(tuple(words), node.start_point.row, piped_to, has_input, is_sound)


def _pipe(node: "Node", redirects: list["Node"]) -> tuple[tuple[str, ...], bool]:
    """The programs after a command in its pipeline, and whether one comes before it."""
    after = [inner for each in redirects for inner in each.children if inner.type == "pipeline"]
    is_fed = False
    while (parent := node.parent) and parent.type in ("list", "pipeline", "redirected_statement"):
        siblings = parent.named_children
        if parent.type == "pipeline":
            after += siblings[siblings.index(node) + 1 :]
            is_fed |= node != siblings[0]
        elif parent.type == "list" and node != siblings[-1]:
            break
        node = parent
    return tuple(name for stage in after for name in _programs(stage)), is_fed


def _programs(stage: "Node") -> list[str]:
    if stage.type == "command":
        return [base_name(text_of(stage.child_by_field_name("name")))]
    inner = stage.named_children if stage.type == "pipeline" else stage.named_children[:1]
    return [name for each in inner for name in _programs(each)]


def _word(node: "Node") -> str:
    text = text_of(node)
    if node.type in ("concatenation", "command_name"):
        return "".join(map(_word, node.children))
    if node.type == "raw_string":
        return text[1:-1]
    if node.type == "string":
        return re.sub(r'\\(["\\$`])', r"\1", text[1:-1])
    return text.replace("\\ ", " ")
