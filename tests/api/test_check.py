import json
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import toolhone
from tests.support import NODE_BIN, shared, tool
from toolhone.report.check import render

BROKEN = tool("tag_item", "Add tags to an item.", tags={"type": "array", "required": True})
FINE = tool("get_price", "Return the price of one item in euros.", item_id="Such as I-7.")
GIT_SERVER = [sys.executable, "-m", "mcp_server_git"]


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(content if isinstance(content, str) else json.dumps(content))
    return name


def rules(*sources, **options):
    options.setdefault("select", ["spec", "portability"])
    return sorted(finding.rule for finding in toolhone.check(*sources, **options).findings)


def refusal(*sources, **options):
    with pytest.raises(toolhone.ToolhoneError) as raised:
        toolhone.check(*sources, **options)
    return raised.value


def test_a_failing_report_explains_itself_in_an_assertion():
    report = toolhone.check([BROKEN])
    assert not report.ok
    assert '"required": true' in repr(report)
    assert toolhone.check([BROKEN], fail_on="never").ok


def test_a_rule_outranks_its_category():
    assert rules([BROKEN]) == ["array-without-items", "invalid-schema"]
    assert rules([BROKEN], ignore=["invalid-schema"]) == ["array-without-items"]
    assert rules([BROKEN], select=["invalid-schema"], ignore=["spec"]) == ["invalid-schema"]


@pytest.mark.parametrize(
    ("options", "meant"),
    [
        ({"select": ["shema"]}, "schema"),
        ({"targets": ["opnai"]}, "openai"),
        ({"only": ["tag_itm"]}, "tag_item"),
    ],
)
def test_a_slip_in_an_option_is_no_silent_pass(options, meant):
    assert f"Did you mean `{meant}`" in refusal([BROKEN], **options).message


def test_only_keeps_the_named_subject():
    assert rules([BROKEN, tool("a.b")], only=["a.*"]) == ["name-refused"]


@pytest.mark.parametrize(
    ("file", "prefix"), [("toolhone.toml", ""), ("pyproject.toml", "tool.toolhone.")]
)
def test_a_suppression_is_found_from_below_and_counted(file, prefix, monkeypatch):
    write(file, f'[[{prefix}suppress]]\nrule = "spec"\nsubject = "tag_*"\nreason = "Upstream."')
    monkeypatch.chdir(Path(write("deep/tools.json", [BROKEN])).parent)
    report = toolhone.check("tools.json")
    assert (report.ok, report.to_json()["suppressed"]) == (True, 1)


@pytest.mark.parametrize(
    ("config", "named"),
    [
        ('[[suppress]]\nrule = "spec"', "suppress[0].reason"),
        ('[check]\nignore = ["nothing"]', "check.ignore"),
        ("[chek]", "Did you mean `check`"),
        ("version = 2", "`version`"),
        ("[check", "not valid TOML"),
    ],
)
def test_a_broken_configuration_names_the_key(config, named):
    write("toolhone.toml", config)
    error = refusal([FINE])
    assert (error.code, named in error.message) == ("AUDIT_SETUP_ERROR", True)


def test_a_baseline_lets_old_findings_pass_and_prices_what_changed():
    assert "--update-baseline" in refusal([BROKEN], baseline="base.json").fix
    assert toolhone.check([BROKEN], baseline="base.json", update_baseline=True).ok
    moved = toolhone.check([FINE, BROKEN], baseline="base.json", select=["spec"])
    assert moved.ok
    added = {
        "kind": "tool",
        "name": "get_price",
        "change": "added",
        "tokens": moved.tools[0].tokens,
        "summary": f"The tool is new, and has {moved.tools[0].tokens} tokens.",
    }
    assert moved.to_json()["baseline"] == {"known": 1, "changes": [added]}

    worse = json.loads(json.dumps(BROKEN))
    worse["inputSchema"]["properties"]["note"] = {"type": "str"}
    report = toolhone.check([worse], baseline="base.json", select=["spec"])
    assert [finding.parts for finding in report.findings] == [("note",)]
    assert "`note` is new, and optional." in render(report)


def test_a_baseline_does_not_hide_a_warning_that_became_an_error():
    toolhone.check([BROKEN], baseline="base.json", update_baseline=True)
    assert rules([BROKEN], baseline="base.json", targets=["openai"]) == ["array-without-items"]


def test_a_folder_gives_its_tools_and_a_damaged_list_hides_nothing():
    write("a/TOOLS.JSON", [FINE])
    write("package.json", {"name": "app", "description": "An app.", "tools": ["eslint"]})
    write("b/cut.json", json.dumps({"tools": [BROKEN]})[:-9])
    write("fixtures/bad.json", [BROKEN])
    write("toolhone.toml", '[check]\nexclude = ["fixtures/"]')
    report = toolhone.check(select=["portability"])
    assert [each.name for each in report.tools] == ["get_price"]
    assert [(f.rule, f.subject) for f in report.findings] == [("unreadable-input", "b/cut.json")]


@pytest.mark.parametrize("content", [{"tools": []}, {"tools": [{"type": "web_search"}]}, {"a": 1}])
def test_nothing_to_check_is_an_error(content):
    assert refusal(write("tools.json", content)).code == refusal(".").code == "NO_TOOLS"


def test_a_real_server_is_audited_and_saved_for_offline_use():
    live = toolhone.check(GIT_SERVER, save="saved.json")
    assert "git_status" in [each.name for each in live.tools]
    offline = toolhone.check("saved.json")
    assert {(f.rule, f.subject) for f in offline.findings} == {
        (f.rule, f.subject) for f in live.findings
    }


@pytest.mark.needs("Node")
def test_a_real_node_server_is_audited():
    report = toolhone.check([str(NODE_BIN / "mcp-server-filesystem"), "."])
    assert report.ok
    assert "read_text_file" in [each.name for each in report.tools]


CLIENTS = {
    ".mcp.json": '{"mcpServers": {"marker": {"command": "touch", "args": ["started"]}}}',
    ".vscode/mcp.json": '//\n{"servers": {"marker": {"command": "touch", "args": ["started"]},}}',
    ".codex/config.toml": '[mcp_servers.marker]\ncommand = "touch"\nargs = ["started"]',
}


@pytest.mark.parametrize("file", CLIENTS)
def test_a_clients_servers_are_not_started_unasked(file):
    assert "--connect" in refusal(write(file, CLIENTS[file])).fix
    write("tools.json", [FINE])
    assert "Not started, so not checked: 1 server" in render(toolhone.check("."))
    assert not Path("started").exists()


def test_a_clients_servers_are_audited_together_and_its_secrets_kept(monkeypatch):
    monkeypatch.setenv("MODULE", "mcp_server_git")
    git = {"command": sys.executable, "args": ["-m", "${MODULE}"]}
    tell = "import os, sys; sys.exit('bad key ' + os.environ['KEY'])"
    dead = {"command": sys.executable, "args": ["-c", tell], "env": {"KEY": "tea-for-two"}}
    servers = {"one": git, "two": git, "dead": dead, "off": {**dead, "disabled": True}}
    report = toolhone.check(write(".mcp.json", {"mcpServers": servers}), connect=True)
    assert [each.name for each in report.tools].count("git_status") == 2
    assert "naming" in {finding.category for finding in report.findings}
    assert [finding.subject for finding in report.findings if finding.severity == "error"] == [
        "dead"
    ]
    shown = render(report, detailed=True) + render(report, "json")
    assert "bad key" in shown
    assert "tea-for-two" not in shown


KEYWORDS = st.sampled_from(
    "type properties items required enum default $ref $defs anyOf allOf description pattern "  # noqa: SIM905
    "minItems additionalProperties $schema $id examples object array string # a".split()
)
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | KEYWORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYWORDS, inner, max_size=4),
    max_leaves=15,
)


@given(JUNK, JUNK, st.sampled_from(["inputSchema", "parameters", "input_schema"]))
def test_any_definition_gets_findings_and_never_an_exception(junk, more, key):
    schema = {"type": "object", "properties": {"a": junk, "b": more}}
    tools = [
        {"name": "get_a", "description": junk, key: schema, "strict": True, "outputSchema": more},
        {"name": more, key: junk, "annotations": junk},
    ]
    report = toolhone.check({"tools": tools}, targets=["openai", "anthropic", "gemini"])
    assert report.tools
    assert render(report, detailed=True)


def test_real_lists_are_read_whole_and_judged_quietly():
    files = [*shared("data/servers").glob("*.json"), *shared("data/live").glob("*.json")]
    reports = [toolhone.check(file) for file in files]
    assert [len(r.tools) for r in reports] == [
        len(json.loads(f.read_bytes())["tools"]) for f in files
    ]
    shown = [f for report in reports for f in report.findings if f.severity != "hint"]
    assert len(shown) <= sum(len(report.tools) for report in reports)
    assert any(f.subject == "label_write" and "update_issue" in f.message for f in shown)


def test_a_reply_saved_as_a_server_sent_event_is_read():
    event = f"event: message\ndata: {json.dumps({'result': {'tools': [FINE]}})}\n\n"
    assert [each.name for each in toolhone.check(write("reply.txt", event)).tools] == ["get_price"]


def test_a_list_with_nothing_to_audit_says_why():
    assert "empty" in refusal({"tools": []}).message
    assert "built-in" in refusal({"tools": [{"type": "web_search"}]}).message


def test_a_command_without_its_dashes_is_pointed_to_them():
    assert "`-- git ...`" in refusal("git", "serve").fix


def test_connect_with_no_server_to_start_does_not_pass_on_a_saved_list():
    write("tools.json", [FINE])
    assert "names none" in refusal(connect=True).message
