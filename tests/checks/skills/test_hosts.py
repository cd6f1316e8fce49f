import pytest

from tests.checks.skills.making import DESCRIPTION, findings, verdicts, write_skill

GOOD = f"name: herbs\ndescription: {DESCRIPTION}\n"


def saved(root, text, encoding="utf-8", file="SKILL.md"):
    (root / "herbs").mkdir()
    (root / "herbs" / file).write_bytes(text.encode(encoding))
    return root


@pytest.mark.parametrize(
    ("frontmatter", "default", "claude_code", "anthropic"),
    [
        (GOOD, None, None, None),
        (GOOD + "license: MIT\nmetadata:\n  version: '1'\n", None, None, None),
        ("name: herbs\ndescription: Herbs: sow them. Use when asked.\n", "error", "hint", "error"),
        (
            "name: herbs\ndescription: Use when asked\n  about this: herbs\n",
            "error",
            "hint",
            "error",
        ),
        (GOOD + "version: 1.0\n", "hint", "hint", "error"),
        (GOOD + "triggers: sow\n", "hint", "hint", "error"),
        (GOOD + "argument-hint: bed\n", "hint", None, "error"),
        (GOOD + "argument-hint: [bed]\n", "warning", "warning", "error"),
        (GOOD + "argument-hint: [bed] [size]\n", "error", "hint", "error"),
        (GOOD + "allowed-tools: [Read]\n", "hint", None, "hint"),
        (GOOD + f"compatibility: {'x' * 501}\n", "error", "hint", "error"),
        (GOOD + "metadata: none\n", "error", "hint", "error"),
        (GOOD.replace("herbs", "spices"), "error", "hint", "error"),
        (GOOD.replace("name: herbs\n", ""), "error", "hint", "error"),
        (GOOD.replace("bed", "<b>bed</b>"), "hint", "hint", "error"),
        (GOOD.replace("bed", "bed" * 400), "error", "hint", "error"),
        (GOOD.replace("sow.", "sow in bed #2."), "warning", "warning", "warning"),
        (GOOD + f"when_to_use: {'herbs ' * 300}\n", "warning", "warning", "error"),
        ("name: herbs\n", "error", "error", "error"),
        ("name: herbs\ndescription: [a\n", "error", "error", "error"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_severity_follows_the_chosen_host(tmp_path, frontmatter, default, claude_code, anthropic):
    saved(tmp_path, f"---\n{frontmatter}---\nSow thinly.\n")
    for targets, worst in (
        ((), default),
        (["claude-code"], claude_code),
        (["anthropic"], anthropic),
    ):
        found = findings(tmp_path, targets=targets)
        assert (found[0].severity if found else None) == worst, targets
        assert {finding.category for finding in found} <= {"skill"}


@pytest.mark.parametrize("name", ["Herbs", "herb_bed", "-herbs", "herb--bed", "h" * 65])
def test_a_name_outside_the_specification_is_an_error(tmp_path, name):
    assert verdicts(write_skill(tmp_path, name=name)) == ["skill-name:error"]


def test_a_name_may_be_in_any_script(tmp_path):
    assert verdicts(write_skill(tmp_path, name="香草-bed")) == []


def test_a_reserved_word_is_an_error_only_for_anthropic(tmp_path):
    folder = write_skill(tmp_path, name="claude-herbs")
    assert verdicts(folder, targets=["anthropic"]) == ["skill-name:error"]
    assert verdicts(folder) == ["skill-name:hint"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_is_reported_and_the_skill_is_still_read(tmp_path, encoding):
    saved(tmp_path, f"---\n{GOOD}---\nSow.\n".replace("\n", "\r\n"), encoding)
    assert verdicts(tmp_path) == ["skill-encoding:warning"]
    assert verdicts(tmp_path, targets=["agentskills"]) == ["skill-encoding:error"]


@pytest.mark.parametrize("text", ["", "# Herbs\n", f"---\n{GOOD}", f"\n---\n{GOOD}---\n"])
def test_frontmatter_that_a_loader_cannot_find_is_one_error(tmp_path, text):
    assert verdicts(saved(tmp_path, text)) == ["skill-frontmatter:error"]


def test_a_file_name_in_lower_case_is_reported(tmp_path):
    saved(tmp_path, f"---\n{GOOD}---\n", file="skill.md")
    assert verdicts(tmp_path) == ["skill-file-name:warning"]


def test_a_misspelt_key_gets_its_spelling(tmp_path):
    [found] = findings(write_skill(tmp_path, extra="allowed_tools: Read\n"))
    assert (found.fix, found.location.line) == ("Rename `allowed_tools` to `allowed-tools`.", 4)


def test_a_copy_for_another_host_is_no_clash_but_another_skill_of_that_name_is(tmp_path):
    write_skill(tmp_path / "a", "Sow thinly in rows, and water well. " * 9)
    write_skill(tmp_path / "b", "Sow thinly in rows, and water well. " * 9)
    assert verdicts(tmp_path) == []
    write_skill(tmp_path / "c", description="Dries leaves. Use when storing a harvest.")
    assert verdicts(tmp_path) == ["skill-duplicate-name:hint"]


def test_the_listing_has_a_budget_that_hidden_skills_do_not_spend(tmp_path):
    def write_all(extra):
        for n in range(12):
            topics = " ".join(f"{chr(97 + n)}x{k}" for k in range(80))
            write_skill(tmp_path, name=f"s{n}", description=f"Use for {topics}", extra=extra)

    write_all("")
    assert verdicts(tmp_path, rule="skill-listing") == ["skill-listing:warning"]
    assert verdicts(tmp_path, rule="skill-listing", targets=["agentskills"]) == []
    write_all("disable-model-invocation: true\n")
    assert verdicts(tmp_path, rule="skill-listing") == []


def test_a_long_body_is_a_warning_once_it_is_well_over(tmp_path):
    assert verdicts(write_skill(tmp_path, "- basil\n" * 560)) == ["skill-too-long:hint"]
    [found] = findings(
        write_skill(tmp_path, "## Sow\n\nThinly.\n\n## Herbs\n\n" + "- basil\n" * 2500)
    )
    assert (found.severity, 'Longest: "Herbs" (100%)' in found.fix) == ("warning", True)


@pytest.mark.parametrize(
    ("frontmatter", "values"),
    [
        (GOOD + "argument-hint: [bed, size]\n", {"argument-hint": "[bed, size]"}),
        (GOOD + "argument-hint: [bed] [size]\n", {"argument-hint": "[bed] [size]"}),
        (GOOD.replace("herbs", "Herbs"), {"name": "herbs"}),
        ("name: herbs\ndescription: Use when: sowing\n", {"description": "Use when: sowing"}),
        ("name: herbs\ndescription: Use for bed #2\n", {"description": "Use for bed #2"}),
    ],
)
def test_a_certain_change_comes_as_an_edit(tmp_path, frontmatter, values):
    found = findings(saved(tmp_path, f"---\n{frontmatter}---\n"))
    assert found[0].edit == {"frontmatter": values}


def test_a_key_that_the_chosen_host_reads_is_not_reported(tmp_path):
    folder = write_skill(tmp_path, extra="disable-model-invocation: true\n")
    assert verdicts(folder, targets=["vscode"]) == []


@pytest.mark.parametrize(
    ("body", "count"),
    [
        ("Add `!` after the type, as in `feat`.", 1),
        ("Call `format!` and\nthen `print`.", 1),
        ("Status: !`git status` and `more`.", 0),
        ("Compare with `a != b`. Wow! `c`.", 0),
    ],
)
def test_a_code_span_that_a_host_would_run_is_reported(tmp_path, body, count):
    assert len(findings(write_skill(tmp_path, body), rule="skill-accidental-command")) == count


@pytest.mark.parametrize(
    ("allowed", "body", "missing"),
    [
        ("Read Grep", "```sh\n# count\nwc -l beds.csv\n```", ["Bash"]),
        ("[Read]", "Run `python sow.py`.", ["Bash"]),
        ("Read, Bash(wc *)", "```sh\nwc -l beds.csv\n```", []),
        ("Read", "```python\nimport beds\n```", []),
        ("Read", "Use the `Write` tool, then call `mcp__beds__sow`.", ["Write", "mcp__beds__sow"]),
        ("mcp__beds__*", "Call `mcp__beds__sow`, and use Write-ahead logs.", []),
    ],
)
def test_allowed_tools_must_cover_the_steps(tmp_path, allowed, body, missing):
    folder = write_skill(tmp_path, body, extra=f"allowed-tools: {allowed}\n")
    assert [p for f in findings(folder, rule="skill-allowed-tools") for p in f.parts] == missing


def test_a_mark_that_ends_a_text_in_a_code_sample_is_only_a_hint(tmp_path):
    sample = "```js\nreturn `Hello, ${name}!`; const b = `x`\n```\n"
    assert verdicts(write_skill(tmp_path, sample)) == ["skill-accidental-command:hint"]
