import json
import subprocess
import sys

import pytest

from tests.support import invoke, invoke_json, shared, tool

STATUS = {"type": "string", "enum": ["open", "done", "held"], "default": "open"}
OLD = [
    tool("get_order", "Gets one order by its id.", ["id"], id="The order."),
    tool("list_orders", "Lists the orders.", status=STATUS),
]
NEW = [
    tool("fetch_order", "Gets one order by its id.", ["id"], id="The order."),
    tool(
        "list_orders",
        "Lists the orders.",
        ["shop"],
        shop="",
        status=STATUS | {"enum": ["open", "done"]},
    ),
]
SERVER = """
import toolhone
tools = toolhone.Toolset("shop")
tools.tool(lambda: "Tea", name="{}", description="Gets the dish of the day.", effect="read")
toolhone.serve(tools)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save("old.json", OLD)
    save("new.json", NEW)
    return tmp_path


def save(name, tools):
    with open(name, "w") as file:  # noqa: PTH123
        json.dump({"tools": tools}, file)


def said(document, severity="error"):
    return [(f["subject"], f["message"]) for f in document["findings"] if f["severity"] == severity]


def test_a_rename_a_required_parameter_and_a_lost_choice_each_break():
    status, document = invoke_json("diff", "old.json", "new.json")
    assert (status, document["bump"]) == (1, "major")
    assert said(document) == [
        ("get_order", "It was renamed to `fetch_order`. Whatever uses the old name fails."),
        ("list_orders", "`shop` is new and required. Calls without it fail."),
        ("list_orders", '`status` no longer accepts "held".'),
    ]


OUT = {"type": "object", "properties": {"total": {"type": "integer"}}, "required": ["total"]}


@pytest.mark.parametrize(
    ("change", "bump", "found"),
    [
        ({}, "none", []),
        ({"description": "Counts them all."}, "patch", ["hint wording-changed"]),
        ({"annotations": {"readOnlyHint": True}}, "minor", ["warning annotations-changed"]),
        (
            tool("count", "Counts.", status=STATUS | {"default": "done"}),
            "minor",
            ["warning default-changed"],
        ),
        (tool("count", "Counts.", status=STATUS, shop=""), "minor", ["hint input-widened"]),
        (tool("count", "Counts."), "major", ["error input-narrowed"]),
        ({"outputSchema": OUT | {"required": []}}, "major", ["error output-broken"]),
        ({"outputSchema": {"type": "object"}}, "major", ["error output-broken"]),
        ({"outputSchema": None}, "major", ["error output-broken"]),
    ],
)
def test_each_change_has_its_severity_and_version(change, bump, found):
    old = tool("count", "Counts.", extra={"outputSchema": OUT}, status=STATUS)
    save("old.json", [old])
    save("new.json", [old | change])
    status, document = invoke_json("diff", "old.json", "new.json")
    assert [f"{f['severity']} {f['rule']}" for f in document["findings"]] == found
    assert (document["bump"], status) == (bump, int(bump == "major"))


def test_a_break_can_be_accepted_with_a_reason(folder):
    (folder / "toolhone.toml").write_text(
        '[check]\nignore = ["schema"]\n'
        '[[suppress]]\nrule = "name-removed"\nsubject = "get_order"\nreason = "Version 2."'
    )
    status, document = invoke_json("diff", "old.json", "new.json")
    assert (status, len(said(document))) == (1, 2)
    assert [(f["subject"], f["reason"]) for f in document["accepted"]] == [
        ("get_order", "Version 2.")
    ]


def test_the_comment_leads_with_the_verdict_and_keeps_text_as_text():
    save("new.json", [*NEW, tool("<img src=x>|@all", "Sends mail.")])
    lines = invoke("diff", "old.json", "new.json", "--format", "markdown").stdout.splitlines()
    assert lines[0] == "### toolhone: 3 breaking changes. Raise the major version"
    assert any(line.startswith(r"| \<img src=x\>\|@&#8203;all |") for line in lines)


def git(*words):
    identity = ["-c", "user.name=T", "-c", "user.email=t@example.com"]
    subprocess.run(["git", *identity, *words], check=True, capture_output=True)


def test_a_side_may_be_a_revision_of_a_file_or_of_skills(folder):
    skill = folder / "skills/tea/SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text("---\nname: tea\ndescription: Use to brew tea.\n---\nBoil water.\n")
    for words in (["init"], ["add", "."], ["commit", "-m", "First"]):
        git(*words)
    save("old.json", NEW)
    skill.write_text(skill.read_text().replace("name: tea", "name: brew"))
    assert len(said(invoke_json("diff", "git:HEAD:old.json", "old.json")[1])) == 3
    _, document = invoke_json("diff", "git:HEAD:tea", "tea", cwd="skills")
    assert said(document) == [
        ("tea", "It was renamed to `brew`. Whatever uses the old name fails.")
    ]
    for wrong in ("git:HEAD:none.json", "git:nowhere:old.json", "git:--output=x:old.json"):
        assert invoke("diff", wrong, "old.json").returncode == 2


def test_the_configuration_names_the_server_once(folder):
    (folder / "server.py").write_text(SERVER.format("get_dish"))
    assert invoke_json("diff", "--connect")[1]["error"]["code"] == "USAGE"
    command = json.dumps([sys.executable, "server.py"])
    (folder / "toolhone.toml").write_text(f"[server]\ncommand = {command}\n")
    assert "--save tools.json" in invoke_json("diff", "--connect")[1]["error"]["fix"]
    _, checked = invoke_json("check", "--connect", "--save", "tools.json")
    assert "get_order" not in [each["name"] for each in checked["tools"]]
    assert invoke_json("probe", "--connect")[1]["calls"][0]["tool"] == "get_dish"
    (folder / "server.py").write_text(SERVER.format("get_special"))
    status, document = invoke_json("diff", "--connect")
    assert (status, said(document)[0][0]) == (1, "get_dish")


def test_a_baseline_fails_on_a_break_until_it_is_updated():
    options = ["--baseline", "baseline.json"]
    invoke("check", "old.json", *options, "--update-baseline")
    status, document = invoke_json("check", "new.json", *options)
    assert (status, len(said(document))) == (1, 3)
    assert any("renamed" in change["summary"] for change in document["baseline"]["changes"])
    assert invoke("check", "new.json", *options, "--update-baseline").returncode == 0


@pytest.mark.parametrize(
    "words",
    [
        ["--save", "mine.json"],
        ["--save", "old.json"],
        ["--update-baseline", "--baseline", "mine.json"],
    ],
)
def test_check_writes_over_neither_its_input_nor_a_file_of_another_kind(folder, words):
    (folder / "mine.json").write_text('{"name": "mine"}')
    before = {path: path.read_text() for path in folder.iterdir()}
    assert invoke_json("check", "old.json", *words)[1]["error"]["code"] == "WOULD_OVERWRITE"
    assert {path: path.read_text() for path in folder.iterdir()} == before


def test_a_servers_source_is_answered_with_how_to_start_it(folder):
    (folder / "server.ts").write_text("const a: string = 1")
    assert "-- npx tsx server.ts" in invoke_json("check", "server.ts")[1]["error"]["fix"]


def test_real_lists_do_not_differ_from_themselves_reordered(folder):
    for path in sorted(shared("data/servers").glob("*.json"))[::6]:
        (folder / "new.json").write_text(json.dumps(json.loads(path.read_text()), sort_keys=True))
        assert invoke_json("diff", path, "new.json")[1]["bump"] == "none"


def test_a_skills_scripts_are_compared_too(folder):
    (folder / "tea/scripts").mkdir(parents=True)
    (folder / "tea/SKILL.md").write_text("---\nname: tea\ndescription: Use to brew.\n---\nBrew.\n")
    script = folder / "tea/scripts/brew.py"
    code = (
        "import argparse\np = argparse.ArgumentParser()\np.add_argument('--{}')\np.parse_args()\n"
    )
    script.write_text(code.format("minutes"))
    for words in (["init"], ["add", "."], ["commit", "-m", "First"]):
        git(*words)
    script.write_text(code.format("time"))
    message = "`minutes` gave way to `time`. Calls that send it break."
    assert said(invoke_json("diff", "git:HEAD:tea", "tea")[1]) == [("tea/brew", message)]
    sides = ("scripts:git:HEAD:tea/scripts", "scripts:tea/scripts")
    assert said(invoke_json("diff", *sides)[1]) == [("brew", message)]


KIND = {"type": "string", "description": "One of 'local', 'remote' or 'all'."}
SIZE = {"type": "integer", "description": "How many to list. At most 50."}
KINDS = {"type": "array", "items": {"type": "string"}, "description": KIND["description"]}


@pytest.mark.parametrize(
    ("old", "added", "severity"),
    [
        (KIND, {"enum": ["all", "local", "remote"]}, "warning"),
        (KINDS, {"items": {"type": "string", "enum": ["local", "remote", "all"]}}, "warning"),
        (SIZE, {"maximum": 50}, "warning"),
        (KIND, {"enum": ["local", "remote"]}, "error"),
        (KIND | {"description": "Such as 'local' or 'all'."}, {"enum": ["local", "all"]}, "error"),
        (SIZE, {"maximum": 49}, "error"),
        (SIZE, {"maximum": 50, "minimum": 1}, "error"),
    ],
)
def test_enforcing_what_the_description_said_is_no_break(old, added, severity):
    save("old.json", [tool("list_branches", "Lists branches.", kind=old)])
    save("new.json", [tool("list_branches", "Lists branches.", kind=old | added)])
    status, document = invoke_json("diff", "old.json", "new.json")
    (found,) = document["findings"]
    assert (found["severity"], status) == (severity, int(severity == "error"))
    assert ("The old description said so" in found["message"]) == (severity == "warning")


def test_a_further_branch_of_a_tagged_union_breaks_nothing():
    def shapes(*tags):
        each = [{"properties": {"kind": {"const": tag}}, "required": ["kind"]} for tag in tags]
        return [tool("draw", "Draws.", shape={"oneOf": [{"type": "object"} | e for e in each]})]

    save("old.json", shapes("dot", "line"))
    save("new.json", shapes("dot", "line", "arc"))
    assert said(invoke_json("diff", "old.json", "new.json")[1]) == []


@pytest.mark.parametrize("order", [("old.json", "new.json"), ("new.json", "old.json")])
def test_a_definition_that_two_fields_share_is_no_change(order):
    def shipping(address, **more):
        schema = {"type": "object", "properties": {"home": address, "work": address}, **more}
        return [{"name": "ship", "inputSchema": schema, "outputSchema": schema}]

    address = {"type": "object", "properties": {"town": {"type": "string", "default": "Ely"}}}
    save("old.json", shipping(address))
    save("new.json", shipping({"$ref": "#/$defs/Address"}, **{"$defs": {"Address": address}}))
    assert invoke_json("diff", *order)[1]["findings"] == []
