"""A BERT sentence-transformers model run in NumPy, which spares the gigabytes of PyTorch."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import load_file
from tokenizers import Tokenizer

Floats = NDArray[np.float32]

WEIGHTS = "model.safetensors"
_POOLING = "1_Pooling/config.json"
_MEAN, _FIRST = "pooling_mode_mean_tokens", "pooling_mode_cls_token"
_CHARACTERS_IN_A_TOKEN = 16  # at the very most


def can_run(folder: Path) -> bool:
    """Whether the model is a plain BERT with mean or first-token pooling, in files that need no PyTorch."""
    needed = (WEIGHTS, _POOLING, "tokenizer.json", "config.json", "modules.json", "sentence_bert_config.json")
    if not all((folder / name).is_file() for name in needed):
        return False
    config = _read(folder, "config.json")
    modules = [module["type"].rpartition(".")[2] for module in _read(folder, "modules.json")]
    with safe_open(folder / WEIGHTS, "numpy") as weights:
        names = weights.keys()
        kinds = {weights.get_slice(name).get_dtype() for name in names}
    return (
        (config.get("model_type"), config.get("hidden_act")) == ("bert", "gelu")
        and config.get("position_embedding_type", "absolute") == "absolute"
        and modules in (["Transformer", "Pooling"], ["Transformer", "Pooling", "Normalize"])
        and _pooling(folder) in ([_MEAN], [_FIRST])
        and "max_seq_length" in _read(folder, "sentence_bert_config.json")
        and "embeddings.LayerNorm.weight" in names
        and kinds <= {"F32", "I64"}
    )


class Bert:
    def __init__(self, folder: Path) -> None:
        self._config = _read(folder, "config.json")
        self._weights: dict[str, Floats] = load_file(folder / WEIGHTS)
        self._takes_mean = _pooling(folder) == [_MEAN]
        limits = _read(folder, "sentence_bert_config.json")
        self._lowers = limits.get("do_lower_case", False)
        self._longest = limits["max_seq_length"] * _CHARACTERS_IN_A_TOKEN
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.enable_truncation(limits["max_seq_length"])
        self._tokenizer.no_padding()

    def encode(self, texts: Sequence[str]) -> Floats:
        """One text at a time: nothing is padded, and an embedding cannot depend on its batch."""
        return np.array([self._embed(text[: self._longest]) for text in texts], np.float32)

    def _embed(self, text: str) -> Floats:
        ids = self._tokenizer.encode(text.lower() if self._lowers else text).ids
        states = (
            self._weights["embeddings.word_embeddings.weight"][ids]
            + self._weights["embeddings.position_embeddings.weight"][: len(ids)]
            + self._weights["embeddings.token_type_embeddings.weight"][0]
        )
        states = self._normalise(states, "embeddings")
        for number in range(self._config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            attended = self._dense(self._attend(states, f"{layer}.attention.self"), f"{layer}.attention.output.dense")
            states = self._normalise(states + attended, f"{layer}.attention.output")
            widened = _gelu(self._dense(states, f"{layer}.intermediate.dense"))
            states = self._normalise(states + self._dense(widened, f"{layer}.output.dense"), f"{layer}.output")
        pooled: Floats = states.mean(axis=0) if self._takes_mean else states[0]
        return pooled

    def _attend(self, states: Floats, name: str) -> Floats:
        shape = (len(states), self._config["num_attention_heads"], -1)
        query, key, value = (
            self._dense(states, f"{name}.{part}").reshape(shape).swapaxes(0, 1) for part in ("query", "key", "value")
        )
        scores = (query * query.shape[-1] ** -0.5) @ key.swapaxes(1, 2)
        attention = np.exp(scores - scores.max(axis=-1, keepdims=True))
        heads: Floats = attention @ value / attention.sum(axis=-1, keepdims=True)
        return heads.swapaxes(0, 1).reshape(states.shape)

    def _dense(self, states: Floats, name: str) -> Floats:
        return states @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _normalise(self, states: Floats, name: str) -> Floats:
        spread = np.sqrt(states.var(axis=-1, keepdims=True) + self._config["layer_norm_eps"])
        standard: Floats = (states - states.mean(axis=-1, keepdims=True)) / spread
        return standard * self._weights[f"{name}.LayerNorm.weight"] + self._weights[f"{name}.LayerNorm.bias"]


def _gelu(x: Floats) -> Floats:
    """In its tanh form, as NumPy has no erf."""
    activated: Floats = 0.5 * x * (1 + np.tanh(x * (0.7978846 + 0.0356774 * x * x)))
    return activated


def _pooling(folder: Path) -> list[str]:
    return [name for name, chosen in _read(folder, _POOLING).items() if name.startswith("pooling_mode") and chosen]


def _read(folder: Path, name: str) -> Any:
    return json.loads((folder / name).read_bytes())
