"""Whether two tools do the same job: the same verb, on the same object, from the same inputs.

Siblings are more alike in wording than duplicates are, since they are written from one template.
So where two names share a word, what is left over is a deliberate contrast and counts against a
match. Where they share none, it is noise.
"""

from toolhone.checks.meaning.contrast import are_set_apart
from toolhone.checks.meaning.doubts import is_plain_case, may_differ
from toolhone.checks.meaning.inputs import input_match
from toolhone.checks.meaning.job import Job
from toolhone.checks.meaning.likeness import Match, are_reworded, coverage, share_a_word
from toolhone.checks.meaning.objects import are_known_to_differ, are_one_and_many, object_match
from toolhone.checks.meaning.verbs import may_be_one_verb, verb_match


def same_job(a: Job, b: Job, *, is_crowded: bool = False) -> Match:
    """In a crowded list some pairs are alike by chance, so a warning needs a plain case."""
    found = _by_words(a, b)
    if found is Match.SURE and (may_differ(a, b) or (is_crowded and not is_plain_case(a, b))):
        return Match.LIKELY
    return found


def _by_words(a: Job, b: Job) -> Match:
    # A tool with an `action` has several jobs, which `contains` looks into.
    if a.selector or b.selector or are_one_and_many(a, b):
        return Match.NONE
    verbs = verb_match(a, b)
    if not (verbs or may_be_one_verb(a, b) or a.named_verbs & b.named_verbs):
        return Match.NONE
    objects = object_match(a, b)
    is_paraphrase = a.verb_word is not b.verb_word and coverage(a, b) >= 0.4 and are_reworded(a, b)
    if not (objects or is_paraphrase) or not (inputs := input_match(a, b)) or are_set_apart(a, b):
        return Match.NONE
    is_close = verbs + objects + inputs >= 5  # sure of two, and the third is likely
    if is_paraphrase and is_close and coverage(a, b) >= 0.6:
        return Match.SURE
    found = _weigh(a, b, verbs, objects, inputs) if objects else Match.NONE
    return found or Match.likely_if(
        is_paraphrase and (bool(objects) or not are_known_to_differ(a, b))
    )


def _weigh(a: Job, b: Job, verbs: Match, objects: Match, inputs: Match) -> Match:
    if not verbs:
        if not may_be_one_verb(a, b):
            return Match.NONE
        if inputs is objects is Match.SURE and not share_a_word(a, b):
            return Match.LIKELY
        return Match.likely_if(Match.SURE in (inputs, objects) and coverage(a, b) >= 0.5)
    if inputs is Match.SURE:
        return objects
    only_one_searches = (a.verb == "search") != (b.verb == "search")
    if only_one_searches and (a.takes_an_id != b.takes_an_id or share_a_word(a, b)):
        return Match.NONE
    if share_a_word(a, b):  # then one parameter would have had one name, too
        return Match.likely_if(objects is Match.SURE or coverage(a, b) >= 0.7)
    is_doubtful = a.verb_word is b.verb_word or (verbs is Match.LIKELY and coverage(a, b) < 0.75)
    return Match.LIKELY if is_doubtful else objects
