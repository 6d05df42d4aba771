"""Loads a sentence-transformers model."""

import sys
from collections.abc import Callable, Sequence
from functools import cache
from hashlib import blake2b, file_digest
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsfold.errors import MissingExtra, NewsfoldError


class Encoder(NamedTuple):
    digest: str
    """Of its weights, so that a folder and a download of one model agree, and two versions do not."""
    encode: Callable[[Sequence[str]], NDArray[np.float32]]


@cache
def load_encoder(model: str) -> Encoder:
    try:
        from huggingface_hub import try_to_load_from_cache
        from sentence_transformers import SentenceTransformer
        from transformers.utils.logging import disable_progress_bar
    except ImportError:
        raise MissingExtra("--scorer embedding", "embedding") from None
    if not sys.stderr.isatty():
        disable_progress_bar()  # a bar would break a worker's log
    folder = Path(model).expanduser()
    try:
        transformer = SentenceTransformer(str(folder) if folder.is_dir() else model)
    except Exception as error:  # the hub, the tokenizer and the weights each have errors of their own
        cause = str(error).strip().partition("\n")[0]
        raise NewsfoldError(f"cannot load the model {model!r}, as a folder or from Hugging Face: {cause}") from None
    if not folder.is_dir():
        folder = Path(str(try_to_load_from_cache(transformer.config.name_or_path, "config.json"))).parent
    return Encoder(_digest(folder), lambda texts: np.asarray(transformer.encode(list(texts)), np.float32))


def _digest(folder: Path) -> str:
    digest = blake2b(digest_size=6)
    for path in sorted(folder.rglob("*.safetensors")) or sorted(folder.rglob("pytorch_model.bin")):
        with path.open("rb") as file:
            digest.update(file_digest(file, "sha256").digest())
    return digest.hexdigest()
