import subprocess
import sys

import pytest

from tests.mcp.servers import survivors
from toolhone.core import processes

PYTHON = [sys.executable, "-c"]
# It starts a child that holds the pipes open, and writes down both ids.
FAMILY = """import os, subprocess, sys, time
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
open(sys.argv[1], "w").write(f"{os.getpid()} {child.pid}")
print("began", flush=True)
time.sleep(float(sys.argv[2]))
"""


async def test_a_program_gets_its_input_and_gives_its_output():
    code = "import sys; print(sys.stdin.read()); sys.exit('bad')"
    given = await processes.run([*PYTHON, code], input="茶".encode())
    assert given == processes.Finished(1, "茶\n", "bad\n")
    assert (await processes.run([*PYTHON, code], merge_stderr=True)).stdout.split() == ["bad"]


async def test_long_output_keeps_both_ends():
    done = await processes.run([*PYTHON, "print('a' + 'b' * 10**7 + 'c', end='')"], max_bytes=4)
    assert done.stdout == "ab\n[9,999,998 bytes left out]\nbc"


async def test_our_keys_are_passed_on_only_by_name(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "ours")
    monkeypatch.setenv("OTHER", "kept")
    show = [*PYTHON, "import os; print(os.getenv('OPENAI_API_KEY'), os.getenv('OTHER'))"]
    assert (await processes.run(show)).stdout == "None kept\n"
    assert (await processes.run(show, env={"OPENAI_API_KEY": "a"})).stdout == "a None\n"


@pytest.mark.parametrize(("sleep", "timeout", "status"), [("0", 60, 0), ("600", 3, None)])
async def test_nothing_outlives_the_run(sleep, timeout, status, tmp_path):
    done = await processes.run([*PYTHON, FAMILY, tmp_path / "pids", sleep], timeout=timeout)
    assert (done.status, done.stdout, survivors(tmp_path / "pids")) == (status, "began\n", [])


def test_nothing_outlives_a_parent_that_is_killed(tmp_path):
    parent = """import sys
from toolhone.core.processes import popen
with popen(sys.argv[1:], stdout=None) as child: child.wait()"""
    command = [*PYTHON, parent, *PYTHON, FAMILY, tmp_path / "pids", "600"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as running:
        assert running.stdout.readline() == b"began\n"
        running.kill()
    assert survivors(tmp_path / "pids") == []


async def test_a_missing_program_is_an_os_error():
    with pytest.raises(FileNotFoundError):
        await processes.run(["no-such-program-here"])
