"""Which tools are worded alike: a cheap guess, for leads and to keep neighbours together."""

from collections import Counter
from functools import lru_cache

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.phrases import sentences, word_set
from toolhone.checks.wording.reading import Reading, reading
from toolhone.core.words import has_cjk, stem, terms, words

# Each line is one meaning, named by its first word.
_VERBS = """
    get fetch retrieve read return show view load ingest describe 获取 獲取 读取 讀取 查看
    search find lookup look query 搜索 搜尋 查找 查询 查詢
    list enumerate 列出
    create add make new insert schedule book 创建 創建 新建 添加 新增
    update edit modify change set rename 更新 修改
    delete remove erase destroy 删除 刪除 移除
    run execute exec 执行 執行 运行
    send post deliver 发送 發送
    write save store 写入 保存
    capture take
"""
_NOUNS = """
    user member person
    issue ticket bug
    email mail message
    query sql statement
    event meeting appointment
    web internet
    shell terminal
    folder directory dir
    doc document documentation
    item entry record
    task todo
    screenshot screen
    repository repo
"""
_SMALL = word_set("""
    a an the of to for from in on at by with and or as is are it its this that all one given
    specific specified tool use using up v
""")
_GENERAL = word_set("details detail info information data metadata")
_MOST_SHARING = 40  # of the tools that share a word, only so many are compared: time stays linear


class Job:
    """What a tool's name and first sentence say that it does."""

    def __init__(self, read: Reading) -> None:
        self.read, self.name = read, read.tool.name
        self.takes = frozenset(field.name for field in read.top)
        opening = next(iter(sentences(read.description[:300])), "")
        first = next(iter(words(opening[:80])), "")
        self.named_verb = next((word for word in read.name if _meaning(word, _VERBS)), "")
        told = (self.named_verb, *(terms(first) if has_cjk(first) else [first]))
        # The verb's meaning, or else the first word of the description.
        self.verb = next((verb for word in told if (verb := _meaning(word, _VERBS))), stem(first))
        is_plural = read.name[-1:] != ("details",) and "".join(read.name).endswith("s")
        if self.verb == "get" and is_plural:
            self.verb = "list"
        unversioned = read.name[:-2] if read.name[-2:-1] == ("v",) else read.name
        self.nouns = _concepts(" ".join(set(unversioned) - _GENERAL - {self.named_verb}))
        self.said = self.nouns | _concepts(opening) - {stem(first)}

    def likeness(self, other: "Job") -> float:
        return 2 * len(self.said & other.said) / (len(self.said) + len(other.said) or 1)

    def refers_to(self, other: "Job") -> bool:
        return len(other.read.name) > 1 and other.name in self.read.description


def jobs(corpus: Corpus) -> list[Job]:
    return [Job(reading(tool, corpus)) for tool in corpus.tools if tool.name]


def closest(corpus: Corpus) -> dict[Job, list[Job]]:
    """For each tool, the few that share the most and the rarest words with it."""
    sharing: dict[str, list[Job]] = {}
    for job in corpus.derive(jobs):
        for word in sorted(job.said | {f"({' '.join(sorted(job.takes))})"} - {"()"}):
            sharing.setdefault(word, []).append(job)
    scores: dict[Job, dict[Job, float]] = {job: {} for job in corpus.derive(jobs)}
    for group in sharing.values():
        weight = 1 / len(group)
        for job in group if len(group) <= _MOST_SHARING else ():
            mine = scores[job]
            for other in group:
                mine[other] = mine.get(other, 0) + weight
    return {
        job: [other for other, _ in Counter(mine).most_common(6) if other is not job]
        for job, mine in scores.items()
    }


def neighbours(corpus: Corpus) -> dict[str, list[str]]:
    """The names of the tools that each could be taken for, the closest first."""
    found = {
        job.name: [
            other.name
            for other in others
            if other.name != job.name
            and job.likeness(other) >= (0.4 if job.verb == other.verb else 0.6)
        ][:3]
        for job, others in corpus.derive(closest).items()
    }
    return {name: others for name, others in found.items() if others}


def confusable_pairs(corpus: Corpus) -> list[tuple[Job, Job]]:
    """Close pairs with one verb, of which neither names the other. Each pair comes once."""
    order = {job: at for at, job in enumerate(corpus.derive(jobs))}
    pairs = {
        (job, other) if order[job] < order[other] else (other, job): None
        for job, others in corpus.derive(closest).items()
        for other in others
        if job.verb == other.verb
        or ({job.verb, other.verb} == {"get", "search"} and job.takes == other.takes)
    }
    return [(a, b) for a, b in pairs if not (a.refers_to(b) or b.refers_to(a))]


def seem_the_same(a: Job, b: Job) -> bool:
    """Whether the two names are one in other words."""
    if a.read.name == b.read.name:
        return a.read.tool.origin.label != b.read.tool.origin.label
    differing = set(a.read.name) ^ set(b.read.name)
    if len(set(map(stem, differing))) < len(differing) or not _SMALL.isdisjoint(differing - {"v"}):
        return False  # one against many, or `to` against `from`
    if a.nouns == b.nouns:
        return bool(a.nouns) or a.likeness(b) >= 0.5
    if a.named_verb == b.named_verb:
        return False
    # Siblings are written to one pattern. Two searches by one id that share no wording were
    # probably written apart, for the same need.
    by_one_id = a.takes == b.takes and any(field.head == "id" for field in a.read.top)
    if a.verb == b.verb == "search" and by_one_id and not a.said & b.said:
        return True
    return bool(a.nouns and b.nouns) and a.nouns <= b.said and b.nouns <= a.said


def _concepts(text: str) -> frozenset[str]:
    return frozenset(_meaning(t, _NOUNS) or t for t in terms(text, _SMALL))


def _meaning(word: str, table: str) -> str:
    return _meanings(table).get(stem(word), "")


@lru_cache
def _meanings(table: str) -> dict[str, str]:
    rows = map(str.split, table.splitlines())
    return {stem(word): row[0] for row in rows for word in row}
