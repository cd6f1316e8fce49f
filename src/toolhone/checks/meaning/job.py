"""All that is compared of a tool: its verb, its object, its system and its inputs."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath

from toolhone.checks.corpus import Corpus
from toolhone.checks.meaning.action import Action, action_of
from toolhone.checks.meaning.vocabulary import Word, read, senses_of
from toolhone.core.parameters import Parameter, properties
from toolhone.core.tools import ToolSpec

# A capital inside a sentence, as in "Search Asana tasks".
_PROPER_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]\w+")
_JOINERS = frozenset({"and", "or", "s", "和", "与", "及", "或"})
_SELECTORS = frozenset({"action", "method", "operation", "op", "subcommand"})
_MOST_INPUTS = 60


@dataclass(eq=False)
class Job:
    tool: ToolSpec
    action: Action
    namespace: Word | None  # what most names in its list begin with
    boilerplate: frozenset[Word]  # what many first sentences in its list say

    @property
    def label(self) -> str:
        return self.tool.origin.label

    @cached_property
    def verb(self) -> str:
        """The class of its verb. One that the vocabulary lacks is a class of its own."""
        if self.action.verb:
            return self.action.verb.name
        return self._unknown_verb.noun if self._unknown_verb else "get"

    @cached_property
    def verb_word(self) -> Word | None:
        return self.action.named or self._unknown_verb or self.action.described

    @cached_property
    def named_verbs(self) -> frozenset[str]:
        """Every class that its verb may be of."""
        return frozenset(verb.name for verb in (self.verb_word.verbs if self.verb_word else ()))

    @cached_property
    def all_verbs(self) -> frozenset[str]:
        """With those of the description's verb."""
        described = self.action.described
        return self.named_verbs.union(verb.name for verb in (described.verbs if described else ()))

    @cached_property
    def reads(self) -> bool:
        hint = self.tool.annotations.get("readOnlyHint")
        return hint is True or self.action.effect == "read" or self.verb == "get"

    @cached_property
    def plain_name(self) -> tuple[Word, ...]:
        """The words of the name, less any such as `v2` or `legacy`."""
        return tuple(word for word in self.action.name_words if word.kind != "variant")

    @cached_property
    def nouns(self) -> list[Word]:
        """The words of the name that say what is acted on, or how."""
        return _content(self._name)

    @cached_property
    def noun_texts(self) -> frozenset[str]:
        return frozenset(word.text for word in self.nouns)

    @cached_property
    def thing(self) -> list[Word]:
        """The nouns of the name before any `by` or `from`."""
        links = (at for at, word in enumerate(self._name) if word.kind == "link")
        return _content(self._name[: next(links, None)])

    @cached_property
    def is_about_contents(self) -> bool:
        """`add_to_playlist` acts on what a playlist holds, and not on a playlist."""
        return bool(self._name) and self._name[0].text in ("to", "from", "into")

    @cached_property
    def said(self) -> list[Word]:
        """The words of the first sentence, less its verb."""
        verb = self.action.described or self._unknown_verb
        return _content(word for word in self.action.sentence if word is not verb)

    @cached_property
    def topics(self) -> list[Word]:
        """What it speaks of, each thing once, less what is only the list's boilerplate."""
        said = [word for word in self.said if word not in self.boilerplate]
        return list({word.noun: word for word in [*self.nouns, *said] or self.said}.values())

    @cached_property
    def said_thing(self) -> list[Word]:
        """The object of the first sentence: `open orders` in "List the open orders of a shop"."""
        sentence, verb = self.action.sentence, self.action.described or self._unknown_verb
        rest = sentence[sentence.index(verb) + 1 :] if verb else sentence
        is_chinese = bool(rest) and not rest[-1].text.isascii()
        if verb and not verb.text.isascii() and not _content(rest):
            return self.said  # the object came first: 把商品删除
        found: list[Word] = []
        previous = ""
        for word in rest:
            if is_chinese and found and word.text in ("并", "并且", "返回"):
                break
            if found and word.verbs and not word.is_noun and previous in ("and", "or"):
                break  # a second clause: "and return its text"
            previous = word.text
            if not word.is_small:
                found.append(word)
            elif found and not is_chinese and word.kind != "light" and word.text not in _JOINERS:
                break
        return found

    @cached_property
    def head(self) -> Word | None:
        """The main noun."""
        return next(reversed(self.thing or self.said_thing), None)

    @cached_property
    def qualifiers(self) -> set[str]:
        """The light words of the name, such as the `ids` of `list_order_ids`."""
        return {word.noun for word in self._name if word.kind == "light"}

    @cached_property
    def heads(self) -> frozenset[str]:
        """The senses of the main noun, as the name has it and as the description has it."""
        return senses_of([*self.thing[-1:], *self.said_thing[-1:]])

    @cached_property
    def subjects(self) -> frozenset[str]:
        """The senses of all that it acts on. `set_title(task_id)` names a task only by its id."""
        found = senses_of((*self.nouns, *(self.said_thing if self.nouns else self.said)))
        if self.verb != "update":
            return found
        return found.union(*(senses for p, senses in self.inputs if p.required))

    @cached_property
    def senses(self) -> frozenset[str]:
        """Those of every word of the name and the first sentence."""
        every = (*self.action.name_words, *self.action.sentence)
        found = senses_of(word for word in every if word.kind not in ("stop", "link"))
        if self.action.opening.isascii():
            return found
        # Chinese may have been cut in the wrong places, so any two characters can be a word.
        text = "".join(word.text for word in self.action.sentence if not word.text.isascii())
        return found.union(text[at : at + 2] for at in range(len(text) - 1))

    @cached_property
    def inputs(self) -> list[tuple[Parameter, frozenset[str]]]:
        """Each parameter, with the senses of its name. A bare `id` has those of the object."""
        parameters = self.tool.parameters()[:_MOST_INPUTS]
        return [(p, _input_senses(p.name) or self.heads) for p in parameters]

    @cached_property
    def input_senses(self) -> frozenset[str]:
        return frozenset().union(*(senses for _, senses in self.inputs))

    @cached_property
    def outputs(self) -> frozenset[str]:
        """The senses of the fields that it declares it returns, less any such as `result`."""
        fields = properties(self.tool.output_schema or {})
        return senses_of(_content(read(" ".join(map(str, fields))[:400])))

    @cached_property
    def all_senses(self) -> frozenset[str]:
        """With those of its results and main inputs. Many options would match anything."""
        main = self.inputs if len(self.inputs) < 4 else [i for i in self.inputs if i[0].required]
        return self.senses.union(self.outputs, *(senses for _, senses in main))

    @cached_property
    def required(self) -> frozenset[str]:
        return frozenset(p.name for p in self.tool.parameters() if p.required)

    @cached_property
    def parameter_names(self) -> frozenset[str]:
        return frozenset(p.name for p in self.tool.parameters())

    @cached_property
    def takes_an_id(self) -> bool:
        return any(w.text in ("id", "number") for name in self.required for w in read(name[:100]))

    @cached_property
    def selector(self) -> Parameter | None:
        return selector_of(self.tool)

    @cached_property
    def systems(self) -> frozenset[str]:
        """The products and services that it names, known or only capitalised."""
        origin = self.tool.origin
        label = read(origin.server or PurePath(origin.label).stem)
        names = " ".join(_PROPER_NAME.findall(self.action.opening))
        # In lower case, `OneDrive` is one word.
        every = (*self.action.name_words, *self.action.sentence, *label, *read(names.lower()))
        proper = read(names)
        unknown = (w for w in proper if not (w.is_noun or w.verbs or w.is_small))
        return frozenset(w.noun for w in (*unknown, *(w for w in every if w.kind == "system")))

    @cached_property
    def is_about_many(self) -> bool:
        main = (*self.thing[-1:], *self._name[-1:], *self.said_thing[-1:])
        opening = {word.text for word in self.action.sentence[:4]}
        return (
            self.verb in ("list", "search")
            or any(word.is_plural and word.noun != "info" for word in main)
            or not opening.isdisjoint(("all", "list", "every", "所有", "全部"))
        )

    @cached_property
    def _name(self) -> list[Word]:
        skipped = (self.action.named or self._unknown_verb, self.namespace)
        return [word for word in self.action.name_words if word not in skipped]

    @cached_property
    def _unknown_verb(self) -> Word | None:
        """As in "Fertilize the beds", or where the name and the description open with it."""
        sentence = self.action.sentence
        if self.action.verb or len(sentence) < 2 or sentence[0].is_small:
            return None
        first, name = sentence[0], self.action.name_words
        opens_both = name[1:] and name[0] is first and not first.is_noun and first.text.isascii()
        has_object = sentence[1].text in ("a", "an", "the", "one", "all")
        return first if has_object or (opens_both and first is not self.namespace) else None


def jobs(corpus: Corpus) -> list[Job]:
    found: list[Job] = []
    for tools in corpus.lists.values():
        actions = [action_of(tool) for tool in tools]
        shared = _namespace(actions), _boilerplate(actions)
        found += [Job(tool, action, *shared) for tool, action in zip(tools, actions, strict=True)]
    return [job for job in found if job.tool.name]


def selector_of(tool: ToolSpec) -> Parameter | None:
    """The parameter that chooses which of several operations is done."""
    for parameter in tool.parameters():
        name = parameter.name.lower()
        is_choice = "enum" in parameter.schema
        if name in _SELECTORS and (parameter.required or name != "method"):
            return parameter
        if name == "command" and is_choice:
            return parameter
    return None


def _content(words: Iterable[Word]) -> list[Word]:
    return [word for word in words if not word.is_small]


def _input_senses(name: str) -> frozenset[str]:
    found = read(name[:100])
    telling = [w for w in found if not w.is_small or (w.kind == "link" and w.is_noun)]
    return senses_of(telling or [word for word in found if word.is_noun])


def _boilerplate(actions: Sequence[Action]) -> frozenset[Word]:
    counts = Counter(word for action in actions for word in set(action.sentence))
    return frozenset(word for word, count in counts.items() if count >= max(4, len(actions) / 4))


def _namespace(actions: Sequence[Action]) -> Word | None:
    firsts = Counter(a.name_words[0] for a in actions if a.name_words[1:])
    for word, count in firsts.most_common(1):
        if count >= max(4, 0.7 * len(actions)) and not word.verbs:
            return word
    return None
