"""Whether a tool writes: by its annotations, and by the verbs that it uses of itself."""

import re
from functools import lru_cache
from typing import Literal

from toolhone.core.tools import ToolSpec
from toolhone.core.words import words

Worded = Literal["read", "write", "execute", "destroy"]

_VERBS: dict[Worded, str] = {
    "destroy": """delete remove drop destroy purge erase wipe truncate clear revoke terminate kill
        uninstall unlink discard rm 删除 刪除 移除 清空 清除 销毁 銷毀""",
    "execute": "execute exec run eval 执行 執行 运行 運行",
    "write": """create add insert append write save update edit modify set put patch replace rename
        move copy upload send post publish submit commit push merge deploy install reset restore
        cancel close assign start stop restart enable disable approve reject pay transfer book mark
        exchange refund charge reserve schedule archive apply
        创建 創建 新建 添加 新增 写入 寫入 保存 更新 修改 设置 設置 上传 上傳 发送 發送 发布
        發布""",
    "read": """get list read search find fetch show query lookup look view describe retrieve return
        count check inspect browse display preview compare diff validate verify calculate compute
        estimate 获取 獲取 查询 查詢 搜索 列出 读取 讀取 查看 查找 检查 檢查 返回""",
}
_EFFECT_OF = {verb: effect for effect, verbs in _VERBS.items() for verb in verbs.split()}
_SENTENCE_END = re.compile(r"[.!?](?:\s|$)|[。！？；\n]")
_TAG = re.compile(r"^\s*(?:\[[^\]]*\]|【[^】]*】|(?i:this tool|use this(?: tool)? to))?\s*")


def only_reads(tool: ToolSpec) -> bool:
    """Whether it may run unasked: it is marked read-only, and does not say that it deletes."""
    return tool.effect == "read" and not says_it_deletes(tool)


def seems_to_read(tool: ToolSpec) -> bool:
    """By its annotations, and where it has none by its verb. A guess, so never a permission."""
    if tool.annotations.keys() & {"readOnlyHint", "destructiveHint"}:
        return tool.effect == "read"
    return worded_effect(tool) == "read"


def says_it_deletes(tool: ToolSpec) -> bool:
    return any(_EFFECT_OF.get(verb) == "destroy" for verb in verbs_of(tool))


def worded_effect(tool: ToolSpec) -> Worded | None:
    """What the name's verb does, or else the description's. None where the words do not tell."""
    return _EFFECT_OF.get(verb_of(tool))


def verb_of(tool: ToolSpec) -> str:
    named, described = verbs_of(tool)
    return named or described


def verbs_of(tool: ToolSpec) -> tuple[str, str]:
    """The verb of the name, and the one that opens the description. Either may be empty."""
    return _verbs(tool.name[:200], tool.description[:400])


def _opening_verb(description: str) -> str:
    opening = _SENTENCE_END.split(_TAG.sub("", description), maxsplit=1)[0]
    first = next((word for word in words(opening) if not word.endswith("ly")), "")
    forms = (first, first.removesuffix("s"), first.removesuffix("es"), re.sub("ies$", "y", first))
    return next((form for form in forms if form in _EFFECT_OF), "") or _chinese_verb(first)


@lru_cache(maxsize=50_000)
def _verbs(name: str, description: str) -> tuple[str, str]:
    described = _opening_verb(description)
    said = words(name)
    for verb, link, then in zip(said, said[1:], said[2:], strict=False):  # `get_or_create`
        joins_read = link in ("and", "or") and _EFFECT_OF.get(verb) == "read"
        if joins_read and _EFFECT_OF.get(then, "read") != "read":
            return then, described
    # "Returns the..." says what a tool gives back, but `return_order` does not read.
    known = [word for word in said if word in _EFFECT_OF and word != "return"]
    # Many nouns are verbs too, as in `post_search`, so the description has a say.
    agreed = [word for word in known if _EFFECT_OF[word] == _EFFECT_OF.get(described)]
    if said[:1] == ["return"] and not agreed:
        return "", ""
    is_noun = known and described and not agreed and known[0] != said[0]
    return "" if is_noun else next(iter(agreed or known), "") or _chinese_verb(name), described


def _chinese_verb(text: str) -> str:
    """The first one anywhere, since the means comes before the verb: 按关键词搜索笔记."""
    pairs = () if text.isascii() else (text[at : at + 2] for at in range(len(text)))
    return next((pair for pair in pairs if pair in _EFFECT_OF), "")
