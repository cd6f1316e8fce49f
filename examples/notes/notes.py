"""Three contracts: lengths in UTF-16 units, a draft that is safe to retry, and a publish that is
not and so reads back its evidence. Drafts live in `notes.db`, and posts in `published/`.
"""

import re
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Annotated, TypedDict

from pydantic import Field

import toolhone
from toolhone import Toolset

MAX_BODY = 1000  # in UTF-16 units, as a site written in JavaScript counts

# Chinese and Japanese have no spaces, so each of their characters counts as a word.
WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|(?:(?![\u3040-\u30ff\u3400-\u9fff])[\w'’-])+")
TABLES = """
CREATE TABLE IF NOT EXISTS drafts (draft_id INTEGER PRIMARY KEY, title TEXT, body TEXT);
CREATE TABLE IF NOT EXISTS posts (post_id INTEGER PRIMARY KEY, draft_id INTEGER);
"""


class Count(TypedDict):
    words: int
    utf16_units: int
    fits: bool


def toolset(workdir: Path = Path()) -> Toolset:
    tools = Toolset("notes", max_tokens=None)
    no_draft = tools.error(
        "DRAFT_NOT_FOUND",
        "There is no draft {draft_id}. Nothing was published.",
        fix=["Call list_drafts for the ids.", "Or call create_draft first."],
    )

    def rows(sql: str, *values: object) -> list[dict]:
        with closing(sqlite3.connect(workdir / "notes.db", timeout=30)) as db, db:
            db.row_factory = sqlite3.Row
            db.executescript(TABLES)
            return [dict(row) for row in db.execute(sql, values)]

    def page_of(post_id: int) -> Path:
        return (workdir / "published" / f"{post_id}.md").resolve()

    def read_back(post: dict) -> dict | None:
        page = page_of(post["post_id"])
        is_live = page.is_file() and page.read_bytes().startswith(f"# {post['title']}".encode())
        return {"url": page.as_uri()} if is_live else None

    @tools.tool(effect="read", use_when="you must know whether a text fits in a note")
    def count_words(text: str) -> Count:
        """Count a text's words and UTF-16 units. A note holds 1,000 units; most emoji take two.

        Args:
            text: The text to measure, such as "Tea is ready".
        """
        units = len(text.encode("utf-16-le")) // 2
        return {"words": len(WORD.findall(text)), "utf16_units": units, "fits": units <= MAX_BODY}

    @tools.tool(effect="write", retry_safe=True, utf16=True, use_when="the user wants a new note")
    def create_draft(
        title: Annotated[str, Field(min_length=1, max_length=20)],
        body: Annotated[str, Field(max_length=MAX_BODY)] = "",
    ) -> dict:
        """Save a private draft. Nobody sees it until publish_draft is called.

        Args:
            title: The heading, at most 20 UTF-16 units, such as "Tea".
            body: The text in Markdown, at most 1,000 UTF-16 units.
        """
        insert = "INSERT INTO drafts VALUES (NULL, ?, ?) RETURNING draft_id, title"
        return rows(insert, title, body)[0]

    @tools.tool(effect="read", use_when="you need a draft's id, or to see if it was published")
    def list_drafts(cursor: str | None = None) -> dict:
        """List the drafts, 20 at a time, with how often each was published.

        Args:
            cursor: The `next_cursor` of the previous page. Leave it out at first.
        """
        drafts = rows("""SELECT draft_id, title, count(post_id) AS times_published
            FROM drafts LEFT JOIN posts USING (draft_id) GROUP BY draft_id""")
        return tools.page(drafts, cursor, 20, key="drafts")

    @tools.tool(effect="write", verify=read_back, use_when="the user has approved the draft")
    def publish_draft(draft_id: Annotated[int, Field(ge=1, le=2**31)]) -> dict:
        """Publish a draft and return its URL. Each call makes a new post, so never repeat one.
        Fails if the draft does not exist, or if the post cannot be read back.

        Args:
            draft_id: The id that create_draft or list_drafts gave, such as 1.
        """
        if not (found := rows("SELECT * FROM drafts WHERE draft_id = ?", draft_id)):
            raise no_draft(draft_id=draft_id)
        (post,) = rows("INSERT INTO posts VALUES (NULL, ?) RETURNING post_id", draft_id)
        page = page_of(post["post_id"])
        page.parent.mkdir(exist_ok=True)
        page.write_bytes("# {title}\n\n{body}\n".format(**found[0]).encode())
        return {**post, "title": found[0]["title"]}

    return tools


tools = toolset()

if __name__ == "__main__":
    toolhone.serve(tools)
