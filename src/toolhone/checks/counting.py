"""Count the tokens of a large corpus in a second process, while the rules run in this one.

The tokenizer holds the interpreter's lock, so a thread would gain nothing.
"""

import marshal
import os
import sys
from collections.abc import Callable
from pathlib import Path

from toolhone.core.tokens import count_tokens, is_loaded

WORTH_A_PROCESS = 500_000  # characters
WORTH_IT_UNLOADED = 30_000  # where it also spares this process loading the vocabulary


def count_ahead(texts: list[str]) -> Callable[[str], int]:
    """A `count_tokens` that has begun on `texts`, in their order, if they are long enough."""
    least = WORTH_A_PROCESS if is_loaded() else WORTH_IT_UNLOADED
    if sum(map(len, texts)) < least or not _can_help():
        return count_tokens
    import subprocess
    import tempfile
    import weakref

    texts = list(dict.fromkeys(texts))
    try:
        with tempfile.TemporaryFile() as file:  # unlike a pipe, it takes them all without a wait
            marshal.dump(texts, file)
            file.seek(0)
            command = [sys.executable, "-P", "-m", __name__]
            quiet = subprocess.DEVNULL
            child = subprocess.Popen(command, stdin=file, stdout=subprocess.PIPE, stderr=quiet)
    except OSError:
        return count_tokens

    counts: dict[str, int] = {}
    expected, answers = set(texts), zip(texts, child.stdout or (), strict=False)

    def count(text: str) -> int:
        while text in expected and text not in counts and (answer := next(answers, None)):
            counts[answer[0]] = int(answer[1])
            if len(counts) == len(expected):
                end()  # a report can outlive its counting by a long time
        return counts[text] if text in counts else count_tokens(text)

    def end() -> None:
        with child:
            child.kill()

    weakref.finalize(count, end)
    return count


def _can_help() -> bool:
    """In an embedded or frozen interpreter, `sys.executable` is some other program."""
    is_python = Path(sys.executable or "").name.lower().startswith("python")
    return is_python and (os.cpu_count() or 1) > 1


if __name__ == "__main__":
    for each in marshal.loads(sys.stdin.buffer.read()):
        sys.stdout.write(f"{count_tokens(each)}\n")
        sys.stdout.flush()
