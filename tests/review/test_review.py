import json
import re
import shutil
import subprocess

import pytest

from tests.mock_provider import MockProvider
from tests.support import EXAMPLES, invoke, invoke_json, tool

FETCH = tool("web_fetch", "Download a page and return its text.", url="The page's address.")
INGEST = tool("web_ingest", "Bring an online article in as prose.", link="Where it is.")
DRAW = tool("draw", "Draw in the mode set by the previous call.", prompt="What is shown.")
SAME = {
    "rule": "same-job",
    "subject": "web_fetch",
    "related": ["web_ingest"],
    "quote": "Download a page",
    "message": "Both return a page's text.",
    "fix": "Remove web_ingest.",
}
MODE = SAME | {"rule": "hidden-target", "subject": "draw", "related": [], "quote": "the mode set"}
MODE["message"] = "No argument names the mode."


class Project:
    def __init__(self, folder):
        self.folder, self.file = folder, folder / "toolhone-review.json"
        self.write(FETCH, INGEST, DRAW)

    def write(self, *tools, name="tools.json"):
        (self.folder / name).write_text(json.dumps({"tools": tools}, indent=1))

    def run(self, *args):
        return invoke(*args, cwd=self.folder)

    def json(self, *args, **options):
        return invoke_json(*args, cwd=self.folder, **options)[1]

    def answer(self, *findings, args=("tools.json",), **more):
        reply = json.dumps({"findings": findings, **more})
        return self.json("review", *args, "--replies", "-", input=reply)

    def briefs(self, *args):
        found = self.json("review", *(args or ["tools.json"]), "--brief")
        return [brief["text"] for brief in found["briefs"]]

    def judged(self, *args):
        found = self.json("check", *(args or ["tools.json"]))["findings"]
        return [finding for finding in found if finding["basis"] == "judged"]


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture
def studio(tmp_path):
    shutil.copytree(EXAMPLES / "studio/skills", tmp_path / "skills")
    return Project(tmp_path)


def part_of(brief):
    return re.search(r'"part": "(\w+)"', brief)[1]


def asked_in(brief):
    return re.findall(r"(?m)^=== tool (\S+)", brief)


def test_check_repeats_a_review_wherever_the_source_is(project):
    assert project.answer(SAME, MODE, judge="Some Model")["review"]["kept"] == 2
    (project.folder / "tools.json").rename(project.folder / "moved.json")
    found = {f["rule"]: f for f in project.judged(project.folder / "moved.json")}
    assert found["same-job"]["severity"] == "warning"
    assert found["same-job"]["location"]["pointer"] == "/description"
    assert found["hidden-target"]["evidence"] == {"judge": "Some Model", "quote": "the mode set"}
    assert "Reviewed by Some Model" in project.run("check", "moved.json").stdout


@pytest.mark.parametrize(
    ("wrong", "reason"),
    [
        ({"quote": "Downloads any page"}, "does not have the quote"),
        ({"quote": "the mode set"}, "does not have the quote"),
        ({"quote": "a"}, "does not have the quote"),
        ({"quote": ""}, "does not have the quote"),
        ({"subject": "web_fetcher"}, "Did you mean `web_fetch`?"),
        ({"related": ["web_scrape"]}, "web_scrape"),
        ({"rule": "too-ugly"}, "no such rule"),
        ({"rule": "duplicate-name"}, "no such rule"),
        ({"rule": "skill-overlap"}, "no such rule"),
        ({"fix": " "}, "`fix`"),
    ],
)
def test_what_cannot_be_verified_is_dropped_and_counted(project, wrong, reason):
    (dropped,) = project.answer(SAME | wrong, MODE)["review"]["dropped"]
    assert reason in dropped["reason"]
    assert [found["rule"] for found in project.judged()] == ["hidden-target"]


def test_an_answer_that_is_all_invented_is_no_clean_review(project):
    assert project.answer(SAME | {"quote": "made up"})["error"]["code"] == "BAD_REPLY"
    assert not project.file.exists()


def test_a_dropped_finding_can_be_sent_again(project):
    part = part_of(project.briefs()[0])
    project.answer(SAME | {"quote": "made up"}, MODE, part=part)
    project.answer(SAME, MODE, part=part)
    assert len(project.judged()) == 2


def test_an_answer_to_text_that_has_changed_is_refused(project):
    part = part_of(project.briefs()[0])
    project.write(FETCH, INGEST, DRAW | {"description": "Draw."})
    assert project.answer(SAME, part=part)["error"]["code"] == "STALE_REPLY"


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        ({"description": "Draw one picture, and return its id."}, None),
        ({"parameters": {"mode": {"description": "x"}}}, "no parameter `mode`"),
        ({"descripton": "Draw."}, "Did you mean `description`?"),
        ({"name": "web_fetch"}, "duplicate-name"),
        ({"description": "Draw one picture.\x1b[2J"}, "control"),
        ("Say which mode", "must be an object"),
    ],
)
def test_an_edit_must_apply_and_bring_nothing_new(project, edit, reason):
    dropped = project.answer(MODE | {"edit": edit})["review"]["dropped_edits"]
    (found,) = project.judged()
    assert found.get("edit") == (None if reason else edit)
    assert [reason in one["reason"] for one in dropped] == ([True] if reason else [])


def test_a_second_review_asks_only_about_a_change_and_what_it_touches(project):
    verbs = ("list", "add", "drop", "find", "rate")
    more = [
        tool(f"{verb}_{thing}", f"{verb} the {thing} of one shelf. " * 6, shelf="Its label.")
        for verb in verbs
        for thing in ("books", "maps", "films", "songs")
    ]
    project.write(FETCH, INGEST, DRAW, *more)
    (first,) = project.briefs()
    project.answer(SAME, MODE)
    assert project.briefs() == []

    project.write(FETCH, INGEST | {"description": "Index an article."}, DRAW, *more)
    assert [found["rule"] for found in project.judged()] == ["hidden-target"]
    report = project.json("check", "tools.json")
    assert report["review"]["unreviewed"] == ["web_fetch", "web_ingest"]
    (second,) = project.briefs()
    assert asked_in(second) == ["web_fetch", "web_ingest"]
    assert SAME["message"] in second
    assert len(second) < len(first) / 3

    project.answer()
    assert project.json("check", "tools.json")["review"]["unreviewed"] == []
    assert SAME["message"] not in project.file.read_text()
    assert len(project.judged()) == 1


def test_again_replaces_what_was_found(project):
    project.answer(SAME, MODE)
    assert len(asked_in(project.briefs("tools.json", "--again")[0])) == 3
    project.answer(MODE, args=["tools.json", "--again"])
    assert len(project.judged()) == 1


def test_ci_can_require_a_current_review(project):
    assert project.run("check", "tools.json", "--require-review").returncode == 1
    project.answer(SAME)
    (project.folder / "toolhone.toml").write_text("[check]\nrequire_review = true\n")
    assert project.run("check", "tools.json").returncode == 0
    project.write(FETCH, INGEST, DRAW | {"description": "Draw one picture of a prompt."})
    failed = project.run("check", "tools.json")
    assert (failed.returncode, "1 tool: draw" in failed.stdout) == (1, True)


def test_a_judged_finding_is_suppressed_like_any_other(project):
    project.answer(SAME, MODE)
    entry = '[[suppress]]\nrule = "same-job"\nsubject = "web_ingest"\nreason = "Both are used."\n'
    (project.folder / "toolhone.toml").write_text(entry)
    assert [found["rule"] for found in project.judged()] == ["hidden-target"]
    assert project.judged("tools.json", "--ignore", "state") == []


def test_a_lead_goes_to_the_reviewer_and_is_gone_once_answered(project):
    project.write(tool("close", "Close the currently selected tab."), FETCH)

    def leads():
        found = project.json("check", "tools.json")["findings"]
        return [f for f in found if (f["basis"], f["rule"]) == ("lead", "hidden-target")]

    assert leads()
    assert "- hidden-target, close:" in project.briefs()[0]
    project.answer()
    assert not leads()


def test_lists_with_the_same_names_keep_their_own_reviews(project):
    project.write(FETCH | {"description": "Download a page, or a file."}, DRAW, name="v2.json")
    project.answer(SAME)
    project.answer(MODE, args=["v2.json"])
    assert [found["rule"] for found in project.judged()] == ["same-job"]
    assert [found["rule"] for found in project.judged("v2.json")] == ["hidden-target"]


def test_a_long_list_is_split_with_neighbours_together(project):
    things = [f"{a}{b}ware" for a in "bcdfghjk" for b in "aeiou"]
    tools = [
        tool(f"{verb}_{thing}", f"About {thing}. " + "Filler text. " * 150)
        for verb in ("get", "drop")
        for thing in things
    ]
    project.write(*tools)
    briefs = project.briefs()
    parts = [set(asked_in(brief)) for brief in briefs]
    assert len(parts) > 1
    assert sum(map(len, parts)) == len(tools)
    together = [t for t in things if any({f"get_{t}", f"drop_{t}"} <= part for part in parts)]
    assert len(together) >= len(things) - 4

    project.answer(part=part_of(briefs[0]))
    assert project.briefs() == briefs[1:]


def test_a_merge_conflict_stops_check_and_review_resolves_it(project):
    project.answer()
    versions = [project.file.read_text()]
    changed = [FETCH | {"description": "Download a page now."}, DRAW | {"title": "Draw"}]
    for tools, finding in (([changed[0], INGEST, DRAW], SAME), ([FETCH, INGEST, changed[1]], MODE)):
        project.file.write_text(versions[0])
        project.write(*tools)
        project.answer(finding)
        versions.append(project.file.read_text())
    for name, text in zip(("base", "ours", "theirs"), versions, strict=True):
        (project.folder / name).write_text(text)
    merge = ["git", "merge-file", "-p", "--diff3", "ours", "base", "theirs"]
    project.file.write_bytes(subprocess.run(merge, cwd=project.folder, capture_output=True).stdout)
    project.write(changed[0], INGEST, changed[1])

    assert "merge conflict" in project.json("check", "tools.json")["error"]["message"]
    assert project.run("review", "tools.json").returncode == 0
    assert len(project.judged()) == 2


@pytest.mark.parametrize("text", ["", "[1]", '{"version": 1, "sour', '{"version": 2}', "<<<<<<< a"])
def test_a_broken_file_is_reported_and_left_alone(project, text):
    project.file.write_text(text)
    assert project.answer(SAME)["error"]["code"] == "BAD_REVIEW"
    assert project.json("check", "tools.json")["error"]["code"] == "BAD_REVIEW"
    assert project.file.read_text() == text


@pytest.mark.parametrize("output", ["text", "markdown", "github"])
def test_an_answer_stays_text(project, output):
    nasty = "\x1b[2J<img src=x> [a](http://b)\n::error::c \u202e"
    project.answer(SAME | {"message": nasty, "fix": nasty}, judge=nasty)
    shown = project.run("check", "tools.json", "--format", output).stdout
    assert "img" in shown
    assert not re.search(r"\x1b|\u202e|(?m:^::error::c)", shown + project.file.read_text())
    assert output != "markdown" or not re.search(r"(?<!\\)<img|(?<!\\)\]\(", shown)


def test_the_brief_has_what_probe_saw(project):
    seen = {"findings": [{"subject": "draw", "message": "It answered 500."}], "never_succeeded": []}
    (project.folder / "probe.json").write_text(json.dumps(seen))
    assert "- draw: It answered 500." in project.briefs("tools.json", "--probed", "probe.json")[0]
    failed = project.json("review", "tools.json", "--brief", "--probed", "tools.json")
    assert "not a report of a probe" in failed["error"]["message"]


def test_someone_must_judge(project):
    assert "--model agent:codex" in project.json("review", "tools.json")["error"]["fix"]
    assert project.json("review", "tools.json", "--model", "local")["error"]["code"] == "WEAK_MODEL"


@pytest.mark.needs("the models extra")
def test_a_model_is_asked_and_may_correct_itself(project):
    replies = ['{"findings": [{"rule": "same-job"}]}', json.dumps({"findings": [SAME]})]
    with MockProvider(first=replies) as mock:
        args = ["review", "tools.json", "--model", "openai:m", "--base-url", mock.url]
        assert project.json(*args)["review"]["judges"] == ["openai:m"]
        assert project.run(*args).returncode == 0
    assert len(mock.requests) == 2
    assert "`findings[0].quote` is required" in json.dumps(mock.requests[1])


CLASH = SAME | {
    "rule": "skill-contradiction",
    "subject": "campaign",
    "related": ["scripts/check_caption.py"],
    "quote": "It allows 280 characters",
}


def test_a_skill_is_judged_and_remembered_file_by_file(studio):
    (brief,) = studio.briefs("skills")
    assert "Make a batch of images" in brief
    assert "LIMIT = 140" in brief
    studio.answer(CLASH, args=["skills"])
    (found,) = studio.judged("skills/campaign/SKILL.md")
    assert found["location"]["path"].endswith("launch.md")
    assert found["location"]["line"] == 3

    script = studio.folder / "skills/campaign/scripts/check_caption.py"
    script.write_text(script.read_text().replace("140", "280"))
    assert studio.judged("skills") == []
    asked = studio.briefs("skills")[0].split("# Beside them")[0]
    assert re.findall(r"file (\S+)\n", asked) == ["scripts/check_caption.py", "workflows/launch.md"]


def test_a_skills_own_tests_are_not_sent_to_the_reviewer(studio):
    tests = studio.folder / "skills/campaign/evals"
    tests.mkdir()
    (tests / "results.md").write_text("Scored 9 of 10. Run prepare.py first.")
    (tests / "prepare.py").write_text("SCENARIOS = 10")
    (brief,) = studio.briefs("skills")
    assert "Scored 9" not in brief
    assert "SCENARIOS" not in brief


@pytest.mark.parametrize(
    ("file", "new", "reason"),
    [
        ("workflows/launch.md", "140", None),
        ("workflows/launch.md", "[140](gone.md)", "broken-link"),
        ("SKILL.md", "140", "exactly once"),
        ("../other.md", "140", "exactly once"),
    ],
)
def test_an_edit_of_a_skill_is_tried_on_a_copy(studio, file, new, reason):
    edit = {"replace": [{"file": file, "old": "280", "new": new}]}
    dropped = studio.answer(CLASH | {"edit": edit}, args=["skills"])["review"]["dropped_edits"]
    assert [reason in one["reason"] for one in dropped] == ([True] if reason else [])
    assert "280" in (studio.folder / "skills/campaign/workflows/launch.md").read_text()


def test_competing_skills_are_reported_only_together(studio):
    rival = studio.folder / "skills/promo"
    rival.mkdir()
    (rival / "SKILL.md").write_text("---\nname: promo\ndescription: Use for adverts.\n---\nDraw.\n")
    finding = CLASH | {"rule": "skill-overlap", "related": ["promo"], "quote": "Use for adverts"}
    studio.answer(finding, args=["skills"])
    assert studio.judged("skills")[0]["related"] == ["promo"]
    assert studio.judged("skills/campaign") == []
    assert studio.briefs("skills/campaign") == []


def test_the_example_shows_facts_and_a_current_review():
    report = invoke_json("check", "--require-review", cwd=EXAMPLES / "studio")[1]
    assert report["review"]["unreviewed"] == []
    assert {"fact", "judged"} <= {found["basis"] for found in report["findings"]}
