"""The built-in model: the Chat Completions adapter, pointed at an embedded llama.cpp."""

import signal
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import replace
from importlib.util import find_spec

from toolhone.core.errors import needs_extra
from toolhone.models import chat_completions
from toolhone.models.base import Model
from toolhone.models.provider import Endpoint, Provider

# A small model can repeat itself without end, and on a CPU each token takes tens of milliseconds.
BUILT_IN_OUTPUT_TOKENS = 384
OTHER_OUTPUT_TOKENS = 4096


@asynccontextmanager
async def connect(endpoint: Endpoint) -> AsyncIterator[Model]:
    with needs_extra("local", "The local model"):
        for package in ("xllamacpp", "openai"):  # before a download that would be of no use
            if not find_spec(package):
                raise ImportError(name=package)
        from toolhone.models.local.server import serve
        from toolhone.models.local.weights import find_weights

        wanted = endpoint.name.partition(":")[2]
        with _interruptible():
            weights = find_weights(wanted)
    most = OTHER_OUTPUT_TOKENS if wanted else BUILT_IN_OUTPUT_TOKENS
    async with serve(weights) as server:
        here = replace(
            endpoint,
            base_url=f"{server.url}/v1",
            key=server.key,
            defaults={"temperature": 0, "max_output_tokens": most},
            concurrency=1,
            patient=True,
            more_context="raise TOOLHONE_CONTEXT",
        )
        async with chat_completions.connect(here) as model:
            yield model


@contextmanager
def _interruptible() -> Iterator[None]:
    """asyncio holds Ctrl-C back until the next `await`, which a download does not reach."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    held = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, held)


PROVIDER = Provider(connect=connect, request=chat_completions.request, images=False)
