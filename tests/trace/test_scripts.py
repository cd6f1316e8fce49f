"""Shell calls, split by the script that they ran."""

import pytest

from tests.trace.logs import claude, claude_call, save, stats_of

LOFT = "python .claude/skills/loft/scripts/loft.py"
USAGE = "usage: loft.py [-h] {weigh}\nloft.py: error: unrecognized arguments: "


def bash(command, output="ok", code=0):
    text = f"Exit code {code}\n{output}" if code else output
    return claude_call("Bash", text, bool(code), {"command": command})


@pytest.fixture
def counted(tmp_path):
    return lambda *calls: stats_of(save(tmp_path / "s.jsonl", *(r for c in calls for r in c)))


def counts(stats):
    return {c.name: (c.counts.calls, c.counts.errors, c.counts.recovered) for c in stats.commands}


def rules(stats):
    return sorted((finding.rule, finding.subject) for finding in stats.findings())


def test_another_command_or_its_help_does_not_recover_a_script(counted):
    said = "Loading\nError: the scale is locked\nBye"
    tries = (bash(f"{LOFT} weigh a", said, 1) + bash("ls") for _ in range(4))
    stats = counted(*tries, bash(f"{LOFT} weigh -h"))
    assert counts(stats) == {"loft.py weigh": (5, 4, 0)}
    assert (stats.total.errors, stats.total.recovered) == (4, 0)
    assert [(name, g.example) for name, g in stats.errors] == [
        ("loft.py weigh", "Error: the scale is locked")
    ]
    assert rules(stats) == [("unrecovered-error", "loft.py weigh")]


def test_guessed_flags_are_reported_even_behind_a_pipe_and_after_recovery(counted):
    stats = counted(
        bash(f"{LOFT} weigh --kg 3", USAGE + "--kg 3", 2),
        bash(f"{LOFT} weigh --unit g --mass 3 2>&1 | tail -5", USAGE + "--mass 3"),
        bash(f"cd /app && uv run {LOFT} weigh --grams 3"),
    )
    assert counts(stats) == {"loft.py weigh": (3, 2, 2)}
    assert [(f.rule, f.parts) for f in stats.findings()] == [("guessed-flag", ("--kg", "--mass"))]


def test_output_that_keeps_being_cut_is_reported_and_no_match_is_not_its_failure(counted):
    stats = counted(
        *(bash(f"{LOFT} list | tail -{n}") for n in (5, 9)), bash(f"{LOFT} list | grep x", "", 1)
    )
    assert counts(stats) == {"loft.py list": (3, 0, 0)}
    assert rules(stats) == [("output-keeps-being-cut", "loft.py list")]


def test_a_failure_belongs_to_the_part_of_the_line_that_failed(counted):
    crash = 'Traceback (most recent call last):\n  File "a.py", line 1\nKeyError: 7\n'
    stats = counted(
        bash("python a.py && python b.py", crash, 1),
        bash("python c.py; ls x", "ls: x: No such file or directory", 1),
    )
    assert counts(stats) == {"a.py": (1, 1, 0), "b.py": (1, 0, 0), "c.py": (1, 0, 0)}
    assert {(name, g.example[:11]) for name, g in stats.errors} == {
        ("a.py", "KeyError: 7"),
        ("Bash", "ls: x: No s"),
    }


def test_a_script_that_the_agent_is_writing_gets_no_finding(counted):
    made = claude_call("Write", arguments={"file_path": "/app/try.py", "content": "x"})
    stats = counted(made, *(bash("python try.py", "NameError: x", 1) for _ in range(4)))
    assert (counts(stats), rules(stats)) == ({"try.py": (4, 4, 0)}, [])


def test_an_exit_code_that_comes_with_a_later_poll_is_the_scripts(counted):
    def codex(call_id, name, output, **arguments):
        call = {"type": "function_call", "call_id": call_id, "name": name, "arguments": arguments}
        result = {"type": "function_call_output", "call_id": call_id, "output": output}
        return [{"type": "response_item", "payload": payload} for payload in (call, result)]

    stats = counted(
        codex("1", "exec_command", "Process running with session ID 7\nOutput:\n", cmd="./x.sh"),
        codex("2", "write_stdin", "Process exited with code 1\nOutput:\nno disk", session_id=7),
    )
    assert [(name, group.example) for name, group in stats.errors] == [("x.sh", "no disk")]


def test_a_skills_files_are_counted_however_they_were_read(counted):
    page = claude("user", "Base directory for this skill: /srv/loft\n\n" + "x" * 357, isMeta=True)
    stats = counted(
        [*claude_call("Skill", arguments={"skill": "loft"}), page],
        claude_call("Read", "y" * 800, arguments={"file_path": "/srv/loft/references/a.md"}),
        bash("sed -n 1,9p .claude/skills/loft/references/a.md", "y" * 40),
        claude_call("Read", arguments={"file_path": "/app/src/skills/model/a.py"}),
    )
    files = {place: (use.reads, use.tokens) for place, use in stats.skill_files.items()}
    assert files == {("loft", "SKILL.md"): (1, 100), ("loft", "references/a.md"): (2, 210)}
