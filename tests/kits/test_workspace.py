import asyncio
import hashlib
import os

import psutil
import pytest

from toolhone.kits.workspace import toolset


@pytest.fixture
def root(tmp_path):
    (tmp_path / "secret.txt").write_text("needle outside")
    root = tmp_path / "root"
    (root / "docs").mkdir(parents=True)
    (root / "docs/notes.txt").write_text("one\ntwo needle\nthree\n")
    return root


@pytest.fixture
def call(root):
    tools = toolset(root, shell=True)
    return lambda name, **arguments: tools.call(name, arguments)


async def test_a_range_is_read_by_line_and_says_where_to_go_on(call):
    result = await call("read_file", path="docs/notes.txt", start_line=2, end_line=2)
    assert result.text == "2\ttwo needle\n[3 lines in all. Read on with start_line=3.]"
    assert "has 3 lines" in (await call("read_file", path="docs/notes.txt", start_line=9)).text


async def test_a_missing_file_names_its_folder_and_the_nearest_match(call, root):
    result = await call("read_file", path="docs/notes.md")
    assert result.code == "NOT_FOUND"
    assert str(root / "docs") in result.text
    assert "Did you mean `notes.txt`?" in result.text


async def test_what_is_no_text_file_is_refused(call, root):
    os.mkfifo(root / "pipe")
    (root / "loop").symlink_to("loop")
    (root / "a.bin").write_bytes(b"\x89PNG\r\n\0\0")
    for path in ("pipe", "loop", "a.bin", "docs", "a\0b", "x" * 300):
        code = (await call("read_file", path=path)).code
        assert code in ("UNREADABLE", "BAD_PATH", "NOT_TEXT", "NOT_FOUND"), path


@pytest.mark.parametrize("path", ["../secret.txt", "link.txt", "up/secret.txt", "dangling", None])
async def test_no_path_leaves_the_root(call, root, path):
    (root / "link.txt").symlink_to("../secret.txt")
    (root / "dangling").symlink_to("../new.txt")
    (root / "up").symlink_to("..")
    path = path or str(root.parent / "secret.txt")
    assert (await call("read_file", path=path)).code == "OUTSIDE_ROOT"
    assert (await call("write_file", path=path, content="x")).code == "OUTSIDE_ROOT"
    assert (await call("search_files", folder=path)).code == "OUTSIDE_ROOT"
    assert "outside" not in (await call("search_files", pattern="needle")).text
    assert sorted(entry.name for entry in root.parent.iterdir()) == ["root", "secret.txt"]


async def test_a_write_makes_its_folders_and_returns_evidence(call, root):
    result = await call("write_file", path="a/b/茶.txt", content="茶\n")
    digest = hashlib.sha256((root / "a/b/茶.txt").read_bytes()).hexdigest()
    assert result.data == {"path": "a/b/茶.txt", "action": "created", "bytes": 4, "sha256": digest}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
async def test_an_edit_keeps_the_encoding_and_line_ends(call, root, encoding):
    (root / "a.txt").write_bytes("\ufeffone\r\ntwo\r\nthree\r\n".encode(encoding))
    result = await call("write_file", path="a.txt", old_text="two\nthree", content="2\n3")
    assert result.data["line"] == 2
    assert (root / "a.txt").read_bytes() == "\ufeffone\r\n2\r\n3\r\n".encode(encoding)


@pytest.mark.parametrize(("old", "code"), [("two neddle", "NO_MATCH"), ("t", "MANY_MATCHES")])
async def test_an_inexact_edit_changes_nothing(call, root, old, code):
    assert (await call("write_file", path="docs/notes.txt", old_text=old, content="")).code == code
    assert (root / "docs/notes.txt").read_text() == "one\ntwo needle\nthree\n"


async def test_edits_made_side_by_side_all_last(call, root):
    (root / "a.txt").write_text("".join(f"<{n}>" for n in range(30)))
    edits = (call("write_file", path="a.txt", old_text=f"<{n}>", content="x") for n in range(30))
    await asyncio.gather(*edits)
    assert (root / "a.txt").read_text() == "x" * 30


async def test_search_finds_names_and_content_but_not_what_is_ignored(call, root):
    (root / ".gitignore").write_text("*.log\n")
    (root / "run.log").write_text("needle")
    (root / "wide.md").write_text("a Needle", "utf-16")
    assert (await call("search_files", glob="*.txt")).text == "docs/notes.txt"
    found = await call("search_files", pattern="(?i)ne+dle")
    assert found.text == "wide.md:1: a Needle\ndocs/notes.txt:2: two needle"


async def test_search_is_bounded_in_matches_and_in_work(call, root):
    (root / "many.txt").write_text(("a" * 80 + "!\n") * 50)
    assert len((await call("search_files", pattern="aa", limit=5)).text.splitlines()) == 6
    assert "Nothing" in (await call("search_files", pattern="^(a+)+$")).text
    assert (await call("search_files", pattern="(")).code == "INVALID_PARAMS"


def test_the_shell_is_off_unless_asked_for(root):
    assert "run_shell" not in [spec.name for spec in toolset(root).specs]


async def test_the_shell_gives_its_status_and_both_ends_of_long_output(call):
    assert (await call("run_shell", command="ls; cat")).text == "Exit status 0.\ndocs"
    failed = await call("run_shell", command="seq 200000; echo sorry >&2; exit 3")
    assert failed.code == "COMMAND_FAILED"
    assert failed.text.startswith("Exit status 3.\n1\n2\n")
    assert "bytes left out" in failed.text
    assert "200000\nsorry" in failed.text
    assert len(failed.text) < 25_000


@pytest.mark.parametrize("ending", ["exit", "time-out", "cancel"])
async def test_the_shell_leaves_no_process_behind(call, root, ending):
    jobs = "sleep 60 & echo $! > pids; bash -c 'set -m; sleep 60 & echo $! >> pids'; touch ready"
    command, seconds = jobs + "; wait" * (ending != "exit"), 2 if ending == "time-out" else 60
    running = asyncio.create_task(call("run_shell", command=command, timeout_seconds=seconds))
    if ending == "cancel":
        while not (root / "ready").exists():
            await asyncio.sleep(0.02)
        running.cancel()
        await asyncio.wait([running])
    else:
        assert (await running).code == ("TIMEOUT" if ending == "time-out" else None)
    pids = [int(pid) for pid in (root / "pids").read_text().split()]
    alive = [p for p in psutil.process_iter(["status"]) if p.pid in pids]
    assert len(pids) == 2
    assert not [p for p in psutil.wait_procs(alive, 0.3)[1] if p.status() != psutil.STATUS_ZOMBIE]


async def test_a_folder_is_not_taken_for_a_file_nor_a_file_for_a_folder(root, call):
    assert (await call("read_file", path="docs")).code == "BAD_PATH"
    for path in ("docs", "new/", "docs/notes.txt/a"):
        assert (await call("write_file", path=path, content="tea")).code == "BAD_PATH"
    assert not (root / "new").exists()


async def test_globs_are_taken_as_models_write_them(call):
    assert (await call("search_files", glob="**/*.{md,txt}")).text == "docs/notes.txt"
    assert '"*notes*"' in (await call("search_files", glob="notes")).text
