"""Write a peft LoRA adapter as GGUF, for llama.cpp to apply over the model's own file."""

import math
import re
from pathlib import Path

import gguf
import numpy as np

from chatbot.conversion.architecture import Architecture
from chatbot.conversion.checkpoint import Checkpoint
from chatbot.errors import UnconvertibleError

FACTOR = re.compile(r"base_model\.model\.(?P<module>.+_proj)\.lora_(?P<half>[AB])\.weight")
# peft's variants that compute something other than W + scale·BA, or that change W itself.
VARIANTS = ("use_dora", "rank_pattern", "alpha_pattern", "alora_invocation_tokens", "layer_replication")


def convert_adapter(folder: Path, base: Path, target: Path) -> None:
    """Raises UnconvertibleError for all but a plain LoRA that fits the model in the folder `base`."""
    adapter = Checkpoint(folder, "adapter_")
    config, architecture = adapter.config, Architecture(Checkpoint(base))
    plain_start = config.get("init_lora_weights", True) in (True, False, "gaussian")
    if config.get("peft_type") != "LORA" or any(map(config.get, VARIANTS)) or not plain_start:
        raise UnconvertibleError("its adapter is not a plain LoRA")
    writer = gguf.GGUFWriter(target, architecture.family)
    writer.add_type(gguf.GGUFType.ADAPTER)
    writer.add_string(gguf.Keys.Adapter.TYPE, "lora")
    # llama.cpp divides alpha by the rank, where rsLoRA divides by its root.
    alpha = config["lora_alpha"] * (math.sqrt(config["r"]) if config.get("use_rslora") else 1)
    writer.add_float32(gguf.Keys.Adapter.LORA_ALPHA, alpha)
    weights = {tensor.source: tensor for tensor in architecture.tensors}
    for name, stored in adapter.tensors.items():
        if not (factor := FACTOR.fullmatch(name)):
            raise UnconvertibleError(f"its adapter has an unusual tensor, {name}")
        weight, side = weights.get(f"{factor['module']}.weight"), int(factor["half"] == "A")
        if weight is None or stored.shape[side] != weight.shape[side]:
            raise UnconvertibleError("its adapter was trained on another model")
        rows = adapter.rows(name, 0, stored.shape[0])
        if weight.interleaved and factor["half"] == "B":
            rows = architecture.interleave(rows)
        writer.add_tensor(f"{weight.name}.lora_{factor['half'].lower()}", rows.astype(np.float32))
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
    finally:
        writer.close()
