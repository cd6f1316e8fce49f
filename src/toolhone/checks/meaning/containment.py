"""Whether one tool can do all that another does."""

from toolhone.checks.meaning.contrast import are_set_apart
from toolhone.checks.meaning.job import Job
from toolhone.checks.meaning.likeness import Match
from toolhone.checks.meaning.vocabulary import Word, lacking, read, senses_of, vocabulary
from toolhone.core.parameters import Parameter

_FETCHES = frozenset({"get", "list", "search"})
_STATES = frozenset({"status", "state"})
_USUAL_STATES = frozenset({"open", "active", "pending", "done", "overdue", "paid", "unpaid"})


def contains(wide: Job, narrow: Job) -> Match:
    if wide.reads != narrow.reads or not _is_about(narrow, wide) or not _takes_all(wide, narrow):
        return Match.NONE
    # What makes the narrow tool narrow: the `title` of `set_task_title`.
    extra = lacking(narrow.nouns, senses_of(wide.nouns))
    found = max(way(wide, narrow, extra) for way in (_by_action, _by_field, _by_filter, _by_bonus))
    if not found or are_set_apart(wide, narrow):
        return Match.NONE
    return Match.LIKELY if _differ_in_inputs(wide, narrow) else found


def _differ_in_inputs(wide: Job, narrow: Job) -> bool:
    # `update_order(line_id)` names a line, and `update_order_line` has a line's own fields.
    if len(narrow.parameter_names - wide.parameter_names) >= max(3, len(narrow.inputs) / 2):
        return True
    # Where one hand named the parameters, one that is spelt otherwise is another.
    is_one_hand = len(narrow.parameter_names & wide.parameter_names) > 2
    return is_one_hand and any(p.name not in narrow.parameter_names for p in _needed(wide))


def _needed(wide: Job) -> list[Parameter]:
    return [p for p, _ in wide.inputs if p.required and p is not wide.selector]


def _by_action(wide: Job, narrow: Job, extra: list[Word]) -> Match:
    """`write_label(action="delete")` holds `delete_label`."""
    if not wide.selector or narrow.selector or not narrow.action.named:
        return Match.NONE
    offered = _offered(wide.selector)
    is_offered = not narrow.action.named.senses.isdisjoint(offered)
    return (
        Match.SURE if is_offered and not lacking(extra, offered | wide.input_senses) else Match.NONE
    )


def _by_field(wide: Job, narrow: Job, extra: list[Word]) -> Match:
    """`update_task(title=...)` holds `rename_task` and `set_task_title`."""
    if wide.verb not in ("update", "write") or len(wide.inputs) <= len(narrow.inputs):
        return Match.NONE
    if narrow.verb == "update":
        if not extra or lacking(extra, wide.input_senses):
            return Match.NONE
        # `message_list_colour` has the word, but is no message.
        fields = (senses for p, senses in wide.inputs if _is_named_by(p, narrow))
        return Match.LIKELY if lacking(extra, frozenset().union(*fields)) else Match.SURE
    if extra or wide.input_senses.isdisjoint(vocabulary().results.get(narrow.verb, ())):
        return Match.NONE
    # Closing or assigning may do more than set a field. Renaming does not.
    return Match.SURE if narrow.verb == "rename" else Match.LIKELY


def _by_filter(wide: Job, narrow: Job, extra: list[Word]) -> Match:
    """`list_orders(status="open")` holds `list_open_orders`."""
    if not extra or wide.is_about_many != narrow.is_about_many or not _do_alike(wide, narrow):
        return Match.NONE
    optional = [p for p, _ in wide.inputs if not p.required]
    if not lacking(extra, frozenset().union(*map(_choices, optional))):
        return Match.SURE
    if all(map(_is_state, extra)) and any(p.name in _STATES for p in optional if not _choices(p)):
        return Match.LIKELY
    named = senses_of(word for p in optional if _is_new(p, narrow) for word in read(p.name))
    offered = frozenset().union(*map(_offered, optional))
    return Match.likely_if(
        not lacking(extra, offered) or not named.isdisjoint(senses_of(narrow.said))
    )


def _by_bonus(wide: Job, narrow: Job, extra: list[Word]) -> Match:
    """`list_files_with_sizes` holds `list_files`, and `read_multiple_files` holds `read_file`."""
    if extra or not wide.reads or not narrow.nouns or not _do_alike(wide, narrow):
        return Match.NONE
    return Match.likely_if(bool(_bonus(wide)) and not _bonus(narrow))


def _is_named_by(parameter: Parameter, job: Job) -> bool:
    """Whether `job` says all of its name, give or take a word."""
    return len(lacking(read(parameter.name[:100]), job.senses)) < 2


def _is_state(word: Word) -> bool:
    """As `cancelled` and `unpaid` are, which a `status` that takes any text may select."""
    return word.text.endswith("ed") or word.concept in _USUAL_STATES


def _bonus(job: Job) -> list[Word]:
    """The nouns of a name that add to what it returns and take nothing away."""
    has_with = any(word.text == "with" for word in job.action.name_words)
    return [w for w in job.nouns if w.noun == "multiple" or (has_with and w not in job.thing)]


def _is_about(narrow: Job, wide: Job) -> bool:
    """Whether `narrow` acts on all that `wide`'s name does."""
    missing = lacking(wide.nouns, narrow.subjects)
    if len(missing) == len(wide.nouns):
        return False
    return not missing or (len(missing) == 1 and missing == _bonus(wide))


def _do_alike(wide: Job, narrow: Job) -> bool:
    same_verb = wide.verb == narrow.verb or {wide.verb, narrow.verb} <= _FETCHES
    return same_verb and not senses_of(wide.thing[-1:]).isdisjoint(senses_of(narrow.thing[-1:]))


def _takes_all(wide: Job, narrow: Job) -> bool:
    """Whether the arguments of a call to `narrow` would do for a call to `wide`."""
    needed = _needed(wide)
    given = [p for p, _ in narrow.inputs if p.required]
    return not any(_is_new(p, narrow) for p in needed) and not any(_is_new(p, wide) for p in given)


def _is_new(parameter: Parameter, job: Job) -> bool:
    """Whether `job` has no such parameter."""
    if parameter.name in job.parameter_names:
        return False
    senses = senses_of(word for word in read(parameter.name[:100]) if not word.is_small)
    return senses.isdisjoint(job.input_senses) if senses else not job.takes_an_id


def _choices(parameter: Parameter) -> frozenset[str]:
    values = parameter.schema.get("enum")
    return senses_of(
        read(" ".join(map(str, values[:50]))[:1000] if isinstance(values, list) else "")
    )


def _offered(parameter: Parameter) -> frozenset[str]:
    """What a parameter can ask for, by its name and its enum, or else its description."""
    values = _choices(parameter) or senses_of(read(parameter.description[:400]))
    return values | senses_of(read(parameter.name[:100]))
