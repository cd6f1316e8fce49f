"""The `toolhone` process: its signals, its streams and its exit status."""

import io
import os
import signal
import sys
from contextlib import suppress
from typing import NoReturn


def main() -> NoReturn:
    last_words = ""
    try:
        _prepare()
        from toolhone.cli.group import dispatch  # here, so that an early Ctrl-C is caught too

        status = dispatch(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        status, last_words = 130, "Interrupted.\n"
    except BrokenPipeError:
        status = 141
    except OSError as error:
        status, last_words = 2, f"error: The output could not be written: {error.strerror}.\n"
    _end(status, last_words)


def _prepare() -> None:
    if signal.getsignal(signal.SIGTERM) is signal.SIG_DFL:  # unwind, so that no draft file stays
        signal.signal(signal.SIGTERM, signal.default_int_handler)
    for name in ("stdin", "stdout", "stderr"):
        if (stream := getattr(sys, name)) is None:  # started with it closed
            setattr(sys, name, open(os.devnull, "r+", encoding="utf-8"))  # noqa: SIM115, PTH123
        elif name != "stdin" and isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    if "UV" in os.environ and os.environ.get("VIRTUAL_ENV") != sys.prefix:
        # uvx puts its own environment first, where `-- python server.py` would find no package.
        first, _, rest = os.environ.get("PATH", "").partition(os.pathsep)
        if rest and first == os.path.dirname(sys.executable):  # noqa: PTH120
            os.environ["PATH"] = rest


def _end(status: int, last_words: str) -> NoReturn:
    """As it exits, Python would print a traceback on Ctrl-C, or on a flush that fails."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    with suppress(OSError):
        sys.stderr.write(last_words)
    for stream in (sys.stderr, sys.stdout):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(status)
