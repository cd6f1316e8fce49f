import json

import toolhone as library
from tests.evals.helpers import run_suite, write_suite
from tests.scripted import ScriptedModel, call
from tests.support import invoke, invoke_json

TASK = {"tags": ["price"], "expect": {"calls": ["get_token_price"]}}


async def test_the_verdict_is_on_the_second_folder(tmp_path):
    suite, a, b = write_suite(tmp_path, *[TASK] * 10), tmp_path / "a", tmp_path / "b"
    await run_suite(suite, a, ScriptedModel("No."))
    results = await run_suite(suite, b, ScriptedModel(call("get_token_price", token="ETH")))
    status, found = invoke_json("compare", a, b, "--fail-on-worse")
    assert (status, found["verdict"], found["difference"]) == (0, "better", 1)
    done = invoke("compare", b, a, "--fail-on-worse")
    assert (done.returncode, done.stdout[:20]) == (1, "worse: -100.0 points")
    assert "Broken (10): t1, t2" in done.stdout
    assert library.compare(a, results).fixed == found["fixed"]


async def test_folders_that_cannot_be_compared_are_refused(tmp_path):
    a, b = tmp_path / "a", tmp_path / "b"
    await run_suite(write_suite(tmp_path, TASK), a, ScriptedModel())
    await run_suite(write_suite(tmp_path, TASK | {"prompt": "Other"}), b, ScriptedModel())
    assert invoke_json("compare", a, b)[1]["error"]["code"] == "NOTHING_TO_COMPARE"
    assert invoke_json("compare", a, tmp_path)[1]["error"]["code"] == "NOT_RESULTS"
    (b / "run.json").write_text(json.dumps({"version": 2}))
    assert invoke_json("compare", a, b)[1]["error"]["code"] == "NEWER_VERSION"
