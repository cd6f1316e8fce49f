"""Tell which paths in a skill's prose and commands stand for files of its own."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from toolhone.checks.skills.markdown import SHELLS, Block, Page
from toolhone.checks.wording.phrases import Phrases, word_set

BUNDLE_FOLDERS = word_set("references reference scripts assets")

_OFTEN_BUNDLED = word_set("templates examples resources guides prompts workflows")
_ENDING = re.compile(
    r"\.(?:md|mdx|py|sh|bash|[mc]?js|tsx?|rb|ps1|json|ya?ml|toml|txt|csv|html|css|xml|sql|template"
    r"|j2|tmpl|png|svg|jpe?g|pdf|docx|xlsx|pptx|ttf)(?![\w/-]|\.\w)",
    re.ASCII,
)
_SENTENCE_END = re.compile(r"[.!?](?<!e\.g\.)\s|。")
_BACK = re.compile(r"[\w./{}<>$*~:@\[\]…\\%-]{1,200}", re.ASCII)  # on the text reversed
_SKILL_FOLDER = re.compile(
    r"(?:\$\{?(?:[A-Z]+_)?SKILL(?:_\w+)?\}?|[{<](?:base_?dir|skill[\w-]*)[}>])/", re.I
)
_PLACEHOLDER = re.compile(
    r"[{}<>$*~\[\]…%]|\.\.\.|(?:^|/)(?:path/to|(?:your|my|some)[-_]|(?:url|link|path|file|filename"
    r"|(?:script[-_])?name|foo|bar|baz|xxx+|example|topic|x)(?:\.\w+)?$)|YYYY"
    r"|(?-i:[a-z_-]N+\.)",
    re.I,
)
_RUNS = re.compile(
    r"(?:^|[\n;&|]|\$ )\s*(?:(?:python[\d.]*|bash|sh|zsh|node|ruby|source|pwsh|uv run(?: python)?"
    r"|npx tsx|bun|deno run|cat)\s+(?:-\w+\s+)*)?[\"']?\Z"
)
_NOT_OURS = Phrases(
    r"""(?:your|user's|users'|their|target|host|current|consuming) (?:own )?(?:\w+ )?(?:project
    |repo\w*|codebase|app\w*|workspace)|(?:project|repo|repository)(?:'s| root)|(?:in|of
    |from) the (?:project|repo\w*)|if (?:it |one |that |the file )?(?:exists|is present)
    |if (?:present|there is)|exists?|the \S+-\S+ skill""",
    r"(?:用[户戶]|使用者|你)的?(?:[项項]目|[专專]案|[仓倉][库庫])|如果存在",
)
_MAKES = Phrases(
    r"""(?:(?:create|write|save|generate|produce|output|emit|add|put|place|store|move|extract|export
    |scaffold|touch|record)(?:s|d|n)?|written|creating|writing|e\.g\.,?|such as|for example,?|like
    |named|called)(?: (?!(?:see|from|using|with|run|per|by|following|via|based)\b)\S+){0,6}$
    |^\W{0,3}(?:examples?|bad|good|wrong|outputs?):""",
    r"(?:[创創]建|建立|生成|保存|[储儲]存|[写寫]入|[输輸]出|例如|比如)[^，。]{0,12}$",
)
_POINTS = Phrases(
    r"""(?:see|refer to|consult|reference:|(?:described|documented|explained|detailed) in)
    :? ?\W{0,2}$""",
    r"(?:[参參][见見考阅閱]|[详詳][见見]) ?\W{0,2}$",
)
_READS = Phrases(r"(?:read|load|follow) \W{0,2}$", r"(?:[阅閱]?[读讀]取?) ?\W{0,2}$")
_BUNDLED = Phrases(
    r"""(?:in|from|with|of) (?:this|the) skill(?:'s)?(?: folder| directory|(?=\W*$))
    |(?:next to|beside) this file|in this (?:folder|directory)""",
    r"本技能|技能(?:目[录錄]|文件[夹夾])",
)
_INTRODUCES_OUTPUTS = Phrases(
    r"(?:create|generate|produce|write|output|scaffold|example|e\.g)s?\b[^.]{0,80}:$",
    r"(?:[创創]建|生成|[输輸]出|例如).{0,20}[：:]$",
)
_OF_ANY_PROJECT = word_set(
    """readme.md agents.md claude.md gemini.md contributing.md changelog.md license.md security.md
    skill.md todo.md plan.md design.md architecture.md spec.md tasks.md notes.md memory.md
    context.md progress.md roadmap.md"""
)


class Mention(NamedTuple):
    path: str
    line: int
    intro: str  # the paragraph that introduces its list or its code block
    before: str  # the sentence up to the path
    after: str  # and the rest of it
    anchored: bool  # it starts from a variable that stands for the skill's folder
    is_main: bool = False  # it stands in SKILL.md

    def is_ours(self, folders: set[str]) -> bool:
        """Whether the skill must bring the file, given the folders that it has."""
        if self.anchored:
            return True
        first, slash, _ = self.path.removeprefix("./").partition("/")
        if slash:
            ours = first in BUNDLE_FOLDERS or first in folders
            ours |= first in _OFTEN_BUNDLED and self.is_main and self.path.endswith(".md")
        else:
            is_guide = first.endswith(".md") and first.lower() not in _OF_ANY_PROJECT
            opens_item = "references/" in self.intro and not self.before.strip("` ")
            is_read = self.is_main and _READS.search(self.before) is not None
            ours = is_guide and (self.is_pointed_to or opens_item or is_read)
        return (ours or self._is_said_to_be_bundled) and not self.is_foreign

    @property
    def _is_said_to_be_bundled(self) -> bool:
        return self.is_main and _BUNDLED.search(f"{self.before} {self.after}") is not None

    @property
    def is_pointed_to(self) -> bool:
        return bool(_POINTS.search(self.before))

    @property
    def is_foreign(self) -> bool:
        """Whether it is an output, an example, or a file of the user's project."""
        if _NOT_OURS.search(f"{self.before} {self.after}") or _MAKES.search(self.before):
            return True
        is_told = re.search(r"(?i)\b(?:see|read|run|load|use)\b", self.before)
        return not is_told and bool(_INTRODUCES_OUTPUTS.search(self.intro))


def is_placeholder(path: str) -> bool:
    return _PLACEHOLDER.search(path) is not None


def mentions(page: Page, *, is_main: bool = False) -> Iterator[Mention]:
    """Relative paths in prose, and those that shell commands run."""
    labels = {(link.block, link.label.strip("`")) for link in page.links}
    paragraph = previous = ""
    for index, block in enumerate(page.blocks):
        kind, text = block.kind, block.text
        if kind == "code" and (block.language not in SHELLS or "/" not in text):
            continue
        for ending in _ENDING.finditer(text) if text.find(".", 0, -1) > 0 else ():
            intro = previous if kind == "code" else paragraph if block.depth else ""
            found = _mention(block, ending, intro[-300:], is_main)
            if found and (index, found.path) not in labels:
                yield found
        previous = text
        if not block.depth:
            paragraph = text


def _mention(block: Block, ending: re.Match[str], intro: str, is_main: bool) -> Mention | None:
    text, end = block.text, ending.end()
    back = _BACK.match(text[max(0, end - 200) : end][::-1])
    written = back[0][::-1] if back else ""
    start = end - len(written)
    if "/" not in written and block.kind == "code":
        return None
    anchor = _SKILL_FOLDER.match(written)
    path = (written[anchor.end() :] if anchor else written.removeprefix("@")).replace("\\", "/")
    if is_placeholder(path) or ":" in path or path.startswith(("/", ending[0])):
        return None
    lead = text[max(0, start - 300) : start]
    if block.kind == "code":
        if not (anchor or _RUNS.search(lead[-40:])) or _is_listing(block, lead):
            return None
        before, after, intro = "", intro, ""
    elif lead.endswith("]("):  # a sample link, in a code span
        return None
    else:
        before = _SENTENCE_END.split(lead)[-1]
        after = _SENTENCE_END.split(text[end : end + 200])[0]
    return Mention(path, block.line_at(start), intro, before, after, bool(anchor), is_main)


def _is_listing(block: Block, lead: str) -> bool:
    """A path alone on a line of a block with no language is likelier shown than run."""
    return not block.language and not lead.rpartition("\n")[2].strip()
