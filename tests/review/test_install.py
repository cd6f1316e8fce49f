import pytest

from tests.support import invoke, invoke_json
from toolhone.core.asking import fingerprint


@pytest.fixture
def install(tmp_path):
    def run(*args):
        home = {"HOME": str(tmp_path / "home"), "USERPROFILE": str(tmp_path / "home")}
        return invoke_json("install", *args, cwd=tmp_path, env=home)[1]

    return run


@pytest.mark.parametrize(
    ("args", "folders"),
    [
        ([], ["home/.agents/skills", "home/.claude/skills"]),
        (["codex", "gemini"], ["home/.agents/skills"]),
        (["claude", "--project"], [".claude/skills"]),
        (["--to", "mine"], ["mine"]),
    ],
)
def test_the_skill_goes_where_the_agent_looks(install, tmp_path, args, folders):
    install(*args)
    written = sorted(path for path in tmp_path.rglob("*") if path.is_file())
    assert written == [tmp_path / folder / "toolhone/SKILL.md" for folder in folders]
    assert invoke("check", written[0], "--fail-on", "warning", cwd=tmp_path).returncode == 0


def test_an_old_copy_is_upgraded_and_an_edited_one_is_kept(install, tmp_path):
    install("--to", ".")
    path = tmp_path / "toolhone/SKILL.md"
    new = path.read_text()
    path.write_text(f"Old.\n<!-- Written by `toolhone install`: {fingerprint('Old.')} -->\n")
    install("--to", ".")
    assert path.read_text() == new

    path.write_text(new.replace("Step 5", "Ask Kim"))
    assert install("--to", ".")["error"]["code"] == "WOULD_OVERWRITE"
    assert "Ask Kim" in path.read_text()
    install("--to", ".", "--force")
    assert path.read_text() == new
