"""Start the servers that these tests use."""

import json
import os
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from tests.support import TOOLHONE

HERE = Path(__file__).parent
SHOP = f"{HERE / 'shop.py'}:tools"
GIT = str(Path(sys.executable).with_name("mcp-server-git"))


def raw(*faults):
    return [sys.executable, str(HERE / "raw_server.py"), *faults]


def served(*args):
    return [*TOOLHONE, "serve", *map(str, args)]


@contextmanager
def over_http(*args, port=0, **env):
    """The URL of `toolhone serve --http` on loopback. It must stop cleanly."""
    command = served("--http", port, *args)
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=os.environ | env, text=True, **pipes) as server:
        try:
            yield next(line for line in server.stderr if "Listening on" in line).split()[-1]
        finally:
            server.terminate()
            log = server.communicate(timeout=30)[1]
    assert "Traceback" not in log, log


async def about(tools):
    """What the raw server knows of itself."""
    return json.loads((await tools.call("about", {})).text)


def survivors(pid_file):
    """Those of the raw server's processes that still run, after a moment to end."""
    alive = []
    for pid in map(int, pid_file.read_text().split()):
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(pid)
            if process.status() != psutil.STATUS_ZOMBIE and psutil.wait_procs([process], 2)[1]:
                alive += [pid] * (process.status() != psutil.STATUS_ZOMBIE)
    return alive


@contextmanager
def hosted(make_app):
    """The address of an ASGI app on loopback, in a thread. `make_app` is given that address."""
    import uvicorn

    with socket.create_server(("127.0.0.1", 0)) as listener:
        base = f"http://127.0.0.1:{listener.getsockname()[1]}"
        config = uvicorn.Config(make_app(base), log_config=None, timeout_graceful_shutdown=1)
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield base
        finally:
            server.should_exit = True
            thread.join(10)
