"""What tests of several packages use."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
EXAMPLES = ROOT / "examples"
NODE_BIN = ROOT / "tests/node/node_modules/.bin"
TOOLHONE = [sys.executable, "-m", "toolhone"]
NO_SHARED = "the third-party data in ../shared is not here"


def shared(path):
    """A path under ../shared. Skips the test where that folder is absent."""
    if not (ROOT.parent / "shared").is_dir():
        pytest.skip(NO_SHARED)
    return ROOT.parent / "shared" / path


def toolhone(*args, **options):
    """Run the real command. `options` go to `subprocess.run`."""
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    command = [*TOOLHONE, *map(str, args)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert "Traceback (most recent call last)" not in done.stderr, done.stderr
    return done


def toolhone_json(*args, **options):
    """The exit status and the JSON document of a command."""
    cut = args.index("--") if "--" in args else len(args)
    done = toolhone(*args[:cut], "--format", "json", *args[cut:], **options)
    return done.returncode, json.loads(done.stdout)


def tool(name, description="", required=(), extra=None, **properties):
    """A definition in MCP's form. A parameter given as text is a string with that description."""
    schemas = {
        key: {"type": "string", "description": value} if isinstance(value, str) else value
        for key, value in properties.items()
    }
    schema = {"type": "object", "properties": schemas, "required": list(required)}
    return {"name": name, "description": description, "inputSchema": schema, **(extra or {})}


def findings_of(rule_id, *definitions, **corpus):
    """What one rule says of these definitions. `corpus` has further fields of a Corpus."""
    from toolhone.audit.corpus import Corpus
    from toolhone.audit.engine import RULE_PACKAGES, audit
    from toolhone.audit.rule import rule_ids
    from toolhone.core.tools import ToolSpec

    assert any(rule_id in rule_ids(package) for package in RULE_PACKAGES)
    tools = [d if isinstance(d, ToolSpec) else ToolSpec(d) for d in definitions]
    return audit(Corpus(tools, **corpus), lambda rule: rule.id == rule_id)
