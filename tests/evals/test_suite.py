import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.evals.helpers import WALLET, write_suite
from toolhone import ToolhoneError
from toolhone.evals.matchers import OPERATORS
from toolhone.evals.plan import make_plan
from toolhone.evals.settings import Settings
from toolhone.evals.suite import read_suite, schema

START = f"""version: 1
tools: {WALLET}
tasks:
  - id: fine
    prompt: Hello
    expect: {{calls: []}}
  - prompt: How much?
"""


@pytest.mark.parametrize(
    ("lines", "line", "words"),
    [
        (["expect:", "  anser: x"], 9, "Did you mean `answer`?"),
        (["expect:", "  answer: {contain: x}"], 9, "Did you mean `contains`?"),
        (["expect: {}"], 8, "nothing to verify"),
        (["expect: {ordered: false, forbidden: []}"], 8, "nothing to verify"),
        (["expect: {answer: {contains: ''}}"], 8, "could never fail"),
        (["expect: {answer: {matches: '('}}"], 8, "not a regular expression"),
        (["expect: {answer: {not: {contain: x}}}"], 8, "Did you mean `contains`?"),
        (["expect:", "  calls:", "    - tool: get_balance"], 10, "mean `get_wallet_balance`?"),
        (["expect: {calls: [{any_of: [get_token_price, price]}]}"], 8, "no tool `price`"),
        (["expect: {forbidden: [send_token]}"], 8, "Did you mean `send_tokens`?"),
        (["expect: {calls: [ask_user]}"], 8, "a task that has `user`"),
        (["expect: {calls: [{tool: send_tokens, args: {amout: 1}}]}"], 8, "mean `amount`?"),
        (["expect: {calls: [{tool: send_tokens, args: {sender: {lik: a}}}]}"], 8, "`like`?"),
        (["expect: {calls: [{tool: send_tokens, args: {amount: {at_most: a}}}]}"], 8, "number"),
        (["expect: {skill: notes}"], 8, "no skill `notes`"),
        (["expect: {function: 'nowhere.py:grade'}"], 8, "No nowhere.py"),
        (["expect: {calls: []}", "files: {../x: text}"], 9, "inside the trial's folder"),
        (["expect: {calls: []}", "faults: [{tool: get_price, kind: empty}]"], 9, "get_token_price"),
        (["expect: {calls: []}", "skills: [nowhere]"], 9, "No nowhere"),
    ],
)
async def test_a_mistake_is_reported_with_its_line(tmp_path, lines, line, words):
    path = tmp_path / "suite.yaml"
    path.write_text(START + "".join(f"    {text}\n" for text in [*lines, "id: other"]))
    with pytest.raises(ToolhoneError) as caught:
        await make_plan(read_suite(path), Settings())
    assert caught.value.code == "BAD_SUITE"
    assert caught.value.message.startswith(f"{path}:{line}: ")
    assert words in caught.value.message


def test_every_mistake_is_reported_at_once(tmp_path):
    path = write_suite(tmp_path, {"id": "a", "expect": {}}, {"id": "a", "expect": {"calls": []}})
    with pytest.raises(ToolhoneError, match=r"(?s)nothing to verify.*`a` is taken, on line 5"):
        read_suite(path)


def test_half_of_a_character_is_refused(tmp_path):
    task = '{"id": "\\ud83d", "prompt": "Hi", "expect": {"answer": "a"}}'
    (tmp_path / "suite.json").write_text(f'{{"tasks": [{task}]}}')
    with pytest.raises(ToolhoneError, match="half of a character"):
        read_suite(tmp_path / "suite.json")


def test_a_newer_suite_is_refused(tmp_path):
    with pytest.raises(ToolhoneError, match="Upgrade"):
        read_suite(write_suite(tmp_path, {"new": 1}, version=2))


def test_a_subset_is_chosen_by_id_or_tag_and_a_slip_is_an_error(tmp_path):
    tasks = [{"tags": [tag], "expect": {"calls": []}} for tag in ("easy", "hard", "hard", "odd")]
    suite = read_suite(write_suite(tmp_path, *tasks))
    assert [task.id for task in suite.select(["t1"], ["hard"]).tasks] == ["t1", "t2", "t3"]
    with pytest.raises(ToolhoneError, match="Did you mean `hard`"):
        suite.select(tags=["hrad"])


def test_the_suites_prices_win_over_the_configurations(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    prices = "[prices]\na = {input = 1, output = 2}\n'openai:b' = {input = 3, output = 4}"
    (tmp_path / "toolhone.toml").write_text(prices)
    own = {"a": {"input": 5, "output": 6}}
    suite = read_suite(write_suite(tmp_path, {"expect": {"calls": []}}, prices=own))
    assert [suite.price(name)["input"] for name in ("openai:a", "openai:b")] == [5, 3]
    assert suite.price("local") is None


def test_the_published_schema_names_every_matcher():
    assert schema()["$defs"]["matcher"]["properties"].keys() == OPERATORS.keys()


KEYS = st.sampled_from([*schema()["$defs"]["expect"]["properties"], *OPERATORS, "tool", "args"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 2) | st.sampled_from(["", "a", "(", 1.0]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=2),
    max_leaves=5,
)


@given(expect=st.dictionaries(KEYS, VALUES, max_size=2))
def test_any_expectation_is_read_or_refused_clearly(tmp_path_factory, expect):
    path = write_suite(tmp_path_factory.getbasetemp(), {"expect": expect})
    try:
        assert read_suite(path).tasks[0].expect.verifies
    except ToolhoneError as error:
        assert error.code == "BAD_SUITE"
