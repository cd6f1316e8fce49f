import pytest

from tests.checks.skills.making import findings, write_skill
from tests.scripts.samples import ARGPARSE, COMMON

SHELL = '#!/bin/sh\ncase "$1" in\n  sweep) ;;\n  air) ;;\nesac\n[ "$2" = --dry-run ]\n'
FILES = {"scripts/loft.py": ARGPARSE, "scripts/common.py": COMMON, "scripts/chores.sh": SHELL}
RUN = "python scripts/loft.py"
OPTIONS = "## Options\n\n| Flag | Use |\n|-|-|\n| --unit | a |\n| --times | b |\n"


def sh(*lines):
    return "```sh\n" + "\n".join(lines) + "\n```\n\n"


def audit(root, body, **files):
    found = findings(write_skill(root, body, files=FILES | files))
    return [each for each in found if each.rule.startswith("script-") and each.severity != "hint"]


@pytest.mark.parametrize(
    ("body", "rule", "part"),
    [
        (sh(f"{RUN} weigh tam --units kg"), "unknown-flag", "--units"),
        (sh(f"$ {RUN} weigh <bird name> \\", "  [--unit g|kg] [--fast]"), "unknown-flag", "--fast"),
        (
            sh('uv run "${SKILL_DIR}/scripts/loft.py" ring --id 1 -x | sort -r'),
            "unknown-flag",
            "-x",
        ),
        (sh("L=<skill>/scripts/loft.py") + sh("python $L ring --id 1 -x"), "unknown-flag", "-x"),
        (f"Run `{RUN} weigh --fast`.", "unknown-flag", "--fast"),
        (sh(f"{RUN} weigh tam --time 2"), "unknown-flag", "--time"),
        (sh(f"{RUN} weigh tam") + "To hurry, add `--fast`.", "unknown-flag", "--fast"),
        ("## loft.py\n\n- `--unit`: the unit\n- `--fast`: hurry", "unknown-flag", "--fast"),
        (sh("bash scripts/chores.sh sweep --fast"), "unknown-flag", "--fast"),
        (sh(f"{RUN} wiegh tam"), "unknown-subcommand", "wiegh"),
        (sh("sh scripts/chores.sh air", "sh scripts/chores.sh mop"), "unknown-subcommand", "mop"),
        (sh(f"{RUN} weigh tam -u g|lb"), "invalid-choice", "--unit"),
        (sh(f"{RUN} ring"), "wrong-arguments", "--id"),
        (sh(f"{RUN} weigh --unit kg  # it's quick"), "wrong-arguments", "bird"),
        (sh(f"{RUN} weigh tam kg"), "wrong-arguments", "kg"),
        (sh(f"{RUN} weigh tam") + "`--times` defaults to 5.", "default-differs", "--times"),
        (sh(f"{RUN} weigh tam") + "`--unit`（默认 kg）", "default-differs", "--unit"),
        (
            "## loft.py\n\n| Flag | Default |\n|-|-|\n| `--unit` | `kg` |",
            "default-differs",
            "--unit",
        ),
        (sh(f"{RUN} weigh tam") + "`--times` (default 5 weighings)", "default-differs", "--times"),
        (
            sh(f"{RUN} weigh tam") + "- `--times`: how\n  often (default 5)",
            "default-differs",
            "--times",
        ),
        (sh(f"{RUN} weigh tam") + "- `--unit kg` (default): big", "default-differs", "--unit"),
        (
            sh(f"{RUN} weigh tam") + "Use `--unit` (default g) and `--times` (default 5).",
            "default-differs",
            "--times",
        ),
        (sh(f"{RUN} ring --id 1") + OPTIONS + "| --fast | hurry |", "unknown-flag", "--fast"),
        (sh(f"{RUN} weigh --times [NUMBER]"), "wrong-arguments", "bird"),
        ("It never guesses:\n\n" + sh(f"{RUN} ring"), "wrong-arguments", "--id"),
        (sh("python -m scripts.loft ring"), "wrong-arguments", "--id"),
        (sh(f"{RUN} ring  # don't weigh it"), "wrong-arguments", "--id"),
        (
            "Ring each bird that we mean to race at some future date.\n\n" + sh(f"{RUN} ring"),
            "wrong-arguments",
            "--id",
        ),
        (sh("./scripts/chores.sh sweep"), "not-executable", "scripts/chores.sh"),
        (sh("python a/herbs/scripts/fly.py"), "not-found", "a/herbs/scripts/fly.py"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_page_that_has_drifted_from_its_script_is_a_warning(tmp_path, body, rule, part):
    [found] = audit(tmp_path, body)
    assert (found.rule, found.parts, found.subject) == (f"script-{rule}", (part,), "herbs")


@pytest.mark.parametrize(
    "body",
    [
        sh(f"{RUN} weigh <bird> [--unit {{g,kg}}] [--round | --no-round] > out.txt 2>&1"),
        sh(f"{RUN} <command> [options]", f"{RUN} ring ...", f"{RUN} --help"),
        sh(f'{RUN} weigh "tam [the] <first> | o\'hara" -u UNIT --times=$N | sort --reverse'),
        sh(f"{RUN} weigh \\  # any bird", "  tam"),
        sh(f"{RUN} ring", "  --id 7"),
        sh(f"{RUN} weigh tam", "It's 412 g (dry).", f"{RUN} ring --id 7"),
        sh("# Do not run this", f"{RUN} ring"),
        sh(f"{RUN} ring --id 1") + OPTIONS + "| --stat | c |\n| --oneline | d |",
        sh(f"{RUN} weigh tam") + "- `--times`: in each `--unit` (default: 3 times)",
        sh("# Wrong:", f"{RUN} weigh tam --fast"),
        sh("python skills/other/scripts/loft.py --fast", "python tools/loft.py --fast"),
        sh("python /mnt/skills/public/other/scripts/loft.py --fast"),
        sh(f"{RUN} weigh tam", "git log --stat") + "Add `--oneline` for less.",
        sh(f"{RUN} weigh tam") + "There is no `--fast`. `--times` (default: 3) can be raised.",
        f"Use `{RUN} ring`, or see `scripts/loft.py`.",
        sh("bash scripts/chores.sh sweep --dry-run"),
        "```\nscripts/loft.py    # the books\nphoto -> (loft.py --round)\n```",
    ],
    ids=lambda body: body[-40:],
)
def test_commands_as_authors_write_them_get_nothing(tmp_path, body):
    assert audit(tmp_path, body) == []


def test_one_renamed_flag_is_one_finding_with_every_place_and_the_new_name(tmp_path):
    use = sh(f"{RUN} weigh tam \\", "  --units kg")
    [found] = audit(tmp_path, use + "See [more](more.md).", **{"more.md": use + use})
    assert (found.location.line, len(found.evidence["places"])) == (10, 3)
    assert "`--unit` for `--units`" in found.fix


def test_help_that_states_another_default_is_reported_in_the_script(tmp_path):
    code = ARGPARSE.replace("%(default)s", "5")
    [found] = audit(tmp_path, sh(f"{RUN} weigh tam"), **{"scripts/loft.py": code})
    assert (found.rule, found.location.path.endswith("loft.py")) == ("script-default-differs", True)


def test_a_default_that_only_the_help_states_is_held_against_the_page(tmp_path):
    code = ARGPARSE.replace("default=3, ", "").replace("%(default)s", "4")
    body = sh(f"{RUN} weigh tam") + "`--times` defaults to 3."
    [found] = audit(tmp_path, body, **{"scripts/loft.py": code})
    assert "defaults to 4, but the page says 3" in found.message


def test_a_default_with_a_colon_is_read_whole(tmp_path):
    code = ARGPARSE.replace("default=3", "default='16:9'").replace("type=int, ", "")
    body = sh(f"{RUN} weigh tam") + "`--times` (default: 16:9)"
    assert audit(tmp_path, body, **{"scripts/loft.py": code}) == []


@pytest.mark.parametrize(
    ("declared", "page", "count"),
    [
        ("type=int, default=10000", "`--x` (default: 10,000)", 0),
        ("type=int, default=30000", "`--x` (default: 30 seconds)", 0),
        ("default='5,20'", "`--x` (default: 5,20)", 0),
        ("default='out'", "`--x` (default: reports/)", 1),
        ("default='black'", "`--x` (default: white)", 1),
        ("default='en'", "`--x` (default: English)", 0),
        ("default='log'", "`--x` (default: stdout)", 0),
        ("choices=['BUY', 'SELL']", sh("python scripts/x.py --x LONG"), 1),
        ("choices=['BUY', 'SELL']", sh("python scripts/x.py --x X"), 0),
    ],
)
def test_a_value_is_read_as_its_author_meant_it(tmp_path, declared, page, count):
    code = f"import argparse\np = argparse.ArgumentParser()\np.add_argument('--x', {declared})\n"
    files = {"scripts/x.py": code + "p.parse_args()"}
    assert len(audit(tmp_path, sh("python scripts/x.py") + page, **files)) == count


def test_a_script_that_waits_for_typing_is_reported_unless_it_is_fed(tmp_path):
    files = {"scripts/ask.py": "input('Name? ')"}
    [found] = audit(tmp_path, sh("python scripts/ask.py"), **files)
    assert found.rule == "script-waits-for-input"
    assert audit(tmp_path, sh("echo Tam | python scripts/ask.py"), **files) == []


def test_unread_parsers_and_clashing_flags_are_hints(tmp_path):
    other = ARGPARSE.replace("from common", COMMON.replace("'unit'", "'user'") + "#")
    body = sh(f"{RUN} weigh tam", "python scripts/who.py weigh tam", "sh scripts/chores.sh air")
    folder = write_skill(tmp_path, body, files=FILES | {"scripts/who.py": other})
    assert {(f.rule, f.parts) for f in findings(folder)} == {
        ("script-not-checked", ("scripts/chores.sh",)),
        ("script-flag-clash", ("-u",)),
    }
