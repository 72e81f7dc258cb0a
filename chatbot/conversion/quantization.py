"""Choose a number format for each tensor, and encode rows in it."""

import ctypes
import functools
from collections.abc import Callable

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Format
from numpy.typing import NDArray

from chatbot.conversion.architecture import Tensor

# Formats by the kind of tensor. docs/performance.md has what each recipe costs and gains.
RECIPES = {
    "balanced": {"other": Format.Q6_K},
    "fast": {"other": Format.Q4_K, "output": Format.Q6_K},
    "precise": {"other": Format.Q8_0},
    "interim": {"other": Format.Q8_0},  # the quickest to make
    "full": {"other": Format.F16},
}
# Guided by importance, mostly 4 bits come close enough to be the balanced choice.
GUIDED_RECIPES = RECIPES | {
    "balanced": RECIPES["fast"] | {"attn_v": Format.Q8_0, "token_embd": Format.Q8_0, "ffn_down": Format.Q6_K}
}

# What stands in for a K format when rows don't divide into its blocks of 256.
SMALL_BLOCKS = {Format.Q4_K: Format.Q4_0, Format.Q6_K: Format.Q8_0}


def choose_format(tensor: Tensor, weights: str, guided: bool) -> Format:
    if len(tensor.shape) == 1:
        return Format.F32
    recipe = (GUIDED_RECIPES if guided else RECIPES)[weights]
    wanted = recipe.get(tensor.name.split(".")[-2], recipe["other"])
    if wanted in SMALL_BLOCKS and not (_fits(tensor, wanted) and _ggml_quantizer()):
        wanted = SMALL_BLOCKS[wanted]
    return wanted if _fits(tensor, wanted) else Format.F16


def _fits(tensor: Tensor, format: Format) -> bool:
    return tensor.shape[-1] % gguf.GGML_QUANT_SIZES[format][0] == 0


def encode(rows: NDArray[np.float32], format: Format, importance: NDArray[np.float32] | None) -> NDArray[np.uint8]:
    """Rows as bytes. Rounding favours the columns of high `importance`, where the format allows."""
    quantize = _ggml_quantizer()
    if quantize is None or rows.ndim == 1:
        return gguf.quantize(rows, format).view(np.uint8)
    rows = np.ascontiguousarray(rows)
    encoded = np.empty(gguf.quant_shape_to_byte_shape(rows.shape, format), np.uint8)
    weights = importance.ctypes.data if importance is not None and importance.shape == rows.shape[1:] else None
    quantize(format, rows.ctypes.data, encoded.ctypes.data, 0, *rows.shape, weights)
    return encoded


@functools.cache
def _ggml_quantizer() -> Callable[..., int] | None:
    """ggml's own encoder, where the wheel exports it. The gguf library cannot write K formats."""
    from xllamacpp import xllamacpp

    function = getattr(ctypes.CDLL(xllamacpp.__file__), "ggml_quantize_chunk", None)
    if function is not None:
        pointer, count = ctypes.c_void_p, ctypes.c_int64
        function.argtypes = [ctypes.c_int, pointer, pointer, count, count, count, pointer]
        function.restype = ctypes.c_size_t
    return function
