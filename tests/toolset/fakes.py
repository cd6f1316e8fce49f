"""A source that validates nothing, as many servers do."""

from toolhone.core.tools import ToolResult, ToolSpec, compact_json


class Echo:
    """Answers with the call that it got, or with `answer`."""

    def __init__(self, *definitions, answer=None):
        self.specs = [ToolSpec(definition) for definition in definitions]
        self.answer = answer
        self.calls = []

    async def list_tools(self):
        return self.specs

    async def call(self, name, arguments, /):
        self.calls.append((name, dict(arguments)))
        if isinstance(self.answer, Exception):
            raise self.answer
        return self.answer or ToolResult.of_text(compact_json([name, arguments]))


async def read_whole(tools, result, reader="read_result"):
    """The pages of a cut result, first to last."""
    pages = [result]
    while (rest := pages[-1].meta.get("toolhone/rest", {})).get("offset") is not None:
        pages.append(await tools.call(reader, {"handle": rest["handle"], "offset": rest["offset"]}))
    return pages
