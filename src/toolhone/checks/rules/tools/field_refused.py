from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.targets import TARGETS, limits, named
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import listing
from toolhone.core.tools import ToolSpec
from toolhone.core.validation import InvalidSchemaError, Validator


@rule(Category.PORTABILITY, Severity.WARNING)
def field_refused(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A field beside the schema breaks a rule of one provider.

    Bedrock takes no empty description, ChatGPT's app review wants three hints written out, and
    Anthropic checks `input_examples` and `defer_loading`. Each is checked in that provider's own
    shape, and with its `--target`.

    Fix: Change the field as the provider asks.
    """
    for target in corpus.targets | ({tool.origin.shape} & TARGETS.keys()):
        for key, what, fix in _faults(tool, target):
            who = named(corpus, target)
            message = f"{who} {what}"
            yield Problem(at=(key,), message=message, fix=fix, parts=[key], severity=who.severity)


def _faults(tool: ToolSpec, target: str) -> Iterator[tuple[str, str, str]]:
    written = tool.definition
    if target in limits("refuses an empty description") and written.get("description") == "":
        yield "description", "an empty description.", "Say what the tool does."
    needed = limits("needs hints").get(target, ())
    if unsaid := [f"`{h}`" for h in needed if tool.annotations.get(h) is None]:
        yield "annotations", f"a tool with no {listing(unsaid, 'or')}.", "Write each of them out."
    if target != "anthropic":
        return
    if written.get("defer_loading") is True and written.get("cache_control"):
        what = "`defer_loading` together with `cache_control`."
        yield "defer_loading", what, "Put `cache_control` on a tool that stays loaded."
    if isinstance(examples := written.get("input_examples"), list):
        try:
            validator = Validator(tool.input_schema, whole="The example")
        except InvalidSchemaError:
            return
        if broken := [found for example in examples for found in validator.violations(example)]:
            what = f"an example that breaks the schema: {broken[0].message}"
            yield "input_examples", what, "Correct the example, or the schema."
