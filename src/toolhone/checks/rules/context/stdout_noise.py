from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import show


@rule(Category.SPEC, Severity.ERROR)
def stdout_noise(corpus: Corpus) -> Iterator[Problem]:
    """A stdio server writes something other than JSON-RPC to its stdout.

    MCP keeps stdout for messages. Some clients skip a stray line, and others drop the connection.

    Fix: Send banners and logs to stderr.
    """
    for server in corpus.servers:
        if server.noise:
            message = f"It wrote {show(server.noise[0], 100)} to stdout, which is not JSON-RPC."
            yield Problem(subject=server.label, message=message)
