"""Similarity of meaning, by MiniLM on onnxruntime."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from toolhone.core.errors import ToolhoneError, needs_extra
from toolhone.core.text import shorten

with needs_extra("embeddings", "Search by embeddings"):
    import huggingface_hub
    import numpy
    import onnxruntime
    import tokenizers

MODEL = "Xenova/all-MiniLM-L6-v2"

_MAX_TOKENS = 256  # what the model was made for


class Embeddings:
    def __init__(self, texts: Sequence[str]) -> None:
        self._vectors = numpy.array([_embed(text) for text in texts])

    def scores(self, query: str) -> list[float]:
        """The cosine with each text."""
        return list((self._vectors @ _embed(query)).tolist()) if len(self._vectors) else []


def _embed(text: str) -> Any:
    """One text at a time: on a CPU, the padding of a batch costs more than the batch saves."""
    tokenizer, session = _model()
    ids = numpy.array([tokenizer.encode(text.encode("utf-8", "replace").decode()).ids], "int64")
    feed = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
    vector = session.run(None, feed)[0][0].mean(axis=0)
    return vector / numpy.linalg.norm(vector)


@cache
def _model() -> tuple[Any, Any]:
    tokenizer = tokenizers.Tokenizer.from_file(_download("tokenizer.json"))
    tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(_MAX_TOKENS)
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # texts are short, and spare threads would only spin
    weights, providers = _download("onnx/model.onnx"), ["CPUExecutionProvider"]
    return tokenizer.compile(), onnxruntime.InferenceSession(weights, options, providers)


def _download(name: str) -> str:
    """The network is used only if the file is not in the cache."""
    if isinstance(cached := huggingface_hub.try_to_load_from_cache(MODEL, name), str):
        return cached
    try:
        return str(huggingface_hub.hf_hub_download(MODEL, name))
    except Exception as error:  # the hub's errors and its HTTP client's share no base
        raise ToolhoneError(
            "DOWNLOAD_FAILED",
            f"{MODEL} could not be downloaded: {shorten(str(error), 200)}",
            "Check the network and the disk, or search by keywords, which needs no model.",
        ) from None
