import random

import pytest

from toolhone.scripts.shell import commands, script_call


def script_calls(text):
    return list(filter(None, map(script_call, commands(text))))


@pytest.mark.parametrize(
    "line",
    [
        "python scripts/loft.py weigh --unit kg",
        "cd /skill && python3 -u ./scripts/loft.py weigh --unit=kg 2>&1",
        "uv run --with rich scripts/loft.py weigh --unit kg",
        'A=1 timeout 30 env B=2 "${SKILL_DIR}/scripts/loft.py" weigh \\\n  --unit kg',
        "/venv/bin/python -m scripts.loft weigh > out.txt --unit kg",
        "bash -lc 'python loft.py weigh --unit kg'",
        'echo "$(uv run python loft.py weigh --unit kg)"',
        'LOFT="python scripts/loft.py"; $LOFT weigh --unit kg',
        "for bird in a b; do poetry run python loft.py weigh --unit kg $bird; done",
    ],
)
def test_a_script_is_found_behind_what_launches_it(line):
    [call] = script_calls(line)
    assert (call.name, call.flags) == ("loft.py weigh", ("--unit",))


@pytest.mark.parametrize(
    "line",
    [
        "cat scripts/loft.py",
        "python -m pytest test_loft.py",
        "python -c 'import loft' a.py",
        "uv run pytest test_loft.py",
        "echo 'python loft.py'",
        "cat <<EOF\npython loft.py\nEOF",
        "# python loft.py",
        "bash -n run.sh",
    ],
)
def test_a_script_that_is_only_named_is_not_run(line):
    assert script_calls(line) == []


@pytest.mark.parametrize(
    ("line", "piped_to"),
    [
        ("python a.py | grep x | tail -3", ("grep", "tail")),
        ("cd x && python a.py 2>&1 | tail -3", ("tail",)),
        ("python a.py <<EOF | head\nx\nEOF\n", ("head",)),
        ("python a.py && ls | head", ()),
        ("python a.py; ls | head", ()),
    ],
)
def test_a_call_knows_what_its_output_goes_through(line, piped_to):
    assert script_calls(line)[0].piped_to == piped_to


def test_a_command_knows_whether_it_is_given_input():
    fed = [each.has_input for each in commands("yes | a.sh; b.sh < in; c.sh > out; d.sh <<< y")]
    assert fed == [False, True, True, False, True]


def test_any_text_can_be_read():
    pieces = [*"'\"`$(){}[]<>|&;\\\n #=-", "python ", "a.py ", "bash -c ", "<<E\n", "中", "\ud800"]
    chance = random.Random(1)
    for _ in range(500):
        text = "".join(chance.choices(pieces, k=25))
        assert all(call.command.line <= text.count("\n") for call in script_calls(text))
    assert commands("$(" * 5000 + "a" + ")" * 5000)
