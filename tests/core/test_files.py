import os

import pytest

from toolhone.core.errors import ToolhoneError
from toolhone.core.files import read_text, write_atomic


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding, line_end):
    (file := tmp_path / "茶 list.txt").write_bytes(f"tea 茶{line_end}café".encode(encoding))
    assert read_text(file) == "tea 茶\ncafé"


def test_a_legacy_encoding_is_refused_with_its_line(tmp_path):
    (file := tmp_path / "old.txt").write_bytes("tea\ncafé\n".encode("cp1252"))
    with pytest.raises(
        ToolhoneError, match=r"old.txt:2 is not valid UTF-8.*Save the file as UTF-8"
    ):
        read_text(file)


def test_a_missing_file_names_the_nearest_one(tmp_path):
    (tmp_path / "notes.txt").touch()
    with pytest.raises(ToolhoneError, match=r"No notes.md in .*Did you mean `notes.txt`"):
        read_text(tmp_path / "notes.md")


def test_a_file_over_the_limit_is_refused(tmp_path):
    with (tmp_path / "big.json").open("wb") as file:
        file.truncate(2**32)
    with pytest.raises(ToolhoneError, match="over the limit of 64 MB"):
        read_text(tmp_path / "big.json")


def test_a_write_that_fails_leaves_the_old_file_and_no_other(tmp_path):
    resource = pytest.importorskip("resource")
    (file := tmp_path / "kept.json").write_text("old")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2**24, before[1]))
    try:
        with pytest.raises(ToolhoneError, match="could not be written"):
            write_atomic(file, "x" * 2**25)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("kept.json", "old")]


def test_a_write_keeps_the_mode_and_goes_through_a_link(tmp_path):
    (file := tmp_path / "run.sh").touch(mode=0o700)
    (link := tmp_path / "link").symlink_to(file)
    write_atomic(link, "new")
    assert (link.is_symlink(), file.read_text(), os.access(file, os.X_OK)) == (True, "new", True)
