"""What tests of several packages use."""

import contextlib
import json
import os
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest
from click.testing import CliRunner

from toolhone.cli.group import dispatch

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


def invoke(*args, cwd=".", env=None, input=""):
    """As `toolhone`, but in this process, which is much quicker. It has no terminal."""
    words = [*map(str, args)]
    with (
        contextlib.chdir(cwd),
        mock.patch.dict(os.environ, env or {}, clear=env is not None),
        mock.patch.object(sys, "argv", ["toolhone", *words]),
        CliRunner().isolation(input) as (out, err, _),
    ):
        status = dispatch(words)
        sys.stdout.flush()
        sys.stderr.flush()
        streams = out.getvalue().decode(), err.getvalue().decode()
    return subprocess.CompletedProcess(words, status, *streams)


def toolhone_json(*args, run=toolhone, **options):
    """The exit status and the JSON document of a command."""
    cut = args.index("--") if "--" in args else len(args)
    done = run(*args[:cut], "--format", "json", *args[cut:], **options)
    return done.returncode, json.loads(done.stdout)


def invoke_json(*args, **options):
    return toolhone_json(*args, run=invoke, **options)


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
    from toolhone.checks.corpus import Corpus
    from toolhone.checks.engine import RULE_PACKAGES, audit
    from toolhone.core.rule import rule_ids
    from toolhone.core.tools import ToolSpec

    assert any(rule_id in rule_ids(package) for package in RULE_PACKAGES)
    tools = [d if isinstance(d, ToolSpec) else ToolSpec(d) for d in definitions]
    return audit(Corpus(tools, **corpus), lambda rule: rule.id == rule_id)
