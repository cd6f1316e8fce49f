"""Changes to source text, without a server."""

import ast
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import tool
from toolhone.core.tools import ToolSpec
from toolhone.edit.changes import changes_of
from toolhone.edit.checkout import Checkout
from toolhone.edit.code import File
from toolhone.edit.plan import plan_checkout
from toolhone.edit.python import Python
from toolhone.edit.text import rewritten
from toolhone.edit.typescript import TypeScript

ABOUT = "Find the notes that match."
FIND = tool("find", ABOUT, query="What to look for.", limit={"type": "integer"})
TEXT = st.text(st.sampled_from([*"ab \n\t\r\"'`\\{}$#/中\u2028\0😀"]), max_size=90)
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)


@pytest.fixture
def fix(tmp_path):
    """Gives the changed files by name, and the reasons for what is left."""

    def run(files, edits, tools=(FIND,)):
        for name, text in files.items():
            (tmp_path / name).write_bytes(text.encode())
        specs = {each["name"]: ToolSpec(each) for each in tools}
        changes = [c for name, edit in edits.items() for c in changes_of(specs[name], edit, "test")]
        plan = plan_checkout(Checkout(tmp_path), list(specs.values()), changes)
        changed = {path.name: after.saved.decode() for path, (_, after) in plan.files.items()}
        return changed, list(plan.left.values())

    return run


def parameters(**entries):
    return {"find": {"parameters": entries}}


def test_a_model_in_another_file_gains_fields_choices_and_imports(fix):
    files = {
        "models.py": "import re\n\nfrom pydantic import BaseModel\n\nclass Find(BaseModel):\n"
        "    query: str | None = None  # keep\n    limit: int\n",
        "names.py": "class Names(str, Enum):\n    FIND = 'find'\n",
        "server.py": "from models import Find\nfrom .names import Names\n"
        f"Tool(name=Names.FIND.value, description='{ABOUT}', inputSchema=Find.model_json_schema())",
    }
    served = tool("find", ABOUT, query={"type": "string"}, limit={"type": "integer"})
    edits = parameters(query={"enum": ["a", "b"]}, limit={"description": "Most.", "maximum": 9})
    assert fix(files, edits, [served]) == (
        {
            "models.py": "import re\nfrom typing import Literal\n\n"
            "from pydantic import BaseModel, Field\n\nclass Find(BaseModel):\n"
            '    query: Literal["a", "b"] | None = None  # keep\n'
            '    limit: int = Field(le=9, description="Most.")\n'
        },
        [],
    )


def test_a_docstring_keeps_its_sections_and_its_line_ends(fix):
    source = (
        f'@mcp.tool\ndef find(query: str, limit: int):\n    """{ABOUT}\n\n'
        '    Args:\n        query: What to\n            look for.\n    """\n'
    )
    edits = parameters(query={"description": "Words."}, limit={"description": "Most."})
    edits["find"] |= {"description": "Search.", "annotations": {"openWorldHint": False}}
    changed, _ = fix({"s.py": source.replace("\n", "\r\n")}, edits)
    assert changed["s.py"] == (
        '@mcp.tool(annotations={"openWorldHint": False})\ndef find(query: str, limit: int):\n'
        '    """Search.\n\n    Args:\n        query: Words.\n        limit: Most.\n    """\n'
    ).replace("\n", "\r\n")


def test_zod_chains_grow_in_the_right_order(fix):
    shape = (
        "import { z } from 'zod';\nexport const shape = {\n"
        "  query: z.string().optional().describe('What to look for.'),\n"
        "  limit: z\n    .number()\n    .max(99)\n    .optional(),\n};\n"
    )
    server = f"import * as s from './shape.js';\nserver.tool('find', '{ABOUT}', s.shape, run);\n"
    edits = parameters(
        query={"enum": ["a"], "description": "It's."},
        limit={"minimum": 1, "maximum": 9, "description": "Most."},
    )
    edits["find"]["annotations"] = {"openWorldHint": False, "destructiveHint": True}
    changed, left = fix({"shape.ts": shape, "server.ts": server}, edits)
    assert not left
    assert changed["shape.ts"].endswith(
        "  query: z.enum(['a']).optional().describe('It\\'s.'),\n"
        "  limit: z\n    .number()\n    .min(1)\n    .max(9)\n    .optional()\n"
        "    .describe('Most.'),\n};\n"
    )
    assert "s.shape, { openWorldHint: false, destructiveHint: true }, run)" in changed["server.ts"]


def test_an_object_literal_keeps_its_comments(fix):
    source = """const tools = [{
  name: "find",
  description: "Find the notes " +
    "that match.",
  inputSchema: {
    type: "object",
    properties: {
      query: { type: "string", description: `What to look for.` },
      limit: {
        type: "integer" // whole
      },
    },
    required: [],
  },
}];"""
    edits = parameters(query={"required": True}, limit={"maximum": 9})
    edits["find"]["description"] = "Find the notes that fit."
    changed, _ = fix({"s.js": source}, edits)
    assert changed["s.js"] == (
        source.replace("that match", "that fit")
        .replace('"integer" // whole', '"integer", // whole\n        maximum: 9')
        .replace("required: []", 'required: ["query"]')
    )


SHARING = """import { z } from "zod";
const TEXT = "What to look for.";
const limit = z.number();
server.registerTool("find", { description: "Find the notes that match.",
  inputSchema: { query: z.string().describe(TEXT), limit } }, run);
server.registerTool("count", { description: "Count the notes that match.",
  inputSchema: { query: z.string().describe(TEXT), limit } }, run);
"""
BOTH = [FIND, FIND | {"name": "count", "description": "Count the notes that match."}]


def test_a_constant_that_tools_share_changes_only_for_all_of_them(fix):
    entry = {"parameters": {"query": {"description": "Words."}}}
    changed, (reason,) = fix({"s.ts": SHARING}, {"find": entry}, BOTH)
    assert not changed
    assert "s.ts:2 also serves `count.query`" in reason
    changed, left = fix({"s.ts": SHARING}, {"find": entry, "count": entry}, BOTH)
    assert (changed, left) == ({"s.ts": SHARING.replace("What to look for.", "Words.")}, [])


def test_a_shared_zod_type_is_described_where_it_is_used(fix):
    changed, _ = fix({"s.ts": SHARING}, parameters(limit={"description": "Most."}), BOTH)
    assert changed["s.ts"] == SHARING.replace("limit }", 'limit: limit.describe("Most.") }', 1)


def test_what_is_computed_stays_computed(fix):
    source = 'Tool(name="find", description=f"Find up to {most()} of the notes.", inputSchema={})'
    served = [tool("find", "Find up to 50 of the notes.")]
    changed, _ = fix({"s.py": source}, {"find": {"description": "Get 50 {notes}."}}, served)
    assert 'f"Get {most()} {{notes}}."' in changed["s.py"]
    edits = {"find": {"description": "Get notes."}}
    assert fix({"s.py": source}, edits, served) == ({}, ["the text is computed"])


@pytest.mark.parametrize(
    "written",
    ['"a b"', "'a b'", '"""a b"""', "r'a b'", 'f"a b"', '("a "\n "b")', '("a " # c\n + f"b")'],
)
@seeded
@given(new=TEXT)
def test_new_text_stays_text_in_python(written, new):
    file = File(None, f"x = {written}".encode(), Python)
    after = file.spliced(rewritten(file.root.exported("x"), "a b", new)).saved.decode()
    assert not any(
        isinstance(n, ast.Name | ast.Call) for n in ast.walk(ast.parse(after).body[0].value)
    )
    scope = {}
    exec(after, scope)
    assert scope["x"] == new
    assert after.count("# c") >= written.count("# c")


@pytest.mark.needs("node")
def test_new_text_stays_text_in_javascript():
    import random
    import subprocess

    chance = random.Random(0)
    texts = ["".join(chance.choices("ab \n\t\r\"'`\\{}$/中\u2028\0😀", k=n)) for n in range(120)]
    forms = ['"a b"', "'a b'", "`a b`", '"a " +\n `b`', "`\n a b\n`.trim()", '["a b"].join("")']
    rewrites = []
    for form in forms:
        file = File(None, f"const x = {form};".encode(), TypeScript)
        edited = (file.spliced(rewritten(file.root.exported("x"), "a b", new)) for new in texts)
        rewrites += [f"{{ {each.saved.decode()} all.push(x); }}" for each in edited]
    script = f"const all = []; {''.join(rewrites)} console.log(JSON.stringify(all));"
    done = subprocess.run(["node"], input=script.encode(), capture_output=True, check=True)
    assert json.loads(done.stdout) == texts * len(forms)


@pytest.mark.parametrize("name", ["s.py", "s.ts"])
def test_code_that_is_cut_off_or_circular_is_no_crash(fix, name):
    whole = {
        "s.py": "a = b\nb = a + a\nclass M(M): x: M\nc = {**c, **c}\nfrom s import d\n"
        f"@mcp.tool(annotations=c)\ndef find(query: M = b, limit: d = 1):\n    '''{ABOUT}'''\n"
        "Tool(name=a, description=b, inputSchema=c)\n",
        "s.ts": "const a = b + b, b = a + a, c = { ...d }, d = { ...c };\nexport * from './s';\n"
        + SHARING.replace("{ query", "{ ...c, [a]: b, query"),
    }[name]
    edits = parameters(query={"description": "New."}, limit={"maximum": 1})
    for end in range(len(whole), 0, -9):
        changed, left = fix({name: whole[:end]}, edits)
        assert changed or left


@pytest.mark.parametrize(
    ("schema", "after"),
    [
        ("{ ...shape }", '{ ...shape, limit: shape.limit.describe("Most.") }'),
        ("shape", '{ ...shape, limit: shape.limit.describe("Most.") }'),
        ("json(Base.extend({}))", 'json(Base.extend({limit: Base.shape.limit.describe("Most.")}))'),
        ("Base.shape", 'Base.extend({\n  limit: Base.shape.limit.describe("Most."),\n}).shape'),
    ],
)
def test_a_shared_shape_is_overridden_for_one_tool(fix, schema, after):
    source = f"""const shape = {{ query: z.string(), limit: z.number() }}, Base = z.object(shape);
add({{ name: "count", description: "Count the notes that match.", inputSchema: Base }});
add({{ name: "find", description: "{ABOUT}", inputSchema: SCHEMA }});"""
    files = {"s.ts": source.replace("SCHEMA", schema)}
    edits = parameters(limit={"description": "Most."})
    assert fix(files, edits, BOTH) == ({"s.ts": source.replace("SCHEMA", after)}, [])


def test_a_field_of_a_shared_base_class_is_declared_again(fix):
    source = f"""from pydantic import BaseModel, Field
class Base(BaseModel):
    query: str = Field(description="What to look for.")
class Find(Base):
    limit: int
Tool(name="find", description="{ABOUT}", inputSchema=Find.model_json_schema())
Tool(name="count", description="Count the notes that match.", inputSchema=Base.model_json_schema())
"""
    changed, _ = fix({"s.py": source}, parameters(query={"description": "Words."}), BOTH)
    again = 'limit: int\n    query: str = Field(description="Words.")\n'
    assert changed == {"s.py": source.replace("limit: int\n", again)}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('registerTool("find", { title: "F" },', 'registerTool("find", { title: "F", NEW },'),
        ('tool("find", { description: Text },', 'tool("find", "New.", { description: Text },'),
    ],
)
def test_a_tool_with_no_description_gains_one(fix, before, after):
    changed, _ = fix(
        {"s.ts": f"s.{before} run)"}, {"find": {"description": "New."}}, [tool("find")]
    )
    assert changed == {"s.ts": f"s.{after} run)".replace("NEW", 'description: "New."')}
