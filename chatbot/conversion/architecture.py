"""Describe a Llama, SmolLM3, Qwen2 or Qwen3 network in GGUF's terms: its shape and its tensors' names."""

import math
from dataclasses import dataclass
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from chatbot.conversion.checkpoint import FLOAT_FORMATS, Checkpoint
from chatbot.errors import UnconvertibleError

FAMILIES = {
    "llama": gguf.MODEL_ARCH.LLAMA,
    "smollm3": gguf.MODEL_ARCH.SMOLLM3,
    "qwen2": gguf.MODEL_ARCH.QWEN2,
    "qwen3": gguf.MODEL_ARCH.QWEN3,
}
NO_ROPE_STEP = 4  # llama.cpp leaves the positions out of every fourth layer of SmolLM3, whatever the file says


@dataclass(frozen=True)
class Tensor:
    source: str
    name: str
    shape: tuple[int, ...]
    interleaved: bool


class Architecture:
    def __init__(self, checkpoint: Checkpoint) -> None:
        config = self._config = checkpoint.config
        self.family: str = config.get("model_type", "unknown")
        if self.family not in FAMILIES:
            raise UnconvertibleError(f"its architecture is {self.family}")
        if config.get("hidden_act", "silu") != "silu" or config.get("use_sliding_window"):
            raise UnconvertibleError("it changes its family's activation or attention")
        if any(bool(one) == (at % NO_ROPE_STEP == 0) for at, one in enumerate(config.get("no_rope_layers") or (), 1)):
            raise UnconvertibleError("it changes which layers see positions")
        self._rope: dict[str, Any] = config.get("rope_parameters") or config.get("rope_scaling") or {}
        self._rope_type = self._rope.get("rope_type") or self._rope.get("type") or "default"
        if self._rope_type not in ("default", "linear", "llama3"):
            raise UnconvertibleError(f"it scales positions by {self._rope_type}")
        self._rope_base = float(self._rope.get("rope_theta") or config.get("rope_theta") or 10_000)
        self.head_size: int = config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"]
        self.tensors = self._name_tensors(checkpoint)

    def _name_tensors(self, checkpoint: Checkpoint) -> list[Tensor]:
        names = gguf.get_tensor_name_map(FAMILIES[self.family], self._config["num_hidden_layers"])
        tensors = []
        for source, stored in checkpoint.tensors.items():
            if source.endswith("rotary_emb.inv_freq"):
                continue
            name = names.get_name(source, try_suffixes=(".weight", ".bias"))
            if name is None or stored.dtype not in FLOAT_FORMATS:
                raise UnconvertibleError(f"it has an unusual tensor, {source} ({stored.dtype})")
            interleaved = self.family in ("llama", "smollm3") and name.split(".")[-2] in ("attn_q", "attn_k")
            tensors.append(Tensor(source, name, stored.shape, interleaved))
        return tensors

    def interleave(self, rows: NDArray[np.float32]) -> NDArray[np.float32]:
        """Reorder whole heads of query or key rows.

        transformers rotates row i with row i + head_size / 2; llama.cpp's Llama rotates neighbours.
        """
        return rows.reshape(-1, 2, self.head_size // 2, *rows.shape[1:]).swapaxes(1, 2).reshape(rows.shape)

    def describe(self, writer: gguf.GGUFWriter) -> None:
        config = self._config
        writer.add_block_count(config["num_hidden_layers"])
        writer.add_context_length(config["max_position_embeddings"])
        writer.add_embedding_length(config["hidden_size"])
        writer.add_feed_forward_length(config["intermediate_size"])
        writer.add_head_count(config["num_attention_heads"])
        writer.add_head_count_kv(config.get("num_key_value_heads") or config["num_attention_heads"])
        writer.add_key_length(self.head_size)
        writer.add_value_length(self.head_size)
        writer.add_layer_norm_rms_eps(config.get("rms_norm_eps", 1e-6))
        writer.add_rope_dimension_count(self.head_size)
        writer.add_rope_freq_base(self._rope_base)
        if self._rope_type == "linear":
            writer.add_rope_scaling_type(gguf.RopeScalingType.LINEAR)
            writer.add_rope_scaling_factor(self._rope["factor"])

    def computed_tensors(self) -> dict[str, NDArray[np.float32]]:
        """Llama 3 slows its long wavelengths, and llama.cpp takes that as a divisor per frequency."""
        if self._rope_type != "llama3":
            return {}
        wavelengths = 2 * math.pi * self._rope_base ** (np.arange(0, self.head_size, 2) / self.head_size)
        low, high = self._rope["low_freq_factor"], self._rope["high_freq_factor"]
        turns = self._rope["original_max_position_embeddings"] / wavelengths
        kept = np.clip((turns - low) / (high - low), 0, 1)
        return {"rope_freqs.weight": (1 / (kept + (1 - kept) / self._rope["factor"])).astype(np.float32)}
