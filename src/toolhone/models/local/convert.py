"""Turn the default model, which is published as safetensors, into a GGUF file."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

FILES = ("config.json", "tokenizer.json", "chat_template.jinja", "model.safetensors")

Matrix = NDArray[np.float32]

_IN_A_LAYER = {
    "input_layernorm": "attn_norm",
    "post_attention_layernorm": "ffn_norm",
    "self_attn.v_proj": "attn_v",
    "self_attn.o_proj": "attn_output",
    "shared_mlp.output_linear": "ffn_down",
}


def convert_granite(folder: Path, target: Path, kind: str = "Q8_0") -> None:
    config = json.loads((folder / "config.json").read_bytes())
    writer = gguf.GGUFWriter(target, "granite")
    try:
        _describe(writer, config)
        _add_tokenizer(writer, folder, config)
        stored = gguf.GGMLQuantizationType[kind]
        for name, weights in _renamed(folder / "model.safetensors", config):
            if weights.ndim == 1:  # norms stay float32
                writer.add_tensor(f"{name}.weight", weights)
            else:
                writer.add_tensor(
                    f"{name}.weight", gguf.quantize(weights, stored), raw_dtype=stored
                )
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
    finally:
        writer.close()


def _describe(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["shared_intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_vocab_size(config["vocab_size"])
    writer.add_attention_scale(config["attention_multiplier"])
    writer.add_embedding_scale(config["embedding_multiplier"])
    writer.add_residual_scale(config["residual_multiplier"])
    writer.add_logit_scale(config["logits_scaling"])


def _add_tokenizer(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    kinds = gguf.TokenType
    tokens = {index: (text, kinds.NORMAL) for text, index in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        kind = kinds.CONTROL if added["special"] else kinds.USER_DEFINED
        tokens[added["id"]] = added["content"], kind
    listed = [tokens[index] for index in range(config["vocab_size"])]
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("dbrx")
    writer.add_token_list([text for text, _ in listed])
    writer.add_token_types([kind for _, kind in listed])
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_pad_token_id(config["pad_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template((folder / "chat_template.jinja").read_text("utf-8"))


def _renamed(path: Path, config: dict[str, Any]) -> Iterator[tuple[str, Matrix]]:
    """Each tensor under llama.cpp's name for it. The output layer is tied to the embeddings."""
    for name, weights in _tensors(path):
        name = name.removeprefix("model.").removesuffix(".weight")
        if not name.startswith("layers."):
            yield {"embed_tokens": "token_embd", "norm": "output_norm"}[name], weights
            continue
        _, layer, part = name.split(".", 2)
        if part == "shared_mlp.input_linear":
            gate, up = np.split(weights, 2)
            yield from ((f"blk.{layer}.ffn_gate", gate), (f"blk.{layer}.ffn_up", up))
        elif part == "self_attn.q_proj":
            yield f"blk.{layer}.attn_q", _interleaved(weights, config["num_attention_heads"])
        elif part == "self_attn.k_proj":
            yield f"blk.{layer}.attn_k", _interleaved(weights, config["num_key_value_heads"])
        else:
            yield f"blk.{layer}.{_IN_A_LAYER[part]}", weights


def _interleaved(weights: Matrix, heads: int) -> Matrix:
    """llama.cpp rotates neighbouring rows of a head, where transformers pairs its two halves."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def _tensors(path: Path) -> Iterator[tuple[str, Matrix]]:
    """The safetensors package cannot give bfloat16 to numpy. It is the top half of a float32."""
    with path.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        header.pop("__metadata__", None)
        start = file.tell()
        for name, tensor in header.items():
            begin, end = tensor["data_offsets"]
            file.seek(start + begin)
            bits = np.frombuffer(file.read(end - begin), "<u2").astype(np.uint32)
            bits <<= 16
            yield name, bits.view(np.float32).reshape(tensor["shape"])
