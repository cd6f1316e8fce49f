"""What sets two tools apart, however alike their words are."""

from toolhone.checks.meaning.job import Job
from toolhone.checks.meaning.vocabulary import Word, senses_of, vocabulary

_TOWARDS = frozenset({"to", "into", "为", "到", "转成", "转为", "换成", "译成"})


def are_set_apart(a: Job, b: Job) -> bool:
    """Opposite verbs; other systems, results or directions; alternatives such as min and max."""
    if _opposes(a, b) or _opposes(b, a) or _differ_in_system(a, b):
        return True
    if _trade_places(a, b) or (a.outputs and b.outputs and a.outputs.isdisjoint(b.outputs)):
        return True
    texts = ((a.action.name_words, b.action.name_words), (a.action.sentence, b.action.sentence))
    if any(_choose_otherwise(*pair) or _is_reversed(*pair) for pair in texts):
        return True
    first, second = ({w.text for w in job.action.sentence if w.text.isdigit()} for job in (a, b))
    return bool(first - second and second - first)


def _opposes(a: Job, b: Job) -> bool:
    if a.action.verb and b.verb in a.action.verb.opposites:
        return True
    if not (a.verb_word and b.verb_word):
        return False
    return a.verb_word.text in [prefix + b.verb_word.text for prefix in ("un", "de", "dis")]


def _trade_places(a: Job, b: Job) -> bool:
    """`get_tags_for_note` and `get_notes_for_tag`; `create_note_draft` and `..._from_draft`."""
    if a.noun_texts != b.noun_texts or not (a.thing and b.thing):
        return False
    has_link = len(a.thing) < len(a.nouns) or len(b.thing) < len(b.nouns)
    return has_link and a.thing[-1].text != b.thing[-1].text and a.verb_word is b.verb_word


def _differ_in_system(a: Job, b: Job) -> bool:
    only_a, only_b = a.systems - b.systems - b.senses, b.systems - a.systems - a.senses
    if a.label != b.label:
        return bool(only_a or only_b)  # a server that names no system is still another one
    return bool(only_a and only_b)


def _choose_otherwise(a: tuple[Word, ...], b: tuple[Word, ...]) -> bool:
    first, second = ({m for w in words for m in (w.text, w.concept)} for words in (a, b))
    only_a, only_b = first - second, second - first
    return any(
        not only_a.isdisjoint(choice) and not only_b.isdisjoint(choice)
        for choice in vocabulary().choices
    )


def _is_reversed(a: tuple[Word, ...], b: tuple[Word, ...]) -> bool:
    """`text_to_speech` and `speech_to_text`."""
    (from_a, to_a), (from_b, to_b) = _ends(a), _ends(b)
    return bool(from_a & to_b and to_a & from_b and not from_a & from_b)


def _ends(words: tuple[Word, ...]) -> tuple[frozenset[str], frozenset[str]]:
    at = next((at for at, word in enumerate(words) if word.text in _TOWARDS), 0)
    before, after = ([w for w in part if not w.is_small] for part in (words[:at], words[at:]))
    return senses_of(before[-1:]), senses_of(after[:1])
