import pytest

from tests.agent.shop import Shop, notes, of_kind, results, write_skill
from tests.scripted import ScriptedModel, call
from toolhone import ToolhoneError
from toolhone.core.events import loaded_skills
from toolhone.models.registry import provider_of


def then_look(action):
    return lambda prompt: (action(), call("look"))[1]


async def test_an_edit_takes_effect_on_the_next_call(tmp_path):
    path = write_skill(tmp_path, "tone", "Be brief.")
    edit = then_look(lambda: write_skill(tmp_path, "tone", "Be merry."))
    model = ScriptedModel(call("look"), edit, call("look"))
    run = await Shop().run(model, skills=[path])
    assert [p.attachment.split("\n")[1] for p in model.prompts] == ["Be brief."] * 2 + [
        "Be merry."
    ] * 2
    first, second = (event.skill.version for event in of_kind(run, "skill"))
    assert [e.skills["tone"] for e in of_kind(run, "assistant")] == [first, first, second, second]


@pytest.mark.parametrize(
    "saved",
    [
        b"",
        b"--",
        b"---\nname: tone\ndescri",
        b"---\nname: tone\n---\n",
        b"---\nname: tone\n---\n\xe4\xb8",
        None,
    ],
)
async def test_a_half_saved_file_keeps_the_last_good_version_and_says_so_once(tmp_path, saved):
    path = write_skill(tmp_path, "tone", "Be brief.")
    spoil = then_look(lambda: path.unlink() if saved is None else path.write_bytes(saved))
    mend = then_look(lambda: write_skill(tmp_path, "tone", "Be merry."))
    model = ScriptedModel(spoil, call("look"), mend)
    run = await Shop().run(model, skills=[path.parent])
    assert ["Be brief." in p.attachment for p in model.prompts] == [True, True, True, False]
    assert ["last good version" in note for note in notes(run)] == [True]


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
async def test_the_skill_is_last_in_every_request_and_there_once(tmp_path, provider):
    model = ScriptedModel(call("look"), call("look"))
    await Shop().run(model, skills=[write_skill(tmp_path, "tone", "Be brief.")])
    for prompt in model.prompts:
        body = provider_of(f"{provider}:m").request(prompt)
        last = body["messages"][-1]["content"]
        assert (last if provider == "openai" else last[-1]["text"]).endswith("Be brief.\n</skill>")
        assert str(body).count("Be brief.") == 1


async def test_the_skill_can_go_in_the_system_prompt(tmp_path):
    model, path = ScriptedModel(), write_skill(tmp_path, "tone", "Be brief.")
    await Shop().run(model, skills=[path], skill_placement="system", system="Help.")
    assert model.prompts[0].system == 'Help.\n\n<skill name="tone">\nBe brief.\n</skill>'
    assert model.prompts[0].attachment == ""


async def test_a_folder_offers_descriptions_and_loads_bodies_and_references_on_demand(tmp_path):
    write_skill(tmp_path, "bake", "Knead.", "Use for bread.")
    brew = write_skill(tmp_path, "brew", "Read references/tea.md.", "Use for tea.").parent
    (brew / "references").mkdir()
    (brew / "references/tea.md").write_text("Three minutes.")
    (tmp_path / "private.txt").write_text("Not the skill's.")
    (brew / "link.md").symlink_to(tmp_path / "private.txt")
    paths = ["references/tea.md", "../private.txt", "link.md"]
    model = ScriptedModel(
        call("load_skill", name="brew"),
        *(call("read_skill_file", skill="brew", path=p) for p in paths),
    )
    run = await Shop().run(model, skills=[tmp_path])
    first = str(provider_of("openai:m").request(model.prompts[0]))
    assert "brew: Use for tea." in first and "Knead" not in first and "Read references" not in first
    assert model.prompts[1].attachment.startswith('<skill name="brew">\nRead references/tea.md.\n')
    assert f"folder is {tmp_path / 'brew'}." in model.prompts[1].attachment
    assert [r.code or r.text for r in results(run)[1:]] == [
        "Three minutes.",
        "NOT_FOUND",
        "NOT_FOUND",
    ]
    assert loaded_skills(run.events) == ["brew"]


async def test_loading_one_skill_over_and_over_ends_the_run(tmp_path):
    write_skill(tmp_path, "tone", "Be brief.")
    run = await Shop().run(ScriptedModel(*[call("load_skill", name="tone")] * 9), skills=[tmp_path])
    assert (run.stop_reason, results(run)[-1].code) == ("repeated_failure", "ALREADY_LOADED")


async def test_one_broken_skill_does_not_spoil_a_folder(tmp_path):
    write_skill(tmp_path, "good", "Fine.")
    write_skill(tmp_path, "bad", "")
    run = await Shop().run(ScriptedModel(), skills=[tmp_path])
    assert list(run.events[0].setup.offered_skills) == ["good"]
    assert "not offered" in notes(run)[0]


async def test_a_given_text_stands_in_for_the_file(tmp_path):
    model, path = (
        ScriptedModel(call("load_skill", name="tone")),
        write_skill(tmp_path, "tone", "Old."),
    )
    texts = {"tone": "---\nname: tone\ndescription: Edited.\n---\nNew."}
    run = await Shop().run(model, offered_skills=[path], skill_texts=texts)
    assert run.events[0].setup.offered_skills == {"tone": "Edited."}
    assert "New." in model.prompts[1].attachment


@pytest.mark.parametrize(("name", "code"), [("nowhere", "NOT_FOUND"), ("", "BAD_SKILL")])
async def test_a_path_with_no_skill_is_refused_before_the_model_is_asked(tmp_path, name, code):
    model = ScriptedModel()
    with pytest.raises(ToolhoneError) as raised:
        await Shop().run(model, skills=[tmp_path / name])
    assert (raised.value.code, model.prompts) == (code, [])
