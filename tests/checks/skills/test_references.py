import pytest

from tests.checks.skills.making import findings, verdicts, write_skill
from tests.support import tool

GUIDE = "# Soil\n\n## Clay & sand\n\nDig it over.\n"
FILES = {"references/soil.md": GUIDE, "forms.md": "# Forms\n", "scripts/sow.py": ""}
USES_ALL = "Read references/soil.md and forms.md, beside `scripts/sow.py`.\n\n"


def audit(root, line):
    return findings(write_skill(root, USES_ALL + line, files=FILES), select=["links"])


@pytest.mark.parametrize(
    ("line", "rule"),
    [
        ("Read [the table](references/frost.md).", "broken-link"),
        ("![A bed](assets/bed.png)", "broken-link"),
        ("Read [the table][t].\n\n[t]: ./frost.md", "broken-link"),
        ('Look at <img src="bed.png">.', "broken-link"),
        ("<steps>Read [this](frost.md).\n</steps>", "broken-link"),
        ("Go on with [weeding](../weeding/SKILL.md).", "broken-link"),
        ("Read [loam](references/soil.md#loam).", "broken-link"),
        ("Skip to [the end](#harvest).", "broken-link"),
        ("See **Harvest times** below.", "broken-link"),
        ("Read [soil](References/Soil.md).", "path-case"),
        ("If you need to fill one in, follow FORMS.md.", "path-case"),
        ("Dates are in `references/frost.md`.", "skill-missing-file"),
        ("For dates, see FROST.md.", "skill-missing-file"),
        ("Run `python scripts/plan.py --bed 2` to save the plan.", "skill-missing-file"),
        ("Create the plan with `scripts/plan.py`.", "skill-missing-file"),
        ("Generate the plan by running scripts/plan.py.", "skill-missing-file"),
        ("Write the label following `assets/label.txt`.", "skill-missing-file"),
        ("Copy `${CLAUDE_SKILL_DIR}/bed.svg`.", "skill-missing-file"),
        ("```bash\nuv run scripts/plan.py out.json\n```", "skill-missing-file"),
        ("Fill in `templates/label.md`.", "skill-missing-file"),
        ("Read `FROST.md` first.", "skill-missing-file"),
        ("> `references/frost.md` has the dates.", "skill-missing-file"),
        ("Run `helper.py` from this skill's folder.", "skill-missing-file"),
        ("霜期详见references/frost.md。", "skill-missing-file"),
    ],
)
def test_a_reference_that_leads_nowhere_is_a_warning_on_its_line(tmp_path, line, rule):
    [found] = audit(tmp_path, line)
    assert (found.rule, found.severity, found.subject) == (rule, "warning", "herbs")
    assert found.location.line == 10 + line.startswith("```")


@pytest.mark.parametrize(
    "line",
    [
        "Read [it](references/soil.md#clay--sand), [this](#title) and [that](./forms.md?raw=1).",
        "See [a site](https://example.com/a.md), <me@example.com> and [all](references/).",
        "```markdown\n[Poem](pages/poem.md) and references/frost.md\n```",
        "    [Poem](pages/poem.md)",
        "Link as `[text](references/poem.md)`.",
        "<!-- [old](references/old.md) -->",
        "Read [it](references/{plant}.md), `references/<plant>.md` or [this](path/to/file.md).",
        "Each has help: run `python scripts/script_name.py --help`.",
        "The bundled scripts need Node.js. Read TASKS.md.",
        "Cite as [title](url).",
        "Open `src/app.py`, `package.json` and docs/setup.md. See README.md.",
        "Run `scripts/build.sh` in the user's project.",
        "Save the chart to `assets/chart.png`. Then show `assets/chart.png`.",
        "Create these files:\n\n- `scripts/deploy.sh`\n- `assets/logo.svg`",
        "Name it after the plant, e.g. `references/basil.md`.",
        "```\nscripts/\n  scripts/other.py\n```",
        "Read example.com/references/soil2.md.",
        "```sh\nsow --out <folder>/report.md\n```\n\nRead `report.md`.",
        "Run `sow > beds.md`. Then read `beds.md`.",
    ],
)
def test_samples_placeholders_and_the_users_files_are_not_references(tmp_path, line):
    assert audit(tmp_path, line) == []


def test_a_moved_file_is_suggested(tmp_path):
    [found] = audit(tmp_path, "Read [soil](soil.md).")
    assert found.fix == "Write `references/soil.md` for `soil.md`."
    change = {"file": "SKILL.md", "old": "](soil.md", "new": "](references/soil.md", "line": 10}
    assert found.edit == {"replace": [change]}


def test_a_file_of_a_sibling_skill_is_not_missing(tmp_path):
    write_skill(tmp_path, name="weeding", files={"references/hoes.md": ""})
    assert audit(tmp_path, "The weeding skill helps. Tools are in `references/hoes.md`.") == []
    [found] = audit(tmp_path, "Tools are in `references/hoes.md`.")
    assert (found.severity, "../weeding/references/hoes.md" in found.fix) == ("hint", True)


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("~/code/herbs/scripts/sow.py", ["skill-local-path:warning"]),
        ("/Users/kim/.claude/skills/herbs/forms.md", ["skill-local-path:warning"]),
        ("~/.claude/skills/herbs/scripts/sow.py", ["skill-local-path:hint"]),
        ("~/Documents/forms.md", []),
    ],
)
def test_a_path_through_the_authors_home_is_reported(tmp_path, path, expected):
    folder = write_skill(tmp_path, f"Open `{path}`.", files=FILES)
    assert verdicts(folder, rule="skill-local-path") == expected


def test_links_in_reference_files_and_instruction_files_are_followed(tmp_path):
    files = {"references/soil.md": "Back to [it](../SKILL.md).\n\nOn to [loam](loam.md)."}
    write_skill(tmp_path, "Read references/soil.md.", files=files)
    (tmp_path / "AGENTS.md").write_text("Use [herbs](skills/herbs/SKILL.md), [this](docs/beds.md).")
    assert [(f.parts, f.location.line) for f in findings(tmp_path)] == [
        (("docs/beds.md",), 1),
        (("loam.md",), 3),
    ]


def test_a_project_skill_may_name_the_projects_scripts(tmp_path):
    folder = write_skill(tmp_path / ".claude", "The linter is `scripts/lint.sh`.")
    assert verdicts(folder) == ["skill-missing-file:warning"]
    (tmp_path / "scripts").mkdir()
    (tmp_path / "scripts/lint.sh").touch()
    assert verdicts(folder) == []


def test_files_that_nothing_leads_to_are_reported(tmp_path):
    files = {
        "references/a.md": "Then b.md.",
        "references/b.md": "",
        "references/lost.md": "See lost-too.md.",
        "references/lost-too.md": "",
        "scripts/run.py": "import helper",
        "scripts/helper.py": "",
        "assets/fonts/serif.ttf": "",
        "LICENSE.txt": "",
    }
    body = "See references/a.md, `scripts/run.py` and the fonts in `assets/fonts/`."
    [found] = findings(write_skill(tmp_path, body, files=files))
    assert (found.rule, found.severity) == ("skill-unused-file", "warning")
    assert found.parts == ("references/lost-too.md", "references/lost.md")


@pytest.mark.parametrize("part", ["<host>", "{host}", "$HOST", "*"])
def test_a_name_with_a_placeholder_leads_to_the_files_that_fit(tmp_path, part):
    files = {"references/deploy-to-barn.md": "", "references/undo-barn.md": ""}
    folder = write_skill(tmp_path, f"Read `references/deploy-to-{part}.md`.", files=files)
    assert [found.parts for found in findings(folder)] == [("references/undo-barn.md",)]


def test_a_word_that_ends_in_a_folders_name_leads_nowhere(tmp_path):
    folder = write_skill(tmp_path, 'Ask for "preferences".', files={"references/a.md": ""})
    assert verdicts(folder) == ["skill-unused-file:warning"]


def test_manifests_and_the_plugins_own_prompts_lead_to_files(tmp_path):
    names = ("assets/icon.svg", "references/for-helper.md", "references/lost.md")
    files = dict.fromkeys((*names, "evaluations/first.json"), "")
    folder = write_skill(tmp_path, files=files | {"agents/host.yaml": "icon: assets/icon.svg"})
    (tmp_path / "agents").mkdir()
    (tmp_path / "agents/helper.md").write_text("Read skills/herbs/references/for-helper.md.")
    assert [found.parts for found in findings(folder)] == [("references/lost.md",)]


@pytest.mark.parametrize(
    ("key", "severity"),
    [("type", "hint"), ("authors", "hint"), ("userInvocable", "warning"), ("licence", "warning")],
)
def test_an_extra_key_is_a_warning_only_if_it_is_misspelt(tmp_path, key, severity):
    assert verdicts(write_skill(tmp_path, extra=f"{key}: x\n")) == [f"skill-extra-key:{severity}"]


def test_a_reference_that_is_not_text_is_reported_and_hides_nothing(tmp_path):
    folder = write_skill(tmp_path, "Read [a](a.md#x) and [b](b.md).")
    (folder / "a.md").write_bytes(b"caf\xe9")
    assert {found.rule for found in findings(folder)} == {"broken-link", "unreadable-input"}


TOOLS = [tool("search_notes", note_id="Its id."), tool("delete_note")]


@pytest.mark.parametrize(
    ("line", "missing"),
    [
        ("Call `archive_note` on each.", ["archive_note"]),
        ("Use `find_notes` to look it up.", ["find_notes"]),
        ("After search_notes, call pin_item.", ["pin_item"]),
        ("Try `mcp__notes__search_notes`, then `mcp__notes__pin`.", ["pin"]),
        ("The `export_notes` tool writes a file.", ["export_notes"]),
        ("调用 `archive_note` 归档。", ["archive_note"]),
        ("Call `search_notes` with `note_id`, then use `jq` or the `Read` tool.", []),
        ("Try `mcp__notes__search_notes`, then `mcp__mail__send_note`.", []),
        ("Call `plt_show` to draw it.", []),
        ("```python\ncall archive_note\n```", []),
    ],
)
def test_tools_that_the_audited_set_lacks_are_reported(tmp_path, line, missing):
    found = findings(write_skill(tmp_path, line), TOOLS, rule="skill-unknown-tool")
    assert [name for finding in found for name in finding.parts] == missing


def test_with_no_tools_audited_no_tool_is_missing(tmp_path):
    folder = write_skill(tmp_path, "Call `archive_note` on each.")
    assert verdicts(folder, rule="skill-unknown-tool") == []
