# ruff: noqa: E501
import pytest

from tests.checks.skills.making import findings, write_skill


@pytest.mark.parametrize(
    "description",
    [
        "Sharpens knives. Reach for it if a blade has gone dull.",
        "For requests about sourdough that will not rise.",
        "Use this before any release.",
        "Tax help. Triggers on VAT, invoice or receipt.",
        "Rewrites a CV. Applies whenever a résumé is pasted.",
        "Use for small audio edits.",
        "The user wants a packing list, or mentions an upcoming trip.",
        "Load after a test has failed twice.",
        "Handy for questions such as how long to boil an egg.",
        "Invoke on any pull request that touches billing.",
        "Explains a lease to tenants who ask what they are signing.",
        "Tunes a guitar. Best used in situations where no tuner is at hand.",
        "整理会议记录。当用户提供会议录音稿时使用。",
        "適用於需要翻譯合約的情況。",
        "Hilft bei der Planung von Beeten und der Aussaat.",
    ],
)
def test_an_occasion_counts_in_any_wording(tmp_path, description):
    assert findings(write_skill(tmp_path, description=description)) == []


@pytest.mark.parametrize(
    "description",
    [
        "Helps with bicycles.",
        "A collection of spreadsheet utilities.",
        "Utilities for working with dates.",
        "Wine pairing. Use when needed.",
        "A helpful skill for gardening.",
        "处理文档。",
    ],
)
def test_a_description_with_no_occasion_is_a_warning(tmp_path, description):
    [found] = findings(write_skill(tmp_path, description=description))
    assert (found.rule, found.severity, found.location.line) == ("skill-no-trigger", "warning", 3)


def test_a_skill_that_only_people_start_needs_no_occasion(tmp_path):
    extra = "disable-model-invocation: true\n"
    folder = write_skill(tmp_path, description="Deploys.", extra=extra)
    assert findings(folder, rule="skill-no-trigger") == []


def test_a_long_description_with_no_occasion_is_a_lead(tmp_path):
    description = "Reads, writes and merges PDF forms, tables, scans and digital signatures."
    [found] = findings(write_skill(tmp_path, "## When to use", description=description))
    assert (found.rule, found.basis, "line 8" in found.fix) == ("skill-no-trigger", "lead", True)


def overlap(root, **descriptions):
    for name, description in descriptions.items():
        write_skill(root, name=name, description=description)
    return findings(root, rule="skill-overlap")


@pytest.mark.parametrize(
    ("minutes", "recap"),
    [
        (
            "Turns a meeting transcript into decisions and action items. Use for a meeting summary.",
            "Lists a transcript's action items and decisions. Use when asked for a meeting summary.",
        ),
        (
            "把会议记录整理成纪要，列出待办事项。用户要总结会议时使用。",
            "整理会议记录，列出待办事项。用户要总结会议时使用。",
        ),
    ],
)
def test_descriptions_in_much_the_same_words_are_one_lead(tmp_path, minutes, recap):
    [found] = overlap(tmp_path, minutes=minutes, recap=recap, rota="Use when parking is short.")
    assert (found.subject, found.related, found.basis) == ("minutes", ("recap",), "lead")


def test_a_copied_description_is_a_warning(tmp_path):
    text = "Use when the user wants a meeting summary."
    [found] = overlap(tmp_path, minutes=text, recap=text, digest=text)
    assert (found.severity, len(found.related)) == ("warning", 2)


def test_skills_that_name_each_other_are_left_alone(tmp_path):
    text = "Sums up a transcript. Use when the user wants a meeting summary"
    assert overlap(tmp_path, minutes=f"{text}.", recap=f"{text}, else minutes.") == []
