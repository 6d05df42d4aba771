"""A real llama.cpp server, with a chat model that is small enough for tests and far too weak to judge news."""

import json
import shutil
from pathlib import Path
from typing import Any
from urllib.request import urlopen

import numpy as np

from dev import ROOT
from dev.server import Server

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
KEY = "llama-test-key"
_INSTALLED = ROOT / ".local" / "llama.cpp" / "bin" / "llama-server"
_MODEL_FILE = ROOT / ".local" / "chat-model.gguf"


class Llama(Server):
    """The first start downloads the model."""

    @property
    def settings(self) -> dict[str, Any]:
        return {"llm_url": f"http://{self.address}/v1", "llm_model": MODEL, "llm_key": KEY}

    def prepare(self) -> list[str]:
        if not _MODEL_FILE.exists():
            _convert(draft := _MODEL_FILE.with_suffix(".draft"))
            draft.rename(_MODEL_FILE)
        program = shutil.which("llama-server") or _INSTALLED
        options = {"model": _MODEL_FILE, "host": "127.0.0.1", "port": self.port, "api-key": KEY, "ctx-size": 4096}
        options["parallel"] = 1  # so that the prompt is read only once
        return [str(program), *(word for name, value in options.items() for word in (f"--{name}", str(value)))]

    def answers(self) -> bool:
        try:
            with urlopen(f"http://{self.address}/health", timeout=5):
                return True
        except OSError:  # also while it loads the model
            return False


def _convert(path: Path) -> None:
    """Write the model in llama.cpp's format. Its makers publish none, and llama.cpp's packages have no converter."""
    import gguf
    from huggingface_hub import hf_hub_download
    from safetensors import deserialize

    def fetch(name: str) -> Path:
        return Path(hf_hub_download(MODEL, name))

    config = json.loads(fetch("config.json").read_bytes())
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])

    fetch("tokenizer_config.json")  # it has the chat template
    tokenizer = fetch("tokenizer.json")
    vocabulary = json.loads(tokenizer.read_bytes())
    tokens = sorted(numbers := vocabulary["model"]["vocab"], key=numbers.get)
    special = {token["content"] for token in vocabulary["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if each in special else gguf.TokenType.NORMAL for each in tokens])
    gguf.SpecialVocab(tokenizer.parent, load_merges=True).add_to_gguf(writer)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    for name, tensor in deserialize(fetch("model.safetensors").read_bytes()):
        weights = gguf.dequantize(np.frombuffer(tensor["data"], np.uint8), gguf.GGMLQuantizationType.BF16)
        if name.endswith(("q_proj.weight", "k_proj.weight")):  # llama.cpp rotates neighbouring rows, not two halves
            weights = weights.reshape(-1, 2, head_size // 2, config["hidden_size"]).swapaxes(1, 2)
        weights = weights.reshape(tensor["shape"])
        kind = gguf.GGMLQuantizationType.Q8_0 if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(names.get_name(name, [".weight"]), gguf.quantize(weights, kind), raw_dtype=kind)

    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
