from hypothesis import given
from hypothesis import strategies as st

from tests.checks.skills.making import findings, write_skill
from toolhone.checks.skills.markdown import parse

PAGE = """---
name: x
---
# 香草

1. Sow **thinly**,
   as in [the `guide`](a.md).
   - in rows

```sh
ls
```

| a | b |
|---|---|
| c | d |
"""


def test_blocks_and_links_know_their_lines():
    page = parse(PAGE)
    assert [(block.kind, block.line) for block in page.blocks] == [
        *(("heading", 4), ("step", 6), ("step", 8), ("code", 11), ("text", 14), ("row", 16))
    ]
    assert page.blocks[1].text == "Sow thinly,\nas in the `guide`."
    assert [(link.target, link.line) for link in page.links] == [("a.md", 7)]


PIECES = [
    *("# ", "1. ", "- ", "> ", "\n", "\n\n", "    ", "```", "`", "|", "|-|", "[", "](", ")", "!"),
    *("<a>", "<!--", "-->", "#", "%00", "\0", "\x01", "İ", "香", "../", "a.md", "scripts/a.py"),
    *("Repeat", "Delete the files", ". ", "@", "---", "Run ", "rm -rf x"),
]
MARKDOWN = st.lists(st.sampled_from(PIECES), max_size=60).map("".join)


@given(MARKDOWN)
def test_any_text_is_audited_with_lines_that_are_in_the_file(tmp_path_factory, text):
    folder = write_skill(tmp_path_factory.mktemp("skill"), text)
    last = (folder / "SKILL.md").read_text(encoding="utf-8").count("\n") + 1
    assert all(1 <= found.location.line <= last for found in findings(folder))
