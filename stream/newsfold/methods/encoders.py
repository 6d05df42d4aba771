"""Finds a sentence-transformers model, and the lightest runtime that can run it."""

import sys
from collections.abc import Callable, Sequence
from functools import cache
from hashlib import blake2b, file_digest
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsfold.errors import MissingExtra, NewsfoldError

Encode = Callable[[Sequence[str]], NDArray[np.float32]]

_PICKLED_WEIGHTS = "pytorch_model.bin"


class Encoder(NamedTuple):
    digest: str
    """Of its weights, so that a folder and a download of one model agree, and two versions do not."""
    encode: Encode


@cache
def load_encoder(model: str) -> Encoder:
    if not all(map(find_spec, ("huggingface_hub", "safetensors", "tokenizers"))):
        raise MissingExtra("--scorer embedding", "embedding")
    from newsfold.methods import bert

    folder = Path(model).expanduser()
    try:
        if not folder.is_dir():
            folder = _download(model)
        if not any((folder / name).is_file() for name in ("modules.json", "config.json")):
            raise ValueError("it holds no sentence-transformers model")
        encode = bert.Bert(folder).encode if bert.can_run(folder) else _with_pytorch(folder, model)
        return Encoder(_digest(folder), encode)
    except NewsfoldError:
        raise
    except Exception as error:  # the hub, the tokenizer and the weights each have errors of their own
        cause = str(error).strip().partition("\n")[0]
        raise NewsfoldError(f"cannot load the model {model!r}, as a folder or from Hugging Face: {cause}") from None


def _download(model: str) -> Path:
    """Into Hugging Face's own cache, which serves when the hub is out of reach. One format of the weights is enough."""
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    if not sys.stderr.isatty():
        disable_progress_bars()  # a bar would break a worker's log
    folder = Path(snapshot_download(model, allow_patterns=["*.json", "*.txt", "*.model", "*.safetensors"]))
    if not any(folder.glob("*.safetensors")) and find_spec("sentence_transformers"):
        snapshot_download(model, allow_patterns=[f"*{_PICKLED_WEIGHTS}"])
    return folder


def _with_pytorch(folder: Path, model: str) -> Encode:
    if not find_spec("sentence_transformers"):
        raise MissingExtra(f"{model} runs only on PyTorch, and so", "pytorch")
    from sentence_transformers import SentenceTransformer

    transformer = SentenceTransformer(str(folder))
    return lambda texts: np.asarray(transformer.encode(list(texts), show_progress_bar=False), np.float32)


def _digest(folder: Path) -> str:
    digest = blake2b(digest_size=6)
    for path in sorted(folder.rglob("*.safetensors")) or sorted(folder.rglob(_PICKLED_WEIGHTS)):
        with path.open("rb") as file:
            digest.update(file_digest(file, "sha256").digest())
    return digest.hexdigest()
