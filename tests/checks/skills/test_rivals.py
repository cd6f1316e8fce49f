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
        "Useful for various tasks.",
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


RIVALS = """
commit-writer: Writes a git commit message from the staged changes. Use when the user asks for a commit message.
commit-summary: Drafts the message for a commit by reading the staged diff. Use when the user wants help describing their changes in git.

invoice-chaser: Drafts reminder emails for overdue invoices. Use when a client has not paid on time.
payment-reminder: Writes a polite email reminding a customer about an unpaid invoice. Use when a payment is overdue.

trip-planner: Plans a day-by-day itinerary for a trip. Use when the user names a destination and travel dates.
holiday-schedule: Builds a daily travel itinerary from a destination and dates. Use when someone asks to plan a holiday.

cv-polish: Improves the wording and layout of a resume. Use when the user shares a resume and wants it improved for a job application.
resume-editor: Edits a resume for clearer wording. Use when the user pastes their CV before applying for a job.

meal-plan: Plans a week of dinners and makes the shopping list. Use when the user asks what to cook this week.
weekly-menu: Suggests seven dinners with a grocery list. Use when the user wants a meal plan for the week.

flashcards: Turns lecture notes into flashcards with questions and answers. Use when the user wants to revise for an exam.
study-cards: Makes question and answer cards from class notes. Use when the user is studying for a test or exam.

cv-polish: Improves a CV for a job application. Use when the user shares a CV and wants it improved.
resume-review: Reviews and rewrites a resume for a job. Use when the user pastes a resume and asks for feedback.

zhoubao: 把本周工作整理成周报。用户要写周报时使用。
work-report: 根据一周的工作记录生成周报。当用户需要周报或每周总结时使用。

huiyi-jiyao: 把会议录音稿整理成会议纪要，列出决定和待办事项。当用户提供会议记录并要求总结时使用。
huiyi-zongjie: 总结会议记录，提取待办事项和决定。当用户贴上会议录音稿想要摘要时使用。
"""
NEIGHBOURS = """
prune-roses: Explains where and when to prune roses. Use when the user asks about cutting back a rose bush.
prune-apples: Explains where and when to prune apple trees. Use when the user asks about cutting back an apple tree.

csv-to-json: Converts a CSV file to JSON. Use when the user has CSV data and wants JSON.
json-to-csv: Converts a JSON file to CSV. Use when the user has JSON data and wants CSV.

jira-tickets: Files bug tickets in Jira with steps to reproduce. Use when the user reports a bug for Jira.
bug-filing: Files bug tickets in Linear with steps to reproduce. Use when the user reports a bug for Linear.

contacts-import: Imports contacts from a vCard file into the address book. Use when the user has a vCard file of contacts.
contacts-export: Exports contacts from the address book to a vCard file. Use when the user wants a vCard file of contacts.

short-recap: Summarises a meeting transcript in three lines. Use when the user wants a meeting summary; for a formal record use full-minutes.
full-minutes: Summarises a meeting transcript as minutes. Use when the user wants a meeting summary.

create-spec: Create a specification file for the solution. Use when the user wants a new specification.
update-spec: Update a specification file for the solution. Use when the user wants a changed specification.

meeting-agenda: Drafts the agenda for an upcoming meeting. Use when the user is preparing a meeting and lists topics.
meeting-minutes: Turns a meeting transcript into minutes. Use when the user shares a transcript after a meeting.

trip-pack: Makes a packing list for a trip. Use when the user asks what to pack for a holiday.
trip-budget: Estimates the cost of a trip. Use when the user asks how much a holiday will cost.

bread-scaling: Scales a bread recipe to a new number of loaves. Use when the user wants a bigger or smaller batch of bread.
jam-batches: Scales a jam recipe to a new number of jars. Use when the user wants a bigger or smaller batch of jam.
"""


def overlap(root, pair):
    for line in pair.strip().split("\n"):
        name, description = line.split(": ", 1)
        write_skill(root, name=name, description=description)
    return findings(root, rule="skill-overlap")


@pytest.mark.parametrize("pair", RIVALS.split("\n\n"), ids=lambda pair: pair.split()[0])
def test_skills_that_claim_the_same_requests_are_one_finding(tmp_path, pair):
    [found] = overlap(tmp_path, pair)
    assert len({found.subject, *found.related}) == 2


@pytest.mark.parametrize("pair", NEIGHBOURS.split("\n\n"), ids=lambda pair: pair.split()[0])
def test_siblings_opposites_and_skills_that_name_each_other_are_left_alone(tmp_path, pair):
    assert overlap(tmp_path, pair) == []
