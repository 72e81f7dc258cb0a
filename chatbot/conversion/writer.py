"""Write a checkpoint as one GGUF file, holding a few slices of one tensor in memory at a time."""

import math
import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import gguf
import numpy as np
from numpy.typing import NDArray

from chatbot.conversion.architecture import Architecture, Tensor
from chatbot.conversion.checkpoint import Checkpoint
from chatbot.conversion.quantization import choose_format, encode
from chatbot.conversion.vocabulary import Vocabulary
from chatbot.errors import UnconvertibleError
from chatbot.progress import Progress, Reporter, unreported

SLICE_VALUES = 2**20


class Conversion:
    """A model folder on its way to GGUF. Making one raises UnconvertibleError if it cannot get there."""

    def __init__(self, folder: Path, weights: str, importance: Mapping[str, NDArray[np.float32]] | None = None) -> None:
        self._checkpoint = Checkpoint(folder)
        try:
            self._architecture = Architecture(self._checkpoint)
            self._vocabulary = Vocabulary(self._checkpoint)
            self._writer = gguf.GGUFWriter(None, self._architecture.family)
            self._writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
            self._architecture.describe(self._writer)
            self._vocabulary.describe(self._writer)
        except KeyError as error:
            raise UnconvertibleError(f"its configuration lacks {error}") from error
        self._importance = importance or {}
        self._formats = {
            tensor: choose_format(tensor, weights, bool(importance)) for tensor in self._architecture.tensors
        }
        self.size = sum(map(self._size, self._formats))

    def _size(self, tensor: Tensor) -> int:
        return math.prod(gguf.quant_shape_to_byte_shape(tensor.shape, self._formats[tensor]))

    def write(self, path: Path, report: Reporter = unreported) -> None:
        writer = self._writer
        computed = self._architecture.computed_tensors()
        for name, values in computed.items():
            writer.add_tensor_info(name, values.shape, values.dtype, values.nbytes)
        for tensor, format in self._formats.items():
            writer.add_tensor_info(tensor.name, tensor.shape, np.dtype(np.float32), self._size(tensor), format)
        try:
            writer.write_header_to_file(path)
            writer.write_kv_data_to_file()
            writer.write_ti_data_to_file()
            for values in computed.values():
                writer.write_tensor_data(values)
            done = 0
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                for tensor in self._formats:
                    report(Progress("Converting", done, self.size))
                    writer.write_tensor_data(
                        np.concatenate(list(pool.map(partial(self._encode, tensor), self._slices(tensor))))
                    )
                    done += self._size(tensor)
            report(Progress("Converting", done, self.size))
        finally:
            writer.close()

    def _slices(self, tensor: Tensor) -> list[range]:
        rows, head = tensor.shape[0], self._architecture.head_size
        # Whole heads, since interleaving moves rows about within a head.
        step = head * math.ceil(SLICE_VALUES / math.prod(tensor.shape[1:]) / head)
        return [range(start, min(start + step, rows)) for start in range(0, rows, step)]

    def _encode(self, tensor: Tensor, span: range) -> NDArray[np.uint8]:
        rows = self._checkpoint.rows(tensor.source, span.start, span.stop)
        if tensor.interleaved:
            rows = self._architecture.interleave(rows)
        return encode(rows, self._formats[tensor], self._importance.get(tensor.source))
