from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.targets import limits, named, refusers
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import listing
from toolhone.core.tools import ToolSpec


@rule(Category.PORTABILITY, Severity.WARNING)
def request_refused(corpus: Corpus) -> Iterator[Problem]:
    """The tools together are more than a provider takes in one request.

    OpenAI and VS Code take 128 tools, and Gemini 512. Anthropic limits the strict tools of one
    request, and their optional and union-typed parameters.

    Fix: Merge or drop tools, or serve them behind tool search with `toolhone serve --search`.
    """
    # A client sends all its servers' tools at once. Separate files may never meet.
    requests = {label: tools for label, tools in corpus.lists.items() if not tools[0].origin.server}
    if configured := [tool for tool in corpus.tools if tool.origin.server]:
        requests["all servers"] = configured
    for label, tools in requests.items():
        count = len(tools)
        if who := refusers(corpus, "tools", count.__gt__):
            most = listing(dict.fromkeys(str(limits("tools")[target]) for target in who.targets))
            message = f"{who} {count:,} tools in one request; the limit is {most}."
            yield Problem(subject=label, message=message, severity=who.severity)
        if tools[0].origin.shape == "anthropic" or "anthropic" in corpus.targets:
            yield from _strict(label, tools, corpus)


def _strict(label: str, tools: list[ToolSpec], corpus: Corpus) -> Iterator[Problem]:
    who = named(corpus, "anthropic")
    strict = [tool for tool in tools if tool.definition.get("strict") is True]
    optional = sum(not p.required for tool in strict for p in tool.parameters(nested=True))
    nodes = [node for tool in strict for _, node in tool.subschemas]
    unions = sum("anyOf" in node or isinstance(node.get("type"), list) for node in nodes)
    for (what, most), has in zip(
        limits("strict: request")["anthropic"].items(),
        (len(strict), optional, unions),
        strict=True,
    ):
        if has > most:
            yield Problem(
                subject=label,
                message=f"{who} {has} {what} in a request in strict mode; the limit is {most}.",
                fix="Keep `strict` for the few tools that need it.",
                parts=[what],
                severity=who.severity,
            )
