import shutil
from pathlib import Path

import pytest

import toolhone
from tests.support import EXAMPLES


class Desk:
    """A copy of the example project, as the working folder."""

    def edit(self, path, old, new):
        text = Path(path).read_text(encoding="utf-8")
        assert old in text
        Path(path).write_text(text.replace(old, new, 1), encoding="utf-8")

    def append(self, path, text):
        with Path(path).open("a", encoding="utf-8") as file:
            file.write(f"\n{text}\n")

    def findings(self, rule=None, *sources, **options):
        return [f for f in toolhone.check(*sources, **options).findings if rule in (None, f.rule)]

    def messages(self, rule):
        return [found.message for found in self.findings(rule)]


@pytest.fixture
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(EXAMPLES / "skills", tmp_path / "desk"))
    return Desk()
