"""Read a Hugging Face model folder one tensor at a time, without importing torch."""

import json
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf.utility import LocalTensor, SafetensorsLocal
from numpy.typing import NDArray

from chatbot.errors import GriceError

FLOAT_FORMATS = ("F32", "F16", "BF16")


class Checkpoint:
    """An adapter's files have the `prefix` "adapter_"."""

    def __init__(self, folder: Path, prefix: str = "") -> None:
        self.folder = folder
        self.config = self.json(f"{prefix}config.json")
        self.tensors: dict[str, LocalTensor] = {}
        for file in self._weight_files(f"{prefix}model.safetensors"):
            try:
                tensors = SafetensorsLocal(file).tensors
            except (ValueError, KeyError, TypeError, AttributeError) as error:
                raise _damaged(file) from error
            size = file.stat().st_size
            if any(t.data_range.offset + t.data_range.size > size for t in tensors.values()):
                raise _damaged(file)
            self.tensors |= tensors

    def _weight_files(self, whole: str) -> list[Path]:
        """As in transformers, one whole file comes before an index of shards."""
        shards = {} if (self.folder / whole).exists() else self.json(f"{whole}.index.json").get("weight_map", {})
        files = [self.folder / name for name in sorted(set(shards.values())) or [whole]]
        if missing := [file for file in files if not file.exists()]:
            raise GriceError(f"{missing[0]} is missing. Grice loads weights only as safetensors or GGUF.")
        return files

    def json(self, name: str) -> dict[str, Any]:
        """One of the folder's JSON files; empty when the model has none of that name."""
        file = self.folder / name
        if not file.exists():
            return {}
        try:
            return dict(json.loads(file.read_bytes()))
        except (ValueError, TypeError) as error:
            raise _damaged(file) from error

    def rows(self, name: str, start: int, stop: int) -> NDArray[np.float32]:
        """Part of a tensor. It is read, not mapped: mapped pages would stay in memory."""
        tensor = self.tensors[name]
        place = tensor.data_range
        row_bytes = place.size // tensor.shape[0]
        data = np.fromfile(
            place.filename, np.uint8, count=(stop - start) * row_bytes, offset=place.offset + start * row_bytes
        )
        values = gguf.dequantize(data, gguf.GGMLQuantizationType[tensor.dtype])
        return values.reshape(stop - start, *tensor.shape[1:])


def _damaged(file: Path) -> GriceError:
    return GriceError(f"{file} is damaged or incomplete. Download or copy the model again.")
