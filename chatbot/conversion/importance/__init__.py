"""How strongly each input of each layer fires in real chats, for the models where Grice ships that.

Rounding that knows this spends its few bits where they matter. README.md here is the model card.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file


def importance_file(model: str) -> Path | None:
    file = Path(__file__).with_name(model.replace("/", "--").replace("\\", "--") + ".safetensors")
    return file if file in Path(__file__).parent.iterdir() else None


def shipped_importance(model: str) -> dict[str, NDArray[np.float32]]:
    """A vector for each weight's name, or nothing."""
    return load_file(file) if (file := importance_file(model)) else {}
